use autodiff_runtime::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[derivative(square)]
fn no_original(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (square(x), move |v| 2.0 * x * v)
}

#[derivative(of = square)]
fn no_closure(x: f64) -> f64 {
    2.0 * x
}

fn main() {}
