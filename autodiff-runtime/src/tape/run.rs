//! The state of the operator that is running on this thread.
//!
//! Derivatives find it here and not in a parameter, so that closures and iterators capture no lifetime
//! that the user's did not.

use super::activation::Loan;
use super::{Cursor, Detail, Tape};
use bumpalo::Bump;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::HashMap;
use std::ops::Deref;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The shadow of a map: for the hash of each key, where its record is in the arena.
pub(crate) type Records = HashMap<u128, *mut u8>;

/// The memory of one derivative. Those of two tasks share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Workspace {
    // Dropped first: its pullbacks live in the arena.
    pub(crate) tape: Tape,
    pub(crate) arena: Bump,
    /// Blocks of the arena that may be used again, with their sizes.
    pub(crate) released: RefCell<Vec<(*mut u8, usize)>>,
    #[allow(clippy::vec_box, reason = "shadows point to them")]
    pub(crate) tables: RefCell<Vec<Box<UnsafeCell<Records>>>>,
    #[cfg(feature = "rayon")]
    pub(super) tasks: RefCell<super::task::Tasks>,
    /// That of the latest operator inside this run, and one that is left from the run before.
    inner: [Cell<Option<Rc<Workspace>>>; 2],
    /// How many runs in a row have used only a small part of it.
    idle_runs: u32,
}

/// The direction in which derivatives are propagated.
///
/// ```
/// use autodiff_runtime::witness::{self, Mode};
///
/// assert!(witness::all()[0].modes().contains(&Mode::Forward));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// From arguments to results: a JVP.
    Forward,
    /// From results to arguments: a VJP.
    Reverse,
}

#[derive(Clone, Copy)]
struct Current {
    workspace: *const Workspace,
    id: usize,
    /// A word of the bits below. Were they `bool`s, each copy of this would wait for the bytes of the one before.
    flags: usize,
}

const IS_RECORDING: usize = 1;
/// It is recording, and not a trace.
const HAS_STEPS: usize = 2;
/// It is a [paired](super::paired) run.
const IS_PAIRED: usize = 4;
const HAS_LANES: usize = 8;
/// It has put a varying value in an error that has no fields in its shadow.
const HAS_SEALED: usize = 16;
/// It is a part of a run that was split among threads.
const IS_TASK: usize = 32;
const WANTS_CURVATURES: usize = 64;
const HAS_FORMULAS: usize = 128;
const WANTS_PATTERN: usize = 256;

thread_local! {
    static CURRENT: Cell<Current> = const { Cell::new(Current { workspace: std::ptr::null(), id: 0, flags: 0 }) };
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
    static REORDERINGS: Cell<u64> = const { Cell::new(0) };
    static SPARE: Cell<Option<Rc<Workspace>>> = const { Cell::new(None) };
}

/// Whether the running operator is in reverse mode.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_recording() -> bool {
    CURRENT.with(|current| current.get().flags & IS_RECORDING != 0)
}

/// Whether the running operator records steps, whose reverse alone is compiled.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn has_steps() -> bool {
    CURRENT.with(|current| current.get().flags & HAS_STEPS != 0)
}

/// Whether the running operator records a [trace](super::trace), or is paired.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn is_tracing() -> bool {
    is_recording() && !has_steps()
}

/// Whether the running operator takes second derivatives.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn wants_curvatures() -> bool {
    CURRENT.with(|current| current.get().flags & WANTS_CURVATURES != 0)
}

/// Whether the running operator is a trace that needs only slopes, and not each operation.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn has_formulas() -> bool {
    CURRENT.with(|current| current.get().flags & HAS_FORMULAS != 0)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn wants_pattern() -> bool {
    CURRENT.with(|current| current.get().flags & WANTS_PATTERN != 0)
}

/// Whether the running operator is `hvp!`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_paired() -> bool {
    CURRENT.with(|current| current.get().flags & IS_PAIRED != 0)
}

