//! The mean yield of bonds at given prices: Newton's method in a `while` loop.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;

const COUPON: f64 = 0.04;

/// The price of a bond that has so many years to run, and its slope in the rate.
#[differentiable]
fn price_and_slope(rate: f64, years: usize) -> (f64, f64) {
    let (factor, mut discount, mut price, mut slope) = (1.0 / (1.0 + rate), 1.0, 0.0, 0.0);
    for year in 1..=years {
        discount *= factor;
        let payment = if year == years { 1.0 + COUPON } else { COUPON };
        price += payment * discount;
        slope -= year as f64 * payment * discount * factor;
    }
    (price, slope)
}

#[differentiable]
fn yield_of(quoted: f64, years: usize) -> f64 {
    let (mut rate, mut step) = (COUPON, 1.0_f64);
    while step.abs() > 1e-12 {
        let (price, slope) = price_and_slope(rate, years);
        step = (price - quoted) / slope;
        rate -= step;
    }
    rate
}

fn years_of(bond: usize) -> usize {
    2 + bond % 19
}

#[differentiable]
fn mean_yield(prices: &[f64]) -> f64 {
    prices.iter().enumerate().map(|(bond, &price)| yield_of(price, years_of(bond))).sum::<f64>()
        / prices.len() as f64
}

pub struct Bonds {
    pub count: usize,
}

impl Workload for Bonds {
    type Point = Vec<f64>;

    fn point(&self) -> Vec<f64> {
        Random::new(1).uniform(self.count).iter().map(|noise| 0.85 + 0.2 * noise).collect()
    }

    fn plain(&self, at: &Vec<f64>) -> f64 {
        mean_yield(at)
    }

    fn gradient(&self, at: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(mean_yield, at)
    }

    fn jvp(&self, at: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(mean_yield, at => direction.clone())
    }

    /// It differentiates the equation that each yield solves, and not the steps.
    fn hand(&self, at: &Vec<f64>) -> (f64, Vec<f64>) {
        let (mut sum, count) = (0.0, at.len() as f64);
        let slope = |(bond, &price): (usize, &f64)| {
            let rate = yield_of(price, years_of(bond));
            sum += rate;
            1.0 / (count * price_and_slope(rate, years_of(bond)).1)
        };
        let gradient = at.iter().enumerate().map(slope).collect();
        (sum / count, gradient)
    }
}
