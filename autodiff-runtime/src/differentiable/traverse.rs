//! Between tangents, which users see, and shadows, which derivatives carry.

use crate::shadow::{Dual, Lane, Place, Shadow, Slot, tangents};
use crate::tangent::Few;
use crate::tape;
use crate::{Differentiable, Tangent};
use std::ops::Range;

/// Is shown runs of floats. The place of a run has been materialised.
pub trait Visitor {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>);
    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>);

    /// Whether to pass over an object that has no tangent, which is otherwise a panic.
    fn may_miss_floats(&self) -> bool {
        false
    }

    /// Comes before the floats behind a `&mut`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter_loan(&mut self) {}
}

impl Visitor for &mut dyn Visitor {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
        (**self).visit_f64(values, place);
    }

    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
        (**self).visit_f32(values, place);
    }

    fn may_miss_floats(&self) -> bool {
        (**self).may_miss_floats()
    }

    fn enter_loan(&mut self) {
        (**self).enter_loan();
    }
}

/// A visitor that treats both precisions alike.
trait VisitFloats {
    fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>);
}

impl<V: VisitFloats> Visitor for V {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
        self.visit(values, place);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
        self.visit(values, place);
    }
}

/// Lends room for this many floats. A few take no allocation.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn with_floats<R>(count: usize, use_them: impl FnOnce(&mut [f64]) -> R) -> R {
    let (mut few, mut many) = ([0.0; 32], Vec::new());
    use_them(few.get_mut(..count).unwrap_or_else(|| {
        many = vec![0.0; count];
        &mut many
    }))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn seed<T: Differentiable>(value: &T, visitor: &mut impl Visitor) -> Shadow<T> {
    let slot = Slot::zero();
    value.__visit(slot.place_to_seed(), visitor);
    slot.get()
}

/// Reverse mode: a shadow that gives each float of `value` a new slot, and those slots, in flat order.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn seed_input<T: Differentiable>(value: &T) -> (Shadow<T>, Range<usize>) {
    struct Inputs;
    impl VisitFloats for Inputs {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
            match place.lane() {
                Some(Lane { frozen: true, slot, .. }) => {
                    tape::with_tape(|tape| tape.hold_inputs(slot, values));
                }
                Some(_) => {}
                None => {
                    let first = tape::new_slots(values.len());
                    for i in 0..values.len() {
                        place.element(i).write(Shadow::from_slot(first.wrapping_add(i as u32)));
                    }
                }
            }
        }
    }
    let first = tape::next_slot();
    (seed(value, &mut Inputs), first..tape::next_slot())
}

/// Forward mode: the shadow of `value` that has this tangent. `role` names the tangent if its shape is wrong.
#[inline]
#[track_caller]
pub fn shadow_from_tangent<T: Differentiable>(value: &T, tangent: &T::Tangent, role: &str) -> Shadow<T> {
    struct Tangents<'a>(&'a [f64]);
    impl VisitFloats for Tangents<'_> {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
            tangents::store(place, self.0.split_off(..values.len()).expect("the shapes were compared"));
        }
    }
    value.zero_tangent().expect_shape_of(tangent, role);
    with_floats(tangent.__dimension(), |flat| {
        tangent.__write(&mut &mut *flat);
        seed(value, &mut Tangents(flat))
    })
}

/// Forward mode: the tangent that the shadow carries.
#[inline]
pub fn tangent_of<T: Differentiable>(dual: &Dual<T>) -> T::Tangent {
    struct Tangents<'a>(&'a mut [f64]);
    impl VisitFloats for Tangents<'_> {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
            let tangents =
                self.0.split_off_mut(..values.len()).expect("a value has as many floats as its tangent");
            tangents
                .iter_mut()
                .enumerate()
                .for_each(|(i, tangent)| *tangent = place.element(i).load().tangent());
        }
    }
    let mut tangent = dual.value.zero_tangent();
    with_floats(tangent.__dimension(), |flat| {
        dual.value.__visit(dual.slot().place(), &mut Tangents(flat));
        tangent.copy_from_flat(flat);
    });
    tangent
}

/// Reverse mode: the slot of each float's present value, in flat order.
pub(crate) fn slots_of<T: Differentiable>(dual: &Dual<T>) -> Few<u32> {
    struct Slots(Few<u32>);
    impl VisitFloats for Slots {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
            self.0.extend((0..values.len()).map(|i| place.element(i).load().slot()));
        }
    }
    let mut slots = Slots(Few::new());
    dual.value.__visit(dual.slot().place(), &mut slots);
    slots.0
}
