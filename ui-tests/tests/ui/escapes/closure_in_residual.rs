use autodiff_runtime::{at_root, prelude::*};

#[differentiable]
fn root_of(excess: impl Fn(f64) -> f64, found: f64) -> f64 {
    at_root(found, |x| excess(*x))
}

fn main() {}
