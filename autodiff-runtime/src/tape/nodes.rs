//! Nodes, and the cursor through which a thread records them.
//!
//! Recording is on the path of every operation outside kernels, so it is one test and a few stores.

use super::trace::{Detail, Operation, wants_curvatures};
use super::{Tape, apex, root, with_tape};
use crate::real::{Curvature, Point};
use crate::tape::run::is_paired;
use std::cell::Cell;
use std::panic::Location;
use std::ptr::null_mut;

/// `target = Σ partials[i] * sources[i]`, to first order. It replaces what the target held.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) target: u32,
    pub(super) sources: [u32; 2],
    pub(super) partials: [f64; 2],
}

/// The spare capacity of the running tape's nodes, and its count of slots.
#[derive(Clone)]
pub(crate) struct Cursor {
    next: Cell<*mut Node>,
    end: Cell<*mut Node>,
    /// It may pass `u32::MAX`. The slots are then wrong, but the tape is refused before it is swept.
    last_slot: Cell<u64>,
}

thread_local! {
    static CURSOR: Cursor = const {
        Cursor { next: Cell::new(null_mut()), end: Cell::new(null_mut()), last_slot: Cell::new(0) }
    };
}

impl Cursor {
    /// With `is_kept_full` it has no room, and so every node takes the slow path.
    #[inline]
    fn point_into(&self, nodes: &mut Vec<Node>, is_kept_full: bool) {
        let spare = nodes.spare_capacity_mut().as_mut_ptr_range();
        self.next.set(spare.start.cast());
        self.end.set(if is_kept_full { spare.start } else { spare.end }.cast());
    }
}

impl Tape {
    /// Makes this empty tape the one that the thread records on. Returns the cursor of the one before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn open(&self, detail: Option<Detail>) -> Cursor {
        if detail.is_some() {
            self.trace.borrow_mut().detail = detail;
        }
        CURSOR.with(|cursor| {
            let outer = cursor.clone();
            cursor.point_into(&mut self.nodes.borrow_mut(), detail.is_some_and(Detail::is_of_every_node));
            cursor.last_slot.set(0);
            outer
        })
    }

    /// Ends the recording that [`Self::open`] began.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn close(&self, outer: &Cursor) {
        self.commit();
        CURSOR.with(|cursor| {
            cursor.next.set(outer.next.get());
            cursor.end.set(outer.end.get());
            cursor.last_slot.set(outer.last_slot.get());
        });
    }

    /// How many nodes this tape, which is open, has.
    #[inline]
    pub(crate) fn node_count(&self) -> usize {
        let first = self.nodes.borrow().as_ptr();
        (CURSOR.with(|cursor| cursor.next.get()).addr() - first.addr()) / size_of::<Node>()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn commit(&self) {
        let count = self.node_count();
        // SAFETY: the cursor points into these nodes, and has written every one that it moved past.
        unsafe { self.nodes.borrow_mut().set_len(count) };
        self.last_slot.set(CURSOR.with(|cursor| cursor.last_slot.get()));
    }

    /// Cuts this open tape back to so many nodes and slots.
    pub(super) fn truncate_nodes(&self, count: usize, slots: usize) {
        let mut nodes = self.nodes.borrow_mut();
        nodes.truncate(count);
        CURSOR.with(|cursor| {
            cursor.point_into(&mut nodes, false);
            cursor.last_slot.set(slots as u64 - 1);
        });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_keeping_full(&self, node: Node) {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        CURSOR.with(|cursor| cursor.point_into(&mut nodes, true));
    }

    /// The number of adjoints that a sweep needs.
    #[inline]
    pub(crate) fn slot_count(&self) -> usize {
        let message =
            "one reverse-mode derivative can track 2^32 values at most; split the computation, or use `jvp!`";
        assert!(self.last_slot.get() < u32::MAX.into(), "{message}");
        self.last_slot.get() as usize + 1
    }
}

/// The first of `count` new consecutive slots.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn new_slots(count: usize) -> u32 {
    CURSOR.with(|cursor| cursor.last_slot.replace(cursor.last_slot.get() + count as u64) + 1) as u32
}

