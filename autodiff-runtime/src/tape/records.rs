//! The records of compiled code: stacks of plain numbers, which its reverse pops in the opposite order.
//!
//! Each depth of nested [activations](super::activation) has a stack of its own, unless one is lent, so that each can keep
//! its [`Cursor`] in registers. [`marks`] keep it in step with the rest of the tape.

use super::activation::Reverse;
use super::marks::{self, Pending};
use super::{Action, Memory, Step, Sweep, with_tape};
use crate::real::rare_function;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::with_exposed_provenance_mut;

/// How many nodes and steps a tape has.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Position {
    pub(super) nodes: usize,
    pub(super) steps: usize,
}

/// Each activation writes its length, so those of two tasks share no cache line.
#[repr(align(128))]
pub(super) struct Stack(Vec<u8>, Opening);

/// What an activation found when it opened its stack.
#[derive(Clone, Copy, Default)]
struct Opening {
    position: Position,
    len: usize,
}

#[derive(Default)]
pub(super) struct Records {
    pub(super) stacks: Vec<Stack>,
    /// How many activations have started and not finished.
    depth: usize,
}

/// The bytes at the bottom of each stack, which are never popped.
const FLOOR: usize = 1024;

/// What a stack gains beyond its need. No later test then depends on whether it grew, so the optimiser drops all at once.
const SLACK: usize = 4096;

/// Numbers that any bytes stand for.
pub(crate) trait Record: Copy + 'static {}
impl Record for u32 {}
impl Record for u64 {}
impl Record for f64 {}
impl<T: Record, const N: usize> Record for [T; N] {}
impl<T: Record, const W: usize> Record for Row<T, W> {}

/// What a kernel saves at one point.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(crate) struct Row<T: Copy, const W: usize> {
    pub(crate) reals: T,
    pub(crate) words: [u64; W],
}

/// The spare capacity of the running activation's stack. It is moved into a call and back, and never copied.
pub struct Cursor {
    /// An exposed address. Unlike a pointer that loops may replace, it is known at once to alias no local variable.
    end: Cell<usize>,
    /// Where the next record goes, from that end. So it is never positive.
    offset: Cell<isize>,
}

impl Cursor {
    #[allow(clippy::declare_interior_mutable_const, reason = "it is only a first value")]
    pub(super) const NONE: Self = Self { end: Cell::new(0), offset: Cell::new(0) };

