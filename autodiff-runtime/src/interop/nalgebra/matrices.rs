//! The matrices of `f64` that the matrix rules work on: slices with a shape, and dynamic ones.
//!
//! Functions of them are `#[inline]`, so that nalgebra's algorithms are compiled only for the programs that use them.

use crate::interop::bulk::{Factor, Floats, Kept, Product, Shape, add_product};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dim, Dyn};

pub type Square = DMatrix<f64>;

/// A copy of a matrix that has `rows` rows.
#[inline]
pub fn widened(matrix: &impl Floats, rows: usize) -> DMatrix<f64> {
    let floats = matrix.floats();
    DMatrix::from_vec(rows, floats.len().checked_div(rows).unwrap_or(0), floats)
}

#[inline]
pub fn shaped(floats: &[f64], rows: usize) -> DMatrix<f64> {
    DMatrix::from_vec(rows, floats.len().checked_div(rows).unwrap_or(0), floats.to_vec())
}

#[inline]
pub fn column(matrix: &DMatrix<f64>, index: usize) -> &[f64] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

#[inline]
pub fn is_finite(matrix: &DMatrix<f64>) -> bool {
    matrix.as_slice().iter().all(|entry| entry.is_finite())
}

/// nalgebra's way to compute a large product.
#[inline]
fn add_large(target: &mut [f64], a: Factor, b: Factor) {
    fn view(factor: Factor<'_>) -> DMatrixView<'_, f64, Dyn, Dyn> {
        let (down, across) = factor.strides();
        DMatrixView::from_slice_with_strides(factor.floats, factor.rows, factor.columns, down, across)
    }
    DMatrixViewMut::from_slice(target, a.rows, b.columns).gemm(1.0, &view(a), &view(b), 1.0);
}

#[inline]
fn is_small<D: Dim>(_: D) -> bool {
    D::try_to_usize().is_some_and(|len| len <= Factor::SMALL)
}

// Which factor of a product is stored as its transpose.
pub const PLAIN: u8 = 0;
pub const LEFT_TRANSPOSED: u8 = 1;
pub const RIGHT_TRANSPOSED: u8 = 2;

/// The shape of a product. That of static matrices captures nothing.
#[inline]
pub fn multiplying<const HOW: u8>(rows: impl Dim, inner: impl Dim, columns: impl Dim) -> impl Shape {
    move || Product {
        rows: rows.value(),
        inner: inner.value(),
        columns: columns.value(),
        is_by_rows: [HOW == LEFT_TRANSPOSED, HOW == RIGHT_TRANSPOSED, false],
        is_small: is_small(rows) && is_small(inner) && is_small(columns),
        add_large,
    }
}

#[inline]
pub fn factor<R: Dim, C: Dim>(floats: &[f64], rows: R, columns: C) -> Factor<'_> {
    let is_small = is_small(rows) && is_small(columns);
    Factor { floats, rows: rows.value(), columns: columns.value(), is_by_rows: false, is_small }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn product(a: Factor, b: Factor) -> Kept {
    Kept::floats(
        a.rows * b.columns,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |floats| add_product(floats, a, b, add_large),
    )
}

/// Products in which a zero wins over an infinity or a NaN, as it does not with `*`.
pub trait Times {
    fn times(&self, other: &Self) -> Self;
    /// `selfᵀ other`.
    fn tr_times(&self, other: &Self) -> Self;
    /// `self otherᵀ`.
    fn times_tr(&self, other: &Self) -> Self;
}

#[inline]
fn whole(matrix: &DMatrix<f64>) -> Factor<'_> {
    factor(matrix.as_slice(), Dyn(matrix.nrows()), Dyn(matrix.ncols()))
}

#[inline]
fn dynamic_product(a: Factor, b: Factor) -> DMatrix<f64> {
    let mut product = vec![0.0; a.rows * b.columns];
    add_product(&mut product, a, b, add_large);
    DMatrix::from_vec(a.rows, b.columns, product)
}

impl Times for DMatrix<f64> {
    #[inline]
    fn times(&self, other: &Self) -> Self {
        dynamic_product(whole(self), whole(other))
    }
    #[inline]
    fn tr_times(&self, other: &Self) -> Self {
        dynamic_product(whole(self).transposed(), whole(other))
    }
    #[inline]
    fn times_tr(&self, other: &Self) -> Self {
        dynamic_product(whole(self), whole(other).transposed())
    }
}
