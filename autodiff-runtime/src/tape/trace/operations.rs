//! A trace that keeps each operation whole, read as a list of events.

use super::{Call, Trace};
use crate::real::{Curvature, Point};
use crate::tape::Tape;
use crate::tape::nodes::Node;
use std::iter::zip;
use std::ops::Range;

/// The slot `target` is a function of the slots `sources`, in which 0 stands for a constant.
#[derive(Clone, Copy)]
pub(crate) struct Arithmetic {
    pub(crate) target: usize,
    pub(crate) sources: [usize; 2],
    pub(crate) point: Point,
    pub(crate) curvature: &'static Curvature,
}

#[derive(Clone, Copy)]
pub(crate) enum Event<'t> {
    Arithmetic(Arithmetic),
    Call(&'t Call),
}

#[derive(Clone, Copy)]
pub(crate) struct Events<'t> {
    trace: &'t Trace,
    nodes: &'t [Node],
}

impl Tape {
    /// Its detail must have `operations`.
    pub(crate) fn with_events<R>(&self, use_them: impl FnOnce(Events) -> R) -> R {
        use_them(Events { trace: &self.trace.borrow(), nodes: &self.nodes.borrow() })
    }
}

impl<'t> Events<'t> {
    /// In the order in which they ran.
    pub(crate) fn iter(self) -> impl DoubleEndedIterator<Item = Event<'t>> {
        let runs = self.trace.runs(self.nodes.len());
        runs.flat_map(move |(run, call)| self.run(run).map(Event::Arithmetic).chain(call.map(Event::Call)))
    }

    /// The same, if there is no call among them.
    pub(crate) fn arithmetic(
        self,
    ) -> Option<impl DoubleEndedIterator<Item = Arithmetic> + ExactSizeIterator> {
        self.trace.calls.is_empty().then(|| self.run(0..self.nodes.len()))
    }

    fn run(self, run: Range<usize>) -> impl DoubleEndedIterator<Item = Arithmetic> + ExactSizeIterator {
        zip(&self.nodes[run.clone()], &self.trace.operations[run]).map(|(node, &(point, curvature))| {
            let (target, [a, b]) = (node.target as usize, node.sources);
            Arithmetic { target, sources: [a as usize, b as usize], point, curvature }
        })
    }
}
