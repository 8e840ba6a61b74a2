//! A dot product of two varying vectors: two operations for each input, so the cost of inputs shows.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;

#[differentiable]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        total += x[i] * y[i];
    }
    total
}

pub struct Dot {
    pub n: usize,
}

pub(super) type Pair = (Vec<f64>, Vec<f64>);

impl Workload for Dot {
    type Point = Pair;

    fn point(&self) -> Pair {
        let mut random = Random::new(1);
        (random.uniform(self.n), random.uniform(self.n))
    }

    fn plain(&self, (x, y): &Pair) -> f64 {
        dot(x, y)
    }

    fn gradient(&self, (x, y): &Pair) -> (f64, Pair) {
        value_and_gradient!(dot, x, y)
    }

    fn jvp(&self, (x, y): &Pair, direction: &Pair) -> (f64, f64) {
        jvp!(dot, x => direction.0.clone(), y => direction.1.clone())
    }

    fn hand(&self, (x, y): &Pair) -> (f64, Pair) {
        (dot(x, y), (y.clone(), x.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, assert_hand_matches_differences};

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Dot { n: 7 });
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Dot { n: 7 }).build().check().unwrap();
    }
}
