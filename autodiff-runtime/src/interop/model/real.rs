//! A float that carries its shadow, with the operators and methods of a plain one.

use crate::Scalar;
use crate::real::Curvature;
use crate::real::{curvatures, partials};
use crate::rules::float::{cast, primitive};
use crate::shadow::{Dual, Shadow};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Both precisions are modelled in `f64`.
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

    #[inline]
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    /// Whether it is the same constant whichever way the inputs move.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.shadow.is_zero()
    }

    /// Zero, with the same derivatives: for a float that differs from zero by rounding alone.
    pub fn snapped(self) -> Self {
        Self { value: 0.0, ..self }
    }

    /// A function of `operands` that has no derivative here.
    pub fn singular(operands: &[Self]) -> Self {
        let sum = operands.iter().fold(Self::zero(), |sum, &operand| sum + operand * f64::NAN);
        // So that the second derivatives are NaN too.
        sum * sum
    }

    /// Whether a function that chose among floats, and returned `value`, may have chosen this one.
    #[inline]
    pub fn may_be(self, value: f64) -> bool {
        self.value == value || self.value.is_nan() && value.is_nan()
    }

    /// The one of `candidates` that is `value`. Those that tie for it share equally.
    #[inline]
    pub fn chosen(value: f64, candidates: &[Self]) -> Self {
        let ties = candidates.iter().copied().filter(|candidate| candidate.may_be(value));
        match (ties.clone().count(), ties.reduce(Self::add).unwrap_or(Self::zero())) {
            (0 | 1, only) => only,
            (count, sum) => sum * (count as f64).recip(),
        }
    }

    /// `value`, which is what is left of this after a whole number of `divisor`s.
    #[inline]
    pub fn remainder(self, divisor: Self, value: f64) -> Self {
        Self::primitive(value, [self, divisor], partials::rem, &curvatures::rem)
    }
}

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
functions! {
    abs() acos() asin() atan2(other) copysign(sign) cos() exp() exp2() fract() hypot(other) ln() log2() max(other)
    min(other) powf(exponent) recip() sin() sqrt()
}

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
