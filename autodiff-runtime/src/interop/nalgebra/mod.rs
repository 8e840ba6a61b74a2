//! `nalgebra`: real matrices of any storage, their decompositions, and the common transformations.
//!
//! A static matrix has its shadows inline. Any other has a pointer to them, as a strided array does.

#![allow(clippy::too_many_arguments, clippy::type_complexity, reason = "a rule has its original's signature")]

mod arithmetic;
mod blas;
mod construct;
mod decompose;
mod determinant;
mod edit;
mod factors;
mod geometry;
mod maps;
mod matrices;
mod norms;
mod overwrite;
mod perturb;
mod poses;
mod solve;
mod spectra;
mod spectrum;
mod tangent;
mod unrolled;
mod views;

pub mod methods {
    pub use super::arithmetic::methods::*;
    pub use super::blas::methods::*;
    pub use super::construct::methods::*;
    pub use super::decompose::methods::*;
    pub use super::edit::methods::*;
    pub use super::factors::methods::*;
    pub use super::geometry::methods::*;
    pub use super::norms::NormRules as _;
    pub use super::overwrite::methods::*;
    pub use super::spectra::methods::*;
    pub use super::views::methods::*;
}

use super::bulk::{Entries, entries_of};
use crate::Scalar;
use crate::kernel::grid::{Rows, spacing};
use crate::kernel::{Base, Found, KnownBase};
use crate::shadow::Place;
use crate::shadow::place::Holding;
use crate::shadow::project::{Field, Structured, Subscript, key, referent};
use crate::shadow::strided::{Layout, Origin};
use nalgebra::{
    ArrayStorage, Const, DMatrix, Dim, Matrix, RawStorage, RealField, ViewStorage, ViewStorageMut,
};
use std::ops::Index;

/// `f32` or `f64`, with what nalgebra knows of them.
pub trait Float: Scalar + RealField {
    /// The gap between 1 and the next number.
    #[inline]
    fn rounding() -> f64 {
        Self::default_epsilon().widen()
    }
}

impl<F: Scalar + RealField> Float for F {}

/// The origin of a matrix's entries. `view` is how they are held, if they are borrowed.
///
/// The kind of storage is told from the matrix itself, so that generic code needs no bound beyond nalgebra's.
#[cfg_attr(not(debug_assertions), inline(always))]
fn origin_held<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Matrix<T, R, C, S>,
    place: Place<Matrix<T, R, C, S>>,
    view: Holding,
) -> Origin<T> {
    let first = matrix.data.ptr();
    let offset = first.addr().wrapping_sub(std::ptr::from_ref(matrix).addr());
    if matrix.is_empty() {
        return Origin::new(Place::discard(), first);
    }
    if offset < size_of_val(matrix) {
        return Origin::new(place.field(offset), first);
    }
    let holding = if std::mem::needs_drop::<S>() { Holding::Owned } else { view };
    let ((rows, columns), (down, across)) = (matrix.shape(), matrix.strides());
    let layout = Layout { shape: &[columns, rows], strides: &[across as isize, down as isize] };
    Origin::behind(place.field(0), holding, first, layout)
}

/// Flat order is by columns, as nalgebra's linear indices are.
impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> Entries for Matrix<T, R, C, S> {
    type Element = T;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn origin(&self, place: Place<Self>) -> Origin<T> {
        origin_held(self, place, Holding::Exclusive)
    }
    #[inline]
    fn runs<'a>(&'a self, visit: &mut dyn FnMut(&'a [T])) {
        match self.as_run() {
            Some(all) => visit(all),
            None => self.iter().for_each(|entry| visit(std::slice::from_ref(entry))),
        }
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn as_run(&self) -> Option<&[T]> {
        let ((rows, columns), (down, across)) = (self.shape(), self.strides());
        let is_run = down == 1 && (across == rows || columns == 1) && !self.is_empty();
        // SAFETY: with these strides the storage has no gaps, so the slice holds only this matrix's entries.
        is_run.then(|| &unsafe { self.data.as_slice_unchecked() }[..rows * columns])
    }
    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
}

entries_of!([T, R: Dim, C: Dim, S: RawStorage<T, R, C>] &Matrix<T, R, C, S> as Matrix<T, R, C, S>, |matrix| matrix, by referent;);

#[diagnostic::do_not_recommend]
impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>, I: Copy> Subscript<Self, I> for Matrix<T, R, C, S>
where
    Self: Index<I, Output = T>,
{
    type Output = T;
    #[inline]
    fn subscript(place: Place<Self>, primal: &Self, index: &I) -> Place<T> {
        primal.origin(place).locate(&primal[*index])
    }
}

/// A matrix on the heap is a grid. One of static size may be in registers.
impl<T> Rows<(usize, usize)> for DMatrix<T> {
    #[inline]
    fn elements(&self) -> &[impl Sized + '_] {
        self.data.as_slice()
    }

    #[inline]
    fn array(&self, place: Place<Self>, may_vary: bool, is_written: bool) -> Option<Found> {
        let elements = self.as_run()?;
        let found = (&&Base(elements)).array(self.origin(place).run(elements), may_vary, is_written)?;
        Some(found.spaced(spacing(elements, 1, self.nrows())?))
    }
}

impl<T, R, C, S> Structured for Matrix<T, R, C, S> {}

/// The entries that `Deref` names, at their linear indices. The primal compiles only for the shapes that have them.
macro_rules! coordinates {
    ($($name:ident $index:expr),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const VARIANT: u64, T, const R: usize, const C: usize> Field<VARIANT, { key(stringify!($name)) }, T>
            for Matrix<T, Const<R>, Const<C>, ArrayStorage<T, R, C>>
        {
            #[inline]
            fn field(place: Place<Self>) -> Place<T> {
                place.field($index * size_of::<T>())
            }
        }
    )*};
}
coordinates!(x 0, y 1, z 2, w 3, a 4, b 5);
coordinates!(m11 0, m21 1, m31 2, m41 3, m12 R, m22 R + 1, m32 R + 2, m42 R + 3);
coordinates!(m13 2 * R, m23 2 * R + 1, m33 2 * R + 2, m43 2 * R + 3, m14 3 * R, m24 3 * R + 1, m34 3 * R + 2, m44 3 * R + 3);

macro_rules! viewed_coordinates {
    ($Storage:ident $holding:ident: $($name:ident $index:literal),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const VARIANT: u64, T, R: Dim, C: Dim, Down: Dim, Across: Dim> Field<VARIANT, { key(stringify!($name)) }, T>
            for Matrix<T, R, C, $Storage<'_, T, R, C, Down, Across>>
        {
            #[inline]
            fn field(place: Place<Self>) -> Place<T> {
                place.field::<&T>(0).referent::<T>(Holding::$holding).later($index)
            }
        }
    )*};
}
viewed_coordinates!(ViewStorage Shared: x 0, y 1, z 2, w 3);
viewed_coordinates!(ViewStorageMut Exclusive: x 0, y 1, z 2, w 3);
