//! What `#[derivative]` expands to: an adapter from a user's VJP or JVP to a derivative on duals.
//!
//! [`ports`] connects the rule's tangents to shadows, [`linear`] runs its closure in either mode, and
//! [`dispatch`] decides whether a call is this rule's to take.

mod dispatch;
mod flat;
mod forms;
mod linear;
mod overriding;
mod ports;
pub mod probes;

pub use dispatch::*;
pub use forms::Behind;
pub use linear::{with_differential, with_pullback};
pub use overriding::*;
pub use ports::{Read, Returned, Written};
