//! A user's `len` on a float is a float, and a closure may return an iterator that holds another closure.

use autodiff_runtime::prelude::*;

#[differentiable]
trait Length {
    fn len(&self) -> f64;
}

#[differentiable]
impl Length for f64 {
    fn len(&self) -> f64 {
        self.abs()
    }
}

#[differentiable]
fn total(scale: f64, xs: &[f64]) -> f64 {
    let scaled = || xs.iter().map(|x| scale * x);
    scale.len() + scaled().sum::<f64>()
}

#[test]
fn has_its_derivatives() {
    // |s| + s (a + b).
    assert_eq!(gradient!(total, -2.0, &[3.0, 4.0]), (6.0, vec![-2.0, -2.0]));
}
