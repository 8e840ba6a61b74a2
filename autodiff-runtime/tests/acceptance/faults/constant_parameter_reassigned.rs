//! A parameter left out of `wrt` starts to carry a derivative when a varying value is stored in it.
use autodiff_runtime::prelude::*;

#[differentiable(wrt(x))]
fn shift(x: f64, mut offset: f64) -> f64 {
    let before = offset;
    offset += x * x;
    offset * before
}

#[test]
fn has_its_derivatives() {
    // (o + x^2)o has slope 2xo.
    assert_eq!(value_and_gradient!(shift, 3.0, 5.0), (70.0, 30.0));
}
