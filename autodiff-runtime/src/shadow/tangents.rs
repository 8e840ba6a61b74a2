//! Forward mode: the tangents of a sequence of floats, which are a sequence like it.

use super::tag::{Primitive, is_float, same_type};
use super::{Dual, Place, Shadow, arena};
use crate::tape::with_tape;
use std::cell::Cell;

/// The shadow of a sequence of floats.
#[derive(Clone, Copy)]
pub(crate) struct Tangents {
    start: *mut u8,
    len: usize,
    is_narrow: bool,
}

/// An enum's shadow packs its fields, so a tangent there may lie at any address.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned<F>(F);

impl Tangents {
    pub(crate) const NONE: Self =
        Self { start: std::ptr::dangling_mut::<f64>().cast(), len: 0, is_narrow: false };

    /// Those at `place`, or zeros if it is constant, so that no loop tests for that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of<T>(place: Place<[T]>, len: usize) -> Self {
        assert!(is_float::<T>());
        let start = if place.is_null() { zeros(len * size_of::<T>()) } else { place.range(0..len).address() };
        Self { start, len, is_narrow: same_type::<T, f32>() }
    }

    /// Those of a paired run, which must stay where they are until the kernel ends.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn at(all: *mut [f64]) -> Self {
        Self { start: all.cast(), len: all.len(), is_narrow: false }
    }

    /// So many of those, from `first` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn run(self, first: usize, len: usize) -> Self {
        assert!(!self.is_narrow && first + len <= self.len);
        Self { start: self.start.wrapping_add(first * size_of::<f64>()), len, ..self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn zeros(len: usize) -> Self {
        Self::of::<f64>(Place::null(), len)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn as_wide(&self) -> &[f64] {
        assert!(!self.is_narrow);
        // SAFETY: as in `cell`. The kernel writes none of them while it copies a run.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.len) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cell<F: Primitive>(&self, index: isize) -> &Cell<Unaligned<F>> {
        // SAFETY: `of` found `len` floats of this width, in memory that outlives the kernel and that nothing
        // else borrows.
        &(unsafe { std::slice::from_raw_parts(self.start.cast(), self.len) })[index as usize]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn get(&self, index: isize) -> f64 {
        if self.is_narrow { self.cell::<f32>(index).get().0.into() } else { self.cell(index).get().0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn set(&self, index: isize, tangent: f64) {
        // Adding zero turns -0.0, whose bits would look varying, into 0.0.
        if self.is_narrow {
            self.cell(index).set(Unaligned(tangent as f32 + 0.0))
        } else {
            self.cell(index).set(Unaligned(tangent + 0.0))
        }
    }
}

/// At least this many zero bytes, which are only ever read.
#[inline]
fn zeros(bytes: usize) -> *mut u8 {
    with_tape(|tape| match tape.zeros.get() {
        Some((start, known)) if known >= bytes => start,
        known => {
            let bytes = bytes.max(known.map_or(0, |(_, known)| 2 * known));
            let start = arena::allocate(bytes);
            tape.zeros.set(Some((start, bytes)));
            start
        }
    })
}

/// `scale` without a branch, so that loops vectorise.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn masked(tangent: f64, partial: f64) -> f64 {
    (if partial == 0.0 { 0.0 } else { tangent }) * (if tangent == 0.0 { 0.0 } else { partial })
}

/// A `Vec` of floats, with these tangents.
#[inline]
pub fn collected_with<T>(value: T, tangents: &[f64]) -> Dual<T> {
    #[inline]
    fn shadow<F, T>(tangents: &[f64]) -> Shadow<T> {
        let block = Place::<[F]>::block(tangents.len());
        store(block, tangents);
        Shadow::zero().with_word(0, block.address()).with_word(1, tangents.len() * size_of::<F>())
    }
    let shadow =
        if same_type::<T, Vec<f64>>() { shadow::<f64, T>(tangents) } else { shadow::<f32, T>(tangents) };
    Dual { value, shadow }
}

/// Gives the floats at `place` these tangents.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn store<F>(place: Place<[F]>, tangents: &[f64]) {
    assert!(!place.is_null() || tangents.is_empty(), "a constant has no room for tangents");
    let stored = Tangents::of(place, tangents.len());
    for (index, &tangent) in tangents.iter().enumerate() {
        stored.set(index as isize, tangent);
    }
}
