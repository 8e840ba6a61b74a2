//! Places: where the shadow of a variable, field, element or referent is.

use super::Lane;
use super::arena;
use super::storage::{Dual, Shadow};
use super::tag::{Tag, same_type};
use super::word::{Address, Word, not_a_pointer};
use crate::real::{rare_function, rarely};
use crate::tape::overwrite;
use crate::tape::run::has_lanes;
use std::marker::PhantomData;
use std::ops::Deref;

/// What may be done through a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// As `Read`, for a float that is used at once. One in a lane then needs no slot of its own.
    Peek,
    /// A constant `Box` or `Vec` on the way gets a heap shadow when one is first needed.
    Write,
    /// As `Write`, for every kind of pointer. `frozen` is set behind a shared reference.
    Seed {
        frozen: bool,
    },
    /// As `Read`, for what a custom rule is given. It could write through a `&mut` in there unseen.
    RuleArgument,
    /// As `Seed`, for what a custom rule has made. Nothing is frozen, and nothing may be a `&mut`.
    RuleResult,
    /// Always constant: a `#[no_derivative]` field, or something too small to hold a float.
    Discard,
}

/// How a pointer holds its referent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    Shared,
    /// An `Rc` or `Arc`, which is shared until it is unwrapped.
    Counted,
    Exclusive,
    Owned,
}

/// The shadow pointer that is null for now, and will point to a place once that exists.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pointer: *mut u8,
    is_wide: bool,
}

/// Where the shadow of a `T` is. A null place is a constant.
///
/// In reverse mode, traces apart, a heap slice of floats has no shadow memory: its address names a lane instead.
pub struct Place<T: ?Sized> {
    pub(super) address: Address,
    /// The size in bytes, if `T` is a slice. That of a null place is 0.
    pub(super) extent: usize,
    pub(super) access: Access,
    pub(super) owner: Option<Owner>,
    primal: PhantomData<*const T>,
}

impl<T: ?Sized> Copy for Place<T> {}

impl<T: ?Sized> Clone for Place<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// It is aligned neither as memory nor as a lane is.
const ORIGIN: usize = 0b11;

const fn is_wide<P>() -> bool {
    size_of::<P>() > size_of::<usize>()
}

/// Whether a `T` is aligned and large enough to hold a float or a pointer.
pub const fn has_shadow<T>() -> bool {
    size_of::<T>() > 0 && align_of::<T>() >= 4
}

