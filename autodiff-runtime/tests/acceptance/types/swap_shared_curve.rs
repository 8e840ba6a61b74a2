//! Bucketed rate risk of swaps that share one discount curve through Rc.

use autodiff_runtime::prelude::*;
use std::rc::Rc;

#[derive(Differentiable)]
struct Curve {
    #[no_derivative]
    tenors: Vec<f64>,
    zeros: Vec<f64>,
}

#[differentiable]
impl Curve {
    #[differentiable(wrt(self))]
    fn discount(&self, t: f64) -> f64 {
        let Curve { tenors, zeros } = self;
        let mut i = 1;
        while i + 1 < tenors.len() && tenors[i] < t {
            i += 1;
        }
        let w = (t - tenors[i - 1]) / (tenors[i] - tenors[i - 1]);
        (-t * ((1.0 - w) * zeros[i - 1] + w * zeros[i])).exp()
    }
}

#[derive(Clone, Differentiable)]
struct Swap {
    curve: Rc<Curve>,
    fixed_rate: f64,
    years: u32,
    payer: bool,
}

#[differentiable]
impl Swap {
    fn value(&self) -> f64 {
        let mut annuity = 0.0;
        for year in 1..=self.years {
            annuity += self.curve.discount(year as f64);
        }
        let value = 1.0 - self.curve.discount(self.years as f64) - self.fixed_rate * annuity;
        if self.payer { value } else { -value }
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let curve = Rc::new(Curve { tenors: vec![0.5, 2.0, 5.0, 10.0], zeros: p[..4].to_vec() });
    let long = Swap { curve: Rc::clone(&curve), fixed_rate: p[4], years: 7, payer: true };
    let hedge = Swap { years: 3, payer: false, ..long.clone() };
    long.value() + 1.5 * hedge.value() + curve.discount(0.75)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.031, 0.034, 0.036, 0.039, 0.035]);
}
