//! The floats that a sweep finds by slot or by offset.

use super::Node;
use crate::real::times;
use std::cell::Cell;

#[derive(Clone, Copy)]
pub struct Memory<'t> {
    pub(super) adjoints: &'t [Cell<f64>],
    /// In a paired run, the derivatives of the adjoints, and the tangents of the slots. Otherwise they are empty.
    pub(super) changes: &'t [Cell<f64>],
    pub(crate) tangents: &'t [f64],
    /// Copies of slices.
    pub(crate) held: &'t [f64],
    /// The values of the operator's shared arguments.
    pub(crate) inputs: &'t [f64],
}

impl<'t> Memory<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run<const CAREFUL: bool>(&self, node: &Node) {
        let adjoint = self.take(node.target as usize);
        for (source, partial) in node.sources.into_iter().zip(node.partials) {
            // Adding to slot 0 would chain every such node to the one before.
            if source != 0 {
                self.add(source as usize, times::<CAREFUL>(adjoint, partial));
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add(&self, slot: usize, adjoint: f64) {
        self.adjoints[slot].set(self.adjoints[slot].get() + adjoint);
    }

    /// The adjoint of the value in a slot. What the slot held before that value starts again from zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take(&self, slot: usize) -> f64 {
        self.adjoints[slot].take()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn cell(&self, slot: usize) -> &'t Cell<f64> {
        &self.adjoints[slot]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn lane(&self, first_slot: usize, count: usize) -> &'t [Cell<f64>] {
        &self.adjoints[first_slot..][..count]
    }

    /// The same, with the changes in place of the adjoints.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of_changes(&self) -> Self {
        Self { adjoints: self.changes, ..*self }
    }

    /// What a step that is linear must be run over.
    #[inline]
    pub(super) fn of_each_part(&self) -> impl Iterator<Item = Self> {
        [*self, self.of_changes()].into_iter().filter(|sweep| !sweep.adjoints.is_empty())
    }
}
