//! Objects of a marked trait whose supertrait is marked too.

use autodiff_runtime::prelude::*;

#[differentiable]
trait Priced {
    fn price(&self, rate: f64) -> f64;
}

#[differentiable]
trait Holding: Priced {
    fn value(&self, rate: f64) -> f64 {
        2.0 * self.price(rate)
    }
}

#[derive(Differentiable)]
struct Bond(f64);

#[differentiable]
impl Priced for Bond {
    fn price(&self, rate: f64) -> f64 {
        self.0 * rate * rate
    }
}

#[differentiable]
impl Holding for Bond {}

#[differentiable]
fn portfolio(face: f64, rate: f64) -> f64 {
    let holding: Box<dyn Holding> = Box::new(Bond(face));
    holding.value(rate) + holding.price(1.0)
}

#[test]
fn has_its_derivatives() {
    // 2 f r^2 + f.
    assert_eq!(value_and_gradient!(portfolio, 5.0, 3.0), (95.0, (19.0, 60.0)));
}
