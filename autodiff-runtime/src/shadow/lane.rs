//! Lanes: the consecutive slots that a heap slice of floats owns in reverse mode.
//!
//! A lane needs no shadow memory, and lets a reverse loop run over a plain slice of adjoints. It is
//! encoded as an address, so that the arithmetic on places is the same for lanes and for memory:
//! `slot * width`, with the width in the two low bits (real shadows are aligned to 4) and `FROZEN` on top.

use super::Shadow;
use super::word::{ADDRESS_BITS, Address};
use crate::tape::{copied, copy_lane, new_lane, overwrite};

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
        Self::address(new_lane(count) as usize, count, width, frozen)
    }

    /// The address of the lane of `count` slots from `slot` on.
    #[inline]
    pub(crate) fn address(slot: usize, count: usize, width: usize, frozen: bool) -> *mut u8 {
        assert!(slot + count < FROZEN / width, "too many varying values for this address space");
        let tag = if width == 8 { WIDE } else { NARROW } | if frozen { FROZEN } else { 0 };
        std::ptr::without_provenance_mut((slot * width) | tag)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of(address: Address) -> Option<Self> {
        Self::of_width(address, 8).or(Self::of_width(address, 4))
    }

    /// The lane that has floats of this size.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of_width(address: Address, width: usize) -> Option<Self> {
        let ((bits, tag), expected) = (address.bits(), if width == 8 { WIDE } else { NARROW });
        if tag != expected {
            return None;
        }
        Some(Self { slot: ((bits & !FROZEN) / width) as u32, width, frozen: bits & FROZEN != 0 })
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn load_float<T>(self) -> Shadow<T> {
        Shadow::from_slot(self.read(0))
    }

    /// Loads a float, or an array of them.
    pub(super) fn load<T>(self) -> Shadow<T> {
        (0..size_of::<T>() / self.width).fold(Shadow::zero(), |shadow, i| match self.width {
            8 => shadow.with_word(i, u64::from(self.read(i))),
            _ => shadow.with_word(i, self.read(i)),
        })
    }

    /// Stores a float, or an array of them.
    pub(super) fn store<T>(self, shadow: Shadow<T>) {
        for i in 0..size_of::<T>() / self.width {
            overwrite(
                self.slot + i as u32,
                if self.width == 8 { shadow.word::<u64>(i) as u32 } else { shadow.word(i) },
            );
        }
    }

    /// Follows a copy of `bytes` from another lane, which may overlap this one, or from constants.
    #[inline]
    pub(crate) fn copy_from(self, source: Option<Self>, bytes: usize) {
        copy_lane(self.slot as usize, source.map(|source| source.slot as usize), bytes / self.width);
    }
}
