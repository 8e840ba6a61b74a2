//! Between registers and slots.

use super::kind::{Adjoint, Kind};
use super::{Back, Way};
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place, Shadow};
use crate::tape::new_slots;
use crate::tape::records::{each_bit, push, push_each};

/// The slot of the float at this word. A float by itself may be an `f32`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn slot_at<T>(shadow: &Shadow<T>, word: usize) -> u32 {
    if size_of::<T>() == 4 { shadow.slot() } else { shadow.word::<u64>(word) as u32 }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn with_slot_at<T>(shadow: Shadow<T>, word: usize, slot: u32) -> Shadow<T> {
    if size_of::<T>() == 4 { Shadow::from_slot(slot) } else { shadow.with_word(word, u64::from(slot)) }
}

/// The floats that a value of this kind has in registers.
pub(super) const fn floats<K: Kind>() -> u64 {
    if let Some(floats) = K::FLOATS { floats } else { 0 }
}

/// Takes a value into registers. Its shadow goes on telling which of its floats vary.
#[inline]
pub(super) fn take<K: Kind, T>(shadow: &Shadow<T>) {
    push_each(const { floats::<K>() }, |word| slot_at(shadow, word));
}

/// Gives a new slot to each float of a value in registers, unless it is constant.
#[inline]
pub(super) fn give<K: Kind, T>(mut shadow: Shadow<T>) -> Shadow<T> {
    if const { floats::<K>() != 0 } {
        let first = new_slots(const { floats::<K>().count_ones() as usize });
        push(first);
        each_bit(const { floats::<K>() }, |position, word| {
            let slot = if slot_at(&shadow, word) == 0 { 0 } else { first.wrapping_add(position as u32) };
            shadow = with_slot_at(shadow.duplicate(), word, slot);
        });
    }
    shadow
}

/// Follows a store of a value that is in registers. A lane has its slots already.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(super) fn deposit<K: Kind, T>(place: Place<T>, shadow: Shadow<T>) {
    match place.first_of_lane() {
        Some(first) => push(first),
        None => place.store(give::<K, T>(shadow)),
    }
}

/// The same value, from one kind to another.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn convert<T, From: Kind, To: Kind>(mut dual: Dual<T>, _: Tag<(From, To)>, way: Way) -> Dual<T> {
    if const { From::FLOATS.is_some() && To::FLOATS.is_none() } && way.is_reverse() {
        dual.shadow = give::<From, T>(dual.shadow);
    } else if const { From::FLOATS.is_none() && To::FLOATS.is_some() } && way.is_reverse() {
        take::<To, T>(&dual.shadow);
    }
    dual
}

/// Gives a variable that is in registers slots as well, for code that is about to read it through its shadow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn spill<T, K: Kind>(variable: Place<T>, _: Tag<K>, way: Way) {
    if const { K::FLOATS.is_some() } && way.is_reverse() {
        variable.store(give::<K, T>(variable.load()));
    }
}

/// Takes a variable back into registers, after such code may have written to it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn retake<T, K: Kind>(variable: Place<T>, _: Tag<K>, way: Way) {
    if const { K::FLOATS.is_some() } && way.is_reverse() {
        take::<K, T>(&variable.load());
    }
}

impl Back<'_> {
    /// The reverse of [`take`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn taken<K: Kind>(&mut self, value: &Adjoint<K>) {
        if const { floats::<K>() != 0 } {
            let cells = self.cells();
            self.pop_each(const { floats::<K>() }, |word, slot| cells.add(slot, value.get(word)));
        }
    }

    /// The reverse of [`give`] and of [`deposit`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn given<K: Kind>(&mut self, value: &mut Adjoint<K>) {
        if const { floats::<K>() != 0 } {
            let cells = self.cells();
            let cells = cells.run(self.pop(), const { floats::<K>().count_ones() as usize });
            each_bit(const { floats::<K>() }, |position, word| *value.at(word) += cells[position].take());
        }
    }

    /// The reverse of [`convert`], which adds to the adjoint of its operand.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn convert<From: Kind, To: Kind>(&mut self, from: &mut Adjoint<From>, to: &Adjoint<To>) {
        if const { From::FLOATS.is_none() } {
            self.taken(to);
        } else if const { To::FLOATS.is_none() } {
            self.given(from);
        } else {
            from.add(0, to);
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
