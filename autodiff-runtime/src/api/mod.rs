//! What users call: the operators, checkpoints, hooks, and the tools that test and list derivatives.

pub mod check;
pub mod checkpoint;
pub mod hook;
pub mod operators;
pub mod root;
pub mod witness;
