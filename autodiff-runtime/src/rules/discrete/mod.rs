//! Methods whose results are discrete.
//!
//! The macro cannot see types, so an integer or a string that comes out of a varying value looks varying,
//! and its methods are looked up as rules. They run as written.

pub mod integer;
pub mod text;

use super::parts::{join_option, produce};
use crate::shadow::Dual;
use crate::shadow::project::ends;
use autodiff_macros::rules;
use std::cmp::Ordering;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

// The blanket rules have the bounds of std's own impls, so that each is found at the same step of autoderef.

#[rules]
impl<A: ?Sized + PartialEq<B>, B: ?Sized> PartialEqRules<B> for A {
    fn eq(&self, other: &B) -> bool;
    fn ne(&self, other: &B) -> bool;
}

#[rules]
impl<A: ?Sized + PartialOrd<B>, B: ?Sized> PartialOrdRules<B> for A {
    fn partial_cmp(&self, other: &B) -> Option<Ordering>;
    fn lt(&self, other: &B) -> bool;
    fn le(&self, other: &B) -> bool;
    fn gt(&self, other: &B) -> bool;
    fn ge(&self, other: &B) -> bool;
}

#[rules]
impl<T: ?Sized + Ord> OrdRules for T {
    fn cmp(&self, other: &Self) -> Ordering;
}

/// An ordered wrapper of a float keeps the derivative of the side that is returned.
#[rules(Sized)]
impl<T: Ord> ExtremumRules for T {
    fn max(this: Dual<Self>, other: Dual<Self>) -> Dual<Self> {
        if other.value < this.value { this } else { other }
    }

    fn min(this: Dual<Self>, other: Dual<Self>) -> Dual<Self> {
        if other.value < this.value { other } else { this }
    }

    fn clamp(this: Dual<Self>, min: Dual<Self>, max: Dual<Self>) -> Dual<Self> {
        assert!(min.value <= max.value, "min > max");
        match () {
            () if this.value < min.value => min,
            () if this.value > max.value => max,
            () => this,
        }
    }
}

#[rules]
impl<T: ?Sized + Display> ToStringRules for T {
    fn to_string(&self) -> String;
}

#[rules(Sized)]
impl BoolRules for bool {
    fn then<T, F: FnOnce() -> T>(this: Dual<Self>, f: Dual<F>) -> Dual<Option<T>> {
        join_option(this.value.then(|| produce(f)))
    }

    fn then_some<T>(this: Dual<Self>, value: Dual<T>) -> Dual<Option<T>> {
        join_option(this.value.then_some(value))
    }
}

#[rules(Sized)]
impl OrderingRules for Ordering {
    fn is_eq(self) -> bool;
    fn is_ne(self) -> bool;
    fn is_lt(self) -> bool;
    fn is_le(self) -> bool;
    fn is_gt(self) -> bool;
    fn is_ge(self) -> bool;
    fn reverse(self) -> Self;
    fn then(self, other: Self) -> Self;
    fn then_with<F: FnOnce() -> Self>(self, other: F) -> Self;
}

/// No rule makes one from a varying float, so each is a constant.
#[rules]
impl DurationRules for Duration {
    fn as_secs_f64(&self) -> f64;
    fn as_secs_f32(&self) -> f32;
    fn as_secs(&self) -> u64;
    fn as_millis(&self) -> u128;
    fn as_micros(&self) -> u128;
    fn as_nanos(&self) -> u128;
    fn subsec_nanos(&self) -> u32;
    fn is_zero(&self) -> bool;
}

#[rules]
impl<T: PartialOrd> RangeRules<T> for Range<T> {
    fn contains<U: ?Sized + PartialOrd<T>>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>;
    fn is_empty(&self) -> bool;
}

#[rules(Sized)]
impl<T: PartialOrd> RangeInclusiveRules<T> for RangeInclusive<T> {
    fn contains<U: ?Sized + PartialOrd<T>>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>;
    fn is_empty(&self) -> bool;

    fn start(this: Dual<&Self>) -> Dual<&T> {
        ends(this.place())[0].lend(this.value.start())
    }

    fn end(this: Dual<&Self>) -> Dual<&T> {
        ends(this.place())[1].lend(this.value.end())
    }
}
