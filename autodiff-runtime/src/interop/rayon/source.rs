//! The values that a varying parallel iterator starts from.

use super::iterator::Parallel;
use super::stage::{Constants, Stage};
use super::tasks::{Lender, Loans};
use crate::Differentiable;
use crate::rules::custom::Slots;
use crate::shadow::adjust::Constant;
use crate::shadow::parameter::Items;
use crate::shadow::{Dual, Place, Shadow};
use autodiff_macros::rules;
use rayon::iter::Enumerate;
use rayon::prelude::*;
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

/// The derivative of `IntoParallelIterator`.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the items of a varying `{Self}` to other threads",
    note = "iterate over a slice, a range or a `Vec` of elements that are `Clone`, or wrap it in `without_derivative(..)`"
)]
pub trait Source: IntoParallelIterator + Sized {
    type Base: ParallelIterator;
    type Stage: Stage<<Self::Base as ParallelIterator>::Item, Out = Self::Item>;
    fn open(this: Dual<Self>) -> Parallel<Self::Base, Self::Stage>;
}

type Opened<J> = Dual<Parallel<<J as Source>::Base, <J as Source>::Stage>>;

/// Whether a `J` is passed as a constant, which may be of any type, or as a [`Source`].
pub trait Variation<J: IntoParallelIterator>: Sized {
    type Base: ParallelIterator;
    type Stage: Stage<<Self::Base as ParallelIterator>::Item, Out = J::Item>;
    fn open(source: Dual<J, Items<J, Self>>) -> Parallel<Self::Base, Self::Stage>;
}

impl<J: IntoParallelIterator> Variation<J> for Constant {
    type Base = J::Iter;
    type Stage = Constants;
    fn open(source: Dual<J, Items<J, Self>>) -> Parallel<J::Iter, Constants> {
        Parallel { base: source.value.into_par_iter(), stage: Constants }
    }
}

impl<J: Source> Variation<J> for crate::rules::iterator::Varying {
    type Base = J::Base;
    type Stage = J::Stage;
    fn open(source: Dual<J, Items<J, Self>>) -> Parallel<J::Base, J::Stage> {
        J::open(Dual { value: source.value, shadow: source.shadow.0 })
    }
}

impl<B: ParallelIterator, S: Stage<B::Item>> Source for Parallel<B, S> {
    type Base = B;
    type Stage = S;
    fn open(this: Dual<Self>) -> Self {
        assert!(
            !this.shadow.is_zero(),
            "a parallel iterator that went through `without_derivative` took the place of a varying one; give that \
             its source instead"
        );
        this.value
    }
}

macro_rules! ranges {
    ($($range:ident)*) => {$(
        impl<T> Source for $range<T>
        where
            Self: IntoParallelIterator,
        {
            type Base = Self::Iter;
            type Stage = Constants;
            fn open(this: Dual<Self>) -> Parallel<Self::Iter, Constants> {
                Parallel { base: this.value.into_par_iter(), stage: Constants }
            }
        }
    )*};
}
ranges!(Range RangeInclusive);

/// The shadow of a slice, which goes to whichever threads the slice does.
pub struct Block<T>(Place<[T]>);

// SAFETY: a task reads or writes the shadow of an element only as it does the element.
unsafe impl<T> Send for Block<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Block<T> {}

/// It gives the elements that a `Vec` moves out their shadows.
impl<T: Send> Stage<(usize, T)> for Block<T> {
    type Out = T;
    #[inline]
    fn apply(&self, (position, value): (usize, T), _: &mut Loans) -> Option<Dual<T>> {
        Some(Dual { value, shadow: self.0.element(position).load() })
    }
}

/// What is `Clone` holds no `&mut`, through which a task could write unseen.
impl<T: Clone + Send> Source for Vec<T> {
    type Base = Enumerate<rayon::vec::IntoIter<T>>;
    type Stage = Block<T>;
    fn open(this: Dual<Self>) -> Parallel<Self::Base, Block<T>> {
        Parallel { stage: Block(this.slot().place().buffer()), base: this.value.into_par_iter().enumerate() }
    }
}

