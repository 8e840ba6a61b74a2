//! The methods of the integer types.

use autodiff_macros::rules;
use std::num::NonZero;

/// Declares a trait that has std's inherent methods for a family of types, and their rules.
macro_rules! family {
    ($(#[$doc:meta])* $Family:ident: $Parent:ident, $Rules:ident, [$($integer:ty)*] $methods:tt) => {
        family!(@declare $(#[$doc])* $Family: $Parent, $Rules $methods);
        $(family!(@implement $Family $integer $methods);)*
    };
    (@declare $(#[$doc:meta])* $Family:ident: $Parent:ident, $Rules:ident {
        $($($name:ident)+: $parameters:tt -> $result:ty;)*
    }) => {
        $(#[$doc])*
        pub trait $Family: $Parent {
            $($(#[track_caller] fn $name $parameters -> $result;)+)*
        }

        #[rules($Family)]
        impl<I: $Family> $Rules for I {
            $($(fn $name $parameters -> $result;)+)*
        }
    };
    (@implement $Family:ident $integer:ty { $($($name:ident)+: $parameters:tt -> $result:ty;)* }) => {
        impl $Family for $integer {
            $($(family!(@forward $name $parameters -> $result);)+)*
        }
    };
    (@forward $name:ident ($this:ident $(, $parameter:ident: $type:ty)*) -> $result:ty) => {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name($this $(, $parameter: $type)*) -> $result {
            Self::$name($this $(, $parameter)*)
        }
    };
}

/// The integers of the same width.
pub trait Width: Copy {
    type Signed;
    type Unsigned;
}

/// The integer in a `NonZero`, whose own bound on it cannot be named.
pub trait Wraps: Copy {
    type Integer;
}

macro_rules! widths {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        impl Width for $unsigned {
            type Signed = $signed;
            type Unsigned = $unsigned;
        }

        impl Width for $signed {
            type Signed = $signed;
            type Unsigned = $unsigned;
        }

        impl Wraps for NonZero<$unsigned> {
            type Integer = $unsigned;
        }

        impl Wraps for NonZero<$signed> {
            type Integer = $signed;
        }
    )*};
}
widths!(u8, i8; u16, i16; u32, i32; u64, i64; u128, i128; usize, isize;);

family! {
    /// Any primitive integer.
    Integer: Width, IntegerRules, [u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize] {
        isqrt reverse_bits swap_bytes wrapping_neg: (self) -> Self;
        count_ones count_zeros leading_ones leading_zeros trailing_ones trailing_zeros ilog2 ilog10: (self) -> u32;
        checked_ilog2 checked_ilog10: (self) -> Option<u32>;
        checked_neg: (self) -> Option<Self>;
        ilog: (self, base: Self) -> u32;
        abs_diff: (self, other: Self) -> Self::Unsigned;
        div_euclid rem_euclid midpoint saturating_add saturating_sub saturating_mul saturating_div
            wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem: (self, other: Self) -> Self;
        checked_add checked_sub checked_mul checked_div checked_rem checked_div_euclid checked_rem_euclid:
            (self, other: Self) -> Option<Self>;
        overflowing_add overflowing_sub overflowing_mul: (self, other: Self) -> (Self, bool);
        pow saturating_pow wrapping_pow wrapping_shl wrapping_shr rotate_left rotate_right:
            (self, count: u32) -> Self;
        checked_pow checked_shl checked_shr: (self, count: u32) -> Option<Self>;
    }
}

family! {
    /// An unsigned integer.
    Unsigned: Integer, UnsignedRules, [u8 u16 u32 u64 u128 usize] {
        is_power_of_two: (self) -> bool;
        next_power_of_two: (self) -> Self;
        checked_next_power_of_two: (self) -> Option<Self>;
        cast_signed: (self) -> Self::Signed;
        is_multiple_of: (self, other: Self) -> bool;
        div_ceil next_multiple_of: (self, other: Self) -> Self;
        saturating_add_signed wrapping_add_signed: (self, other: Self::Signed) -> Self;
        checked_add_signed: (self, other: Self::Signed) -> Option<Self>;
    }
}

family! {
    /// A signed integer.
    Signed: Integer, SignedRules, [i8 i16 i32 i64 i128 isize] {
        is_positive is_negative: (self) -> bool;
        abs signum saturating_abs saturating_neg wrapping_abs: (self) -> Self;
        checked_abs: (self) -> Option<Self>;
        unsigned_abs cast_unsigned: (self) -> Self::Unsigned;
        saturating_add_unsigned wrapping_add_unsigned: (self, other: Self::Unsigned) -> Self;
        checked_add_unsigned checked_sub_unsigned: (self, other: Self::Unsigned) -> Option<Self>;
    }
}

family! {
    /// Any `NonZero`.
    NonZeroInteger: Wraps, NonZeroRules, [
        NonZero<u8> NonZero<u16> NonZero<u32> NonZero<u64> NonZero<u128> NonZero<usize>
        NonZero<i8> NonZero<i16> NonZero<i32> NonZero<i64> NonZero<i128> NonZero<isize>
    ] {
        get: (self) -> Self::Integer;
    }
}
