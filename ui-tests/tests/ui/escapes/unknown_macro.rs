use autodiff_runtime::prelude::*;

macro_rules! square {
    ($value:expr) => {
        $value * $value
    };
}

#[differentiable]
fn cube(x: f64) -> f64 {
    square!(x) * x
}

#[differentiable]
fn nested(x: f64) -> f64 {
    x * gradient!(|y: f64| x * y, 1.0)
}

fn main() {}
