//! What a kernel's paired loops stand on.

use super::playback::{Playback, Slots};
use super::{Array, recorder::Recorder};
use crate::real::curvatures::root_factor;
use crate::real::{Curvature, Point};
use crate::shadow::tangents::Tangents;
use crate::tape::paired::pair::{Both, Pair, Paired};
use crate::tape::paired::{has_one_pass, slot_tangents};
use std::ops::Deref;

pub const ZERO: Pair = Pair::EMPTY;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_zero(adjoint: Pair) -> bool {
    adjoint.value == 0.0 && adjoint.change == 0.0
}

/// Whether the running operator is `hvp!`, and can enter a kernel. That follows one pass only.
#[inline]
pub fn is_paired() -> bool {
    crate::tape::run::is_paired() && has_one_pass()
}

/// The tangent of the present value in each slot. No slot may be made while this is in use, or they could move.
#[derive(Clone, Copy)]
pub struct SlotTangents(Tangents);

impl SlotTangents {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find() -> Self {
        Self(Tangents::at(slot_tangents()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(self, slot: usize) -> f64 {
        self.0.get(slot as isize)
    }
}

/// The tangents of an operation's partials. It is linear in any operand after the second.
///
/// It sets `is_singular` at an apex that turns, or a root, which only the tape can follow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn bends(
    curvature: &Curvature,
    operands: [f64; 2],
    z: f64,
    partials: &[f64],
    tangents: [f64; 2],
    is_singular: &mut bool,
) -> [f64; 3] {
    let ([x, y], p, q) = (operands, partials[0], partials.get(1).copied().unwrap_or_default());
    let point = Point { x, y, z, p, q };
    *is_singular |= match curvature {
        Curvature::Extreme(_) => x == y && tangents[0] != tangents[1],
        Curvature::Size | Curvature::Length | Curvature::Signed => z == 0.0 && tangents != [0.0; 2],
        _ => root_factor(curvature, &point).is_some(),
    };
    let [first, second] = curvature.along(point, tangents);
    [first, second, 0.0]
}

impl Array {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find_tangents(&mut self, all: SlotTangents) {
        self.tangents = match self.varies() {
            true => all.0.run(self.first_slot, self.len),
            false => Tangents::zeros(self.len),
        };
    }
}

impl Recorder<'_> {
    /// [`Recorder::hold`], for the tangents of the same run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hold_tangents(
        &mut self,
        is_wanted: bool,
        array: &mut Array,
        first: isize,
        count: isize,
        may_change: bool,
    ) {
        let mut of_tangents = Array { held: array.held_tangents, ..*array };
        self.hold(is_wanted, &mut of_tangents, array.tangents.as_wide(), first, count, may_change);
        array.held_tangents = of_tangents.held;
    }
}

/// A [`Playback`] whose methods deal in pairs.
pub struct Pairs<'s>(Playback<'s>, Paired<'s>);

impl<'s> Deref for Pairs<'s> {
    type Target = Paired<'s>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &Paired<'s> {
        &self.1
    }
}

impl<'s> Pairs<'s> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(playback: Playback<'s>) -> Self {
        let paired = Paired(*playback);
        Self(playback, paired)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(self) -> usize {
        self.0.finish()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn word(&mut self) -> usize {
        self.0.word()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn arrays<const A: usize>(&mut self) -> [Slots; A] {
        self.0.arrays()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn restore<const R: usize, const W: usize>(&mut self) -> ([Pair; R], [isize; W]) {
        self.rows(1)(0)
    }

    /// The forward loop saves the reals, and then their tangents.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rows<const R: usize, const W: usize>(
        &mut self,
        count: usize,
    ) -> impl Fn(usize) -> ([Pair; R], [isize; W]) + use<'s, R, W> {
        let rows = self.0.rows_of::<[[f64; R]; 2], W>(count);
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |position| {
            let ([values, changes], words) = rows(position);
            (std::array::from_fn(|i| Pair { value: values[i], change: changes[i] }), words)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn held_values(&mut self, array: Slots, first: isize, count: usize) -> Both<&'s [f64]> {
        let tangents = match array.is_frozen() {
            true => &self.0.tangents[array.slot(first)..][..count],
            false => self.0.held_values(array, first, count),
        };
        Both(self.0.held_values(array, first, count), tangents)
    }
}
