//! Shadows held by value: in temporaries, arguments and local variables.

use super::place::{Access, Place};
use super::tag::Tag;
use super::word::{Address, Word};
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// The shadow of a `T`. It never holds a `T`, and only borrows that type's size.
///
/// `repr(C)` makes rustc copy it as plain memory, the bytes that are padding in `T` included.
#[repr(C)]
pub union Shadow<T> {
    extent: ManuallyDrop<T>,
    /// A function item has no size, and its shadow still needs room for one pointer.
    word: *mut u8,
    /// Only invariant types hand a closure's expected signature on, from a callee's parameter.
    invariant: PhantomData<*mut T>,
}

// SAFETY: it holds no `T`. Its pointers mirror the primal's, and are followed only where the primal's are.
unsafe impl<T> Send for Shadow<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Shadow<T> {}

impl<T: Copy> Copy for Shadow<T> {}

impl<T: Copy> Clone for Shadow<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Default for Shadow<T> {
    fn default() -> Self {
        Self::zero()
    }
}

impl<T> Shadow<T> {
    /// The bytes that mean something.
    pub(super) const SIZE: usize = if size_of::<T>() == 0 { size_of::<*mut u8>() } else { size_of::<T>() };

    /// The shadow of a constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zero() -> Self {
        // SAFETY: a union is valid for any bytes.
        unsafe { std::mem::zeroed() }
    }

    /// The shadow of a constant of the same type as `_primal`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn beside(_primal: &T) -> Self {
        Self::zero()
    }

    /// A second shadow with the same tangents and pointers, as for a bitwise copy of the primal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn duplicate(&self) -> Self {
        // SAFETY: a shadow owns nothing.
        unsafe { std::ptr::read(self) }
    }

    /// # Safety
    ///
    /// `memory` is the live shadow of a `T`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn read(memory: *const u8) -> Self {
        let mut shadow = Self::zero();
        // SAFETY: the caller's promise.
        unsafe { memory.copy_to_nonoverlapping((&raw mut shadow).cast(), Self::SIZE) };
        shadow
    }

    /// [`Self::duplicate`], for one that has just been written. A load waits long for a store that is narrower.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn by_words(&self) -> Self {
        let (mut copy, words) = (Self::zero(), size_of::<Self>() / size_of::<usize>());
        if words > 8 {
            return self.duplicate();
        }
        for i in 0..words {
            copy.set_word(i, self.word::<*const u8>(i));
        }
        copy
    }

    /// Whether this holds no tangent and no pointer to one.
    #[inline]
    pub fn is_zero(&self) -> bool {
        // The optimiser does not merge the bytes of a shadow that is in a register.
        match Self::SIZE {
            4 => return self.word::<u32>(0) == 0,
            8 => return self.word::<u64>(0) == 0,
            _ => {}
        }
        // SAFETY: a shadow starts as zeros, and is only ever overwritten with initialised bytes.
        let bytes = unsafe { std::slice::from_raw_parts((&raw const *self).cast::<u8>(), Self::SIZE) };
        are_zero(bytes)
    }

    /// Reads the `index`th `W` of the shadow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn word<W: Word>(&self, index: usize) -> W {
        assert!((index + 1) * size_of::<W>() <= size_of::<Self>());
        // SAFETY: in bounds by the assertion, and initialised as in `is_zero`; any bits are a `Word`.
        unsafe { (&raw const *self).cast::<W>().add(index).read_unaligned() }.from_stored()
    }

    /// Replaces the `index`th `W` of the shadow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn set_word<W: Word>(&mut self, index: usize, word: W) {
        assert!((index + 1) * size_of::<W>() <= size_of::<Self>());
        // SAFETY: in bounds by the assertion.
        unsafe { (&raw mut *self).cast::<W>().add(index).write_unaligned(word.to_stored()) };
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_word<W: Word>(mut self, index: usize, word: W) -> Self {
        self.set_word(index, word);
        self
    }

    /// Forward mode: the tangent of a float.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tangent(&self) -> f64 {
        if size_of::<T>() == 4 { self.word::<f32>(0).into() } else { self.word(0) }
    }

    /// Forward mode: the shadow of a float with this tangent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_tangent(tangent: f64) -> Self {
        // Adding zero turns -0.0, whose bits would look varying, into 0.0.
        match size_of::<T>() {
            4 => Self::zero().with_word(0, tangent as f32 + 0.0),
            _ => Self::zero().with_word(0, tangent + 0.0),
        }
    }

    /// The same for a float in registers, whose tangent may be `-0.0`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn from_any_tangent(tangent: f64) -> Self {
        match size_of::<T>() {
            4 => Self::zero().with_word(0, tangent as f32),
            _ => Self::zero().with_word(0, tangent),
        }
    }

    /// Reverse mode: the slot of a float, which is 0 for a constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slot(&self) -> u32 {
        if size_of::<T>() == 8 { self.word::<u64>(0) as u32 } else { self.word(0) }
    }

    /// Reverse mode: the shadow of a float in registers, which varies unless `any` is zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn in_registers(any: u32) -> Self {
        // No tape has this slot, so a test that takes the shadow for one fails.
        Self::from_slot(if cfg!(debug_assertions) && any != 0 { u32::MAX } else { any })
    }

    /// Reverse mode: the shadow of a float with this slot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_slot(slot: u32) -> Self {
        match size_of::<T>() {
            8 => Self::zero().with_word(0, u64::from(slot)),
            _ => Self::zero().with_word(0, slot),
        }
    }
}

