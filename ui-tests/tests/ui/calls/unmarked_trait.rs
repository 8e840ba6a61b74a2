use autodiff_runtime::prelude::*;

trait Shape {
    fn area(&self, scale: f64) -> f64;
}

#[derive(Differentiable)]
struct Square(f64);

#[differentiable]
impl Shape for Square {
    fn area(&self, scale: f64) -> f64 {
        self.0 * self.0 * scale
    }
}

fn main() {}
