//! The shadow of a `VecDeque`: one contiguous window, wherever the primal wraps around, that slides in a
//! larger block.

use super::place::{Holding, Place, has_shadow};
use super::storage::Shadow;
use std::collections::VecDeque;

/// After a slice pointer to the window come the bytes that the block has on each side of it.
const BEFORE: usize = 2;
const AFTER: usize = 3;

impl<T> Place<VecDeque<T>> {
    /// The place of the elements, from front to back.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn window(self) -> Place<[T]> {
        if has_shadow::<T>() { self.referent(Holding::Owned) } else { Place::discard() }
    }

    /// The window, made if `deque` is constant and about to be written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open(self, deque: &VecDeque<T>) -> Place<[T]> {
        self.window().materialise_bytes(deque.len() * size_of::<T>())
    }

    /// Follows a gain or loss at each end of `len` elements, in amortised O(1) for each one gained, and
    /// returns the window. The caller must store the shadows of those gained.
    #[inline]
    pub fn slide(self, len: usize, front: isize, back: isize) -> Place<[T]> {
        if !has_shadow::<T>() {
            return Place::discard();
        }
        let this = self.materialise_bytes(size_of::<VecDeque<T>>());
        if this.is_null() {
            return Place::at(this.address, 0, this.access);
        }
        let size = size_of::<T>().cast_signed();
        let room = |bytes: usize, gain: isize| bytes.checked_add_signed(-gain * size);
        let (mut window, shadow) = (this.window(), this.load());
        let mut rooms = room(shadow.word(BEFORE), front).zip(room(shadow.word(AFTER), back));
        if window.is_null() || rooms.is_none() {
            let margin = len.max(front.unsigned_abs()).max(back.unsigned_abs());
            let centred = Place::block(len + 2 * margin).range(margin..margin + len);
            if !window.is_null() {
                centred.copy_from(window, len);
            }
            let margin = margin * size_of::<T>();
            (window, rooms) = (centred, room(margin, front).zip(room(margin, back)));
        }
        let (before, after) = rooms.expect("the margins cover any gain");
        window.address = window.address.offset((-front * size).cast_unsigned());
        window.extent = window.extent.wrapping_add_signed((front + back) * size);
        this.store(window.into_deque().with_word(BEFORE, before).with_word(AFTER, after));
        window
    }
}

impl<T> Place<[T]> {
    /// The shadow of a `VecDeque` whose window this is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_deque(self) -> Shadow<VecDeque<T>> {
        let extent = if self.is_null() { 0 } else { self.extent };
        Shadow::zero().with_word(0, self.address()).with_word(1, extent)
    }
}
