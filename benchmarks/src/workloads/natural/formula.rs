//! The misfit of a formula in its weights: recursion over an enum.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;

enum Formula {
    Input,
    Weight(usize),
    Sum(Box<[Formula; 2]>),
    Product(Box<[Formula; 2]>),
    Sine(Box<Formula>),
}

#[differentiable(wrt(weights))]
fn evaluate(formula: &Formula, weights: &[f64], x: f64) -> f64 {
    match formula {
        Formula::Input => x,
        Formula::Weight(which) => weights[*which],
        Formula::Sum(terms) => evaluate(&terms[0], weights, x) + evaluate(&terms[1], weights, x),
        Formula::Product(factors) => evaluate(&factors[0], weights, x) * evaluate(&factors[1], weights, x),
        Formula::Sine(angle) => evaluate(angle, weights, x).sin(),
    }
}

#[differentiable(wrt(weights))]
fn misfit(weights: &[f64], formula: &Formula, samples: &[f64]) -> f64 {
    samples.iter().map(|&x| (evaluate(formula, weights, x) - x * x).powi(2)).sum()
}

impl Formula {
    /// Its leaves take the weights from `next` on.
    fn grown(depth: usize, next: &mut usize) -> Self {
        if depth == 0 {
            *next += 1;
            return Self::Product(Box::new([Self::Weight(*next - 1), Self::Input]));
        }
        let parts = Box::new([Self::grown(depth - 1, next), Self::grown(depth - 1, next)]);
        match depth % 3 {
            0 => Self::Sine(Box::new(Self::Sum(parts))),
            1 => Self::Sum(parts),
            _ => Self::Product(parts),
        }
    }

    /// Its value. It leaves the slopes of its operations on a stack.
    fn forward(&self, weights: &[f64], x: f64, slopes: &mut Vec<f64>) -> f64 {
        match self {
            Self::Input => x,
            Self::Weight(which) => weights[*which],
            Self::Sum(terms) => terms[0].forward(weights, x, slopes) + terms[1].forward(weights, x, slopes),
            Self::Product(factors) => {
                let (left, right) =
                    (factors[0].forward(weights, x, slopes), factors[1].forward(weights, x, slopes));
                slopes.extend([right, left]);
                left * right
            }
            Self::Sine(angle) => {
                let (sin, cos) = angle.forward(weights, x, slopes).sin_cos();
                slopes.push(cos);
                sin
            }
        }
    }

    fn reverse(&self, adjoint: f64, slopes: &mut Vec<f64>, gradient: &mut [f64]) {
        let mut pulled = || adjoint * slopes.pop().expect("the forward pass pushed it");
        match self {
            Self::Input => {}
            Self::Weight(which) => gradient[*which] += adjoint,
            Self::Sum(terms) => terms.iter().rev().for_each(|term| term.reverse(adjoint, slopes, gradient)),
            Self::Product(factors) => {
                let (right, left) = (pulled(), pulled());
                factors[1].reverse(right, slopes, gradient);
                factors[0].reverse(left, slopes, gradient);
            }
            Self::Sine(angle) => angle.reverse(pulled(), slopes, gradient),
        }
    }
}

pub struct Fit {
    formula: Formula,
    weights: usize,
    samples: Vec<f64>,
}

impl Fit {
    pub fn new(depth: usize, samples: usize) -> Self {
        let mut weights = 0;
        Self {
            formula: Formula::grown(depth, &mut weights),
            weights,
            samples: Random::new(2).uniform(samples),
        }
    }
}

impl Workload for Fit {
    type Point = Vec<f64>;

    fn point(&self) -> Vec<f64> {
        Random::new(1).uniform(self.weights)
    }

    fn plain(&self, at: &Vec<f64>) -> f64 {
        misfit(at, &self.formula, &self.samples)
    }

    fn gradient(&self, at: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(misfit, at, &self.formula, &self.samples)
    }

    fn jvp(&self, at: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(misfit, at => direction.clone(), &self.formula, &self.samples)
    }

    fn hand(&self, at: &Vec<f64>) -> (f64, Vec<f64>) {
        let (mut total, mut gradient, mut slopes) = (0.0, vec![0.0; at.len()], Vec::new());
        for &x in &self.samples {
            let error = self.formula.forward(at, x, &mut slopes) - x * x;
            total += error * error;
            self.formula.reverse(2.0 * error, &mut slopes, &mut gradient);
        }
        (total, gradient)
    }
}
