//! The partial derivatives of an operation, as functions that the outer operator can differentiate.

use crate::real::{Curvature, Point, curvatures, scale};
use crate::rules::real::Real;
use crate::tape::trace::{expect_second_order, wants_curvatures};
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10};

/// That of `z = f(x, y)` in one operand. Its value is the one in the `point`, which has every care against rounding.
pub(super) fn slope(
    curvature: &'static Curvature,
    point: Point,
    [x, y, z]: [Real; 3],
    operand: usize,
) -> Real {
    let value = [point.p, point.q][operand];
    match curvature {
        Curvature::Zero | Curvature::Size | Curvature::Signed => return Real::constant(value),
        Curvature::Product => return [y, x][operand],
        _ if x.is_constant() && y.is_constant() => return Real::constant(value),
        _ if wants_curvatures() => match formula(curvature, [x, y, z], operand) {
            Some(slope) => return slope.with_value(value),
            None => expect_second_order(1, "a gamma or Bessel function, or an operation on SIMD lanes"),
        },
        _ => {}
    }
    // A second partial that is out of range meets the operand's derivative one factor at a time.
    let term = |operand: Real, [a, b]: [f64; 2]| match (a * b).is_normal() || a == 0.0 || b == 0.0 {
        true => (operand, scale(a, b)),
        false => (operand * a, b),
    };
    let factors = curvature.factors(&point);
    let ((x, in_x), (y, in_y)) = (term(x, factors[operand]), term(y, factors[operand + 1]));
    Real::primitive(value, [x, y], |_, _| [in_x, in_y], &Curvature::Zero)
}

/// The slope in terms of functions that have formulas here too, and so to any order.
fn formula(curvature: &Curvature, [x, y, z]: [Real; 3], operand: usize) -> Option<Real> {
    macro_rules! formulas {
        ($($name:ident => $first:expr $(, $second:expr)?;)*) => {$(
            if std::ptr::eq(curvature, &curvatures::$name) {
                $(if operand == 1 { return Some($second); })?
                return Some($first);
            }
        )*};
    }
    formulas! {
        div => y.recip(), -z / y;
        recip => -z * z;
        sqrt => 0.5 / z;
        cbrt => (3.0 * z * z).recip();
        powi => y.scaled(x.powf(y - 1.0));
        powf => y.scaled(x.powf(y - 1.0)), z.scaled(x.ln());
        hypot => x / z, y / z;

        exp => z;
        exp2 => z * LN_2;
        exp10 => z * LN_10;
        exp_m1 => x.exp();
        ln => x.recip();
        ln_1p => (1.0 + x).recip();
        log2 => (x * LN_2).recip();
        log10 => (x * LN_10).recip();
        log => (x * y.ln()).recip(), -z / y / y.ln();

        sin => x.cos();
        cos => -x.sin();
        tan => 1.0 + z * z;
        asin => ((1.0 - x) * (1.0 + x)).sqrt().recip();
        acos => -((1.0 - x) * (1.0 + x)).sqrt().recip();
        atan => (1.0 + x * x).recip();
        atan2 => y / (x * x + y * y), -x / (x * x + y * y);

        sinh => x.cosh();
        cosh => x.sinh();
        tanh => 1.0 - z * z;
        asinh => (x * x + 1.0).sqrt().recip();
        acosh => ((x - 1.0) * (x + 1.0)).sqrt().recip();
        atanh => ((1.0 - x) * (1.0 + x)).recip();

        erf => FRAC_2_SQRT_PI * (-x * x).exp();
        erfc => -FRAC_2_SQRT_PI * (-x * x).exp();
    }
    None
}
