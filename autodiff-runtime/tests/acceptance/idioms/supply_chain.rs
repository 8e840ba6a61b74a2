//! Cost of an inventory policy whose orders arrive through a delay queue.

use autodiff_runtime::prelude::*;
use std::collections::VecDeque;

const DEMAND: [f64; 10] = [4.0, 4.5, 7.0, 8.0, 6.5, 3.0, 2.5, 5.0, 6.0, 4.0];

#[derive(Differentiable)]
struct Warehouse {
    stock: f64,
    in_transit: VecDeque<f64>,
}

#[differentiable]
impl Warehouse {
    fn week(&mut self, demand: f64, policy: &mut impl FnMut(f64, f64) -> f64) -> f64 {
        if let Some(delivery) = self.in_transit.pop_front() {
            self.stock += delivery;
        }
        self.stock -= demand;
        let position = self.stock + self.in_transit.iter().sum::<f64>();
        self.in_transit.push_back(policy(demand, position));
        match self.stock {
            s if s < 0.0 => -2.0 * s,
            s => 0.5 * s,
        }
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut warehouse = Warehouse { stock: 6.0, in_transit: VecDeque::from([p[3]; 2]) };
    let mut forecast = p[3];
    let mut policy = |demand: f64, position: f64| {
        forecast += p[2] * (demand - forecast);
        (forecast + p[1] * (p[0] - position)).max(0.0)
    };
    DEMAND.iter().map(|&d| warehouse.week(d, &mut policy)).sum()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[12.0, 0.4, 0.3, 3.5]);
}
