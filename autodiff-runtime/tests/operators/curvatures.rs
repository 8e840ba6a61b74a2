//! The second partials of every operation, against differences of the plain function.

use super::{rows, second_differences};
use autodiff_runtime::prelude::*;

#[track_caller]
fn compare(name: &str, got: DenseMatrix, plain: impl Fn(&[f64]) -> f64, point: &[f64]) {
    let want = second_differences(plain, point);
    let is_near =
        got.as_slice().iter().zip(&want).all(|(got, want)| (got - want).abs() <= 1e-7 * (1.0 + want.abs()));
    assert!(
        is_near && got.shape() == (point.len(), point.len()),
        "{name} at {point:?}: got {got:?}, want {want:?}"
    );
}

macro_rules! check {
    ($($function:expr => $($point:expr),+;)*) => {$(
        for point in [$(&$point[..]),+] {
            compare(stringify!($function), hessian!($function, point), $function, point);
        }
    )*};
}

macro_rules! methods {
    ($($name:ident($x:literal $(, $other:literal at $position:literal)*))*) => {
        check! { $(|p: &[f64]| p[0].$name($(p[$position]),*) => [$x $(, $other)*];)* }
    };
}

#[test]
fn float_methods() {
    methods! {
        abs(-0.7) acos(0.3) acosh(1.7) asin(0.3) asinh(0.7) atan(0.7) atanh(0.3) cbrt(-0.7) cos(0.7) cosh(0.7) exp(0.7)
        exp2(0.7) exp_m1(0.7) fract(1.7) ln(0.7) ln_1p(0.7) log10(0.7) log2(0.7) recip(0.7) sin(0.7) sinh(0.7)
        sqrt(0.7) tan(0.7) tanh(0.7) tanh(-2.7) to_degrees(0.7) to_radians(0.7) next_up(0.7) next_down(0.7) ceil(0.7)
        floor(0.7) round(0.7) round_ties_even(0.7) signum(0.7) trunc(0.7)
        atan2(0.7, -1.3 at 1) copysign(0.7, -1.3 at 1) div_euclid(2.9, 1.3 at 1) hypot(0.7, -1.3 at 1)
        log(0.7, 2.3 at 1) max(0.7, 1.3 at 1) midpoint(0.7, 1.3 at 1) min(0.7, 1.3 at 1) powf(0.7, 1.3 at 1)
        rem_euclid(-2.9, 1.3 at 1) mul_add(0.7, 1.3 at 1, -0.4 at 2) clamp(0.7, 0.9 at 1, 1.3 at 2)
    }
}

#[test]
fn operators_and_methods_of_other_shapes() {
    check! {
        |p: &[f64]| (p[0] + p[1]) * (p[0] - p[1]) * -p[0] => [0.7, 1.3];
        |p: &[f64]| p[0] / p[1] + 2.0 / p[0] + p[1] / 3.0 => [0.7, -1.3];
        |p: &[f64]| (p[0] % p[1]).exp() => [2.9, 1.3];
        |p: &[f64]| p[0].powi(0) + p[0].powi(1) + p[0].powi(2) + p[0].powi(5) => [-0.7], [0.0];
        |p: &[f64]| p[0].powi(-3) + p[0].powf(3.0) + 2_f64.powf(p[0]) => [-1.7];
        |p: &[f64]| p[0].sin_cos().0 + 3.0 * p[0].sin_cos().1 => [0.7];
        |p: &[f64]| p.iter().product::<f64>() => [0.7, 1.3, 0.0];
    }
}

macro_rules! library {
    ($($prefix:ident)::*) => {
        check! {
            |p: &[f64]| $($prefix::)*erf(p[0]) + 3.0 * $($prefix::)*erfc(p[0]) => [0.7], [-1.3];
            |p: &[f64]| $($prefix::)*lgamma(p[0]) => [0.7], [-2.4], [30.5];
            |p: &[f64]| $($prefix::)*tgamma(p[0]) => [0.7], [-1.4], [4.5];
            |p: &[f64]| $($prefix::)*j0(p[0]) + 3.0 * $($prefix::)*j1(p[0]) => [0.0], [2.7];
            |p: &[f64]| $($prefix::)*y0(p[0]) + 3.0 * $($prefix::)*y1(p[0]) => [0.7], [2.7];
            |p: &[f64]| $($prefix::)*jn(3, p[0]) + $($prefix::)*yn(-2, p[0]) => [2.7];
            |p: &[f64]| $($prefix::)*pow(p[0], p[1]) * $($prefix::)*ldexp(p[0], 2) => [0.7, 1.3];
        }
    };
}

