//! The conventions at kinks, and the forms that keep their digits at extreme points.

use super::assert_near;
use autodiff_runtime::prelude::*;

#[test]
fn kinks_follow_the_conventions() {
    assert_eq!(gradient!(|x: f64| x.abs() + x.copysign(-1.0), 0.0), 0.0);
    assert_eq!(gradient!(|x: f64, y: f64| x.hypot(y), 0.0, 0.0), (0.0, 0.0));
    assert_eq!(gradient!(|x: f64, y: f64| x.max(y), 2.0, 2.0), (0.5, 0.5));
    assert_eq!(gradient!(|x: f64, y: f64| x.min(y), f64::NAN, 2.0), (0.0, 1.0));
    assert_eq!(gradient!(|x: f64, low: f64| x.clamp(low, 3.0), 1.0, 1.0), (1.0, 0.0));
    assert_eq!(gradient!(|x: f64| x.floor(), 1.0), 0.0);
    assert_eq!(gradient!(|x: f64| x.sqrt(), 0.0), f64::INFINITY);
    assert_eq!(gradient!(|x: f64, y: f64| x.powf(y), 0.0, 2.0), (0.0, 0.0));
}

#[test]
fn a_zero_wins_over_an_infinity() {
    assert_eq!(jvp!(|x: f64, y: f64| x.sqrt() + y, 0.0, 1.0 => 1.0).1, 1.0);
    assert_eq!(gradient!(|x: f64| x.max(0.0).sqrt(), -1.0), 0.0);
    let rectified_roots =
        gradient!(|xs: &[f64]| xs.iter().map(|x| x.max(0.0).sqrt()).sum::<f64>(), &[-1.0, 4.0]);
    assert_eq!(rectified_roots, [0.0, 0.25]);
}

#[test]
fn extreme_points_keep_their_digits() {
    assert_near(gradient!(|x: f64| x.tanh(), 20.0), 4.0 * (-40.0_f64).exp(), 1e-14);
    assert_near(gradient!(|x: f64| x.exp_m1(), -40.0), (-40.0_f64).exp(), 1e-14);
    assert_near(gradient!(|x: f64| x.asinh(), 1e200), 1e-200, 1e-14);
    assert_near(gradient!(|x: f64| x.acosh(), 1e200), 1e-200, 1e-14);
    assert_near(gradient!(|y: f64| y.atan2(1e200), 1e200), 0.5e-200, 1e-14);
}
