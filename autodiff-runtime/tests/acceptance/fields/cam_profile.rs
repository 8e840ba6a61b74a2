//! Jerk of a cam follower, from a natural cubic spline through its lifts.

use autodiff_runtime::prelude::*;

const SPACING: f64 = 0.5;

#[differentiable]
fn thomas(lower: &[f64], diagonal: &mut [f64], upper: &[f64], rhs: &mut [f64]) {
    let n = rhs.len();
    for i in 1..n {
        let factor = lower[i] / diagonal[i - 1];
        diagonal[i] -= factor * upper[i - 1];
        rhs[i] -= factor * rhs[i - 1];
    }
    rhs[n - 1] /= diagonal[n - 1];
    let mut i = n - 1;
    while i > 0 {
        i -= 1;
        rhs[i] = (rhs[i] - upper[i] * rhs[i + 1]) / diagonal[i];
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (tension, lifts) = (p[0], &p[1..]);
    let n = lifts.len() - 2;
    let off = vec![SPACING; n];
    let mut diagonal = vec![4.0 * SPACING + tension; n];
    let mut moments = Vec::with_capacity(n + 2);
    for i in 0..n {
        moments.push(6.0 * (lifts[i + 2] - 2.0 * lifts[i + 1] + lifts[i]) / SPACING);
    }
    thomas(&off, &mut diagonal, &off, &mut moments);
    moments.insert(0, 0.0);
    moments.push(0.0);
    let mut jerk = 0.0;
    for i in 0..=n {
        jerk += ((moments[i + 1] - moments[i]) / SPACING).powi(2);
    }
    jerk.sqrt()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.3, 0.1, 0.4, 1.1, 1.3, 0.7, 0.2]);
}
