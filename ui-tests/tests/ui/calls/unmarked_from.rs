use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Kelvin(f64);

impl From<f64> for Kelvin {
    fn from(celsius: f64) -> Self {
        Self(celsius + 273.15)
    }
}

#[differentiable]
fn absolute(celsius: f64) -> f64 {
    Kelvin::from(celsius).0
}

fn main() {}
