//! Traces: tapes that can also be swept forwards, twice over, or in search of a NaN.
//!
//! A kernel has only its reverse, so a traced run enters none, and records a node for every operation. Without
//! kernels it has no use for lanes: each slot is written once, and moving a float records nothing.
//!
//! What it needs to know beyond a node it learns on the path that a full buffer takes: it keeps the
//! [`Cursor`](super::Cursor) full, and so costs other runs nothing.

mod compaction;
mod derivatives;
mod elimination;
pub(crate) mod nan;
pub(crate) mod operations;
mod sparse;
mod sweeps;

pub(crate) use sparse::unit;

use super::nodes::Node;
use super::with_tape;
use crate::real::{Curvature, Point};
use crate::tape::run::{is_paired, is_tracing};
use nan::{Evaluation, Site};
use std::ops::Range;
use std::panic::Location;
use std::rc::Rc;

/// What a trace keeps beside its nodes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Detail {
    pub(crate) curvatures: bool,
    pub(crate) sites: bool,
    /// It keeps each [operation](operations) whole, in place of its curvature.
    pub(crate) operations: bool,
    /// The order of the derivatives that it serves, if it is nested.
    pub(crate) order: u8,
    /// The curvatures go to a [paired](super::paired) run, and the trace keeps nothing.
    pub(crate) is_paired: bool,
    /// The paired run may meet a kernel.
    pub(crate) has_lanes: bool,
}

impl Detail {
    #[inline]
    pub(super) fn is_of_every_node(self) -> bool {
        self.curvatures || self.sites
    }
}

/// Which [`Curvature`] a node has.
#[derive(Clone, Copy)]
enum Bend {
    Zero,
    Product,
    Saved,
    /// A second partial is out of range, so both its factors are saved.
    Factored,
}

/// One of the sweeps for second derivatives. At most points the first is the only one.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Pass {
    #[default]
    Ahead,
    /// The other side of each [apex](super::apex).
    Behind,
    /// These two come before the others, if there is a [root](super::root).
    EvenProbe,
    UnevenProbe,
}

impl Pass {
    pub(super) const PROBES: [Self; 2] = [Self::EvenProbe, Self::UnevenProbe];
}

/// The derivatives of a custom rule at one point, on flat tangents.
pub(crate) trait FlatRule {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64>;
    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64>;
    /// The derivative of `pull_back(cotangents)` along `tangents`, unless that is always zero.
    fn bend(&self, _cotangents: &[f64], _tangents: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// Whether it is an [apex](super::apex), and needs [`Pass::Behind`] if it moves.
    fn has_sides(&self) -> bool {
        false
    }

    /// Whether it is a [root](super::root), which needs the probes, and must see zeros too.
    fn is_probed(&self) -> bool {
        false
    }

    fn push_forward_on(&self, _: Pass, tangents: &[f64]) -> Vec<f64> {
        self.push_forward(tangents)
    }

    /// Pulls back the `changes` of the cotangents along the tangents.
    fn pull_back_on(&self, _: Pass, _tangents: &[f64], changes: &[f64]) -> Vec<f64> {
        self.pull_back(changes)
    }
}

/// A call of a custom rule, or of a hook.
pub(crate) struct Call {
    nodes_before: usize,
    pub(crate) inputs: Vec<u32>,
    pub(crate) outputs: Vec<u32>,
    pub(crate) rule: Rc<dyn FlatRule>,
    /// It need not be linear, so it must see each cotangent, zeros included, and no tangent.
    is_hook: bool,
    site: Site,
}

impl Call {
    /// Whether it stands for a length of zero.
    pub(crate) fn is_singular(&self) -> bool {
        self.rule.has_sides() || self.rule.is_probed()
    }
}

#[derive(Default)]
pub(super) struct Trace {
    pub(super) detail: Option<Detail>,
    calls: Vec<Call>,
    /// Those before it were dropped by [`compaction`].
    first_node: usize,
    /// One for each node, if the detail has curvatures.
    bends: Vec<Bend>,
    /// One for each [`Bend::Saved`], and two for each [`Bend::Factored`].
    curvatures: Vec<[f64; 3]>,
    /// One for each node, if the detail has operations.
    operations: Vec<(Point, &'static Curvature)>,
    /// One for each node, if the detail has sites.
    evaluations: Vec<Evaluation>,
    latest_site: Site,
    scratch: elimination::Scratch,
}

/// An operation, as the path of a full buffer is told of it.
pub(super) struct Operation {
    pub(super) point: Point,
    pub(super) curvature: &'static Curvature,
    pub(super) location: &'static Location<'static>,
}

impl Trace {
    /// Each run of its `nodes`, with the call that follows it.
    fn runs(&self, nodes: usize) -> impl DoubleEndedIterator<Item = (Range<usize>, Option<&Call>)> {
        (0..=self.calls.len()).map(move |i| {
            let start = i.checked_sub(1).map_or(self.first_node, |before| self.calls[before].nodes_before);
            (start..self.calls.get(i).map_or(nodes, |call| call.nodes_before), self.calls.get(i))
        })
    }

