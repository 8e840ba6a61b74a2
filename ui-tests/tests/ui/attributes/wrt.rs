use autodiff_runtime::prelude::*;

#[differentiable(wrt(weigth))]
fn unknown(weight: f64, x: f64) -> f64 {
    weight * x
}

#[differentiable(wrt(x, x))]
fn repeated(x: f64) -> f64 {
    x * x
}

#[differentiable(wrt(y, x))]
fn out_of_order(x: f64, y: f64) -> f64 {
    x * y
}

#[differentiable(wrt(x, n))]
fn discrete(x: f64, n: i32) -> f64 {
    x.powi(n)
}

#[differentiable(wrt(x))]
fn both_ways(x: f64, #[no_derivative] y: f64) -> f64 {
    x * y
}

#[differentiable(wrt = x)]
fn malformed(x: f64) -> f64 {
    x
}

#[differentiable(respect(x))]
fn unknown_option(x: f64) -> f64 {
    x
}

// Callers have made no mistake, and hear of none.
#[differentiable]
fn caller(x: f64) -> f64 {
    unknown(x, 1.0) + repeated(x) + out_of_order(x, x) + discrete(x, 2) + malformed(x)
}

fn main() {
    let _: f64 = gradient!(caller, 1.0);
}
