//! The reverse sweep. It only reads the tape, so a pullback can be called again.

use super::activation::Reverse;
use super::records::{Position, Stack};
use super::trace::inner::Traces;
use super::waypoint::Rest;
use super::{Action, Deferred, Memory, Node, Step, Tape};
use std::cell::Cell;
use std::ops::{Deref, Range};

/// What a step sees while it runs backwards.
#[derive(Clone, Copy)]
pub struct Sweep<'t> {
    pub(super) memory: Memory<'t>,
    /// What is still to be swept.
    pub(super) nodes: &'t [Node],
    steps: &'t [Step],
    pub(super) stacks: &'t [Stack],
    pub(super) reverses: &'t [Reverse],
    words: &'t [usize],
    reals: &'t [f64],
    pub(super) traces: &'t Traces,
    deferred: &'t [Deferred],
    is_careful: bool,
}

impl<'t> Deref for Sweep<'t> {
    type Target = Memory<'t>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &Memory<'t> {
        &self.memory
    }
}

impl Tape {
    /// Runs the tape backwards from the adjoints that `seed` adds, and shows `read` the first `inputs`.
    ///
    /// Loops first multiply plainly, which vectorises well. That differs from [`scale`](crate::real::scale) only by making a
    /// NaN, so a sweep that ends in one is run again with care. Users' pullbacks must not run twice, so
    /// a tape that has any is careful from the start.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pull_back<R>(
        &self,
        inputs: usize,
        seed: impl Fn(&Sweep),
        read: impl FnOnce(&[f64]) -> R,
    ) -> R {
        let mut adjoints = self.adjoints.take();
        self.sweep_until_sure(&mut adjoints, inputs, &seed);
        let result = read(&adjoints[..inputs]);
        self.adjoints.set(adjoints);
        result
    }

    pub(super) fn is_repeatable(&self) -> bool {
        self.deferred.borrow().len() == self.repeatable.get()
    }

    fn sweep_until_sure(&self, adjoints: &mut Vec<f64>, inputs: usize, seed: &dyn Fn(&Sweep)) {
        self.records.borrow().expect_finished();
        let is_traced = self.trace.borrow().detail.is_some();
        let mut is_careful = is_traced || !self.is_repeatable();
        loop {
            adjoints.clear();
            adjoints.resize(self.slot_count(), 0.0);
            self.with_sweep(as_cells(adjoints), &[], is_careful, |sweep| {
                seed(sweep);
                if !is_traced {
                    sweep.run_down_to(Position::default(), Sweep::run_nodes);
                }
            });
            if is_traced {
                return self.find_nan(adjoints, 1..inputs);
            } else if is_careful || !has_nan(&adjoints[1..inputs]) {
                return;
            }
            is_careful = true;
        }
    }

    /// `memory` has the adjoints, and then any changes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn with_sweep(
        &self,
        memory: &[Cell<f64>],
        tangents: &[f64],
        is_careful: bool,
        use_it: impl FnOnce(&mut Sweep),
    ) {
        let (log, deferred, inputs) = (self.log.borrow(), self.deferred.borrow(), self.inputs.borrow());
        let (nodes, records, reverses) = (self.nodes.borrow(), self.records.borrow(), self.reverses.borrow());
        let (adjoints, changes) = memory.split_at(self.slot_count());
        use_it(&mut Sweep {
            memory: Memory { adjoints, changes, tangents, held: &log.held, inputs: &inputs.values },
            nodes: &nodes,
            steps: &log.steps,
            stacks: &records.stacks,
            reverses: &reverses,
            words: &log.words,
            reals: &log.reals,
            traces: &log.traces,
            deferred: &deferred,
            is_careful,
        });
    }
}

impl<'t> Sweep<'t> {
    /// Runs each step from this position on, and between them each run of nodes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_down_to(&mut self, position: Position, run_nodes: impl Fn(&Self, Range<usize>)) {
        loop {
            let start = self.floor(position);
            if start < self.nodes.len() {
                run_nodes(self, start..self.nodes.len());
                self.nodes = &self.nodes[..start];
            }
            if !self.run_step(position) {
                return;
            }
        }
    }

    /// How many nodes come before the last step, or before this position if no step follows it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn floor(&self, position: Position) -> usize {
        self.steps[position.steps..].last().map_or(position.nodes, |step| step.nodes_before)
    }

    /// Runs the last step, and says whether there was one from this position on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_step(&mut self, position: Position) -> bool {
        let Some(step) = self.steps[position.steps..].last() else { return false };
        self.steps.split_off_last();
        match &step.action {
            Action::Logged(reverse) => reverse(self),
            Action::Activation(span, reverse) => self.enter(span, *reverse),
        }
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_nodes(&self, run: Range<usize>) {
        let nodes = &self.nodes[run];
        if self.is_careful { self.run_each::<true>(nodes) } else { self.run_each::<false>(nodes) }
    }

    pub(super) fn rest(&self) -> Rest {
        let position = Position { nodes: self.nodes.len(), steps: self.steps.len() };
        Rest { position, words: self.words.len(), reals: self.reals.len() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_each<const CAREFUL: bool>(&self, nodes: &[Node]) {
        let memory = self.memory;
        nodes.iter().rev().for_each(|node| memory.run::<CAREFUL>(node));
    }

    pub(super) fn run_deferred(sweep: &mut Sweep) {
        let closure = &sweep.deferred[sweep.word()];
        // SAFETY: the closure lives until the tape drops it.
        (unsafe { closure.0.as_ref() })(sweep);
    }

    /// Whether products must go through [`scale`](crate::real::scale).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_careful(&self) -> bool {
        self.is_careful
    }

    /// Pops a word.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn word(&mut self) -> usize {
        self.words::<1>()[0]
    }

    /// Pops `N` words, and returns them in the order pushed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn words<const N: usize>(&mut self) -> [usize; N] {
        pop(&mut self.words)
    }

    /// Pops so many words, in the order pushed.
    pub(super) fn word_run(&mut self, count: usize) -> &'t [usize] {
        self.words.split_off(self.words.len() - count..).expect("a step pops only what it pushed")
    }

    pub(super) fn real_run(&mut self, count: usize) -> &'t [f64] {
        self.reals.split_off(self.reals.len() - count..).expect("a step pops only what it pushed")
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pop<T: Copy, const N: usize>(stack: &mut &[T]) -> [T; N] {
    let (rest, last) = stack.split_last_chunk().expect("a step pops only what it pushed");
    *stack = rest;
    *last
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn as_cells(floats: &mut [f64]) -> &[Cell<f64>] {
    Cell::from_mut(floats).as_slice_of_cells()
}

/// A sum keeps any NaN, and eight at once vectorise. Opposite infinities make one too, which only costs time.
pub(super) fn has_nan(values: &[f64]) -> bool {
    // A wide load would wait for the narrow stores of a few.
    if values.len() < 32 {
        return values.iter().sum::<f64>().is_nan();
    }
    let (chunks, rest) = values.as_chunks::<8>();
    let sums =
        chunks.iter().fold([0.0; 8], |sums: [f64; 8], chunk| std::array::from_fn(|i| sums[i] + chunk[i]));
    (sums.iter().sum::<f64>() + rest.iter().sum::<f64>()).is_nan()
}
