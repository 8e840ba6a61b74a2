//! Log-likelihood of a normal and Cauchy mixture built from a density trait.

use autodiff_runtime::prelude::*;
use std::f64::consts::{PI, TAU};

#[differentiable]
trait Density {
    fn pdf(&self, x: f64) -> f64;

    #[differentiable(wrt(self))]
    fn log_likelihood(&self, data: &[f64]) -> f64 {
        let mut sum = 0.0;
        for &x in data {
            sum += self.pdf(x).ln();
        }
        sum
    }
}

#[derive(Differentiable)]
struct Normal {
    mean: f64,
    sd: f64,
}

#[differentiable]
impl Density for Normal {
    fn pdf(&self, x: f64) -> f64 {
        (-0.5 * ((x - self.mean) / self.sd).powi(2)).exp() / (self.sd * TAU.sqrt())
    }
}

#[derive(Differentiable)]
struct Cauchy(f64, f64);

#[differentiable]
impl Density for Cauchy {
    fn pdf(&self, x: f64) -> f64 {
        self.1 / (PI * (self.1 * self.1 + (x - self.0).powi(2)))
    }
}

#[derive(Differentiable)]
struct Mixture<A, B> {
    parts: (A, B),
    weight: f64,
}

#[differentiable]
impl<A: Density, B: Density> Density for Mixture<A, B> {
    fn pdf(&self, x: f64) -> f64 {
        self.weight * self.parts.0.pdf(x) + (1.0 - self.weight) * B::pdf(&self.parts.1, x)
    }
}

#[differentiable]
fn deviance(model: &impl Density) -> f64 {
    -2.0 * model.log_likelihood(&[-0.7, 0.1, 0.4, 1.2, 6.5])
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (mean, sd, weight) = (p[0], p[1], p[4]);
    let parts = (Normal { mean, sd }, Cauchy(p[2], p[3]));
    deviance(&Mixture { parts, weight })
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.3, 0.9, 1.0, 2.0, 0.8]);
}
