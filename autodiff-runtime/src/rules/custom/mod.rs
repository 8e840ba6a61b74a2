//! What `#[derivative]` expands to: an adapter from a user's VJP or JVP to a derivative on duals.
//!
//! [`ports`] connects the rule's tangents to shadows, [`linear`] runs its closure in either mode, and
//! [`dispatch`] decides whether a call is this rule's to take.

mod derived;
mod dispatch;
mod flat;
mod forms;
mod linear;
mod overriding;
mod ports;
pub mod probes;
mod second;

pub use derived::{DerivedSecond, seeded};
pub use dispatch::*;
pub(crate) use forms::Form;
pub(crate) use linear::with_hook;
pub use linear::{with_differential, with_pullback};
pub use overriding::*;
pub(crate) use ports::Slots;
pub use ports::{Read, Returned, Written};
pub use second::{GivenSecond, NoSecond, ZeroSecond};
