//! Loops that are pulled back as they run, and so need no more memory for more iterations.
//!
//! If one float is all that a loop carries from each iteration to the next, a run of iterations is a function with
//! one result. Its records can then be swept at once, and replaced by a *summary*: that function's gradient.
//!
//! The macro proves that the loop writes to nothing else that varies, and leaves to this module what depends on types.

use super::kind::{Adjoint, Kind, each_float};
use super::unit::summon;
use super::{Back, Cursor, Way};
use crate::Differentiable;
use crate::real::{rare_function, scale};
use crate::shadow::project::referent;
use crate::shadow::tag::Tag;
use crate::shadow::{Shadow, Slot};
use crate::tape::records::Frame;
use crate::tape::waypoint::Waypoint;
use std::cell::RefCell;

/// The bit of a loop's count which says that a summary lies beneath those iterations.
const SUMMARISED: u64 = 1 << 63;

/// The adjoints that the reverse of a loop has from outside it: `(carried, (second, ()))`.
pub trait Outside {
    /// The first is that of one float.
    const CARRIES_FLOAT: bool;
    const FLOATS: usize;
    fn zeros() -> Self;
    fn each(&mut self, visit: &mut impl FnMut(&mut f64));
}

impl Outside for () {
    const CARRIES_FLOAT: bool = false;
    const FLOATS: usize = 0;
    fn zeros() {}
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each(&mut self, _: &mut impl FnMut(&mut f64)) {}
}

impl<K: Kind, Others: Outside> Outside for (Adjoint<K>, Others) {
    const CARRIES_FLOAT: bool = matches!(K::FLOATS, Some(1));
    const FLOATS: usize = super::kind::floats::<K>().count_ones() as usize + Others::FLOATS;

    fn zeros() -> Self {
        (Adjoint::zero(Tag), Others::zeros())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each(&mut self, visit: &mut impl FnMut(&mut f64)) {
        each_float::<K>(|_, word| visit(self.0.at(word)));
        self.1.each(visit);
    }
}

/// The state of one run of a loop.
pub struct Fusion {
    /// The count at which to look at the tape again.
    due: u64,
    /// Where the latest summary is.
    start: Option<Waypoint>,
}

impl Fusion {
    /// A short loop is never looked at. Were this a constant, all of its bytes would be copied.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn start() -> Self {
        Self { due: 16, start: None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_due(&self, count: u64, way: Way) -> bool {
        matches!(way, Way::Reverse(_)) && count == self.due
    }

    /// Summarises the iterations so far, if that is worth it, and gives the new count. The tag is that of
    /// [`Back::iterate`]. `is_blank` says that whatever else the loop may write to is constant now.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fuse<S: Outside, Iterations, OnlyReads>(
        &mut self,
        count: u64,
        is_blank: bool,
        _: Tag<(S, Iterations, OnlyReads)>,
        way: Way,
    ) -> u64
    where
        Iterations: Copy + Fn(&mut Back, u64, S) -> S,
        OnlyReads: Copy + Fn() -> bool,
    {
        match way {
            Way::Reverse(cursor) if S::CARRIES_FLOAT && summon::<OnlyReads>()() && is_blank => {
                let (count, rest) = self.look::<S, Iterations>(count, cursor.take());
                cursor.restore(rest);
                count
            }
            _ => count,
        }
    }

    rare_function! {
        fn look<S: Outside, Iterations>(&mut self, count: u64, cursor: Cursor) -> (u64, Cursor)
        where
            Iterations: Copy + Fn(&mut Back, u64, S) -> S,
        {
            let (mut outside, mut seed) = (S::zeros(), 1.0);
            outside.each(&mut |adjoint| *adjoint = std::mem::take(&mut seed));
            let summary = RefCell::new((outside, count));
            let mut reverse = |back: &mut Back| {
                let (outside, earlier) = &mut *summary.borrow_mut();
                let seeded = std::mem::replace(outside, S::zeros());
                *outside = back.with_care(false, |back| summon::<Iterations>()(back, count & !SUMMARISED, seeded));
                *earlier = back.summary(outside);
                let mut is_finite = true;
                outside.each(&mut |adjoint| is_finite &= adjoint.is_finite());
                is_finite
            };
            let mut record = |slopes: &[f64]| {
                let (outside, earlier) = &mut *summary.borrow_mut();
                cursor.push(*earlier);
                outside.each(&mut |&mut slope| cursor.push(slope));
                cursor.push_each(slopes.len(), |i| slopes[i]);
                cursor.push(slopes.len() as u64);
            };
            (self.advance(count, &cursor, &mut reverse, &mut record), cursor)
        }
    }

