//! The adaptors that run code on each item.
//!
//! std's own take closures, whose types cannot be named. These take a named [`Stage`], so that a rule's
//! result is `Clone`, double-ended or of exact size whenever std's would be.

/// What an adaptor does to an item `A`.
pub trait Stage<A> {
    type Output;
    /// Whether it may be left out for the items that are skipped.
    const IS_PURE: bool = false;
    fn apply(&mut self, item: A) -> Self::Output;
}

/// As [`std::iter::Map`].
#[derive(Clone)]
pub struct Map<I, S>(pub(super) I, pub(super) S);

impl<I: Iterator, S: Stage<I::Item>> Iterator for Map<I, S> {
    type Item = S::Output;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<S::Output> {
        Some(self.1.apply(self.0.next()?))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nth(&mut self, n: usize) -> Option<S::Output> {
        if S::IS_PURE {
            return Some(self.1.apply(self.0.nth(n)?));
        }
        (0..n).try_for_each(|_| self.next().map(drop))?;
        self.next()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<I: DoubleEndedIterator, S: Stage<I::Item>> DoubleEndedIterator for Map<I, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_back(&mut self) -> Option<S::Output> {
        Some(self.1.apply(self.0.next_back()?))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nth_back(&mut self, n: usize) -> Option<S::Output> {
        if S::IS_PURE {
            return Some(self.1.apply(self.0.nth_back(n)?));
        }
        (0..n).try_for_each(|_| self.next_back().map(drop))?;
        self.next_back()
    }
}

impl<I: ExactSizeIterator, S: Stage<I::Item>> ExactSizeIterator for Map<I, S> {}

/// As [`std::iter::FilterMap`].
#[derive(Clone)]
pub struct FilterMap<I, S>(pub(super) I, pub(super) S);

impl<I: Iterator, S: Stage<I::Item, Output = Option<B>>, B> Iterator for FilterMap<I, S> {
    type Item = B;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<B> {
        loop {
            if let Some(output) = self.1.apply(self.0.next()?) {
                return Some(output);
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.0.size_hint().1)
    }
}

impl<I: DoubleEndedIterator, S: Stage<I::Item, Output = Option<B>>, B> DoubleEndedIterator
    for FilterMap<I, S>
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_back(&mut self) -> Option<B> {
        self.0.by_ref().rev().find_map(|item| self.1.apply(item))
    }
}

/// As [`std::iter::MapWhile`].
#[derive(Clone)]
pub struct MapWhile<I, S>(pub(super) I, pub(super) S);

impl<I: Iterator, S: Stage<I::Item, Output = Option<B>>, B> Iterator for MapWhile<I, S> {
    type Item = B;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<B> {
        self.1.apply(self.0.next()?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.0.size_hint().1)
    }
}

/// As `first.take(most).zip(second)`. The optimiser does not inline std's once a closure has been inlined into it.
#[derive(Clone)]
pub struct Zip<A, B> {
    pub(super) first: A,
    pub(super) second: B,
    pub(super) most: usize,
}

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Self::Item> {
        self.most = self.most.checked_sub(1)?;
        Some((self.first.next()?, self.second.next()?))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let ((first, first_most), (second, second_most)) = (self.first.size_hint(), self.second.size_hint());
        let most = first_most.unwrap_or(usize::MAX).min(second_most.unwrap_or(usize::MAX));
        (first.min(second).min(self.most), Some(most.min(self.most)))
    }
}

impl<A, B> DoubleEndedIterator for Zip<A, B>
where
    A: DoubleEndedIterator + ExactSizeIterator,
    B: DoubleEndedIterator + ExactSizeIterator,
{
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let len = self.len();
        let last = self.first.by_ref().take(self.most).zip(self.second.by_ref()).next_back();
        self.most = len.saturating_sub(1);
        last
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zip<A, B> {}
