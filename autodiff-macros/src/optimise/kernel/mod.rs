//! Loop nests over floats become *kernels*, whose reverse computes again what the general loop would record.
//!
//! A kernel assumes that its operands are floats, its indices integers and its arrays std's sequences.
//! The derivative checks that as it runs, for free where types decide it, and otherwise takes the general
//! path. The passes, each in its own file, run as the kernel is built:
//!
//! | Pass | What the forward loop then need not save |
//! |---|---|
//! | [`invariance`] | a value that a loop does not change, more than once |
//! | [`idleness`] | anything of an iteration that changes nothing |
//! | [`replay`] | an index or a trip count that the reverse loop can compute |
//! | [`views`] | where an iterator's items and a sub-slice's elements are |
//! | [`slopes`] | a factor that is a run of an array or the difference of two, except by one copy, or none if it is an argument |

mod arrays;
mod build;
mod idleness;
mod invariance;
mod loans;
mod loops;
mod operands;
pub mod premises;
pub mod program;
mod repetition;
mod replay;
mod slopes;
mod views;

pub use build::kernel_of;
pub use invariance::disturbs;
pub use views::is_followed;
