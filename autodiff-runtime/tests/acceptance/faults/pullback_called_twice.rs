//! A pullback over a loop that overwrites a vector can be called again and again, with no state left between calls.
use autodiff_runtime::prelude::*;

#[differentiable]
fn running_products(xs: &[f64]) -> Vec<f64> {
    let mut out = xs.to_vec();
    for i in 1..out.len() {
        out[i] *= out[i - 1];
    }
    out
}

#[test]
fn has_its_derivatives() {
    // The result is (a, ab, abc).
    let xs = vec![2.0, 3.0, 5.0];
    let (value, pullback) = vjp!(running_products, &xs);
    assert_eq!(value, vec![2.0, 6.0, 30.0]);
    assert_eq!(pullback(vec![0.0, 0.0, 1.0]), vec![15.0, 10.0, 6.0]);
    assert_eq!(pullback(vec![0.0, 1.0, 0.0]), vec![3.0, 2.0, 0.0]);
    assert_eq!(pullback(vec![0.0, 0.0, 1.0]), vec![15.0, 10.0, 6.0]);
    assert_eq!(pullback(vec![1.0, -1.0, 2.0]), vec![28.0, 18.0, 12.0]);
}
