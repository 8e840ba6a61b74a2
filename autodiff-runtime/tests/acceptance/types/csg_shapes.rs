//! Soft silhouette area of a solid-geometry tree of trait objects.

use autodiff_runtime::prelude::*;

#[differentiable]
trait Shape {
    fn distance(&self, x: f64, y: f64) -> f64;

    fn coverage(&self, x: f64, y: f64) -> f64 {
        0.5 - 0.5 * (4.0 * self.distance(x, y)).tanh()
    }
}

#[derive(Differentiable)]
struct Disc {
    radius: f64,
}

#[differentiable]
impl Shape for Disc {
    fn distance(&self, x: f64, y: f64) -> f64 {
        x.hypot(y) - self.radius
    }
}

#[derive(Differentiable)]
struct Moved<S> {
    inner: S,
    by: [f64; 2],
}

#[differentiable]
impl<S: Shape> Shape for Moved<S> {
    fn distance(&self, x: f64, y: f64) -> f64 {
        self.inner.distance(x - self.by[0], y - self.by[1])
    }
}

#[derive(Differentiable)]
struct Difference(Box<dyn Shape>, Box<dyn Shape>);

#[differentiable]
impl Shape for Difference {
    fn distance(&self, x: f64, y: f64) -> f64 {
        self.0.distance(x, y).max(-self.1.distance(x, y))
    }
}

#[differentiable]
fn area(shape: &dyn Shape) -> f64 {
    let mut sum = 0.0;
    for i in -3..3 {
        for j in -3..3 {
            sum += shape.coverage(0.5 * i as f64 + 0.25, 0.5 * j as f64 + 0.25);
        }
    }
    0.25 * sum
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (inner, by) = (Disc { radius: p[1] }, [p[2], p[3]]);
    let hole = Moved { inner, by };
    area(&Difference(Box::new(Disc { radius: p[0] }), Box::new(hole)))
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.2, 0.45, 0.7, 0.3]);
}
