//! Other crates' traits and functions.

mod generic_float;
#[cfg(feature = "libm")]
mod libm_probit;
