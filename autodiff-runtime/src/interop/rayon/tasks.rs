//! The tasks of a derivative, on rayon's threads.

use crate::Differentiable;
use crate::resolve::call::{Function, Rule};
use crate::rules::custom::Slots;
use crate::rules::functions::Std;
use crate::rules::parts::{join_pair, produce};
use crate::shadow::closure::may_write_captures;
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use crate::shadow::{Dual, Slot};
use crate::tape::task::{self, Recording, Split, Task};
use crate::tape::{Sweep, is_recording};
use rayon::prelude::*;
use std::cell::Cell;
use std::iter::{once, zip};
use std::ops::Range;
use std::sync::Mutex;

/// A slice whose elements tasks may write.
pub trait Lender: Sync {
    /// The slots that these elements have in the task that wrote them.
    fn slots(&self, range: Range<usize>) -> Slots;
    /// Gives them slots of the run that the task has joined, in place of those.
    fn renew(&self, range: Range<usize>, inner: &Slots) -> Slots;
}

/// What one task has been lent.
#[derive(Default)]
pub struct Loans<'s>(Vec<Loan<'s>>);

/// Each item writes to one, so those of two tasks share no cache line.
#[repr(align(128))]
struct Loan<'s>(&'s dyn Lender, Range<usize>);

impl<'s> Loans<'s> {
    #[inline]
    pub(super) fn add(&mut self, lender: &'s dyn Lender, range: Range<usize>) {
        // The slices of a `zip` take turns.
        match self.0.iter_mut().rev().take(8).find(|Loan(it, _)| std::ptr::addr_eq(*it, lender)) {
            Some(Loan(_, last)) if last.end == range.start => last.end = range.end,
            _ => self.0.push(Loan(lender, range)),
        }
    }
}

/// A task that has ended, and has yet to join its run.
pub(super) struct Ended<'s, R> {
    result: Dual<R>,
    loans: Loans<'s>,
    joined: Joined,
}

/// A task, with the slots of its result and of its loans: as it knew them, and as its run does.
pub(super) struct Joined {
    recording: Recording,
    inner: Vec<Slots>,
    outer: Vec<Slots>,
}

impl AsRef<Recording> for Joined {
    fn as_ref(&self) -> &Recording {
        &self.recording
    }
}

impl<'s, R: Differentiable> Ended<'s, R> {
    pub(super) fn new(task: Task, result: Dual<R>, loans: Loans<'s>) -> Self {
        let mut inner = Vec::new();
        if is_recording() {
            // A result that holds a loan is refused here, before that is read.
            inner.push(Slots::at(&result.value, result.slot().place()));
            inner.extend(loans.0.iter().map(|Loan(lender, range)| lender.slots(range.clone())));
        }
        Self { result, loans, joined: Joined { recording: task.finish(), inner, outer: Vec::new() } }
    }

    pub(super) fn recording(&self) -> &Recording {
        &self.joined.recording
    }

    /// Its result, as a value of the run.
    pub(super) fn adopt(self) -> (Dual<R>, Joined) {
        let Self { mut result, loans, mut joined } = self;
        if is_recording() {
            let slot = Slot::zero();
            joined.outer.push(joined.inner[0].renew(&result.value, slot.place_mut()));
            let loans = zip(loans.0, &joined.inner[1..]);
            joined.outer.extend(loans.map(|(Loan(lender, range), inner)| lender.renew(range, inner)));
            result.shadow = slot.get();
        }
        (result, joined)
    }
}

/// Records the reverse of tasks that shared the slots below `shared`.
pub(super) fn record(tasks: Vec<Joined>, shared: usize) {
    if is_recording() {
        task::record(tasks, move |sweep, tasks, zeros| reverse(sweep, tasks, zeros, shared));
    }
}

/// Adjoints that several threads are given, of which each uses only some.
#[derive(Clone, Copy)]
struct Disjoint<'t>(&'t [Cell<f64>]);

