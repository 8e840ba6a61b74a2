//! The dynamic matrices of `f64` that the matrix rules work on.
//!
//! Functions of them are `#[inline]`, so that nalgebra's algorithms are compiled only for the programs that use them.

use crate::interop::bulk::{Factor, Floats, add_product};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn};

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
pub fn add(target: &mut [f64], matrix: &DMatrix<f64>) {
    target.iter_mut().zip(matrix.as_slice()).for_each(|(sum, term)| *sum += term);
}

#[inline]
pub fn is_finite(matrix: &DMatrix<f64>) -> bool {
    matrix.as_slice().iter().all(|entry| entry.is_finite())
}

/// nalgebra's way to compute a large product.
#[inline]
pub fn add_large(target: &mut [f64], a: Factor, b: Factor) {
    fn view(factor: Factor<'_>) -> DMatrixView<'_, f64, Dyn, Dyn> {
        let (down, across) = factor.strides();
        DMatrixView::from_slice_with_strides(factor.floats, factor.rows, factor.columns, down, across)
    }
    DMatrixViewMut::from_slice(target, a.rows, b.columns).gemm(1.0, &view(a), &view(b), 1.0);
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
fn factor(matrix: &DMatrix<f64>) -> Factor<'_> {
    Factor { floats: matrix.as_slice(), rows: matrix.nrows(), columns: matrix.ncols(), is_by_rows: false }
}

#[inline]
fn product(a: Factor, b: Factor) -> DMatrix<f64> {
    let mut product = vec![0.0; a.rows * b.columns];
    add_product(&mut product, false, a, b, add_large);
    DMatrix::from_vec(a.rows, b.columns, product)
}

impl Times for DMatrix<f64> {
    #[inline]
    fn times(&self, other: &Self) -> Self {
        product(factor(self), factor(other))
    }
    #[inline]
    fn tr_times(&self, other: &Self) -> Self {
        product(factor(self).transposed(), factor(other))
    }
    #[inline]
    fn times_tr(&self, other: &Self) -> Self {
        product(factor(self), factor(other).transposed())
    }
}
