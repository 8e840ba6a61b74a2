use autodiff_runtime::prelude::*;

#[differentiable]
fn total(values: Vec<f64>) -> f64 {
    values.iter().sum()
}

#[differentiable]
fn moved(values: Vec<f64>) -> f64 {
    let sum = total(values);
    sum * values[0]
}

#[differentiable]
fn immutable(x: f64) -> f64 {
    let y = x;
    y = y * x;
    y
}

#[differentiable]
fn aliased(mut values: Vec<f64>) -> f64 {
    let first = &values[0];
    values.push(1.0);
    *first
}

fn main() {}
