//! The rules for std, in both modes, against finite differences of the plain function.

#![allow(clippy::all, reason = "each case uses the method that it tests, however roundabout")]

#[path = "../support/coverage.rs"]
mod coverage;

#[macro_use]
mod harness;

mod conversions;
mod deque;
mod discrete;
mod functions;
mod heap;
mod maps;
mod option;
mod pointers;
mod shared;
mod slice;
mod vec;
