//! The C math library and the `libm` crate, in both precisions.

use crate::harness::*;
use std::f64::consts::PI;

/// `ln |Γ(x)|`, by Stirling's series at `x + 200`, and by reflection for a negative `x`.
pub fn ln_gamma(x: Exact) -> Exact {
    if x <= 0.0 && x == x.trunc() {
        return x.singular();
    } else if x < 0.0 {
        return (Exact::pi() / (Exact::pi() * x).sin().abs()).ln() - ln_gamma(1.0 - x);
    }
    let (far, rising) = (x + 200.0, (0..200).map(|k| x + f64::from(k)).product::<Exact>());
    let tail = 1.0 / (12.0 * far) - 1.0 / (360.0 * far.powi(3)) + 1.0 / (1260.0 * far.powi(5));
    (far - 0.5) * far.ln() - far + 0.5 * (2.0 * Exact::pi()).ln() + tail - rising.ln()
}

fn gamma(x: Exact) -> Exact {
    ln_gamma(x).exp() * returned(0).signum()
}

/// Only its derivatives are of interest.
pub fn erf(x: Exact, sign: f64) -> Exact {
    x.closed(|x| {
        let slope = 2.0 * sign / Exact::pi().sqrt() * (-x * x).exp();
        [returned(0).into(), slope, -2.0 * x * slope]
    })
}

/// `Jₙ(x)` and `Yₙ(x)`, by their ascending series, or far out by the first term of Hankel's expansion.
fn bessel(order: i32, x: Exact) -> [Exact; 2] {
    const EULER: f64 = 0.577_215_664_901_532_9;
    if order < 0 {
        return bessel(-order, x).map(|positive| positive * (-1_f64).powi(order));
    } else if x.abs() > 1e15 {
        let ((sin, cos), (lag_sin, lag_cos)) =
            (x.abs().sin_cos(), (Exact::pi() * (f64::from(order) / 2.0 + 0.25)).sin_cos());
        let size = (2.0 / Exact::pi() / x.abs()).sqrt() * x.signum().powi(order);
        return [cos * lag_cos + sin * lag_sin, sin * lag_cos - cos * lag_sin].map(|wave| wave * size);
    }
    let (half, factorial) = (x / 2.0, |n: i32| (1..=n).map(f64::from).product::<f64>());
    let mut term = half.powi(order) / factorial(order);
    let mut digammas = (1..=order).map(|k| Exact::from(f64::from(k)).recip()).sum::<Exact>() - 2.0 * EULER;
    let [mut first, mut weighted] = [Exact::default(); 2];
    for k in 1..20 + 2 * x.abs().to_f64() as i32 {
        (first, weighted) = (first + term, weighted + term * digammas);
        let (k, sum) = (f64::from(k), f64::from(k + order));
        (term, digammas) = (-term * half * half / (k * sum), digammas + Exact::from(k + sum) / (k * sum));
    }
    let poles: Exact =
        (0..order).map(|k| half.powi(2 * k - order) * factorial(order - k - 1) / factorial(k)).sum();
    [first, (2.0 * half.ln() * first - poles - weighted) / Exact::pi()]
}

fn waves() -> Inputs {
    reals(1).only(|p| !(100.0..1e15).contains(&p[0].abs()))
}

/// Near the poles, and at the minimum, where the slope is what is left of terms near 1.
fn poles() -> Inputs {
    reals(1)
        + each_of(&[-3.0 + 1e-5, -100.5, 170.5]).entrywise()
        + each_of(&[1.461_632_144_968_362_3]).against(1.0)
}

/// Calls `$tables!` with the functions that both libraries have, and then these.
macro_rules! with_shared_functions {
    ($tables:ident, $($own:tt)*) => {
        $tables! {
            sin sinf (x) => x.sin(), reals(1);
            cos cosf (x) => x.cos(), reals(1);
            tan tanf (x) => x.tan(), reals(1) + each_of(&[PI / 2.0]);
            asin asinf (x) => x.asin(), reals(1);
            acos acosf (x) => x.acos(), reals(1);
            atan atanf (x) => x.atan(), reals(1);
            atan2 atan2f (y, x) => y.atan2(x), reals(2);
            sinh sinhf (x) => x.sinh(), reals(1);
            cosh coshf (x) => x.cosh(), reals(1);
            tanh tanhf (x) => x.tanh(), reals(1);
            asinh asinhf (x) => x.asinh(), reals(1);
            acosh acoshf (x) => x.acosh(), reals(1);
            atanh atanhf (x) => x.atanh(), reals(1);
            exp expf (x) => x.exp(), reals(1);
            exp2 exp2f (x) => x.exp2(), reals(1);
            expm1 expm1f (x) => x.exp_m1(), reals(1);
            log logf (x) => x.ln(), reals(1);
            log2 log2f (x) => x.log2(), reals(1);
            log10 log10f (x) => x.log10(), reals(1);
            log1p log1pf (x) => x.ln_1p(), reals(1);
            pow powf (x, y) => x.powf(y), reals(2);
            sqrt sqrtf (x) => x.sqrt(), reals(1);
            cbrt cbrtf (x) => x.cbrt(), reals(1);
            hypot hypotf (x, y) => x.hypot(y), reals(2);
            fma fmaf (x, y, z) => x * y + z, reals(3);
            fabs fabsf (x) => x.abs(), reals(1);
            fmin fminf (x, y) => x.min(y), reals(2);
            fmax fmaxf (x, y) => x.max(y), reals(2);
            fdim fdimf (x, y) => if x > y { x - y } else { 0.0.into() }, reals(2);
            fmod fmodf (x, y) => x % y, reals(2);
            remainder remainderf (x, y) => x - y * (x / y).round_ties_even(), reals(2) + at([[5.0, 2.0], [7.0, 2.0]]);
            copysign copysignf (x, y) => x.copysign(y), reals(2);
            floor floorf (x) => x.floor(), reals(1);
            ceil ceilf (x) => x.ceil(), reals(1);
            round roundf (x) => x.round(), reals(1);
            trunc truncf (x) => x.trunc(), reals(1);
            rint rintf (x) => x.round_ties_even(), reals(1);
            ldexp ldexpf (x; -70) => x * 0.5_f64.powi(70), reals(1);
            scalbn scalbnf (x; 70) => x * 2_f64.powi(70), reals(1);
            erf erff (x) => erf(x, 1.0), reals(1);
            erfc erfcf (x) => erf(x, -1.0), reals(1);
            lgamma lgammaf (x) => ln_gamma(x), poles();
            tgamma tgammaf (x) => gamma(x), poles();
            j0 j0f (x) => bessel(0, x)[0], waves();
            j1 j1f (x) => bessel(1, x)[0], waves();
            jn jnf ([-3] x) => bessel(-3, x)[0], waves();
            y0 y0f (x) => bessel(0, x)[1], waves();
            y1 y1f (x) => bessel(1, x)[1], waves();
            yn ynf ([2] x) => bessel(2, x)[1], waves();
            $($own)*
        }
    };
}

