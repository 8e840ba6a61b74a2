//! Least squares: a polynomial with `m` coefficients is fitted to the sign function at `n` points.

use crate::case::Workload;
use crate::random::Random;
use crate::tape::{Taped, Variable};
use autodiff_runtime::prelude::*;

/// Sample `i` of `n`, spaced evenly over [-1, 1].
#[inline]
pub(super) fn abscissa(i: usize, n: usize) -> f64 {
    2.0 * i as f64 / (n - 1) as f64 - 1.0
}

#[inline]
pub(super) fn sign(t: f64) -> f64 {
    if t == 0.0 { 0.0 } else { t.signum() }
}

#[differentiable]
fn polynomial(coefficients: &[f64], t: f64) -> f64 {
    let mut sum = 0.0;
    let mut power = 1.0;
    for j in 0..coefficients.len() {
        sum += coefficients[j] * power;
        power *= t;
    }
    sum
}

#[differentiable]
pub fn llsq(x: &[f64], n: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..n {
        let t = abscissa(i, n);
        let residual = sign(t) - polynomial(x, t);
        total += residual * residual;
    }
    0.5 * total
}

pub struct Llsq {
    pub m: usize,
    pub n: usize,
}

impl Workload for Llsq {
    type Point = Vec<f64>;

    fn point(&self) -> Vec<f64> {
        Random::new(1).uniform(self.m)
    }

    fn plain(&self, x: &Vec<f64>) -> f64 {
        llsq(x, self.n)
    }

    fn gradient(&self, x: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(llsq, x, self.n)
    }

    fn jvp(&self, x: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(llsq, x => direction.clone(), self.n)
    }

    fn hand(&self, x: &Vec<f64>) -> (f64, Vec<f64>) {
        let (mut gradient, mut powers) = (vec![0.0; x.len()], vec![0.0; x.len()]);
        let mut total = 0.0;
        for i in 0..self.n {
            let t = abscissa(i, self.n);
            let (mut sum, mut power) = (0.0, 1.0);
            for (coefficient, kept) in x.iter().zip(&mut powers) {
                sum += coefficient * power;
                *kept = power;
                power *= t;
            }
            let residual = sign(t) - sum;
            total += residual * residual;
            for (slope, power) in gradient.iter_mut().zip(&powers) {
                *slope -= residual * power;
            }
        }
        (0.5 * total, gradient)
    }
}

impl Taped for Llsq {
    fn record(&self, x: &[Variable]) -> Variable {
        let mut total = Variable::constant(0.0);
        for i in 0..self.n {
            let t = abscissa(i, self.n);
            // The powers stay plain floats, off the tape.
            let (mut residual, mut power) = (Variable::constant(sign(t)), 1.0);
            for &coefficient in x {
                residual -= coefficient * power;
                power *= t;
            }
            total += residual * residual;
        }
        total * 0.5
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, assert_hand_matches_differences};

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Llsq { m: 6, n: 11 });
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Llsq { m: 6, n: 11 }).taped().build().check().unwrap();
    }
}
