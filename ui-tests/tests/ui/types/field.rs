use autodiff_runtime::prelude::*;

struct Label;

#[derive(Differentiable)]
struct Layer {
    weight: f64,
    label: Label,
}

#[differentiable]
fn apply(layer: &Layer, x: f64) -> f64 {
    layer.weight * x
}

fn main() {}
