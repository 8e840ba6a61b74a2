//! A function generic over `num_traits::Float`.

use autodiff_runtime::prelude::*;
use num_traits::Float;

#[differentiable]
fn log_sum_exp<T: Float>(xs: &[T]) -> T {
    let top = xs.iter().copied().fold(T::neg_infinity(), T::max);
    let mut total = T::zero();
    for &x in xs {
        total = total + (x - top).exp();
    }
    top + total.ln() * T::from(0.5).unwrap()
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    log_sum_exp(p)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.4, -1.3, 2.5]);
}
