//! The derivative of one operation: a linear map from each operand to the result.

use super::Floats;
use super::pool::{Pooled, buffer};
use super::second::Second;
use super::vectors::is_zero;
use crate::Scalar;
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::tape::run::has_steps;
use crate::tape::{Sweep, defer, is_recording, new_slots};
use std::cell::Cell;
use std::ops::Range;

/// Which way a linear map is applied.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// From an operand's tangent to the result's.
    Push,
    /// Transposed: from the result's adjoint to an operand's.
    Pull,
}

/// Adds the image of the first slice to the second.
type Map = dyn Fn(Way, &[f64], &mut [f64]);

/// The slots of some floats, in flat order.
#[derive(Clone, Default)]
struct Slots(Vec<Range<u32>>);

impl Slots {
    fn extend(&mut self, first: u32, len: usize) {
        let end = first + len as u32;
        match self.0.last_mut() {
            Some(last) if last.end == first => last.end = end,
            _ => self.0.push(first..end),
        }
    }

    fn lanes<'t>(&self, sweep: &Sweep<'t>) -> impl Iterator<Item = &'t [Cell<f64>]> {
        self.0.iter().map(|run| sweep.lane(run.start as usize, run.len()))
    }
}

/// The shadows that an operand's floats have now: their tangents in forward mode, and their slots in reverse.
#[derive(Clone, Default)]
pub struct Input {
    len: usize,
    varies: bool,
    tangents: Vec<f64>,
    slots: Slots,
}

impl Input {
    #[inline]
    pub fn of<T: Floats>(dual: &Dual<T>) -> Self {
        Self::at(&dual.value, dual.slot().place())
    }

    /// What a `&mut` points to, before it is written.
    #[inline]
    pub fn behind<T: ?Sized + Floats>(dual: &Dual<&mut T>) -> Self {
        Self::of(&super::borrowed(dual))
    }

    pub fn at<T: ?Sized + Floats>(value: &T, place: Place<T>) -> Self {
        let (origin, mut input) = (value.origin(place), Self::default());
        value.runs(&mut |run| input.read(origin.run(run), run.len()));
        input
    }

    fn read<F: Scalar>(&mut self, place: Place<[F]>, len: usize) {
        self.len += len;
        let shadows = (0..len).map(|i| place.element(i).load());
        if let Some(lane) = place.lane() {
            // The step runs when the lane's slots are again those of its present values.
            self.slots.extend(lane.slot, len);
            self.varies = true;
        } else if place.is_null() {
            // The runs of an array are all null or none is.
        } else if is_recording() {
            for slot in shadows.map(|shadow| shadow.slot()) {
                self.slots.extend(slot, 1);
                self.varies |= slot != 0;
            }
        } else {
            self.tangents.extend(shadows.map(|shadow| shadow.tangent()));
            self.varies |= self.tangents[self.len - len..].iter().any(|&tangent| tangent != 0.0);
        }
    }

