//! Values and their derivatives, as plain memory.

use crate::Tangent;
use crate::differentiable::layout::{Layout, MOST_WORDS};
use std::mem::{ManuallyDrop, MaybeUninit};

/// A bitwise copy of a `T`, or a derivative that has an `f64` wherever `T` has one.
///
/// Derivatives are added word by word, which needs nothing of `T`. Words that are not floats are never read
/// back, and a derivative has no uninitialised bytes because it starts as [`Self::zero`].
#[repr(C)]
pub union Bits<T> {
    value: ManuallyDrop<T>,
    word: f64,
}

impl<T> Bits<T> {
    pub(super) const WORDS: usize = size_of::<Self>() / size_of::<f64>();

    /// It is `-0.0` throughout, so that the optimiser drops the first addition to it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zero() -> Self {
        let mut bits = MaybeUninit::<Self>::uninit();
        // SAFETY: a union is valid for any bytes, and this one is `WORDS` aligned words.
        unsafe {
            for i in 0..Self::WORDS {
                bits.as_mut_ptr().cast::<f64>().add(i).write(-0.0);
            }
            bits.assume_init()
        }
    }

    /// The copy is never dropped, and no code but that of this module sees it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(value: &T) -> Self {
        let mut bits = Self::zero();
        // SAFETY: the union has room for a `T`.
        unsafe { (&raw mut bits).cast::<T>().copy_from_nonoverlapping(value, 1) };
        bits
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copy(&self) -> Self {
        // SAFETY: it owns nothing.
        unsafe { std::ptr::read(self) }
    }

    /// The same bits, if `U` is `T` but for lifetimes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn cast<U>(&self) -> Option<Bits<U>> {
        // SAFETY: the two have one layout.
        (typeid::of::<T>() == typeid::of::<U>()).then(|| unsafe { std::mem::transmute_copy(self) })
    }

    /// A copy of `argument` if it is a `T`, or of what it points to if it is a `&T`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn peeled<A>(argument: &A) -> Option<Self> {
        if typeid::of::<A>() == typeid::of::<&T>() {
            // SAFETY: it is a `&T`, which is live while `argument` is borrowed.
            return Some(Self::of(unsafe { std::mem::transmute_copy::<A, &T>(argument) }));
        }
        Bits::of(argument).cast()
    }

    /// # Safety
    ///
    /// These are the bits of a value, and `T` has no drop glue.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn into_value(self) -> T {
        // SAFETY: the caller's promise.
        ManuallyDrop::into_inner(unsafe { self.value })
    }

    /// # Safety
    ///
    /// These are the bits of a value, and whatever that owns or borrows is still there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn as_value(&self) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &self.value }
    }

    /// The `F` that is `offset` bytes in.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn part<F>(&self, offset: usize) -> Bits<F> {
        assert!(offset + size_of::<F>() <= size_of::<Self>());
        let mut part = Bits::<F>::zero();
        // SAFETY: in bounds by the assertion.
        unsafe {
            let source = (&raw const *self).cast::<u8>().add(offset);
            source.copy_to_nonoverlapping((&raw mut part).cast(), size_of::<F>());
        }
        part
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn with_part<F>(mut self, offset: usize, part: &Bits<F>) -> Self {
        assert!(offset + size_of::<F>() <= size_of::<Self>());
        // SAFETY: in bounds by the assertion.
        unsafe {
            let target = (&raw mut self).cast::<u8>().add(offset);
            target.copy_from_nonoverlapping((&raw const *part).cast(), size_of::<F>());
        }
        self
    }

    /// A word of a derivative.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn word(&self, index: usize) -> f64 {
        self.part::<f64>(index * size_of::<f64>()).get()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn with_word(self, index: usize, word: f64) -> Self {
        self.with_part(index * size_of::<f64>(), &Bits::of(&word))
    }
}

impl<T: Copy> Bits<T> {
    /// The value of a number or a `bool`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(&self) -> T {
        // SAFETY: a `bool` is asked only of a value, and any initialised bits are a number.
        unsafe { self.copy().into_value() }
    }
}

/// Adds to an adjoint.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn add<T>(sum: &mut Bits<T>, share: Bits<T>) {
    let words = (&raw mut *sum).cast::<f64>();
    for i in 0..Bits::<T>::WORDS {
        // SAFETY: in bounds, and a derivative is initialised.
        unsafe { *words.add(i) += share.word(i) };
    }
}

impl Layout {
    /// Gives `tangent`, which is that of a `T`, the floats of a derivative. Returns their sum, which keeps any NaN.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read<T>(&self, derivative: &Bits<T>, tangent: &mut impl Tangent) -> f64 {
        let (mut flat, mut sums) = ([0.0; MOST_WORDS], [-0.0; 4]);
        for i in 0..self.count {
            // Adding zero gives what nothing reached the sign that it has on the tape.
            flat[i] = derivative.word(self.words[i].into()) + 0.0;
            sums[i % 4] += flat[i];
        }
        tangent.__read(&mut &flat[..self.count]);
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    }

    /// The derivative that has the floats of `tangent`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn written<T>(&self, tangent: &impl Tangent) -> Bits<T> {
        let (mut flat, mut bits) = ([0.0; MOST_WORDS], Bits::zero());
        tangent.__copy(&mut &mut flat[..self.count]);
        for (&word, float) in self.words().iter().zip(&flat) {
            bits = bits.with_word(word.into(), *float);
        }
        bits
    }
}
