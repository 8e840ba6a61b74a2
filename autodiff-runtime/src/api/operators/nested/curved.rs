//! An inner gradient as one step of an outer operator that wants only its first derivative.
//!
//! That derivative is the Hessian, which is symmetric. So both modes need only its product with a vector, and take
//! that in two sweeps of plain floats, where a [replay](super::replay) would record several operations for each.

use crate::real::{dot, scale};
use crate::rules::real::Real;
use crate::shadow::{Dual, Shadow};
use crate::tape::run::{is_recording, is_tracing};
use crate::tape::trace::operations::{Arithmetic, Events};
use crate::tape::{Sweep, Tape, new_slots, with_tape};
use std::iter::{once, zip};

/// The slots of an operation's result and of its operands, its partials, and its second partials times its adjoint.
/// They are floats so that the log can hold them. The latest operation comes first.
type Operation = [f64; 7];

/// Two slots in the bits of one float, which is only moved.
fn packed(first: usize, second: usize) -> f64 {
    f64::from_bits((first as u64) << 32 | second as u64)
}

fn unpacked(slots: f64) -> [usize; 2] {
    [(slots.to_bits() >> 32) as usize, slots.to_bits() as u32 as usize]
}

/// The tangent of a slot, and the change of its adjoint.
#[derive(Clone, Copy, Default)]
struct Along {
    tangent: f64,
    change: f64,
}

/// A zero that varies as the slot `result` does, and then the gradient of that in the slots `own`.
///
/// The first slots of the `trace` have these `inputs`. There is no answer if it has more than arithmetic.
pub(super) fn value_and_gradient(
    trace: &Tape,
    result: u32,
    inputs: &[Real],
    own: &[u32],
) -> Option<Vec<Real>> {
    if is_tracing() {
        return None;
    }
    with_tape(|tape| {
        let mut log = tape.log.borrow_mut();
        let (start, slots) = (log.held.len(), trace.slot_count());
        let Some(adjoints) = trace.with_events(|events| sweep(events, slots, result, &mut log.held)) else {
            log.held.truncate(start);
            return None;
        };
        let values = once(0.0).chain(own.iter().map(|&slot| adjoints[slot as usize]));
        let reals = |shadows: &mut dyn Iterator<Item = Shadow<f64>>| {
            Some(zip(values, shadows).map(|(value, shadow)| Real::of(Dual { value, shadow })).collect())
        };
        let shadows = inputs.iter().map(|input| input.shadow::<f64>());
        if inputs.iter().all(|input| input.is_constant()) {
            log.held.truncate(start);
            return reals(&mut std::iter::repeat(Shadow::zero()));
        } else if !is_recording() {
            let mut along = vec![Along::default(); slots];
            zip(&mut along[1..], shadows).for_each(|(input, shadow)| input.tangent = shadow.tangent());
            hessian_product(log.held[start..].as_chunks().0, &mut along);
            log.held.truncate(start);
            let all = once(along[result as usize].tangent)
                .chain(own.iter().map(|&slot| along[slot as usize].change));
            return reals(&mut all.map(Shadow::from_tangent));
        }
        let (first, count) = (new_slots(1 + own.len()), log.held.len() - start);
        log.words.extend(shadows.map(|shadow| shadow.slot() as usize));
        log.words.extend(own.iter().map(|&slot| slot as usize));
        drop(log);
        tape.step(
            &[start, count, slots, result as usize, inputs.len(), own.len(), first as usize],
            pull_back,
        );
        reals(&mut (first..).map(Shadow::from_slot))
    })
}

/// The adjoints of a trace, whose operations it adds to what is `held`.
fn sweep(events: Events, slots: usize, result: u32, held: &mut Vec<f64>) -> Option<Vec<f64>> {
    let (operations, mut adjoints) = (events.arithmetic()?, vec![0.0; slots]);
    adjoints[result as usize] = 1.0;
    held.reserve(operations.len() * size_of::<Operation>() / size_of::<f64>());
    for Arithmetic { target, sources: [a, b], point, curvature } in operations.rev() {
        let (adjoint, [xx, xy, yy]) =
            (adjoints[target], curvature.second_partials(point, [a != 0, b != 0]).ok()?);
        let mut pull = |source: usize, partial| {
            if source == 0 {
                return 0.0;
            }
            adjoints[source] += scale(adjoint, partial);
            partial
        };
        let (p, q, bent) = (pull(a, point.p), pull(b, point.q), |second| scale(adjoint, second));
        let operation: Operation = [packed(0, target), packed(a, b), p, q, bent(xx), bent(xy), bent(yy)];
        held.extend(operation);
    }
    Some(adjoints)
}

/// From the tangents of the inputs, adds the Hessian's product with them to their changes.
///
/// Whatever other changes there are, are pulled back to the inputs too.
fn hessian_product(operations: &[Operation], along: &mut [Along]) {
    for &[target, sources, p, q, ..] in operations.iter().rev() {
        let ([_, target], [a, b]) = (unpacked(target), unpacked(sources));
        along[target].tangent = dot([along[a].tangent, along[b].tangent], [p, q]);
    }
    for &[target, sources, p, q, xx, xy, yy] in operations {
        let ([_, target], [a, b]) = (unpacked(target), unpacked(sources));
        let vector = [along[target].change, along[a].tangent, along[b].tangent];
        if a != 0 {
            along[a].change += dot(vector, [p, xx, xy]);
        }
        if b != 0 {
            along[b].change += dot(vector, [q, xy, yy]);
        }
    }
}

fn pull_back(sweep: &mut Sweep) {
    let [start, count, slots, result, inputs, own, first] = sweep.words();
    let mut along = vec![Along::default(); slots];
    along[result].change = sweep.take(first);
    for output in (1..=own).rev() {
        along[sweep.word()].tangent = sweep.take(first + output);
    }
    hessian_product(sweep.held(start, count).as_chunks().0, &mut along);
    for input in along[1..=inputs].iter().rev() {
        let slot = sweep.word();
        sweep.add(slot, input.change);
    }
}
