//! The two float types.

use super::Differentiable;
use crate::shadow::tag::Primitive;
use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

/// `f32` or `f64`: a bound that gives generic code every rule for floats.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// #[differentiable]
/// fn cube<T: Scalar>(x: T) -> T {
///     x * x * x
/// }
///
/// assert_eq!(gradient!(cube, 2.0_f32), 12.0);
/// assert_eq!(gradient!(cube, 2.0_f64), 12.0);
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is not a `Scalar`", label = "expected `f32` or `f64`")]
pub trait Scalar:
    Differentiable<Tangent = Self>
    + crate::Tangent
    + Primitive
    + Debug
    + Default
    + PartialOrd
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
    /// The same number, exactly.
    #[doc(hidden)]
    fn widen(self) -> f64;

    /// The nearest number.
    #[doc(hidden)]
    fn narrow(wide: f64) -> Self;
}

macro_rules! scalars {
    ($($float:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Scalar for $float {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn widen(self) -> f64 {
                self.into()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn narrow(wide: f64) -> Self {
                wide as Self
            }
        }
    )*};
}
scalars!(f32 f64);
