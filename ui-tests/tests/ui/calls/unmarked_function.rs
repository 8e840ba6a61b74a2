use autodiff_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn cube(x: f64) -> f64 {
    square(x) * x
}

fn main() {
    let _ = gradient!(cube, 2.0);
    let _ = gradient!(square, 2.0);
}
