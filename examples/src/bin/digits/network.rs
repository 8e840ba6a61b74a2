//! A network with one hidden layer, as plain loops over one flat slice of parameters.

#![allow(clippy::needless_range_loop, reason = "the loops mirror the sums that they compute")]

use autodiff_runtime::prelude::*;

pub const PIXELS: usize = 64;
pub const HIDDEN: usize = 32;
pub const CLASSES: usize = 10;

/// A unit has a weight for each input, and then a bias.
const FIRST_LAYER: usize = HIDDEN * (PIXELS + 1);
pub const PARAMETERS: usize = FIRST_LAYER + CLASSES * (HIDDEN + 1);

/// An 8 by 8 image, with pixels from 0 to 1, and the digit that it shows.
pub struct Sample {
    pub pixels: Vec<f64>,
    pub digit: usize,
}

#[differentiable]
fn dense(parameters: &[f64], input: &[f64], output: &mut [f64]) {
    let n = input.len();
    for unit in 0..output.len() {
        let weights = &parameters[unit * (n + 1)..(unit + 1) * (n + 1)];
        let mut sum = weights[n];
        for i in 0..n {
            sum += weights[i] * input[i];
        }
        output[unit] = sum;
    }
}

/// The log-odds of each digit, up to a constant.
#[differentiable]
fn scores(parameters: &[f64], pixels: &[f64]) -> Vec<f64> {
    let mut hidden = vec![0.0; HIDDEN];
    dense(&parameters[..FIRST_LAYER], pixels, &mut hidden);
    for unit in 0..HIDDEN {
        hidden[unit] = hidden[unit].tanh();
    }
    let mut output = vec![0.0; CLASSES];
    dense(&parameters[FIRST_LAYER..], &hidden, &mut output);
    output
}

#[differentiable]
fn cross_entropy(scores: &[f64], digit: usize) -> f64 {
    let mut largest = f64::NEG_INFINITY;
    for class in 0..scores.len() {
        largest = largest.max(scores[class]);
    }
    let mut sum = 0.0_f64;
    for class in 0..scores.len() {
        sum += (scores[class] - largest).exp();
    }
    largest + sum.ln() - scores[digit]
}

#[differentiable(wrt(parameters))]
pub fn loss(parameters: &[f64], batch: &[Sample]) -> f64 {
    let mut total = 0.0;
    for sample in batch {
        total += cross_entropy(&scores(parameters, &sample.pixels), sample.digit);
    }
    total / batch.len() as f64
}

pub fn classify(parameters: &[f64], pixels: &[f64]) -> usize {
    let scores = scores(parameters, pixels);
    (0..CLASSES).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).expect("there are ten classes")
}
