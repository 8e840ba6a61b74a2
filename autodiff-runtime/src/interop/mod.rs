//! Derivatives for other crates' types and functions, each behind a feature of its name.

#[cfg(feature = "libm")]
pub(crate) mod libm;
