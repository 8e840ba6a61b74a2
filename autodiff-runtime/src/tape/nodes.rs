//! Nodes, and the cursor through which a thread records them.
//!
//! Recording is on the path of every operation outside kernels, so it is one test and a few stores.

use super::apex::Cone;
use super::run::{wants_curvatures, wants_pattern};
use super::trace::Detail;
use super::{Tape, root, with_tape};
use crate::real::{Curvature, Curve, Point, curvatures, rare_function};
use std::cell::Cell;
use std::panic::Location;
use std::ptr::null_mut;

/// `target = Σ partials[i] * sources[i]`, to first order. It replaces what the target held, unless it is
/// [continued](Bend::CONTINUED). One whose target is 0 is a [mark](super::marks).
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) target: u32,
    pub(super) sources: [u32; 2],
    pub(super) bend: Bend,
    pub(super) partials: [f64; 2],
}

/// The second partials of a node, in a run that wants them. Past these three, it is the number of one of the tape's curves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bend(u32);

impl Bend {
    pub(super) const NONE: Self = Self(0);
    pub(super) const PRODUCT: Self = Self(1);
    /// The node adds to its target, which the one before it has made. Only a [`combination`] has such nodes, and so
    /// only the sweeps of a Jacobian meet them.
    pub(super) const CONTINUED: Self = Self(2);
    const FIRST_CURVE: u32 = 3;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn among(self, curves: &[Curve]) -> Option<&Curve> {
        self.0.checked_sub(Self::FIRST_CURVE).map(|number| &curves[number as usize])
    }
}

impl Node {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn copy(target: u32, source: u32) -> Self {
        Self { target, sources: [source, 0], bend: Bend::NONE, partials: [1.0, 0.0] }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn push_slowly(self, value: f64) {
        let Self { target, sources: [first, second], bend, partials: [p, q] } = self;
        push_slowly(target, first, second, bend, p, q, value, Location::caller());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn curve(&self, curves: &[Curve]) -> Curve {
        let curvature = if self.bend == Bend::PRODUCT { &Curvature::Product } else { &Curvature::Zero };
        let [p, q] = self.partials;
        self.bend
            .among(curves)
            .copied()
            .unwrap_or(Curve { point: Point { x: q, y: p, z: 0.0, p, q }, curvature })
    }
}

/// The spare capacity of the running tape's nodes, and its count of slots.
#[derive(Clone)]
pub(crate) struct Cursor {
    next: Cell<*mut Node>,
    end: Cell<*mut Node>,
    /// It may pass `u32::MAX`. The slots are then wrong, but the tape is refused before it is swept.
    last_slot: Cell<u64>,
    /// What the next [mark](super::marks) needs: whether there is anything to mark, and the address of the running stack.
    pub(super) is_interrupted: Cell<bool>,
    pub(super) stack: Cell<usize>,
}

thread_local! {
    static CURSOR: Cursor = const {
        Cursor { next: Cell::new(null_mut()), end: Cell::new(null_mut()), last_slot: Cell::new(0), is_interrupted: Cell::new(false), stack: Cell::new(0) }
    };
}

/// `LocalKey::with` is inlined only if its closure is short.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn with_cursor<R>(use_it: impl FnOnce(&Cursor) -> R) -> R {
    // SAFETY: it has no destructor, and so lasts as long as this thread.
    use_it(unsafe { &*CURSOR.with(std::ptr::from_ref) })
}

impl Cursor {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new_slots(&self, count: usize) -> u32 {
        (self.last_slot.replace(self.last_slot.get() + count as u64) + 1) as u32
    }

    /// Writes a node, if there is room.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_push(&self, node: Node) -> bool {
        self.is_interrupted.set(true);
        let next = self.next.get();
        if next == self.end.get() {
            return false;
        }
        // SAFETY: `next` is in the spare capacity of the open tape's nodes.
        unsafe { next.write(node) };
        self.next.set(next.wrapping_add(1));
        true
    }

    /// For a rare function. One that looked for this itself would have to save every register first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push(&self, node: Node) {
        if !self.try_push(node) {
            node.push_slowly(0.0);
        }
    }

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
            cursor.point_into(&mut self.nodes.borrow_mut(), detail.is_some_and(|it| it.sites));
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
            cursor.stack.set(outer.stack.get());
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
    CURSOR.with(|cursor| cursor.new_slots(count))
}

/// The slot that the next varying float will get.
#[inline]
pub(crate) fn next_slot() -> usize {
    new_slots(0) as usize
}

/// The location is that of the operation, and `value` is its result.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
fn push(node: Node, value: f64) {
    if !with_cursor(|cursor| cursor.try_push(node)) {
        node.push_slowly(value);
    }
}

/// Records that `target` now holds a copy of `source`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn copy(target: u32, source: u32) {
    push(Node::copy(target, source), 0.0);
}

/// The same, for a path that would otherwise be inlined into every store.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn overwrite(target: u32, source: u32) {
    rare_function! {
        fn overwrite(cursor: &Cursor, target: u32, source: u32) {
            cursor.push(Node::copy(target, source));
        }
    }
    with_cursor(|cursor| overwrite(cursor, target, source));
}

