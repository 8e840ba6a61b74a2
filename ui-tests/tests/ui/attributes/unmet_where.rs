use autodiff_runtime::prelude::*;

#[differentiable(where T: Scalar)]
fn first<T: Copy>(values: &[T]) -> T {
    values[0]
}

#[differentiable]
fn sum_of_first(pairs: &[(f64, f64)]) -> f64 {
    let (a, b) = first(pairs);
    a + b
}

fn main() {}
