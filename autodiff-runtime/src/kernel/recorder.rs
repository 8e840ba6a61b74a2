//! How a kernel's forward loop writes to the log.
//!
//! It writes through pointers that stay in registers. With `Vec::push`, whose length lives in memory, each
//! iteration waits for the store of the one before.

use super::{Array, real};
use crate::real::rare_function;
use crate::step::Way;
use crate::tape::{Log, Step, Sweep, new_slots, with_tape};
use std::mem::MaybeUninit;

/// The spare capacity of one of the log's stacks. What it has written is not yet counted in the length.
#[derive(Clone, Copy)]
struct Spare<T> {
    next: *mut MaybeUninit<T>,
    end: *mut MaybeUninit<T>,
}

impl<T: Copy> Spare<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(stack: &mut Vec<T>) -> Self {
        let spare = stack.spare_capacity_mut().as_mut_ptr_range();
        Self { next: spare.start, end: spare.end }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn room(self) -> usize {
        (self.end.addr() - self.next.addr()) / size_of::<T>()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn commit(self, stack: &mut Vec<T>) {
        // SAFETY: this was made from `stack`, which nothing else touches while a kernel runs, and it has
        // written every element that it moved past.
        unsafe { stack.set_len(stack.capacity() - self.room()) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reserve(&mut self, more: usize, stack: fn(&mut Log) -> &mut Vec<T>) {
        if self.room() < more {
            *self = self.grown(more, stack);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<const N: usize>(&mut self, values: [T; N]) {
        assert!(self.room() >= N, "a kernel saves only what it has reserved room for");
        // SAFETY: there is room for `N` elements.
        unsafe {
            self.next.cast::<[T; N]>().write(values);
            self.next = self.next.add(N);
        }
    }

    rare_function! {
        fn grown(self, more: usize, stack: fn(&mut Log) -> &mut Vec<T>) -> Self {
            with_tape(|tape| {
                let mut log = tape.log.borrow_mut();
                self.commit(stack(&mut log));
                stack(&mut log).reserve(more);
                Self::of(stack(&mut log))
            })
        }
    }
}

pub struct Recorder {
    words: Spare<usize>,
    reals: Spare<f64>,
}

impl Recorder {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn start(way: Way) -> Self {
        if let Way::Reverse(cursor) = way {
            cursor.mark();
        }
        with_tape(|tape| {
            tape.expect_no_kernel();
            tape.is_in_kernel.set(true);
            let mut log = tape.log.borrow_mut();
            Self { words: Spare::of(&mut log.words), reals: Spare::of(&mut log.reals) }
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reserve(&mut self, reals: usize, words: usize) {
        self.reals.reserve(reals, |log| &mut log.reals);
        self.words.reserve(words, |log| &mut log.words);
    }

    /// Makes room for an innermost loop that saves up to this much for each item.
    ///
    /// The loop then has no call in it, across which every float would have to be kept on the stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reserve_for<I: IntoIterator>(&mut self, source: I, reals: usize, words: usize) -> I::IntoIter {
        let items = source.into_iter();
        let most = items.size_hint().1.expect("a kernel's loops are bounded");
        self.reserve(most.saturating_mul(reals), most.saturating_mul(words));
        items
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn save_reserved<const R: usize, const W: usize>(&mut self, reals: [f64; R], words: [isize; W]) {
        self.reals.push(reals);
        self.words.push::<W>(std::array::from_fn(|i| words[i].cast_unsigned()));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn save<const R: usize, const W: usize>(&mut self, reals: [f64; R], words: [isize; W]) {
        self.reserve(R, W);
        self.save_reserved(reals, words);
    }

    /// Keeps `count` values of an array, unless they are kept already or no adjoint will need them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn hold<T>(
        &mut self,
        is_wanted: bool,
        array: &mut Array,
        values: &[T],
        first: isize,
        count: isize,
        may_change: bool,
    ) {
        if array.is_frozen {
            return;
        }
        let (known_first, known_count, known_offset) = array.held;
        let offset = if !may_change && known_first <= first && first + count <= known_first + known_count {
            known_offset + (first - known_first) as usize
        } else if is_wanted {
            array.held = (first, count, keep(&values[first as usize..][..count as usize]));
            array.held.2
        } else {
            keep_any(count as usize)
        };
        self.save([], [offset as isize]);
    }

    /// Records the kernel as a step, and returns the first of `outputs` new slots for what it computed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish<const I: usize, const A: usize>(
        mut self,
        input_slots: [usize; I],
        arrays: [Array; A],
        outputs: usize,
        reverse: fn(&mut Sweep),
        way: Way,
    ) -> usize {
        let first_output = new_slots(outputs) as usize;
        self.reserve(0, A + I + 1);
        self.words
            .push::<A>(std::array::from_fn(|i| 2 * arrays[i].first_slot + usize::from(arrays[i].is_frozen)));
        self.words.push(input_slots);
        self.words.push([first_output]);
        self.commit(reverse);
        match way {
            Way::Reverse(cursor) => cursor.adopt_step(),
            _ => crate::tape::records::interrupt(),
        }
        first_output
    }

    #[inline]
    fn commit(self, reverse: fn(&mut Sweep)) {
        with_tape(|tape| {
            let mut log = tape.log.borrow_mut();
            self.words.commit(&mut log.words);
            self.reals.commit(&mut log.reals);
            log.steps.push(Step { nodes_before: tape.node_count(), reverse });
            tape.is_in_kernel.set(false);
        });
    }
}

/// The offset of a copy of these floats. An inner loop often reads what it read before, and then shares that copy.
#[inline]
fn keep<T>(values: &[T]) -> usize {
    with_tape(|tape| {
        let Log { held, hints, .. } = &mut *tape.log.borrow_mut();
        hints.resize(HINTS, 0);
        let hint = &mut hints[values.as_ptr().addr() / size_of::<f32>() % HINTS];
        if !held.get(*hint..).is_some_and(|earlier| start_alike(earlier, values)) {
            *hint = held.len();
        }
        let known = values.len().min(held.len() - *hint);
        held.extend(values[known..].iter().map(real));
        *hint
    })
}

/// A prime, so that evenly spaced rows have different hints.
const HINTS: usize = 509;

/// Whether the shorter of the two is the start of the other. The test of its end alone rules out most.
#[inline]
fn start_alike<T>(held: &[f64], values: &[T]) -> bool {
    let (mut pairs, difference) =
        (held.iter().zip(values), |(held, value): (&f64, &T)| held.to_bits() ^ real(value).to_bits());
    pairs.next_back().map(difference) == Some(0) && pairs.map(difference).fold(0, |any, bits| any | bits) == 0
}

/// The offset of any `count` values, for a reverse loop that only adds them to a constant.
#[inline]
fn keep_any(count: usize) -> usize {
    with_tape(|tape| {
        let held = &mut tape.log.borrow_mut().held;
        held.resize(held.len().max(count), 0.0);
        0
    })
}
