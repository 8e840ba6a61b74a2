use autodiff_runtime::prelude::*;

trait Currency {}

#[derive(Differentiable)]
struct Loan<C>(f64, C);

#[differentiable]
trait Owed {
    fn interest(&self) -> f64;
}

#[differentiable]
impl<C: Currency + Differentiable> Owed for Loan<C> {
    fn interest(&self) -> f64 {
        0.05 * self.0
    }
}

impl<C: Currency> Loan<C> {
    fn interest(&self) -> f64 {
        self.0.sqrt()
    }
}

#[differentiable]
fn due<C: Currency + Differentiable>(loan: &Loan<C>) -> f64 {
    loan.interest()
}

fn main() {}
