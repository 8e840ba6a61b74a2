//! A run that splits into *tasks*, each of which is recorded and swept on any thread.
//!
//! A task has a workspace of its own. It reads the slots that the run had at the split, and numbers its own from there
//! on, as its siblings do too. So what it returns or writes gets new slots once they have joined. In reverse, each
//! thread sweeps its tasks over an array of adjoints that no other uses, and the arrays are then added up.

use super::records::Position;
use super::run::{self, Heritage, Running, Workspace};
use super::{Sweep, defer, new_slots, next_slot};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Mutex;

/// The memory of a run's tasks.
#[derive(Default)]
pub(super) struct Tasks {
    used: Vec<Recording>,
    /// What earlier runs used.
    spare: Vec<Recording>,
    /// Arrays of adjoints, which are zero between sweeps.
    zeros: Rc<Cell<Vec<Vec<f64>>>>,
}

impl Tasks {
    pub(super) fn used_bytes(&self) -> usize {
        self.used.iter().map(Recording::bytes).sum()
    }

    #[inline]
    pub(super) fn reset(&mut self) {
        if !self.used.is_empty() || !self.spare.is_empty() {
            self.recycle();
        }
    }

    /// Which task gets which workspace is up to chance, so they are given up together once they are mostly idle.
    fn recycle(&mut self) {
        let (used, mut capacity) = (self.used_bytes(), 0);
        self.spare.extend(self.used.drain(..).rev());
        self.spare.retain_mut(|task| {
            let Some(workspace) = Rc::get_mut(&mut task.0) else { return false };
            capacity += workspace.capacity_bytes();
            workspace.reset()
        });
        if run::is_idle(used, capacity) {
            *self = Self::default();
        }
    }
}

/// The workspace of a task that has ended.
pub(crate) struct Recording(Rc<Workspace>);

// SAFETY: its count is shared only within the workspace of the run that it has joined, which moves as a whole. A user's
// pullback in it is `Send`, or it was refused, and the other steps own all that they count.
unsafe impl Send for Recording {}

impl Recording {
    pub(crate) fn bytes(&self) -> usize {
        self.0.used_bytes()
    }

    /// The number of adjoints that its sweep needs.
    pub(crate) fn slot_count(&self) -> usize {
        self.0.tape.slot_count()
    }

    /// Runs it backwards, as a part of the sweep `outer`, from the adjoints that `seed` adds.
    pub(crate) fn sweep(&self, outer: Outer, adjoints: &[Cell<f64>], seed: impl FnOnce(&Sweep)) {
        self.0.tape.with_sweep(&adjoints[..self.slot_count()], &[], outer.is_careful, |sweep| {
            let mut sweep = *sweep;
            sweep.memory.inputs = outer.inputs;
            seed(&sweep);
            sweep.run_down_to(Position::default(), Sweep::run_nodes);
        });
    }
}

/// What the sweep of a task needs of its run's.
#[derive(Clone, Copy)]
pub(crate) struct Outer<'t> {
    inputs: &'t [f64],
    is_careful: bool,
}

impl<'t> Sweep<'t> {
    pub(crate) fn for_tasks(&self) -> (Outer<'t>, &'t [Cell<f64>]) {
        (Outer { inputs: self.inputs, is_careful: self.is_careful() }, self.adjoints)
    }
}

/// The point at which a run splits.
pub(crate) struct Split {
    heritage: Heritage,
    /// The slots below this are the run's.
    shared: usize,
    spare: Mutex<Vec<Recording>>,
}

impl Split {
    /// `None` in a trace or a watched run, each of which logs all its operations in one order.
    pub(crate) fn here() -> Option<Self> {
        run::note_reordering();
        (!run::is_tracing() && !run::is_watched()).then(|| {
            run::with_workspace(|workspace| {
                workspace.tape.inputs.borrow_mut().need_all();
                let spare = Mutex::new(std::mem::take(&mut workspace.tasks.borrow_mut().spare));
                Self { heritage: Heritage::of_this_run(), shared: next_slot(), spare }
            })
        })
    }

    /// Starts a task on this thread.
    pub(crate) fn start(&self) -> Task {
        let spare = self.spare.lock().expect("popping does not panic").pop();
        let task = Task(self.heritage.start(spare.map(|it| it.0)));
        new_slots(self.shared - 1);
        task
    }

    /// Keeps the tasks' shadows for as long as the run lasts, and sets their slots aside. Returns the first of those.
    pub(crate) fn join<'r>(self, tasks: impl Iterator<Item = &'r Recording>) -> usize {
        run::with_workspace(|workspace| {
            let Tasks { used, spare, .. } = &mut *workspace.tasks.borrow_mut();
            *spare = self.spare.into_inner().expect("popping does not panic");
            for task in tasks {
                new_slots(task.slot_count().saturating_sub(next_slot()));
                used.push(Recording(task.0.clone()));
            }
        });
        self.shared
    }
}

/// Records the step that sweeps these tasks. `reverse` is lent arrays of zeros, and leaves them so.
pub(crate) fn record<T: AsRef<Recording> + 'static>(
    tasks: Vec<T>,
    reverse: impl Fn(&Sweep, &mut [T], &mut Vec<Vec<f64>>) + 'static,
) {
    let is_repeatable = tasks.iter().all(|task| task.as_ref().0.tape.is_repeatable());
    let (tasks, zeros) = run::with_workspace(|Workspace { tape, tasks: memory, .. }| {
        tape.repeatable.set(tape.repeatable.get() + usize::from(is_repeatable));
        (RefCell::new(tasks), memory.borrow().zeros.clone())
    });
    defer(move |sweep| {
        let mut arrays = zeros.take();
        reverse(sweep, &mut tasks.borrow_mut(), &mut arrays);
        zeros.set(arrays);
    });
}

/// The running part of a run.
pub(crate) struct Task(Running);

impl Task {
    #[inline]
    pub(crate) fn expect_running(&self) {
        assert!(self.0.is_innermost(), "a task stays on its thread, and ends before the one around it");
    }

    /// Whether it should give way to another. Tasks of one size reuse each other's memory, and share out well in reverse.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        let Position { nodes, steps } = run::with_workspace(|workspace| workspace.tape.position());
        nodes + steps >= 1 << 13
    }

    pub(crate) fn finish(self) -> Recording {
        self.expect_running();
        let lease = self.0.finish();
        lease.tape.records.borrow().expect_finished();
        Recording(lease.0.clone())
    }
}
