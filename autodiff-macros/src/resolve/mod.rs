//! The code by which rustc finds a callee's derivative, and makes sure that it is the right one.

pub mod bridge;
pub mod companion;
pub mod dispatch;
pub mod hiding;
