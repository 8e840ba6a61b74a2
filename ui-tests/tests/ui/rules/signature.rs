use autodiff_runtime::prelude::*;

fn softplus(x: f64) -> f64 {
    x.exp().ln_1p()
}

fn halve(x: f64) -> f64 {
    x / 2.0
}

#[derivative(of = softplus)]
fn wrong_arguments(x: f64, y: f64) -> (f64, impl Fn(f64) -> (f64, f64)) {
    (softplus(x), move |v| (v, v * y))
}

#[derivative(of = halve)]
fn wrong_result(x: f64) -> (f32, impl Fn(f32) -> f64) {
    (halve(x) as f32, |v| f64::from(v) / 2.0)
}

fn main() {}
