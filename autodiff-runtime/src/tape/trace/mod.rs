//! Traces: tapes that can also be swept forwards, twice over, or in search of a NaN.
//!
//! A kernel has only its reverse, so a traced run enters none, and records a node for every operation. Without
//! kernels it has no use for lanes: each slot is written once, and moving a float records nothing.
//!
//! What it needs to know beyond a node it learns on the path that a full buffer takes: it keeps the
//! [`Cursor`](super::Cursor) full, and so costs other runs nothing.

mod derivatives;
pub(crate) mod nan;
mod sweeps;

use super::nodes::Node;
use super::with_tape;
use crate::real::{Curvature, Point, scale};
use crate::tape::run::{is_paired, is_tracing};
use nan::{Evaluation, Site};
use std::panic::Location;

/// What a trace keeps beside its nodes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Detail {
    pub(crate) curvatures: bool,
    pub(crate) sites: bool,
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
    fn bend(&self, cotangents: &[f64], tangents: &[f64]) -> Option<Vec<f64>>;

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
struct Call {
    nodes_before: usize,
    inputs: Vec<u32>,
    outputs: Vec<u32>,
    rule: Box<dyn FlatRule>,
    /// It need not be linear, so it must see each cotangent, zeros included, and no tangent.
    is_hook: bool,
    site: Site,
}

#[derive(Default)]
pub(super) struct Trace {
    pub(super) detail: Option<Detail>,
    calls: Vec<Call>,
    /// One for each node, if the detail has curvatures.
    bends: Vec<Bend>,
    /// One for each [`Bend::Saved`], and two for each [`Bend::Factored`].
    curvatures: Vec<[f64; 3]>,
    /// One for each node, if the detail has sites.
    evaluations: Vec<Evaluation>,
    latest_site: Site,
}

/// An operation, as the path of a full buffer is told of it.
pub(super) struct Operation {
    pub(super) point: Point,
    pub(super) curvature: &'static Curvature,
    pub(super) location: &'static Location<'static>,
}

impl Trace {
    /// Notes the next node.
    #[inline]
    pub(super) fn note(&mut self, node: &mut Node, operation: Operation) {
        // A NaN toward a constant would only make the sweeps start again.
        let varies = node.sources.map(|source| source != 0);
        node.partials = [0, 1].map(|i| if varies[i] { node.partials[i] } else { 0.0 });
        let Detail { curvatures, sites, .. } = self.detail.unwrap_or_default();
        if curvatures {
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
            curvature => {
                let (all, is_used) =
                    (curvature.factors(operation.point), [x_varies, x_varies && y_varies, y_varies]);
                let factors = [0, 1, 2].map(|i| if is_used[i] { all[i] } else { [0.0; 2] });
                if factors.iter().all(|&[a, b]| (a * b).is_normal() || a == 0.0 || b == 0.0) {
                    self.curvatures.push(factors.map(|[a, b]| scale(a, b)));
                    return Bend::Saved;
                }
                self.curvatures.extend([1, 0].map(|which| factors.map(|pair| pair[which])));
                Bend::Factored
            }
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if self.detail.take().is_some() {
            self.calls.clear();
            self.bends.clear();
            self.curvatures.clear();
            self.evaluations = Vec::new();
            self.latest_site = Site::default();
        }
    }

    #[inline]
    pub(super) fn capacity_bytes(&self) -> usize {
        self.bends.capacity() + self.curvatures.capacity() * size_of::<[f64; 3]>()
    }
}

/// Whether the running operator takes second derivatives.
pub(crate) fn wants_curvatures() -> bool {
    with_tape(|tape| tape.trace.borrow().detail.is_some_and(|detail| detail.curvatures))
}

/// Records a call of `rule` in a traced run. Its `outputs` are new slots.
pub(crate) fn call(inputs: Vec<u32>, outputs: Vec<u32>, rule: Box<dyn FlatRule>, is_hook: bool) {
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
