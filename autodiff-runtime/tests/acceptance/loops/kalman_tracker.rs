//! Negative log-likelihood of a constant-velocity Kalman filter with missing readings.

use autodiff_runtime::prelude::*;
use std::f64::consts::PI;

type Mat2 = [[f64; 2]; 2];

const DT: f64 = 0.5;
const READINGS: [f64; 8] = [0.4, 1.1, 1.3, f64::NAN, 2.7, 2.9, 3.8, 4.0];

#[differentiable]
fn predict(x: &mut [f64; 2], cov: &mut Mat2, q: f64) {
    x[0] += DT * x[1];
    let [[a, b], [c, d]] = *cov;
    *cov = [[a + DT * (b + c + DT * d), b + DT * d], [c + DT * d, d + q * DT]];
}

#[differentiable]
fn update(x: &mut [f64; 2], cov: &mut Mat2, z: f64, r: f64) -> f64 {
    let innovation = z - x[0];
    let s = cov[0][0] + r;
    let gain = [cov[0][0] / s, cov[1][0] / s];
    let top = cov[0];
    for i in 0..2 {
        x[i] += gain[i] * innovation;
        for j in 0..2 {
            cov[i][j] -= gain[i] * top[j];
        }
    }
    0.5 * ((2.0 * PI * s).ln() + innovation.powi(2) / s)
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut x = [p[2], p[3]];
    let mut cov: Mat2 = [[1.0, 0.0], [0.0, 1.0]];
    let mut nll = 0.0;
    for t in 0..READINGS.len() {
        predict(&mut x, &mut cov, p[0] * p[0]);
        if READINGS[t].is_nan() {
            continue;
        }
        nll += update(&mut x, &mut cov, READINGS[t], p[1] * p[1]);
    }
    nll
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.4, 0.3, 0.1, 0.8]);
}
