use autodiff_runtime::prelude::*;

#[differentiable]
fn unknown_variable(x: f64) -> f64 {
    x * factor
}

#[differentiable]
fn unknown_function(x: f64) -> f64 {
    sqaure(x)
}

fn main() {}
