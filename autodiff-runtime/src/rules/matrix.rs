//! The matrix of a `jacobian!` or `hessian!` that is taken inside a derivative.

use crate::differentiable::traverse::Visitor;
use crate::shadow::project::Subscript;
use crate::shadow::{Dual, Place};
use crate::{DenseMatrix, Differentiable};
use autodiff_macros::rules;
use std::mem::offset_of;

fn vector(matrix: Place<DenseMatrix>) -> Place<Vec<f64>> {
    matrix.field(offset_of!(DenseMatrix, entries))
}

fn entries(place: Place<DenseMatrix>, matrix: &DenseMatrix) -> Place<[f64]> {
    vector(place).buffer().materialise(matrix.as_slice())
}

/// The entries of a matrix that is about to be converted.
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub(crate) fn flattened(matrix: &Dual<DenseMatrix>) -> Dual<&[f64]> {
    vector(matrix.slot().place()).buffer().lend(matrix.value.as_slice())
}

/// Its tangent has an entry for each of its own, row by row.
impl Differentiable for DenseMatrix {
    type Tangent = Vec<f64>;

    fn zero_tangent(&self) -> Vec<f64> {
        self.entries.zero_tangent()
    }

    fn move_along(&mut self, step: &Vec<f64>) {
        self.entries.move_along(step);
    }

    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        self.entries.__visit(vector(place), visitor);
    }

    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        self.entries.__follow_clone(vector(from), &copy.entries, vector(to))
    }
}

#[diagnostic::do_not_recommend]
impl Subscript<Self, (usize, usize)> for DenseMatrix {
    type Output = f64;

    fn subscript(place: Place<Self>, primal: &Self, &index: &(usize, usize)) -> Place<f64> {
        entries(place, primal).element(primal.position(index))
    }
}

#[rules(Sized)]
impl DenseMatrixRules for DenseMatrix {
    fn rows(&self) -> usize;
    fn columns(&self) -> usize;
    fn shape(&self) -> (usize, usize);

    fn row(this: Dual<&Self>, row: Dual<usize>) -> Dual<&[f64]> {
        let (floats, start) = (this.value.row(row.value), row.value * this.value.columns());
        entries(this.place(), this.value).range(start..start + floats.len()).lend(floats)
    }

    fn as_slice(this: Dual<&Self>) -> Dual<&[f64]> {
        entries(this.place(), this.value).lend(this.value.as_slice())
    }

    fn into_vec(this: Dual<Self>) -> Dual<Vec<f64>> {
        Dual { shadow: vector(this.slot().place()).load(), value: this.value.into_vec() }
    }
}
