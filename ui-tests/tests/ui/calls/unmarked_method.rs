use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
}

impl Spring {
    fn new(stiffness: f64) -> Self {
        Self { stiffness }
    }

    fn force(&self, stretch: f64) -> f64 {
        -self.stiffness * stretch
    }
}

#[differentiable]
fn by_method(spring: &Spring, x: f64) -> f64 {
    spring.force(x)
}

#[differentiable]
fn by_path(k: f64) -> f64 {
    Spring::new(k).stiffness
}

fn main() {}
