//! Sparsity of a signal under a recursive Haar transform with soft thresholding.

use autodiff_runtime::prelude::*;
use std::f64::consts::FRAC_1_SQRT_2;

#[differentiable]
fn haar(signal: &mut [f64]) {
    if signal.len() < 2 {
        return;
    }
    let combine = |sign: f64| -> Vec<f64> {
        signal.chunks_exact(2).map(|pair| (pair[0] + sign * pair[1]) * FRAC_1_SQRT_2).collect()
    };
    let transformed = [combine(1.0), combine(-1.0)].concat();
    signal.copy_from_slice(&transformed);
    let (coarse, _) = signal.split_at_mut(transformed.len() / 2);
    haar(coarse);
}

#[differentiable]
fn inverse(coefficients: &[f64]) -> Vec<f64> {
    if let [only] = coefficients {
        return vec![*only];
    }
    let (coarse, detail) = coefficients.split_at(coefficients.len() / 2);
    inverse(coarse)
        .into_iter()
        .zip(detail)
        .flat_map(|(a, d)| [a + d, a - d])
        .map(|x| x * FRAC_1_SQRT_2)
        .collect()
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut coefficients = p.to_vec();
    let threshold = coefficients.pop().unwrap();
    haar(&mut coefficients);
    for c in coefficients.iter_mut().skip(1) {
        *c = (c.abs() - threshold).max(0.0).copysign(*c);
    }
    inverse(&coefficients).iter().enumerate().map(|(i, x)| (x - (i as f64).cos()).powi(2)).sum()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.0, 1.6, 0.4, 0.45, -0.8, 0.3, 2.0, 1.1, 0.2]);
}
