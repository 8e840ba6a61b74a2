//! The steps that copy or clear a run of consecutive slots.

use super::{Sweep, new_slots, paired, run, with_tape};
use std::cell::Cell;

/// The first of `count` new slots, which stay with their memory.
#[inline]
pub(crate) fn new_lane(count: usize) -> u32 {
    with_tape(|tape| tape.lanes.set(tape.lanes.get() + 1));
    new_slots(count)
}

/// Follows a copy of `count` floats to the slots from `target` on, from those at `source` or from constants.
pub(crate) fn copy_lane(target: usize, source: Option<usize>, count: usize) {
    if run::is_paired() {
        paired::copy_tangents(target, source, count);
    }
    with_tape(|tape| match source {
        Some(source) => tape.step(&[target, source, count], reverse_copy),
        None => tape.step(&[target, count], reverse_clear),
    });
}

fn reverse_copy(sweep: &mut Sweep) {
    let (count, source, target) = (sweep.word(), sweep.word(), sweep.word());
    let undo = |(target, source): (&Cell<f64>, &Cell<f64>)| {
        let adjoint = target.take();
        source.set(source.get() + adjoint);
    };
    for sweep in sweep.of_each_part() {
        let pairs = sweep.lane(target, count).iter().zip(sweep.lane(source, count));
        // Where the two overlap, a slot must be taken before it is added to.
        if target > source { pairs.for_each(undo) } else { pairs.rev().for_each(undo) }
    }
}

fn reverse_clear(sweep: &mut Sweep) {
    let (count, target) = (sweep.word(), sweep.word());
    for sweep in sweep.of_each_part() {
        sweep.lane(target, count).iter().for_each(|adjoint| adjoint.set(0.0));
    }
}
