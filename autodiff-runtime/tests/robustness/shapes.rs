//! A tangent of the wrong shape, from a caller or from a rule, panics with both shapes.

use autodiff_runtime::prelude::*;

#[differentiable]
fn copies(x: f64) -> Vec<Vec<f64>> {
    vec![vec![x], vec![x, x]]
}

#[test]
#[should_panic(expected = "the direction has the wrong shape: expected length 2, found length 3")]
fn direction() {
    jvp!(|x: &[f64]| x[0], &[1.0, 2.0] => vec![1.0; 3]);
}

#[test]
#[should_panic(expected = "the cotangent has the wrong shape at `[0]`: expected length 1, found length 2")]
fn cotangent_with_as_many_floats() {
    let (_, pullback) = vjp!(copies, 1.0);
    pullback(vec![vec![1.0, 1.0], vec![1.0]]);
}

fn total(x: &[f64]) -> f64 {
    x.iter().sum()
}

#[derivative(of = total)]
fn short_vjp(x: &[f64]) -> (f64, impl Fn(f64) -> Vec<f64>) {
    (total(x), |v| vec![v])
}

fn pair(x: f64) -> Vec<f64> {
    vec![x, x]
}

#[derivative(of = pair, jvp)]
fn long_jvp(x: f64) -> (Vec<f64>, impl Fn(f64) -> Vec<f64>) {
    (pair(x), |dx| vec![dx; 3])
}

#[test]
#[should_panic(expected = "expected length 2, found length 1")]
fn from_a_pullback_in_reverse_mode() {
    gradient!(|x: &[f64]| total(x), &[1.0, 2.0]);
}

#[test]
#[should_panic(expected = "expected length 2, found length 1")]
fn from_a_pullback_in_forward_mode() {
    jvp!(|x: &[f64]| total(x), &[1.0, 2.0] => vec![1.0, 1.0]);
}

#[test]
#[should_panic(expected = "expected length 2, found length 3")]
fn from_a_jvp_in_forward_mode() {
    jvp!(|x: f64| pair(x)[0], 1.0 => 1.0);
}

#[test]
#[should_panic(expected = "expected length 2, found length 3")]
fn from_a_jvp_in_reverse_mode() {
    gradient!(|x: f64| pair(x)[0], 1.0);
}
