//! Sweeping the latest part of a tape while it is still being recorded, so that the part can be dropped.

use super::records::{Back, Cursor, Position};
use super::sweep::as_cells;
use super::trace::inner::Lengths;
use super::{Tape, run, with_tape};

/// How many stacks of inner activations are cut back. Any further ones only keep bytes that nothing reads.
const INNER: usize = 4;

/// A point in the running activation.
#[derive(Clone, Copy)]
pub(crate) struct Waypoint {
    slots: usize,
    bytes: usize,
    held: usize,
    traces: Lengths,
    inner: [usize; INNER],
    /// How many closures and lanes the tape has. A user's closure must see its true cotangent, and a constant that is
    /// only read may be given a lane, so a part with either must stay.
    lasting: usize,
}

impl Waypoint {
    /// A task has none, as it cannot be swept apart from its run.
    pub(crate) fn here(cursor: &Cursor) -> Option<Self> {
        cursor.mark();
        (!run::is_task()).then(|| {
            with_tape(|tape| {
                tape.commit();
                let mut inner = [0; INNER];
                tape.records.borrow_mut().measure(cursor, &mut inner);
                Self {
                    slots: tape.slot_count(),
                    bytes: tape.used_bytes(),
                    held: tape.log.borrow().held.len(),
                    traces: tape.log.borrow().traces.lengths(),
                    inner,
                    lasting: tape.deferred.borrow().len() + tape.lanes.get(),
                }
            })
        })
    }

    /// How many times the part up to `later` is as large as one that is worth sweeping, if it can be dropped.
    ///
    /// A sweep passes over every earlier slot, so a part must be many times as large. It had also best fit in a cache.
    pub(crate) fn fullness(&self, later: &Self) -> Option<f64> {
        let enough = (128 * self.slots).clamp(1 << 16, 1 << 18).max(32 * self.slots);
        (self.lasting == later.lasting).then(|| (later.bytes - self.bytes) as f64 / enough as f64)
    }

    /// Runs `reverse`, which pops all that was pushed since this point, and says whether its own adjoints are finite.
    /// If all are, the part is dropped, and `replace` may record what stands for it, from the adjoints of the earlier
    /// slots. Returns whether it was.
    ///
    /// The tape must not have grown since the latest [`Self::here`].
    pub(crate) fn cut_back(
        &self,
        cursor: &Cursor,
        reverse: &mut dyn FnMut(&mut Back) -> bool,
        replace: &mut dyn FnMut(&[f64]),
    ) -> bool {
        with_tape(|tape| {
            let mut adjoints = tape.adjoints.take();
            adjoints.clear();
            adjoints.resize(tape.slot_count(), 0.0);
            let mut end = None;
            tape.with_sweep(as_cells(&mut adjoints), &[], false, |sweep| {
                let (is_finite, len) = sweep.run_back(&tape.records.borrow().running(), reverse);
                end = is_finite.then(|| (len, sweep.rest()));
            });
            let slopes = &adjoints[1..self.slots];
            let end = end.filter(|_| slopes.iter().fold(true, |all, slope| all & slope.is_finite()));
            if let Some((len, rest)) = end {
                tape.truncate(self, rest);
                cursor.restore(tape.records.borrow_mut().truncate(len, &self.inner));
                replace(slopes);
            }
            tape.adjoints.set(adjoints);
            end.is_some()
        })
    }
}

/// How much of the log a sweep has yet to run.
#[derive(Clone, Copy)]
pub(super) struct Rest {
    pub(super) position: Position,
    pub(super) words: usize,
    pub(super) reals: usize,
}

impl Tape {
    fn truncate(&self, start: &Waypoint, rest: Rest) {
        let mut log = self.log.borrow_mut();
        log.steps.truncate(rest.position.steps);
        log.words.truncate(rest.words);
        log.reals.truncate(rest.reals);
        log.held.truncate(start.held);
        log.traces.truncate(start.traces);
        self.truncate_nodes(rest.position.nodes, start.slots);
        if self.sink.get().0 as usize >= start.slots {
            self.sink.take();
        }
    }
}
