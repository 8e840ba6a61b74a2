//! The derivative of the solution of an equation, whatever found it.
//!
//! With the Jacobian `J` of the residual held constant, each step `x - J⁻¹ r(x)` from the root makes one more order of
//! derivatives right. So the derivative takes as many such steps as the operator's order, and keeps the root's value.

mod inverse;

use crate::resolve::call::{Function, Rule};
use crate::rules::functions::Std;
use crate::rules::real::Real;
use crate::rules::reals::{apply_rule, reals_of, values_of, with_reals};
use crate::shadow::Dual;
use crate::shadow::closure::call;
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use crate::tape::trace::{self, FlatRule};
use crate::{Differentiable, SparseMatrix};
use inverse::Inverse;
use std::iter::zip;
use std::rc::Rc;

/// `solution`, which in a derivative varies as the root of `residual` does.
///
/// Any solver may have found the solution, marked or not. It is a float, or a value whose residual has as many floats.
/// Write the closure in place; what it captures may vary. Only a derivative calls it.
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
/// In a derivative, if `solution` is not a root, or if the Jacobian of the residual is singular there.
#[inline]
pub fn at_root<X: Differentiable, R: Differentiable, F: Fn(&X) -> R>(solution: X, residual: F) -> X {
    drop(residual);
    solution
}

/// The derivative of [`at_root`]. `jacobian` differentiates the same closure, with its captures constant.
#[track_caller]
pub fn root<X: Differentiable, R: Differentiable, F: Fn(&X) -> R>(
    callee: Callee,
    (solution, residual): (Dual<X>, Dual<F>),
    jacobian: impl FnOnce(&X) -> SparseMatrix,
) -> Dual<X> {
    callee.must_be(&at_root::<X, R, F>);
    let excess_at = |x: &Dual<X>| {
        let slot = x.slot();
        reals_of(&call(&residual.shadow, (slot.place().lend(&x.value),), |(x,): (&X,)| (residual.value)(x)))
    };
    let (inverse, mut root) = (Inverse::of(jacobian(&solution.value)), Dual::constant(solution.value));
    let mut excess = excess_at(&root);
    let inverse = Rc::new(checked(inverse, &values_of(&reals_of(&root)), &values_of(&excess)));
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

/// The inverse, if a step of Newton's method would hardly move the `solution`, whose residual is `excess`.
#[track_caller]
fn checked(inverse: Option<Inverse>, solution: &[f64], excess: &[f64]) -> Inverse {
    let largest = |floats: &[f64]| floats.iter().map(|it| it.abs()).max_by(f64::total_cmp).unwrap_or(0.0);
    let (unknowns, size) = (solution.len(), largest(excess));
    assert!(
        excess.len() == unknowns,
        "`at_root` needs a residual with as many floats as the solution, which has {unknowns}, but it has {}",
        excess.len()
    );
    let Some(inverse) = inverse else {
        panic!(
            "the root has no derivative: the Jacobian of its residual, whose size is {size:e}, is singular or not finite"
        );
    };
    let step = largest(&inverse.push_forward(excess));
    assert!(
        step <= (1e-4 * largest(solution)).max(1e-10),
        "`at_root` was not given a root: the residual has the size {size:e}, and Newton's method would move the solution \
         by {step:e}. Run the solver to a tighter tolerance"
    );
    inverse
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
