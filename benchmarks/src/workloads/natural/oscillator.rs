//! The steering of a Duffing oscillator: an integrator that is given a closure, and fills arrays.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;
use std::array::from_fn;

const STEP: f64 = 0.01;
const STEPS: usize = 50;
const DAMPING: f64 = 0.3;

#[differentiable]
fn euler<const N: usize>(slope: impl Fn([f64; N]) -> [f64; N], mut state: [f64; N]) -> [f64; N] {
    for _ in 0..STEPS {
        let change = slope(state);
        state = from_fn(|i| state[i] + STEP * change[i]);
    }
    state
}

/// Each force is held for [`STEPS`] steps, after which the position should be one.
#[differentiable]
fn miss(forces: &[f64]) -> f64 {
    let (mut state, mut total) = ([0.0; 2], 0.0);
    for &force in forces {
        state = euler(|[x, v]| [v, force - x - x * x * x - DAMPING * v], state);
        total += (state[0] - 1.0).powi(2);
    }
    total
}

pub struct Oscillator {
    pub forces: usize,
}

impl Workload for Oscillator {
    type Point = Vec<f64>;

    fn point(&self) -> Vec<f64> {
        Random::new(1).uniform(self.forces)
    }

    fn plain(&self, at: &Vec<f64>) -> f64 {
        miss(at)
    }

    fn gradient(&self, at: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(miss, at)
    }

    fn jvp(&self, at: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(miss, at => direction.clone())
    }

    fn hand(&self, at: &Vec<f64>) -> (f64, Vec<f64>) {
        let (mut x, mut v, mut total) = (0.0, 0.0, 0.0);
        let mut path = Vec::with_capacity(STEPS * at.len());
        for force in at {
            for _ in 0..STEPS {
                path.push(x);
                (x, v) = (x + STEP * v, v + STEP * (force - x - x * x * x - DAMPING * v));
            }
            total += (x - 1.0) * (x - 1.0);
        }
        let (mut dx, mut dv, mut gradient) = (0.0, 0.0, vec![0.0; at.len()]);
        for (slope, positions) in gradient.iter_mut().zip(path.chunks_exact(STEPS)).rev() {
            dx += 2.0 * (x - 1.0);
            for position in positions.iter().rev() {
                let push = STEP * dv;
                *slope += push;
                (dx, dv) = (dx - push * (1.0 + 3.0 * position * position), dv + STEP * dx - DAMPING * push);
            }
            x = positions[0];
        }
        (total, gradient)
    }
}
