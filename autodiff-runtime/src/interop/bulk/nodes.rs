//! Sparse steps in a trace, as a node for each operation on floats.
//!
//! A sparse matrix then gets their true pattern, and nested operators can differentiate them to any order.

use super::Sparse;
use crate::real::{Curvature, Point};
use crate::tape::{operation, weighted_sum};

/// A weighted sum of slots, which is recorded two terms at a time.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    /// All the terms so far are this slot, times this weight.
    pending: (u32, f64),
    /// That slot was made for this sum. An operand's may belong to a lane, and be overwritten.
    is_own: bool,
}

impl Sum {
    /// One that starts from a new slot, or from zero.
    pub(super) fn of(slot: u32) -> Self {
        Self { pending: (slot, 1.0), is_own: true }
    }

    pub(super) fn add(&mut self, slot: u32, weight: f64) {
        *self = match self.pending {
            _ if slot == 0 => return,
            (0, _) => Self { pending: (slot, weight), is_own: false },
            pending => Self::of(weighted_sum(pending, (slot, weight))),
        };
    }

    /// Adds a multiple of the product of two slots, whose values are taken to be these.
    pub(super) fn add_product(&mut self, weight: f64, slots: [u32; 2], [x, y]: [f64; 2]) {
        if slots != [0; 2] {
            self.add(operation(slots, Point { x, y, z: x * y, p: y, q: x }, &Curvature::Product), weight);
        }
    }

    pub(super) fn slot(self) -> u32 {
        if self.is_own || self.pending.0 == 0 { self.pending.0 } else { weighted_sum(self.pending, (0, 0.0)) }
    }
}

/// The slots of the `len` floats that are the sum of each operand's slots under its map.
pub(super) fn images<'m>(terms: impl Iterator<Item = (&'m Sparse, Vec<u32>)>, len: usize) -> Vec<u32> {
    let mut sums = vec![Sum::default(); len];
    for (map, slots) in terms {
        map.entries().for_each(|(result, operand, weight)| sums[result].add(slots[operand], weight));
    }
    sums.into_iter().map(Sum::slot).collect()
}

/// The slot of the inner product of two vectors.
pub(super) fn inner_product([left, right]: [&[u32]; 2], [x, y]: [&[f64]; 2]) -> u32 {
    let (mut sum, slot) = (Sum::default(), |slots: &[u32], i| slots.get(i).copied().unwrap_or(0));
    (0..x.len()).for_each(|i| sum.add_product(1.0, [slot(left, i), slot(right, i)], [x[i], y[i]]));
    sum.slot()
}
