//! A network with one hidden layer, as plain loops.

#![allow(clippy::needless_range_loop, reason = "the loops mirror the sums that they compute")]

use autodiff_runtime::prelude::*;

pub const PIXELS: usize = 64;
pub const HIDDEN: usize = 32;
pub const CLASSES: usize = 10;

pub const PARAMETERS: usize = HIDDEN * (PIXELS + 1) + CLASSES * (HIDDEN + 1);

/// An 8 by 8 image, with pixels from 0 to 1, and the digit that it shows.
pub struct Sample {
    pub pixels: Vec<f64>,
    pub digit: usize,
}

#[derive(Clone, Differentiable)]
pub struct Dense {
    /// Those of each unit in turn.
    weights: Vec<f64>,
    biases: Vec<f64>,
}

impl Dense {
    fn new(inputs: usize, units: usize, draw: impl FnMut() -> f64) -> Self {
        Self {
            weights: std::iter::repeat_with(draw).take(inputs * units).collect(),
            biases: vec![0.0; units],
        }
    }

    #[differentiable]
    fn apply(&self, input: &[f64]) -> Vec<f64> {
        let (n, mut output) = (input.len(), vec![0.0; self.biases.len()]);
        for unit in 0..output.len() {
            let weights = &self.weights[unit * n..(unit + 1) * n];
            let mut sum = self.biases[unit];
            for i in 0..n {
                sum += weights[i] * input[i];
            }
            output[unit] = sum;
        }
        output
    }
}

#[derive(Clone, Differentiable)]
pub struct Network {
    hidden: Dense,
    output: Dense,
}

impl Network {
    /// `draw` gives each weight.
    pub fn new(mut draw: impl FnMut() -> f64) -> Self {
        Self { hidden: Dense::new(PIXELS, HIDDEN, &mut draw), output: Dense::new(HIDDEN, CLASSES, &mut draw) }
    }
}

/// The log-odds of each digit, up to a constant.
#[differentiable]
fn scores(network: &Network, pixels: &[f64]) -> Vec<f64> {
    let mut hidden = network.hidden.apply(pixels);
    for unit in 0..HIDDEN {
        hidden[unit] = hidden[unit].tanh();
    }
    network.output.apply(&hidden)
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

#[differentiable(wrt(network))]
pub fn loss(network: &Network, batch: &[Sample]) -> f64 {
    let mut total = 0.0;
    for sample in batch {
        total += cross_entropy(&scores(network, &sample.pixels), sample.digit);
    }
    total / batch.len() as f64
}

pub fn classify(network: &Network, pixels: &[f64]) -> usize {
    let scores = scores(network, pixels);
    (0..CLASSES).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).expect("there are ten classes")
}
