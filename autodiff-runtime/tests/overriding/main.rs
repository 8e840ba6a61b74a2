//! Rules for marked functions. One such rule turns compiled code off in its whole program, so these have their own.

#![deny(warnings)]

mod loops;
mod rules;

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
