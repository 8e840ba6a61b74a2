use autodiff_runtime::prelude::*;
use std::cell::Cell;

#[differentiable]
fn captured(x: f64) -> f64 {
    let offset = Cell::new(2.0);
    offset.update(|old| old - x);
    x / offset.get()
}

#[differentiable]
fn alternating(x: f64) -> f64 {
    thread_local!(static SIGN: std::cell::Cell<f64> = const { std::cell::Cell::new(1.0) });
    x * SIGN.replace(-SIGN.get())
}

fn main() {}
