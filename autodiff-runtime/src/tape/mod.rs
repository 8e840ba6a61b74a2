//! What reverse mode records, and how it is run backwards.
//!
//! Every varying float has a *slot*, an index into one array of adjoints; slot 0 stands for constants.
//! A float held by value keeps its slot for life. The floats of a heap slice own a *lane* of
//! consecutive slots, which stay with the memory as it is overwritten.
//!
//! Two kinds of thing are recorded: a [`Node`] for one operation, and a [`Step`] for a run of compiled code, a
//! slice copy or custom rule, whose reverse is compiled code. A [`trace`] and a [`paired`] run record more.

pub(crate) mod activation;
pub(crate) mod apex;
mod inputs;
mod lane;
mod marks;
mod memory;
mod nodes;
pub(crate) mod paired;
pub(crate) mod records;
mod root;
pub(crate) mod run;
mod sweep;
#[cfg(feature = "rayon")]
pub(crate) mod task;
pub(crate) mod trace;
pub(crate) mod waypoint;

pub(crate) use lane::{copy_lane, new_lane};
pub use memory::Memory;
pub use nodes::new_slots;
pub(crate) use nodes::{Cursor, combination, copied, copy, next_slot, operation, overwrite, weighted_sum};
pub use run::is_recording;
pub use sweep::Sweep;
pub(crate) use trace::Detail;

use nodes::Node;
use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

/// Compiled reverse code, which runs once the nodes after it have.
struct Step {
    nodes_before: usize,
    action: Action,
}

enum Action {
    /// It pops what it saved in the [`Log`].
    Logged(fn(&mut Sweep)),
    Activation(records::Span, activation::Reverse),
}

/// The steps, and what they saved. Each pops its words and reals in the reverse of the order pushed.
#[derive(Default)]
pub struct Log {
    steps: Vec<Step>,
    pub(crate) words: Vec<usize>,
    pub(crate) reals: Vec<f64>,
    /// Copies of slices, found by offset.
    pub(crate) held: Vec<f64>,
    /// Where a slice may have a copy already, by a hash of its address. Any offset will do.
    pub(crate) hints: Option<Box<[usize; 512]>>,
    traces: trace::inner::Traces,
}

/// A closure in the arena, which the tape drops.
struct Deferred(NonNull<dyn Fn(&mut Sweep)>);

impl Drop for Deferred {
    fn drop(&mut self) {
        // SAFETY: this is the only pointer to the closure, and the arena outlives the tape's contents.
        unsafe { self.0.drop_in_place() }
    }
}

#[derive(Default)]
pub(crate) struct Tape {
    /// While the tape is open, the [`Cursor`] is ahead of this and of the length of `nodes`.
    last_slot: Cell<u64>,
    nodes: RefCell<Vec<Node>>,
    pub(crate) log: RefCell<Log>,
    pub(crate) inputs: RefCell<inputs::Inputs>,
    records: RefCell<records::Records>,
    reverses: RefCell<Vec<activation::Reverse>>,
    deferred: RefCell<Vec<Deferred>>,
    /// How many of those may run twice in one pullback, unlike a user's.
    repeatable: Cell<usize>,
    /// How many lanes have been made.
    lanes: Cell<usize>,
    /// The first slot and length of a lane that absorbs the adjoints of constant slices.
    pub(crate) sink: Cell<(u32, usize)>,
    /// Forward mode: the start and size of the tangents that constant slices share.
    pub(crate) zeros: Cell<Option<(*mut u8, usize)>>,
    along: RefCell<paired::Along>,
    adjoints: Cell<Vec<f64>>,
    trace: RefCell<trace::Trace>,
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn with_tape<R>(use_it: impl FnOnce(&Tape) -> R) -> R {
    run::with_workspace(|workspace| use_it(&workspace.tape))
}

/// Records a closure to run at this point of every reverse sweep. It is dropped with the pullback.
pub fn defer<F: Fn(&mut Sweep) + 'static>(reverse: F) {
    let closure = room_for(Layout::new::<F>()).cast::<F>();
    // SAFETY: the arena has just given out this memory, for an `F`.
    unsafe { closure.write(reverse) };
    record_deferred(Deferred(closure));
}

#[inline]
fn room_for(layout: Layout) -> NonNull<u8> {
    run::with_workspace(|workspace| workspace.arena.alloc_layout(layout))
}

#[inline]
fn record_deferred(closure: Deferred) {
    with_tape(|tape| {
        let mut deferred = tape.deferred.borrow_mut();
        tape.step(&[deferred.len()], Sweep::run_deferred);
        deferred.push(closure);
    });
}

impl Tape {
    /// Records a step that saves only `words`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn step(&self, words: &[usize], reverse: fn(&mut Sweep)) {
        assert!(run::has_steps() || run::is_paired(), "a trace has no steps");
        let mut log = self.log.borrow_mut();
        log.words.extend_from_slice(words);
        log.steps.push(Step { nodes_before: self.node_count(), action: Action::Logged(reverse) });
        marks::interrupt();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn position(&self) -> records::Position {
        records::Position { nodes: self.node_count(), steps: self.log.borrow().steps.len() }
    }

    /// Keeps the values of inputs that have just been given slots, from `first_slot` on.
    pub(crate) fn hold_inputs<F: Copy + Into<f64>>(&self, first_slot: u32, values: &[F]) {
        self.inputs.borrow_mut().add(first_slot as usize, values);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn clear(&mut self) {
        let Log { steps, words, reals, held, traces, .. } = self.log.get_mut();
        traces.truncate(Default::default());
        steps.clear();
        words.clear();
        reals.clear();
        held.clear();
        self.nodes.get_mut().clear();
        self.records.get_mut().clear();
        // A few are kept for the next run, which most likely has the same. Each lent activation looks through them.
        if self.reverses.get_mut().len() > 4 {
            self.reverses.get_mut().clear();
        }
        self.deferred.get_mut().clear();
        self.repeatable.set(0);
        self.last_slot.set(0);
        self.inputs.get_mut().clear();
        self.sink.take();
        self.trace.get_mut().clear();
        self.zeros.take();
        self.along.get_mut().clear();
    }

    pub(crate) fn used_bytes(&self) -> usize {
        let Log { steps, words, reals, held, traces, .. } = &*self.log.borrow();
        let logged =
            size_of_val(&**steps) + size_of_val(&**words) + size_of_val(&**reals) + size_of_val(&**held);
        logged
            + traces.used_bytes()
            + self.records.borrow().bytes(Vec::len)
            + size_of_val(&**self.nodes.borrow())
            + self.last_slot.get() as usize * size_of::<f64>()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn capacity_bytes(&mut self) -> usize {
        fn bytes<T>(vector: &Vec<T>) -> usize {
            vector.capacity() * size_of::<T>()
        }
        let Log { steps, words, reals, held, traces, .. } = self.log.get_mut();
        let logged = bytes(steps) + bytes(words) + bytes(reals) + bytes(held) + traces.capacity_bytes();
        logged
            + self.records.get_mut().bytes(Vec::capacity)
            + self.trace.get_mut().capacity_bytes()
            + bytes(self.nodes.get_mut())
            + bytes(self.adjoints.get_mut())
            + self.along.get_mut().capacity_bytes()
            + bytes(&self.inputs.get_mut().values)
    }
}
