//! An enum payload matched in a loop does not leak one iteration's derivative into the next, while the variant changes.
use autodiff_runtime::prelude::*;

#[derive(Clone, Copy, Differentiable)]
enum Phase {
    Idle,
    Rising(f64),
    Falling { height: f64, rate: f64 },
}

#[differentiable]
fn run(x: f64) -> f64 {
    let mut phase = Phase::Idle;
    let mut total = 0.0;
    for _ in 0..6 {
        phase = match phase {
            Phase::Idle => Phase::Rising(x),
            Phase::Rising(h) => {
                total += h;
                Phase::Falling { height: h * x, rate: h }
            }
            Phase::Falling { height, rate } => {
                total += height * rate;
                Phase::Idle
            }
        };
    }
    total
}

#[test]
fn has_its_derivatives() {
    // Two full cycles of x + x^3, so the slope is 2 + 6x^2.
    assert_eq!(value_and_gradient!(run, 3.0), (60.0, 56.0));
}
