//! Custom rules, the math libraries and the witness table. Every rule here is valid, so `verify` passes.

#![deny(warnings)]

#[path = "../support/coverage.rs"]
mod coverage;

mod c_functions;
mod derived;
mod functions;
mod implied_bounds;
mod lookup;
mod math_libraries;
mod methods;
mod mutation;
mod simd_sum_generic_rule;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message that `action` panics with.
#[track_caller]
fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(action)) else { panic!("it did not panic") };
    payload.downcast::<String>().map(|message| *message).expect("the message is formatted")
}

#[test]
fn every_call_is_resolved() {
    autodiff_runtime::verify().unwrap();
}
