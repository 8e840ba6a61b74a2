use autodiff_runtime::prelude::*;
use std::ops::Add;

#[derive(Differentiable)]
struct Weights<T> {
    values: Vec<T>,
    bias: f64,
}

#[differentiable]
impl<T: Scalar> Weights<T> {
    fn narrow(&self) -> f32 {
        self.bias * self.bias
    }

    fn take(&self) -> Vec<T> {
        self.values
    }
}

#[differentiable]
trait Layer {
    fn apply(&self, x: f64) -> f64;
}

#[differentiable]
impl Layer for Weights<f64> {
    fn apply(&self, x: f64) -> f64 {
        self.offset() + x
    }
}

#[differentiable]
impl Add for Weights<f64> {
    type Output = f64;
    fn add(self, other: Self) -> Self::Output {
        self.bias + other.values
    }
}

autodiff_runtime::differentiable_entries!(Weights::narrow, Weights::take);

fn main() {}