impl<T: ?Sized> Place<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn at(address: Address, extent: usize, access: Access) -> Self {
        Self { address, extent, access, owner: None, primal: PhantomData }
    }

    /// The place of a constant. Storing a varying value there panics.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn null() -> Self {
        Self::at(Address::NULL, 0, Access::Read)
    }

    /// A place that drops the derivative of whatever is stored there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn discard() -> Self {
        Self::at(Address::NULL, 0, Access::Discard)
    }

    /// A place at no memory, whose parts tell their offsets.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn origin() -> Self {
        Self::at(Address::of(std::ptr::without_provenance_mut(ORIGIN)), 0, Access::Read)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn offset_from_origin(self) -> Option<usize> {
        let (address, tag) = self.address.bits();
        (tag & ORIGIN != 0).then_some(address & !ORIGIN)
    }

    /// A new, constant place on the heap for the shadow of `value`.
    #[inline]
    pub fn allocate(value: &T) -> Self {
        Self::allocate_bytes(size_of_val(value), Access::Write)
    }

    #[inline]
    pub(super) fn allocate_bytes(extent: usize, access: Access) -> Self {
        let frozen = access == Access::Seed { frozen: true };
        let address = match has_lanes() {
            true if same_type::<T, [f64]>() => Lane::allocate(extent, 8, frozen),
            true if same_type::<T, [f32]>() => Lane::allocate(extent, 4, frozen),
            _ => arena::allocate(extent),
        };
        Self::at(Address::of(address), extent, access)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tag(self) -> Tag<T> {
        Tag
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_null(self) -> bool {
        self.address.is_null()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn address(self) -> *mut u8 {
        self.address.checked()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_discarded(self) -> bool {
        self.access == Access::Discard
    }

    /// Whether this place exists, and was reached in order to write it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_writable(self) -> bool {
        !self.is_null() && matches!(self.access, Access::Write | Access::Seed { .. } | Access::RuleResult)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// The same place under another type, which must have the same shadow layout.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn cast<U: ?Sized>(self) -> Place<U> {
        let Self { address, extent, access, owner, .. } = self;
        Place { address, extent, access, owner, primal: PhantomData }
    }

    /// The same place, with its heap shadow made if it is about to be written and has none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn materialise(self, value: &T) -> Self {
        self.materialise_bytes(size_of_val(value))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn materialise_bytes(self, extent: usize) -> Self {
        match self.owner {
            Some(Owner { pointer, is_wide }) => {
                let stored = Self::adopt(pointer.cast(), is_wide, extent, self.access);
                Self::at(Address::of_stored(stored), extent, self.access)
            }
            None => self,
        }
    }

    rare_function! {
        /// It takes and gives scalars, so that its caller's place stays in registers.
        fn adopt(words: *mut *mut u8, is_wide: bool, extent: usize, access: Access) -> *mut u8 {
            // SAFETY: `words` is the shadow of a pointer, which has two of them if it is wide.
            unsafe {
                // Another copy of this place may have been materialised already.
                if words.read_unaligned().is_null() {
                    words.write_unaligned(Self::allocate_bytes(extent, access).address().to_stored());
                    if is_wide {
                        words.add(1).cast::<usize>().write_unaligned(extent);
                    }
                }
                words.read_unaligned()
            }
        }
    }

    /// The shadow of a `P` that points here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pointer<P: Deref<Target = T>>(self) -> Shadow<P> {
        let pointer = Shadow::zero().with_word(0, self.address.stored());
        if is_wide::<P>() { pointer.with_word(1, self.extent) } else { pointer }
    }

    /// The shadow of a `P` that points to `primal`, the primal of this place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pointer_to<P: Deref<Target = T>>(self, primal: &T) -> Shadow<P> {
        self.materialise(primal).pointer()
    }

    /// `reference`, which points to the primal of this place, with its shadow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lend<P: Deref<Target = T>>(self, reference: P) -> Dual<P> {
        Dual { shadow: self.pointer_to(&reference), value: reference }
    }

    /// Whether `value`, the primal of this place, holds no tangent and no pointer to one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_constant(self, value: &T) -> bool {
        self.is_null() || align_of_val(value) < 4 || self.is_blank(size_of_val(value))
    }

    /// The same for a primal of this size.
    pub(crate) fn is_blank(self, size: usize) -> bool {
        // SAFETY: a place in memory is as large as its primal.
        let bytes = |memory: *mut u8| unsafe { std::slice::from_raw_parts(memory, size) };
        let is_zero = |memory| bytes(memory).iter().all(|&byte| byte == 0);
        self.is_null() || size == 0 || self.address.memory().is_some_and(is_zero)
    }
}

