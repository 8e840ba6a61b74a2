//! The oracle's number: forward mode by operator overloading, with the textbook's partial derivatives.

use crate::Real;
use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

#[derive(Clone, Copy, Debug, Default)]
pub struct Dual {
    pub value: Real,
    pub tangent: Real,
    /// What the tangent would be if no terms cancelled. Its rounding error is proportional to this.
    pub scale: Real,
}

pub fn constant(value: Real) -> Dual {
    Dual { value, ..Dual::default() }
}

pub fn without_derivative(x: Dual) -> Dual {
    constant(x.value)
}

/// Stands for `as f64`.
pub fn from_integer(integer: usize) -> Dual {
    constant(integer as Real)
}

/// The chain rule. It panics far from 1, where overflow would make a comparison meaningless.
fn chain<const N: usize>(value: Real, partials: [(Real, Dual); N]) -> Dual {
    let mut result = constant(value);
    for (partial, operand) in partials {
        result.tangent += partial * operand.tangent;
        result.scale += partial.abs() * operand.scale;
    }
    if !(value.abs() < 1e15 && result.scale < 1e15) {
        std::panic::panic_any(OutOfRange);
    }
    result
}

/// The payload of a panic that is the oracle's, and not the program's.
pub struct OutOfRange;

macro_rules! functions {
    ($($name:ident($x:ident) => $slope:expr;)*) => {$(
        pub fn $name(self) -> Self {
            let $x = self.value;
            chain($x.$name(), [($slope, self)])
        }
    )*};
}

impl Dual {
    functions! {
        sin(x) => x.cos();
        cos(x) => -x.sin();
        tanh(x) => x.cosh().powi(-2);
        atan(x) => 1.0 / (1.0 + x * x);
        exp(x) => x.exp();
        ln(x) => 1.0 / x;
        sqrt(x) => 0.5 / x.sqrt();
        recip(x) => -1.0 / (x * x);
        abs(x) => if x == 0.0 { 0.0 } else { x.signum() };
        floor(x) => 0.0;
    }

    pub fn powi(self, power: i32) -> Self {
        chain(self.value.powi(power), [(power as Real * self.value.powi(power - 1), self)])
    }

    pub fn powf(self, power: Self) -> Self {
        let value = self.value.powf(power.value);
        chain(value, [(power.value * value / self.value, self), (value * self.value.ln(), power)])
    }

    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        let value = self.value.mul_add(factor.value, term.value);
        chain(value, [(factor.value, self), (self.value, factor), (1.0, term)])
    }

    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    pub fn max(self, other: Self) -> Self {
        let share = if self == other { 0.5 } else { Real::from(self > other) };
        chain(self.value.max(other.value), [(share, self), (1.0 - share, other)])
    }

    pub fn min(self, other: Self) -> Self {
        -(-self).max(-other)
    }

    pub fn clamp(self, low: Self, high: Self) -> Self {
        let raised = if self < low { low } else { self };
        if raised > high { high } else { raised }
    }

    pub fn total_cmp(&self, other: &Self) -> Ordering {
        self.value.total_cmp(&other.value)
    }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $Assign:ident $assign:ident ($a:ident, $b:ident) => $left:expr, $right:expr;)*) => {$(
        impl<R: std::borrow::Borrow<Dual>> $Trait<R> for Dual {
            type Output = Dual;
            fn $method(self, other: R) -> Dual {
                let other = *other.borrow();
                let ($a, $b) = (self.value, other.value);
                chain($a.$method($b), [($left, self), ($right, other)])
            }
        }

        impl<R: std::borrow::Borrow<Dual>> $Trait<R> for &Dual {
            type Output = Dual;
            fn $method(self, other: R) -> Dual {
                (*self).$method(other)
            }
        }

        impl<R: std::borrow::Borrow<Dual>> $Assign<R> for Dual {
            fn $assign(&mut self, other: R) {
                *self = (*self).$method(other);
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign (a, b) => 1.0, 1.0;
    Sub sub SubAssign sub_assign (a, b) => 1.0, -1.0;
    Mul mul MulAssign mul_assign (a, b) => b, a;
    Div div DivAssign div_assign (a, b) => 1.0 / b, -a / (b * b);
}

impl Neg for Dual {
    type Output = Self;
    fn neg(self) -> Self {
        chain(-self.value, [(-1.0, self)])
    }
}

impl<R: std::borrow::Borrow<Dual>> Sum<R> for Dual {
    fn sum<I: Iterator<Item = R>>(terms: I) -> Self {
        terms.fold(constant(-0.0), Add::add)
    }
}

impl<R: std::borrow::Borrow<Dual>> Product<R> for Dual {
    fn product<I: Iterator<Item = R>>(factors: I) -> Self {
        factors.fold(constant(1.0), Mul::mul)
    }
}

impl PartialEq for Dual {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialOrd for Dual {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}
