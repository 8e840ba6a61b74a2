//! Derivatives for other crates' types and functions, each behind a feature of its name.
//!
//! A rule always gets its value from the other crate's own function, and its derivative in one of four ways:
//!
//! | For | From |
//! |---|---|
//! | the commonest operations on static vectors and matrices | one of the [`maps`], in compiled code |
//! | a few floats, as in a quaternion | a [`model`]: the same formula, on floats that carry their shadows |
//! | a whole matrix or array | one [`bulk`] step, which is given a linear map for each operand |
//! | SIMD lanes | partial derivatives that are SIMD vectors themselves |

#![cfg_attr(
    not(all(feature = "glam", feature = "nalgebra", feature = "ndarray", feature = "wide")),
    allow(dead_code, unused_imports, unused_macros, reason = "each crate uses a part of what they share")
)]

#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
mod bulk;
#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "libm")]
mod libm;
pub mod literal;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
mod maps;
#[cfg(any(feature = "glam", feature = "num-complex", feature = "wide"))]
mod model;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "num-traits")]
pub mod num_traits;
mod perform;
#[cfg(any(feature = "rand", feature = "statrs"))]
mod probability;
#[cfg(feature = "rand")]
mod rand;
#[cfg(feature = "rayon")]
mod rayon;
mod record;
#[cfg(any(feature = "arrayvec", feature = "smallvec"))]
mod small_vectors;
#[cfg(feature = "statrs")]
mod statrs;
#[cfg(feature = "wide")]
mod wide;

/// Every trait of rules.
pub mod methods {
    #[cfg(feature = "num-complex")]
    pub use super::complex::methods::*;
    #[cfg(feature = "glam")]
    pub use super::glam::methods::*;
    pub use super::literal::Literal as _;
    #[cfg(feature = "nalgebra")]
    pub use super::nalgebra::methods::*;
    #[cfg(feature = "ndarray")]
    pub use super::ndarray::methods::*;
    #[cfg(feature = "rand")]
    pub use super::rand::methods::*;
    #[cfg(feature = "rayon")]
    pub use super::rayon::methods::*;
    #[cfg(any(feature = "arrayvec", feature = "smallvec"))]
    pub use super::small_vectors::methods::*;
    #[cfg(feature = "statrs")]
    pub use super::statrs::methods::*;
    #[cfg(feature = "wide")]
    pub use super::wide::methods::*;
}
