//! [`Exact`] as an element of nalgebra's and ndarray's types. Their own generic code is then the oracle of its rule.

use crate::harness::*;
use approx::{AbsDiffEq, RelativeEq, UlpsEq};
use num_traits::{FromPrimitive, Num, One, Signed, Zero};
use simba::scalar::{ComplexField, Field, RealField, SubsetOf};
use simba::simd::SimdValue;
use std::fmt::{self, Debug, Display, Formatter};

/// The Euclidean norm, whose slope at zero is 0.
pub fn length<'a>(entries: impl IntoIterator<Item = &'a Exact>) -> Exact {
    let squared: Exact = entries.into_iter().map(|x| x * x).sum();
    if squared == 0.0 { 0.0.into() } else { squared.sqrt() }
}

/// Each entry less the mean.
pub fn centred<'a>(entries: impl IntoIterator<Item = &'a Exact>) -> Vec<Exact> {
    let entries: Vec<_> = entries.into_iter().copied().collect();
    let mean = entries.iter().sum::<Exact>() / entries.len() as f64;
    entries.iter().map(|x| x - mean).collect()
}

pub fn squares(entries: &[Exact]) -> Exact {
    entries.iter().map(|x| x * x).sum()
}

/// The product of the first two factors, or of the last two, is out of range, and no slope is.
pub fn products_out_of_range() -> Inputs {
    at([[1e200, 2e200, 1e-200, 3e-200], [1e-200, 2e-200, 1e200, 3e200], [1e200, 2e200, 0.0, 3e-200]])
}

impl Debug for Exact {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "{:?}", self.to_f64())
    }
}

impl Display for Exact {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        Debug::fmt(self, formatter)
    }
}

