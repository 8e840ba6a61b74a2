//! Poisson fit of an SIR epidemic with a lockdown, integrated by RK4.

use autodiff_runtime::prelude::*;

const CASES: [u32; 10] = [4, 6, 7, 11, 10, 12, 11, 14, 19, 25];
const POPULATION: f64 = 1_000.0;

#[differentiable]
fn rates((s, i): (f64, f64), beta: f64, gamma: f64) -> (f64, f64) {
    let infections = beta * s * i;
    (-infections, infections - gamma * i)
}

#[differentiable]
fn rk4(y: (f64, f64), beta: f64, gamma: f64, h: f64) -> (f64, f64) {
    let k1 = rates(y, beta, gamma);
    let k2 = rates((y.0 + 0.5 * h * k1.0, y.1 + 0.5 * h * k1.1), beta, gamma);
    let k3 = rates((y.0 + 0.5 * h * k2.0, y.1 + 0.5 * h * k2.1), beta, gamma);
    let k4 = rates((y.0 + h * k3.0, y.1 + h * k3.1), beta, gamma);
    (
        y.0 + h / 6.0 * (k1.0 + 2.0 * k2.0 + 2.0 * k3.0 + k4.0),
        y.1 + h / 6.0 * (k1.1 + 2.0 * k2.1 + 2.0 * k3.1 + k4.1),
    )
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let seed = p[3].exp();
    let mut y = (1.0 - seed, seed);
    let mut nll = 0.0;
    for day in 0..CASES.len() {
        let beta = match day {
            0..=3 => p[0],
            4..=6 => p[0] * p[2],
            _ => p[0] * (1.0 + p[2]) / 2.0,
        };
        let before = y.0;
        for _ in 0..4 {
            y = rk4(y, beta, p[1], 0.25);
        }
        let expected = POPULATION * (before - y.0);
        nll += expected - f64::from(CASES[day]) * expected.ln();
    }
    nll / CASES.len() as f64
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.55, 0.2, 0.6, -5.0]);
}
