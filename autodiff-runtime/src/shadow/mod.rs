//! Shadows: the derivative information that travels beside each varying value.
//!
//! A [`Shadow<T>`] is as large as a `T`, and holds
//!
//! | where `T` has | the shadow has |
//! |---|---|
//! | a float | its tangent (forward mode) or its slot on the tape (reverse mode) |
//! | a reference, `Box`, `Rc` or `Vec` | a pointer to the shadow of what it points to |
//! | a `VecDeque` or a map | see [`deque`] and [`table`] |
//! | a closure or function | a pointer to its entry (see [`closure`]) |
//! | anything else | zeros |
//!
//! All zeros is a constant of any type, made in O(1). Nothing here puts a bound on `T`, so closures,
//! `dyn`, type parameters and types that derive nothing all have shadows, and no primal type changes.
//!
//! # Safety
//!
//! [`storage`] and [`place`] read and write shadows through raw pointers, which carry no lifetime into
//! generated code. Three invariants keep them valid:
//!
//! 1. A shadow pointer mirrors a primal pointer. Generated code declares each [`Slot`] in a scope that
//!    encloses its primal, so the borrow checker's proof for the primal covers the shadow.
//! 2. Heap shadows live in the [`arena`], which is freed only when the operator is done. A block is used again once
//!    its [`owner`] has seen its primal dropped.
//! 3. A [`Place<T>`] is reached only by the steps that reach a `T`, each checked by rustc.
//!
//! They assume that every write to a varying value is followed. Should one not be, [`word`] keeps what is left in
//! the shadow from being taken for a pointer.

pub mod adjust;
pub mod arena;
pub mod block;
mod chain;
pub mod closure;
pub mod deque;
mod lane;
pub mod owner;
pub mod parameter;
pub mod pin;
pub mod place;
pub mod project;
pub mod sealed;
pub mod storage;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod strided;
pub mod table;
pub mod tag;
pub mod tangents;
pub mod word;

pub use chain::chain;
pub(crate) use lane::Lane;
pub use place::Place;
pub use storage::{Dual, Shadow, Slot};
