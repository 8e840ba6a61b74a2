//! How a call, a method call or an index finds its derivative, or finds that it needs none.

pub mod call;
pub mod dispatch;
pub mod gate;
pub mod newtype;
pub mod subscript;
pub mod witness;