// SAFETY: only the first worker sweeps over the run's adjoints. Each other takes those of its own tasks' results and
// loans, which no other task can have read. After that, each block is summed by one thread.
unsafe impl Sync for Disjoint<'_> {}

impl<'t> Disjoint<'t> {
    fn cells(&self) -> &'t [Cell<f64>] {
        self.0
    }

    /// Any task may have a constant, whose slot is 0.
    fn take(&self, slot: u32) -> f64 {
        if slot == 0 { 0.0 } else { self.0[slot as usize].take() }
    }
}

/// How many adjoints are summed at a time.
const BLOCK: usize = 1 << 14;

fn reverse(sweep: &Sweep, tasks: &mut [Joined], zeros: &mut Vec<Vec<f64>>, shared: usize) {
    let (outer, adjoints) = sweep.for_tasks();
    let (adjoints, len) =
        (Disjoint(adjoints), tasks.iter().map(|it| it.recording.slot_count()).max().unwrap_or(0));
    // A further thread costs a pass over all the shared adjoints, which the tasks must be large enough to repay.
    let bytes: usize = tasks.iter().map(|it| it.recording.bytes()).sum();
    let affordable = if shared < BLOCK { usize::MAX } else { 1 + bytes / (shared * size_of::<f64>()) };
    let helpers = rayon::current_num_threads().min(tasks.len()).min(affordable).saturating_sub(1);
    zeros.resize_with(helpers.max(zeros.len()), Vec::new);

    let queue = Mutex::new(tasks.iter_mut());
    let next = || queue.lock().expect("taking a task does not panic").next();
    let arrays = Vec::from_iter(once(None).chain(zeros[..helpers].iter_mut().map(Some)));
    arrays.into_par_iter().with_max_len(1).for_each(|array| {
        let own = array.map_or(adjoints.cells(), |array| {
            array.resize(array.len().max(len), 0.0);
            Cell::from_mut(&mut array[..]).as_slice_of_cells()
        });
        while let Some(Joined { recording, inner, outer: taken }) = next() {
            recording.sweep(outer, own, |sweep| {
                for (inner, taken) in zip(&*inner, &*taken) {
                    inner.add_each(sweep, taken.iter().map(|slot| adjoints.take(slot)));
                }
            });
            own[shared..recording.slot_count()].iter().for_each(|adjoint| adjoint.set(0.0));
        }
    });
    for array in &mut zeros[..helpers] {
        array[..shared].par_chunks_mut(BLOCK).enumerate().for_each(|(block, shares)| {
            for (adjoint, share) in zip(&adjoints.cells()[block * BLOCK..], shares) {
                adjoint.set(adjoint.get() + std::mem::take(share));
            }
        });
    }
}

impl<A, B, RA, RB> Rule<Std, (A, B), (RA, RB)> for Function<{ key("join") }>
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Differentiable + Send,
    RB: Differentiable + Send,
{
    type Duals = (Dual<A>, Dual<B>);
    type Output = (RA, RB);

    fn derivative(callee: Option<Callee>, (a, b): Self::Duals) -> Dual<(RA, RB)> {
        if let Some(callee) = callee {
            callee.must_be(&rayon::join::<A, B, RA, RB>);
        }
        // What a closure writes to its captures cannot be found, and so could not be given the run's slots.
        let only_read = !may_write_captures(&a.shadow) && !may_write_captures(&b.shadow);
        let Some(split) = only_read.then(Split::here).flatten() else {
            return join_pair(produce(a), produce(b));
        };
        let (a, b) = rayon::join(
            || Ended::new(split.start(), produce(a), Loans::default()),
            || Ended::new(split.start(), produce(b), Loans::default()),
        );
        let shared = split.join([a.recording(), b.recording()].into_iter());
        let ((a, first), (b, second)) = (a.adopt(), b.adopt());
        record(vec![first, second], shared);
        join_pair(a, b)
    }
}
