//! Between tangents, which users see, and shadows, which derivatives carry.

use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::tape::{self, Lane};
use crate::{Differentiable, Scalar, Tangent};
use std::ops::Range;

/// Is shown runs of floats. The place of a run has been materialised.
pub trait Visitor {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>);
    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>);
}

/// A visitor that treats both precisions alike.
trait VisitFloats {
    fn visit<F: Scalar>(&mut self, values: &[F], place: Place<[F]>);
}

impl<V: VisitFloats> Visitor for V {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
        self.visit(values, place);
    }

    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
        self.visit(values, place);
    }
}

#[inline]
fn seed<T: Differentiable>(value: &T, visitor: &mut dyn Visitor) -> Shadow<T> {
    let slot = Slot::zero();
    value.visit(slot.place_to_seed(), visitor);
    slot.get()
}

/// Reverse mode: a shadow that gives each float of `value` a new slot, and those slots, in flat order.
///
/// The log keeps the values of slices behind shared pointers, so it must hold nothing but inputs so far.
#[inline]
pub(crate) fn seed_input<T: Differentiable>(value: &T) -> (Shadow<T>, Range<usize>) {
    struct Inputs;
    impl VisitFloats for Inputs {
        fn visit<F: Scalar>(&mut self, values: &[F], place: Place<[F]>) {
            match place.lane() {
                Some(Lane { frozen: true, slot, .. }) => {
                    tape::with_tape(|tape| tape.hold_inputs(slot, values.iter().map(|value| value.widen())));
                }
                Some(_) => {}
                None => (0..values.len())
                    .for_each(|i| place.element(i).store(Shadow::from_slot(tape::new_slots(1)))),
            }
        }
    }
    let next_slot = || tape::with_tape(|tape| tape.next_slot());
    let first = next_slot();
    (seed(value, &mut Inputs), first..next_slot())
}

/// Forward mode: the shadow of `value` that has this tangent. `role` names the tangent if its shape is wrong.
#[track_caller]
pub fn shadow_from_tangent<T: Differentiable>(value: &T, tangent: &T::Tangent, role: &str) -> Shadow<T> {
    struct Tangents(std::vec::IntoIter<f64>);
    impl VisitFloats for Tangents {
        fn visit<F: Scalar>(&mut self, values: &[F], place: Place<[F]>) {
            for (i, tangent) in (0..values.len()).zip(&mut self.0) {
                place.element(i).store(Shadow::from_tangent(tangent));
            }
        }
    }
    value.zero_tangent().expect_shape_of(tangent, role);
    seed(value, &mut Tangents(tangent.to_flat().into_iter()))
}

/// Forward mode: the tangent that the shadow carries.
pub fn tangent_of<T: Differentiable>(dual: &Dual<T>) -> T::Tangent {
    struct Tangents(Vec<f64>);
    impl VisitFloats for Tangents {
        fn visit<F: Scalar>(&mut self, values: &[F], place: Place<[F]>) {
            self.0.extend((0..values.len()).map(|i| place.element(i).load().tangent()));
        }
    }
    let (mut flat, mut tangent) = (Tangents(Vec::new()), dual.value.zero_tangent());
    dual.value.visit(dual.slot().place(), &mut flat);
    tangent.copy_from_flat(&flat.0);
    tangent
}

/// Reverse mode: the slot of each float's present value, in flat order.
pub fn slots_of<T: Differentiable>(dual: &Dual<T>) -> Vec<u32> {
    struct Slots(Vec<u32>);
    impl VisitFloats for Slots {
        fn visit<F: Scalar>(&mut self, values: &[F], place: Place<[F]>) {
            self.0.extend((0..values.len()).map(|i| place.element(i).load().slot()));
        }
    }
    let mut slots = Slots(Vec::new());
    dual.value.visit(dual.slot().place(), &mut slots);
    slots.0
}
