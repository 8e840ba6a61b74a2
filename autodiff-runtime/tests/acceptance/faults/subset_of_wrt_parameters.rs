//! Varying only some of a function's non-adjacent `wrt` parameters picks the right tangents.
use autodiff_runtime::prelude::*;

#[differentiable(wrt(a, c, d))]
fn blend(a: f64, b: f64, c: f64, d: f64) -> f64 {
    a * b + 10.0 * c * b + 100.0 * d * c
}

#[test]
fn has_its_derivatives() {
    // The partials are b, 10b + 100d and 100c.
    assert_eq!(gradient!(blend, 1.0, 2.0, 3.0, 4.0), (2.0, 420.0, 300.0));
    assert_eq!(gradient!(|c: f64| blend(1.0, 2.0, c, 4.0), 3.0), 420.0);
    assert_eq!(gradient!(|d: f64, a: f64| blend(a, 2.0, 3.0, d), 4.0, 1.0), (300.0, 2.0));
    assert_eq!(jvp!(blend, 1.0, 2.0, 3.0, 4.0 => 1.0), (1262.0, 300.0));
}
