//! A blend of standard optimiser test functions written as iterator chains.

use autodiff_runtime::prelude::*;
use std::f64::consts::{E, TAU};

#[differentiable]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0].powi(2)).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[differentiable]
fn ackley(x: &[f64]) -> f64 {
    let n = x.len() as f64;
    let squares = x.iter().map(|v| v * v).sum::<f64>() / n;
    let cosines = x.iter().map(|&v| TAU * v).map(f64::cos).sum::<f64>() / n;
    20.0 + E - 20.0 * (-0.2 * squares.sqrt()).exp() - cosines.exp()
}

#[differentiable]
fn griewank(x: &[f64]) -> f64 {
    let ripple: f64 = x.iter().enumerate().map(|(i, v)| (v / ((i + 1) as f64).sqrt()).cos()).product();
    1.0 + x.iter().fold(0.0, |sum, v| sum + v * v) / 4000.0 - ripple
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    0.01 * rosenbrock(p) + ackley(p) + griewank(p)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[-0.6, 0.7, 0.4, 0.35, -0.2]);
}
