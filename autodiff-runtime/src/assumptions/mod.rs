//! What enforces the assumptions that the macros make because they see no types.

pub mod checks;
pub mod hiding;
pub mod lending;
pub mod namesakes;
pub mod validity;
