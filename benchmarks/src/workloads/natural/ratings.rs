//! The logistic loss of a model of who likes whom, in which each person is a vector: iterators over gathered rows.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;

const RANK: usize = 16;

struct Rating {
    by: usize,
    of: usize,
    /// It is 1 or -1.
    sign: f64,
}

#[differentiable]
fn affinity(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiable(wrt(people))]
fn loss(people: &[Vec<f64>], ratings: &[Rating]) -> f64 {
    ratings.iter().map(|it| (-it.sign * affinity(&people[it.by], &people[it.of])).exp().ln_1p()).sum()
}

pub struct Ratings {
    people: usize,
    ratings: Vec<Rating>,
}

impl Ratings {
    pub fn new(people: usize, count: usize) -> Self {
        let person = |draw: f64| (draw * people as f64) as usize;
        let rating = |draws: &[f64]| Rating {
            by: person(draws[0]),
            of: person(draws[1]),
            sign: (draws[2] - 0.5).signum(),
        };
        Self { people, ratings: Random::new(2).uniform(3 * count).chunks(3).map(rating).collect() }
    }
}

impl Workload for Ratings {
    type Point = Vec<Vec<f64>>;

    fn point(&self) -> Self::Point {
        let floats = Random::new(1).uniform(self.people * RANK);
        floats.chunks(RANK).map(|row| row.iter().map(|float| float - 0.5).collect()).collect()
    }

    fn plain(&self, at: &Self::Point) -> f64 {
        loss(at, &self.ratings)
    }

    fn gradient(&self, at: &Self::Point) -> (f64, Self::Point) {
        value_and_gradient!(loss, at, &self.ratings)
    }

    fn jvp(&self, at: &Self::Point, direction: &Self::Point) -> (f64, f64) {
        jvp!(loss, at => direction.clone(), &self.ratings)
    }

    fn hand(&self, at: &Self::Point) -> (f64, Self::Point) {
        let (mut total, mut gradient) = (0.0, at.zero_tangent());
        for &Rating { by, of, sign } in &self.ratings {
            let odds = (-sign * affinity(&at[by], &at[of])).exp();
            total += odds.ln_1p();
            let slope = -sign * odds / (1.0 + odds);
            for (one, other) in [(by, of), (of, by)] {
                gradient[one].iter_mut().zip(&at[other]).for_each(|(sum, float)| *sum += slope * float);
            }
        }
        (total, gradient)
    }
}
