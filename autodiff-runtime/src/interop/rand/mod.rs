//! The `rand` and `rand_distr` crates.
//!
//! A draw is a function of its law's parameters and of noise, which is constant. A generator holds no floats, but to
//! the macro one that is lent may vary, so its methods have rules too.

mod draws;
mod generators;
mod laws;
mod private;
mod sequences;

pub mod methods {
    pub use super::generators::{DistributionRules as _, RngRules as _, SeedRules as _};
    pub use super::laws::methods::*;
    pub use super::sequences::{IteratorRandomRules as _, SliceRandomRules as _};
}
