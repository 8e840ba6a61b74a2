//! A power with a constant whole exponent has the polynomial's slope at zero and below.
use autodiff_runtime::prelude::*;

#[differentiable(wrt(x))]
fn raise(x: f64, exponent: f64) -> f64 {
    x.powf(exponent)
}

#[test]
fn has_its_derivatives() {
    assert_eq!(gradient!(raise, 0.0, 2.0), 0.0);
    assert_eq!(gradient!(raise, 0.0, 1.0), 1.0);
    assert_eq!(gradient!(raise, 0.0, 0.0), 0.0);
    assert_eq!(gradient!(|x: f64| x.powi(0), 0.0), 0.0);
    // 3x^2. The logarithm of the base, which is NaN here, must play no part.
    acceptance::close(gradient!(raise, -2.0, 3.0), 12.0);
    acceptance::close(jvp!(raise, -2.0 => 1.0, 3.0).1, 12.0);
}
