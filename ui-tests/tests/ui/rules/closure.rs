use autodiff_runtime::prelude::*;

fn product(x: f64, y: f64) -> f64 {
    x * y
}

#[derivative(of = product)]
fn one_tangent_for_two(x: f64, y: f64) -> (f64, impl Fn(f64) -> f64) {
    (product(x, y), move |v| v * y)
}

fn main() {}
