//! `s` Runge-Kutta steps, from time 0 to 2, of the chain y₀' = x₀, yᵢ' = xᵢ yᵢ₋₁.

use crate::case::{Builder, Case, Workload};
use crate::random::Random;
use autodiff_runtime::prelude::*;

#[differentiable]
fn right_hand_side(x: &[f64], y: &[f64], slope: &mut [f64]) {
    slope[0] = x[0];
    for i in 1..x.len() {
        slope[i] = x[i] * y[i - 1];
    }
}

#[differentiable]
fn advance(y: &[f64], time: f64, slope: &[f64], advanced: &mut [f64]) {
    for i in 0..y.len() {
        advanced[i] = y[i] + time * slope[i];
    }
}

#[differentiable]
pub fn integrate(x: &[f64], s: usize) -> Vec<f64> {
    let n = x.len();
    let h = 2.0 / s as f64;
    let mut y = vec![0.0; n];
    let mut stage = vec![0.0; n];
    let (mut a, mut b, mut c, mut d) = (vec![0.0; n], vec![0.0; n], vec![0.0; n], vec![0.0; n]);
    for _ in 0..s {
        right_hand_side(x, &y, &mut a);
        advance(&y, h / 2.0, &a, &mut stage);
        right_hand_side(x, &stage, &mut b);
        advance(&y, h / 2.0, &b, &mut stage);
        right_hand_side(x, &stage, &mut c);
        advance(&y, h, &c, &mut stage);
        right_hand_side(x, &stage, &mut d);
        for i in 0..n {
            y[i] += h / 6.0 * (a[i] + 2.0 * b[i] + 2.0 * c[i] + d[i]);
        }
    }
    y
}

#[differentiable]
pub fn last_component(x: &[f64], s: usize) -> f64 {
    let y = integrate(x, s);
    y[y.len() - 1]
}

pub struct Ode {
    pub n: usize,
    pub s: usize,
}

/// The gradient of a long chain is zero in every entry, so a short one is checked as well.
pub fn case(n: usize, s: usize) -> Case {
    Builder::new(Ode { n, s }).build().also_checked_by(Builder::new(Ode { n: 12, s }).build())
}

impl Workload for Ode {
    type Point = Vec<f64>;

    fn point(&self) -> Vec<f64> {
        Random::new(1).uniform(self.n)
    }

    fn plain(&self, x: &Vec<f64>) -> f64 {
        last_component(x, self.s)
    }

    fn gradient(&self, x: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(last_component, x, self.s)
    }

    fn jvp(&self, x: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(last_component, x => direction.clone(), self.s)
    }

    /// Keeps the state at each step, and recomputes the stages on the way back. A state is stored after a
    /// leading 1, so that the right-hand side is `x[i] * state[i]` throughout.
    fn hand(&self, x: &Vec<f64>) -> (f64, Vec<f64>) {
        let (n, h) = (x.len(), 2.0 / self.s as f64);
        let mut stages = [(); 3].map(|()| vec![1.0; n + 1]);
        let mut states = Vec::with_capacity((self.s + 1) * (n + 1));
        let mut y = vec![0.0; n + 1];
        y[0] = 1.0;
        for _ in 0..self.s {
            states.extend_from_slice(&y);
            let start = &states[states.len() - n - 1..];
            let [a, b, c, d] = fill_stages(x, h, start, &mut stages).map(|stage| &stage[..n]);
            for (i, y) in (0..n).zip(&mut y[1..]) {
                *y += h / 6.0 * x[i] * (a[i] + 2.0 * (b[i] + c[i]) + d[i]);
            }
        }

        let (mut gradient, mut adjoint, mut earlier) = (vec![0.0; n], vec![0.0; n], vec![0.0; n]);
        // The adjoints of two successive stages, which are shifted by one as the states are.
        let (mut later_stage, mut this_stage) = (vec![0.0; n + 1], vec![0.0; n + 1]);
        adjoint[n - 1] = 1.0;
        for start in states.chunks_exact(n + 1).rev() {
            let [a, b, c, d] = fill_stages(x, h, start, &mut stages);
            earlier.copy_from_slice(&adjoint);
            for (stage, weight, reach) in
                [(d, h / 6.0, 0.0), (c, h / 3.0, h), (b, h / 3.0, h / 2.0), (a, h / 6.0, h / 2.0)]
            {
                let (stage, later, this) = (&stage[..n], &later_stage[1..=n], &mut this_stage[..n]);
                let (adjoint, gradient) = (&adjoint[..n], &mut gradient[..n]);
                for i in 0..n {
                    let slope = weight * adjoint[i] + reach * later[i];
                    gradient[i] += slope * stage[i];
                    this[i] = slope * x[i];
                }
                earlier.iter_mut().zip(&this_stage[1..]).for_each(|(sum, term)| *sum += term);
                std::mem::swap(&mut later_stage, &mut this_stage);
            }
            std::mem::swap(&mut adjoint, &mut earlier);
        }
        (y[n], gradient)
    }
}

/// The four states at which the step from `start` evaluates the right-hand side.
fn fill_stages<'a>(x: &[f64], h: f64, start: &'a [f64], stages: &'a mut [Vec<f64>; 3]) -> [&'a [f64]; 4] {
    let mut previous = start;
    for (stage, time) in stages.iter_mut().zip([h / 2.0, h / 2.0, h]) {
        for (((stage, y), x), previous) in stage[1..].iter_mut().zip(&start[1..]).zip(x).zip(previous) {
            *stage = y + time * x * previous;
        }
        previous = stage;
    }
    [start, &stages[0], &stages[1], &stages[2]]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::assert_hand_matches_differences;

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Ode { n: 5, s: 3 });
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Ode { n: 5, s: 3 }).build().check().unwrap();
    }
}
