//! What a hand-written pullback returns is added to the other contributions, and does not replace them.
use autodiff_runtime::prelude::*;

fn norm2(xs: &[f64]) -> f64 {
    xs.iter().map(|x| x * x).sum()
}

#[derivative(of = norm2)]
fn norm2_vjp(xs: &[f64]) -> (f64, impl Fn(f64) -> Vec<f64>) {
    let saved = xs.to_vec();
    (norm2(xs), move |v: f64| saved.iter().map(|x| 2.0 * x * v).collect())
}

#[differentiable]
fn objective(xs: &[f64]) -> f64 {
    5.0 * xs[0] + norm2(xs) + 3.0 * norm2(xs) + 7.0 * xs[1]
}

#[test]
fn has_its_derivatives() {
    // 5a + 7b + 4(a^2 + b^2).
    let xs = vec![1.0, -2.0];
    assert_eq!(value_and_gradient!(objective, &xs), (11.0, vec![13.0, -9.0]));
}
