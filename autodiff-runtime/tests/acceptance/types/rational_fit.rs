//! Fit of a rational approximation to exp, with Horner's rule generic over the scalar.

use autodiff_runtime::prelude::*;
use std::ops::{Add, Mul};

#[derive(Clone, Differentiable)]
struct Polynomial<T, const N: usize> {
    coefficients: [T; N],
}

#[differentiable(where T: Differentiable<Tangent = T>)]
impl<T, const N: usize> Polynomial<T, N>
where
    T: Copy + Add<Output = T> + Mul<Output = T>,
{
    const DEGREE: usize = N - 1;

    fn new(coefficients: [T; N]) -> Self {
        Self { coefficients }
    }

    fn eval(&self, x: T) -> T {
        let mut acc = self.coefficients[Self::DEGREE];
        for i in (0..Self::DEGREE).rev() {
            acc = acc * x + self.coefficients[i];
        }
        acc
    }
}

type Quadratic = Polynomial<f64, 3>;

#[derive(Clone, Differentiable)]
struct Rational(Quadratic, Quadratic);

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let numerator = Quadratic::new([p[0], p[1], p[2]]);
    let fit = Rational(numerator, Polynomial::new([1.0, p[3], p[4]]));
    let mut error = 0.0;
    for i in -4..=4 {
        let x = f64::from(i) / 2.0;
        let Rational(top, bottom) = &fit;
        error += (top.eval(x) / bottom.eval(x) - x.exp()).powi(2);
    }
    error.sqrt()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.0, 0.52, 0.07, -0.45, 0.1]);
}
