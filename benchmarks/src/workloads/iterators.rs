//! The dot product, llsq and gmm again, with iterators in place of index loops.

use super::dot::{Dot, Pair};
use super::gmm::{Gmm, Parameters};
use super::llsq::{Llsq, abscissa, sign};
use crate::case::Iterated;
use autodiff_runtime::prelude::*;

#[differentiable]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

#[differentiable]
fn polynomial(coefficients: &[f64], t: f64) -> f64 {
    coefficients.iter().fold((0.0, 1.0), |(sum, power), coefficient| (sum + coefficient * power, power * t)).0
}

#[differentiable]
fn llsq(x: &[f64], n: usize) -> f64 {
    0.5 * (0..n).map(|i| abscissa(i, n)).map(|t| (sign(t) - polynomial(x, t)).powi(2)).sum::<f64>()
}

#[differentiable]
fn squared_norm(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

#[differentiable]
fn log_sum_exp(x: &[f64]) -> f64 {
    let largest = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    largest + x.iter().map(|x| (x - largest).exp()).sum::<f64>().ln()
}

#[differentiable]
fn triangular_product(diagonal: &[f64], lower: &[f64], x: &[f64], product: &mut [f64]) {
    for ((entry, scale), x) in product.iter_mut().zip(diagonal).zip(x) {
        *entry = scale * x;
    }
    let mut position = 0;
    for (column, x) in x.iter().enumerate() {
        for (entry, factor) in product[column + 1..].iter_mut().zip(&lower[position..]) {
            *entry += factor * x;
        }
        position += product.len() - column - 1;
    }
}

#[differentiable(wrt(alpha, mu, q, l))]
fn log_posterior(alpha: &[f64], mu: &[f64], q: &[f64], l: &[f64], data: &Gmm) -> f64 {
    let d = data.d;
    let below = d * (d - 1) / 2;
    let diagonals: Vec<f64> = q.iter().map(|q| q.exp()).collect();
    let log_determinants: Vec<f64> = q.chunks(d).map(|row| row.iter().sum()).collect();

    let mut centred = vec![0.0; d];
    let mut whitened = vec![0.0; d];
    let mut scores = vec![0.0; data.k];
    let mut likelihood = 0.0;
    for point in data.x.chunks(d) {
        let components = mu.chunks(d).zip(diagonals.chunks(d)).zip(l.chunks(below));
        for (c, ((mean, diagonal), lower)) in components.enumerate() {
            for ((entry, x), mean) in centred.iter_mut().zip(point).zip(mean) {
                *entry = x - mean;
            }
            triangular_product(diagonal, lower, &centred, &mut whitened);
            scores[c] = alpha[c] + log_determinants[c] - 0.5 * squared_norm(&whitened);
        }
        likelihood += log_sum_exp(&scores);
    }

    let frobenius = squared_norm(&diagonals) + squared_norm(l);
    let prior = data.m as f64 * log_determinants.iter().sum::<f64>() - 0.5 * data.gamma.powi(2) * frobenius;
    likelihood - data.n as f64 * log_sum_exp(alpha) + prior + data.normalisation()
}

impl Iterated for Dot {
    fn iterated_plain(&self, (x, y): &Pair) -> f64 {
        dot(x, y)
    }

    fn iterated_gradient(&self, (x, y): &Pair) -> (f64, Pair) {
        value_and_gradient!(dot, x, y)
    }
}

impl Iterated for Llsq {
    fn iterated_plain(&self, x: &Vec<f64>) -> f64 {
        llsq(x, self.n)
    }

    fn iterated_gradient(&self, x: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(llsq, x, self.n)
    }
}

impl Iterated for Gmm {
    fn iterated_plain(&self, (alpha, mu, q, l): &Parameters) -> f64 {
        log_posterior(alpha, mu, q, l, self)
    }

    fn iterated_gradient(&self, (alpha, mu, q, l): &Parameters) -> (f64, Parameters) {
        value_and_gradient!(log_posterior, alpha, mu, q, l, self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Builder;

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Dot { n: 7 }).iterated().build().check().unwrap();
        Builder::new(Llsq { m: 6, n: 11 }).iterated().build().check().unwrap();
        Builder::new(Gmm { m: 2, gamma: 0.7, ..Gmm::new(4, 3, 10) }).iterated().build().check().unwrap();
    }
}
