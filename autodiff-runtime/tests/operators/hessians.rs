//! `hessian!` and `hvp!`. The acceptance programs check them on whole programs.

use super::{assert_near, assert_panics, rows, second_differences};
use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Spring {
    stiffness: f32,
    ends: Vec<f64>,
}

#[differentiable]
impl Spring {
    fn energy(&self, #[no_derivative] rest: f64, count: usize) -> f64 {
        count as f64 * f64::from(self.stiffness) * (self.ends[1] - self.ends[0] - rest).powi(2)
    }
}

#[test]
fn structs_and_constant_parameters() {
    let spring = Spring { stiffness: 3.0, ends: vec![1.0, 5.0] };
    let want = [[0.0, -4.0, 4.0], [-4.0, 6.0, -6.0], [4.0, -6.0, 6.0]];
    assert_eq!(rows(hessian!(Spring::energy, &spring, 2.0, 1)), want);
    let direction = SpringTangent { stiffness: 1.0, ends: vec![0.0, 2.0] };
    let product = hvp!(Spring::energy, &spring => direction, 2.0, 1);
    assert_eq!(product, SpringTangent { stiffness: 8.0, ends: vec![-16.0, 16.0] });
}

#[test]
fn results_that_are_constant_or_an_argument() {
    assert_eq!(rows(hessian!(|_x: f64| 2.0_f64, 1.0)), [[0.0]]);
    assert_eq!(hvp!(|x: f64| x, 1.0 => 1.0), 0.0);
    assert_eq!(hessian!(|x: &[f64]| x.iter().sum::<f64>(), &[]).shape(), (0, 0));
}

#[test]
fn a_direction_must_have_its_arguments_shape() {
    assert_panics("length 3", || hvp!(|x: &[f64]| x[0] * x[1], &[1.0, 2.0] => vec![1.0; 3]));
}

#[differentiable]
fn shuffled(x: &[f64]) -> f64 {
    let mut y = x.to_vec();
    for i in 1..y.len() {
        y[i] *= y[i - 1].sin();
    }
    y.copy_within(0..4, 1);
    y[0] *= y[2];
    y.copy_within(2..6, 0);
    y[4..].fill(0.5);
    y.iter().zip(x).map(|(y, x)| (y * x).exp()).sum()
}

#[test]
fn slices_that_are_overwritten_and_copied_onto_themselves() {
    let x = [0.9, 0.8, 1.3, -0.4, 0.6, 1.1];
    assert_near(hessian!(shuffled, &x).as_slice(), &second_differences(shuffled, &x), 1e-7);
}

#[test]
fn a_gradient_may_run_inside_and_after() {
    fn slope(x: f64) -> f64 {
        gradient!(|x: &[f64]| x.iter().map(|x| x * x).sum::<f64>(), &[x])[0]
    }
    assert_eq!(hvp!(|x: f64| x * x * slope(2.0), 1.0 => 1.0), 8.0);
    assert_eq!(slope(3.0), 6.0);
}

pub fn cube(x: f64) -> f64 {
    x * x * x
}

#[derivative(of = cube)]
fn cube_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (cube(x), move |v| 3.0 * x * x * v)
}

#[test]
fn a_rule_without_a_second_derivative_is_named() {
    assert_panics("`cube_vjp`, the rule for `cube`, has no second derivative", || {
        hessian!(|x: f64| cube(x), 1.0)
    });
    assert_eq!(hvp!(|x: f64| cube(2.0) * x * x, 1.0 => 1.0), 16.0);
}

fn accumulate(xs: &mut [f64]) {
    (1..xs.len()).for_each(|i| xs[i] += xs[i - 1]);
}

#[derivative(of = accumulate, linear)]
fn accumulate_vjp(xs: &mut [f64]) -> ((), impl Fn(Vec<f64>) -> Vec<f64>) {
    accumulate(xs);
    ((), |mut v| {
        (1..v.len()).rev().for_each(|i| v[i - 1] += v[i]);
        v
    })
}

fn scaled(k: f64, xs: &[f64]) -> Vec<f64> {
    xs.iter().map(|x| k * x).collect()
}

#[derivative(of = scaled, jvp)]
fn scaled_jvp(
    k: f64,
    xs: &[f64],
) -> (Vec<f64>, impl Fn(f64, Vec<f64>) -> Vec<f64>, impl Fn(Vec<f64>, (f64, Vec<f64>)) -> (f64, Vec<f64>)) {
    let kept = xs.to_vec();
    let differential =
        move |dk: f64, dxs: Vec<f64>| kept.iter().zip(dxs).map(|(x, dx)| dk * x + k * dx).collect();
    (scaled(k, xs), differential, |v, (dk, dxs)| (v.inner_product(&dxs), scaled(dk, &v)))
}

fn softplus(x: f64) -> f64 {
    x.exp().ln_1p()
}

#[derivative(of = softplus)]
fn softplus_vjp(x: f64) -> (f64, impl Fn(f64) -> f64, impl Fn(f64, f64) -> f64) {
    let slope = 1.0 / (1.0 + (-x).exp());
    (softplus(x), move |v| v * slope, move |v, dx| v * slope * (1.0 - slope) * dx)
}

#[differentiable]
fn by_rules(p: &[f64]) -> f64 {
    let mut squares: Vec<f64> = p.iter().map(|p| p * p).collect();
    let mut stretched = scaled(softplus(p[0] * p[1]), &squares);
    squares[0] = p[4];
    accumulate(&mut stretched);
    stretched.iter().zip(&squares).map(|(a, b)| (a * b).sin()).sum()
}

#[test]
fn rules_that_are_linear_or_give_a_second_derivative() {
    let p = [0.3, -0.8, 0.5, 0.7, -0.2];
    assert_near(hessian!(by_rules, &p).as_slice(), &second_differences(by_rules, &p), 1e-7);
}
