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

fn main() {}