    /// Notes the next node.
    #[inline]
    pub(super) fn note(&mut self, node: &mut Node, operation: Operation) {
        // A NaN toward a constant would only make the sweeps start again.
        let (varies, [p, q]) = ([node.sources[0] != 0, node.sources[1] != 0], node.partials);
        node.partials = [if varies[0] { p } else { 0.0 }, if varies[1] { q } else { 0.0 }];
        let Detail { curvatures, sites, operations, .. } = self.detail.unwrap_or_default();
        if operations {
            self.operations.push((operation.point, operation.curvature));
        } else if curvatures {
            let bend = self.bend(&operation, varies);
            self.bends.push(bend);
        }
        if sites {
            let evaluation = self.evaluation(operation.location, operation.point.z);
            self.evaluations.push(evaluation);
        }
    }

    #[inline]
    fn bend(&mut self, operation: &Operation, [x_varies, y_varies]: [bool; 2]) -> Bend {
        match operation.curvature {
            Curvature::Product if x_varies && y_varies => Bend::Product,
            Curvature::Zero | Curvature::Size | Curvature::Product => Bend::Zero,
            curvature => match curvature.second_partials(operation.point, [x_varies, y_varies]) {
                Ok(partials) => {
                    self.curvatures.push(partials);
                    Bend::Saved
                }
                Err(factors) => {
                    self.curvatures.extend([1, 0].map(|which| factors.map(|pair| pair[which])));
                    Bend::Factored
                }
            },
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if self.detail.take().is_some() {
            self.calls.clear();
            self.first_node = 0;
            self.bends.clear();
            self.curvatures.clear();
            self.operations.clear();
            self.evaluations = Vec::new();
            self.latest_site = Site::default();
        }
    }

    #[inline]
    pub(super) fn capacity_bytes(&self) -> usize {
        self.bends.capacity()
            + self.scratch.capacity_bytes()
            + self.curvatures.capacity() * size_of::<[f64; 3]>()
            + self.operations.capacity() * size_of::<(Point, &Curvature)>()
    }
}

/// Whether the running operator takes second derivatives.
pub(crate) fn wants_curvatures() -> bool {
    with_tape(|tape| tape.trace.borrow().detail.is_some_and(|detail| detail.curvatures))
}

/// The order of the derivatives that the running operator, with those around it, takes.
pub(crate) fn order() -> u8 {
    let detail = with_tape(|tape| tape.trace.borrow().detail.unwrap_or_default());
    detail.order.max(1 + u8::from(detail.curvatures))
}

/// Refuses to go past the second derivative of `what`, which has been differentiated so many times already.
pub(crate) fn expect_second_order(taken: u8, what: &str) {
    assert!(
        !is_tracing() || taken + order() <= 2,
        "nested operators need a third derivative of {what}, which has only two. Write it out in marked code"
    );
}

/// Records a call of `rule` in a traced run. Its `outputs` are new slots.
pub(crate) fn call(inputs: Vec<u32>, outputs: Vec<u32>, rule: Rc<dyn FlatRule>, is_hook: bool) {
    if is_paired() {
        return super::paired::call(inputs, outputs, rule);
    }
    with_tape(|tape| {
        let mut trace = tape.trace.borrow_mut();
        let site = trace.site_in_library();
        trace.calls.push(Call { nodes_before: tape.node_count(), inputs, outputs, rule, is_hook, site });
    });
}

/// Says that the user's code calls a rule here, whose own operations cannot tell where that is.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn note_call_site() {
    #[cold]
    fn note(location: &'static Location<'static>) {
        with_tape(|tape| tape.trace.borrow_mut().enter_library(location));
    }
    if is_tracing() {
        note(Location::caller());
    }
}
