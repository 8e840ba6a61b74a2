//! A log-determinant by Cholesky factorisation in place, with every entry reached through an accessor.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;

#[derive(Differentiable)]
struct Matrix {
    order: usize,
    entries: Vec<f64>,
}

#[differentiable]
impl Matrix {
    fn get(&self, row: usize, column: usize) -> f64 {
        self.entries[row * self.order + column]
    }

    fn set(&mut self, row: usize, column: usize, value: f64) {
        self.entries[row * self.order + column] = value;
    }

    /// Overwrites the lower triangle with its Cholesky factor.
    fn factorise(&mut self) {
        for i in 0..self.order {
            for j in 0..=i {
                let mut rest = self.get(i, j);
                for k in 0..j {
                    rest -= self.get(i, k) * self.get(j, k);
                }
                let entry = if i == j { rest.sqrt() } else { rest / self.get(j, j) };
                self.set(i, j, entry);
            }
        }
    }
}

#[differentiable]
fn log_determinant(entries: &[f64], order: usize) -> f64 {
    let mut matrix = Matrix { order, entries: entries.to_vec() };
    matrix.factorise();
    let mut total = 0.0;
    for i in 0..order {
        total += matrix.get(i, i).ln();
    }
    2.0 * total
}

pub struct Cholesky {
    pub order: usize,
}

impl Workload for Cholesky {
    type Point = Vec<f64>;

    /// A dominant diagonal makes it positive definite. The upper triangle is never read.
    fn point(&self) -> Vec<f64> {
        let mut entries = Random::new(1).uniform(self.order * self.order);
        entries.iter_mut().step_by(self.order + 1).for_each(|entry| *entry += self.order as f64);
        entries
    }

    fn plain(&self, entries: &Vec<f64>) -> f64 {
        log_determinant(entries, self.order)
    }

    fn gradient(&self, entries: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(log_determinant, entries, self.order)
    }

    fn jvp(&self, entries: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(log_determinant, entries => direction.clone(), self.order)
    }

    /// The factorisation reads only finished entries, so the factor is all that the way back needs.
    fn hand(&self, entries: &Vec<f64>) -> (f64, Vec<f64>) {
        let n = self.order;
        let mut factor = entries.clone();
        for i in 0..n {
            for j in 0..=i {
                let products = factor[i * n..][..j].iter().zip(&factor[j * n..]);
                let rest = products.fold(factor[i * n + j], |rest, (a, b)| rest - a * b);
                factor[i * n + j] = if i == j { rest.sqrt() } else { rest / factor[j * n + j] };
            }
        }

        let (mut value, mut gradient) = (0.0, vec![0.0; n * n]);
        for i in (0..n).rev() {
            let (d_above, d_row) = gradient.split_at_mut(i * n);
            let row = &factor[i * n..][..=i];
            value += 2.0 * row[i].ln();
            let d_rest = (d_row[i] + 2.0 / row[i]) / (2.0 * row[i]);
            d_row[i] = d_rest;
            d_row[..i].iter_mut().zip(row).for_each(|(adjoint, entry)| *adjoint -= 2.0 * d_rest * entry);
            for j in (0..i).rev() {
                let (other, d_other) = (&factor[j * n..][..=j], &mut d_above[j * n..][..=j]);
                let d_rest = d_row[j] / other[j];
                d_row[j] = d_rest;
                d_row[..j].iter_mut().zip(other).for_each(|(adjoint, entry)| *adjoint -= d_rest * entry);
                d_other.iter_mut().zip(row).for_each(|(adjoint, entry)| *adjoint -= d_rest * entry);
            }
        }
        (value, gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, assert_hand_matches_differences};

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Cholesky { order: 5 });
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Cholesky { order: 5 }).build().check().unwrap();
    }
}
