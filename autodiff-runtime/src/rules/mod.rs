//! The derivatives of std's operators, methods and functions.
//!
//! A method's rule is a method of the same receiver, in a trait that [`macro@autodiff_macros::rules`]
//! writes. So rustc finds the rule by the same autoref and autoderef that found the original.

pub mod clone;
pub mod float;
pub mod iterator;
pub mod operators;

/// Every trait of rules.
pub mod methods {
    pub use super::clone::CloneRules;
    pub use super::float::FloatRules;
    pub use super::iterator::methods::*;
    pub use super::operators::methods::*;
}