    /// Lets `add` add to the adjoints of these floats, in flat order.
    fn add_adjoint(&self, sweep: &Sweep, add: impl FnOnce(&mut [f64])) {
        if let [run] = self.slots.0.as_slice() {
            let lane = sweep.lane(run.start as usize, run.len());
            // SAFETY: cells have the layout of their floats and may be written through a shared reference. `add` is a
            // map of slices, which has no other way to the sweep.
            return add(unsafe {
                std::slice::from_raw_parts_mut(lane.as_ptr().cast_mut().cast(), lane.len())
            });
        }
        let mut adjoint = Pooled(buffer(self.len));
        adjoint.resize(self.len, 0.0);
        add(&mut adjoint);
        let mut rest = adjoint.as_slice();
        for lane in self.slots.lanes(sweep) {
            lane.iter().zip(rest).for_each(|(sum, term)| sum.set(sum.get() + term));
            rest = &rest[lane.len()..];
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = u32> {
        self.slots.0.iter().cloned().flatten()
    }

    pub fn varies(&self) -> bool {
        self.varies
    }
}

/// A varying operand, which was the `position`th to be given, and the map from it to the result.
pub(super) struct Term {
    pub(super) position: usize,
    pub(super) input: Input,
    pub(super) map: Box<Map>,
}

/// The result's tangent is the sum of one term for each varying operand.
#[derive(Default)]
#[must_use]
pub struct Step {
    pub(super) terms: Vec<Term>,
    pub(super) operands: usize,
    pub(super) second: Second,
    /// Each position in the result that is at an [apex](crate::tape::apex), with the slots that it is the length of.
    pub(super) apexes: Vec<(usize, Vec<u32>)>,
}

impl Step {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the term of an operand. `map` is not called for a constant.
    ///
    /// The step then has no second derivative, until it is given one or declared linear.
    pub fn term<M: Fn(Way, &[f64], &mut [f64]) + 'static>(
        mut self,
        input: Input,
        map: impl FnOnce() -> M,
    ) -> Self {
        if input.varies {
            self.terms.push(Term { position: self.operands, input, map: Box::new(map()) });
            self.second = Second::Unknown("this operation on arrays");
        }
        self.operands += 1;
        self
    }

    /// `value`, which is the result, with its shadow.
    #[track_caller]
    pub fn finish<T: Floats>(self, value: T) -> Dual<T> {
        let slot = Slot::zero();
        if !self.terms.is_empty() {
            self.overwrite(&value, slot.place_mut());
        }
        Dual { value, shadow: slot.get() }
    }

    /// Replaces the shadows of `target`, which the operation has overwritten with its result.
    #[track_caller]
    pub fn finish_in<T: ?Sized + Floats>(self, target: Dual<&mut T>) -> Dual<()> {
        if !self.terms.is_empty() || Input::behind(&target).varies {
            self.overwrite::<T>(target.value, target.place());
        }
        Dual::constant(())
    }

    #[track_caller]
    fn overwrite<T: ?Sized + Floats>(self, value: &T, place: Place<T>) {
        let (origin, mut runs) = (value.origin(place), Vec::new());
        value.runs(&mut |run| runs.push((origin.run(run), run.len())));
        self.write(&runs);
    }

    #[track_caller]
    fn write<F: Scalar>(self, runs: &[(Place<[F]>, usize)]) {
        let len = runs.iter().map(|(_, len)| len).sum();
        let places = runs.iter().flat_map(|&(place, len)| (0..len).map(move |i| place.element(i)));
        if !is_recording() {
            let mut tangents = vec![0.0; len];
            self.terms.iter().for_each(|term| (term.map)(Way::Push, &term.input.tangents, &mut tangents));
            return places
                .zip(tangents)
                .for_each(|(place, tangent)| place.store(Shadow::from_tangent(tangent)));
        }
        if !has_steps() {
            let first = new_slots(len);
            self.trace(first, len);
            return places.zip(first..).for_each(|(place, slot)| place.store(Shadow::from_slot(slot)));
        }
        let mut results = Slots::default();
        for &(place, len) in runs {
            let first = place.lane().map_or_else(|| new_slots(len), |lane| lane.slot);
            if place.lane().is_none() {
                (0..len).for_each(|i| place.element(i).store(Shadow::from_slot(first + i as u32)));
            }
            results.extend(first, len);
        }
        self.record(results, len);
    }

    /// The results' adjoints are taken before any is added to, since an operand may have the same slots.
    fn record(self, results: Slots, len: usize) {
        defer(move |sweep| {
            let mut cotangent = Pooled(buffer(len));
            results.lanes(sweep).for_each(|lane| cotangent.extend(lane.iter().map(Cell::take)));
            if is_zero(&cotangent) {
                return;
            }
            for Term { input, map, .. } in &self.terms {
                input.add_adjoint(sweep, |adjoint| map(Way::Pull, &cotangent, adjoint));
            }
        });
    }
}
