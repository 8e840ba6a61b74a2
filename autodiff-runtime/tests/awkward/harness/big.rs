//! A float of 320 bits, whose exponent does not overflow.

use astro_float_num::{BigFloat, Consts, RoundingMode, WORD_BIT_SIZE};
use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

const BITS: usize = 320;
const NEAREST: RoundingMode = RoundingMode::ToEven;
/// Rounding a transcendental function correctly can take unbounded time.
const ROUGHLY: RoundingMode = RoundingMode::None;

thread_local!(static CONSTANTS: RefCell<Consts> = RefCell::new(Consts::new().unwrap()));

#[derive(Clone)]
pub struct Big(BigFloat);

impl Big {
    /// An infinity becomes a number far beyond any float, so that formulas give their limits.
    pub fn of(float: f64) -> Self {
        let size = match float.abs() {
            f64::INFINITY => Self::of(1.0).doubled(1 << 14),
            size if size.is_subnormal() => Self::of(size * 2_f64.powi(64)).doubled(-64),
            size => Self(BigFloat::from_f64(size, BITS)),
        };
        if float.is_sign_negative() { -&size } else { size }
    }

    fn doubled(mut self, times: i32) -> Self {
        self.0.set_exponent(self.0.exponent().unwrap() + times);
        self
    }

    pub fn to_f64(&self) -> f64 {
        let size = match self.0.as_raw_parts() {
            None if self.0.is_nan() => return f64::NAN,
            None => f64::INFINITY,
            Some(_) if self.0.is_zero() => 0.0,
            Some((words, _, _, exponent, _)) => {
                let base = 2_f64.powi(WORD_BIT_SIZE as i32);
                let fraction = words.iter().fold(0.0, |low, &word| (low + word as f64) / base);
                fraction * f64::from(exponent / 2).exp2() * f64::from(exponent - exponent / 2).exp2()
            }
        };
        if self.is_sign_negative() { -size } else { size }
    }

    pub fn is_finite(&self) -> bool {
        !self.is_nan() && !self.0.is_inf()
    }

    pub fn is_nan(&self) -> bool {
        self.0.is_nan()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub fn is_sign_negative(&self) -> bool {
        self.0.is_negative()
    }

    pub fn abs(&self) -> Self {
        if self.is_sign_negative() { -self } else { self.clone() }
    }

    pub fn trunc(&self) -> Self {
        if self.is_finite() { Self(self.0.int()) } else { self.clone() }
    }

    pub fn recip(&self) -> Self {
        &Self::of(1.0) / self
    }

    pub fn sqrt(&self) -> Self {
        if self.is_zero() { Self::of(0.0) } else { Self(self.0.sqrt(BITS, ROUGHLY)) }
    }

    pub fn pi() -> Self {
        Self(CONSTANTS.with_borrow_mut(|constants| constants.pi(BITS, NEAREST)))
    }

    fn through(&self, function: fn(&BigFloat, usize, RoundingMode, &mut Consts) -> BigFloat) -> Self {
        Self(CONSTANTS.with_borrow_mut(|constants| function(&self.0, BITS, ROUGHLY, constants)))
    }

    /// It stops growing and falling far beyond the range of a float, and of a product of infinities.
    pub fn exp(&self) -> Self {
        match self.to_f64() {
            far if far.abs() > 1e5 => Self::of(1.0).doubled(far.signum() as i32 * (1 << 18)),
            _ => self.through(BigFloat::exp),
        }
    }

    pub fn ln(&self) -> Self {
        match self.0.exponent() {
            _ if self.is_zero() => -&Self::of(0.0).recip(),
            // The logarithm of an infinity is one too.
            Some(far) if far.abs() > 1 << 13 && !self.is_sign_negative() => {
                Self::of(f64::from(far) * f64::INFINITY)
            }
            _ => self.through(BigFloat::ln),
        }
    }

    pub fn sin_cos(&self) -> (Self, Self) {
        match self.to_f64().is_finite() {
            true => (self.through(BigFloat::sin), self.through(BigFloat::cos)),
            false => (Self::of(f64::NAN), Self::of(f64::NAN)),
        }
    }

    pub fn atan(&self) -> Self {
        self.through(BigFloat::atan)
    }
}

macro_rules! operators {
    ($($Op:ident $name:ident)*) => {$(
        impl $Op for &Big {
            type Output = Big;
            fn $name(self, rhs: Self) -> Big {
                Big(BigFloat::$name(&self.0, &rhs.0, BITS, NEAREST))
            }
        }
    )*};
}
operators!(Add add Sub sub Mul mul Div div);

impl Neg for &Big {
    type Output = Big;
    fn neg(self) -> Big {
        Big(BigFloat::neg(&self.0))
    }
}

impl PartialEq for Big {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Big {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self - other {
            gap if gap.is_nan() => None,
            gap if gap.is_zero() => Some(Ordering::Equal),
            gap => Some(if gap.is_sign_negative() { Ordering::Less } else { Ordering::Greater }),
        }
    }
}
