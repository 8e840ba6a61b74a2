use autodiff_runtime::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Angle(f64);

#[differentiable]
impl Angle {
    fn chord(&self) -> f64 {
        2.0 * (self.0 / 2.0).sin()
    }
}

trait Roughly {
    fn chord(self) -> f64;
}

impl Roughly for Angle {
    fn chord(self) -> f64 {
        self.0
    }
}

#[differentiable]
fn by_value_comes_first(angle: Angle) -> f64 {
    angle.chord()
}

#[derive(Differentiable)]
struct Halvings(f64, i32);

#[differentiable]
impl Iterator for Halvings {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        self.0 /= 2.0;
        self.1 -= 1;
        if self.1 < 0 { None } else { Some(self.0) }
    }

    fn last(self) -> Option<f64> {
        Some(0.0)
    }
}

impl Halvings {
    fn product(self) -> f64 {
        self.0 * self.0
    }
}

#[differentiable]
fn overridden(x: f64) -> f64 {
    Halvings(x, 3).last().unwrap()
}

#[differentiable]
fn hidden(x: f64) -> f64 {
    Halvings(x, 3).product()
}

fn main() {}
