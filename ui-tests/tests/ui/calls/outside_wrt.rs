use autodiff_runtime::prelude::*;

#[differentiable(wrt(x))]
fn scale(x: f64, factor: f64) -> f64 {
    x * factor
}

#[differentiable]
fn cube(x: f64) -> f64 {
    scale(x, x * x)
}

fn main() {
    let _ = jvp!(scale, 1.0 => 1.0, 2.0 => 1.0);
}
