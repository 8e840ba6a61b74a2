//! Cursors, which find the shadow of each item that an iterator of the user's own type yields.

use crate::shadow::place::Access;
use crate::shadow::{Dual, Place, Shadow, Slot};
use std::ops::Range;

/// The end that an item was taken from, and how many items were skipped to reach it.
#[derive(Clone, Copy)]
pub enum Advance {
    Front(usize),
    Back(usize),
}

impl Advance {
    /// The position of the item, among the `remaining` ones, which it then leaves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_from(self, remaining: &mut Range<usize>) -> usize {
        let position = match self {
            Self::Front(skipped) => remaining.nth(skipped),
            Self::Back(skipped) => remaining.nth_back(skipped),
        };
        position.expect("an iterator is no longer than its collection")
    }
}

/// Follows an `I` as it runs.
pub trait Cursor<I: Iterator>: Clone {
    /// It has no [`Self::shadow`], and makes each item itself.
    const GENERATES: bool = false;

    /// The shadow of `item`, which `iterator` has just yielded.
    fn shadow(&mut self, iterator: &I, item: &I::Item, advance: Advance) -> Shadow<I::Item>;

    /// Whether std reaches the items of the user's iterator by position, and so knows where a `zip` of it ends.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_indexed(&self, _iterator: &I) -> bool {
        false
    }

    /// Takes an item, as `plain` does.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(
        &mut self,
        iterator: &mut I,
        advance: Advance,
        plain: impl FnOnce(&mut I) -> Option<I::Item>,
    ) -> Option<Dual<I::Item>> {
        let value = plain(iterator)?;
        Some(Dual { shadow: self.shadow(iterator, &value, advance), value })
    }
}

/// The cursor of an iterator whose items are all constants.
#[derive(Clone, Copy)]
pub struct Constants;

impl<I: Iterator> Cursor<I> for Constants {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow(&mut self, _: &I, _: &I::Item, _: Advance) -> Shadow<I::Item> {
        Shadow::zero()
    }

    /// std does not tell. Those that it indexes know their length, and are larger than a `&mut` to another.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_indexed(&self, iterator: &I) -> bool {
        let (least, most) = iterator.size_hint();
        most == Some(least) && size_of::<I>() > size_of::<usize>()
    }
}

/// The cursor of a `&mut` to an iterator.
#[derive(Clone)]
pub struct Through<C>(pub(super) C);

impl<'a, I: Iterator, C: Cursor<I>> Cursor<&'a mut I> for Through<C> {
    const GENERATES: bool = C::GENERATES;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(
        &mut self,
        iterator: &mut &'a mut I,
        advance: Advance,
        plain: impl FnOnce(&mut &'a mut I) -> Option<I::Item>,
    ) -> Option<Dual<I::Item>> {
        if const { C::GENERATES } {
            return self.0.take(iterator, advance, I::next);
        }
        let value = plain(iterator)?;
        Some(Dual { shadow: self.shadow(iterator, &value, advance), value })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow(&mut self, iterator: &&mut I, item: &I::Item, advance: Advance) -> Shadow<I::Item> {
        self.0.shadow(iterator, item, advance)
    }
}

/// The cursor of an iterator that moves the elements out of a block, in order.
pub struct Moved<T> {
    block: Place<[T]>,
    remaining: Range<usize>,
}

impl<T> Moved<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(block: Place<[T]>, len: usize) -> Self {
        // Nothing writes to it again, so the floats of a lane need no copies.
        Self { block: block.with_access(Access::Peek), remaining: 0..len }
    }
}

impl<T> Clone for Moved<T> {
    fn clone(&self) -> Self {
        expect_shareable::<T>(self.block.is_null());
        Self { block: self.block, remaining: self.remaining.clone() }
    }
}

impl<I: Iterator> Cursor<I> for Moved<I::Item> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow(&mut self, _: &I, _: &I::Item, advance: Advance) -> Shadow<I::Item> {
        self.block.element(advance.take_from(&mut self.remaining)).load()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_indexed(&self, _: &I) -> bool {
        true
    }
}

/// As [`Moved`], for an array, whose shadow moves with the iterator.
pub struct Inline<T, const N: usize> {
    elements: Slot<[T; N]>,
    remaining: Range<usize>,
}

impl<T, const N: usize> Inline<T, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(elements: Shadow<[T; N]>) -> Self {
        Self { elements: Slot::new(elements), remaining: 0..N }
    }
}

impl<T, const N: usize> Clone for Inline<T, N> {
    fn clone(&self) -> Self {
        expect_shareable::<T>(self.elements.get().is_zero());
        Self { elements: Slot::new(self.elements.get()), remaining: self.remaining.clone() }
    }
}

impl<I: Iterator, const N: usize> Cursor<I> for Inline<I::Item, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow(&mut self, _: &I, _: &I::Item, advance: Advance) -> Shadow<I::Item> {
        self.elements.place().unsize().element(advance.take_from(&mut self.remaining)).load()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_indexed(&self, _: &I) -> bool {
        true
    }
}

/// The cursor of an iterator with one item at most.
pub struct Only<T>(pub(super) Shadow<T>);

impl<T> Clone for Only<T> {
    fn clone(&self) -> Self {
        expect_shareable::<T>(self.0.is_zero());
        Self(self.0.duplicate())
    }
}

impl<I: Iterator> Cursor<I> for Only<I::Item> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow(&mut self, _: &I, _: &I::Item, _: Advance) -> Shadow<I::Item> {
        self.0.duplicate()
    }
}

/// A clone of an iterator clones the items that it owns, and two heap values must not share one shadow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn expect_shareable<T>(is_constant: bool) {
    assert!(
        is_constant || !std::mem::needs_drop::<T>(),
        "a derivative cannot follow `clone` or `cycle` of an iterator that owns varying `{}` items. \
         Iterate by reference and add `.cloned()`",
        std::any::type_name::<T>()
    );
}
