//! Tangents, `Differentiable` for std's types and users', cloning, and the gradient checker.

#![deny(warnings)]
#![forbid(unsafe_code)]

mod algebra;
mod by_hand;
mod checker;
mod cloning;
mod derived_tangents;
mod faulty_rules;
mod inputs;
mod newtypes;
mod objects;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message that `action` panics with.
#[track_caller]
fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(action)) else { panic!("it did not panic") };
    payload.downcast::<String>().map(|message| *message).expect("the message is formatted")
}
