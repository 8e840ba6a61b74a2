//! Indexing: from the place of a sequence or a user's container to that of an element or a sub-slice.

use crate::shadow::adjust::{ByMutableReference, Constant, Same};
use crate::shadow::place::Place;
use crate::shadow::project::{Elements, Subscript, Unknown, referent};
use crate::shadow::storage::Dual;
use crate::shadow::tag::Tag;
use std::ops::{Bound, Index, Range, RangeBounds};
use std::slice::SliceIndex;

/// What indexes a slice: a position or a range.
pub trait Selector<T>: SliceIndex<[T]> + Clone {
    /// The selected part of a slice of `len` elements. It is in bounds.
    fn select(&self, place: Place<[T]>, len: usize) -> Place<Self::Output>;
}

impl<T> Selector<T> for usize {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn select(&self, place: Place<[T]>, _: usize) -> Place<T> {
        place.element(*self)
    }
}

/// The positions that `bounds` selects from `len` elements.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn positions(bounds: &impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match bounds.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start + 1,
        Bound::Unbounded => 0,
    };
    let end = match bounds.end_bound() {
        Bound::Included(&end) => end + 1,
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    start..end
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<T> Selector<T> for $range {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn select(&self, place: Place<[T]>, len: usize) -> Place<[T]> {
                place.range(positions(self, len))
            }
        }
    )*};
}
ranges!(
    Range<usize>,
    std::ops::RangeFrom<usize>,
    std::ops::RangeFull,
    std::ops::RangeInclusive<usize>,
    std::ops::RangeTo<usize>,
    std::ops::RangeToInclusive<usize>
);

macro_rules! sequences {
    ($(impl<$(const $length:ident)?> $sequence:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, I: Selector<T> $(, const $length: usize)?> Subscript<Self, I> for $sequence {
            type Output = I::Output;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn subscript(place: Place<Self>, primal: &Self, index: &I) -> Place<I::Output> {
                let primal: &[T] = primal;
                // An index out of bounds panics here as it would in the function.
                let _ = &primal[index.clone()];
                index.select(Self::elements(place).materialise(primal), primal.len())
            }
        }
    )*};
}
sequences!(impl<> [T], impl<> Vec<T>, impl<const N> [T; N]);

#[diagnostic::do_not_recommend]
impl<P: ?Sized, I> Subscript<P, I> for Unknown {
    type Output = Unknown;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn subscript(place: Place<Self>, _: &P, _: &I) -> Place<Unknown> {
        place
    }
}

#[diagnostic::do_not_recommend]
impl<I> Subscript<str, I> for str {
    type Output = Unknown;
    fn subscript(_: Place<Self>, _: &str, _: &I) -> Place<Unknown> {
        Place::discard()
    }
}

#[diagnostic::do_not_recommend]
impl<I> Subscript<String, I> for String {
    type Output = Unknown;
    fn subscript(_: Place<Self>, _: &String, _: &I) -> Place<Unknown> {
        Place::discard()
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn subscript<T, P: ?Sized, I>(place: Place<T>, primal: &P, index: &I) -> Place<T::Output>
where
    T: ?Sized + Subscript<P, I>,
{
    T::subscript(place, primal, index)
}

/// `base.__exclusive()` borrows a value mutably, or reborrows a `&mut` whose binding is not `mut`.
pub trait Exclusive {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __exclusive(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Exclusive for T {}

/// Reaches the place of what [`Exclusive`] borrowed.
pub trait Lends<Primal: ?Sized, Via> {
    type Base: ?Sized;
    fn base(place: Place<Self>) -> Place<Self::Base>;
}

impl<T: ?Sized> Lends<T, Same> for T {
    type Base = T;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn base(place: Place<T>) -> Place<T> {
        place
    }
}

impl<T: ?Sized> Lends<T, ByMutableReference> for &mut T {
    type Base = T;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn base(place: Place<Self>) -> Place<T> {
        referent(place)
    }
}

impl<T: ?Sized> Lends<T, Constant> for Unknown {
    type Base = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn base(place: Place<Self>) -> Place<Self> {
        place
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn subscript_mut<T, P: ?Sized, I, Via>(
    place: Place<T>,
    primal: &mut P,
    index: &I,
) -> Place<<T::Base as Subscript<P, I>>::Output>
where
    T: ?Sized + Lends<P, Via, Base: Subscript<P, I>>,
{
    Subscript::subscript_mut(T::base(place), primal, index)
}

/// A marked `IndexMut` impl.
pub trait IndexMutRule<I>: Index<I> {
    fn index_mut(this: Dual<&mut Self>, index: Dual<I>) -> Dual<&mut Self::Output>;
}

/// `(&&tag).index_place(..)`, in a marked `Index` impl, finds out whether `IndexMut` is marked too.
pub trait MarkedIndexMut<T: Index<I>, I>: Sized {
    fn index_place(self, place: Place<T>, primal: &mut T, index: I) -> Place<T::Output>;
}

impl<T: IndexMutRule<I>, I> MarkedIndexMut<T, I> for &&Tag<(*const T, I)> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn index_place(self, place: Place<T>, primal: &mut T, index: I) -> Place<T::Output> {
        T::index_mut(place.lend(primal), Dual::constant(index)).place()
    }
}

pub trait UnmarkedIndexMut<T: Index<I>, I>: Sized {
    fn index_place(self, _: Place<T>, _: &mut T, _: I) -> Place<T::Output> {
        crate::resolve::call::no_derivative(&format!("{}::index_mut", std::any::type_name::<T>()))
    }
}

impl<T: Index<I>, I> UnmarkedIndexMut<T, I> for &Tag<(*const T, I)> {}
