//! Every rule, at the inputs where formulas go wrong: zeros, ties, parallel vectors, extreme sizes, NaN and infinity.
//!
//! A row of a table is a function of a flat slice, an oracle, and the inputs to take them through:
//!
//! ```text
//! table! { squares:
//!     |p| p[0].hypot(p[1]).powi(2) => p[0] * p[0] + p[1] * p[1], reals(2);
//!     |p| p[0].sin(), reals(1);
//! }
//! ```
//!
//! The oracle is the same function on [`Exact`](harness::Exact) numbers, and without `=>` it has the same text.
//! `typed_table!` is the same for rows that serve several types. [`harness::verdict`] states the standard that the
//! answers are held to.

#![allow(dead_code, unused_imports, unused_macros, reason = "some tables are behind a feature")]
#![allow(clippy::op_ref, reason = "each form of an operator has a rule of its own")]

#[macro_use]
mod harness;

#[cfg(feature = "num-complex")]
mod complex;
mod compositions;
mod floats;
#[cfg(feature = "glam")]
mod glam;
mod math_libraries;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "nalgebra")]
mod nalgebra_geometry;
#[cfg(feature = "nalgebra")]
mod nalgebra_in_place;
#[cfg(feature = "nalgebra")]
mod nalgebra_solving;
#[cfg(feature = "nalgebra")]
mod nalgebra_spectra;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
mod number;
#[cfg(feature = "rand")]
mod rand;
mod standard_library;
#[cfg(feature = "statrs")]
mod statrs;
#[cfg(feature = "wide")]
mod wide;
