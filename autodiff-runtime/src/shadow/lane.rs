//! Lanes: the consecutive slots that a heap slice of floats owns in reverse mode.
//!
//! A lane needs no shadow memory, and lets a reverse loop run over a plain slice of adjoints. It is
//! encoded as an address, so that the arithmetic on places is the same for lanes and for memory:
//! `slot * width`, with the width in the two low bits (real shadows are aligned to 4) and `FROZEN` on top.

use super::Shadow;
use super::word::ADDRESS_BITS;
use crate::tape::{copy, copy_lane, new_slots};

const WIDE: usize = 1;
const NARROW: usize = 2;
const FROZEN: usize = 1 << (ADDRESS_BITS - 1);

#[derive(Clone, Copy)]
pub(crate) struct Lane {
    pub(crate) slot: u32,
    /// The size of one float.
    width: usize,
    /// It belongs to a shared argument of the operator: it is never written, and the log holds its values.
    pub(crate) frozen: bool,
}

impl Lane {
    /// The address of a new lane for `bytes` of floats, each `width` bytes wide.
    #[inline]
    pub(crate) fn allocate(bytes: usize, width: usize, frozen: bool) -> *mut u8 {
        let count = bytes / width;
        Self::address(new_slots(count) as usize, count, width, frozen)
    }

    /// The address of the lane of `count` slots from `slot` on.
    #[inline]
    pub(crate) fn address(slot: usize, count: usize, width: usize, frozen: bool) -> *mut u8 {
        assert!(slot + count < FROZEN / width, "too many varying values for this address space");
        let tag = if width == 8 { WIDE } else { NARROW } | if frozen { FROZEN } else { 0 };
        std::ptr::without_provenance_mut((slot * width) | tag)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of(address: *mut u8) -> Option<Self> {
        let (bits, frozen) = (address.addr() & !FROZEN, address.addr() & FROZEN != 0);
        match bits & (WIDE | NARROW) {
            0 => None,
            WIDE => Some(Self { slot: (bits / 8) as u32, width: 8, frozen }),
            _ => Some(Self { slot: (bits / 4) as u32, width: 4, frozen }),
        }
    }

    /// The same lane. If its floats are used before it can be written, they need no copies.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn peeked(self, is_peeked: bool) -> Self {
        Self { frozen: self.frozen || is_peeked, ..self }
    }

    /// The slot of a copy of the `index`th float. The lane's own may be overwritten while the copy lives.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(self, index: usize) -> u32 {
        let slot = self.slot + index as u32;
        if self.frozen { slot } else { copied(slot) }
    }

    #[inline(never)]
    fn write(self, index: usize, source: u32) {
        copy(self.slot + index as u32, source);
    }

    /// Loads a float, or an array of them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn load<T>(self) -> Shadow<T> {
        if const { size_of::<T>() <= 8 } && size_of::<T>() == self.width {
            return Shadow::from_slot(self.read(0));
        }
        self.load_array().0
    }

    /// The tuple keeps the caller's shadow in registers, as its address is not passed.
    #[cold]
    #[inline(never)]
    fn load_array<T>(self) -> (Shadow<T>,) {
        ((0..size_of::<T>() / self.width).fold(Shadow::zero(), |shadow, i| match self.width {
            8 => shadow.with_word(i, u64::from(self.read(i))),
            _ => shadow.with_word(i, self.read(i)),
        }),)
    }

    /// Stores a float, or an array of them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn store<T>(self, shadow: Shadow<T>) {
        match const { size_of::<T>() <= 8 } && size_of::<T>() == self.width {
            true => self.write(0, shadow.slot()),
            false => self.store_array((shadow,)),
        }
    }

    #[cold]
    #[inline(never)]
    fn store_array<T>(self, (shadow,): (Shadow<T>,)) {
        for i in 0..size_of::<T>() / self.width {
            self.write(i, if self.width == 8 { shadow.word::<u64>(i) as u32 } else { shadow.word(i) });
        }
    }

    /// Follows a copy of `bytes` from another lane, which may overlap this one, or from constants.
    #[inline]
    pub(crate) fn copy_from(self, source: Option<Self>, bytes: usize) {
        copy_lane(self.slot as usize, source.map(|source| source.slot as usize), bytes / self.width);
    }
}

/// A new slot, which holds a copy of this one. It would otherwise be inlined into every load, of a lane or not.
#[inline(never)]
fn copied(slot: u32) -> u32 {
    let target = new_slots(1);
    copy(target, slot);
    target
}
