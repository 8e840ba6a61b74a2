//! Any code that is not compiled records nodes and steps, and so [`interrupt`]s the activation that called it. That one's
//! next use of a slot then leaves a *mark* among the nodes. Its reverse stops there, to sweep them down to the mark before.

use super::nodes::{Bend, Cursor, Node, with_cursor};
use super::records::Position;
use super::{Memory, Sweep};
use crate::real::rare_function;
use std::cell::{Cell, RefCell};

/// Says that a node or a step has been recorded.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn interrupt() {
    with_cursor(|cursor| cursor.is_interrupted.set(true));
}

/// Says that an activation starts on this stack.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn start(stack: &[u8]) {
    with_cursor(|cursor| cursor.is_interrupted.set(false));
    follow(stack);
}

/// Says where the running activation's stack is now.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn follow(stack: &[u8]) {
    with_cursor(|cursor| cursor.stack.set(stack.as_ptr().addr()));
}

/// Leaves a mark if one is needed, where the stack has been written as far as `next`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn mark(next: usize) {
    rare_function! {
        fn leave(cursor: &Cursor, next: usize) {
            // To any other sweep it is a node that does nothing.
            let boundary = next.wrapping_sub(cursor.stack.get()) as u64 + 1;
            cursor.push(Node { target: 0, sources: [0; 2], bend: Bend::NONE, partials: [f64::from_bits(boundary), 0.0] });
            cursor.is_interrupted.set(false);
        }
    }
    if with_cursor(|cursor| cursor.is_interrupted.get()) {
        with_cursor(|cursor| leave(cursor, next));
    }
}

/// One more than the length of the stack at this node, if it is a mark.
#[cfg_attr(not(debug_assertions), inline(always))]
fn boundary(node: &Node) -> Option<usize> {
    (node.target == 0).then(|| node.partials[0].to_bits() as usize)
}

/// The nodes and steps of an activation that its reverse has yet to sweep.
pub(super) struct Pending<'s> {
    nodes: &'s [Node],
    /// How many of the nodes are left, and how many come before the last step, or else before the activation.
    left: Cell<(usize, usize)>,
    /// Runs that step, if there is one, after so many nodes. It gives what is then left.
    run_step: &'s dyn Fn(usize) -> Option<(usize, usize)>,
}

impl Pending<'_> {
    rare_function! {
        /// Sweeps all that was marked at this length of the stack or later. Gives the boundary of the next mark, or 0.
        pub(super) fn catch_up(&self, len: usize, memory: &Memory) -> usize {
            loop {
                let (count, floor) = self.left.get();
                for (i, node) in self.nodes[floor..count].iter().enumerate().rev() {
                    match boundary(node) {
                        None => memory.run::<true>(node),
                        Some(boundary) if boundary <= len => {
                            self.left.set((floor + i + 1, floor));
                            return boundary;
                        }
                        Some(_) => {}
                    }
                }
                if !self.step(floor) {
                    return 0;
                }
            }
        }
    }

    rare_function! {
        fn step(&self, count: usize) -> bool {
            let left = (self.run_step)(count);
            self.left.set(left.unwrap_or((count, count)));
            left.is_some()
        }
    }
}

impl Sweep<'_> {
    /// Lends `use_it` all that is left from `start` on, and the boundary of the mark that it ends in, or 0 if it is empty.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn with_pending<R>(
        &mut self,
        start: Position,
        use_it: impl FnOnce(&Pending, usize) -> R,
    ) -> R {
        let left = |sweep: &Self| (sweep.nodes.len(), sweep.floor(start));
        let (nodes, first, sweep) = (self.nodes, left(self), RefCell::new(self));
        let run_step = |count| {
            let sweep = &mut **sweep.borrow_mut();
            sweep.nodes = &nodes[..count];
            sweep.run_step(start).then(|| left(sweep))
        };
        let pending = Pending { nodes, left: Cell::new(first), run_step: &run_step };
        let last =
            nodes[start.nodes..].last().map(|node| boundary(node).expect("a mark follows each interruption"));
        let result = use_it(&pending, last.unwrap_or(0));
        sweep.borrow_mut().nodes = &nodes[..pending.left.get().0];
        result
    }
}
