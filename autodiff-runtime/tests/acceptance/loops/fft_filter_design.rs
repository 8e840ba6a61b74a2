//! Decibel response error of an FIR low-pass filter, through an in-place radix-2 FFT.

use autodiff_runtime::prelude::*;
use std::f64::consts::PI;

const BITS: u32 = 4;
const N: usize = 1 << BITS;

#[differentiable]
fn fft(z: &mut [(f64, f64)]) {
    for i in 0..N {
        let j = i.reverse_bits() >> (usize::BITS - BITS);
        if i < j {
            (z[i], z[j]) = (z[j], z[i]);
        }
    }
    let mut half = 1;
    while half < N {
        for start in (0..N).step_by(2 * half) {
            for k in 0..half {
                let (sin, cos) = (-PI * k as f64 / half as f64).sin_cos();
                let (a, b) = (start + k, start + k + half);
                let (re, im) = (z[b].0 * cos - z[b].1 * sin, z[b].0 * sin + z[b].1 * cos);
                z[b] = (z[a].0 - re, z[a].1 - im);
                z[a].0 += re;
                z[a].1 += im;
            }
        }
        half <<= 1;
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut z = vec![(0.0, 0.0); N];
    for i in 0..p.len() {
        z[i].0 = p[i];
    }
    fft(&mut z);
    let mut error = 0.0;
    for bin in 0..=N / 2 {
        let db = 20.0 * z[bin].0.hypot(z[bin].1).log10();
        error += match bin {
            0 | 1 | 2 => db * db,
            3 | 4 => continue,
            _ => 0.01 * (db + 40.0).powi(2),
        };
    }
    error / 100.0
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.12, 0.35, 0.5, 0.28, -0.1]);
}
