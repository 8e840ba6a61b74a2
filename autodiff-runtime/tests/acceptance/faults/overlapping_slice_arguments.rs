//! Two arguments that are overlapping views of one buffer both add to that buffer's tangent.
use autodiff_runtime::prelude::*;

#[differentiable]
fn add_dot(left: &[f64], right: &[f64], out: &mut f64) {
    let (p, q) = (left, right);
    for i in 0..p.len() {
        *out += p[i] * q[i];
    }
}

#[differentiable]
fn autocorrelation(xs: &[f64]) -> f64 {
    let mut total = 0.0;
    add_dot(&xs[..2], &xs[1..], &mut total);
    add_dot(xs, xs, &mut total);
    total
}

#[test]
fn has_its_derivatives() {
    // ab + bc + a^2 + b^2 + c^2: slopes b + 2a, a + c + 2b, b + 2c.
    let xs = vec![1.0, 2.0, 4.0];
    assert_eq!(value_and_gradient!(autocorrelation, &xs), (31.0, vec![4.0, 9.0, 10.0]));
}
