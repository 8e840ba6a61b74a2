//! The slopes of real functions, on plain `f64`s. Every mode takes them from here.

mod curvature;
pub mod curvatures;
pub mod partials;
pub mod special;

pub(crate) use curvature::Curve;
pub use curvature::{Curvature, Point};

/// `derivative * partial`, except that a zero wins over an infinity or a NaN.
///
/// A value that is computed and then not used has a zero derivative, whatever its slope.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn scale(derivative: f64, partial: f64) -> f64 {
    let product = derivative * partial;
    if product.is_nan() {
        rarely();
        // Said this way, the whole test folds for a constant partial.
        if partial == 0.0 || (derivative == 0.0 && !partial.is_finite()) {
            return 0.0;
        }
    }
    product
}

/// The sum of such products, with one test for them all.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn dot<const N: usize>(derivatives: [f64; N], partials: [f64; N]) -> f64 {
    let mut sum = -0.0;
    for i in 0..N {
        sum += derivatives[i] * partials[i];
    }
    if sum.is_nan() {
        rarely();
        sum = -0.0;
        for i in 0..N {
            sum += scale(derivatives[i], partials[i]);
        }
    }
    sum
}

/// `scale` if `CAREFUL`, and otherwise a plain product, which differs from it only by being NaN.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn times<const CAREFUL: bool>(adjoint: f64, slope: f64) -> f64 {
    if CAREFUL { scale(adjoint, slope) } else { adjoint * slope }
}

/// Marks a branch as rare, so that it stays a branch.
#[cold]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn rarely() {}

/// Declares a function that compiled loops call only rarely.
///
/// x86-64's usual convention lets a callee change every float register, so a loop with any call in it keeps its floats
/// in memory. That of Windows, which any x86-64 target can use, preserves ten.
macro_rules! rare_function {
    ($(#[$attribute:meta])* $visibility:vis fn $($rest:tt)*) => {
        #[cfg(target_arch = "x86_64")]
        $(#[$attribute])*
        #[cold]
        #[inline(never)]
        #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
        $visibility extern "win64-unwind" fn $($rest)*

        #[cfg(not(target_arch = "x86_64"))]
        $(#[$attribute])*
        #[cold]
        #[inline(never)]
        $visibility fn $($rest)*
    };
}
pub(crate) use rare_function;
