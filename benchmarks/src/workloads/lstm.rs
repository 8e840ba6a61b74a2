//! The loss of a stack of LSTM cells with diagonal weights, predicting each character from those before.
//!
//! With `b` bits to a character, a layer has `8b` parameters in `main` (four blocks of weights, then four of
//! biases) and `2b` of state (hidden, then cell). `extra` holds the input's scale and the output's scale and
//! offset.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;

/// The constant data.
pub struct Lstm {
    pub b: usize,
    pub state: Vec<f64>,
    pub sequence: Vec<f64>,
}

#[differentiable]
fn sigmoid(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

/// Passes `signal` through one layer.
#[differentiable]
fn layer(weights: &[f64], biases: &[f64], state: &mut [f64], signal: &mut [f64]) {
    let b = signal.len();
    for i in 0..b {
        let forget = sigmoid(signal[i] * weights[i] + biases[i]);
        let input = sigmoid(state[i] * weights[b + i] + biases[b + i]);
        let output = sigmoid(signal[i] * weights[2 * b + i] + biases[2 * b + i]);
        let change = (state[i] * weights[3 * b + i] + biases[3 * b + i]).tanh();
        state[b + i] = state[b + i] * forget + input * change;
        state[i] = output * state[b + i].tanh();
        signal[i] = state[i];
    }
}

#[differentiable]
fn predict(main: &[f64], extra: &[f64], state: &mut [f64], character: &[f64], signal: &mut [f64]) {
    let b = signal.len();
    for i in 0..b {
        signal[i] = character[i] * extra[i];
    }
    for j in 0..state.len() / (2 * b) {
        let parameters = &main[8 * b * j..8 * b * (j + 1)];
        layer(&parameters[..4 * b], &parameters[4 * b..], &mut state[2 * b * j..2 * b * (j + 1)], signal);
    }
    for i in 0..b {
        signal[i] = signal[i] * extra[b + i] + extra[2 * b + i];
    }
}

#[differentiable]
fn log_likelihood(prediction: &[f64], character: &[f64]) -> f64 {
    let mut sum = 2.0_f64;
    for i in 0..prediction.len() {
        sum += prediction[i].exp();
    }
    let normaliser = sum.ln();
    let mut total = 0.0;
    for i in 0..prediction.len() {
        total += character[i] * (prediction[i] - normaliser);
    }
    total
}

#[differentiable(wrt(main, extra))]
pub fn loss(main: &[f64], extra: &[f64], data: &Lstm) -> f64 {
    let b = data.b;
    let steps = data.sequence.len() / b - 1;
    let mut state = data.state.clone();
    let mut prediction = vec![0.0; b];
    let mut total = 0.0;
    for t in 0..steps {
        predict(main, extra, &mut state, &data.sequence[t * b..(t + 1) * b], &mut prediction);
        total += log_likelihood(&prediction, &data.sequence[(t + 1) * b..(t + 2) * b]);
    }
    -total / (b * steps) as f64
}

impl Lstm {
    /// Random bits stand for the text.
    pub fn new(layers: usize, length: usize, b: usize) -> Self {
        let mut random = Random::new(2);
        let sequence = random.uniform(length * b).into_iter().map(f64::round).collect();
        Self { b, state: random.uniform(2 * layers * b), sequence }
    }
}

/// What the hand-written gradient keeps of one unit at one step.
struct Unit {
    signal: f64,
    hidden: f64,
    cell: f64,
    /// Forget, input, output and change.
    gates: [f64; 4],
    squashed: f64,
}

/// `main` and `extra`.
type Parameters = (Vec<f64>, Vec<f64>);

impl Workload for Lstm {
    type Point = Parameters;

    fn point(&self) -> Parameters {
        let mut random = Random::new(1);
        (random.uniform(4 * self.state.len()), random.uniform(3 * self.b))
    }

    fn plain(&self, (main, extra): &Parameters) -> f64 {
        loss(main, extra, self)
    }

    fn gradient(&self, (main, extra): &Parameters) -> (f64, Parameters) {
        value_and_gradient!(loss, main, extra, self)
    }

    fn jvp(&self, (main, extra): &Parameters, direction: &Parameters) -> (f64, f64) {
        jvp!(loss, main => direction.0.clone(), extra => direction.1.clone(), self)
    }

    fn hand(&self, (main, extra): &Parameters) -> (f64, Parameters) {
        let b = self.b;
        let (steps, width) = (self.sequence.len() / b - 1, self.state.len() / 2);
        let scale = -1.0 / (b * steps) as f64;
        let (mut d_main, mut d_extra) = (vec![0.0; main.len()], vec![0.0; extra.len()]);
        let (mut state, mut signal, mut exponentials) = (self.state.clone(), vec![0.0; b], vec![0.0; b]);
        let mut units = Vec::with_capacity(steps * width);
        let mut d_signals = Vec::with_capacity(steps * b);

        let mut total = 0.0;
        for t in 0..steps {
            let (character, next) = self.sequence[t * b..][..2 * b].split_at(b);
            for i in 0..b {
                signal[i] = character[i] * extra[i];
            }
            for (parameters, state) in main.chunks_exact(8 * b).zip(state.chunks_exact_mut(2 * b)) {
                for i in 0..b {
                    let (hidden, cell) = (state[i], state[b + i]);
                    let affine =
                        |gate: usize, x: f64| x * parameters[gate * b + i] + parameters[(4 + gate) * b + i];
                    let (forget, input) = (sigmoid(affine(0, signal[i])), sigmoid(affine(1, hidden)));
                    let (output, change) = (sigmoid(affine(2, signal[i])), affine(3, hidden).tanh());
                    state[b + i] = cell * forget + input * change;
                    let (gates, squashed) = ([forget, input, output, change], state[b + i].tanh());
                    units.push(Unit { signal: signal[i], hidden, cell, gates, squashed });
                    state[i] = output * squashed;
                    signal[i] = state[i];
                }
            }
            // The output layer is pulled back at once.
            let (mut sum, mut ones) = (2.0, 0.0);
            for i in 0..b {
                let prediction = signal[i] * extra[b + i] + extra[2 * b + i];
                exponentials[i] = prediction.exp();
                sum += exponentials[i];
                ones += next[i];
                total += next[i] * prediction;
            }
            total -= ones * sum.ln();
            for i in 0..b {
                let d_prediction = scale * (next[i] - ones / sum * exponentials[i]);
                d_extra[b + i] += d_prediction * signal[i];
                d_extra[2 * b + i] += d_prediction;
                d_signals.push(d_prediction * extra[b + i]);
            }
        }

        let mut d_state = vec![0.0; state.len()];
        for (t, d_signal) in d_signals.chunks_exact_mut(b).enumerate().rev() {
            for (j, units) in units[t * width..][..width].chunks_exact(b).enumerate().rev() {
                let (weights, d_state) = (&main[8 * b * j..][..4 * b], &mut d_state[2 * b * j..][..2 * b]);
                let (d_weights, d_biases) = d_main[8 * b * j..][..8 * b].split_at_mut(4 * b);
                for (i, unit) in units.iter().enumerate() {
                    let [forget, input, output, change] = unit.gates;
                    let d_hidden = d_state[i] + d_signal[i];
                    let d_cell = d_state[b + i] + d_hidden * output * (1.0 - unit.squashed * unit.squashed);
                    let mut through = |gate: usize, x: f64, adjoint: f64| {
                        d_weights[gate * b + i] += adjoint * x;
                        d_biases[gate * b + i] += adjoint;
                        adjoint * weights[gate * b + i]
                    };
                    d_signal[i] = through(0, unit.signal, d_cell * unit.cell * forget * (1.0 - forget))
                        + through(2, unit.signal, d_hidden * unit.squashed * output * (1.0 - output));
                    d_state[i] = through(1, unit.hidden, d_cell * change * input * (1.0 - input))
                        + through(3, unit.hidden, d_cell * input * (1.0 - change * change));
                    d_state[b + i] = d_cell * forget;
                }
            }
            for i in 0..b {
                d_extra[i] += d_signal[i] * self.sequence[t * b + i];
            }
        }
        (scale * total, (d_main, d_extra))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, assert_hand_matches_differences};

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Lstm::new(2, 6, 3));
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Lstm::new(2, 6, 3)).build().check().unwrap();
    }
}
