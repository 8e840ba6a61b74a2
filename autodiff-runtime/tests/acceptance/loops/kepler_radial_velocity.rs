//! Chi-squared of an exoplanet radial-velocity curve, solving Kepler's equation.

use autodiff_runtime::prelude::*;
use std::f64::consts::TAU;

const OBSERVED: [(f64, f64); 5] = [(0.7, 0.2), (2.1, -0.9), (4.4, -0.3), (7.9, -0.6), (11.3, 0.8)];

#[differentiable]
fn eccentric_anomaly(mean: f64, e: f64) -> f64 {
    assert!((0.0..1.0).contains(&e), "the orbit must be bound");
    let mut anomaly = mean;
    let mut delta = f64::INFINITY;
    while delta.abs() > 1e-13 {
        let (sin, cos) = anomaly.sin_cos();
        delta = (anomaly - e * sin - mean) / (1.0 - e * cos);
        anomaly -= delta;
    }
    anomaly
}

#[differentiable]
fn radial_velocity(t: f64, period: f64, e: f64, omega: f64, amplitude: f64) -> f64 {
    let mean = TAU * (t % period) / period;
    let half = eccentric_anomaly(mean, e) / 2.0;
    let nu = 2.0 * ((1.0 + e).sqrt() * half.sin()).atan2((1.0 - e).sqrt() * half.cos());
    amplitude * ((nu + omega).cos() + e * omega.cos())
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut chi2 = 0.0;
    for i in 0..OBSERVED.len() {
        let (t, velocity) = OBSERVED[i];
        let model = radial_velocity(t, p[0], p[1], p[2].to_radians(), p[3]) + p[4];
        chi2 += (model - velocity).powi(2);
    }
    chi2
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[6.1, 0.3, 40.0, 1.2, 0.1]);
}
