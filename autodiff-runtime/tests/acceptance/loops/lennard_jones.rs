//! Lennard-Jones energy of atoms in a periodic box with a cutoff.

use autodiff_runtime::prelude::*;

const BOX: f64 = 6.0;
const CUTOFF: f64 = 2.5;

#[differentiable]
fn separation_squared(a: &[f64], b: &[f64]) -> f64 {
    let mut r2 = 0.0;
    for k in 0..3 {
        let d = a[k] - b[k];
        let d = d - BOX * (d / BOX).round();
        r2 += d * d;
    }
    r2
}

#[differentiable(wrt(coords))]
fn energy(coords: &[f64], epsilon: f64, sigma: f64) -> f64 {
    assert_eq!(coords.len() % 3, 0, "expected x, y, z triples");
    let shift = (sigma / CUTOFF).powi(12) - (sigma / CUTOFF).powi(6);
    let mut total = 0.0;
    for i in (0..coords.len()).step_by(3) {
        for j in (i + 3..coords.len()).step_by(3) {
            let r2 = separation_squared(&coords[i..i + 3], &coords[j..=j + 2]);
            if r2 > CUTOFF * CUTOFF {
                continue;
            }
            let s6 = (sigma * sigma / r2).powi(3);
            total += 4.0 * epsilon * (s6 * s6 - s6 - shift);
        }
    }
    total
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    energy(p, 0.8, 1.0)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.2, 0.3, 0.1, 1.3, 0.6, 0.4, 5.3, 1.0, 5.7, 1.9, 1.5, 1.1]);
}
