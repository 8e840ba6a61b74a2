//! Prepares a trace for many sweeps, as a register allocator would.
//!
//! Nodes that reach no row are dropped, and a slot's *cell* is given to another once it is dead. A sweep then visits
//! only what matters, in memory that stays in the cache.

use crate::tape::Tape;
use crate::tape::nodes::{Bend, Node};

struct Cells<'m> {
    /// Zero for a slot that is not read later, and for constants.
    of_slots: &'m mut [u32],
    free: Vec<u32>,
    last: u32,
}

impl Cells<'_> {
    /// The cell of a slot that is read here. It is the slot's own back to where that is written.
    #[inline]
    fn read(&mut self, slot: u32) -> u32 {
        let cell = &mut self.of_slots[slot as usize];
        if *cell == 0 && slot != 0 {
            *cell = self.free.pop().unwrap_or_else(|| {
                self.last += 1;
                self.last
            });
        }
        *cell
    }

    fn rename(&mut self, slots: &mut [u32]) {
        slots.iter_mut().for_each(|slot| *slot = self.read(*slot));
    }

    /// The node in terms of cells, unless it is dead.
    #[inline]
    fn node(&mut self, node: &Node) -> Option<Node> {
        let target = self.of_slots[node.target as usize];
        (target != 0).then(|| {
            if node.bend != Bend::CONTINUED {
                self.free.push(target);
            }
            // A slope of zero passes nothing on, even of an infinity.
            let sources =
                [0, 1].map(|i| if node.partials[i] == 0.0 { 0 } else { self.read(node.sources[i]) });
            Node { target, sources, ..*node }
        })
    }
}

impl Tape {
    /// Replaces each slot of this trace by its cell, in the `rows` and `columns` too. Only first-order sweeps can follow.
    ///
    /// The live nodes gather at the end. It returns the first of them, from which the calls then count.
    pub(super) fn compact(&self, rows: &mut [u32], columns: &mut [u32]) -> usize {
        let (trace, mut nodes) = (&mut *self.trace.borrow_mut(), self.nodes.borrow_mut());
        let mut cells =
            Cells { of_slots: trace.scratch.labels(self.slot_count()), free: Vec::new(), last: 0 };
        cells.rename(rows);
        let nodes = &mut nodes[..];
        let (mut end, mut first) = (nodes.len(), nodes.len());
        for call in trace.calls.iter_mut().rev().map(Some).chain([None]) {
            let start = call.as_ref().map_or(0, |call| call.nodes_before);
            for i in (start..end).rev() {
                if let Some(node) = cells.node(&nodes[i]) {
                    first -= 1;
                    nodes[first] = node;
                }
            }
            end = start;
            // A call adds to its outputs, so their cells are never freed, and are still zero when it runs.
            if let Some(call) = call {
                cells.rename(&mut call.outputs);
                cells.rename(&mut call.inputs);
                call.nodes_before = first;
            }
        }
        cells.rename(columns);
        trace.calls.iter_mut().for_each(|call| call.nodes_before -= first);
        self.last_slot.set(cells.last.into());
        first
    }
}
