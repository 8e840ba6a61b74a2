//! What holds when things go wrong: refusals at run time, wrong shapes, panics, and memory.

#![deny(warnings)]

mod heap;
mod memory;
mod refusals;
mod shapes;
mod unwinding;
