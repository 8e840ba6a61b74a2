//! Long products, which may leave the range of a float on the way to a result that is within it.

use std::ops::Mul;

/// 2⁵⁰⁰. The product of two numbers that are within this factor of 1 is a normal float.
const BASE: f64 = f64::from_bits((1023 + 500) << 52);

/// The number `fraction * BASE ^ exponent`.
#[derive(Clone, Copy)]
pub struct Extended {
    fraction: f64,
    exponent: i64,
}

impl Extended {
    pub const ONE: Self = Self { fraction: 1.0, exponent: 0 };

    #[inline]
    fn reduced(mut fraction: f64, mut exponent: i64) -> Self {
        while fraction.abs() > BASE && fraction.is_finite() {
            (fraction, exponent) = (fraction / BASE, exponent + 1);
        }
        while fraction.abs() < 1.0 / BASE && fraction != 0.0 {
            (fraction, exponent) = (fraction * BASE, exponent - 1);
        }
        Self { fraction, exponent }
    }

    /// The nearest float.
    #[inline]
    pub fn rounded(self) -> f64 {
        // Four steps take any fraction out of range.
        let step = if self.exponent > 0 { BASE } else { 1.0 / BASE };
        (0..self.exponent.abs().min(4)).fold(self.fraction, |float, _| float * step)
    }
}

impl Mul for Extended {
    type Output = Self;
    #[inline]
    #[allow(clippy::suspicious_arithmetic_impl, reason = "exponents add")]
    fn mul(self, other: Self) -> Self {
        Self::reduced(self.fraction * other.fraction, self.exponent + other.exponent)
    }
}

impl Mul<f64> for Extended {
    type Output = Self;
    #[inline]
    fn mul(self, float: f64) -> Self {
        self * Self::reduced(float, 0)
    }
}
