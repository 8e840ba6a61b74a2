use autodiff_runtime::prelude::*;

#[differentiable]
fn coerced(x: f64) -> f64 {
    let mut square = 0.0;
    let pointer: *mut f64 = &mut square;
    unsafe { *pointer = x * x };
    square * x
}

#[differentiable]
fn cast(x: f64) -> f64 {
    let pointer = &x as *const f64;
    unsafe { *pointer * x }
}

#[differentiable]
fn of_slice(values: &[f64]) -> f64 {
    unsafe { *values.as_ptr() }
}

#[differentiable]
fn by_its_address(x: f64) -> f64 {
    let address = &x as *const f64 as usize;
    unsafe { *(address as *const f64) }
}

fn main() {}
