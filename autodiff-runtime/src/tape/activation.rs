//! An *activation* is a run of compiled code that its caller's reverse knows nothing of.
//!
//! Where compiled code calls a closure, a trait's method or a rule, it *lends* its stack. An activation that starts
//! meanwhile records there, and ends with the number of its reverse. Any other has a stack of its own, and is one step on
//! the tape, which costs several times as much.

use super::records::{Back, Cursor, Frame, close_stack, open_stack};
use super::run::Mode;
use super::with_tape;
use crate::real::rare_function;
use std::cell::Cell;

/// The reverse of an activation. From the length of its stack, and whether to be careful, it gives the length that is left.
pub type Reverse = fn(&Frame, usize, bool) -> usize;

/// Who has lent a stack. In reverse mode it is one more than where that ended.
#[derive(Clone, Copy, PartialEq)]
struct Lender(usize);

impl Lender {
    const NOBODY: Self = Self(0);
    /// Forward mode has no stack, and only tells the callee its mode.
    const FORWARD: Self = Self(2);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(cursor: &Cursor) -> Self {
        Self(cursor.address() | 1)
    }
}

/// A stack that is lent.
pub(super) struct Loan {
    lender: Cell<Lender>,
    cursor: Cursor,
}

thread_local! {
    static LOAN: Loan = const { Loan { lender: Cell::new(Lender::NOBODY), cursor: Cursor::NONE } };
}

impl Loan {
    /// Hides any loan from another run, until it is [resumed](Self::resume).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn suspend() -> Self {
        LOAN.with(|loan| Self {
            lender: Cell::new(loan.lender.replace(Lender::NOBODY)),
            cursor: loan.cursor.take(),
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn resume(&self) {
        offer(self.lender.get(), self.cursor.take());
    }
}

#[autodiff_macros::flattened]
fn offer(lender: Lender, cursor: Cursor) {
    LOAN.with(|loan| {
        loan.lender.set(lender);
        loan.cursor.restore(cursor);
    });
}

/// The mode of the compiled code that is waiting for a callee.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn lender() -> Option<Mode> {
    match LOAN.with(|loan| loan.lender.get()) {
        Lender(word) if word & 1 == 1 => Some(Mode::Reverse),
        Lender::NOBODY => None,
        _ => Some(Mode::Forward),
    }
}

/// Lends the running stack, which forward mode does not have. Nothing may be pushed until it is [reclaimed](reclaim).
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn lend(cursor: Option<&Cursor>) {
    let Some(cursor) = cursor else { return LOAN.with(|loan| loan.lender.set(Lender::FORWARD)) };
    // No reverse has this number.
    cursor.push(0_u32);
    offer(Lender::of(cursor), cursor.take());
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn reclaim(cursor: Option<&Cursor>) {
    let lender = LOAN.with(|loan| loan.lender.replace(Lender::NOBODY));
    if let Some(cursor) = cursor {
        assert!(
            lender == Lender::of(cursor),
            "a derivative cannot go on after a panic in differentiated code"
        );
        cursor.restore(LOAN.with(|loan| loan.cursor.peek()));
    }
}

impl Back<'_> {
    /// The reverse of all the activations of one loan.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reclaim(&mut self) {
        while let number @ 1.. = self.pop::<u32>() {
            self.run_activation(number);
        }
    }
}

pub(crate) struct Activation(Lender);

impl Activation {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn start() -> (Self, Cursor) {
        let lender = LOAN.with(|loan| loan.lender.replace(Lender::NOBODY));
        (
            Self(lender),
            if lender == Lender::NOBODY { open_stack() } else { LOAN.with(|loan| loan.cursor.peek()) },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish(self, cursor: Cursor, reverse: Reverse) {
        if self.0 == Lender::NOBODY {
            return close_stack(cursor, reverse);
        }
        cursor.push(number_of(reverse));
        offer(self.0, cursor);
    }
}

/// One more than its position among the reverses of this thread's tape. The stack holds no pointer, as any bytes may be popped.
#[autodiff_macros::flattened]
fn number_of(reverse: Reverse) -> u32 {
    let known = with_tape(|tape| {
        tape.reverses.borrow().iter().position(|&known| std::ptr::fn_addr_eq(known, reverse))
    });
    known.unwrap_or_else(|| enter(reverse)) as u32 + 1
}

rare_function! {
    fn enter(reverse: Reverse) -> usize {
        with_tape(|tape| {
            let mut reverses = tape.reverses.borrow_mut();
            reverses.push(reverse);
            reverses.len() - 1
        })
    }
}
