//! Hooks on the derivative that flows through a value.

use crate::Differentiable;
use crate::resolve::call::{Function, Rule};
use crate::rules::custom::with_hook;
use crate::rules::functions::Std;
use crate::shadow::Dual;
use crate::shadow::project::key;
use crate::shadow::tag::{Callee, Tag};

/// `value`, with the derivative that flows through it replaced by what `hook` makes of that.
///
/// In reverse mode the hook is given the derivative of the result with respect to `value`, once in each pullback.
/// In forward mode it is given the tangent of `value`. A plain call does not run it. It is plain code, and must keep
/// the tangent's shape. It outlives the body, so the derivative moves its captures into it, and they cannot be borrows.
/// Collect what it sees through an `Rc` or a `static`.
///
/// `value` can have any differentiable type, and the hook does not run if it is constant. `jacobian!` runs the hook for
/// each row. Second derivatives, nested operators and the sparse ones panic, since a hook need not be linear.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[differentiable]
/// fn loss(x: f64) -> f64 {
///     let clipped = with_derivative(x * x, |tangent| tangent.clamp(-1.0, 1.0));
///     let reversed = with_derivative(x, |tangent| -tangent);
///     100.0 * clipped + reversed
/// }
///
/// assert_eq!(value_and_gradient!(loss, 3.0), (903.0, 6.0 - 1.0));
/// ```
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn with_derivative<T, H>(value: T, hook: H) -> T
where
    T: Differentiable,
    H: Fn(T::Tangent) -> T::Tangent,
{
    drop(hook);
    value
}

/// Gives a closure the signature of a hook on a `T`, and checks that the call is not of a namesake.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn hook_for<F, T, H>(_: Tag<F>, _: Tag<T>, hook: H) -> Dual<H>
where
    T: Differentiable,
    H: Fn(T::Tangent) -> T::Tangent + 'static,
{
    assert!(
        typeid::of::<F>() == Callee::of(&with_derivative::<T, H>).id,
        "in differentiated code, `with_derivative(value, hook)` is always the prelude's; rename `{}`",
        std::any::type_name::<F>()
    );
    Dual::constant(hook)
}

impl<T, H> Rule<Std, (T, H), T> for Function<{ key("with_derivative") }>
where
    T: Differentiable,
    H: Fn(T::Tangent) -> T::Tangent + 'static,
{
    type Duals = (Dual<T>, Dual<H>);
    type Output = T;

    fn derivative(callee: Option<Callee>, (value, hook): Self::Duals) -> Dual<T> {
        if let Some(callee) = callee {
            callee.must_be(&with_derivative::<T, H>);
        }
        crate::tape::trace::note_call_site();
        if value.shadow.is_zero() { value } else { with_hook(value, hook.value) }
    }
}
