//! `ndarray`. Elements of any type can be stored, viewed and mapped; arithmetic is for floats.
//!
//! An `ArrayRef` has the shadow of the array that it was reached through.

mod arithmetic;
mod construct;
mod elements;
mod tangent;
mod views;
mod zip;

pub mod methods {
    pub use super::arithmetic::methods::*;
    pub use super::construct::methods::*;
    pub use super::elements::methods::*;
    pub use super::views::methods::*;
    pub use super::zip::methods::*;
}

use super::bulk::{Entries, entries_of};
use super::literal::Slicing;
use crate::differentiable::discrete::discrete;
use crate::kernel::grid::{Rows, spacing};
use crate::kernel::{Base, Found, KnownBase};
use crate::shadow::Place;
use crate::shadow::adjust::{Beyond, Follow, Step};
use crate::shadow::place::Holding;
use crate::shadow::project::{Pointer, Subscript, referent};
use crate::shadow::strided::{Layout, Origin, Part};
use ndarray::{
    ArcArray, ArrayBase, ArrayRef, Axis, CowRepr, Data, DataOwned, Dim, Dimension, Ix2, OwnedArcRepr,
    OwnedRepr, SliceInfo, ViewRepr,
};
use std::ops::Index;

/// The ways to hold elements that a shadow can follow.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow an array that is stored in `{Self}`",
    note = "use an `Array`, an `ArcArray` or a view, or wrap it in `without_derivative(..)`"
)]
pub trait Storage: Data {
    const HOLDING: Holding;

    #[inline]
    fn holding<D: Dimension>(_: &ArrayBase<Self, D>) -> Holding {
        Self::HOLDING
    }

    /// Panics if a write could give the elements another layout, which their shadows would not have.
    #[inline]
    fn expect_settled<D: Dimension>(_: &ArrayBase<Self, D>) {}

    /// Whether a write will move the elements first.
    #[inline]
    fn is_shared<D: Dimension>(_: &ArrayBase<Self, D>) -> bool {
        false
    }

    /// See [`Entries::into_writable`].
    #[inline]
    fn into_writable<D: Dimension>(array: ArrayBase<Self, D>) -> ArrayBase<Self, D> {
        array
    }
}

impl<A> Storage for OwnedRepr<A> {
    const HOLDING: Holding = Holding::Owned;
}

/// Each clone has shadows of its own from the start, so a write has only to find them once it has copied the elements.
impl<A> Storage for OwnedArcRepr<A> {
    const HOLDING: Holding = Holding::Owned;

    fn expect_settled<D: Dimension>(array: &ArcArray<A, D>) {
        assert!(
            array.is_empty() || array.as_slice_memory_order().is_some(),
            "a derivative cannot follow an `ArcArray` that has gaps between its elements. Take a view with `slice` \
             instead"
        );
    }

    fn is_shared<D: Dimension>(array: &ArcArray<A, D>) -> bool {
        !array.is_unique()
    }
}

/// The storage of an `Array` or an `ArcArray`.
pub trait Owning: Storage + DataOwned {}
impl<A> Owning for OwnedRepr<A> {}
impl<A> Owning for OwnedArcRepr<A> {}

impl<A> Storage for ViewRepr<&A> {
    const HOLDING: Holding = Holding::Shared;
}

impl<A> Storage for ViewRepr<&mut A> {
    const HOLDING: Holding = Holding::Exclusive;
}

/// The rules that make one give it elements of its own, which then never move; no other gets a shadow.
impl<A: Clone> Storage for CowRepr<'_, A> {
    const HOLDING: Holding = Holding::Shared;

    #[inline]
    fn holding<D: Dimension>(array: &ArrayBase<Self, D>) -> Holding {
        if array.is_owned() { Holding::Owned } else { Holding::Shared }
    }

    /// One with gaps stands for a view, which ndarray would copy now.
    fn into_writable<D: Dimension>(array: ArrayBase<Self, D>) -> ArrayBase<Self, D> {
        if array.as_slice_memory_order().is_some() { array } else { ArrayRef::to_owned(&array).into() }
    }
}

fn origin_held<A, D: Dimension>(array: &ArrayRef<A, D>, pointer: Place<&A>, holding: Holding) -> Origin<A> {
    Origin::behind(
        pointer,
        holding,
        array.as_ptr(),
        Layout { shape: array.shape(), strides: array.strides() },
    )
}

