//! The special functions. Their rules are in the table, since other libraries have functions of the same names.

use super::formulas::{erfc_inv, ln_beta};
use crate::interop::probability::incomplete;
use crate::interop::probability::term::{Traced, formula};
use crate::real::{Curvature, Point, curvatures, special};
use crate::resolve::call::{Function, InLibrary};
use crate::resolve::witness::Witness;
use crate::resolve::witness::submit::{Parameter, Submission};
use crate::rules::c_math::{built_in, typed, witness_of};
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use crate::step::complete;
use statrs::function::{beta, erf, gamma, logistic};
use std::f64::consts::PI;

inventory::submit!(Submission::Library(witnesses));

/// A function of one float has its slope and curvature, and any other a formula. `libm` may have told calls of a name
/// to use the table already.
macro_rules! functions {
    ($($(#[$unless_told:meta])? $module:ident::$name:ident($($x:ident),+) = $rule:expr $(=> $curvature:expr)?;)*) => {
        $($(#[$unless_told])? impl InLibrary<($(typed!($x: f64),)+)> for Function<{ key(stringify!($name)) }> {})*

        fn witnesses() -> Vec<Witness> {
            vec![$(functions!(@witness $module::$name, ($($x),+) $rule $(=> $curvature)?)),*]
        }
    };
    (@witness $function:path, ($x:ident) $partials:expr => $curvature:expr) => {
        built_in!(Callee::of(&$function), $function, f64, ($x), $partials => $curvature)
    };
    (@witness $function:path, ($($x:ident),+) $formula:expr) => {
        witness_of::<($(typed!($x: f64),)+), f64>(
            Callee::of(&$function),
            &[$(Parameter { name: stringify!($x), is_wrt: true, is_borrowed: false }),+],
            |($($x,)+)| {
                $(let $x = Traced::of($x);)+
                complete(formula!($function($($x.value),+), |$($x),+| $formula))
            },
        )
    };
}

functions! {
    #[cfg(not(feature = "libm"))]
    erf::erf(x) = special::erf => &curvatures::erf;
    #[cfg(not(feature = "libm"))]
    erf::erfc(x) = special::erfc => &curvatures::erfc;
    erf::erf_inv(x) = |x, z| [-erfc_inv::slope(x, z)[0]] => &erfc_inv::CURVATURE;
    erf::erfc_inv(x) = erfc_inv::slope => &erfc_inv::CURVATURE;

    gamma::gamma(x) = special::tgamma => &curvatures::tgamma;
    gamma::ln_gamma(x) = special::lgamma => &curvatures::lgamma;
    gamma::digamma(x) = |[x], _| [special::trigamma(x)] => &Curvature::Of(|at| [tetragamma(at.x), 0.0, 0.0]);
    gamma::gamma_lr(a, x) = incomplete::gamma(a, x).lower();
    gamma::gamma_ur(a, x) = incomplete::gamma(a, x).upper();
    gamma::gamma_li(a, x) = incomplete::gamma(a, x).lower() * a.ln_gamma().exp();
    gamma::gamma_ui(a, x) = incomplete::gamma(a, x).upper() * a.ln_gamma().exp();

    beta::beta(a, b) = ln_beta(a, b).exp();
    beta::ln_beta(a, b) = ln_beta(a, b);
    beta::beta_reg(a, b, x) = incomplete::beta(a, b, x).lower();
    beta::beta_inc(a, b, x) = incomplete::beta(a, b, x).lower() * ln_beta(a, b).exp();

    // `z (1 - z)` would cancel for a large `x`.
    logistic::logistic(x) = |[x], z| [z * logistic::logistic(-x)]
        => &Curvature::Of(|&Point { x, p, .. }| [-p * (0.5 * x).tanh(), 0.0, 0.0]);
    logistic::logit(x) = |[x], _| [1.0 / (x * (1.0 - x))]
        => &Curvature::Factors(|&Point { x, p, .. }| [[(2.0 * x - 1.0) * p, p], [0.0; 2], [0.0; 2]]);
}

/// `ψ''(x)`, by the derivative of each step of [`special::trigamma`].
fn tetragamma(x: f64) -> f64 {
    if x < 0.0 {
        let (sin, cos) = (PI * (x - x.round())).sin_cos();
        return tetragamma(1.0 - x) - 2.0 * cos * (PI / sin).powi(3);
    }
    let (mut x, mut steps) = (x, 0.0);
    while x < 15.0 {
        steps += 2.0 / x / x / x;
        x += 1.0;
    }
    /// `(2k + 1) B₂ₖ`, for the Bernoulli numbers `B`.
    const SERIES: [f64; 7] = [0.5, -1.0 / 6.0, 1.0 / 6.0, -0.3, 5.0 / 6.0, -691.0 / 210.0, 17.5];
    let tail = SERIES.iter().rev().fold(0.0, |sum, coefficient| (sum + coefficient) / x / x);
    -(1.0 + 1.0 / x + tail) / x / x - steps
}
