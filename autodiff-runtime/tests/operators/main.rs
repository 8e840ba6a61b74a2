//! What goes beyond a gradient: Jacobians, second derivatives, checkpoints, hooks and the search for a NaN.

#![deny(warnings)]

mod checkpoints;
mod curvatures;
mod formulas;
mod hessians;
mod hooks;
mod jacobians;
mod nan;
mod nesting;
mod objectives;
mod roots;
mod sparse;
mod ties;

use autodiff_runtime::DenseMatrix;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message that `action` panics with.
#[track_caller]
fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(action)) else { panic!("it did not panic") };
    let literal = payload.downcast_ref::<&str>().map(ToString::to_string);
    literal.or_else(|| payload.downcast_ref::<String>().cloned()).expect("the payload is text")
}

#[track_caller]
fn assert_panics<R>(words: &str, action: impl FnOnce() -> R) {
    let message = panic_message(action);
    assert!(message.contains(words), "got {message:?}, want {words:?}");
}

/// Asserts that each float is within `tolerance` of the largest wanted.
#[track_caller]
fn assert_near(got: &[f64], want: &[f64], tolerance: f64) {
    let bound = tolerance * want.iter().fold(0.0, |largest, want| want.abs().max(largest));
    let is_near =
        got.len() == want.len() && got.iter().zip(want).all(|(got, want)| (got - want).abs() <= bound);
    assert!(is_near, "got {got:?}, want {want:?}");
}

fn rows(matrix: DenseMatrix) -> Vec<Vec<f64>> {
    (0..matrix.rows()).map(|row| matrix.row(row).to_vec()).collect()
}

/// The Jacobian of `f`, row by row, by fourth-order central differences.
fn differences(f: &dyn Fn(&[f64]) -> Vec<f64>, point: &[f64]) -> Vec<f64> {
    const STEP: f64 = 1.0 / 1024.0;
    let entry = |row: usize, column: usize| {
        let at = |steps: f64| {
            let mut moved = point.to_vec();
            moved[column] += steps * STEP;
            f(&moved)[row]
        };
        (8.0 * (at(1.0) - at(-1.0)) - (at(2.0) - at(-2.0))) / (12.0 * STEP)
    };
    (0..f(point).len()).flat_map(|row| (0..point.len()).map(move |column| entry(row, column))).collect()
}

/// The Hessian of the plain function `f`, by differences of differences.
fn second_differences(f: impl Fn(&[f64]) -> f64, point: &[f64]) -> Vec<f64> {
    differences(&|point| differences(&|point| vec![f(point)], point), point)
}

mod namesakes {
    use autodiff_runtime::prelude::*;

    #[differentiable]
    fn checkpoint(x: f64) -> f64 {
        x * x
    }

    #[differentiable]
    fn hessian(x: f64) -> f64 {
        x * checkpoint(x)
    }

    #[differentiable]
    fn hvp(x: f64, y: f64) -> f64 {
        hessian(x) * y
    }

    #[test]
    fn functions_may_be_named_like_the_preludes() {
        assert_eq!(hessian!(hessian, 2.0)[(0, 0)], 12.0);
        assert_eq!(hvp!(hvp, 2.0 => 1.0, 3.0), (36.0, 12.0));
    }
}
