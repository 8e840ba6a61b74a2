use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Sink<'a>(&'a mut f64);

#[differentiable]
impl std::ops::Add<f64> for Sink<'_> {
    type Output = f64;
    fn add(self, amount: f64) -> f64 {
        *self.0 += amount;
        amount
    }
}

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

#[differentiable]
fn through_a_macro(x: f64, mut y: f64) -> f64 {
    if Sink(&mut y) + same!(x) > 0.0 { y } else { -y }
}

#[differentiable]
fn through_bits(x: f64, mut y: f64) -> f64 {
    if Sink(&mut y) + x.to_bits() as f64 > 0.0 { y } else { -y }
}

fn main() {}