#[test]
#[cfg(target_os = "linux")]
fn c_functions() {
    unsafe extern "C" {
        safe fn erf(x: f64) -> f64;
        safe fn erfc(x: f64) -> f64;
        safe fn lgamma(x: f64) -> f64;
        safe fn tgamma(x: f64) -> f64;
        safe fn j0(x: f64) -> f64;
        safe fn j1(x: f64) -> f64;
        safe fn y0(x: f64) -> f64;
        safe fn y1(x: f64) -> f64;
        safe fn jn(n: i32, x: f64) -> f64;
        safe fn yn(n: i32, x: f64) -> f64;
        safe fn pow(x: f64, y: f64) -> f64;
        safe fn ldexp(x: f64, n: i32) -> f64;
    }
    library!();
    // ψ'(1) = ζ(2) and ψ'(1/2) = 3 ζ(2).
    let zeta = std::f64::consts::PI.powi(2) / 6.0;
    super::assert_near(&[hvp!(lgamma, 1.0 => 1.0), hvp!(lgamma, 0.5 => 1.0)], &[zeta, 3.0 * zeta], 1e-15);
}

#[test]
#[cfg(feature = "libm")]
fn the_libm_crate() {
    library!(libm);
    check! { |p: &[f64]| libm::exp10(p[0]) * libm::sincos(p[0]).0 + libm::sincos(p[0]).1 => [0.7]; }
}

#[test]
fn singular_points() {
    assert_eq!(rows(hessian!(|x: f64, y: f64| x.powf(y), 0.0, 2.0)), [[2.0, 0.0], [0.0, 0.0]]);
    assert_eq!(rows(hessian!(|x: f64, y: f64| x.hypot(y), 0.0, 0.0)), [[0.0; 2]; 2]);
    assert_eq!(hvp!(|x: f64| x.sqrt(), 0.0 => 1.0), f64::NEG_INFINITY);
    // A zero direction, or a zero adjoint, wins over an infinite partial.
    assert_eq!(hvp!(|x: f64, y: f64| x.sqrt() + y * y, 0.0, 1.0 => 1.0), (0.0, 2.0));
    assert_eq!(hvp!(|x: f64| [x.ln(), x * x][1], 0.0 => 1.0), 2.0);
}

#[test]
fn extreme_arguments_do_not_overflow() {
    super::assert_near(&[hvp!(|x: f64| x.tanh(), 20.0 => 1.0)], &[-8.0 * (-40_f64).exp()], 1e-14);
    super::assert_near(&[hvp!(|x: f64| x.atan(), 1e100 => 1.0)], &[-2e-300], 1e-14);
    super::assert_near(&[hvp!(|x: f64| x.asinh(), 1e150 => 1.0)], &[-1e-300], 1e-14);
    super::assert_near(&[hvp!(|y: f64| 1e300 / y, 1e200 => 1.0)], &[2e-300], 1e-14);
}

#[test]
fn a_zero_wins_over_an_infinity_through_a_rule() {
    fn ripple(x: f64, y: f64) -> f64 {
        x * y.sin()
    }

    #[derivative(of = ripple, jvp)]
    fn ripple_jvp(x: f64, y: f64) -> (f64, impl Fn(f64, f64) -> f64, impl Fn(f64, (f64, f64)) -> (f64, f64)) {
        let (sin, cos) = y.sin_cos();
        let second = move |v: f64, (dx, dy): (f64, f64)| (v * cos * dy, v * (cos * dx - x * sin * dy));
        (x * sin, move |dx, dy| dx * sin + dy * x * cos, second)
    }
    // The function is zero everywhere, though the slope of its root is infinite.
    assert_eq!(hvp!(|y: f64| ripple(0.0, y).sqrt(), 1.0 => 1.0), 0.0);
}