impl<T> Place<T> {
    /// The place of the `F` that is `offset` bytes into this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<F>(self, offset: usize) -> Place<F> {
        if !has_shadow::<F>() {
            return Place::discard();
        }
        assert!(offset + size_of::<F>() <= size_of::<T>());
        self.materialise_bytes(size_of::<T>()).offset(offset, 0)
    }

    /// The place of what this pointer points to. `U` is its target, or the slice of a `Vec`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn referent<U: ?Sized>(self, holding: Holding) -> Place<U> {
        let this = self.materialise_bytes(size_of::<T>());
        let mut referent: Place<U> = this.read().referent();
        referent.access = match (this.access, holding) {
            (Access::Seed { .. }, Holding::Shared) => Access::Seed { frozen: true },
            (Access::Write | Access::RuleArgument, Holding::Shared | Holding::Counted) => Access::Read,
            (Access::RuleArgument | Access::RuleResult, Holding::Exclusive) => {
                hidden_from_rule(std::any::type_name::<T>())
            }
            (access, _) => access,
        };
        let may_allocate = match this.access {
            Access::Seed { .. } | Access::RuleResult => true,
            Access::Write => holding == Holding::Owned,
            Access::Read | Access::Peek | Access::RuleArgument | Access::Discard => false,
        };
        if may_allocate && referent.is_null() && !this.is_null() {
            rarely();
            referent.owner = Some(Owner { pointer: this.address(), is_wide: is_wide::<T>() });
        }
        referent
    }

    /// The lane that this place is in, if it is one of its floats.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lane_of_float(self) -> Option<Lane> {
        if const { matches!(size_of::<T>(), 4 | 8) } {
            Lane::of_width(self.address, size_of::<T>())
        } else {
            None
        }
    }

    /// The slot that this place owns, if it is a float in a lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn own_slot(self) -> Option<u32> {
        Some(self.lane_of_float()?.slot)
    }

    /// The shadow of a copy or move of the primal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load(self) -> Shadow<T> {
        if const { matches!(size_of::<T>(), 4 | 8) } {
            return match self.lane_of_float() {
                Some(lane) => lane.peeked(self.access == Access::Peek).load_float(),
                None => self.read_any(),
            };
        }
        self.read_any()
    }

    /// Every case leads to one copy. Were shadows merged, they would meet in memory, where a load waits for the stores.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_any(self) -> Shadow<T> {
        let mut spare;
        let memory = match self.address.memory() {
            Some(memory) => memory,
            None => {
                rarely();
                spare = Shadow::zero();
                if !self.is_null() {
                    Self::load_array(self.address, self.access, &mut spare);
                }
                (&raw mut spare).cast()
            }
        };
        // SAFETY: this place is the live shadow of a `T`; see the module's invariants.
        unsafe { Shadow::read(memory) }
    }

    rare_function! {
        fn load_array(address: Address, access: Access, shadow: &mut Shadow<T>) {
            *shadow = Lane::of(address).unwrap_or_else(|| not_a_pointer()).peeked(access == Access::Peek).load();
        }
    }

    /// [`Self::load`], for what cannot be in a lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read(self) -> Shadow<T> {
        match self.address.memory() {
            // SAFETY: as in `load`.
            Some(memory) => unsafe { Shadow::read(memory) },
            None if self.is_null() => {
                rarely();
                Shadow::zero()
            }
            None => not_a_pointer(),
        }
    }

    /// Follows an assignment to the primal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn store(self, shadow: Shadow<T>) {
        self.materialise_bytes(size_of::<T>()).write(shadow);
    }

    /// [`Self::store`], to a place that has been materialised.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub(crate) fn write(self, shadow: Shadow<T>) {
        match self.address.memory() {
            // SAFETY: as in `load`.
            Some(memory) => unsafe {
                memory.copy_from_nonoverlapping((&raw const shadow).cast(), Shadow::<T>::SIZE)
            },
            None if const { !has_shadow::<T>() } && self.is_discarded() => {}
            None => match self.own_slot() {
                Some(slot) => overwrite(slot, shadow.slot()),
                None if Self::write_elsewhere(self.address, self.access, (shadow,)) => {}
                None => stored_in_constant(std::any::type_name::<T>()),
            },
        }
    }

    rare_function! {
        /// Whether the place could take this shadow.
        fn write_elsewhere(address: Address, access: Access, (shadow,): (Shadow<T>,)) -> bool {
            match Lane::of(address) {
                Some(lane) => lane.store(shadow),
                None if address.is_null() => return access == Access::Discard || shadow.is_zero(),
                None => not_a_pointer(),
            }
            true
        }
    }
}

impl<T: ?Sized> Place<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn offset<U: ?Sized>(self, bytes: usize, extent: usize) -> Place<U> {
        Place::at(self.address.offset(bytes), if self.is_null() { 0 } else { extent }, self.access)
    }
}

impl<P> Shadow<P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn referent<U: ?Sized>(&self) -> Place<U> {
        Place::at(
            Address::of_stored(self.word(0)),
            if is_wide::<P>() { self.word(1) } else { 0 },
            Access::Write,
        )
    }
}

impl<T: ?Sized> Dual<&T> {
    /// The place that this reference points to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place(&self) -> Place<T> {
        Place { access: Access::Read, ..self.shadow.referent() }
    }
}

impl<T: ?Sized> Dual<&mut T> {
    /// The place that this reference points to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place(&self) -> Place<T> {
        self.shadow.referent()
    }
}

#[cold]
fn hidden_from_rule(reference: &str) -> ! {
    panic!(
        "a `#[derivative]` rule or a parallel task takes or returns a value that holds a `{reference}`, and a \
         derivative cannot follow what is written there. Make it a `&mut` parameter or item of its own"
    )
}

#[cold]
#[track_caller]
fn stored_in_constant(primal: &str) -> ! {
    panic!(
        "a varying `{primal}` was stored where its derivative cannot follow: in a captured variable, a global, \
         or a type that does not derive `Differentiable`. Keep it in a local variable of a differentiable \
         type, or wrap it in `without_derivative(..)` if it is meant to be a constant"
    )
}
