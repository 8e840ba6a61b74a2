//! Jacobians and second derivatives: the function runs once, and its records are swept as often as they need.

use super::objective::Objective;
use super::reverse::{Columns, Gradient, Inputs};
use super::{start, start_trace};
use crate::differentiable::traverse::slots_of;
use crate::resolve::witness::table::HAS_PAIRED_KERNELS;
use crate::shadow::Dual;
use crate::shadow::tag::Tag;
use crate::step::has_few_rows;
use crate::tangent::Few;
use crate::tangent::tuple::Tuple;
use crate::tape::paired;
use crate::tape::run::{Mode, Running};
use crate::tape::trace::{Detail, nan};
use crate::{DenseMatrix, Differentiable, SparseMatrix};

/// A run that records first partials, for a result of type `R`. It is no trace if that has few rows.
pub struct FirstOrder<R>(Running, Tag<R>);

impl<R: Differentiable> FirstOrder<R> {
    #[inline]
    pub fn start() -> Self {
        match const { has_few_rows::<R>() } {
            true => Self(start(Mode::Reverse), Tag),
            false => Self(start_trace(Detail { sites: nan::is_on(), ..Detail::default() }), Tag),
        }
    }

    #[track_caller]
    pub fn jacobian(self, result: Dual<R>, inputs: impl Columns) -> DenseMatrix {
        expect_rows::<R>();
        let (mut rows, mut columns) = (slots_of(&result), columns(&inputs));
        let tape = &self.0.finish().tape;
        if const { !has_few_rows::<R>() } {
            return tape.jacobian(&mut rows, &mut columns);
        }
        let mut entries = Vec::with_capacity(rows.len() * columns.len());
        for &row in &rows {
            let read = |adjoints: &[f64]| entries.extend(columns.iter().map(|&slot| adjoints[slot as usize]));
            tape.pull_back(inputs.end(), |sweep| sweep.add(row as usize, 1.0), read);
        }
        DenseMatrix::of(rows.len(), columns.len(), entries)
    }
}

/// The same, for a matrix that has an entry wherever an operation leads.
pub struct Patterned(Running);

impl Patterned {
    pub fn start() -> Self {
        Self(start_trace(Detail { sites: nan::is_on(), pattern: true, ..Detail::default() }))
    }

    #[track_caller]
    pub fn sparse_jacobian<R: Differentiable, D: Destination>(
        self,
        result: Dual<R>,
        inputs: impl Columns,
        to: D,
    ) -> D::Output {
        expect_rows::<R>();
        let rows = slots_of(&result);
        to.fill(|matrix| self.0.finish().tape.sparse_jacobian(&rows, inputs.end() - 1, matrix))
    }
}

/// Where a sparse matrix goes: to a new one, or to the caller's.
pub trait Destination {
    type Output;
    fn fill(self, fill: impl FnOnce(&mut SparseMatrix)) -> Self::Output;
}

impl Destination for () {
    type Output = SparseMatrix;
    fn fill(self, fill: impl FnOnce(&mut SparseMatrix)) -> SparseMatrix {
        let mut matrix = SparseMatrix::default();
        fill(&mut matrix);
        matrix
    }
}

impl Destination for &mut SparseMatrix {
    type Output = ();
    fn fill(self, fill: impl FnOnce(&mut SparseMatrix)) {
        fill(self);
    }
}

/// An empty `Vec` or array has an empty matrix, but `()` or a count means that the outputs went elsewhere.
#[track_caller]
pub(super) fn expect_rows<R: Differentiable>() {
    assert!(
        align_of::<R::Tangent>() >= align_of::<f32>(),
        "the rows of a Jacobian are the floats of the result, and `{}` has none. If the function writes to a \
         `&mut` buffer, return that from a closure: `jacobian!(|x: &[f64]| {{ let mut out = vec![0.0; n]; \
         f(x, &mut out); out }}, x)`",
        std::any::type_name::<R>()
    );
}

/// A run that records second partials too.
pub struct SecondOrder(Running);

impl SecondOrder {
    pub fn start() -> Self {
        Self(start_trace(Detail { curvatures: true, ..Detail::default() }))
    }

    pub fn hessian<R: Objective>(self, result: Dual<R>, inputs: impl Columns) -> R::Derivative<DenseMatrix> {
        R::derivative(result, |slot| self.0.finish().tape.hessian(slot, &columns(&inputs)))
    }

    pub fn sparse_hessian<R: Objective, D: Destination>(
        self,
        result: Dual<R>,
        inputs: impl Columns,
        to: D,
    ) -> R::Derivative<D::Output> {
        R::derivative(result, |slot| {
            to.fill(|matrix| self.0.finish().tape.sparse_hessian(slot, inputs.end() - 1, matrix))
        })
    }
}

/// A run that pairs each derivative with its change along a direction.
pub struct Directional(Running);

impl Directional {
    pub fn start() -> Self {
        let has_lanes = *HAS_PAIRED_KERNELS;
        Self(start_trace(Detail { curvatures: true, is_paired: true, has_lanes, ..Detail::default() }))
    }

    pub fn hvp<R: Objective, I: Inputs>(self, result: Dual<R>, inputs: I) -> R::Derivative<Gradient<I>> {
        R::derivative(result, |slot| {
            self.sweep(slot, inputs.end(), |_| (), |changes| inputs.read(changes)).1.unwrap_single()
        })
    }

    pub fn gradient_and_hvp<R: Objective, I: Inputs + Clone>(
        self,
        result: Dual<R>,
        inputs: I,
    ) -> R::Derivative<(Gradient<I>, Gradient<I>)> {
        let read = |floats: &[f64]| inputs.clone().read(floats).unwrap_single();
        R::derivative(result, |slot| self.sweep(slot, inputs.end(), read, read))
    }

    fn sweep<G, P>(
        self,
        result: u32,
        inputs: usize,
        read_gradient: impl FnOnce(&[f64]) -> G,
        read_product: impl FnOnce(&[f64]) -> P,
    ) -> (G, P) {
        paired::catch_up();
        self.0.finish().tape.hessian_product(result, inputs, read_gradient, read_product)
    }
}

pub(super) fn columns(inputs: &impl Columns) -> Few<u32> {
    let mut columns = Few::new();
    inputs.write_slots(&mut columns);
    columns
}
