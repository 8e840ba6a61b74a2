//! The gradient checker finds the usual mistakes in `#[derivative]` rules.

use autodiff_runtime::check::derivatives;
use autodiff_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[derivative(of = square)]
fn ignores_its_cotangent(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (square(x), move |_| 2.0 * x)
}

#[test]
fn a_pullback_that_ignores_its_cotangent() {
    assert_eq!(derivatives!(|x: f64| square(x), 3.0).unwrap_err().arguments(), [0]);
}

fn double(x: f64) -> f64 {
    2.0 * x
}

#[derivative(of = double)]
fn has_another_value(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (double(x).next_up(), |v| 2.0 * v)
}

#[test]
fn a_rule_whose_value_is_off_by_one_bit() {
    let report = derivatives!(|x: f64| double(x), 0.5).unwrap_err().to_string();
    assert!(report.contains("[1.0000000000000002] in reverse mode, but [1.0] in the plain call"), "{report}");
}

fn cube(x: f64) -> f64 {
    x * x * x
}

#[derivative(of = cube)]
fn right_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (cube(x), move |v| 3.0 * x * x * v)
}

#[derivative(of = cube, jvp)]
fn wrong_jvp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (cube(x), move |dx| 2.0 * x * x * dx)
}

#[test]
fn a_rule_that_is_wrong_in_one_mode() {
    let report = derivatives!(|x: f64| cube(x), 2.0).unwrap_err().to_string();
    assert!(report.contains("forward mode gives 8.0 and reverse mode 12.0"), "{report}");
}
