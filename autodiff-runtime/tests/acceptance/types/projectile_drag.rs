//! Range of a ball thrown into the wind with quadratic drag.

use autodiff_runtime::prelude::*;
use std::ops::{Add, AddAssign, Mul, Neg};

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct Vec2(f64, f64);

const GRAVITY: Vec2 = Vec2(0.0, -9.81);

#[differentiable]
impl Add for Vec2 {
    type Output = Self;
    fn add(self, rhs: Self) -> Self {
        Vec2(self.0 + rhs.0, self.1 + rhs.1)
    }
}

#[differentiable]
impl Mul<f64> for Vec2 {
    type Output = Self;
    fn mul(self, k: f64) -> Self::Output {
        Self(self.0 * k, self.1 * k)
    }
}

#[differentiable]
impl Neg for Vec2 {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}

#[differentiable]
impl AddAssign for Vec2 {
    fn add_assign(&mut self, rhs: Self) {
        *self = *self + rhs;
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (drag, wind, dt) = (0.04 * p[2], Vec2(-p[3], 0.0), 0.05);
    let mut position = Vec2(0.0, 1.8);
    let mut velocity = Vec2(p[1].cos(), p[1].sin()) * p[0];
    loop {
        let relative = velocity + -wind;
        velocity += (GRAVITY + -relative * (drag * relative.0.hypot(relative.1))) * dt;
        let Vec2(x, y) = position + velocity * dt;
        if y < 0.0 {
            return position.0 + (x - position.0) * position.1 / (position.1 - y);
        }
        position = Vec2(x, y);
    }
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[14.0, 0.7, 0.5, 3.0]);
}
