//! How a kernel's forward loop writes to the stack of the compiled code around it.

use super::{Array, SAVE, real};
use crate::shadow::tag::downcast_slice;
use crate::step::Way;
use crate::tape::activation::{Activation, Reverse};
use crate::tape::records::{Cursor, Room, Row};
use crate::tape::{Log, new_slots, with_tape};

pub struct Recorder<'c> {
    cursor: Cursor,
    owner: Owner<'c>,
}

/// Whose stack it is. In code that is not compiled, a kernel is an activation of its own.
enum Owner<'c> {
    Body(&'c Cursor),
    Kernel(Activation),
}

impl<'c> Recorder<'c> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn start(way: Way<'c>) -> Self {
        let (owner, cursor) = match way {
            Way::Reverse(cursor) => (Owner::Body(cursor), cursor.take()),
            _ => {
                let (activation, cursor) = Activation::start();
                (Owner::Kernel(activation), cursor)
            }
        };
        cursor.mark();
        Self { cursor, owner }
    }

    /// Makes room for a loop that saves one row for each item. The loop then has no call and no test that could keep it
    /// from being unrolled.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn rows_for<const R: usize, const W: usize, I: IntoIterator>(
        &mut self,
        source: I,
    ) -> (I::IntoIter, Rows<'_, R, W>) {
        let items = source.into_iter();
        let most = items.size_hint().1.expect("a kernel's loops are bounded");
        (items, Rows(self.cursor.room(most)))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn save<const R: usize, const W: usize>(&mut self, reals: [f64; R], words: [isize; W]) {
        self.cursor.push(row(reals, words));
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
        let follows = !may_change && known_first <= first && first <= known_first + known_count;
        let offset = if follows && first + count <= known_first + known_count {
            known_offset + (first - known_first) as usize
        } else if is_wanted {
            // Rows or windows that come in order are taken ever more at a time.
            let rest = &values[first as usize..];
            let count = count.max(if follows { (2 * known_count).min(rest.len() as isize) } else { 0 });
            array.held = (first, count, keep(&rest[..count as usize]));
            array.held.2
        } else {
            keep_any(count as usize)
        };
        self.save([], [offset as isize]);
    }

    /// Ends the kernel, and returns the first of `outputs` new slots for what it computed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish<const I: usize, const A: usize>(
        self,
        input_slots: [usize; I],
        arrays: [Array; A],
        outputs: usize,
        reverse: Reverse,
    ) -> usize {
        let (Self { cursor, owner }, first_output) = (self, new_slots(outputs));
        cursor.expect((A + I + 1) * SAVE);
        cursor.push::<[u64; A]>(std::array::from_fn(|i| {
            2 * arrays[i].first_slot as u64 + u64::from(arrays[i].is_frozen)
        }));
        cursor.push::<[u64; I]>(std::array::from_fn(|i| input_slots[i] as u64));
        cursor.push_slot(first_output);
        match owner {
            Owner::Body(own) => own.restore(cursor),
            Owner::Kernel(activation) => activation.finish(cursor, reverse),
        }
        first_output as usize
    }
}

pub struct Rows<'c, const R: usize, const W: usize>(Room<'c, Row<[f64; R], W>>);

impl<const R: usize, const W: usize> Rows<'_, R, W> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn save(&mut self, reals: [f64; R], words: [isize; W]) {
        self.0.push(row(reals, words));
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn row<const R: usize, const W: usize>(reals: [f64; R], words: [isize; W]) -> Row<[f64; R], W> {
    Row { reals, words: std::array::from_fn(|i| words[i] as u64) }
}

/// The offset of a copy of these floats. An inner loop often reads what it read before, and then shares that copy.
#[inline]
fn keep<T>(values: &[T]) -> usize {
    with_tape(|tape| {
        let Log { held, hints, .. } = &mut *tape.log.borrow_mut();
        // Fibonacci hashing gives evenly spaced rows different hints.
        let hash = (values.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55;
        let hint = &mut hints.get_or_insert_with(|| Box::new([0; 512]))[hash as usize];
        if !held.get(*hint..).is_some_and(|earlier| start_alike(earlier, values)) {
            *hint = held.len();
        }
        let known = values.len().min(held.len() - *hint);
        match downcast_slice(&values[known..]) {
            // `memcpy` can write a long run without reading its memory first.
            Some(wide) => held.extend_from_slice(wide),
            None => held.extend(values[known..].iter().map(real)),
        }
        *hint
    })
}

/// Whether the shorter of the two is the start of the other. The test of its ends alone rules out most.
#[inline]
fn start_alike<T>(held: &[f64], values: &[T]) -> bool {
    let (mut pairs, difference) =
        (held.iter().zip(values), |(held, value): (&f64, &T)| held.to_bits() ^ real(value).to_bits());
    pairs.next().map(difference) == Some(0)
        && pairs.next_back().map_or(0, difference) == 0
        && pairs.map(difference).fold(0, |any, bits| any | bits) == 0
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
