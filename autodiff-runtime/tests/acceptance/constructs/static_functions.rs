//! Functions of a trait that have no receiver.

use autodiff_runtime::prelude::*;

#[differentiable]
trait Link {
    fn forward(x: f64) -> f64;
    fn twice(x: f64) -> f64 {
        Self::forward(Self::forward(x))
    }
    fn gain(&self) -> f64;
    fn apply(&self, x: f64) -> f64 {
        self.gain() * Self::twice(x)
    }
}

#[derive(Differentiable)]
struct Sine(f64);

#[differentiable]
impl Link for Sine {
    fn forward(x: f64) -> f64 {
        x.sin()
    }
    fn gain(&self) -> f64 {
        self.0
    }
}

#[differentiable]
trait Source {
    fn level(&self) -> f64;
    fn squared(x: f64) -> f64
    where
        Self: Sized,
    {
        x * x
    }
}

#[differentiable]
impl Source for Sine {
    fn level(&self) -> f64 {
        Self::squared(self.0)
    }
}

#[differentiable]
fn through<L: Link>(link: &L, x: f64) -> f64 {
    link.apply(x) + L::twice(x)
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let source: &dyn Source = &Sine(p[1]);
    through(&Sine(p[0]), p[1]) + source.level()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.7, 1.3]);
}
