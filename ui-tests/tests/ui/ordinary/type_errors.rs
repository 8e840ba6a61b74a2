use autodiff_runtime::prelude::*;

#[differentiable]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn wrong_annotation(x: f64) -> f64 {
    let y: f32 = x * x;
    y as f64
}

#[differentiable]
fn wrong_result(x: f32) -> f64 {
    x * x
}

#[differentiable]
fn wrong_argument(x: f32) -> f64 {
    square(x)
}

#[differentiable]
fn unknown_method(x: f64) -> f64 {
    x.sine()
}

#[differentiable]
fn unknown_field(pair: (f64, f64)) -> f64 {
    pair.2
}

fn main() {}
