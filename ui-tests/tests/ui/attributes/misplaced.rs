use autodiff_runtime::prelude::*;

#[differentiable]
struct Point {
    x: f64,
}

#[differentiable(wrt(self))]
impl Point {
    fn norm(&self) -> f64 {
        self.x.abs()
    }
}

fn main() {}
