//! The table of every derivative in the program, which is assembled at link time.
//!
//! Each non-generic `#[differentiable]` function, `#[derivative]` rule and built-in rule for a math library
//! has a [`Witness`]. [`all`] lists them, [`named`], [`of`] and [`at`] find one function's, and
//! [`Derivative`]s compose by the chain rule. [`Found::with`] and [`Found::with_borrowed`] fix the parameters outside
//! `wrt`, in order. Unsafe functions and those with a `&mut` parameter are listed, but cannot be called this way.
//!
//! ```
//! use autodiff_runtime::prelude::*;
//! use autodiff_runtime::witness::{self, Derivative};
//!
//! #[differentiable]
//! fn squaring(x: f64) -> f64 {
//!     x * x
//! }
//!
//! let mut pipeline = Derivative::<(f64,), f64>::identity();
//! for stage in "squaring | log".split('|') {
//!     pipeline = pipeline.then(&witness::named(stage.trim())?.derivative()?);
//! }
//! let (value, pullback) = pipeline.vjp((4.0,));
//! assert_eq!((value, pullback(1.0)), (16_f64.ln(), 0.5));
//! # Ok::<(), witness::LookupError>(())
//! ```

mod argument;
mod compose;
mod listing;
mod lookup;

pub use crate::resolve::witness::verify::{Problem, VerifyError};
pub use crate::resolve::witness::{Origin, Witness};
pub use crate::tape::run::Mode;
pub use compose::Derivative;
pub use listing::{Witnesses, all};
pub use lookup::{Found, LookupError, at, named, of};
