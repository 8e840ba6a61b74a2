//! What holds when things go wrong, and what memory is used: refusals at run time, wrong shapes, panics, tapes.

#![deny(warnings)]

#[path = "../support/coverage.rs"]
mod coverage;

mod fusion;
mod heap;
mod memory;
mod owners;
mod refusals;
mod shapes;
mod straight;
mod unwinding;