    /// That of the next record.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn address(&self) -> usize {
        self.end.get().wrapping_add_signed(self.offset.get())
    }

    /// As [`Self::take`], from one that is restored before it is used again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn peek(&self) -> Self {
        Self { end: self.end.clone(), offset: self.offset.clone() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(stack: &mut Vec<u8>) -> Self {
        let spare = stack.spare_capacity_mut();
        let (offset, end) = (-spare.len().cast_signed(), spare.as_mut_ptr_range().end);
        Self { end: Cell::new(end.expose_provenance()), offset: Cell::new(offset) }
    }

    /// Moves it into code that may not be inlined, so that it can stay in registers here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn take(&self) -> Self {
        Self { end: Cell::new(self.end.replace(self.address())), offset: Cell::new(self.offset.take()) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn restore(&self, cursor: Self) {
        self.end.set(cursor.end.get());
        self.offset.set(cursor.offset.get());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn has_room(&self, bytes: usize) -> bool {
        isize::try_from(bytes).is_ok_and(|bytes| self.offset.get() <= -bytes)
    }

    /// Makes room for this many bytes. The optimiser then drops the tests of the pushes that they cover.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn expect(&self, bytes: usize) {
        if !self.has_room(bytes) {
            self.restore(grown(self.address(), bytes.saturating_add(SLACK)));
            // SAFETY: `grown` reserved them.
            unsafe { std::hint::assert_unchecked(self.has_room(bytes.saturating_add(SLACK))) };
        }
    }

    /// Pushes bytes, which the caller must then write.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn advance(&self, bytes: usize) -> *mut u8 {
        self.expect(bytes);
        self.advance_unchecked(bytes)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn advance_unchecked(&self, bytes: usize) -> *mut u8 {
        let offset = self.offset.replace(self.offset.get() + bytes.cast_signed());
        with_exposed_provenance_mut::<u8>(self.end.get()).wrapping_offset(offset)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push<T: Record>(&self, record: T) {
        // SAFETY: there is room for it.
        unsafe { self.advance(size_of::<T>()).cast::<T>().write_unaligned(record) };
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push_each<T: Record>(&self, count: usize, record: impl Fn(usize) -> T) {
        let records = self.advance(count * size_of::<T>()).cast::<T>();
        for i in 0..count {
            // SAFETY: there is room for each.
            unsafe { records.add(i).write_unaligned(record(i)) };
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn room<T: Record>(&mut self, count: usize) -> Room<'_, T> {
        self.expect(count.saturating_mul(size_of::<T>()));
        Room { cursor: self, count, used: 0, _records: PhantomData }
    }

    /// Comes before the push of slots whose adjoints the reverse will use.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn mark(&self) {
        marks::mark(self.address());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push_slot(&self, slot: u32) {
        self.mark();
        self.push(slot);
    }
}

/// Room for some more records. The optimiser can tell that a count suffices for a loop, though not that bytes do.
pub(crate) struct Room<'c, T> {
    cursor: &'c mut Cursor,
    count: usize,
    used: usize,
    _records: PhantomData<T>,
}

impl<T: Record> Room<'_, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn push(&mut self, record: T) {
        assert!(self.used < self.count, "a loop has no more items than its iterator said");
        self.used += 1;
        // SAFETY: there was room for `count` of them, and nothing else has moved the cursor.
        unsafe { self.cursor.advance_unchecked(size_of::<T>()).cast::<T>().write_unaligned(record) };
    }
}

rare_function! {
    fn grown(next: usize, bytes: usize) -> Cursor {
        with_tape(|tape| {
            let mut records = tape.records.borrow_mut();
            let stack = records.stack_up_to(next);
            // Doubling could leave half of the largest thing in the process unused.
            stack.reserve_exact(bytes.max(stack.len() / 2));
            marks::follow(stack);
            Cursor::of(stack)
        })
    }
}

impl Records {
    /// The running activation's stack, which has been written as far as `next`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn stack_up_to(&mut self, next: usize) -> &mut Vec<u8> {
        let stack = &mut self.stacks[self.depth - 1].0;
        let len = next.wrapping_sub(stack.as_ptr().addr());
        assert!(len <= stack.capacity(), "compiled code runs inside its own activation");
        // SAFETY: a cursor starts in this stack's spare capacity, and has written every byte that it moved past.
        unsafe { stack.set_len(len) };
        stack
    }

    /// Brings the running activation's stack up to date, and gives the lengths of those that inner ones use.
    pub(super) fn measure(&mut self, cursor: &Cursor, inner: &mut [usize]) {
        self.stack_up_to(cursor.address());
        inner.fill(FLOOR);
        inner.iter_mut().zip(&self.stacks[self.depth..]).for_each(|(len, stack)| *len = stack.0.len());
    }

    /// What the running activation has recorded so far.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn running(&self) -> Span {
        let Stack(stack, opening) = &self.stacks[self.depth - 1];
        Span { depth: self.depth - 1, opening: *opening, len: stack.len() }
    }

    /// Cuts the running activation back to this length, and gives its cursor.
    pub(super) fn truncate(&mut self, len: usize, inner: &[usize]) -> Cursor {
        self.stacks[self.depth..].iter_mut().zip(inner).for_each(|(stack, &len)| stack.0.truncate(len));
        let stack = &mut self.stacks[self.depth - 1].0;
        stack.truncate(len);
        Cursor::of(stack)
    }

    #[cold]
    fn deepen(&mut self) {
        self.stacks.push(Stack(vec![0; FLOOR], Opening::default()));
    }

    /// A panic that ends an activation leaves its operations without a reverse.
    #[inline]
    pub(super) fn expect_finished(&self) {
        assert!(self.depth == 0, "a derivative cannot go on after a panic in differentiated code");
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.stacks.iter_mut().for_each(|stack| stack.0.truncate(FLOOR));
        self.depth = 0;
    }

    #[inline]
    pub(super) fn bytes(&self, of_stack: fn(&Vec<u8>) -> usize) -> usize {
        self.stacks.iter().map(|stack| of_stack(&stack.0)).sum()
    }
}

/// The cursor of the next depth's stack.
#[inline(never)]
pub(super) fn open_stack() -> Cursor {
    with_tape(|tape| {
        let records = &mut *tape.records.borrow_mut();
        if records.stacks.len() == records.depth {
            records.deepen();
        }
        let Stack(stack, opening) = &mut records.stacks[records.depth];
        *opening = Opening { position: tape.position(), len: stack.len() };
        records.depth += 1;
        marks::start(stack);
        Cursor::of(stack)
    })
}

/// What an activation has added to the stack of its depth.
pub(super) struct Span {
    depth: usize,
    opening: Opening,
    len: usize,
}

/// Records what that stack has gained as a step.
#[inline(never)]
pub(super) fn close_stack(cursor: Cursor, reverse: Reverse) {
    cursor.mark();
    with_tape(|tape| {
        let records = &mut *tape.records.borrow_mut();
        records.stack_up_to(cursor.address());
        let action = Action::Activation(records.running(), reverse);
        records.depth -= 1;
        records.stacks[..records.depth].last().inspect(|outer| marks::follow(&outer.0));
        tape.log.borrow_mut().steps.push(Step { nodes_before: tape.node_count(), action });
        marks::interrupt();
    });
}

/// What compiled code sees while it runs backwards.
pub struct Back<'s> {
    records: &'s [u8],
    /// The adjoint of each slot from 1 on.
    cells: &'s [Cell<f64>],
    frame: &'s Frame<'s>,
    pub(crate) is_careful: bool,
}

/// What all the calls of one activation share. With the length of its stack, it is the whole of a `Back`.
pub struct Frame<'s> {
    records: &'s [u8],
    pub(crate) memory: Memory<'s>,
    reverses: &'s [Reverse],
    pending: &'s Pending<'s>,
    /// That of the last mark that is pending.
    boundary: Cell<usize>,
}

