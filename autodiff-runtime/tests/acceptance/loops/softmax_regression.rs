//! Cross-entropy of a multinomial logistic model with weight decay.

use autodiff_runtime::prelude::*;

const CLASSES: usize = 3;
static FEATURES: [[f64; 2]; 4] = [[1.0, -0.5], [0.2, 1.4], [-1.1, 0.3], [0.8, 0.9]];
static LABELS: [usize; 4] = [0, 2, 1, 0];

#[differentiable]
fn log_softmax(z: &mut [f64]) {
    let mut largest = f64::NEG_INFINITY;
    for i in 0..z.len() {
        if z[i] > largest {
            largest = z[i];
        }
    }
    let mut sum = 0.0_f64;
    for i in 0..z.len() {
        z[i] -= largest;
        sum += z[i].exp();
    }
    for i in 0..z.len() {
        z[i] -= sum.ln();
    }
}

#[differentiable(wrt(w))]
fn loss(w: &[f64], xs: &[[f64; 2]], labels: &[usize], decay: f64) -> f64 {
    let mut logits = vec![0.0; xs.len() * CLASSES];
    let mut total = 0.0;
    for n in 0..xs.len() {
        let row = &mut logits[n * CLASSES..(n + 1) * CLASSES];
        for c in 0..CLASSES {
            let w = &w[3 * c..3 * c + 3];
            row[c] = w[0] * xs[n][0] + w[1] * xs[n][1] + w[2];
        }
        log_softmax(row);
        total -= row[labels[n]];
    }
    total /= xs.len() as f64;
    for i in 0..w.len() {
        total += decay * w[i] * w[i];
    }
    total
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    loss(p, &FEATURES, &LABELS, 1e-2)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.3, -0.2, 0.1, -0.5, 0.4, 0.2, 0.6, 0.7, -0.3]);
}
