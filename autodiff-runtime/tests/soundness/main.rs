//! Programs whose spelling misleads. Each has the right derivative, or panics with the way out.
//!
//! Those that are refused at compile time are in the `ui-tests` crate.

#![deny(warnings)]

/// Asserts that both modes give a function of one float its plain value, and a slope derived by hand.
macro_rules! assert_slope {
    ($function:ident($x:expr), $expected:expr) => {{
        let (x, expected): (f64, f64) = ($x, $expected);
        let reverse = autodiff_runtime::value_and_gradient!($function, x);
        let forward = autodiff_runtime::jvp!($function, x => 1.0);
        for (mode, (value, slope)) in [("reverse", reverse), ("forward", forward)] {
            assert_eq!(value, $function(x), "the value in {mode} mode");
            let is_close = (slope - expected).abs() <= 1e-12 * expected.abs();
            assert!(is_close, "the slope in {mode} mode is {slope}, and not {expected}");
        }
    }};
}

#[path = "../support/coverage.rs"]
mod coverage;

mod accessors;
mod cells;
mod closures;
mod configuration;
mod fragments;
mod gaps;
mod loops;
mod macros;
mod memory;
mod names;
mod order;
mod registry;
mod upgrading;
mod writes;
