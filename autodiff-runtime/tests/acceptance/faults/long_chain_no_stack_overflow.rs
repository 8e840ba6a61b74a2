//! Running and then dropping the pullback of a million-step loop does not overflow the stack.
use autodiff_runtime::prelude::*;

#[differentiable]
fn step(position: f64, speed: f64) -> f64 {
    position + 0.5 * speed
}

#[differentiable]
fn travel(start: f64, speed: f64) -> f64 {
    let mut position = start;
    for _ in 0..1_000_000 {
        position = step(position, speed);
    }
    position
}

#[test]
fn has_its_derivatives() {
    // start + 500000 * speed.
    let (value, pullback) = vjp!(travel, 1.0, 2.0);
    assert_eq!(value, 1_000_001.0);
    assert_eq!(pullback(1.0), (1.0, 500_000.0));
    drop(pullback);
}
