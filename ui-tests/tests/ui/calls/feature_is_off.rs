use arrayvec::ArrayVec;
use autodiff_runtime::prelude::*;

#[differentiable]
fn by_type(x: f64) -> f64 {
    let mut powers = ArrayVec::<f64, 2>::new();
    powers.push(x);
    powers.push(x * x);
    powers[0] + powers.iter().sum::<f64>()
}

#[differentiable]
fn by_function(x: f64) -> f64 {
    libm::erf(x)
}

/// Constants need no feature.
#[differentiable]
fn scaled(x: f64) -> f64 {
    let mut weights = ArrayVec::<f64, 2>::new();
    weights.push(libm::erf(1.0));
    weights[0] * x + weights.iter().map(|weight| weight * x).sum::<f64>()
}

fn main() {}