/// A new slot that holds a copy of this one, for a path that would otherwise be inlined into every load.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn copied(source: u32) -> u32 {
    rare_function! {
        fn copied(cursor: &Cursor, source: u32) -> u32 {
            let target = cursor.new_slots(1);
            cursor.push(Node::copy(target, source));
            target
        }
    }
    with_cursor(|cursor| copied(cursor, source))
}

/// Records an operation, and returns the slot of its result.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn operation(sources: [u32; 2], point: Point, curvature: &'static Curvature) -> u32 {
    let Point { x, y, z, p, q } = point;
    let bend = match curvature {
        Curvature::Zero => Bend::NONE,
        Curvature::Product => Bend::PRODUCT,
        _ if wants_curvatures() => return curved(sources[0], sources[1], x, y, z, p, q, curvature),
        _ => Bend::NONE,
    };
    let target = new_slots(1);
    push(Node { target, sources, bend, partials: [p, q] }, z);
    target
}

/// Records the sum of two slots with these weights, and returns its slot.
pub(crate) fn weighted_sum((first, p): (u32, f64), (second, q): (u32, f64)) -> u32 {
    operation([first, second], Point { x: 0.0, y: 0.0, z: 0.0, p, q }, &Curvature::Zero)
}

/// Records a sum of slots with these slopes, in a trace that [has formulas](super::run::has_formulas). Returns its slot.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn combination(terms: &[Cell<(u32, f64)>]) -> u32 {
    // A slope of zero passes nothing on, even of an infinity.
    let counts = |(slot, slope): (u32, f64)| slot != 0 && (slope != 0.0 || wants_pattern());
    // A trace writes each slot once, so a sum that adds nothing to its first term can share that one's.
    if let [first, rest @ ..] = terms
        && let (slot @ 1.., 1.0) = first.get()
        && !rest.iter().any(|term| counts(term.get()))
    {
        return slot;
    }
    let mut target = 0;
    for pair in terms.chunks(2) {
        let (first, second) = (pair[0].get(), pair.get(1).map_or((0, 0.0), Cell::get));
        if counts(first) || counts(second) {
            let bend = if target == 0 { Bend::NONE } else { Bend::CONTINUED };
            if target == 0 {
                target = new_slots(1);
            }
            push(Node { target, sources: [first.0, second.0], bend, partials: [first.1, second.1] }, 0.0);
        }
    }
    // It still varies, and a hook must see it.
    if target == 0 && terms.iter().any(|term| term.get().0 != 0) { copied(0) } else { target }
}

#[inline(never)]
#[allow(clippy::too_many_arguments, reason = "scalars stay in registers on the path that does not call it")]
fn curved(
    first: u32,
    second: u32,
    x: f64,
    y: f64,
    z: f64,
    p: f64,
    q: f64,
    curvature: &'static Curvature,
) -> u32 {
    let point = Point { x, y, z, p, q };
    match *curvature {
        Curvature::Extreme(sign) if x == y => return Cone::Extreme(sign).of(vec![first, second]),
        // With no edge to the loser, a tie in it is no kink of the result, and two clamped values are constants.
        Curvature::Extreme(_) => {
            let winner = if p == 0.0 { second } else { first };
            return if winner == 0 { 0 } else { weighted_sum((winner, p + q), (0, 0.0)) };
        }
        Curvature::Size | Curvature::Length if z == 0.0 => return Cone::Length.of(vec![first, second]),
        Curvature::Signed if z == 0.0 && first != 0 => {
            return Cone::Signed(z.signum()).of(vec![first, if y == 0.0 { second } else { 0 }]);
        }
        _ => {}
    }
    if let Some(factor) = curvatures::root_factor(curvature, &point).filter(|_| second == 0) {
        return root::record(first, factor, (factor * p).signum());
    }
    let target = new_slots(1);
    if y == 2.0 && std::ptr::eq(curvature, &curvatures::powi) {
        push(Node { target, sources: [first; 2], bend: Bend::PRODUCT, partials: [x; 2] }, z);
    } else {
        let bend = with_tape(|tape| {
            let curves = &mut tape.trace.borrow_mut().curves;
            curves.push(Curve { point, curvature });
            Bend(Bend::FIRST_CURVE + (curves.len() - 1) as u32)
        });
        push(Node { target, sources: [first, second], bend, partials: [p, q] }, z);
    }
    target
}

rare_function! {
    #[allow(clippy::too_many_arguments, reason = "scalars stay in registers on the path that does not call it")]
    fn push_slowly(target: u32, first: u32, second: u32, bend: Bend, p: f64, q: f64, value: f64, location: &'static Location) {
        with_tape(|tape| {
            let has_sites = tape.trace.borrow_mut().note_site(location, value);
            tape.commit();
            tape.slot_count();
            let mut nodes = tape.nodes.borrow_mut();
            nodes.push(Node { target, sources: [first, second], bend, partials: [p, q] });
            CURSOR.with(|cursor| cursor.point_into(&mut nodes, has_sites));
        });
    }
}