/// A table for each precision, of the functions in the module `library`. A literal is an integer argument.
macro_rules! tables {
    ($($double:ident $single:ident $parameters:tt => $oracle:expr, $inputs:expr;)*) => {
        tables!(@one double, f64: $($double $parameters => $oracle, $inputs;)*);
        tables!(@one single, f32: $($single $parameters => $oracle, $inputs;)*);
    };
    (@one $module:ident, $F:ty: $(
        $name:ident ($([$before:literal])? $($x:ident),+ $(; $after:literal)?) => $oracle:expr, $inputs:expr;
    )*) => {
        mod $module {
            use super::{super::*, library};
            type F = $F;
            typed_table!(functions: $(|$($x: F),+| library::$name($($before,)? $($x,)+ $($after)?) => $oracle, $inputs;)*);
        }
    };
}

mod mirror {
    pub type F = crate::harness::Exact;
}

#[cfg(target_os = "linux")]
mod c {
    macro_rules! declared_tables {
        ($($double:ident $single:ident $parameters:tt => $oracle:expr, $inputs:expr;)*) => {
            mod library {
                $(declared_tables!(@declare $double f64, $parameters); declared_tables!(@declare $single f32, $parameters);)*
            }
            tables!($($double $single $parameters => $oracle, $inputs;)*);
        };
        (@declare $name:ident $F:ty, ([$before:literal] $x:ident)) => { declared_tables!(@extern $name(n: i32, $x: $F) -> $F); };
        (@declare $name:ident $F:ty, ($x:ident; $after:literal)) => { declared_tables!(@extern $name($x: $F, n: i32) -> $F); };
        (@declare $name:ident $F:ty, ($($x:ident),+)) => { declared_tables!(@extern $name($($x: $F),+) -> $F); };
        (@extern $($signature:tt)*) => { unsafe extern "C" { pub safe fn $($signature)*; } };
    }
    with_shared_functions!(declared_tables, nearbyint nearbyintf (x) => x.round_ties_even(), reals(1););
}

#[cfg(feature = "libm")]
mod libm_crate {
    use libm as library;

    with_shared_functions! { tables,
        exp10 exp10f (x) => (x * Exact::from(10.0).ln()).exp(), reals(1);
        roundeven roundevenf (x) => x.round_ties_even(), reals(1);
        sincos sincosf (x) => x.sin_cos(), reals(1);
        modf modff (x) => (x.fract(), x.trunc()), reals(1);
    }

    use super::*;

    // These return an integer too.
    table! { with_integers:
        |p| (libm::remquo(p[0], p[1]).0, libm::remquof(p[0] as f32, p[1] as f32).0 as f64)
            => (p[0] - 4.0 * p[1], p[0] - 4.0 * p[1]), at([[7.5, 2.0], [-8.5, -2.0]]);
        |p| (libm::frexp(p[0]).0, libm::frexpf(p[0] as f32).0 as f64) => (p[0] / 8.0, p[0] / 8.0), at([[4.0], [-7.5]]);
        |p| libm::lgamma_r(p[0]).0 => ln_gamma(p[0]), poles();
    }

    #[test]
    fn the_slope_of_ln_gamma_at_one_is_minus_eulers_constant() {
        let slope = autodiff_runtime::gradient!(|x: f32| libm::lgammaf_r(x).0, 1.0);
        assert!((slope + 0.577_215_7).abs() < 1e-6);
    }
}

#[test]
fn every_built_in_function_has_a_row() {
    use autodiff_runtime::witness::{self, Origin};
    let tables = [include_str!("math_libraries.rs"), include_str!("statrs.rs")];
    let words: Vec<_> = tables.iter().flat_map(|table| table.split([' ', '\n', ':', '('])).collect();
    for witness in witness::all().iter().filter(|witness| witness.origin() == Origin::BuiltIn) {
        assert!(
            words.contains(&witness.name().rsplit("::").next().unwrap()),
            "{} has no row",
            witness.name()
        );
    }
}
