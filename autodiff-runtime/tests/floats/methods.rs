//! Every real method against finite differences, in method and path form, in both precisions, and in a kernel.

use super::{assert_near, slope};
use autodiff_runtime::prelude::*;

macro_rules! methods {
    ($($name:ident($x:literal $(, $other:ident = $value:literal)*);)*) => {$(
        #[test]
        fn $name() {
            let (x, $($other,)*): (f64, $(methods!(@float $other),)*) = ($x, $($value,)*);
            let want = slope(|x| x.$name($($other),*), x);
            assert_eq!(value_and_gradient!(|x: f64| x.$name($($other),*), x).0, x.$name($($other),*));
            assert_near(gradient!(|x: f64| x.$name($($other),*), x), want, 1e-8);
            assert_near(jvp!(|x: f64| f64::$name(x, $($other),*), x => 1.0).1, want, 1e-8);
            assert_near(gradient!(|x: f32| x.$name($($other as f32),*), $x).into(), want, 1e-5);
            assert_near(gradient!(|xs: &[f64]| xs.iter().map(|x| x.$name($($other),*)).sum::<f64>(), &[x])[0], want, 1e-8);
            $(assert_near(methods!(@partial $name x $other), methods!(@slope $name x $other), 1e-8);)*
        }
    )*};
    (@float $other:ident) => { f64 };
    (@partial $name:ident $x:ident $other:ident) => { gradient!(|y: f64| $x.$name(y), $other) };
    (@slope $name:ident $x:ident $other:ident) => { slope(|y| $x.$name(y), $other) };
}

methods! {
    abs(-0.7); acos(0.3); acosh(1.7); asin(0.3); asinh(0.7); atan(0.7); atanh(0.3); cbrt(-0.7); cos(0.7); cosh(0.7);
    exp(0.7); exp2(0.7); exp_m1(0.7); fract(1.7); ln(0.7); ln_1p(0.7); log10(0.7); log2(0.7); recip(0.7); sin(0.7);
    sinh(0.7); sqrt(0.7); tan(0.7); tanh(2.7); to_degrees(0.7); to_radians(0.7); next_up(0.7); next_down(0.7);
    ceil(0.7); floor(0.7); round(0.7); round_ties_even(0.7); signum(0.7); trunc(0.7);
    atan2(0.7, y = -1.3); copysign(0.7, y = -1.3); div_euclid(2.9, y = 1.3); hypot(0.7, y = -1.3); log(0.7, y = 1.3);
    max(0.7, y = 1.3); midpoint(0.7, y = 1.3); min(0.7, y = 1.3); powf(0.7, y = 1.3); rem_euclid(-2.9, y = 1.3);
}

#[test]
fn methods_of_other_shapes() {
    assert_eq!(gradient!(|x: f64, y: f64, z: f64| x.mul_add(y, z), 2.0, 3.0, 5.0), (3.0, 2.0, 1.0));
    assert_eq!(gradient!(|x: f64, y: f64, z: f64| x.clamp(y, z), 2.0, 3.0, 5.0), (0.0, 1.0, 0.0));
    assert_eq!(gradient!(|x: f64| x.powi(3) + x.powi(-2), 2.0), 11.75);
    assert_eq!(jvp!(|x: f64| x.sin_cos(), 0.5 => 1.0).1, (0.5_f64.cos(), -0.5_f64.sin()));
    assert_eq!(gradient!(|x: f64, y: f64| x % y, 7.5, 2.0), (1.0, -3.0));
}
