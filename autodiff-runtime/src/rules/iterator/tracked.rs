//! The type that a varying iterator has in a derivative.

use super::cursor::{Advance, Cursor};
use super::source::Source;
use crate::shadow::{Dual, Shadow};

/// An iterator of duals.
pub trait DualIterator: Iterator<Item = Dual<Self::Primal>> {
    type Primal;
}

impl<I: Iterator<Item = Dual<T>>, T> DualIterator for I {
    type Primal = T;
}

/// An iterator of duals as an iterator of their primals, which keeps the last shadow for its cursor.
pub struct Tracked<I: DualIterator> {
    pub(super) duals: I,
    last: Shadow<I::Primal>,
    /// See [`Cursor::is_indexed`].
    is_indexed: bool,
}

/// The first word of a [`Tracked`]'s shadow, so that checks at run time see that it varies.
const VARIES: usize = 8;

/// An iterator of duals, as the result of a rule.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn track<I: DualIterator>(duals: I) -> Dual<Tracked<I>> {
    track_indexed(duals, false)
}

/// [`track`], for an adaptor through which std may index.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn track_indexed<I: DualIterator>(duals: I, is_indexed: bool) -> Dual<Tracked<I>> {
    let value = Tracked { duals, last: Shadow::zero(), is_indexed };
    Dual { value, shadow: Shadow::zero().with_word(0, VARIES) }
}

impl<I: DualIterator> Tracked<I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep(&mut self, item: Dual<I::Primal>) -> Option<I::Primal> {
        self.last = item.shadow;
        Some(item.value)
    }
}

impl<I: DualIterator> Iterator for Tracked<I> {
    type Item = I::Primal;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<I::Primal> {
        let item = self.duals.next()?;
        self.keep(item)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nth(&mut self, n: usize) -> Option<I::Primal> {
        let item = self.duals.nth(n)?;
        self.keep(item)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.duals.size_hint()
    }
}

impl<I: DualIterator + DoubleEndedIterator> DoubleEndedIterator for Tracked<I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_back(&mut self) -> Option<I::Primal> {
        let item = self.duals.next_back()?;
        self.keep(item)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nth_back(&mut self, n: usize) -> Option<I::Primal> {
        let item = self.duals.nth_back(n)?;
        self.keep(item)
    }
}

impl<I: DualIterator + ExactSizeIterator> ExactSizeIterator for Tracked<I> {}

impl<I: DualIterator + Clone> Clone for Tracked<I> {
    #[inline]
    fn clone(&self) -> Self {
        Self { duals: self.duals.clone(), last: Shadow::zero(), is_indexed: self.is_indexed }
    }
}

/// The cursor of a [`Tracked`], which is constant once it has been through `without_derivative`.
#[derive(Clone, Copy)]
pub struct Kept {
    varies: bool,
}

impl<I: DualIterator> Cursor<Tracked<I>> for Kept {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow(&mut self, iterator: &Tracked<I>, _: &I::Primal, _: Advance) -> Shadow<I::Primal> {
        if self.varies { iterator.last.duplicate() } else { Shadow::zero() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_indexed(&self, iterator: &Tracked<I>) -> bool {
        iterator.is_indexed
    }
}

impl<I: DualIterator> Source for Tracked<I> {
    type Cursor = Kept;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cursor(shadow: Shadow<Self>) -> Kept {
        Kept { varies: shadow.word::<usize>(0) != 0 }
    }
}

impl<I: DualIterator> Dual<&mut Tracked<I>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn varies(&self) -> bool {
        <Tracked<I> as Source>::cursor(self.place().load()).varies
    }
}