/// The runs of a slice that have a `size`, but for the last, and start at the multiples of a `stride`.
#[derive(Clone, Copy)]
struct Cut {
    size: usize,
    stride: usize,
}

impl Cut {
    #[inline]
    fn part(self, position: usize, len: usize) -> Range<usize> {
        let start = position * self.stride;
        start..len.min(start.saturating_add(self.size))
    }
}

type Positions = rayon::range::Iter<usize>;

/// The parts of a shared slice.
pub struct Parts<'a, T> {
    slice: &'a [T],
    block: Block<T>,
    cut: Cut,
}

impl<'a, T> Parts<'a, T> {
    fn of(count: usize, this: Dual<&'a [T]>, size: usize, stride: usize) -> Parallel<Positions, Self> {
        let stage = Self { block: Block(this.place()), slice: this.value, cut: Cut { size, stride } };
        Parallel { base: (0..count).into_par_iter(), stage }
    }
}

impl<'a, T: Sync> Stage<usize> for Parts<'a, T> {
    type Out = &'a [T];
    #[inline]
    fn apply(&self, position: usize, _: &mut Loans) -> Option<Dual<&'a [T]>> {
        let range = self.cut.part(position, self.slice.len());
        Some(self.block.0.range(range.clone()).lend(&self.slice[range]))
    }
}

/// The parts of an exclusive slice. They do not overlap, and their base yields each position once.
pub struct PartsMut<'a, T> {
    slice: *mut [T],
    block: Block<T>,
    cut: Cut,
    loan: PhantomData<&'a mut [T]>,
}

// SAFETY: it stands for a `&mut [T]`, of which each part goes to one thread.
unsafe impl<T: Send> Send for PartsMut<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Send> Sync for PartsMut<'_, T> {}

impl<'a, T> PartsMut<'a, T> {
    fn of(count: usize, this: Dual<&'a mut [T]>, size: usize) -> Parallel<Positions, Self> {
        let (block, cut) = (Block(this.place()), Cut { size, stride: size });
        Parallel {
            base: (0..count).into_par_iter(),
            stage: Self { slice: this.value, block, cut, loan: PhantomData },
        }
    }

    /// # Safety
    ///
    /// No other reference to these elements is in use while this one is.
    #[inline]
    unsafe fn part(&self, range: Range<usize>) -> (&'a mut [T], Place<[T]>) {
        assert!(range.start <= range.end && range.end <= self.slice.len());
        // SAFETY: it is in bounds, and the caller's alone.
        let part =
            unsafe { std::slice::from_raw_parts_mut(self.slice.cast::<T>().add(range.start), range.len()) };
        (part, self.block.0.range(range))
    }
}

impl<'a, T: Differentiable + Send> Stage<usize> for PartsMut<'a, T> {
    type Out = &'a mut [T];
    #[inline]
    fn apply<'s>(&'s self, position: usize, loans: &mut Loans<'s>) -> Option<Dual<&'a mut [T]>> {
        let range = self.cut.part(position, self.slice.len());
        loans.add(self, range.clone());
        // SAFETY: each position comes once.
        let (part, place) = unsafe { self.part(range) };
        Some(place.lend(part))
    }
}

impl<T: Differentiable + Send> Lender for PartsMut<'_, T> {
    fn slots(&self, range: Range<usize>) -> Slots {
        // SAFETY: the task that had them has run, and its result holds no `&mut`.
        let (part, place) = unsafe { self.part(range) };
        Slots::at(part, place)
    }

    fn renew(&self, range: Range<usize>, inner: &Slots) -> Slots {
        // SAFETY: as in `slots`.
        let (part, place) = unsafe { self.part(range) };
        if place.lane().is_none() {
            place.fill(&Shadow::zero(), part.len());
        }
        inner.renew(part, place)
    }
}

/// The one element of each part.
pub struct Single<S>(S);

