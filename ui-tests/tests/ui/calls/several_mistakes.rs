use autodiff_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

fn halve(x: f64) -> f64 {
    x / 2.0
}

#[differentiable]
fn polynomial(x: f64) -> f64 {
    let quadratic = square(x);
    let linear = halve(x);
    quadratic + linear
}

fn main() {}