impl Sweep<'_> {
    /// Runs the reverse of an activation, and what other code recorded meanwhile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enter(&mut self, span: &Span, reverse: Reverse) {
        let ((), len) = self.run_back(span, |back| {
            back.run(reverse);
            back.frame.catch_up(0);
        });
        assert!(len == span.opening.len, "compiled code pops all that it pushed");
    }

    /// Runs `reverse` from the end of a span, and gives the length of the stack at which it ends.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_back<R>(&mut self, span: &Span, reverse: impl FnOnce(&mut Back) -> R) -> (R, usize) {
        let (records, reverses) = (&self.stacks[span.depth].0[..span.len], self.reverses);
        let (memory, is_careful) = (self.memory, self.is_careful());
        self.with_pending(span.opening.position, |pending, boundary| {
            let frame = Frame { records, memory, reverses, pending, boundary: Cell::new(boundary) };
            frame.resume(span.len, is_careful, reverse)
        })
    }
}

impl<'s> Frame<'s> {
    /// Sweeps all that was marked at this length of the stack or later.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn catch_up(&self, len: usize) {
        if self.boundary.get() > len {
            self.boundary.set(self.pending.catch_up(len, &self.memory));
        }
    }

    /// What compiled code sees at this length of the stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn back(&'s self, len: usize, is_careful: bool) -> Back<'s> {
        let Some(records) = self.records.get(..len) else { overdrawn() };
        let back = Back { records, cells: &self.memory.adjoints[1..], frame: self, is_careful };
        back.expect(FLOOR);
        back
    }

    /// Runs `reverse` from this length of the stack, and gives that at which it ends.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn resume<R>(
        &self,
        len: usize,
        is_careful: bool,
        reverse: impl FnOnce(&mut Back) -> R,
    ) -> (R, usize) {
        let mut back = self.back(len, is_careful);
        (reverse(&mut back), back.records.len())
    }
}

impl<'s> Back<'s> {
    /// Tests once what is always true. The optimiser then drops the tests of pops of so many bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect(&self, bytes: usize) {
        if self.records.len() < bytes.min(FLOOR) {
            overdrawn();
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pop_bytes(&mut self, count: usize) -> &'s [u8] {
        let Some(start) = self.records.len().checked_sub(count) else { overdrawn() };
        let popped;
        (self.records, popped) = self.records.split_at(start);
        popped
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pop<T: Record>(&mut self) -> T {
        // SAFETY: there are as many bytes as it has, and any bytes are a record.
        unsafe { self.pop_bytes(size_of::<T>()).as_ptr().cast::<T>().read_unaligned() }
    }

    /// Pops rows, and gives them in the order pushed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pop_rows<T: Record, const W: usize>(&mut self, count: usize) -> &'s [Row<T, W>] {
        let bytes = self.pop_bytes(count.saturating_mul(size_of::<Row<T, W>>()));
        // SAFETY: there are as many bytes as they have, any bytes are a record, and a row needs no alignment.
        unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), count) }
    }

    /// Pops floats, and gives them in the order pushed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pop_reals(&mut self, count: usize) -> &'s [[u8; 8]] {
        self.pop_bytes(8 * count).as_chunks().0
    }

    /// Pops slots that were pushed after a [`Cursor::mark`]. All that came after them has then been swept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pop_slots(&mut self, count: usize) -> (&'s [[u8; 4]], Cells<'s>) {
        self.frame.catch_up(self.records.len());
        (self.pop_bytes(4 * count).as_chunks().0, Cells(self.cells))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn pop_slot(&mut self) -> (u32, Cells<'s>) {
        let (slots, cells) = self.pop_slots(1);
        (u32::from_ne_bytes(slots[0]), cells)
    }

    /// Runs code that is not inlined, and [resumes](Frame::resume) from two scalars, so that this stays in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn call<R>(&mut self, callee: impl FnOnce(&Frame, usize) -> (R, usize)) -> R {
        let (result, len) = callee(self.frame, self.records.len());
        self.records = self.records.get(..len).unwrap_or_else(|| overdrawn());
        self.expect(FLOOR);
        result
    }

    /// Runs the reverse that has this number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_activation(&mut self, number: u32) {
        self.run(self.frame.reverses[number as usize - 1]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run(&mut self, reverse: Reverse) {
        let is_careful = self.is_careful;
        self.call(|frame, len| ((), reverse(frame, len, is_careful)));
    }

    /// As [`Self::call`], for code that is inlined. Its copy says for certain whether it is careful.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn with_care<R>(&mut self, is_careful: bool, reverse: impl FnOnce(&mut Self) -> R) -> R {
        let mut copy = Self { is_careful, ..*self };
        let result = reverse(&mut copy);
        self.records = copy.records;
        result
    }
}

#[cold]
fn overdrawn() -> ! {
    panic!("compiled code pops only what it pushed")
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
        let first = first.wrapping_sub(1) as usize;
        &self.0[first..first + count]
    }
}
