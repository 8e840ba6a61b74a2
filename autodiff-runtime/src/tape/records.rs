//! The records of compiled code: stacks of plain numbers, which its reverse pops in the opposite order.
//!
//! An *activation* is a run of compiled code that other code has called, and is one step on the tape. Each depth of
//! nested activations has a stack of its own, so that nothing comes between a function's pushes.
//!
//! Any other code that an activation calls records nodes and steps as usual, and [`interrupt`]s it. The next push
//! then leaves a *mark*, at which the reverse code stops to sweep them.

use super::{Sweep, Tape, with_tape};
use std::cell::Cell;
use std::ptr::null_mut;

/// How many nodes and steps a tape has.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Position {
    pub(super) nodes: usize,
    pub(super) steps: usize,
}

/// What the running activation has yet to mark.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// The nodes and steps before this are behind a mark already.
    marked: Position,
    /// One more than the length of the stack at the last mark, or 0.
    boundary: usize,
}

#[derive(Default)]
pub(super) struct Records {
    pub(super) stacks: Vec<Vec<u8>>,
    /// How many activations are running.
    depth: usize,
    marks: Marks,
}

thread_local! {
    /// The spare capacity of the running activation's stack. Its end is null after an interruption.
    static NEXT: Cell<*mut u8> = const { Cell::new(null_mut()) };
    static END: Cell<*mut u8> = const { Cell::new(null_mut()) };
}

/// Says that a node or a step has been recorded.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn interrupt() {
    END.set(null_mut());
}

/// A number that any bytes stand for.
pub(crate) trait Number: Copy {}
impl Number for u32 {}
impl Number for u64 {}
impl Number for f64 {}

/// Pushes `number(i)` for each bit `i` that is set in `which`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn push_each<T: Number>(which: u64, mut number: impl FnMut(usize) -> T) {
    if which == 0 {
        return;
    }
    let (mut next, bytes) = (NEXT.get(), which.count_ones() as usize * size_of::<T>());
    if next.addr() + bytes > END.get().addr() {
        next = make_room(bytes);
    }
    // SAFETY: there is room for one number for each bit, and `number` records nothing.
    each_bit(which, |position, i| unsafe { next.cast::<T>().add(position).write_unaligned(number(i)) });
    NEXT.set(next.wrapping_add(bytes));
}

#[inline]
pub(crate) fn push<T: Number>(number: T) {
    push_each(1, |_| number);
}

/// Shows `visit` each bit that is set, after the count of those before it. For a constant, the loop unrolls.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn each_bit(set: u64, mut visit: impl FnMut(usize, usize)) {
    let (mut position, mut bit) = (0, 0);
    while bit < u64::BITS - set.leading_zeros() {
        if set >> bit & 1 == 1 {
            visit(position, bit as usize);
            position += 1;
        }
        bit += 1;
    }
}

#[cold]
#[inline(never)]
fn make_room(bytes: usize) -> *mut u8 {
    with_tape(|tape| {
        let mut records = tape.records.borrow_mut();
        records.commit(tape);
        records.stack().reserve(bytes);
        records.resume();
    });
    NEXT.get()
}

impl Records {
    #[inline]
    fn stack(&mut self) -> &mut Vec<u8> {
        &mut self.stacks[self.depth - 1]
    }

    #[inline]
    fn resume(&mut self) {
        let spare = self.stack().spare_capacity_mut().as_mut_ptr_range();
        NEXT.set(spare.start.cast());
        END.set(spare.end.cast());
    }

    /// Counts what has been pushed, and marks what other code has recorded since.
    #[inline]
    fn commit(&mut self, tape: &Tape) {
        let stack = self.stack();
        let len = NEXT.get().addr() - stack.as_ptr().addr();
        assert!(len <= stack.capacity(), "compiled code runs inside its own activation");
        // SAFETY: `NEXT` started in this stack's spare capacity, and has written every byte that it moved past.
        unsafe { stack.set_len(len) };
        let (Marks { marked, boundary }, now) = (self.marks, tape.position());
        if now != marked {
            tape.expect_no_kernel();
            tape.log.borrow_mut().words.extend([boundary, marked.nodes, marked.steps]);
            self.marks = Marks { marked: now, boundary: len + 1 };
        }
    }

    pub(super) fn clear(&mut self) {
        self.stacks.iter_mut().for_each(Vec::clear);
    }

    pub(super) fn bytes(&self, of_stack: fn(&Vec<u8>) -> usize) -> usize {
        self.stacks.iter().map(of_stack).sum()
    }
}

/// A run of compiled code. It gives the thread back to the one around it when it is dropped.
pub(crate) struct Activation {
    outer_next: *mut u8,
    outer_marks: Marks,
    /// The length of its stack before it.
    start: usize,
}

