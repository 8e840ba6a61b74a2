//! American put on a Cox-Ross-Rubinstein tree.

use autodiff_runtime::prelude::*;

#[differentiable]
fn american_put(spot: f64, strike: f64, rate: f64, vol: f64, t: f64, steps: usize) -> f64 {
    let dt = t / steps as f64;
    let up = (vol * dt.sqrt()).exp();
    let down = up.recip();
    let discount = (-rate * dt).exp();
    let q = (1.0 / discount - down) / (up - down);
    debug_assert!(q > 0.0 && q < 1.0);

    let mut values = vec![0.0; steps + 1];
    for j in 0..=steps {
        values[j] = (strike - spot * up.powi(2 * j as i32 - steps as i32)).max(0.0);
    }
    for level in (0..steps).rev() {
        let mut price = spot * down.powf(level as f64);
        for j in 0..=level {
            let hold = discount * (q * values[j + 1] + (1.0 - q) * values[j]);
            values[j] = hold.max(strike - price);
            price *= up * up;
        }
    }
    values[0]
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    american_put(p[0], p[1], p[2], p[3], p[4], 8)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[9.6, 10.3, 0.05, 0.3, 1.0]);
}