    fn advance(
        &mut self,
        count: u64,
        cursor: &Cursor,
        reverse: &mut dyn FnMut(&mut Back) -> bool,
        record: &mut dyn FnMut(&[f64]),
    ) -> u64 {
        let (Some(now), iterations) = (Waypoint::here(cursor), count & !SUMMARISED) else { return count };
        let (count, next) = match self.start.and_then(|start| Some((start, start.fullness(&now)?))) {
            // The summary of no iterations is the identity.
            None => {
                self.start = Some(now);
                record(&[]);
                (SUMMARISED, 2 * iterations)
            }
            Some((_, ..1.0)) => (count, 2 * iterations),
            Some((start, fullness)) if start.cut_back(cursor, reverse, record) => {
                (SUMMARISED, (iterations as f64 / fullness) as u64 + 1)
            }
            // A slope that is not finite needs the true cotangent, which may be zero.
            Some(_) => (count, 0),
        };
        self.due = SUMMARISED | next;
        count
    }
}

impl Back<'_> {
    /// The reverse of a loop that may have been fused. `iterations` runs so many of them backwards, and `only_reads`
    /// says that no type lets the loop write through a variable that it seems only to read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn iterate<S: Outside, Iterations, OnlyReads>(
        &mut self,
        mut outside: S,
        _: Tag<(S, Iterations, OnlyReads)>,
        iterations: Iterations,
        _only_reads: OnlyReads,
    ) -> S
    where
        Iterations: Copy + Fn(&mut Back, u64, S) -> S,
    {
        let mut count = self.count();
        loop {
            outside = iterations(self, count & !SUMMARISED, outside);
            if count & SUMMARISED == 0 {
                return outside;
            }
            count = self.summary(&mut outside);
        }
    }

    /// Pops a summary, pulls the carried adjoint back through it, and gives the count of the iterations before it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn summary<S: Outside>(&mut self, outside: &mut S) -> u64 {
        let mut carried = None;
        outside.each(&mut |adjoint| _ = carried.get_or_insert_with(|| std::mem::take(adjoint)));
        let carried = carried.unwrap_or_default();
        self.call(|frame, len| pull_slopes(frame, len, carried));
        let mut slopes = self.pop_reals(S::FLOATS).iter().map(|&bytes| f64::from_ne_bytes(bytes));
        outside.each(&mut |adjoint| *adjoint += scale(carried, slopes.next().unwrap_or_default()));
        self.count()
    }
}

#[inline(never)]
fn pull_slopes(frame: &Frame, len: usize, carried: f64) -> ((), usize) {
    frame.resume(len, false, |back| {
        let ((_, cells), count) = (back.pop_slots(0), back.count() as usize);
        for (cell, &slope) in cells.run(1, count).iter().zip(back.pop_reals(count)) {
            // A summary's slopes are finite.
            let slope = f64::from_ne_bytes(slope);
            cell.set(cell.get() + if carried.is_finite() { carried * slope } else { scale(carried, slope) });
        }
    })
}

/// Gives a variable in registers the shadow that it had when the loop was first looked at.
///
/// Lending it gives it new slots, which a summary may drop while an earlier borrow can still read them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn rewind<T>(first: &mut Option<Shadow<T>>, variable: &Slot<T>) {
    variable.set(first.get_or_insert_with(|| variable.get()).duplicate());
}

/// `(&&tag).__if_data()` is the tag of a differentiable type, and otherwise that of a `&mut`. rustc cannot tell in
/// time what a closure implements.
pub trait OfData<T>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __if_data(self) -> Tag<T> {
        Tag
    }
}
impl<T: Differentiable> OfData<T> for &&Tag<T> {}

pub trait OfNoData: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __if_data(self) -> Tag<&'static mut ()> {
        Tag
    }
}
impl<T> OfNoData for &Tag<T> {}

/// `(&&slot).__lends_constant()` is whether a `&mut` leads to nothing that varies.
pub trait OfSizedReferent {
    fn __lends_constant(self) -> bool;
}

impl<T> OfSizedReferent for &&Slot<&mut T> {
    #[inline]
    fn __lends_constant(self) -> bool {
        referent(self.place()).is_blank(size_of::<T>())
    }
}

pub trait OfOtherReferent {
    fn __lends_constant(self) -> bool;
}

impl<T> OfOtherReferent for &Slot<T> {
    #[inline]
    fn __lends_constant(self) -> bool {
        self.get().is_zero()
    }
}
