//! A vector that stays in registers.

use autodiff_runtime::prelude::*;
use std::ops::{Add, AddAssign, Index, IndexMut};

#[derive(Clone, Copy, Differentiable)]
pub struct Vector {
    pub a: f64,
    pub b: f64,
}

#[differentiable]
pub fn vector(a: f64, b: f64) -> Vector {
    Vector { a, b }
}

#[differentiable]
impl Vector {
    pub fn dot(self, other: Self) -> f64 {
        self.a * other.a + self.b * other.b
    }
}

#[differentiable]
impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { a: self.a + other.a, b: self.b + other.b }
    }
}

#[differentiable]
impl AddAssign for Vector {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[differentiable]
impl Index<usize> for Vector {
    type Output = f64;
    fn index(&self, axis: usize) -> &f64 {
        if axis == 0 { &self.a } else { &self.b }
    }
}

#[differentiable]
impl IndexMut<usize> for Vector {
    fn index_mut(&mut self, axis: usize) -> &mut f64 {
        if axis == 0 { &mut self.a } else { &mut self.b }
    }
}
