//! A loop accumulator that starts as a constant carries a derivative once a varying value reaches it, even two assignments away.
use autodiff_runtime::prelude::*;

#[differentiable]
fn delayed(x: f64) -> f64 {
    let mut out = 2.0;
    let mut pending = 1.0;
    for _ in 0..4 {
        out *= pending;
        pending *= x;
    }
    out
}

#[test]
fn has_its_derivatives() {
    // out = 2 * 1 * x * x^2 * x^3 = 2x^6, so the slope is 12x^5.
    assert_eq!(value_and_gradient!(delayed, 2.0), (128.0, 384.0));
    assert_eq!(jvp!(delayed, 2.0 => 0.5), (128.0, 192.0));
}
