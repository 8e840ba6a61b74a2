//! The slope of a quotient is right when the divisor's square would overflow or underflow.
use autodiff_runtime::prelude::*;

#[differentiable]
fn ratio(a: f64, b: f64) -> f64 {
    a / b
}

#[test]
fn has_its_derivatives() {
    // The partials are 1/b and -(a/b)/b. Results are scaled to be near one.
    let (da, db) = gradient!(ratio, 3e200, 1e200);
    acceptance::close(da * 1e200, 1.0);
    acceptance::close(db * 1e200, -3.0);
    let (da, db) = gradient!(ratio, 3e-200, 1e-200);
    acceptance::close(da * 1e-200, 1.0);
    acceptance::close(db * 1e-200, -3.0);
    acceptance::close(jvp!(ratio, 3e200, 1e200 => 1e200).1, -3.0);
}
