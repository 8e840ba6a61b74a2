//! Binary cross-entropy of a padded 1-D convolution, max pooling and a linear head.

use autodiff_runtime::prelude::*;

const SIGNAL: [i16; 8] = [120, -340, 560, 80, -710, 430, 250, -90];

#[differentiable]
fn activate(x: f64, kind: u8) -> f64 {
    match kind {
        0 => x,
        1 if x < 0.0 => 0.1 * x,
        1 => x,
        2 => x.tanh(),
        other => panic!("unknown activation {other}"),
    }
}

#[differentiable(wrt(kernel, bias))]
fn conv_same(input: &[f64], kernel: &[f64], bias: f64) -> Vec<f64> {
    let pad = (kernel.len() / 2) as isize;
    let mut out = vec![bias; input.len()];
    for i in 0..input.len() {
        for k in 0..kernel.len() {
            let j = (i + k) as isize - pad;
            if j < 0 || j >= input.len() as isize {
                continue;
            }
            out[i] += kernel[k] * input[j as usize];
        }
        out[i] = activate(out[i], 1);
    }
    out
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut input = [0.0; SIGNAL.len()];
    for i in 0..SIGNAL.len() {
        input[i] = SIGNAL[i] as f64 / 512.0;
    }
    let features = conv_same(&input, &p[0..3], p[3]);
    let head = &p[4..];
    let mut logit = 0.0;
    for i in (0..features.len()).step_by(2) {
        logit += head[i / 2] * activate(features[i].max(features[i + 1]), 2);
    }
    (-logit).exp().ln_1p()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.5, -0.8, 0.3, 0.1, 0.7, -0.4, 0.9, 0.2]);
}
