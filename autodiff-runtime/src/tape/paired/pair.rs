//! An adjoint or a slope, with its derivative along the direction.

use crate::real::{self, scale};
use crate::tape::Memory;
use std::cell::Cell;
use std::ops::{Add, AddAssign, Div, Neg, Sub};

#[derive(Clone, Copy)]
pub struct Pair {
    pub(crate) value: f64,
    pub(crate) change: f64,
}

impl Pair {
    pub const EMPTY: Self = Self { value: -0.0, change: -0.0 };

    pub(super) fn of_value(value: f64) -> Self {
        Self { value, change: 0.0 }
    }

    pub(super) fn of_change(change: f64) -> Self {
        Self { value: 0.0, change }
    }

    /// As a `Reduction`, its two sums are independent already.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn total(self) -> Self {
        self
    }
}

/// A pair, or a literal.
pub trait Slope {
    fn scaled<const CAREFUL: bool>(self, adjoint: Pair) -> Pair;
}

impl Slope for f64 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scaled<const CAREFUL: bool>(self, adjoint: Pair) -> Pair {
        Pair {
            value: real::times::<CAREFUL>(adjoint.value, self),
            change: real::times::<CAREFUL>(adjoint.change, self),
        }
    }
}

impl Slope for Pair {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scaled<const CAREFUL: bool>(self, adjoint: Pair) -> Pair {
        let mut product = self.value.scaled::<CAREFUL>(adjoint);
        product.change += real::times::<CAREFUL>(adjoint.value, self.change);
        product
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn times<const CAREFUL: bool>(adjoint: Pair, slope: impl Slope) -> Pair {
    slope.scaled::<CAREFUL>(adjoint)
}

impl Add for Pair {
    type Output = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, change: self.change + other.change }
    }
}

impl Sub for Pair {
    type Output = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl AddAssign for Pair {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_assign(&mut self, share: Self) {
        *self = *self + share;
    }
}

impl Neg for Pair {
    type Output = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        Self { value: -self.value, change: -self.change }
    }
}

impl Sub<Pair> for f64 {
    type Output = Pair;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sub(self, pair: Pair) -> Pair {
        Pair { value: self - pair.value, change: -pair.change }
    }
}

impl Div<Pair> for f64 {
    type Output = Pair;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn div(self, pair: Pair) -> Pair {
        let value = self / pair.value;
        Pair { value, change: scale(scale(pair.change, -value), pair.value.recip()) }
    }
}

/// The share of one side in a `max` or `min`, which does not change.
impl PartialEq<f64> for Pair {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn eq(&self, other: &f64) -> bool {
        self.value == *other
    }
}

/// A value or a run of them, and the same of changes.
#[derive(Clone, Copy)]
pub struct Both<T>(pub(crate) T, pub(crate) T);

impl<'t> Both<&'t [Cell<f64>]> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(self, position: usize) -> Both<&'t Cell<f64>> {
        Both(&self.0[position], &self.1[position])
    }
}

impl Both<&[f64]> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(self, position: usize) -> Pair {
        Pair { value: self.0[position], change: self.1[position] }
    }
}

impl Both<&Cell<f64>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get(self) -> Pair {
        Pair { value: self.0.get(), change: self.1.get() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(self) -> Pair {
        Pair { value: self.0.take(), change: self.1.take() }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn add(adjoint: &Both<&Cell<f64>>, share: Pair) {
    adjoint.0.set(adjoint.0.get() + share.value);
    adjoint.1.set(adjoint.1.get() + share.change);
}

/// A [`Memory`] whose methods deal in pairs.
#[derive(Clone, Copy)]
pub struct Paired<'t>(pub Memory<'t>);

impl<'t> Paired<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cell(&self, slot: usize) -> Both<&'t Cell<f64>> {
        Both(self.0.cell(slot), self.0.of_changes().cell(slot))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, first_slot: usize, count: usize) -> Both<&'t [Cell<f64>]> {
        Both(self.0.lane(first_slot, count), self.0.of_changes().lane(first_slot, count))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add(&self, slot: usize, share: Pair) {
        add(&self.cell(slot), share);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&self, slot: usize) -> Pair {
        self.cell(slot).take()
    }
}
