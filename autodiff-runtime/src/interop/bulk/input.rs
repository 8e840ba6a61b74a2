//! The shadows of an array's floats, apart from the array.

use super::{Floats, Kept};
use crate::Scalar;
use crate::shadow::strided::Origin;
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::tape::{Sweep, is_recording};

/// In flat order.
#[derive(Clone, Default)]
pub(super) enum Shadows {
    #[default]
    Constant,
    /// The slots from this one on, as the result of a step has them.
    Run(u32),
    Slots(Kept<u32>),
    Tangents(Kept),
}

/// The shadows that an operand's floats have now: their tangents in forward mode, and their slots in reverse.
#[derive(Clone, Default)]
pub struct Input {
    pub(super) len: usize,
    pub(super) shadows: Shadows,
    /// The slots stay with the memory. A step runs when they are again those of its present values.
    pub(super) is_lane: bool,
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

    #[inline]
    pub fn at<T: ?Sized + Floats>(value: &T, place: Place<T>) -> Self {
        let (origin, len) = (value.origin(place), value.count());
        let shadows = match value.as_run() {
            _ if origin.is_constant() => Shadows::Constant,
            Some(run) if is_recording() => adjacent(origin.run(run), len),
            _ => scattered(value, origin),
        };
        Self { len, shadows, is_lane: origin.is_lane() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn varies(&self) -> bool {
        !matches!(self.shadows, Shadows::Constant)
    }

    /// Reverse mode: the slot of each float.
    pub(super) fn slots(&self) -> impl Iterator<Item = u32> {
        (0..self.len).map(|i| self.shadow::<f64>(i).slot())
    }

    /// Forward mode: the tangent of each float.
    #[inline]
    pub(super) fn tangents(&self) -> &[f64] {
        if let Shadows::Tangents(tangents) = &self.shadows { tangents } else { &[] }
    }

    #[inline]
    fn shadow<F>(&self, position: usize) -> Shadow<F> {
        match &self.shadows {
            Shadows::Constant => Shadow::zero(),
            Shadows::Run(first) => Shadow::from_slot(first.wrapping_add(position as u32)),
            Shadows::Slots(slots) => Shadow::from_slot(slots[position]),
            Shadows::Tangents(tangents) => Shadow::from_tangent(tangents[position]),
        }
    }

    /// Gives each float of `value` the shadow at the position that `source` makes of its own.
    #[inline]
    #[track_caller]
    pub(super) fn store<T: ?Sized + Floats>(
        &self,
        value: &T,
        origin: Origin<T::Element>,
        source: impl Fn(usize) -> usize,
    ) {
        if let (Some(run), &Shadows::Run(first)) = (value.as_run(), &self.shadows) {
            let shadow = |i| Shadow::from_slot(first.wrapping_add(source(i) as u32));
            return origin.run(run).store_each(run.len(), shadow);
        }
        let mut start = 0;
        value.runs(&mut |run| {
            origin.run(run).store_each(run.len(), |i| self.shadow(source(start + i)));
            start += run.len();
        });
    }

    /// `value`, each of whose floats is the operand's at the position that `source` makes of its own.
    ///
    /// The shadows of a value that is not on the heap move as its floats do, like those of a struct's fields.
    #[inline]
    #[track_caller]
    pub fn gathered<T: Floats>(self, value: T, source: impl Fn(usize) -> usize) -> Dual<T> {
        if std::mem::needs_drop::<T>() || self.is_lane {
            return super::Step::new().gather(self, || (0..value.count()).map(source)).finish(value);
        }
        self.moved(value, source)
    }

    /// `value`, which has the operand's floats in the same order.
    #[inline]
    #[track_caller]
    pub fn copied<T: Floats>(self, value: T) -> Dual<T> {
        if std::mem::needs_drop::<T>() || self.is_lane {
            return super::Step::new().copy(self).finish(value);
        }
        self.moved(value, |position| position)
    }

    #[inline]
    fn moved<T: Floats>(self, value: T, source: impl Fn(usize) -> usize) -> Dual<T> {
        let slot = Slot::zero();
        if self.varies() {
            self.store(&value, value.origin(slot.place_mut()), source);
        }
        slot.with(value)
    }

    /// Lets `add` add to the adjoints of these floats, in flat order.
    #[inline]
    pub(super) fn add_adjoint(&self, sweep: &Sweep, add: impl Fn(&mut [f64])) {
        match &self.shadows {
            // SAFETY: `add` is a map of slices, which has no other way to the sweep.
            &Shadows::Run(first) => add(unsafe { &mut *adjoints(sweep, first, self.len) }),
            Shadows::Slots(slots) => scatter(sweep, slots, &add),
            Shadows::Constant | Shadows::Tangents(_) => {}
        }
    }
}

/// The adjoints of consecutive slots. Cells have the layout of their floats, and may be written through this.
#[inline]
pub(super) fn adjoints(sweep: &Sweep, first: u32, len: usize) -> *mut [f64] {
    std::ptr::slice_from_raw_parts_mut(sweep.lane(first as usize, len).as_ptr().cast_mut().cast(), len)
}

fn scatter(sweep: &Sweep, slots: &[u32], add: &dyn Fn(&mut [f64])) {
    let adjoints = Kept::floats(slots.len(), add);
    // Adding to slot 0 would chain each addition to the one before.
    let varying = slots.iter().zip(&*adjoints).filter(|&(&slot, _)| slot != 0);
    varying.for_each(|(&slot, &adjoint)| sweep.add(slot as usize, adjoint));
}

/// The slots of floats that are adjacent in memory.
#[cfg_attr(not(debug_assertions), inline(always))]
fn adjacent<F: Scalar>(place: Place<[F]>, len: usize) -> Shadows {
    if let Some(lane) = place.lane() {
        return Shadows::Run(lane.slot);
    }
    let (mut first, mut any, mut gaps) = (0, 0, 0);
    place.peek_each(len, |i, shadow| {
        first = if i == 0 { shadow.slot() } else { first };
        any |= shadow.slot();
        gaps |= shadow.slot() ^ first.wrapping_add(i as u32);
    });
    match any {
        0 => Shadows::Constant,
        _ if gaps == 0 && first != 0 => Shadows::Run(first),
        _ => Shadows::Slots(Kept::filled(len, |slots| place.peek_each(len, |i, it| slots[i] = it.slot()))),
    }
}

fn scattered<T: ?Sized + Floats>(value: &T, origin: Origin<T::Element>) -> Shadows {
    fn read<T: ?Sized + Floats, U: Copy + Default + PartialEq>(
        value: &T,
        origin: Origin<T::Element>,
        part: impl Fn(&Shadow<T::Element>) -> U,
    ) -> Option<Kept<U>> {
        let parts = Kept::filled(value.count(), |mut rest| {
            value.runs(&mut |run| {
                let parts = rest.split_off_mut(..run.len()).expect("they were counted");
                origin.run(run).peek_each(run.len(), |i, shadow| parts[i] = part(&shadow));
            });
        });
        parts.iter().any(|&part| part != U::default()).then_some(parts)
    }
    match is_recording() {
        true => read(value, origin, Shadow::slot).map(Shadows::Slots),
        false => read(value, origin, Shadow::tangent).map(Shadows::Tangents),
    }
    .unwrap_or_default()
}
