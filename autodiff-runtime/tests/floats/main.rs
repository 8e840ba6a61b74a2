//! The rules for floats and the loops over them, in both modes.

#[path = "../support/coverage.rs"]
mod coverage;

mod grids;
mod kernels;
mod kinks;
mod methods;

/// Asserts that `got` is within a relative `tolerance` of `want`.
#[track_caller]
fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!(got == want || (got - want).abs() <= tolerance * want.abs(), "got {got:?}, want {want:?}");
}

/// A fourth-order central difference.
fn slope(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    let across = |h: f64| f(x + h) - f(x - h);
    (8.0 * across(1e-4) - across(2e-4)) / 12e-4
}
