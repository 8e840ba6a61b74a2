//! Greeks of a book of European options under Black-Scholes with a dividend yield.

use autodiff_runtime::prelude::*;
use std::f64::consts::{FRAC_2_SQRT_PI, SQRT_2};

#[differentiable]
fn erf(x: f64) -> f64 {
    if x.abs() > 6.0 {
        return x.signum();
    }
    let mut term = x;
    let mut sum = x;
    let mut n = 0;
    while term.abs() > 1e-17 {
        n += 1;
        term *= 2.0 * x * x / (2 * n + 1) as f64;
        sum += term;
    }
    FRAC_2_SQRT_PI * (-x * x).exp() * sum
}

#[differentiable]
fn norm_cdf(x: f64) -> f64 {
    0.5 * (1.0 + erf(x / SQRT_2))
}

#[differentiable]
fn price(spot: f64, strike: f64, r: f64, q: f64, vol: f64, t: f64, is_call: bool) -> f64 {
    let sign = if is_call { 1.0 } else { -1.0 };
    if t <= 0.0 || vol <= 0.0 {
        return (sign * (spot - strike)).max(0.0);
    }
    let forward = spot * f64::exp((r - q) * t);
    let spread = vol * t.sqrt();
    let d1 = f64::ln(forward / strike) / spread + 0.5 * spread;
    let d2 = d1 - spread;
    sign * (-r * t).exp() * (forward * norm_cdf(sign * d1) - strike * norm_cdf(sign * d2))
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (spot, r, q, vol, t) = (p[0], p[1], p[2], p[3], p[4]);
    let expired = price(spot, 100.0, r, q, vol, t - 1.0, true);
    expired + price(spot, 110.0, r, q, vol, t, true) + price(spot, 95.0, r, q, vol, t, false)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[102.0, 0.03, 0.01, 0.25, 0.75]);
}
