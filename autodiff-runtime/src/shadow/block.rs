//! Shadows of slices, and of the buffers of `Vec`s.

use super::Lane;
use super::place::{Access, Holding, Place, has_shadow};
use super::storage::Shadow;
use super::word::Address;
use crate::real::rarely;
use std::ops::Range;

impl<T> Place<[T]> {
    /// A new block of `len` constants.
    #[inline]
    pub fn block(len: usize) -> Self {
        if has_shadow::<T>() {
            Self::allocate_bytes(len * size_of::<T>(), Access::Write)
        } else {
            Self::discard()
        }
    }

    /// The number of elements, which a null place does not know.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn known_len(self) -> Option<usize> {
        (has_shadow::<T>() && !self.is_null()).then(|| self.extent / size_of::<T>())
    }

    /// The slots that these elements own, if they are floats on the heap in reverse mode.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn lane(self) -> Option<Lane> {
        Lane::of(self.address)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn element(self, index: usize) -> Place<T> {
        if !has_shadow::<T>() {
            return Place::discard();
        }
        let start = index * size_of::<T>();
        self.part(start < self.extent, start, size_of::<T>())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn range(self, range: Range<usize>) -> Self {
        if !has_shadow::<T>() {
            return Self::discard();
        } else if range.is_empty() {
            return self.offset(self.extent.min(range.start * size_of::<T>()), 0);
        }
        let (start, extent) = (range.start * size_of::<T>(), range.len() * size_of::<T>());
        self.part(start < self.extent && extent <= self.extent - start, start, extent)
    }

    /// A part that is not empty. A null block has no extent, so one test finds both that and a part out of bounds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<U: ?Sized>(self, is_inside: bool, start: usize, extent: usize) -> Place<U> {
        if is_inside {
            return Place::at(self.address.offset_within(start), extent, self.access);
        }
        rarely();
        assert!(self.is_null(), "a slice is longer than its shadow");
        Place::at(Address::NULL, 0, self.access)
    }

    /// The same elements as an array, if there are `N` of them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn as_array<const N: usize>(self) -> Place<[T; N]> {
        self.range(0..N).cast()
    }

    /// Follows a bitwise copy of `len` elements from the start of `source`. The two may overlap.
    #[track_caller]
    pub fn copy_from(self, source: Self, len: usize) {
        let (target, source) = (self.range(0..len), source.range(0..len));
        if !has_shadow::<T>() || (target.is_null() && source.is_null()) {
            return;
        }
        match (target.lane(), source.lane()) {
            (Some(to), from) if from.is_some() || source.is_null() => to.copy_from(from, target.extent),
            (None, None) if !target.is_null() && !source.is_null() => {
                // SAFETY: `range` checked that both blocks are this long.
                unsafe { target.address().copy_from(source.address(), target.extent) }
            }
            _ => (0..len).for_each(|i| target.element(i).store(source.element(i).load())),
        }
    }

    /// Gives each of `len` elements a bitwise copy of one shadow.
    #[track_caller]
    pub fn fill(self, shadow: &Shadow<T>, len: usize) {
        match shadow.is_zero() {
            true => self.copy_from(Self::null(), len),
            false => (0..len).for_each(|i| self.element(i).store(shadow.duplicate())),
        }
    }

    /// The shadow of a `Vec` whose buffer this is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_vec(self) -> Shadow<Vec<T>> {
        self.pointer()
    }
}

/// These test the address once, so that their loops unroll and vectorise.
#[cfg(any(feature = "glam", feature = "nalgebra", feature = "ndarray"))]
impl<F> Place<[F]> {
    #[inline]
    fn memory_of(self, len: usize) -> Option<*mut u8> {
        self.address.memory().filter(|_| size_of::<F>() != 0 && len * size_of::<F>() <= self.extent)
    }

    /// Shows `visit` the shadow of each of `len` floats, which is used before they can be written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek_each(self, len: usize, mut visit: impl FnMut(usize, Shadow<F>)) {
        let Some(memory) = self.memory_of(len) else {
            for i in 0..len {
                visit(i, self.peek(i));
            }
            return;
        };
        for i in 0..len {
            // SAFETY: this place is the live shadow of at least `len` elements.
            visit(i, unsafe { Shadow::read(memory.add(i * size_of::<F>())) });
        }
    }

    /// Follows an assignment to each of `len` floats.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn store_each(self, len: usize, shadow: impl Fn(usize) -> Shadow<F>) {
        let Some(memory) = self.memory_of(len) else { return self.store_slowly(len, &shadow) };
        for i in 0..len {
            let (shadow, size) = (shadow(i), size_of::<F>());
            // SAFETY: as in `peek_each`.
            unsafe { memory.add(i * size).copy_from_nonoverlapping((&raw const shadow).cast(), size) };
        }
    }

    #[inline(never)]
    fn peek(self, index: usize) -> Shadow<F> {
        self.element(index).with_access(Access::Peek).load()
    }

    #[inline(never)]
    #[track_caller]
    fn store_slowly(self, len: usize, shadow: &dyn Fn(usize) -> Shadow<F>) {
        for i in 0..len {
            self.element(i).store(shadow(i));
        }
    }
}

impl<T> Place<T> {
    /// This place as a slice of one element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn as_slice(self) -> Place<[T]> {
        self.materialise_bytes(size_of::<T>()).offset(0, size_of::<T>())
    }
}

impl<T, const N: usize> Place<[T; N]> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unsize(self) -> Place<[T]> {
        self.as_slice().cast()
    }
}

/// A `Vec`'s shadow is a slice pointer, then the bytes that its buffer has room for beyond that.
pub(super) const SPARE: usize = 2;

impl<T> Place<Vec<T>> {
    /// The place of the elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn buffer(self) -> Place<[T]> {
        if has_shadow::<T>() { self.referent(Holding::Owned) } else { Place::discard() }
    }

    /// The place of one more element after `len`, if the buffer has room for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn extended(self, len: usize) -> Option<Place<T>> {
        let shadow = self.read();
        let (extent, spare) =
            (shadow.word::<usize>(1), shadow.word::<usize>(SPARE).checked_sub(size_of::<T>())?);
        (has_shadow::<T>() && extent == len * size_of::<T>()).then_some(())?;
        self.write(shadow.with_word(1, extent + size_of::<T>()).with_word(SPARE, spare));
        Some(self.buffer().element(len))
    }

    /// Follows a change of length, in amortised O(1) for each element gained, and returns the buffer.
    ///
    /// The first `min(old, new)` elements are kept. The caller must store the shadow of every other one.
    #[inline]
    pub fn resize(self, old: usize, new: usize) -> Place<[T]> {
        if !has_shadow::<T>() {
            return Place::discard();
        }
        let this = self.materialise_bytes(size_of::<Vec<T>>());
        if this.is_null() {
            return Place::at(this.address, 0, this.access);
        }
        let (mut buffer, spare) = (this.buffer(), this.load().word::<usize>(SPARE));
        let (mut room, extent) = (buffer.extent + spare, new * size_of::<T>());
        if buffer.is_null() || room < extent {
            let grown = Place::block(new.max(2 * old));
            if !buffer.is_null() {
                grown.copy_from(buffer, old);
                buffer.address.memory().into_iter().for_each(|memory| super::arena::release(memory, room));
            }
            (buffer, room) = (grown, grown.extent);
        }
        buffer.extent = extent;
        this.store(buffer.into_vec().with_word(SPARE, room - extent));
        buffer
    }
}
