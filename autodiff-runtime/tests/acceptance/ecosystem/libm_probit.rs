//! Probit and gamma log-likelihood terms through the `libm` crate.

use autodiff_runtime::prelude::*;
use std::f64::consts::SQRT_2;

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut total = 0.0;
    for x in [0.5_f64, 1.5, 2.0] {
        total += libm::log(0.5 * libm::erfc(-(p[0] * x + p[1]) / SQRT_2));
        total += (p[2] - 1.0) * x.ln() - libm::lgamma(p[2]);
    }
    total + libm::j0(p[2])
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.4, -0.3, 2.5]);
}
