use autodiff_runtime::prelude::*;

#[differentiable]
async fn square(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn deferred(x: f64) -> f64 {
    let _later = async move { x * x };
    x
}

fn main() {}
