//! What a rule's pullback captures lives as long as the outer pullback and is dropped exactly once.

use autodiff_runtime::prelude::*;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};

static ALIVE: AtomicIsize = AtomicIsize::new(0);

struct Tracked(Box<f64>);

impl Tracked {
    fn new(value: f64) -> Self {
        ALIVE.fetch_add(1, SeqCst);
        Self(Box::new(value))
    }
    fn value(&self) -> f64 {
        *self.0
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, SeqCst);
    }
}

fn times(a: f64, b: f64) -> f64 {
    a * b
}

#[derivative(of = times)]
fn times_vjp(a: f64, b: f64) -> (f64, impl Fn(f64) -> (f64, f64)) {
    let (kept_a, kept_b) = (Tracked::new(a), Tracked::new(b));
    (times(a, b), move |v| (v * kept_b.value(), v * kept_a.value()))
}

#[differentiable]
fn power(x: f64, n: usize) -> f64 {
    let mut y = 1.0;
    for i in 0..n {
        y = if i % 2 == 0 { times(y, x) } else { times(x, y) };
    }
    y
}

#[test]
fn has_its_derivatives() {
    let (value, pullback) = vjp!(power, 2.0, 5);
    assert_eq!((value, pullback(1.0), pullback(0.5)), (32.0, 80.0, 40.0));
    assert!(ALIVE.load(SeqCst) > 0);
    drop(pullback);
    assert_eq!(ALIVE.load(SeqCst), 0);

    assert_eq!(gradient!(|x: f64| times(x, 3.0), 2.0), 3.0);
    assert_eq!(jvp!(power, 2.0 => 1.0, 5), (32.0, 80.0));
    assert_eq!(ALIVE.load(SeqCst), 0);
}
