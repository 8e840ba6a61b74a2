//! Between registers and slots.

use super::kind::{Adjoint, Kind};
use super::{Back, Way};
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place, Shadow};
use crate::tape::new_slots;
use crate::tape::records::{bits, push, push_each};

/// The slot of the float at this word. A float by itself may be an `f32`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn slot_at<T>(shadow: &Shadow<T>, word: usize) -> u32 {
    if size_of::<T>() == 4 { shadow.slot() } else { shadow.word::<u64>(word) as u32 }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn with_slot_at<T>(shadow: Shadow<T>, word: usize, slot: u32) -> Shadow<T> {
    if size_of::<T>() == 4 { Shadow::from_slot(slot) } else { shadow.with_word(word, u64::from(slot)) }
}

/// Takes these floats of a value into registers. Its shadow goes on telling which of them vary.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn take<T>(shadow: &Shadow<T>, floats: u64) {
    push_each(floats, |word| slot_at(shadow, word));
}

/// Gives a new slot to each of these floats, unless it is constant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn give<T>(mut shadow: Shadow<T>, floats: u64) -> Shadow<T> {
    if floats != 0 {
        let first = new_slots(floats.count_ones() as usize);
        push(first);
        for (slot, word) in (first..).zip(bits(floats)) {
            let varies = slot_at(&shadow, word) != 0;
            shadow = with_slot_at(shadow, word, if varies { slot } else { 0 });
        }
    }
    shadow
}

/// Follows a store of a value that is in registers. A lane has its slots already.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(super) fn deposit<T>(place: Place<T>, shadow: Shadow<T>, floats: u64) {
    match place.first_of_lane() {
        Some(first) => push(first),
        None => place.store(give(shadow, floats)),
    }
}

/// The same value, from one kind to another.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn convert<T, From: Kind, To: Kind>(dual: Dual<T>, _: Tag<(From, To)>, way: Way) -> Dual<T> {
    match (way, From::floats(), To::floats()) {
        (Way::Reverse, Some(floats), None) => Dual { shadow: give(dual.shadow, floats), value: dual.value },
        (Way::Reverse, None, Some(floats)) => {
            take(&dual.shadow, floats);
            dual
        }
        _ => dual,
    }
}

/// Gives a variable that is in registers slots as well, for code that is about to read it through its shadow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn spill<T, K: Kind>(variable: Place<T>, _: Tag<K>, way: Way) {
    if let (Way::Reverse, Some(floats)) = (way, K::floats()) {
        variable.store(give(variable.load(), floats));
    }
}

/// Takes a variable back into registers, after such code may have written to it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn retake<T, K: Kind>(variable: Place<T>, _: Tag<K>, way: Way) {
    if let (Way::Reverse, Some(floats)) = (way, K::floats()) {
        take(&variable.load(), floats);
    }
}

impl Back<'_> {
    /// Adds `share(word)` to the slot that each of these floats was taken from.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn taken(&mut self, floats: u64, share: impl Fn(usize) -> f64) {
        if floats != 0 {
            let cells = self.cells();
            self.pop_each(floats, |word, slot| cells.add(slot, share(word)));
        }
    }

    /// Shows `visit` the adjoint of each of these floats, which were given slots or deposited.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn given(&mut self, floats: u64, mut visit: impl FnMut(usize, f64)) {
        if floats != 0 {
            let cells = self.cells();
            let cells = cells.run(self.pop(), floats.count_ones() as usize);
            bits(floats).enumerate().for_each(|(position, word)| visit(word, cells[position].take()));
        }
    }

    /// The reverse of [`convert`], which adds to the adjoint of its operand.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn convert<From: Kind, To: Kind>(&mut self, from: &mut Adjoint<From>, to: &Adjoint<To>) {
        match (From::floats(), To::floats()) {
            (Some(floats), Some(_)) => bits(floats).for_each(|word| *from.at(word) += to.get(word)),
            (Some(floats), None) => self.given(floats, |word, adjoint| *from.at(word) += adjoint),
            (None, Some(floats)) => self.taken(floats, |word| to.get(word)),
            (None, None) => {}
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn spill<K: Kind>(&mut self, variable: &mut Adjoint<K>) {
        self.convert(variable, &Adjoint::NONE);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn retake<K: Kind>(&mut self, variable: &mut Adjoint<K>) {
        self.convert(&mut { Adjoint::NONE }, &variable.take());
    }
}
