//! What a kernel's reverse loop reads.

use crate::tape::Memory;
use crate::tape::records::{Back, Frame, Record, Row};
use std::ops::Deref;

/// An [`Array`](super::Array), as the reverse loop sees it.
#[derive(Clone, Copy)]
pub struct Slots(usize);

impl Slots {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_frozen(self) -> bool {
        self.0 % 2 == 1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slot(self, index: isize) -> usize {
        (self.0 / 2).wrapping_add_signed(index)
    }
}

/// It pops what a [`Recorder`](super::recorder::Recorder) pushed. It stays in registers, whatever the loops write.
pub struct Playback<'s> {
    back: Back<'s>,
    memory: Memory<'s>,
}

impl<'s> Deref for Playback<'s> {
    type Target = Memory<'s>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self) -> &Memory<'s> {
        &self.memory
    }
}

impl<'s> Playback<'s> {
    /// Starts from this length of the stack. It gives the first output slot too, and the slots of the inputs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn start<const I: usize>(frame: &'s Frame<'s>, len: usize) -> (Self, usize, [usize; I]) {
        let mut back = frame.back(len, false);
        let first_output = back.pop_slot().0 as usize;
        let mut this = Self { back, memory: frame.memory };
        let inputs = this.words();
        (this, first_output, inputs)
    }

    /// The length of the stack that is left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(self) -> usize {
        self.back.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn words<const W: usize>(&mut self) -> [usize; W] {
        let words: [u64; W] = self.back.pop();
        std::array::from_fn(|i| words[i] as usize)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn word(&mut self) -> usize {
        self.words::<1>()[0]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn arrays<const A: usize>(&mut self) -> [Slots; A] {
        self.words().map(Slots)
    }

    /// Pops what `save` pushed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn restore<const R: usize, const W: usize>(&mut self) -> ([f64; R], [isize; W]) {
        self.rows(1)(0)
    }

    /// Pops what so many calls of `save` pushed, and finds that of each by its position.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rows<const R: usize, const W: usize>(
        &mut self,
        count: usize,
    ) -> impl Fn(usize) -> ([f64; R], [isize; W]) + use<'s, R, W> {
        self.rows_of(count)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn rows_of<T: Record, const W: usize>(
        &mut self,
        count: usize,
    ) -> impl Fn(usize) -> (T, [isize; W]) + use<'s, T, W> {
        let rows = self.back.pop_rows(count);
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |position| {
            let Row::<T, W> { reals, words } = rows[position];
            (reals, std::array::from_fn(|i| words[i] as isize))
        }
    }

    /// Pops what `hold` pushed, and returns the values.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn held_values(&mut self, array: Slots, first: isize, count: usize) -> &'s [f64] {
        if array.is_frozen() {
            return &self.memory.inputs[array.slot(first)..][..count];
        }
        &self.memory.held[self.word()..][..count]
    }
}

/// Runs a kernel's reverse with the widest vectors that repay it. Its results are the same, since no sum is reordered.
///
/// x86-64 promises only two floats to a vector. The rare processor that lacks four takes the careful loop, so that no
/// loop is compiled twice.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn vectorised(
    frame: &Frame,
    len: usize,
    is_careful: bool,
    run: impl Fn(&Frame, usize, bool) -> usize,
) -> usize {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2")]
        fn wide(frame: &Frame, len: usize, run: impl Fn(&Frame, usize, bool) -> usize) -> usize {
            run(frame, len, false)
        }
        #[inline(never)]
        fn narrow(frame: &Frame, len: usize, run: impl Fn(&Frame, usize, bool) -> usize) -> usize {
            run(frame, len, true)
        }
        match !is_careful && is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has the feature.
            true => unsafe { wide(frame, len, run) },
            false => narrow(frame, len, run),
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    run(frame, len, is_careful)
}
