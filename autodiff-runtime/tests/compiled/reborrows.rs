//! Calls whose later arguments read a mutable reference that an earlier one passes on.

use autodiff_runtime::prelude::*;
use std::mem::replace;

#[differentiable]
fn scale(values: &mut [f64], count: usize, factor: f64) {
    values[..count].iter_mut().for_each(|value| *value *= factor);
}

#[differentiable]
fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}

#[derive(Differentiable)]
struct Stepper {
    rate: f64,
}

#[differentiable]
impl Stepper {
    fn step(&self, values: &mut [f64], by: f64) {
        values[0] += self.rate * by;
    }

    fn set(this: &mut Self, rate: f64) {
        this.rate = rate;
    }

    fn square(&mut self) {
        Self::set(self, self.rate * self.rate);
    }

    fn run(&self, values: &mut [f64]) {
        scale(values, values.len(), values[0]);
        self.step(values, self.rate * values[1] * values.len() as f64);
    }
}

#[differentiable]
fn of_parameters(x: f64, y: f64) -> f64 {
    let (mut stepper, mut values) = (Stepper { rate: x }, vec![x, y]);
    stepper.square();
    stepper.run(&mut values);
    values[0] * values[1]
}

#[differentiable]
fn of_variables_and_items(x: f64, y: f64) -> f64 {
    let mut rows = [x, y, x * y, 2.0];
    for row in rows.chunks_mut(2) {
        scale(row, 2, 1.0 / norm(row));
    }
    for (i, row) in rows.chunks_mut(2).enumerate() {
        scale(row, i + 1, row[0]);
    }
    let last = &mut rows[3];
    replace(last, y * *last) * rows[3] + rows[0]
}

#[differentiable]
fn take(count: &mut f64) -> f64 {
    *count += 1.0;
    *count
}

#[differentiable]
fn mix(first: f64, values: &mut [f64], second: f64) -> f64 {
    first * values[0] + second * second
}

#[differentiable]
fn in_their_order(x: f64, y: f64) -> f64 {
    let values = &mut [x, y][..];
    let count = &mut { y };
    mix(take(count), values, take(count) * values[1])
}

#[differentiable]
fn weighed(first: f64, values: &[f64], second: f64) -> f64 {
    first * values[0] + second * second
}

#[differentiable]
fn after_a_copy_that_they_change(x: f64, y: f64) -> f64 {
    let values = &mut [x, y][..];
    let mut count = y;
    weighed(count, values, take(&mut count) * values[1])
}

#[differentiable]
fn first_of(values: &[f64], other: Option<&[f64]>) -> f64 {
    values[0] * other.map_or(1.0, |other| other[0])
}

#[differentiable]
fn with_arguments_that_are_coerced(x: f64, y: f64) -> f64 {
    let values = &mut [x, y][..];
    first_of(values, Some(&[values[1], values[0]]))
}

cases! {
    with_arguments_that_are_coerced
    of_parameters
    of_variables_and_items
    in_their_order
    after_a_copy_that_they_change
}
