use autodiff_runtime::prelude::*;

fn square(x: &mut f64) {
    *x *= *x;
}

#[derivative(of = square, differentiable)]
fn square_vjp(x: &mut f64) -> ((), impl Fn(f64) -> f64) {
    let slope = 2.0 * *x;
    (square(x), move |v| v * slope)
}

fn softplus(x: f64) -> f64 {
    x.exp().ln_1p()
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[derivative(of = softplus, differentiable)]
fn softplus_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    let slope = logistic(x);
    (softplus(x), move |v| v * slope)
}

fn main() {}
