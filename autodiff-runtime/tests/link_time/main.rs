//! What holds for a whole program, and so cannot share one with the other tests: replaced built-in rules, and
//! calls that `verify` objects to.

#![cfg(unix)]
#![deny(warnings)]

mod built_in;
mod unresolved;
