//! A determinant by cofactor expansion: a factorial number of small recursive calls.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;

/// All `ell` columns as a circular list: entry `c` is the column after `c`, and entry `ell` is the head.
fn linked_columns(ell: usize) -> Vec<usize> {
    (1..=ell).chain([0]).collect()
}

/// The determinant of the rows from `row` on and the columns that are still linked in `next`.
#[differentiable]
fn minor(a: &[f64], ell: usize, row: usize, next: &mut [usize]) -> f64 {
    if row + 1 == ell {
        return a[row * ell + next[ell]];
    }
    let mut total = 0.0;
    let mut sign = 1.0;
    let mut previous = ell;
    for _ in row..ell {
        let column = next[previous];
        next[previous] = next[column];
        total += sign * a[row * ell + column] * minor(a, ell, row + 1, next);
        next[previous] = column;
        previous = column;
        sign = -sign;
    }
    total
}

#[differentiable]
pub fn determinant(a: &[f64], ell: usize) -> f64 {
    let mut next = linked_columns(ell);
    minor(a, ell, 0, &mut next)
}

/// `minor`, which also adds `weight` times its gradient. A minor's weight is the product of the entries
/// chosen above it, and so is known on the way down: one pass does it, with nothing stored.
fn hand_minor(
    a: &[f64],
    ell: usize,
    row: usize,
    next: &mut [usize],
    weight: f64,
    gradient: &mut [f64],
) -> f64 {
    if row + 1 == ell {
        gradient[row * ell + next[ell]] += weight;
        return a[row * ell + next[ell]];
    }
    let (mut total, mut sign, mut previous) = (0.0, 1.0, ell);
    for _ in row..ell {
        let column = next[previous];
        let entry = sign * a[row * ell + column];
        next[previous] = next[column];
        let minor = hand_minor(a, ell, row + 1, next, weight * entry, gradient);
        next[previous] = column;
        total += entry * minor;
        gradient[row * ell + column] += weight * sign * minor;
        (previous, sign) = (column, -sign);
    }
    total
}

pub struct Det {
    pub ell: usize,
}

impl Workload for Det {
    type Point = Vec<f64>;

    fn point(&self) -> Vec<f64> {
        Random::new(1).uniform(self.ell * self.ell)
    }

    fn plain(&self, a: &Vec<f64>) -> f64 {
        determinant(a, self.ell)
    }

    fn gradient(&self, a: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(determinant, a, self.ell)
    }

    fn jvp(&self, a: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(determinant, a => direction.clone(), self.ell)
    }

    fn hand(&self, a: &Vec<f64>) -> (f64, Vec<f64>) {
        let mut gradient = vec![0.0; a.len()];
        (hand_minor(a, self.ell, 0, &mut linked_columns(self.ell), 1.0, &mut gradient), gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, assert_hand_matches_differences};

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Det { ell: 4 });
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Det { ell: 4 }).build().check().unwrap();
    }
}
