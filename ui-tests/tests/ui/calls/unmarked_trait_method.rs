use autodiff_runtime::prelude::*;

trait Summary {
    fn mean(&self) -> f64;
}

impl Summary for [f64] {
    fn mean(&self) -> f64 {
        self.iter().sum::<f64>() / self.len() as f64
    }
}

trait Fold {
    fn folded(self) -> Self;
}

#[differentiable]
fn of_a_slice(sample: &[f64]) -> f64 {
    sample.mean()
}

#[differentiable]
fn of_a_parameter<T: Fold>(x: T) -> T {
    x.folded()
}

fn main() {}
