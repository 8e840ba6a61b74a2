//! The results that have a gradient: a float, perhaps with more beside it, perhaps in a `Result`.

use crate::differentiable::traverse::Visitor;
use crate::rules::parts::{split_pair, split_result};
use crate::shadow::project::{Field, Unknown, key, structured};
use crate::shadow::{Dual, Place};
use crate::{Differentiable, NoTangent, Scalar};

/// Something that a loss returns beside its value, and that operators hand back untouched.
///
/// It can hold any type. Like a `#[no_derivative]` field, it is a constant to whoever reads it. What is written
/// inside `Aux(..)` runs as plain code. In marked code, name a tuple struct of your own that is called `Aux` by a path,
/// as in `self::Aux(..)`.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[differentiable(wrt(w))]
/// fn loss(w: f64, targets: &[f64]) -> (f64, Aux<Vec<f64>>) {
///     let errors: Vec<f64> = targets.iter().map(|target| w - target).collect();
///     (errors.iter().map(|error| error * error).sum(), Aux(errors))
/// }
///
/// let ((value, Aux(errors)), slope) = value_and_gradient!(loss, 3.0, &[1.0, 2.0]);
/// assert_eq!((value, errors, slope), (5.0, vec![2.0, 1.0], 6.0));
///
/// let (slope, aux) = gradient!(loss, 3.0, &[1.0, 2.0]);
/// assert_eq!((slope, aux.0), (6.0, vec![2.0, 1.0]));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aux<T>(pub T);

impl<T> Differentiable for Aux<T> {
    type Tangent = NoTangent;
    #[inline]
    fn zero_tangent(&self) -> NoTangent {
        NoTangent
    }
    #[inline]
    fn __visit(&self, _: Place<Self>, _: &mut impl Visitor) {}
    #[inline]
    fn __follow_clone(&self, _: Place<Self>, _: &Self, _: Place<Self>) -> bool {
        true
    }
}

structured!([T] Aux<T>: Self);

#[diagnostic::do_not_recommend]
impl<T, const VARIANT: u64> Field<VARIANT, { key("0") }, Unknown> for Aux<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field(_: Place<Self>) -> Place<Unknown> {
        Place::discard()
    }
}

/// Checks that what the macro took for an [`Aux`], by its name, is one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn auxiliary<T: IsAux>(aux: T) -> T {
    aux
}

#[diagnostic::on_unimplemented(
    message = "in differentiated code, `Aux(..)` makes a constant, but this is a `{Self}`",
    note = "name your own type with its path, as in `self::Aux(..)`"
)]
pub trait IsAux {}
impl<T> IsAux for Aux<T> {}

#[diagnostic::on_unimplemented(
    message = "a gradient needs a function that returns `f64` or `f32`, not `{Self}`",
    label = "the result is not one float",
    note = "it may come as `(float, Aux<T>)` or in a `Result`; use `jacobian!`, `vjp!` or `jvp!` for other results"
)]
pub trait Objective: Sized {
    /// The result, with a `D` in place of its float.
    type Derivative<D>;
    type WithDerivative<D>;

    /// `derive` is given the float's slot.
    fn derivative<D>(result: Dual<Self>, derive: impl FnOnce(u32) -> D) -> Self::Derivative<D>;
    fn with_derivative<D>(result: Dual<Self>, derive: impl FnOnce(u32) -> D) -> Self::WithDerivative<D>;
}

#[diagnostic::do_not_recommend]
impl<F: Scalar> Objective for F {
    type Derivative<D> = D;
    type WithDerivative<D> = (F, D);

    #[inline]
    fn derivative<D>(result: Dual<F>, derive: impl FnOnce(u32) -> D) -> D {
        derive(result.shadow.slot())
    }

    #[inline]
    fn with_derivative<D>(result: Dual<F>, derive: impl FnOnce(u32) -> D) -> (F, D) {
        (result.value, derive(result.shadow.slot()))
    }
}

#[diagnostic::do_not_recommend]
impl<F: Scalar, T> Objective for (F, Aux<T>) {
    type Derivative<D> = (D, Aux<T>);
    type WithDerivative<D> = (Self, D);

    fn derivative<D>(result: Dual<Self>, derive: impl FnOnce(u32) -> D) -> (D, Aux<T>) {
        let ((_, aux), derivative) = Self::with_derivative(result, derive);
        (derivative, aux)
    }

    fn with_derivative<D>(result: Dual<Self>, derive: impl FnOnce(u32) -> D) -> (Self, D) {
        let (float, aux) = split_pair(result);
        ((float.value, aux.value), derive(float.shadow.slot()))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Objective, E> Objective for Result<T, E> {
    type Derivative<D> = Result<T::Derivative<D>, E>;
    type WithDerivative<D> = Result<T::WithDerivative<D>, E>;

    fn derivative<D>(result: Dual<Self>, derive: impl FnOnce(u32) -> D) -> Self::Derivative<D> {
        split_result(result).map(|ok| T::derivative(ok, derive)).map_err(Dual::into_value)
    }

    fn with_derivative<D>(result: Dual<Self>, derive: impl FnOnce(u32) -> D) -> Self::WithDerivative<D> {
        split_result(result).map(|ok| T::with_derivative(ok, derive)).map_err(Dual::into_value)
    }
}
