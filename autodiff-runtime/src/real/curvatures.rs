//! The second partial derivatives of every real function, under the names that [`super::partials`] has.
//!
//! Those that have code are statics, so that a crate that takes no second derivative compiles none of it.

#![allow(non_upper_case_globals, reason = "macros find each by its function's name")]

use super::{Curvature, Point, scale, special};
use std::f64::consts::{LN_2, LN_10};

macro_rules! table {
    (
        linear { $($linear:ident)* }
        whole { $($whole:ident { $($of_whole:ident),* } => $second:expr;)* }
        factored { $($unary:ident { $($of_one:ident),* } => $factors:expr;)* }
        binary { $($binary:ident { $($of_two:ident),* } => $seconds:expr;)* }
    ) => {
        $(pub const $linear: Curvature = Curvature::Zero;)*
        $(pub static $whole: Curvature = Curvature::Of(|&Point { $($of_whole,)* .. }| [$second, 0.0, 0.0]);)*
        $(pub static $unary: Curvature = Curvature::Factors(|&Point { $($of_one,)* .. }| [$factors, [0.0; 2], [0.0; 2]]);)*
        $(pub static $binary: Curvature = Curvature::Factors(|&Point { $($of_two,)* .. }| $seconds);)*
    };
}

pub const mul: Curvature = Curvature::Product;
pub const mul_add: Curvature = Curvature::Product;
pub static abs: Curvature = Curvature::Size;
pub static max: Curvature = Curvature::Extreme(1.0);
pub static min: Curvature = Curvature::Extreme(-1.0);
pub static hypot: Curvature = Curvature::Length;
pub static copysign: Curvature = Curvature::Signed;

// `z = f(x, y)` has the partials `p` and `q`. Reusing them keeps their care against overflow.
table! {
    // Piecewise, and at the kinks too.
    linear {
        neg add sub rem rem_euclid div_euclid midpoint to_degrees to_radians floor ceil round round_ties_even
        trunc signum fract next_up next_down abs_sub clamp ldexp
    }
    // These are in range wherever the value and the slope are.
    whole {
        exp { z } => z;
        exp2 { p } => p * LN_2;
        exp10 { p } => p * LN_10;
        exp_m1 { p } => p;

        sin { z } => -z;
        cos { z } => -z;
        tan { z, p } => 2.0 * z * p;
        asin { x, p } => x * p * p * p;
        acos { x, p } => x * p * p * p;

        sinh { z } => z;
        cosh { z } => z;
        tanh { z, p } => -2.0 * z * p;
        atanh { x, p } => 2.0 * x * p * p;

        erf { x, p } => -2.0 * scale(x, p);
        erfc { x, p } => -2.0 * scale(x, p);
    }
    // These go as a power of `x`, so they are about `1 / x` times the slope.
    factored {
        recip { x, p } => [-2.0 / x, p];
        sqrt { x, p } => [-0.5 / x.abs(), p];
        cbrt { x, p } => [-2.0 / 3.0 / x, p];
        powi { x, y, p } => power(x, y, p);

        ln { p } => [-p, p];
        ln_1p { p } => [-p, p];
        log2 { x, p } => [-1.0 / x, p];
        log10 { x, p } => [-1.0 / x, p];

        atan { x, p } => [-2.0 * scale(x, p), p];
        asinh { x, p } => [-scale(x, p) * p, p];
        acosh { x, p } => [-scale(x, p) * p, p];

        lgamma { x, p } => if x.abs() < 1e-100 { [p, p] } else { [special::trigamma(x), 1.0] };
        tgamma { x, z, p } => if x.abs() < 1e-100 {
            [-2.0 * z, p]
        } else {
            [p * special::digamma(x) + z * special::trigamma(x), 1.0]
        };
    }
    binary {
        div { p, q } => [[0.0; 2], [-p, p], [p, -2.0 * q]];
        atan2 { p, q } => [[2.0 * p, q], [q - p, q + p], [-2.0 * p, q]];
        log { x, y, p, q } => [[-1.0 / x, p], [-1.0 / y / y.ln() / y.ln(), 1.0 / x], [-(1.0 + 2.0 / y.ln()) / y, q]];
        powf { x, y, p, q } => [
            power(x, y, p),
            if x < 0.0 || y.is_nan() { [f64::NAN, 1.0] } else { [1.0 + scale(y, x.ln()), x.powf(y - 1.0)] },
            [x.ln(), q],
        ];
    }
}

/// The `k` for which a function moves by `±sqrt(k δ)` from this point, as its first operand does by `δ`.
#[inline]
pub(crate) fn root_factor(curvature: &Curvature, &Point { x, y, p, .. }: &Point) -> Option<f64> {
    let is = |other: &Curvature| std::ptr::eq(curvature, other);
    match () {
        () if !p.is_infinite() => None,
        () if is(&sqrt) || (is(&powf) && y == 0.5) => Some(1.0),
        () if is(&acos) || is(&asin) => Some(-2.0 * x),
        () => is(&acosh).then_some(2.0),
    }
}

/// `y (y - 1) x^(y - 2)`, whose zero factors win at `x = 0`. The slope is `p`.
fn power(x: f64, y: f64, p: f64) -> [f64; 2] {
    let whole = match y {
        0.0 | 1.0 => return [0.0; 2],
        2.0 => 2.0,
        _ if p.is_normal() && (p / x).is_normal() => (y - 1.0) * (p / x),
        _ => scale(y * (y - 1.0), x.powf(y - 2.0)),
    };
    if whole.is_normal() || !p.is_normal() { [whole, 1.0] } else { [(y - 1.0) / x, p] }
}
