//! Negative log-likelihood of a one-dimensional Gaussian mixture.

use autodiff_runtime::prelude::*;
use std::f64::consts::TAU;

const DATA: &[f64] = &[-1.4, -0.8, -0.3, 0.9, 1.7, f64::NAN, 2.2, 3.4];

#[derive(Clone, Debug, Differentiable)]
struct Component {
    log_weight: f64,
    mean: f64,
    log_sd: f64,
}

#[differentiable]
impl Component {
    fn log_density(&self, x: f64) -> f64 {
        let z = (x - self.mean) * (-self.log_sd).exp();
        self.log_weight - self.log_sd - 0.5 * (z * z + TAU.ln())
    }
}

#[differentiable]
fn log_sum_exp(terms: impl Iterator<Item = f64>) -> f64 {
    let terms: Vec<f64> = terms.collect();
    let Some(max) = terms.iter().cloned().reduce(f64::max) else {
        return f64::NEG_INFINITY;
    };
    let max = without_derivative(max);
    max + terms.iter().map(|t| (t - max).exp()).sum::<f64>().ln()
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut components = p
        .chunks(3)
        .map(|chunk| match *chunk {
            [log_weight, mean, log_sd] => Component { log_weight, mean, log_sd },
            _ => panic!("three parameters per component"),
        })
        .collect::<Vec<_>>();
    let normaliser = log_sum_exp(components.iter().map(|c| c.log_weight));
    for component in &mut components {
        component.log_weight -= normaliser;
    }
    -DATA
        .iter()
        .filter(|x| x.is_finite())
        .map(|&x| log_sum_exp(components.iter().map(|c| c.log_density(x))))
        .sum::<f64>()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.2, -1.0, -0.3, -0.4, 1.5, 0.1, 0.1, 3.0, -0.5]);
}
