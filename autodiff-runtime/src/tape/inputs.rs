//! The values of the operator's shared arguments, which kernels read in reverse without saving them.
//!
//! They are copied, so that a pullback borrows nothing: a short slice at once, and a long one only if a
//! kernel comes to need it.

use std::ops::Range;

const LONG: usize = 1 << 14;

#[derive(Default)]
pub(crate) struct Inputs {
    /// Indexed by slot. It is never cleared, and what is not an input's value is never read.
    pub(super) values: Vec<f64>,
    pending: Vec<Pending>,
}

/// A long slice that has not been copied.
struct Pending {
    slots: Range<usize>,
    start: *const u8,
    copy: unsafe fn(*const u8, &mut [f64]),
}

impl Inputs {
    pub(super) fn add<F: Copy + Into<f64>>(&mut self, first_slot: usize, values: &[F]) {
        let slots = first_slot..first_slot + values.len();
        if values.len() < LONG {
            widen(values, self.room(slots));
        } else {
            self.pending.push(Pending { slots, start: values.as_ptr().cast(), copy: copy::<F> });
        }
    }

    /// Copies the input that has this slot, if that is still to do.
    #[inline]
    pub(crate) fn need(&mut self, slot: usize) {
        if let Some(position) = self.pending.iter().position(|input| input.slots.contains(&slot)) {
            let Pending { slots, start, copy } = self.pending.swap_remove(position);
            // SAFETY: the slice was reached through a shared reference that the operator was given. That
            // borrow lasts for the whole call of the derivative, which is the only time that kernels run.
            unsafe { copy(start, self.room(slots)) }
        }
    }

    /// Copies them all, for kernels on other threads.
    #[cfg(feature = "rayon")]
    pub(super) fn need_all(&mut self) {
        while let Some(input) = self.pending.last() {
            self.need(input.slots.start);
        }
    }

    pub(super) fn clear(&mut self) {
        self.pending.clear();
    }

    fn room(&mut self, slots: Range<usize>) -> &mut [f64] {
        self.values.resize(self.values.len().max(slots.end), 0.0);
        &mut self.values[slots]
    }
}

/// # Safety
///
/// `start` points to `target.len()` live values of `F`.
unsafe fn copy<F: Copy + Into<f64>>(start: *const u8, target: &mut [f64]) {
    // SAFETY: the caller's promise.
    widen(unsafe { std::slice::from_raw_parts(start.cast::<F>(), target.len()) }, target);
}

fn widen<F: Copy + Into<f64>>(values: &[F], target: &mut [f64]) {
    target.iter_mut().zip(values).for_each(|(target, &value)| *target = value.into());
}
