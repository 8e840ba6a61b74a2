//! The gradient descent that particle and saddle share. It is marked, because saddle differentiates it.

use autodiff_runtime::prelude::*;
use std::array;

const TOLERANCE: f64 = 1e-5;

/// How a gradient is taken.
#[derive(Clone, Copy, Debug)]
pub enum Mode {
    Forward,
    Reverse,
}

/// The modes of an outer and an inner derivative, under GradBench's name for each pair.
pub const MODES: [(&str, [Mode; 2]); 4] = [
    ("ff", [Mode::Forward, Mode::Forward]),
    ("fr", [Mode::Forward, Mode::Reverse]),
    ("rf", [Mode::Reverse, Mode::Forward]),
    ("rr", [Mode::Reverse, Mode::Reverse]),
];

/// A function of `N` reals. It is no closure, because an inner operator cannot capture one.
#[differentiable]
pub trait Function<const N: usize>: Differentiable {
    fn at(&self, x: [f64; N]) -> f64;
}

#[differentiable(wrt(f, x))]
pub fn slope<const N: usize, F: Function<N>>(f: &F, x: [f64; N], mode: Mode) -> [f64; N] {
    match mode {
        Mode::Forward => array::from_fn(|i| {
            let mut axis = [0.0; N];
            axis[i] = 1.0;
            jvp!(|x: [f64; N]| f.at(x), x => axis).1
        }),
        Mode::Reverse => gradient!(|x: [f64; N]| f.at(x), x),
    }
}

fn distance<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// The rate doubles after ten good steps in a row, and halves after a bad one.
#[differentiable]
pub fn descend<const N: usize>(
    value_at: impl Fn([f64; N]) -> f64,
    slope_at: impl Fn([f64; N]) -> [f64; N],
    start: [f64; N],
) -> [f64; N] {
    let (mut x, mut value, mut slope) = (start, value_at(start), slope_at(start));
    let (mut rate, mut streak) = (1e-5, 0);
    while distance(slope, [0.0; N]) > TOLERANCE {
        assert!(slope.iter().all(|entry| entry.is_finite()), "no rate makes an infinite step small");
        if streak == 10 {
            (rate, streak) = (2.0 * rate, 0);
        }
        let next: [f64; N] = array::from_fn(|i| x[i] - rate * slope[i]);
        if distance(x, next) <= TOLERANCE {
            break;
        }
        let next_value = value_at(next);
        if next_value < value {
            (x, value, slope, streak) = (next, next_value, slope_at(next), streak + 1);
        } else {
            (rate, streak) = (rate / 2.0, 0);
        }
    }
    x
}

#[differentiable(wrt(f, start))]
pub fn argmin<const N: usize, F: Function<N>>(f: &F, start: [f64; N], mode: Mode) -> [f64; N] {
    descend(|x| f.at(x), |x| slope(f, x, mode), start)
}
