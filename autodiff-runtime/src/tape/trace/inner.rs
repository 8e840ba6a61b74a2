//! The trace of an inner operator, as steps of an outer one that wants only a first derivative.
//!
//! A result of the inner operator is `J v` or `Jᵀ u`, for the trace's Jacobian `J`. In reverse, the outer one needs the
//! gradient of `uᵀ J v`, in which a cotangent is the other vector. That is one sweep each way, of plain floats.

use super::{Call, Sweeps};
use crate::real::Curve;
use crate::tape::nodes::Node;
use crate::tape::{Sweep, Tape, new_slots, with_tape};
use std::array::from_fn;
use std::cell::Cell;
use std::iter::zip;

/// Which way a vector goes through a trace.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Some floats of a vector that has one for each slot of a trace.
pub(crate) trait Entries: Iterator<Item = (u32, f64)> + Clone {}
impl<I: Iterator<Item = (u32, f64)> + Clone> Entries for I {}

type Vector<'m> = &'m mut [[f64; 1]];

#[inline]
fn seed(vector: Vector, entries: &impl Entries) {
    entries
        .clone()
        .filter(|&(slot, _)| slot != 0)
        .for_each(|(slot, float)| vector[slot as usize][0] += float);
}

impl Sweeps<'_> {
    /// Gives `sweep` `N` vectors of zeros, and shows `read` what it leaves there. Only the slots `wanted` are sure.
    #[inline]
    fn swept<const N: usize, R>(
        mut self,
        memory: &Cell<Vec<f64>>,
        wanted: impl Iterator<Item = u32> + Clone,
        sweep: impl Fn(Self, [Vector; N]),
        read: impl FnOnce([&[f64]; N]) -> R,
    ) -> R {
        let (mut floats, slots) = (memory.take(), self.slots);
        self.until_sure(&mut floats, N, |trace, floats| {
            let mut rest = floats.as_chunks_mut().0;
            sweep(trace, from_fn(|_| rest.split_off_mut(..slots).expect("there is room for each")));
            wanted.clone().any(|slot| (0..N).any(|i| floats[i * slots + slot as usize].is_nan()))
        });
        let result = read(from_fn(|i| &floats[i * slots..][..slots]));
        memory.set(floats);
        result
    }

    /// Shows `read` the image of a vector under this trace's Jacobian or its transpose, for the slots `wanted`.
    pub(crate) fn image<R>(
        self,
        direction: Direction,
        given: impl Entries,
        wanted: &[u32],
        read: impl FnOnce([&[f64]; 1]) -> R,
    ) -> R {
        with_tape(|outer| self.image_in(outer, direction, given, wanted, read))
    }

    /// The same, in the spare memory of this tape.
    pub(crate) fn image_in<R>(
        self,
        tape: &Tape,
        direction: Direction,
        given: impl Entries,
        wanted: &[u32],
        read: impl FnOnce([&[f64]; 1]) -> R,
    ) -> R {
        let sweep = |trace: Self, [vector]: [Vector; 1]| {
            seed(vector, &given);
            match direction {
                Direction::Forward => _ = trace.push_forward(vector),
                Direction::Backward => trace.pull_back(vector),
            }
        };
        self.swept(&tape.adjoints, wanted.iter().copied(), sweep, read)
    }

    /// The same, and then its derivative along the `changes` of the vector and the `tangents` of the inputs.
    pub(crate) fn moving_image<R>(
        self,
        direction: Direction,
        (given, changes, tangents): (impl Entries, impl Entries, impl Entries),
        wanted: &[u32],
        read: impl FnOnce([&[f64]; 3]) -> R,
    ) -> R {
        let sweep = |trace: Self, [vector, changed, along]: [Vector; 3]| {
            seed(vector, &given);
            seed(changed, &changes);
            seed(along, &tangents);
            match direction {
                Direction::Forward => trace.push_forward_along(along, vector, changed),
                Direction::Backward => _ = trace.pull_back_along(along, vector, changed),
            }
        };
        with_tape(|outer| self.swept(&outer.adjoints, wanted.iter().copied(), sweep, read))
    }
}

