//! Energy reaching the end of a plucked string, with three rotating buffers.

use autodiff_runtime::prelude::*;
use std::mem;

const POINTS: usize = 14;

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (courant, damping, centre, width) = (p[0], p[1], p[2], p[3]);
    let pluck = |x: f64| (-((x - centre) / width).powi(2)).exp();
    let mut current: Vec<f64> = (0..POINTS).map(|i| pluck(i as f64 / (POINTS - 1) as f64)).collect();
    let mut previous = current.clone();
    let mut next = vec![0.0; POINTS];
    let mut recording = vec![];

    macro_rules! laplacian {
        ($w:expr) => {
            $w[0] - 2.0 * $w[1] + $w[2]
        };
    }

    for _ in 0..20 {
        next.fill(0.0);
        for ((out, w), old) in next[1..].iter_mut().zip(current.windows(3)).zip(previous.iter().skip(1)) {
            *out = w[1] + (1.0 - damping) * (w[1] - old) + courant * courant * laplacian!(w);
        }
        mem::swap(&mut previous, &mut current);
        mem::swap(&mut current, &mut next);
        recording.extend_from_slice(&current[POINTS - 3..]);
    }
    recording.iter().map(|u| u * u).sum()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.6, 0.02, 0.35, 0.15]);
}
