//! Fitting the constants of a symbolic-regression expression tree.

use autodiff_runtime::prelude::*;
use std::ops::{Add, Mul};

#[derive(Clone, Debug, Differentiable)]
enum Expr {
    X,
    Const(f64),
    Sum(Box<Expr>, Box<Expr>),
    Product(Box<Expr>, Box<Expr>),
    Sin(Box<Expr>),
    Pow { base: Box<Expr>, exponent: i32 },
}

#[differentiable]
impl Add for Expr {
    type Output = Expr;
    fn add(self, rhs: Expr) -> Expr {
        Expr::Sum(Box::new(self), Box::new(rhs))
    }
}

#[differentiable]
impl Mul<f64> for Expr {
    type Output = Expr;
    fn mul(self, k: f64) -> Expr {
        Expr::Product(Box::new(self), Box::new(Expr::Const(k)))
    }
}

#[differentiable]
impl Expr {
    fn sin(self) -> Self {
        Self::Sin(Box::new(self))
    }

    fn powi(self, exponent: i32) -> Self {
        let base = Box::new(self);
        Self::Pow { base, exponent }
    }

    fn eval(&self, x: f64) -> f64 {
        match self {
            Self::X => x,
            Self::Const(c) => *c,
            Self::Sum(a, b) => a.eval(x) + b.eval(x),
            Self::Product(a, b) => a.eval(x) * b.eval(x),
            Self::Sin(a) => a.eval(x).sin(),
            Self::Pow { base, exponent } => base.eval(x).powi(*exponent),
        }
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    use Expr::{Const, X};
    let model = (X * p[0] + Const(p[1])).sin() * p[2] + (X + Const(p[3])).powi(2);
    let mut loss = 0.0;
    for &(x, y) in &[(-1.0, -1.5), (0.2, 0.9), (0.8, 3.0), (1.5, 6.1)] {
        loss += (model.eval(x) - y).powi(2);
    }
    loss
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.3, -0.4, 2.1, 0.7]);
}