/// The slot that the next varying float will get.
#[inline]
pub(crate) fn next_slot() -> usize {
    new_slots(0) as usize
}

/// Writes a node, if there is room.
#[cfg_attr(not(debug_assertions), inline(always))]
fn try_push(node: Node) -> bool {
    super::records::interrupt();
    let (next, end) = CURSOR.with(|cursor| (cursor.next.get(), cursor.end.get()));
    if next == end {
        return false;
    }
    // SAFETY: `next` is in the spare capacity of the open tape's nodes.
    unsafe { next.write(node) };
    CURSOR.with(|cursor| cursor.next.set(next.wrapping_add(1)));
    true
}

/// Records that `target` now holds a copy of `source`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn copy(target: u32, source: u32) {
    if !try_push(Node { target, sources: [source, 0], partials: [1.0, 0.0] }) {
        copy_slowly(target, source);
    }
}

/// Records an operation, and returns the slot of its result.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn operation([first, second]: [u32; 2], point: Point, curvature: &'static Curvature) -> u32 {
    let (target, Point { x, y, z, p, q }) = (new_slots(1), point);
    if !try_push(Node { target, sources: [first, second], partials: [p, q] }) {
        operation_slowly(first, second, p, q, x, y, z, curvature);
    }
    target
}

#[cold]
#[inline(never)]
fn copy_slowly(target: u32, source: u32) {
    if is_paired() {
        let node = Node { target, sources: [source, 0], partials: [1.0, 0.0] };
        return push_paired(node, Point { x: 0.0, y: 0.0, z: 0.0, p: 1.0, q: 0.0 }, &Curvature::Zero);
    }
    grow_and_push(target, source, 0, 1.0, 0.0);
}

/// Its target is the latest slot.
#[cold]
#[inline(never)]
#[track_caller]
#[allow(clippy::too_many_arguments, reason = "scalars stay in registers on the path that does not call it")]
fn operation_slowly(
    first: u32,
    second: u32,
    p: f64,
    q: f64,
    x: f64,
    y: f64,
    z: f64,
    curvature: &'static Curvature,
) {
    let mut node = Node { target: new_slots(0).wrapping_sub(1), sources: [first, second], partials: [p, q] };
    if curvature.is_apex(z) && wants_curvatures() {
        return apex::record(vec![first, second], node.target);
    } else if z == 0.0 && matches!(curvature, Curvature::Root) && wants_curvatures() {
        return root::record(first, node.target);
    }
    if is_paired() {
        return push_paired(node, Point { x, y, z, p, q }, curvature);
    }
    let operation = Operation { point: Point { x, y, z, p, q }, curvature, location: Location::caller() };
    with_tape(|tape| {
        let mut trace = tape.trace.borrow_mut();
        if !trace.detail.is_some_and(Detail::is_of_every_node) {
            drop(trace);
            return grow_and_push(node.target, first, second, p, q);
        }
        trace.note(&mut node, operation);
        tape.push_keeping_full(node);
    });
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn push_paired(node: Node, point: Point, curvature: &Curvature) {
    with_tape(|tape| {
        tape.along.borrow_mut().note(node, point, curvature);
        tape.push_keeping_full(node);
    });
}

#[cold]
#[inline(never)]
fn grow_and_push(target: u32, first: u32, second: u32, p: f64, q: f64) {
    with_tape(|tape| {
        assert!(!tape.trace.borrow().detail.is_some_and(Detail::is_of_every_node), "a trace has no lanes");
        tape.commit();
        tape.slot_count();
        let mut nodes = tape.nodes.borrow_mut();
        nodes.push(Node { target, sources: [first, second], partials: [p, q] });
        CURSOR.with(|cursor| cursor.point_into(&mut nodes, false));
    });
}