/// A value with its shadow: what a varying expression evaluates to, and a derivative takes and returns.
///
/// `S` is another kind of shadow only for the parameters described in the `parameter` module.
pub struct Dual<T, S = Shadow<T>> {
    pub value: T,
    pub shadow: S,
}

impl<T> Dual<T> {
    /// `value`, with no derivative.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn constant(value: T) -> Self {
        Self { value, shadow: Shadow::zero() }
    }

    /// The value and shadow of a new variable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn split(self) -> (T, Slot<T>) {
        (self.value, Slot::new(self.shadow))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_value(self) -> T {
        self.value
    }

    /// A copy of the shadow that has an address, so that its parts can be reached.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slot(&self) -> Slot<T> {
        Slot::new(self.shadow.duplicate())
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn with_shadow<T>(value: T, shadow: Shadow<T>) -> Dual<T> {
    Dual { value, shadow }
}

/// The shadow of a local variable. It is shared for writing too, so that it adds no borrow conflicts.
pub struct Slot<T>(UnsafeCell<Shadow<T>>);

// SAFETY: only a closure takes one to another thread, and its ticket lets it run there only as a task. A task's closure
// writes to no variable that it captures.
unsafe impl<T> Sync for Slot<T> {}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self::zero()
    }
}

impl<T> Slot<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(shadow: Shadow<T>) -> Self {
        Self(UnsafeCell::new(shadow))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zero() -> Self {
        Self::new(Shadow::zero())
    }

    /// The slot of a variable that starts as a constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn beside(_: &T) -> Self {
        Self::zero()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self) -> Shadow<T> {
        // SAFETY: no reference to the contents is ever made, and no thread writes a slot that another reads.
        unsafe { self.0.get().read() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set(&self, shadow: Shadow<T>) {
        // SAFETY: as in `get`.
        unsafe { self.0.get().write(shadow) }
    }

    /// A copy that lasts as long as the operator, for a closure that may outlive what this variable holds now.
    #[inline]
    pub fn snapshot<'a>(&self) -> &'a Self {
        let place = super::arena::allocate(size_of::<Self>() + align_of::<Self>());
        let copy = place.wrapping_add(place.align_offset(align_of::<Self>())).cast::<Self>();
        // SAFETY: it was just allocated, with room to be aligned. A closure checks that the operator is still
        // running before it uses what it captured.
        unsafe {
            copy.write(Self::new(self.get()));
            &*copy
        }
    }

    pub fn tag(&self) -> Tag<T> {
        Tag
    }

    /// A copy or move of the whole variable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with(&self, value: T) -> Dual<T> {
        Dual { value, shadow: self.get() }
    }

    /// Keeps the shadow, and passes the value on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hold(&self, dual: Dual<T>) -> T {
        self.set(dual.shadow);
        dual.value
    }

    /// As [`Self::hold`], where no closure that took the old value may still be looking here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn replace(&mut self, dual: Dual<T>) -> T {
        self.hold(dual)
    }

    /// The place of a variable that is being read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place(&self) -> Place<T> {
        Place::at(Address::of_memory(&self.0), 0, Access::Read)
    }

    /// The place of a variable that may be written, or written through.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place_mut(&self) -> Place<T> {
        Place::at(Address::of_memory(&self.0), 0, Access::Write)
    }

    /// The place of a value that is getting its first shadow; see [`Access::Seed`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place_to_seed(&self) -> Place<T> {
        Place::at(Address::of_memory(&self.0), 0, Access::Seed { frozen: false })
    }
}

#[inline]
fn are_zero(bytes: &[u8]) -> bool {
    bytes.iter().fold(0, |any, byte| any | byte) == 0
}
