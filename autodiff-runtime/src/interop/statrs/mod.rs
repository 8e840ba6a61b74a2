//! The `statrs` crate.

mod formulas;
mod functions;
mod laws;

pub use laws::methods;