/// Each line is a method of a trait, and its body.
macro_rules! implement {
    ($($Trait:path { $($(#[$unsafe:tt])? $name:ident $parameters:tt $(-> $Result:ty)? = $body:expr;)* $(@ $($rest:item)*)? })*) => {$(
        impl $Trait for Exact {
            $($($rest)*)?
            $($($unsafe)? fn $name $parameters $(-> $Result)? { $body })*
        }
    )*};
}

/// The methods that `Exact` has already.
macro_rules! inherent {
    ($($name:ident($($operand:ident),*))*) => {$(
        fn $name(self, $($operand: Self),*) -> Self {
            Exact::$name(self, $($operand),*)
        }
    )*};
}

macro_rules! constants {
    ($($name:ident = $value:expr;)*) => {$(
        fn $name() -> Self {
            $value
        }
    )*};
}

implement! {
    Zero {
        zero() -> Self = 0.0.into();
        is_zero(&self) -> bool = *self == 0.0;
    }
    One {
        one() -> Self = 1.0.into();
    }
    Num {
        from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> = f64::from_str_radix(text, radix).map(Self::from);
        @ type FromStrRadixErr = num_traits::ParseFloatError;
    }
    FromPrimitive {
        from_i64(whole: i64) -> Option<Self> = Some((whole as f64).into());
        from_u64(whole: u64) -> Option<Self> = Some((whole as f64).into());
        from_f64(float: f64) -> Option<Self> = Some(float.into());
    }
    Signed {
        abs(&self) -> Self = Exact::abs(*self);
        abs_sub(&self, other: &Self) -> Self = Exact::max(self - other, 0.0);
        signum(&self) -> Self = Exact::signum(*self);
        is_positive(&self) -> bool = *self > 0.0;
        is_negative(&self) -> bool = *self < 0.0;
    }
    AbsDiffEq {
        default_epsilon() -> Self = 1e-90.into();
        abs_diff_eq(&self, other: &Self, epsilon: Self) -> bool = (self - other).abs() <= epsilon;
        @ type Epsilon = Self;
    }
    RelativeEq {
        default_max_relative() -> Self = Self::default_epsilon();
        relative_eq(&self, other: &Self, epsilon: Self, _: Self) -> bool = self.abs_diff_eq(other, epsilon);
    }
    UlpsEq {
        default_max_ulps() -> u32 = 4;
        ulps_eq(&self, other: &Self, epsilon: Self, _: u32) -> bool = self.abs_diff_eq(other, epsilon);
    }
    SimdValue {
        splat(value: Self) -> Self = value;
        extract(&self, _: usize) -> Self = *self;
        #[unsafe] extract_unchecked(&self, _: usize) -> Self = *self;
        replace(&mut self, _: usize, value: Self) = *self = value;
        #[unsafe] replace_unchecked(&mut self, _: usize, value: Self) = *self = value;
        select(self, is_kept: bool, other: Self) -> Self = if is_kept { self } else { other };
        @ const LANES: usize = 1; type Element = Self; type SimdBool = bool;
    }
    Field {}
    ComplexField {
        from_real(real: Self) -> Self = real;
        real(self) -> Self = self;
        imaginary(self) -> Self = Self::zero();
        conjugate(self) -> Self = self;
        modulus(self) -> Self = self.abs();
        norm1(self) -> Self = self.abs();
        modulus_squared(self) -> Self = self * self;
        argument(self) -> Self = Self::zero().atan2(self);
        scale(self, factor: Self) -> Self = self * factor;
        unscale(self, factor: Self) -> Self = self / factor;
        sin_cos(self) -> (Self, Self) = Exact::sin_cos(self);
        powi(self, exponent: i32) -> Self = Exact::powi(self, exponent);
        powc(self, exponent: Self) -> Self = self.powf(exponent);
        is_finite(&self) -> bool = self.value().is_finite();
        try_sqrt(self) -> Option<Self> = (self >= 0.0).then(|| self.sqrt());
        @ type RealField = Self;
        inherent! {
            floor() ceil() round() trunc() fract() signum() mul_add(a, b) abs() hypot(a) recip() sin() cos() tan() asin()
            acos() atan() sinh() cosh() tanh() asinh() acosh() atanh() log(a) log2() log10() ln() ln_1p() sqrt() exp()
            exp2() exp_m1() powf(a) cbrt()
        }
    }
    RealField {
        is_sign_positive(&self) -> bool = !Exact::is_sign_negative(*self);
        is_sign_negative(&self) -> bool = Exact::is_sign_negative(*self);
        min_value() -> Option<Self> = None;
        max_value() -> Option<Self> = None;
        @ inherent!(copysign(a) max(a) min(a) clamp(a, b) atan2(a));
        constants! {
            pi = Exact::pi();
            two_pi = 2.0 * Exact::pi();
            frac_pi_2 = Exact::pi() / 2.0;
            frac_pi_3 = Exact::pi() / 3.0;
            frac_pi_4 = Exact::pi() / 4.0;
            frac_pi_6 = Exact::pi() / 6.0;
            frac_pi_8 = Exact::pi() / 8.0;
            frac_1_pi = 1.0 / Exact::pi();
            frac_2_pi = 2.0 / Exact::pi();
            frac_2_sqrt_pi = 2.0 / Exact::pi().sqrt();
            e = Self::one().exp();
            log2_e = Self::e().log2();
            log10_e = Self::e().log10();
            ln_2 = Self::from(2.0).ln();
            ln_10 = Self::from(10.0).ln();
        }
    }
}

macro_rules! subsets {
    ($($Subset:ty, |$this:ident| $widened:expr, |$exact:ident| $narrowed:expr;)*) => {$(
        impl SubsetOf<Exact> for $Subset {
            fn to_superset(&self) -> Exact {
                let $this = *self;
                $widened
            }
            fn from_superset_unchecked(&$exact: &Exact) -> Self {
                $narrowed
            }
            fn is_in_subset(_: &Exact) -> bool {
                true
            }
        }
    )*};
}
subsets! {
    Exact, |exact| exact, |exact| exact;
    f64, |float| float.into(), |exact| exact.to_f64();
    f32, |float| f64::from(float).into(), |exact| exact.to_f64() as f32;
}
