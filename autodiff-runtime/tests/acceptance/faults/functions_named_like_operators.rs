//! A user's functions may be named like the prelude's macros.

use autodiff_runtime::prelude::*;

#[differentiable]
fn gradient(left: f64, right: f64) -> f64 {
    (right - left) / 0.5
}

#[differentiable]
fn derivative(x: f64) -> f64 {
    3.0 * x * x
}

#[differentiable]
fn jacobian(radius: f64) -> f64 {
    radius * gradient(radius, derivative(radius))
}

#[test]
fn has_its_derivatives() {
    // 2r(3r^2 - r) has slope 18r^2 - 4r.
    assert_eq!(value_and_gradient!(jacobian, 2.0), (40.0, 64.0));
    assert_eq!(gradient!(gradient, 1.0, 2.0), (-2.0, 2.0));
}
