//! A float that carries its shadow, with the operators and methods of a plain one.

use super::float::{cast, primitive};
use crate::Scalar;
use crate::real::{Curvature, curvatures, partials, scale};
use crate::shadow::{Dual, Shadow};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// It stands for either precision.
#[derive(Clone, Copy)]
pub struct Real {
    pub value: f64,
    shadow: Shadow<f64>,
}

impl Real {
    #[inline]
    pub fn constant(value: f64) -> Self {
        Self { value, shadow: Shadow::zero() }
    }

    #[inline]
    pub fn zero() -> Self {
        Self::constant(0.0)
    }

    #[inline]
    pub fn one() -> Self {
        Self::constant(1.0)
    }

    #[inline]
    pub fn of<F: Scalar>(float: Dual<F>) -> Self {
        let Dual { value, shadow } = cast(float, F::widen);
        Self { value, shadow }
    }

    #[inline]
    pub fn shadow<F: Scalar>(self) -> Shadow<F> {
        cast(self.dual(), F::narrow).shadow
    }

    #[inline]
    fn dual(self) -> Dual<f64> {
        Dual { value: self.value, shadow: self.shadow }
    }

    /// `value`, which is a function of `operands` with these partial derivatives.
    #[inline]
    pub fn primitive<const N: usize>(
        value: f64,
        operands: [Self; N],
        partials: impl FnOnce([f64; N], f64) -> [f64; N],
        curvature: &'static Curvature,
    ) -> Self {
        Self::of(primitive(value, operands.map(Self::dual), 0, partials, curvature))
    }

    /// Whether it is the same constant whichever way the inputs move.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.shadow.is_zero()
    }

    /// Another value, with the same derivatives.
    pub fn with_value(self, value: f64) -> Self {
        Self { value, ..self }
    }

    /// The product, in which a zero wins as it does in [`scale`].
    pub fn scaled(self, by: Self) -> Self {
        Self::primitive(scale(self.value, by.value), [self, by], partials::mul, &curvatures::mul)
    }
}

/// Gives a [`Real`] these methods of floats.
macro_rules! functions {
    ($($name:ident($($operand:ident),*))*) => {
        impl Real {$(
            #[inline]
            pub fn $name(self, $($operand: Self),*) -> Self {
                Self::primitive(self.value.$name($($operand.value),*), [self, $($operand),*], partials::$name, &curvatures::$name)
            }
        )*}
    };
}
#[cfg(any(feature = "glam", feature = "num-complex", feature = "wide"))]
pub(crate) use functions;
functions!(cos() cosh() exp() ln() powf(exponent) recip() sin() sinh() sqrt());

macro_rules! operators {
    ($($Op:ident $name:ident)*) => {$(
        impl $Op for Real {
            type Output = Self;
            #[inline]
            fn $name(self, rhs: Self) -> Self {
                Self::primitive(self.value.$name(rhs.value), [self, rhs], partials::$name, &curvatures::$name)
            }
        }

        impl $Op<f64> for Real {
            type Output = Self;
            #[inline]
            fn $name(self, rhs: f64) -> Self {
                self.$name(Self::constant(rhs))
            }
        }

        impl $Op<Real> for f64 {
            type Output = Real;
            #[inline]
            fn $name(self, rhs: Real) -> Real {
                Real::constant(self).$name(rhs)
            }
        }
    )*};
}
operators!(Add add Sub sub Mul mul Div div);

impl Neg for Real {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::primitive(-self.value, [self], partials::neg, &curvatures::neg)
    }
}
