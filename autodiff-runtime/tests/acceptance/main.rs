//! Whole programs, written as users write, with their derivatives checked in both modes.

#![allow(
    clippy::needless_range_loop,
    clippy::manual_range_patterns,
    clippy::needless_late_init,
    clippy::undocumented_unsafe_blocks,
    clippy::ptr_arg,
    clippy::let_and_return,
    clippy::useless_vec,
    reason = "the programs keep their authors' styles"
)]

extern crate self as acceptance;

#[path = "../support/coverage.rs"]
mod coverage;

mod constructs;
mod ecosystem;
mod faults;
mod fields;
mod idioms;
mod loops;
mod seeds;
mod support;
mod types;

pub use support::*;
