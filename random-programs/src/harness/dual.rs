//! The oracle's number: forward mode by operator overloading, with the textbook's partial derivatives.
//!
//! It is a hyper-dual number: it has two tangents, and the derivative of one along the other.

use super::Real;
use std::cell::Cell;
use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

#[derive(Clone, Copy, Debug, Default)]
pub struct Dual {
    pub value: Real,
    pub tangent: Derivative,
    pub other_tangent: Derivative,
    pub second: Derivative,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Derivative {
    pub sum: Real,
    /// What the sum would be if no terms cancelled. Its rounding error is proportional to this. It is not finite
    /// if the oracle does not vouch for the sum.
    pub scale: Real,
}

impl Derivative {
    pub fn of(sum: Real) -> Self {
        Self { sum, scale: sum.abs() }
    }

    /// Adds `factor * term`. A constant adds nothing, even if its factor is not finite.
    pub fn add_scaled(&mut self, factor: Real, term: Self) {
        if term.scale != 0.0 {
            self.sum += factor * term.sum;
            self.scale += factor.abs() * term.scale;
        }
    }
}

pub const fn constant(value: Real) -> Dual {
    let zero = Derivative { sum: 0.0, scale: 0.0 };
    Dual { value, tangent: zero, other_tangent: zero, second: zero }
}

pub fn without_derivative(x: Dual) -> Dual {
    constant(x.value)
}

/// Stands for `as f64`.
pub fn from_integer(integer: usize) -> Dual {
    constant(integer as Real)
}

/// The chain rule, given each operand's partial and its row of second partials. It gives up on a tangent far
/// from 1, where overflow would make a comparison meaningless.
fn chain<const N: usize>(value: Real, operands: [(Dual, Real, [Real; N]); N]) -> Dual {
    let mut result = constant(value);
    for (operand, partial, seconds) in operands {
        result.tangent.add_scaled(partial, operand.tangent);
        result.other_tangent.add_scaled(partial, operand.other_tangent);
        result.second.add_scaled(partial, operand.second);
        for ((other, ..), second) in operands.into_iter().zip(seconds) {
            let (left, right) = (operand.tangent, other.other_tangent);
            result.second.add_scaled(
                second,
                Derivative { sum: left.sum * right.sum, scale: left.scale * right.scale },
            );
        }
    }
    if !(value.abs() < 1e15 && result.tangent.scale < 1e15) {
        LEFT_RANGE.set(true);
        if result.tangent.scale != 0.0 {
            result.tangent.scale = Real::NAN;
        }
    }
    result
}

thread_local! {
    /// Whether any value or tangent has been huge or not finite.
    pub static LEFT_RANGE: Cell<bool> = const { Cell::new(false) };
}

macro_rules! functions {
    ($($name:ident($x:ident) => $slope:expr, $second:expr;)*) => {$(
        pub fn $name(self) -> Self {
            let $x = self.value;
            chain($x.$name(), [(self, $slope, [$second])])
        }
    )*};
}

impl Dual {
    pub const INFINITY: Self = constant(Real::INFINITY);
    pub const NEG_INFINITY: Self = constant(Real::NEG_INFINITY);
    pub const NAN: Self = constant(Real::NAN);

    functions! {
        sin(x) => x.cos(), -x.sin();
        cos(x) => -x.sin(), -x.cos();
        tanh(x) => x.cosh().powi(-2), -2.0 * x.tanh() * x.cosh().powi(-2);
        atan(x) => 1.0 / (1.0 + x * x), -2.0 * x / (1.0 + x * x) / (1.0 + x * x);
        exp(x) => x.exp(), x.exp();
        ln(x) => 1.0 / x, -1.0 / (x * x);
        sqrt(x) => 0.5 / x.sqrt(), -0.25 / x / x.sqrt();
        recip(x) => -1.0 / (x * x), 2.0 / x / x / x;
        abs(x) => if x == 0.0 { 0.0 } else { x.signum() }, 0.0;
        floor(x) => 0.0, 0.0;
    }

    pub fn powi(self, power: i32) -> Self {
        let (x, n) = (self.value, power as Real);
        chain(x.powi(power), [(self, n * x.powi(power - 1), [n * (n - 1.0) * x.powi(power - 2)])])
    }

    pub fn powf(self, power: Self) -> Self {
        let (x, y, z) = (self.value, power.value, self.value.powf(power.value));
        let (in_x, mixed, in_y) =
            (y * (y - 1.0) * z / x / x, z / x * (1.0 + y * x.ln()), z * x.ln() * x.ln());
        chain(z, [(self, y * z / x, [in_x, mixed]), (power, z * x.ln(), [mixed, in_y])])
    }

    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        let value = self.value.mul_add(factor.value, term.value);
        chain(
            value,
            [
                (self, factor.value, [0.0, 1.0, 0.0]),
                (factor, self.value, [1.0, 0.0, 0.0]),
                (term, 1.0, [0.0; 3]),
            ],
        )
    }

    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    pub fn max(self, other: Self) -> Self {
        self.choose(other, self.value.max(other.value))
    }

    pub fn min(self, other: Self) -> Self {
        self.choose(other, self.value.min(other.value))
    }

    /// The side whose value was returned has the slope, and a tie shares it.
    fn choose(self, other: Self, value: Real) -> Self {
        let share = if self == other { 0.5 } else { Real::from(self.value == value) };
        if self.value.is_nan() != other.value.is_nan() {
            LEFT_RANGE.set(true);
            return if self.value.is_nan() { other } else { self };
        }
        chain(value, [(self, share, [0.0; 2]), (other, 1.0 - share, [0.0; 2])])
    }

    pub fn clamp(self, low: Self, high: Self) -> Self {
        let raised = if self < low { low } else { self };
        let clamped = if raised > high { high } else { raised };
        chain(clamped.value, [(clamped, 1.0, [0.0])])
    }

    pub fn is_finite(self) -> bool {
        self.value.is_finite()
    }

    pub fn total_cmp(&self, other: &Self) -> Ordering {
        self.value.total_cmp(&other.value)
    }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $Assign:ident $assign:ident ($a:ident, $b:ident) => $left:expr, $right:expr, $mixed:expr, $in_right:expr;)*) => {$(
        impl<R: std::borrow::Borrow<Dual>> $Trait<R> for Dual {
            type Output = Dual;
            fn $method(self, other: R) -> Dual {
                let other = *other.borrow();
                let ($a, $b) = (self.value, other.value);
                chain($a.$method($b), [(self, $left, [0.0, $mixed]), (other, $right, [$mixed, $in_right])])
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
    Add add AddAssign add_assign (a, b) => 1.0, 1.0, 0.0, 0.0;
    Sub sub SubAssign sub_assign (a, b) => 1.0, -1.0, 0.0, 0.0;
    Mul mul MulAssign mul_assign (a, b) => b, a, 1.0, 0.0;
    Div div DivAssign div_assign (a, b) => 1.0 / b, -a / (b * b), -1.0 / (b * b), 2.0 * a / b / b / b;
}

impl Neg for Dual {
    type Output = Self;
    fn neg(self) -> Self {
        chain(-self.value, [(self, -1.0, [0.0])])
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
