//! Tools for testing and debugging derivatives.
//!
//! [`derivatives!`] compares them with finite differences, which is above all for `#[derivative]` rules.
//! [`find_nan`] says where a NaN in one was born.

mod blame;
pub(crate) mod compare;
mod differences;
pub(crate) mod point;
mod report;
pub(crate) mod watch;

pub use crate::tape::trace::nan::find_nan;
pub use report::Report;

/// Checks a function's derivatives at one point, and returns `Result<(), Report>`.
///
/// It takes a path or a closure and then the arguments, as `vjp!` does, and checks that
///
/// - both modes return the value of the plain call, bit for bit, or up to rounding if operators are nested in it;
/// - every partial derivative, in each mode, agrees with finite differences of the plain function;
/// - the two modes agree with each other.
///
/// Every argument varies, so let a closure capture the constants. Each is cloned and moved with
/// [`move_by`](crate::MoveBy::move_by), through one reference if it is given as `&` or `&mut`. The function is
/// called about 35 times for each float of its arguments, and must give the same result each time.
///
/// The result can be any `Differentiable` type but one implemented by hand. For that, check a closure that reads floats
/// from it. The final value of a `&mut` argument is checked only if a closure returns it.
///
/// The differences are central, and extrapolated to fourth order. Each entry takes the step with the least estimated
/// error, which stays within 1/16 of the float's size unless that is below 1e-4. They cannot see a slope below the
/// rounding error of the value, such as that of `tanh` at 20, so compare those with a formula.
///
/// The tolerance is a relative 1e-6 (2e-3 if an argument or the result has an `f32`), plus ten times the
/// estimated error of the differences. Where those do not settle, as at a jump or an infinite slope, the check fails and
/// says so. A report names the innermost marked function that disagrees, and the comparisons whose outcome changes at the point.
///
/// ```
/// use autodiff_runtime::{check, prelude::*};
///
/// fn area(width: f64, height: f64) -> f64 {
///     width * height
/// }
///
/// #[derivative(of = area)]
/// fn area_vjp(width: f64, height: f64) -> (f64, impl Fn(f64) -> (f64, f64)) {
///     (area(width, height), move |v| (v * height, v * height)) // The second should be `v * width`.
/// }
///
/// let report = check::derivatives!(|w: f64, h: f64| area(w, h), 2.0, 3.0).unwrap_err();
/// assert_eq!(report.arguments(), [1]);
///
/// check::derivatives!(|x: &[f64]| x[0] * x[1].sin(), &[2.0, 3.0]).unwrap();
/// ```
#[doc(inline)]
pub use crate::__check_derivatives as derivatives;

#[doc(hidden)]
#[macro_export]
macro_rules! __check_derivatives {
    // Each step of the recursion makes two names that hygiene keeps apart from the others.
    (@name $function:expr; [$($named:tt)*] $next:expr, $($rest:expr,)*) => {
        $crate::__check_derivatives!(@name $function; [$($named)* (held copy $next)] $($rest,)*)
    };
    (@name $function:expr; [$(($held:ident $copy:ident $argument:expr))*]) => {{
        use $crate::private::check::HoldValue as _;
        use $crate::private::check::{Floats, Given, compare, pulled_back, pushed_forward};
        $(let $held = Given($argument).hold();)*
        compare(
            &[$((::core::stringify!($argument), $held.floats())),*],
            &mut |mut step| {
                $(let mut $copy = $held.moved(&mut step);)*
                #[allow(clippy::redundant_closure_call)]
                let value = ($function)($($copy.pass()),*);
                Floats::of(&value)
            },
            &mut |mut step, mut direction| {
                $(let mut $copy = $held.moved(&mut step);)*
                // An array may be given for a slice, whose tangent is a `Vec`.
                #[allow(clippy::useless_conversion)]
                let results = $crate::jvp!($function, $($copy.pass() => ::core::convert::Into::into($held.tangent(&mut direction))),*);
                pushed_forward(results)
            },
            &mut || {
                $(let mut $copy = $held.copied();)*
                let results = $crate::vjp!($function, $($copy.pass()),*);
                pulled_back(results)
            },
        )
    }};
    ($function:expr, $($argument:expr),+ $(,)?) => {
        $crate::__check_derivatives!(@name $function; [] $($argument,)+)
    };
}
