use autodiff_runtime::prelude::*;
use std::sync::Mutex;

#[differentiable]
fn counted(x: f64) -> f64 {
    static CALLS: Mutex<usize> = Mutex::new(0);
    *CALLS.lock().unwrap() += 1;
    x * x
}

static TOTAL: Mutex<f64> = Mutex::new(0.0);
static mut LAST: f64 = 0.0;

#[differentiable]
fn locked(x: f64) -> f64 {
    *TOTAL.lock().unwrap() += x * x;
    let square = *TOTAL.lock().unwrap();
    square * x
}

#[differentiable]
fn mutable(x: f64) -> f64 {
    unsafe { LAST = x * x };
    unsafe { LAST * x }
}

fn main() {}