/// Whether heap slices of floats have lanes. They cost a node for each read and write, which only kernels repay.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn has_lanes() -> bool {
    CURRENT.with(|current| current.get().flags & HAS_LANES != 0)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn has_sealed() -> bool {
    CURRENT.with(|current| current.get().flags & HAS_SEALED != 0)
}

pub(crate) fn note_sealed() {
    CURRENT.set(Current { flags: CURRENT.get().flags | HAS_SEALED, ..CURRENT.get() });
}

/// Whether another thread may sweep what is being recorded.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn is_task() -> bool {
    CURRENT.with(|current| current.get().flags & IS_TASK != 0)
}

/// How often this thread has run code that adds in another order than the plain call, and so rounds otherwise.
pub(crate) fn reorderings() -> u64 {
    REORDERINGS.get()
}

pub(crate) fn note_reordering() {
    REORDERINGS.set(REORDERINGS.get() + 1);
}

/// Whether the checker is logging calls and comparisons, which compiled code does not report.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn is_watched() -> bool {
    IS_WATCHED.with(Cell::get)
}

pub(crate) fn set_watched(is_watched: bool) {
    IS_WATCHED.set(is_watched);
}

/// Tells the running operator from every other.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn id() -> usize {
    CURRENT.with(|current| current.get().id)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn with_workspace<R>(use_it: impl FnOnce(&Workspace) -> R) -> R {
    // SAFETY: the `Running` that set this pointer holds the workspace until it unsets it.
    use_it(unsafe { current_workspace().as_ref() })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn is_running() -> bool {
    !CURRENT.get().workspace.is_null()
}

/// It is apart, so that it is not compiled again for each closure.
#[cfg_attr(not(debug_assertions), inline(always))]
fn current_workspace() -> NonNull<Workspace> {
    let workspace = NonNull::new(CURRENT.get().workspace.cast_mut());
    workspace.expect("a derivative runs only inside an operator such as `gradient!`")
}

/// The use of a workspace, which goes back to the thread for its next derivative.
pub(crate) struct Lease(pub(super) Rc<Workspace>);

/// A workspace this large is given up once runs stop needing it.
const LARGE_BYTES: usize = 16 << 20;
const IDLE_RUNS: u32 = 8;

pub(super) fn is_idle(used_bytes: usize, capacity: usize) -> bool {
    used_bytes < capacity / 8
}

impl Lease {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new() -> Self {
        Self(SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(Self::another))
    }

    #[inline(never)]
    fn another() -> Rc<Workspace> {
        let take = |outer: &Workspace| outer.inner.iter().find_map(Cell::take);
        is_running().then(|| with_workspace(take)).flatten().unwrap_or_default()
    }
}

impl Deref for Lease {
    type Target = Workspace;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &Workspace {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !Rc::get_mut(&mut self.0).is_some_and(Workspace::reset) {
            return;
        }
        if is_running() {
            with_workspace(|outer| outer.inner[0].set(Some(self.0.clone())));
        } else {
            // While the thread is ending there is nothing to keep it for.
            let _ = SPARE.try_with(|spare| spare.set(Some(self.0.clone())));
        }
    }
}

impl Workspace {
    #[inline]
    pub(crate) fn used_bytes(&self) -> usize {
        let own = self.tape.used_bytes() + self.arena.allocated_bytes() - self.arena.chunk_capacity();
        #[cfg(feature = "rayon")]
        let own = own + self.tasks.borrow().used_bytes();
        own
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn capacity_bytes(&mut self) -> usize {
        self.tape.capacity_bytes() + self.arena.allocated_bytes()
    }

    /// Empties it, and says whether it is worth keeping.
    pub(super) fn reset(&mut self) -> bool {
        let capacity = self.capacity_bytes();
        let is_idle = capacity > LARGE_BYTES && is_idle(self.used_bytes(), capacity);
        self.idle_runs = if is_idle { self.idle_runs + 1 } else { 0 };
        self.tape.clear();
        self.tables.get_mut().clear();
        self.released.get_mut().clear();
        self.arena.reset();
        *self.inner[1].get_mut() = self.inner[0].take();
        #[cfg(feature = "rayon")]
        self.tasks.get_mut().reset();
        self.idle_runs < IDLE_RUNS
    }
}

/// Makes an operator the running one, until it is dropped. Operators nest.
pub(crate) struct Running {
    lease: Lease,
    outer: Current,
    outer_cursor: Cursor,
    outer_loan: Loan,
}

impl Running {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn start(mode: Mode, trace: Option<Detail>) -> Self {
        // An atomic addition for each run would be a good part of a small derivative.
        const AT_ONCE: usize = 1 << 10;
        static TAKEN: AtomicUsize = AtomicUsize::new(0);
        thread_local! {
            static LAST: Cell<usize> = const { Cell::new(AT_ONCE - 1) };
        }
        let id = match LAST.get() + 1 {
            next if next.is_multiple_of(AT_ONCE) => TAKEN.fetch_add(AT_ONCE, Ordering::Relaxed) + 1,
            next => next,
        };
        LAST.with(|last| last.set(id));
        Self::enter(mode, trace, id)
    }

    /// A reverse-mode run that may call the closures of the run `id`, provided that they capture only constants.
    pub(crate) fn resume(id: usize) -> Self {
        Self::enter(Mode::Reverse, None, id)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(mode: Mode, trace: Option<Detail>, id: usize) -> Self {
        let flags = match (mode, trace) {
            (Mode::Forward, _) => 0,
            (Mode::Reverse, None) => IS_RECORDING | HAS_STEPS | HAS_LANES,
            (Mode::Reverse, Some(Detail { curvatures, sites, pattern, is_paired, has_lanes, .. })) => {
                // An inner operator hands the rules that it traces to the outer one.
                (IS_RECORDING | (IS_TASK * usize::from(is_task())))
                    | (WANTS_CURVATURES * usize::from(curvatures))
                    | (HAS_FORMULAS * usize::from(!curvatures && !sites))
                    | (WANTS_PATTERN * usize::from(pattern))
                    | (IS_PAIRED * usize::from(is_paired))
                    | (HAS_LANES * usize::from(has_lanes))
            }
        };
        Self::open(Lease::new(), trace, id, flags)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(lease: Lease, trace: Option<Detail>, id: usize, flags: usize) -> Self {
        let outer = CURRENT.with(|current| current.replace(Current { workspace: &*lease, id, flags }));
        Self { outer_cursor: lease.tape.open(trace), lease, outer, outer_loan: Loan::suspend() }
    }

    /// Ends the run, and keeps what it recorded.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn finish(self) -> Lease {
        Lease(self.lease.0.clone())
    }
}

impl Drop for Running {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        self.lease.tape.close(&self.outer_cursor);
        CURRENT.with(|current| current.set(self.outer));
        self.outer_loan.resume();
        // The outer run may have had something to mark.
        super::marks::interrupt();
    }
}

/// What the tasks of a run have in common with it.
#[cfg(feature = "rayon")]
#[derive(Clone, Copy)]
pub(super) struct Heritage {
    id: usize,
    flags: usize,
}

#[cfg(feature = "rayon")]
impl Heritage {
    pub(super) fn of_this_run() -> Self {
        let Current { id, flags, .. } = CURRENT.get();
        Self { id, flags: flags | IS_TASK }
    }

    pub(super) fn start(self, spare: Option<Rc<Workspace>>) -> Running {
        Running::open(Lease(spare.unwrap_or_default()), None, self.id, self.flags)
    }
}

#[cfg(feature = "rayon")]
impl Running {
    #[inline]
    pub(super) fn is_innermost(&self) -> bool {
        std::ptr::eq(CURRENT.get().workspace, &*self.lease)
    }
}
