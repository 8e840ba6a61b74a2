//! Log-likelihood of a DNA string under a two-state hidden Markov model.

use autodiff_runtime::prelude::*;

const STATES: usize = 2;
const SYMBOLS: usize = 4;

fn symbol(base: u8) -> usize {
    match base {
        b'A' => 0,
        b'C' => 1,
        b'G' => 2,
        b'T' | b'U' => 3,
        _ => unreachable!("not a nucleotide"),
    }
}

#[differentiable]
fn normalise(row: &mut [f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..row.len() {
        total += row[i];
    }
    for i in 0..row.len() {
        row[i] /= total;
    }
    total
}

#[differentiable]
fn stochastic_matrix(logits: &[f64], cols: usize) -> Vec<f64> {
    let mut m = logits.to_vec();
    for i in 0..m.len() {
        m[i] = m[i].exp();
    }
    for start in (0..m.len()).step_by(cols) {
        normalise(&mut m[start..start + cols]);
    }
    m
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let transition = stochastic_matrix(&p[..STATES * STATES], STATES);
    let emission = stochastic_matrix(&p[STATES * STATES..], SYMBOLS);
    let sequence = b"GGCACTGAATTA";
    let mut alpha = vec![1.0 / STATES as f64; STATES];
    let mut log_likelihood = 0.0;
    for t in 0..sequence.len() {
        let mut next = vec![0.0; STATES];
        for j in 0..STATES {
            for i in 0..STATES {
                next[j] += alpha[i] * transition[i * STATES + j];
            }
            next[j] *= emission[j * SYMBOLS + symbol(sequence[t])];
        }
        log_likelihood += normalise(&mut next).ln();
        alpha = next;
    }
    log_likelihood
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.9, -0.4, -0.2, 0.6, 0.5, -0.3, -0.6, 0.4, -0.7, 0.8, 0.3, -0.1]);
}
