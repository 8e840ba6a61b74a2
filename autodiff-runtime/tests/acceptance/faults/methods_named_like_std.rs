//! A type's own `len`, `max`, `sin`, `map` and `sum` mean what the type says, not what the standard library's do.

use autodiff_runtime::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct V2 {
    x: f64,
    y: f64,
}

#[differentiable]
impl V2 {
    fn len(self) -> f64 {
        self.x.hypot(self.y)
    }
    fn sin(self) -> f64 {
        self.y / self.len()
    }
    fn max(self) -> f64 {
        self.x.max(self.y)
    }
    fn map(self, f: impl Fn(f64) -> f64) -> V2 {
        V2 { x: f(self.x), y: 2.0 * f(self.y) }
    }
    fn sum(self) -> f64 {
        self.x - self.y
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let v = V2 { x: p[0], y: p[1] };
    v.len() + v.sin() * v.max() + v.map(|c| c * c).sum()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[3.0, 4.0]);
}
