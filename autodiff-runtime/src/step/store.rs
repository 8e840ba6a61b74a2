//! A store with which a rule ends. Into a lane it would be a node, at which the reverse code would have to stop.

use super::invocation::Invocation;
use super::kind::{Adjoint, Slots};
use super::{Back, Way};
use crate::shadow::tag::is_float;
use crate::shadow::{Dual, Place, Shadow};

pub struct Store<T>(pub Place<T>, pub Shadow<T>);

impl<T> Store<T> {
    /// Makes it at once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn now(self) {
        self.0.store(self.1);
    }
}

impl<T> Invocation for Store<T> {
    type Out = ();
    type Operands = Slots;
    type Outcome = Slots;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<()> {
        match way {
            Way::Reverse(cursor) if is_float::<T>() => {
                let (target, source) = (self.0.own_slot(), self.1.slot());
                if target.is_none() {
                    self.now();
                }
                cursor.mark();
                cursor.push([target.unwrap_or(0), source]);
            }
            _ => self.now(),
        }
        Dual::constant(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, _: &Adjoint<Slots>) {
        if is_float::<T>() {
            let (slots, cells) = back.pop_slots(2);
            if let target @ 1.. = u32::from_ne_bytes(slots[0]) {
                cells.add(u32::from_ne_bytes(slots[1]), cells.run(target, 1)[0].take());
            }
        }
    }
}
