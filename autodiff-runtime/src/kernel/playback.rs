//! What a kernel's reverse loop reads.

use super::SAVE;
use crate::tape::Memory;
use crate::tape::records::{Back, Frame};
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
        let words = self.words().map(usize::cast_signed);
        (self.back.pop(), words)
    }

    /// Drops so many reals and words.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn skip(&mut self, reals: usize, words: usize) {
        self.back.pop_bytes((reals + words) * SAVE);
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
