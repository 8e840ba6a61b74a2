use autodiff_runtime::prelude::*;
use std::ops::{Add, AddAssign, Index, Neg};

#[derive(Clone, Copy, Differentiable)]
struct Length(f64);

impl Add for Length {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Length {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Neg for Length {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Index<usize> for Length {
    type Output = f64;
    fn index(&self, _: usize) -> &f64 {
        &self.0
    }
}

#[differentiable]
fn added(a: Length, b: Length) -> Length {
    a + b
}

#[differentiable]
fn grown(mut a: Length, b: Length) -> Length {
    a += b;
    a
}

#[differentiable]
fn negated(a: Length) -> Length {
    -a
}

#[differentiable]
fn indexed(a: Length) -> f64 {
    a[0]
}

fn main() {}
