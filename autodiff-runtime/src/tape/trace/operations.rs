//! A trace that keeps each operation whole, read as a list of events.

use super::{Call, Trace};
use crate::real::{Curvature, Point};
use crate::tape::Tape;
use crate::tape::nodes::Node;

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
        let arithmetic = |(node, &(point, curvature)): (&Node, &(Point, &'static Curvature))| {
            let (target, sources) = (node.target as usize, node.sources.map(|source| source as usize));
            Event::Arithmetic(Arithmetic { target, sources, point, curvature })
        };
        self.trace.runs(self.nodes.len()).flat_map(move |(run, call)| {
            let operations = self.nodes[run.clone()].iter().zip(&self.trace.operations[run]);
            operations.map(arithmetic).chain(call.map(Event::Call))
        })
    }
}
