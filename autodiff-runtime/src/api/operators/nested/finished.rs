//! The derivatives that an inner operator takes of its trace, in numbers that vary for the outer operator.
//!
//! If that wants only a first derivative, the trace's second partials will do, and the sweeps are in plain floats.

use super::replay::Replay;
use super::rules::{pulled_back, pushed_forward};
use crate::rules::real::Real;
use crate::shadow::{Dual, Shadow};
use crate::tangent::Few;
use crate::tape::is_recording;
use crate::tape::run::{Lease, is_tracing};
use crate::tape::trace::inner::{Direction, Entries, Kept};
use crate::tape::trace::{FlatRule, Sweeps, order};
use std::iter::zip;
use std::rc::Rc;

pub(super) struct Finished {
    trace: Trace,
    /// What the outer operator sees in each slot from 1 on, as far as the inputs go.
    inputs: Few<Real>,
    /// The slots that the inner operator differentiates in.
    own: Few<u32>,
}

/// A trace, as the outer operator needs it.
enum Trace {
    /// Forward mode.
    Carried(Lease),
    /// Reverse mode.
    Kept(Kept),
    /// Another trace, which needs each operation of the sweeps.
    Replayed(Lease, Replay),
}

impl Finished {
    pub(super) fn new(workspace: Lease, inputs: Few<Real>, own: Few<u32>) -> Self {
        let varying = zip(1.., &inputs).filter(|(_, input)| !input.is_constant()).map(|(slot, _)| slot);
        workspace.tape.with_sweeps(|trace| trace.expect_curvatures(&own, varying));
        let trace = if is_tracing() {
            let replay = workspace.tape.with_sweeps(|trace| Replay::new(trace, &inputs, &own));
            Trace::Replayed(workspace, replay)
        } else if is_recording() {
            Trace::Kept(workspace.tape.keep(inputs.iter().map(|&input| slot_of(input))))
        } else {
            Trace::Carried(workspace)
        };
        Self { trace, inputs, own }
    }

    /// Zeros that vary as the values in these slots do.
    pub(super) fn values(&self, slots: &[u32]) -> Few<Real> {
        match &self.trace {
            Trace::Carried(_) => self.with_sweeps(|trace| {
                trace.image(Direction::Forward, self.tangents(), slots, |[image]| {
                    reals(slots, |_, slot| (0.0, Shadow::from_tangent(image[slot])))
                })
            }),
            Trace::Kept(kept) => {
                let first = kept.record_values(slots);
                reals(slots, |position, _| (0.0, Shadow::from_slot(first + position)))
            }
            Trace::Replayed(_, replay) => replay.values(slots).into(),
        }
    }

    /// The adjoints of the operator's own inputs.
    pub(super) fn pull_back(&self, seeds: &[(u32, Real)]) -> Few<Real> {
        let Some(rule) = self.singular_rule(seeds.iter().map(|&(slot, _)| slot)) else {
            return self.image(Direction::Backward, seeds, &self.own);
        };
        let adjoints =
            pulled_back(&rule, seeds.iter().map(|&(_, seed)| seed).collect(), self.inputs.to_vec());
        self.own.iter().map(|&slot| adjoints[slot as usize - 1]).collect()
    }

    /// The tangents of the slots `results`.
    pub(super) fn push_forward(&self, seeds: &[(u32, Real)], results: &[u32]) -> Few<Real> {
        let Some(rule) = self.singular_rule(results.iter().copied()) else {
            return self.image(Direction::Forward, seeds, results);
        };
        let mut tangents = vec![Real::zero(); self.inputs.len()];
        seeds.iter().for_each(|&(slot, seed)| tangents[slot as usize - 1] = seed);
        pushed_forward(&rule, tangents, self.inputs.to_vec()).into()
    }

    pub(super) fn gradient(&self, result: u32) -> Few<Real> {
        self.pull_back(&[(result, Real::one())])
    }

    /// The derivatives of the slots `rows`, row by row, from as few sweeps as will do.
    pub(super) fn jacobian(&self, rows: &[u32]) -> Few<Real> {
        if rows.len() <= self.own.len() {
            return rows.iter().flat_map(|&row| self.gradient(row)).collect();
        }
        let columns =
            Vec::from_iter(self.own.iter().map(|&slot| self.push_forward(&[(slot, Real::one())], rows)));
        (0..rows.len()).flat_map(|row| columns.iter().map(move |column| column[row])).collect()
    }

    /// The entries `slots` of the image of a vector under the Jacobian or its transpose.
    fn image(&self, direction: Direction, given: &[(u32, Real)], slots: &[u32]) -> Few<Real> {
        let vector = given.iter().map(|&(slot, real)| (slot, real.value));
        match &self.trace {
            Trace::Carried(_) => self.with_sweeps(|trace| {
                let seeds = (vector, tangents(given.iter().copied()), self.tangents());
                trace.moving_image(direction, seeds, slots, |[image, changes, _]| {
                    reals(slots, |_, slot| (image[slot], Shadow::from_tangent(changes[slot])))
                })
            }),
            Trace::Kept(kept) => {
                let given = given.iter().map(|&(slot, real)| (slot, real.value, slot_of(real)));
                let first = kept.record_image(direction, given, slots);
                kept.with_sweeps(|trace| {
                    trace.image(direction, vector, slots, |[image]| {
                        reals(slots, |position, slot| (image[slot], Shadow::from_slot(first + position)))
                    })
                })
            }
            Trace::Replayed(_, replay) => {
                self.with_sweeps(|trace| replay.image(trace, direction, given, slots).into())
            }
        }
    }

    fn with_sweeps<R>(&self, use_them: impl FnOnce(Sweeps) -> R) -> R {
        match &self.trace {
            Trace::Carried(workspace) | Trace::Replayed(workspace, _) => workspace.tape.with_sweeps(use_them),
            Trace::Kept(kept) => kept.with_sweeps(use_them),
        }
    }

    fn tangents(&self) -> impl Entries {
        tangents(zip(1.., self.inputs.iter().copied()))
    }

    /// The whole trace as a rule, if a length of zero lies on the way to these slots. Its second derivative is then that
    /// of `hvp!`, which looks to both sides. A single sweep would give `|x|²` no curvature.
    fn singular_rule(&self, results: impl Iterator<Item = u32> + Clone) -> Option<Rc<dyn FlatRule>> {
        self.with_sweeps(|trace| {
            trace.is_singular(&self.own, results.clone()).then(|| {
                assert!(
                    order() == 1 || self.inputs.iter().all(|input| input.is_constant()),
                    "nested operators need a third derivative of `abs`, `sqrt` or a length at exactly zero, or of `max` or \
                     `min` at a tie, which has only two. Write the square of a length as a sum of squares, and choose \
                     a side of a tie with an `if`"
                );
                trace.as_rule(self.inputs.len() as u32, results.collect())
            })
        })
    }
}

fn slot_of(real: Real) -> u32 {
    real.shadow::<f64>().slot()
}

fn tangents(reals: impl Iterator<Item = (u32, Real)> + Clone) -> impl Entries {
    reals.map(|(slot, real)| (slot, real.shadow::<f64>().tangent()))
}

/// The real for each of these slots, from its position and its slot. That of a constant does not vary.
fn reals(slots: &[u32], real: impl Fn(u32, usize) -> (f64, Shadow<f64>)) -> Few<Real> {
    let each = zip(0.., slots).map(|(position, &slot)| match real(position, slot as usize) {
        (value, _) if slot == 0 => Real::constant(value),
        (value, shadow) => Real::of(Dual { value, shadow }),
    });
    each.collect()
}
