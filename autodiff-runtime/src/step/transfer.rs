//! Between registers and slots.

use super::kind::{Adjoint, Kind, NO_ADJOINT, each_float, floats};
use super::referent::behind;
use super::{Back, Way};
use crate::shadow::place::Access;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place, Shadow};
use crate::tape::new_slots;

/// The slot of the float at this word. A float by itself may be an `f32`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn slot_at<T>(shadow: &Shadow<T>, word: usize) -> u32 {
    if size_of::<T>() == 4 { shadow.slot() } else { shadow.word::<u64>(word) as u32 }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn set_slot_at<T>(shadow: &mut Shadow<T>, word: usize, slot: u32) {
    if size_of::<T>() == 4 { shadow.set_word(0, slot) } else { shadow.set_word(word, u64::from(slot)) }
}

const fn count<K: Kind>() -> usize {
    floats::<K>().count_ones() as usize
}

/// Takes a value into registers. Its shadow goes on telling which of its floats vary.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn take<K: Kind, T>(shadow: &Shadow<T>, way: Way) {
    if const { !K::IS_REFERENCE } {
        take_floats::<K, T>(shadow, way);
    } else if const { count::<K>() != 0 }
        && let Way::Reverse(_) = way
    {
        take_floats::<K, K::Primal>(&behind::<K, T>(shadow).with_access(Access::Peek).load(), way);
    }
}

/// The same, from the shadow of the floats themselves.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn take_floats<K: Kind, T>(shadow: &Shadow<T>, way: Way) {
    if const { count::<K>() != 0 }
        && let Way::Reverse(cursor) = way
    {
        cursor.mark();
        let slots = cursor.advance(const { count::<K>() * size_of::<u32>() }).cast::<u32>();
        // SAFETY: there is room for a slot at each position.
        each_float::<K>(|position, word| unsafe {
            slots.add(position).write_unaligned(slot_at(shadow, word))
        });
    }
}

/// The shadow of a value that leaves registers, in which a constant float has zeros and any other a slot of its own.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn give<K: Kind, T>(mut shadow: Shadow<T>, way: Way) -> Shadow<T> {
    if const { count::<K>() == 0 } {
        return shadow;
    }
    match way {
        Way::Dynamic | Way::Traced(_) => {}
        Way::Forward if size_of::<T>() == 4 => shadow = Shadow::from_tangent(shadow.tangent()),
        Way::Forward => each_float::<K>(|_, word| shadow.set_word(word, shadow.word::<f64>(word) + 0.0)),
        Way::Reverse(cursor) => {
            let first = new_slots(const { count::<K>() });
            cursor.push_slot(first);
            each_float::<K>(|position, word| {
                let slot = if slot_at(&shadow, word) == 0 { 0 } else { first.wrapping_add(position as u32) };
                set_slot_at(&mut shadow, word, slot);
            });
        }
    }
    shadow
}

/// Follows a store of a value that is in registers. A lane has its slots already.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(super) fn deposit<K: Kind, T>(place: Place<T>, shadow: Shadow<T>, way: Way) {
    if const { count::<K>() == 1 }
        && let Way::Reverse(cursor) = way
        && let Some(first) = place.own_slot()
    {
        cursor.push_slot(first);
    } else {
        place.store(give::<K, T>(shadow, way));
    }
}

/// The same value, from one kind to another.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn convert<T, From: Kind, To: Kind>(mut dual: Dual<T>, _: (Tag<From>, Tag<To>), way: Way) -> Dual<T> {
    if const { From::FLOATS.is_some() && To::FLOATS.is_none() } {
        dual.shadow = give::<From, T>(dual.shadow, way);
    } else if const { From::FLOATS.is_none() && To::FLOATS.is_some() } {
        take::<To, T>(&dual.shadow, way);
    }
    dual
}

/// Gives a variable that is in registers slots as well, for code that is about to read it through its shadow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn spill<T, K: Kind>(variable: Place<T>, _: Tag<K>, way: Way) {
    if const { count::<K>() != 0 } {
        variable.write(give::<K, T>(variable.read(), way));
    }
}

/// Takes a variable back into registers, after such code may have written to it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn retake<T, K: Kind>(variable: Place<T>, _: Tag<K>, way: Way) {
    if const { count::<K>() != 0 } {
        take::<K, T>(&variable.read(), way);
    }
}

impl Back<'_> {
    /// The reverse of [`take`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn taken<K: Kind>(&mut self, value: &Adjoint<K>) {
        if const { count::<K>() != 0 } {
            let (slots, cells) = self.pop_slots(const { count::<K>() });
            each_float::<K>(|position, word| cells.add(u32::from_ne_bytes(slots[position]), value.get(word)));
        }
    }

    /// The reverse of [`give`] and of [`deposit`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn given<K: Kind>(&mut self, value: &mut Adjoint<K>) {
        if const { count::<K>() != 0 } {
            let (first, cells) = self.pop_slot();
            let cells = cells.run(first, const { count::<K>() });
            each_float::<K>(|position, word| *value.at(word) += cells[position].take());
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
        self.convert(variable, &NO_ADJOINT);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn retake<K: Kind>(&mut self, variable: &mut Adjoint<K>) {
        self.convert(&mut { NO_ADJOINT }, &variable.take());
    }
}
