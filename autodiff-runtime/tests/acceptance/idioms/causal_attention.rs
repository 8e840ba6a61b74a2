//! One head of causal self-attention followed by RMS normalisation.

use autodiff_runtime::prelude::*;

const DIM: usize = 2;
const TOKENS: [f64; 8] = [1.0, 0.2, -0.5, 1.3, 0.7, -0.9, -1.2, 0.4];

#[differentiable]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b.iter()).map(|(&x, &y)| x * y).sum()
}

#[differentiable]
fn softmax(scores: &mut [f64]) {
    let max = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|s| *s = (*s - max).exp());
    let total: f64 = scores.iter().sum();
    for s in scores {
        *s /= total;
    }
}

#[differentiable]
fn project(weights: &[f64], tokens: &[f64]) -> Vec<f64> {
    tokens
        .chunks_exact(DIM)
        .flat_map(|token| weights.chunks_exact(DIM).map(move |row| dot(row, token)))
        .collect()
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (wq, rest) = p.split_at(DIM * DIM);
    let (wk, wv) = rest.split_at(DIM * DIM);
    let [q, k, v] = [wq, wk, wv].map(|w| project(w, &TOKENS));
    let mut out = TOKENS.to_vec();
    for (t, (query, row)) in q.chunks(DIM).zip(out.chunks_mut(DIM)).enumerate() {
        let mut scores: Vec<_> =
            k.chunks(DIM).take(t + 1).map(|key| dot(query, key) / (DIM as f64).sqrt()).collect();
        softmax(&mut scores);
        for (weight, value) in scores.iter().zip(v.chunks(DIM)) {
            for (o, x) in row.iter_mut().zip(value) {
                *o += weight * x;
            }
        }
        let rms = (dot(row, row) / DIM as f64 + 1e-6).sqrt();
        row.iter_mut().for_each(|o| *o /= rms);
    }
    out.iter().step_by(DIM).sum()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.5, -0.3, 0.8, 0.2, -0.6, 0.9, 0.4, 0.7, 0.3, -0.5, 1.1, 0.6]);
}
