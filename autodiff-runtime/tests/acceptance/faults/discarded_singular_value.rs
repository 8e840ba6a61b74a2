//! A value with an infinite or undefined slope that is computed and then not chosen does not turn the gradient into NaN.
use autodiff_runtime::prelude::*;

#[differentiable]
fn guarded(x: f64) -> f64 {
    let root = x.sqrt();
    if x > 1.0 { root } else { 3.0 * x }
}

#[differentiable]
fn floored_length(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt().max(0.5) + x
}

#[test]
fn has_its_derivatives() {
    assert_eq!(gradient!(guarded, 4.0), 0.25);
    // Around both of these points the function is simply 3x.
    assert_eq!(gradient!(guarded, 0.0), 3.0);
    assert_eq!(gradient!(guarded, -4.0), 3.0);
    // Around the origin this is 0.5 + x.
    assert_eq!(gradient!(floored_length, 0.0, 0.0), (1.0, 0.0));
}
