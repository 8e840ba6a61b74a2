//! The derivative of the solution of an equation, whatever found it.
//!
//! With the Jacobian `J` of the residual held constant, each step `x - J⁻¹ r(x)` from the root makes one more order of
//! derivatives right. So the derivative takes as many such steps as the operator's order, and keeps the root's value.

mod inverse;

use super::check::point::Floats;
use crate::resolve::call::{Function, Rule};
use crate::rules::functions::Std;
use crate::rules::real::Real;
use crate::rules::reals::{apply_rule, reals_of, values_of, with_reals};
use crate::shadow::Dual;
use crate::shadow::closure::call;
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use crate::tape::trace::{self, FlatRule};
use crate::{Differentiable, SparseMatrix, Tangent};
use inverse::Inverse;
use std::iter::zip;
use std::rc::Rc;

/// `solution`, which in a derivative varies as the root of `residual` does.
///
/// Any solver may have found the solution, marked or not. It is a float, or a value whose residual has as many floats.
/// It must be `Clone`. Write the closure in place; what it captures may vary. Only a derivative calls it.
/// [The manual](crate::manual::fitting#differentiate-a-solution) shows a fixed point and a minimum.
///
/// ```
/// use autodiff_runtime::{at_root, prelude::*};
///
/// #[differentiable]
/// fn side(area: f64) -> f64 {
///     let found = without_derivative(area).sqrt();
///     at_root(found, |x| x * x - area)
/// }
///
/// assert_eq!(value_and_gradient!(side, 4.0), (2.0, 0.25));
/// ```
///
/// # Panics
///
/// In a derivative, if `solution` is not a root. That is when a step of Newton's method would move an unknown by more than
/// 1e-4 of itself. An unknown near zero may move by 1e-6 of the largest one, or by 1e-10, which is 1e-5 for `f32`.
///
/// Also if the Jacobian of the residual is singular there, or changes within that step, as it does at a multiple root.
#[inline]
pub fn at_root<X: Differentiable, R: Differentiable, F: Fn(&X) -> R>(solution: X, residual: F) -> X {
    drop(residual);
    solution
}

/// The derivative of [`at_root`]. `jacobian` differentiates the same closure, with its captures constant.
#[track_caller]
pub fn root<X: Differentiable + Clone, R: Differentiable, F: Fn(&X) -> R>(
    callee: Callee,
    (solution, residual): (Dual<X>, Dual<F>),
    jacobian: impl Fn(&X) -> SparseMatrix,
) -> Dual<X> {
    callee.must_be(&at_root::<X, R, F>);
    let excess_at = |x: &Dual<X>| {
        let slot = x.slot();
        reals_of(&call(&residual.shadow, (slot.place().lend(&x.value),), |(x,): (&X,)| (residual.value)(x)))
    };
    let mut root = Dual::constant(solution.value);
    let mut excess = excess_at(&root);
    let inverse = Rc::new(checked_inverse(&root.value, &values_of(&excess), jacobian));
    for remaining in (0..trace::order()).rev() {
        let steps = apply_rule(inverse.clone(), &excess, vec![0.0; excess.len()]);
        let moved: Vec<Real> = zip(reals_of(&root), steps).map(|(x, step)| x - step).collect();
        root = with_reals(root.value, &moved);
        if remaining > 0 {
            excess = excess_at(&root);
        }
    }
    root
}

/// The inverse of the Jacobian, if a step of Newton's method would hardly change that or the `solution`, whose residual
/// is `excess`.
#[track_caller]
fn checked_inverse<X: Differentiable + Clone>(
    solution: &X,
    excess: &[f64],
    jacobian: impl Fn(&X) -> SparseMatrix,
) -> Inverse {
    let Floats { values, is_single } = Floats::of(solution);
    let (unknowns, size) = (values.len(), largest(excess.iter().copied()));
    assert!(
        excess.len() == unknowns,
        "`at_root` needs a residual with as many floats as the solution, which has {unknowns}, but it has {}",
        excess.len()
    );
    let (epsilon, least) = if is_single { (f32::EPSILON.into(), 1e-5) } else { (f64::EPSILON, 1e-10) };
    let singular = || -> ! {
        panic!(
            "the root has no derivative: the Jacobian of its residual, whose size is {size:e}, is singular or not \
             finite there, or changes within the solver's error. If the root is simple, run the solver to a tighter \
             tolerance"
        )
    };
    let matrix = jacobian(solution);
    let inverse = Inverse::of(matrix.clone(), epsilon).unwrap_or_else(|| singular());

    // Each unknown is measured against its own size, and one that is near zero against the others.
    let floor = f64::max(1e-6 * largest(values.iter().copied()), least);
    let length = |step: &[f64]| largest(zip(step, &values).map(|(step, x)| step / floor.max(1e-4 * x.abs())));
    let step = inverse.push_forward(excess);
    assert!(
        length(&step) <= 1.0,
        "`at_root` was not given a root: the residual has the size {size:e}, and Newton's method would move the solution \
         by {:e}. Run the solver to a tighter tolerance",
        largest(step.iter().copied())
    );

    // `J⁻¹ ΔJ` is the relative error of the derivative. It is large at a multiple root, and where the floor is too high.
    if size > 0.0 {
        let (mut moved, mut tangent, mut change) =
            (solution.clone(), solution.zero_tangent(), vec![0.0; unknowns]);
        tangent.copy_from_flat(&step);
        tangent.scale_by(-1.0);
        moved.move_along(&tangent);
        jacobian(&moved).entries().for_each(|(i, j, slope)| change[i] += slope * step[j]);
        matrix.entries().for_each(|(i, j, slope)| change[i] -= slope * step[j]);
        let is_steady = length(&inverse.push_forward(&change)) <= 1e-3 * length(&step);
        if !is_steady {
            singular();
        }
    }
    inverse
}

/// The largest size, or NaN if there is one.
fn largest(floats: impl Iterator<Item = f64>) -> f64 {
    floats.map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}

/// A call whose closure the macro could not see.
impl<X: Differentiable, R: Differentiable, F: Fn(&X) -> R> Rule<Std, (X, F), X>
    for Function<{ key("at_root") }>
{
    type Duals = (Dual<X>, Dual<F>);
    type Output = X;

    fn derivative(callee: Option<Callee>, _: Self::Duals) -> Dual<X> {
        if let Some(callee) = callee {
            callee.must_be(&at_root::<X, R, F>);
        }
        panic!(
            "call `at_root` by that name, and write its closure in place: `at_root(found, |x| residual(x, p))`"
        )
    }
}