/// Moves `items` to the end of `all`. The first of all need no copy.
fn append<T>(all: &mut Vec<T>, items: &mut Vec<T>) {
    if all.is_empty() { std::mem::swap(all, items) } else { all.append(items) }
}

impl Tape {
    /// Moves this trace to the running tape. Its first slots stand for the slots `inputs` there.
    pub(crate) fn keep(&self, inputs: impl Iterator<Item = u32>) -> Kept {
        with_tape(|outer| {
            let (traces, trace) = (&mut outer.log.borrow_mut().traces, &mut *self.trace.borrow_mut());
            append(&mut traces.nodes, &mut self.nodes.borrow_mut());
            append(&mut traces.curves, &mut trace.curves);
            append(&mut traces.calls, &mut trace.calls);
            traces.inputs.extend(inputs);
            let serial = SERIAL.replace(SERIAL.get() + 1);
            traces.ends.push((traces.lengths(), self.slot_count(), serial));
            Kept { number: traces.ends.len() - 1, serial }
        })
    }
}

/// The traces that a tape keeps, end to end.
#[derive(Default)]
pub(in crate::tape) struct Traces {
    nodes: Vec<Node>,
    curves: Vec<Curve>,
    calls: Vec<Call>,
    inputs: Vec<u32>,
    /// Where each ends, how many slots it has, and its serial.
    ends: Vec<(Lengths, usize, u64)>,
    memory: Cell<Vec<f64>>,
}

#[derive(Clone, Copy, Default)]
pub(in crate::tape) struct Lengths {
    nodes: usize,
    curves: usize,
    calls: usize,
    inputs: usize,
    ends: usize,
}

impl Traces {
    pub(in crate::tape) fn lengths(&self) -> Lengths {
        let Self { nodes, curves, calls, inputs, ends, .. } = self;
        Lengths {
            nodes: nodes.len(),
            curves: curves.len(),
            calls: calls.len(),
            inputs: inputs.len(),
            ends: ends.len(),
        }
    }

    #[inline]
    pub(in crate::tape) fn truncate(&mut self, to: Lengths) {
        if self.ends.len() > to.ends {
            self.nodes.truncate(to.nodes);
            self.curves.truncate(to.curves);
            self.calls.truncate(to.calls);
            self.inputs.truncate(to.inputs);
            self.ends.truncate(to.ends);
        }
    }

    /// The nodes stand for the rest, which is about as large.
    pub(in crate::tape) fn used_bytes(&self) -> usize {
        2 * size_of_val(&*self.nodes) + size_of_val(&*self.inputs)
    }

    #[inline]
    pub(in crate::tape) fn capacity_bytes(&self) -> usize {
        2 * self.nodes.capacity() * size_of::<Node>() + self.inputs.capacity() * size_of::<u32>()
    }

    /// A trace, and the outer slots of its inputs.
    fn get(&self, number: usize) -> (Sweeps<'_>, &[u32]) {
        let (end, slots, _) = self.ends[number];
        let start = number.checked_sub(1).map_or(Lengths::default(), |before| self.ends[before].0);
        let (nodes, curves) = (&self.nodes[start.nodes..end.nodes], &self.curves[start.curves..end.curves]);
        let trace = Sweeps::of(nodes, curves, &self.calls[start.calls..end.calls], slots);
        (trace, &self.inputs[start.inputs..end.inputs])
    }
}

thread_local! {
    static SERIAL: Cell<u64> = const { Cell::new(0) };
}

/// A trace that the running tape keeps. A pullback may hold this for longer, and its number is then another's.
#[derive(Clone, Copy)]
pub(crate) struct Kept {
    number: usize,
    serial: u64,
}