impl Activation {
    #[inline]
    pub(crate) fn start() -> Self {
        with_tape(|tape| {
            let mut records = tape.records.borrow_mut();
            let (outer_next, outer_marks) = (NEXT.get(), records.marks);
            records.depth += 1;
            if records.stacks.len() < records.depth {
                records.stacks.push(Vec::new());
            }
            records.marks = Marks { marked: tape.position(), boundary: 0 };
            records.resume();
            Self { outer_next, outer_marks, start: records.stack().len() }
        })
    }

    /// Records it as a step, whose `reverse` starts with [`Sweep::enter`].
    #[inline]
    pub(crate) fn finish(self, reverse: fn(&mut Sweep)) {
        with_tape(|tape| {
            let mut records = tape.records.borrow_mut();
            records.commit(tape);
            tape.step(
                &[records.depth - 1, self.start, records.stack().len(), records.marks.boundary],
                reverse,
            );
        });
    }
}

impl Drop for Activation {
    #[inline]
    fn drop(&mut self) {
        with_tape(|tape| {
            let mut records = tape.records.borrow_mut();
            (records.depth, records.marks) = (records.depth - 1, self.outer_marks);
        });
        NEXT.set(self.outer_next);
        interrupt();
    }
}

/// What compiled code sees while it runs backwards.
#[derive(Clone, Copy)]
pub struct Back<'s> {
    records: &'s [u8],
    /// The adjoint of each slot from 1 on.
    cells: &'s [Cell<f64>],
    boundary: usize,
    /// From a boundary and a length of the stack, sweeps to the first mark before that length and gives its boundary.
    catch_up: &'s dyn Fn(usize, usize) -> usize,
    pub(crate) is_careful: bool,
}

impl Sweep<'_> {
    /// Runs the `reverse` of an activation, and what other code recorded meanwhile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter(&mut self, reverse: impl FnOnce(&mut Back)) {
        let [depth, start, len, boundary] = self.words();
        let (records, cells, is_careful) = (&self.stacks[depth][..len], self.cells(), self.is_careful());
        let sweep = std::cell::RefCell::new(self);
        let catch_up = |boundary, len| sweep.borrow_mut().catch_up(boundary, len);
        let mut back = Back { records, cells, boundary, catch_up: &catch_up, is_careful };
        reverse(&mut back);
        assert!(back.records.len() == start, "compiled code pops all that it pushed");
        if back.boundary != 0 {
            catch_up(back.boundary, 0);
        }
    }

    #[inline(never)]
    fn catch_up(&mut self, mut boundary: usize, len: usize) -> usize {
        while boundary > len {
            let [before, nodes, steps] = self.words();
            self.run_down_to(Position { nodes, steps }, Self::run_nodes);
            boundary = before;
        }
        boundary
    }
}

impl<'s> Back<'s> {
    /// Shows `visit` each number that [`push_each`] pushed, with its bit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pop_each<T: Number>(&mut self, which: u64, mut visit: impl FnMut(usize, T)) {
        let start = self.records.len().checked_sub(which.count_ones() as usize * size_of::<T>());
        let (rest, popped) = self.records.split_at(start.expect("compiled code pops only what it pushed"));
        self.records = rest;
        // SAFETY: there is one number for each bit, and any bytes are a number.
        each_bit(which, |position, i| visit(i, unsafe { popped.as_ptr().cast::<T>().add(position).read_unaligned() }));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pop<T: Number + Default>(&mut self) -> T {
        let mut popped = T::default();
        self.pop_each(1, |_, number| popped = number);
        popped
    }

    /// The adjoints of the slots, for the operation whose record is on top. All that came after it has been swept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn cells(&mut self) -> Cells<'s> {
        if self.boundary > self.records.len() {
            crate::real::rarely();
            self.boundary = (self.catch_up)(self.boundary, self.records.len());
        }
        Cells(self.cells)
    }

    /// Runs code that may not be inlined on a copy, so that this one can stay in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn lend<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let mut copy = *self;
        let result = run(&mut copy);
        (self.records, self.boundary) = (copy.records, copy.boundary);
        result
    }
}

/// The adjoints of the slots. Slot 0 has none.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'s>(&'s [Cell<f64>]);

impl Cells<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn add(self, slot: u32, share: f64) {
        debug_assert!(slot as usize <= self.0.len(), "a float in a register has no slot");
        if let Some(cell) = self.0.get((slot as usize).wrapping_sub(1)) {
            cell.set(cell.get() + share);
        }
    }

    /// The adjoints of `count` consecutive slots.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn run(&self, first: u32, count: usize) -> &[Cell<f64>] {
        &self.0[first as usize - 1..][..count]
    }
}
