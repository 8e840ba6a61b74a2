//! Mutable borrows of temporaries, which start as constants and may be given varying values.

use autodiff_runtime::prelude::*;
use std::cell::RefCell;

trait Noise {
    fn next(&mut self) -> f64;
}

struct Ramp(f64);

impl Noise for Ramp {
    fn next(&mut self) -> f64 {
        self.0 += 1.0;
        self.0
    }
}

#[differentiable(wrt(x))]
fn jitter(x: f64, noise: &mut dyn Noise) -> f64 {
    x * noise.next()
}

#[differentiable]
fn fill(x: f64, scratch: &mut [f64], total: &mut f64) -> f64 {
    scratch[1] = x * x;
    *total += scratch[1];
    *total * x
}

#[differentiable]
fn count(x: f64, calls: &mut u32) -> f64 {
    *calls += 1;
    x * f64::from(*calls)
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let pushed = &mut Vec::new();
    pushed.push(p[0] * p[1]);
    let part = &mut [0.0; 3][1..];
    part[0] = p[1];
    let calls = RefCell::new(2);
    pushed[0]
        + part[0]
        + fill(p[0], &mut Vec::from([0.0; 2]), &mut 1.0)
        + jitter(p[0], &mut Ramp(0.5))
        + count(p[1], &mut calls.borrow_mut())
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.7, 1.3]);
}