impl<A, D: Dimension> Entries for ArrayRef<A, D> {
    type Element = A;
    #[inline]
    fn origin(&self, place: Place<Self>) -> Origin<A> {
        origin_held(self, place.materialise(self).cast(), Holding::Owned)
    }
    fn runs<'a>(&'a self, visit: &mut dyn FnMut(&'a [A])) {
        if let Some(all) = self.as_slice() {
            return visit(all);
        }
        for row in self.rows() {
            match row.to_slice() {
                Some(row) => visit(row),
                None => row.into_iter().for_each(|element| visit(std::slice::from_ref(element))),
            }
        }
    }
    #[inline]
    fn as_run(&self) -> Option<&[Self::Element]> {
        self.as_slice()
    }
    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
    #[inline]
    fn axes(&self) -> &[usize] {
        self.shape()
    }
}

impl<S: Storage, D: Dimension> Entries for ArrayBase<S, D> {
    type Element = S::Elem;
    #[inline]
    fn origin(&self, place: Place<Self>) -> Origin<S::Elem> {
        S::expect_settled(self);
        origin_held(self, place.materialise(self).cast(), S::holding(self))
    }
    #[inline]
    fn runs<'a>(&'a self, visit: &mut dyn FnMut(&'a [S::Elem])) {
        ArrayRef::runs(self, visit);
    }
    #[inline]
    fn as_run(&self) -> Option<&[Self::Element]> {
        self.as_slice()
    }
    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
    #[inline]
    fn axes(&self) -> &[usize] {
        self.shape()
    }
    #[inline]
    fn into_writable(self) -> Self {
        S::into_writable(self)
    }
}

entries_of! {
    [A, D: Dimension] &ArrayRef<A, D> as ArrayRef<A, D>, |array| array, by referent;
    [S: Storage, D: Dimension] &ArrayBase<S, D> as ArrayBase<S, D>, |array| array, by referent;
}

impl<S: Storage, D: Dimension> Part for ArrayBase<S, D> {
    type Element = S::Elem;
    #[inline]
    fn first_element(&self) -> *const S::Elem {
        S::expect_settled(self);
        self.as_ptr()
    }
}

#[diagnostic::do_not_recommend]
impl<S: Storage, D> Pointer for ArrayBase<S, D> {
    type Referent = ArrayRef<S::Elem, D>;
    /// An `ArrayRef` gives a constant its shadow when it is written. A view of a constant must not get one, since
    /// the array that it views would not know of it.
    #[inline]
    fn referent(place: Place<Self>) -> Place<Self::Referent> {
        let is_constant_view = S::HOLDING != Holding::Owned && place.load().is_zero();
        if is_constant_view { Place::null() } else { place.as_slice().cast() }
    }
}

#[diagnostic::do_not_recommend]
impl<S: Storage, D, To: ?Sized, Via> Beyond<To, Step<Via>> for ArrayBase<S, D>
where
    ArrayRef<S::Elem, D>: Follow<To, Via>,
{
    #[inline]
    fn step(place: Place<Self>) -> Place<To> {
        Follow::follow(Self::referent(place))
    }
}

macro_rules! subscripts {
    ($([$($generics:tt)*] $Array:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*, D: Dimension, I: Clone> Subscript<Self, I> for $Array
        where
            Self: Index<I, Output = <Self as Entries>::Element>,
        {
            type Output = <Self as Entries>::Element;
            #[inline]
            fn subscript(place: Place<Self>, primal: &Self, index: &I) -> Place<<Self as Entries>::Element> {
                primal.origin(place).locate(&primal[index.clone()])
            }
        }
    )*};
}
subscripts!([A] ArrayRef<A, D>; [S: Storage] ArrayBase<S, D>;);

/// A matrix in the standard layout is a grid, whichever way its index is spelled.
impl<S: Storage, I> Rows<I> for ArrayBase<S, Ix2> {
    #[inline]
    fn elements(&self) -> &[impl Sized + '_] {
        self.as_slice().unwrap_or_default()
    }

    #[inline]
    fn array(&self, place: Place<Self>, may_vary: bool, is_written: bool) -> Option<Found> {
        let elements = self
            .as_slice()
            .filter(|_| !(is_written && (S::is_shared(self) || S::holding(self) == Holding::Shared)))?;
        let found = (&&Base(elements)).array(self.origin(place).run(elements), may_vary, is_written)?;
        Some(found.spaced(spacing(elements, 0, self.ncols())?))
    }
}

discrete! {
    [] Axis;
    [I] Dim<I>;
}
impl<T, In: Dimension, Out: Dimension> Slicing for SliceInfo<T, In, Out> {}