impl Kept {
    pub(crate) fn with_sweeps<R>(self, use_them: impl FnOnce(Sweeps) -> R) -> R {
        with_tape(|tape| {
            let traces = &tape.log.borrow().traces;
            assert!(
                traces.ends.get(self.number).is_some_and(|end| end.2 == self.serial),
                "the pullback of an inner `vjp!` went through `without_derivative`, and was called in a checkpoint or \
                 after the loop that made it. Call it where it is made, and keep its result instead"
            );
            use_them(traces.get(self.number).0)
        })
    }

    /// Records the step for the values in the slots `made`. Returns the first of their outer slots.
    pub(crate) fn record_values(self, made: &[u32]) -> u32 {
        self.record(made, pull_back_values)
    }

    /// The same for the entries `made` of an [image](Sweeps::image). Each entry that was `given` has an outer slot too.
    pub(crate) fn record_image(
        self,
        direction: Direction,
        given: impl ExactSizeIterator<Item = (u32, f64, u32)>,
        made: &[u32],
    ) -> u32 {
        with_tape(|tape| {
            let (log, count) = (&mut *tape.log.borrow_mut(), given.len());
            for (slot, float, outer) in given {
                log.words.extend([slot as usize, outer as usize]);
                log.reals.push(float);
            }
            log.words.extend([count, usize::from(direction == Direction::Forward)]);
        });
        self.record(made, pull_back_image)
    }

    fn record(self, made: &[u32], reverse: fn(&mut Sweep)) -> u32 {
        let first = new_slots(made.len());
        with_tape(|tape| {
            tape.log.borrow_mut().words.extend(made.iter().map(|&slot| slot as usize));
            tape.step(&[self.number, first as usize, made.len()], reverse);
        });
        first
    }
}

impl<'t> Sweep<'t> {
    /// Pops what [`Kept::record`] pushed: a trace, its inputs, and its cotangents unless they are all zero.
    fn inner(&mut self) -> (Sweeps<'t>, &'t [u32], Option<impl Entries + use<'t>>) {
        let [number, first, count] = self.words();
        let ((trace, inputs), made, cells) =
            (self.traces.get(number), self.word_run(count), self.lane(first, count));
        let cotangents = zip(made, cells).map(|(&slot, cell)| (slot as u32, cell.get()));
        (trace, inputs, cells.iter().any(|cell| cell.get() != 0.0).then_some(cotangents))
    }

    /// Adds to the adjoints of a trace's inputs.
    fn add_inputs(&self, inputs: &[u32], shares: &[f64]) {
        zip(inputs, &shares[1..]).for_each(|(&slot, &share)| self.add(slot as usize, share));
    }
}

fn pull_back_values(sweep: &mut Sweep) {
    let (trace, inputs, Some(cotangents)) = sweep.inner() else { return };
    let pull_back = |trace: Sweeps, [adjoints]: [Vector; 1]| {
        seed(adjoints, &cotangents);
        trace.pull_back(adjoints);
    };
    trace.swept(&sweep.traces.memory, 1..=inputs.len() as u32, pull_back, |[adjoints]| {
        sweep.add_inputs(inputs, adjoints)
    });
}

fn pull_back_image(sweep: &mut Sweep) {
    let ((trace, inputs, cotangents), [count, is_forward]) = (sweep.inner(), sweep.words());
    let (slots, floats) = (sweep.word_run(2 * count).as_chunks().0, sweep.real_run(count));
    let Some(cotangents) = cotangents else { return };
    let pull_back = |trace: Sweeps, [vector, transposed, changes]: [Vector; 3]| {
        seed(vector, &zip(slots, floats).map(|(&[slot, _], &float)| (slot as u32, float)));
        seed(transposed, &cotangents);
        let (tangents, adjoints) = if is_forward != 0 { (vector, transposed) } else { (transposed, vector) };
        trace.pull_back_along(tangents, adjoints, changes);
    };
    let wanted = (1..=inputs.len() as u32).chain(slots.iter().map(|&[slot, _]| slot as u32));
    trace.swept(&sweep.traces.memory, wanted, pull_back, |[_, transposed, changes]| {
        slots.iter().for_each(|&[slot, outer]| sweep.add(outer, transposed[slot]));
        sweep.add_inputs(inputs, changes);
    });
}
