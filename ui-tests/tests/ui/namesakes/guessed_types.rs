use autodiff_runtime::prelude::*;
use std::ops::{Add, Range};

trait Length {
    fn len(&self) -> f64;
}

impl Length for [i32; 2] {
    fn len(&self) -> f64 {
        f64::from(self[0]).hypot(self[1].into())
    }
}

#[differentiable]
fn cost(toll: f64, edge: [i32; 2]) -> f64 {
    let mut cost = edge.len();
    cost += toll * toll;
    cost
}

struct Span(usize);

impl Add<usize> for Span {
    type Output = Range<usize>;
    fn add(self, len: usize) -> Range<usize> {
        self.0..self.0 + len
    }
}

trait Fold {
    fn abs(&mut self) -> bool;
}

impl Fold for [f64] {
    fn abs(&mut self) -> bool {
        self.iter_mut().for_each(|entry| *entry = f64::abs(*entry));
        true
    }
}

#[differentiable]
fn folded(x: f64) -> f64 {
    let mut values = vec![-x, x];
    if values[Span(0) + 2].abs() { values[0] } else { 0.0 }
}

fn main() {}