impl<'a, T: Sync> Stage<usize> for Single<Parts<'a, T>> {
    type Out = &'a T;
    #[inline]
    fn apply<'s>(&'s self, position: usize, loans: &mut Loans<'s>) -> Option<Dual<&'a T>> {
        self.0.apply(position, loans).map(|part| part.place().element(0).lend(&part.value[0]))
    }
}

impl<'a, T: Differentiable + Send> Stage<usize> for Single<PartsMut<'a, T>> {
    type Out = &'a mut T;
    #[inline]
    fn apply<'s>(&'s self, position: usize, loans: &mut Loans<'s>) -> Option<Dual<&'a mut T>> {
        self.0.apply(position, loans).map(|part| part.place().element(0).lend(&mut part.value[0]))
    }
}

macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty, |$place:ident| $elements:expr;)*) => {$(
        impl<'a, T: Sync, $($generics)*> Source for &'a $sequence {
            type Base = Positions;
            type Stage = Single<Parts<'a, T>>;
            fn open(this: Dual<Self>) -> Parallel<Positions, Self::Stage> {
                let $place = this.place();
                Parts::of(this.value.len(), $elements.lend(&this.value[..]), 1, 1).then(Single)
            }
        }

        impl<'a, T: Differentiable + Send, $($generics)*> Source for &'a mut $sequence {
            type Base = Positions;
            type Stage = Single<PartsMut<'a, T>>;
            fn open(this: Dual<Self>) -> Parallel<Positions, Self::Stage> {
                let $place = this.place();
                PartsMut::of(this.value.len(), $elements.lend(&mut this.value[..]), 1).then(Single)
            }
        }
    )*};
}
sequences! {
    [] [T], |place| place;
    [] Vec<T>, |place| place.buffer();
    [const N: usize] [T; N], |place| place.unsize();
}

#[rules(Source)]
impl<J: Source> IntoParallelRules for J {
    fn into_par_iter(this: Dual<Self>) -> Opened<Self> {
        Self::open(this).track()
    }
}

#[rules]
impl<'a, I: ?Sized + 'a> ParallelRefRules<'a> for I
where
    &'a I: IntoParallelIterator,
{
    fn par_iter(this: Dual<&'a Self>) -> Opened<&'a Self>
    where
        &'a Self: Source,
    {
        Source::open(this).track()
    }
}

#[rules]
impl<'a, I: ?Sized + 'a> ParallelMutRules<'a> for I
where
    &'a mut I: IntoParallelIterator,
{
    fn par_iter_mut(this: Dual<&'a mut Self>) -> Opened<&'a mut Self>
    where
        &'a mut Self: Source,
    {
        Source::open(this).track()
    }
}

// The originals check the size, and count the parts.

#[rules]
impl<T: Sync> ParallelSliceRules<T> for [T] {
    fn par_chunks(this: Dual<&Self>, size: Dual<usize>) -> Dual<Parallel<Positions, Parts<'_, T>>> {
        Parts::of(this.value.par_chunks(size.value).len(), this, size.value, size.value).track()
    }

    fn par_chunks_exact(this: Dual<&Self>, size: Dual<usize>) -> Dual<Parallel<Positions, Parts<'_, T>>> {
        Parts::of(this.value.par_chunks_exact(size.value).len(), this, size.value, size.value).track()
    }

    fn par_windows(this: Dual<&Self>, size: Dual<usize>) -> Dual<Parallel<Positions, Parts<'_, T>>> {
        Parts::of(this.value.par_windows(size.value).len(), this, size.value, 1).track()
    }
}

#[rules]
impl<T: Send> ParallelSliceMutRules<T> for [T] {
    fn par_chunks_mut(
        this: Dual<&mut Self>,
        size: Dual<usize>,
    ) -> Dual<Parallel<Positions, PartsMut<'_, T>>> {
        PartsMut::of(this.value.par_chunks_mut(size.value).len(), this, size.value).track()
    }

    fn par_chunks_exact_mut(
        this: Dual<&mut Self>,
        size: Dual<usize>,
    ) -> Dual<Parallel<Positions, PartsMut<'_, T>>> {
        PartsMut::of(this.value.par_chunks_exact_mut(size.value).len(), this, size.value).track()
    }
}
