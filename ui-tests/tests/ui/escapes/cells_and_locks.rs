use autodiff_runtime::prelude::*;
use std::cell::{Cell, RefCell};
use std::sync::Mutex;

#[differentiable]
fn cell(x: f64) -> f64 {
    let memo = Cell::new(0.0);
    memo.set(x * x);
    memo.get() * x
}

#[differentiable]
fn ref_cell(x: f64) -> f64 {
    let memo = RefCell::new(x * x);
    memo.into_inner() * x
}

#[differentiable]
fn lock(x: f64) -> f64 {
    let memo = Mutex::new(x * x);
    memo.into_inner().unwrap() * x
}

fn main() {}
