//! Grids: types whose index `(row, column)` or `[row, column]` finds the element `row * stride + column` of a sequence,
//! or the element `column * stride + row`.
//!
//! A marked `Index` impl that is spelled so implements [`Rows`], and a kernel then goes through that sequence.

use super::{Found, Place};
use crate::shadow::adjust::Follow;
use crate::shadow::project::referent;
use crate::shadow::tag::{Tag, downcast, same_type};

/// Where the elements of a grid are.
#[derive(Clone, Copy, PartialEq)]
pub struct Spacing {
    start: usize,
    len: usize,
    pub(super) strides: [usize; 2],
}

/// `stride` is that of this axis, and the other's is one. It must be a `usize`, so that the index's arithmetic is std's.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn spacing<T, S>(elements: &[T], axis: usize, stride: S) -> Option<Spacing> {
    let mut strides = [1; 2];
    strides[axis] = downcast(&stride)?;
    Some(Spacing { start: elements.as_ptr().addr(), len: elements.len(), strides })
}

/// Whether an index is one that a kernel takes for a row and a column.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_pair<I>(_: Tag<I>) -> bool {
    same_type::<I, (usize, usize)>() || same_type::<I, [usize; 2]>()
}

/// A grid, by its `Index<I>`.
pub trait Rows<I> {
    fn elements(&self) -> &[impl Sized + '_];

    /// There is none if it `is_written`, unless `IndexMut` finds the same elements.
    fn array(&self, place: Place<Self>, may_vary: bool, is_written: bool) -> Option<Found>;
}

/// A grid, by its `IndexMut<I>`.
pub trait RowsMut<I> {
    fn spacing(&self) -> Option<Spacing>;
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<G: ?Sized + Rows<I>, I> Rows<I> for $pointer {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn elements(&self) -> &[impl Sized + '_] {
                G::elements(self)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn array(&self, place: Place<Self>, may_vary: bool, is_written: bool) -> Option<Found> {
                G::array(self, referent(place), may_vary, is_written)
            }
        }
    )*};
}
pointers!(&G, &mut G, Box<G>);

/// `(&&Grid(&value, index)).array(..)` is to a grid what [`Base`](super::Base) is to a sequence.
pub struct Grid<'a, G: ?Sized, I>(pub &'a G, pub Tag<I>);

pub trait KnownGrid<'a, G: ?Sized + Rows<I> + 'a, I: 'a>: Sized {
    fn grid(self) -> &'a G;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements(self) -> &'a [impl Sized + 'a] {
        self.grid().elements()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn array<A: ?Sized + Follow<G, Via>, Via>(
        self,
        place: Place<A>,
        may_vary: bool,
        is_written: bool,
    ) -> Option<Found> {
        self.grid().array(A::follow(place), may_vary, is_written)
    }
}

impl<'a, G: ?Sized + Rows<I>, I: 'a> KnownGrid<'a, G, I> for &&Grid<'a, G, I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn grid(self) -> &'a G {
        self.0
    }
}

impl<G: ?Sized, I> super::UnknownBase for &Grid<'_, G, I> {}

/// `(&&Grid(&value, index)).writes_at(..)` is whether its `IndexMut` has this spacing.
pub trait WritableGrid: Sized {
    fn writes_at(self, spacing: Spacing) -> bool;
}

impl<G: ?Sized + RowsMut<I>, I> WritableGrid for &&Grid<'_, G, I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn writes_at(self, spacing: Spacing) -> bool {
        self.0.spacing() == Some(spacing)
    }
}

pub trait OtherGrid: Sized {
    fn writes_at(self, _: Spacing) -> bool {
        false
    }
}

impl<G: ?Sized, I> OtherGrid for &Grid<'_, G, I> {}
