//! Gradients taken on several threads at once do not disturb each other.

use autodiff_runtime::prelude::*;

unsafe extern "C" {
    safe fn fabs(x: f64) -> f64;
}

#[differentiable]
fn energy(xs: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..xs.len() {
        total += xs[i] * fabs(xs[i]);
    }
    total
}

#[test]
fn has_its_derivatives() {
    std::thread::scope(|scope| {
        for k in 1..=8 {
            scope.spawn(move || {
                let xs = vec![-f64::from(k); 100];
                for _ in 0..200 {
                    assert_eq!(gradient!(energy, &xs), vec![2.0 * f64::from(k); 100]);
                }
            });
        }
    });
}
