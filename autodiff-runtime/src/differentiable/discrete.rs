//! The types that have no floats. Their shadows are always zero.

use super::Differentiable;
use super::layout::Layout;
use super::traverse::Visitor;
use crate::NoTangent;
use crate::shadow::Place;
use crate::shadow::project::{Field, key};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::iter::{Rev, Skip, StepBy, Take};
use std::num::{self, NonZero};
use std::ops::{self, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::rc::Rc;
use std::sync::Arc;

/// A type that can hold no float.
pub trait Discrete {
    /// `()` for the unit type, which tells a caller nothing, and otherwise [`Informative`].
    type Kind;
}

pub enum Informative {}

/// Implements [`Discrete`] for each type, with the generics in brackets before it.
macro_rules! discrete {
    ($([$($generics:tt)*] $($discrete:ty),*;)*) => { $($crate::differentiable::discrete::discrete!(@each [$($generics)*] $($discrete),*);)* };
    (@each $generics:tt $($discrete:ty),*) => { $($crate::differentiable::discrete::discrete!(@one $generics $discrete);)* };
    (@one [$($generics:tt)*] $discrete:ty) => {
        impl<$($generics)*> $crate::differentiable::discrete::Discrete for $discrete {
            type Kind = $crate::differentiable::discrete::Informative;
        }
    };
}
pub(crate) use discrete;

discrete! {
    [] u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool, char, str, String;
    [] NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>, NonZero<i32>, NonZero<i64>;
    [] std::cmp::Ordering, std::fmt::Arguments<'_>, std::ops::RangeFull;
    [T: Discrete] Option<T>, Vec<T>, [T], std::collections::VecDeque<T>;
    [T: Discrete] Range<T>, RangeFrom<T>, RangeInclusive<T>, RangeTo<T>, RangeToInclusive<T>;
    [T: Discrete] Rev<T>, Skip<T>, StepBy<T>, Take<T>;
    [T: Discrete + ?Sized] &T, Box<T>, Rc<T>, Arc<T>;
    [T: Discrete, const N: usize] [T; N];
    [T: Discrete, E: NoFloats] Result<T, E>;
    [K: Discrete] BTreeSet<K>;
    [K: Discrete, S] HashSet<K, S>;
    [K: Discrete, V: Discrete] BTreeMap<K, V>;
    [K: Discrete, V: Discrete, S] HashMap<K, V, S>;
}

impl Discrete for () {
    type Kind = ();
}

/// The errors that a discrete `Result` may have.
pub trait NoFloats {}
impl<T: Discrete> NoFloats for T {}
impl NoFloats for std::fmt::Error {}
impl NoFloats for std::io::Error {}

macro_rules! discrete_tuples {
    (() $(($($name:ident $position:tt),*))*) => { discrete! { $([$($name: Discrete),*] ($($name,)*);)* } };
}
crate::for_arguments!(discrete_tuples);

macro_rules! no_tangent {
    (@methods) => {
        type Tangent = NoTangent;
        const __LAYOUT: Layout = Layout::EMPTY;
        #[inline]
        fn zero_tangent(&self) -> NoTangent {
            NoTangent
        }
        #[inline]
        fn __visit(&self, _: Place<Self>, _: &mut impl Visitor) {}
        #[inline]
        fn __follow_clone(&self, _: Place<Self>, _: &Self, _: Place<Self>) -> bool {
            true
        }
    };
    (unsized: $($unsized:ty),*) => {
        $(impl Differentiable for $unsized { no_tangent!(@methods); })*
    };
    (integers: $($integer:ty),*) => {
        no_tangent!($(impl[] $integer, impl[] NonZero<$integer>),*);
    };
    ($(impl[$($generics:tt)*] $sized:ty),*) => {$(
        impl<$($generics)*> Differentiable for $sized {
            no_tangent!(@methods);
            #[inline]
            fn __visit_all(_: &[Self], _: Place<[Self]>, _: &mut impl Visitor) {}
            #[inline]
            fn __follow_clones(_: &[Self], _: Place<[Self]>, _: &[Self], _: Place<[Self]>) -> bool {
                true
            }
        }
    )*};
    ($($plain:ty),*) => { no_tangent!($(impl[] $plain),*); };
}

no_tangent!(integers: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
no_tangent!(unsized: str, std::path::Path, std::ffi::OsStr, std::ffi::CStr);
no_tangent!((), bool, char, String, NoTangent, std::cmp::Ordering, num::FpCategory, ops::RangeFull);
no_tangent!(std::borrow::Cow<'_, str>, std::path::PathBuf, std::ffi::OsString, std::ffi::CString);
no_tangent!(std::time::Duration, std::time::Instant, std::time::SystemTime, std::marker::PhantomPinned);

// Errors, so that a fallible function has a differentiable result. Nothing varying comes back out of a `dyn Error`.
no_tangent!(std::convert::Infallible, std::fmt::Error, std::io::Error, std::array::TryFromSliceError);
no_tangent!(num::ParseFloatError, num::ParseIntError, num::TryFromIntError);
no_tangent!(unsized: dyn std::error::Error + '_, dyn std::error::Error + Send + Sync + '_);

no_tangent! {
    impl[T: ?Sized] std::marker::PhantomData<T>,
    impl[T: Discrete] num::Wrapping<T>,
    impl[T: Discrete] num::Saturating<T>,
    impl[T: Discrete] Range<T>,
    impl[T: Discrete] RangeFrom<T>,
    impl[T: Discrete] RangeInclusive<T>,
    impl[T: Discrete] RangeTo<T>,
    impl[T: Discrete] RangeToInclusive<T>,
    impl[T: Discrete] BTreeSet<T>,
    impl[T: Discrete, S] HashSet<T, S>
}

macro_rules! wrapped_integers {
    ($($Wrapper:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Discrete, const VARIANT: u64> Field<VARIANT, { key("0") }, T> for num::$Wrapper<T> {
            #[inline]
            fn field(place: Place<Self>) -> Place<T> {
                place.field(0)
            }
        }
    )*};
}
wrapped_integers!(Wrapping Saturating);
