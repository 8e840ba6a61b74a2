use autodiff_runtime::prelude::*;

#[differentiable]
fn count(n: usize, name: &str) -> f64 {
    (n + name.len()) as f64
}

#[differentiable(wrt())]
fn empty(x: f64) -> f64 {
    x
}

fn main() {}
