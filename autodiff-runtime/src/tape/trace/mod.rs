//! Traces: tapes that can also be swept forwards, twice over, or in search of a NaN.
//!
//! A kernel has only its reverse, so a traced run enters none, and records a node for every operation. Without
//! kernels it has no use for lanes: each slot is written once, and moving a float records nothing.

mod arithmetic;
mod compaction;
mod derivatives;
mod elimination;
pub(crate) mod events;
pub(crate) mod inner;
pub(crate) mod jets;
pub(crate) mod nan;
mod sparse;
mod sweeps;

pub(crate) use super::run::wants_curvatures;
pub(crate) use sparse::unit;
pub(crate) use sweeps::Sweeps;

use super::with_tape;
use crate::real::{Curve, scale};
use crate::tape::run::{is_paired, is_tracing};
use jets::Jet;
use nan::{Evaluation, Site};
use std::iter::zip;
use std::panic::Location;
use std::rc::Rc;

/// What a trace keeps beside its nodes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Detail {
    pub(crate) curvatures: bool,
    /// It keeps its [`Cursor`](super::Cursor) full, and learns them on a path that other runs almost never take.
    pub(crate) sites: bool,
    /// A slope that happens to be zero counts, as it does for a sparse matrix.
    pub(crate) pattern: bool,
    /// The order of the derivatives that it serves, if it is nested.
    pub(crate) order: u8,
    /// The curvatures go to a [paired](super::paired) run.
    pub(crate) is_paired: bool,
    /// The paired run may meet a kernel.
    pub(crate) has_lanes: bool,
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

    /// The derivative of `push_forward(vector)`, which has so many `outputs`, along `tangents`.
    fn bend_forward(&self, outputs: usize, vector: &[f64], tangents: &[f64]) -> Option<Vec<f64>> {
        let along = |bends| zip(tangents, bends).map(|(&tangent, bend)| scale(tangent, bend)).sum();
        (0..outputs).map(|output| self.bend(&unit(output, outputs), vector).map(along)).collect()
    }

    /// Why it has no second derivative, if that is not zero.
    fn refusal(&self) -> Option<&'static str> {
        None
    }

    /// The direction of its own closure, if that can be differentiated.
    fn marked_direction(&self) -> Option<inner::Direction> {
        None
    }

    /// Runs that closure in a new trace, whose first slots go to its inputs and then to `vector`. Gives the slots of its result.
    fn retrace(&self, _vector: &[f64]) -> Vec<u32> {
        unreachable!("only a marked rule runs again")
    }

    /// Whether it is an [apex](super::apex).
    fn has_sides(&self) -> bool {
        false
    }

    /// Whether these tangents give it other slopes in [`Pass::Behind`].
    fn turns(&self, _tangents: &[f64]) -> bool {
        false
    }

    /// The jet of an apex or a root, and whether its operands only touch it.
    fn follow(&self, _: Pass, _operands: &[Jet]) -> Option<(Jet, bool)> {
        None
    }

    /// Whether it is a [root](super::root), which needs the probes, and must see zeros too.
    fn is_probed(&self) -> bool {
        false
    }

    /// The slopes of an apex or a root on the side to which its inputs move, or NaNs unless it is linear there.
    fn slopes_along(&self, operands: &[Jet]) -> Vec<f64> {
        vec![f64::NAN; operands.len()]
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
#[derive(Clone)]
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
    /// Those of the nodes that are neither linear nor products, if the detail has curvatures.
    pub(super) curves: Vec<Curve>,
    /// One for each node, if the detail has sites.
    evaluations: Vec<Evaluation>,
    latest_site: Site,
    scratch: elimination::Scratch,
}

impl Trace {
    #[inline]
    pub(super) fn clear(&mut self) {
        if self.detail.take().is_some() {
            self.calls.clear();
            self.curves.clear();
            self.evaluations = Vec::new();
            self.latest_site = Site::default();
        }
    }

    #[inline]
    pub(super) fn capacity_bytes(&self) -> usize {
        self.scratch.capacity_bytes() + self.curves.capacity() * size_of::<Curve>()
    }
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
#[track_caller]
pub(crate) fn call(inputs: Vec<u32>, outputs: Vec<u32>, rule: Rc<dyn FlatRule>, is_hook: bool) {
    if let Some(refusal) = rule.refusal().filter(|_| wants_curvatures()) {
        // An inner operator finds out later whether it needs one.
        let is_inner = with_tape(|tape| tape.trace.borrow().detail.is_some_and(|it| it.order > 0));
        assert!(is_inner && !is_hook, "{refusal}");
    }
    if is_paired() {
        super::paired::call(inputs.clone(), outputs.clone(), rule.clone());
        // Jets cannot be followed through a kernel or a copy of lanes.
        if with_tape(|tape| tape.log.borrow().steps.len() > tape.deferred.borrow().len()) {
            return;
        }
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
