use autodiff_runtime::prelude::*;

#[differentiable(wrt(x))]
fn scale(x: f64, factor: f64) -> f64 {
    x * factor
}

#[differentiable]
fn cube(x: f64) -> f64 {
    scale(x, x * x)
}

#[derive(Differentiable)]
struct Gain(f64);

#[differentiable]
impl Gain {
    #[differentiable(wrt(self))]
    fn scale(&self, factor: f64) -> f64 {
        self.0 * factor
    }

    #[differentiable]
    fn cube(&self, x: f64) -> f64 {
        self.scale(x * x)
    }
}

fn main() {
    let _ = jvp!(scale, 1.0 => 1.0, 2.0 => 1.0);
}
