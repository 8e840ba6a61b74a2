//! Between tangents, which users see, and shadows, which derivatives carry.

use crate::shadow::{Dual, Lane, Place, Shadow, Slot, tangents};
use crate::tape;
use crate::{Differentiable, Tangent};
use std::cell::Cell;
use std::ops::Range;

/// Is shown runs of floats. The place of a run has been materialised.
pub trait Visitor {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>);
    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>);
}

/// A visitor that treats both precisions alike.
trait VisitFloats {
    fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>);
}

impl<V: VisitFloats> Visitor for V {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
        self.visit(values, place);
    }

    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
        self.visit(values, place);
    }
}

/// Lends an empty buffer. A small one is kept for the next use, so that small tangents allocate nothing.
#[inline]
fn with_scratch<R>(use_it: impl FnOnce(&mut Vec<f64>) -> R) -> R {
    const KEPT_FLOATS: usize = 4096;
    thread_local! {
        static SCRATCH: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
    }
    let mut buffer = SCRATCH.try_with(Cell::take).unwrap_or_default();
    let result = use_it(&mut buffer);
    if buffer.capacity() <= KEPT_FLOATS {
        buffer.clear();
        // While the thread is ending there is nothing to keep it for.
        let _ = SCRATCH.try_with(|scratch| scratch.set(buffer));
    }
    result
}

#[inline]
fn seed<T: Differentiable>(value: &T, visitor: &mut dyn Visitor) -> Shadow<T> {
    let slot = Slot::zero();
    value.__visit(slot.place_to_seed(), visitor);
    slot.get()
}

/// Reverse mode: a shadow that gives each float of `value` a new slot, and those slots, in flat order.
#[inline]
pub(crate) fn seed_input<T: Differentiable>(value: &T) -> (Shadow<T>, Range<usize>) {
    struct Inputs;
    impl VisitFloats for Inputs {
        fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
            match place.lane() {
                Some(Lane { frozen: true, slot, .. }) => {
                    tape::with_tape(|tape| tape.hold_inputs(slot, values));
                }
                Some(_) => {}
                None => (0..values.len())
                    .for_each(|i| place.element(i).store(Shadow::from_slot(tape::new_slots(1)))),
            }
        }
    }
    let first = tape::next_slot();
    (seed(value, &mut Inputs), first..tape::next_slot())
}

/// Forward mode: the shadow of `value` that has this tangent. `role` names the tangent if its shape is wrong.
#[track_caller]
pub fn shadow_from_tangent<T: Differentiable>(value: &T, tangent: &T::Tangent, role: &str) -> Shadow<T> {
    struct Tangents<'a>(&'a [f64]);
    impl VisitFloats for Tangents<'_> {
        fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
            tangents::store(place, self.0.split_off(..values.len()).expect("the shapes were compared"));
        }
    }
    value.zero_tangent().expect_shape_of(tangent, role);
    with_scratch(|flat| {
        tangent.__write(flat);
        seed(value, &mut Tangents(flat))
    })
}

/// Forward mode: the tangent that the shadow carries.
pub fn tangent_of<T: Differentiable>(dual: &Dual<T>) -> T::Tangent {
    struct Tangents<'a>(&'a mut Vec<f64>);
    impl VisitFloats for Tangents<'_> {
        fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
            self.0.extend((0..values.len()).map(|i| place.element(i).load().tangent()));
        }
    }
    let mut tangent = dual.value.zero_tangent();
    with_scratch(|flat| {
        dual.value.__visit(dual.slot().place(), &mut Tangents(flat));
        tangent.copy_from_flat(flat);
    });
    tangent
}

/// Reverse mode: the slot of each float's present value, in flat order.
pub fn slots_of<T: Differentiable>(dual: &Dual<T>) -> Vec<u32> {
    struct Slots(Vec<u32>);
    impl VisitFloats for Slots {
        fn visit<F: Copy + Into<f64>>(&mut self, values: &[F], place: Place<[F]>) {
            self.0.extend((0..values.len()).map(|i| place.element(i).load().slot()));
        }
    }
    let mut slots = Slots(Vec::new());
    dual.value.__visit(dual.slot().place(), &mut slots);
    slots.0
}
