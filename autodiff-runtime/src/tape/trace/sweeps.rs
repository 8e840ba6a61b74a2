//! The sweeps of a trace. Each carries `W` vectors at once, and only reads the trace.

use super::{Call, Pass, arithmetic};
use crate::real::Curve;
use crate::tape::Tape;
use crate::tape::nodes::Node;
use std::ops::Range;

/// All that a trace has recorded, and how it is being swept.
#[derive(Clone, Copy)]
pub(crate) struct Sweeps<'t> {
    pub(super) nodes: &'t [Node],
    pub(super) curves: &'t [Curve],
    pub(super) calls: &'t [Call],
    pub(super) slots: usize,
    /// Without one, a length of zero has only its slopes.
    pub(super) pass: Option<Pass>,
    /// As for a gradient: products are plain until a result is NaN, unless that would run a user's rule twice.
    is_careful: bool,
}

impl Tape {
    /// It must be a trace that has ended.
    #[inline]
    pub(crate) fn with_sweeps<R>(&self, use_them: impl FnOnce(Sweeps) -> R) -> R {
        let trace = self.trace.borrow();
        use_them(Sweeps::of(&self.nodes.borrow(), &trace.curves, &trace.calls, self.slot_count()))
    }
}

fn is_zero(vector: &[f64]) -> bool {
    vector.iter().all(|&float| float == 0.0)
}

fn gather<const W: usize>(values: &[[f64; W]], slots: &[u32], which: usize) -> Vec<f64> {
    slots.iter().map(|&slot| values[slot as usize][which]).collect()
}

pub(super) fn scatter<const W: usize>(values: &mut [[f64; W]], slots: &[u32], which: usize, shares: &[f64]) {
    for (&slot, share) in slots.iter().zip(shares).filter(|(slot, _)| **slot != 0) {
        values[slot as usize][which] += share;
    }
}

/// Calls the function of [`arithmetic`] that has the care of these sweeps.
macro_rules! arithmetic {
    ($sweeps:ident.$name:ident($($argument:expr),*)) => {
        match $sweeps.is_careful {
            true => arithmetic::$name::<W, true>($($argument),*),
            false => arithmetic::$name::<W, false>($($argument),*),
        }
    };
}

impl<'t> Sweeps<'t> {
    #[inline]
    pub(super) fn of(nodes: &'t [Node], curves: &'t [Curve], calls: &'t [Call], slots: usize) -> Self {
        Self { nodes, curves, calls, slots, pass: None, is_careful: !calls.is_empty() }
    }

    /// Fills `memory` with so many zeros for each slot, for `sweep`, which says whether it ended in a NaN.
    #[inline]
    pub(super) fn until_sure(
        &mut self,
        memory: &mut Vec<f64>,
        floats: usize,
        mut sweep: impl FnMut(Self, &mut [f64]) -> bool,
    ) {
        loop {
            memory.clear();
            memory.resize(floats * self.slots, 0.0);
            if !sweep(*self, memory) || std::mem::replace(&mut self.is_careful, true) {
                return;
            }
        }
    }

    /// Each run of nodes, with the call that follows it.
    pub(super) fn runs(self) -> impl DoubleEndedIterator<Item = (Range<usize>, Option<&'t Call>)> {
        (0..self.calls.len() + 1).map(move |i| {
            let start = i.checked_sub(1).map_or(0, |before| self.calls[before].nodes_before);
            (start..self.calls.get(i).map_or(self.nodes.len(), |call| call.nodes_before), self.calls.get(i))
        })
    }

    /// Whether the call must see this vector.
    fn reaches(self, call: &Call, vector: &[f64]) -> bool {
        (self.pass.is_some() && call.rule.is_probed()) || !is_zero(vector)
    }

    /// Returns the cotangents of the call's outputs.
    pub(super) fn pull_back_call<const W: usize>(
        self,
        call: &Call,
        adjoints: &mut [[f64; W]],
        which: usize,
    ) -> Vec<f64> {
        let cotangents = gather(adjoints, &call.outputs, which);
        if call.is_hook || self.reaches(call, &cotangents) {
            scatter(adjoints, &call.inputs, which, &call.rule.pull_back(&cotangents));
        }
        cotangents
    }

    /// From the tangents of the inputs to those of every slot. Returns whether they would differ on the other side.
    pub(super) fn push_forward<const W: usize>(self, tangents: &mut [[f64; W]]) -> bool {
        let mut has_sides = false;
        for (run, call) in self.runs() {
            arithmetic!(self.push_forward(&self.nodes[run], tangents));
            let Some(call) = call else { break };
            for which in 0..W {
                let inputs = gather(tangents, &call.inputs, which);
                if self.reaches(call, &inputs) {
                    let pushed = match self.pass {
                        Some(pass) => call.rule.push_forward_on(pass, &inputs),
                        None => call.rule.push_forward(&inputs),
                    };
                    scatter(tangents, &call.outputs, which, &pushed);
                    has_sides |= call.rule.turns(&inputs);
                }
            }
        }
        has_sides
    }

    /// From the adjoints of the outputs to those of the inputs.
    pub(super) fn pull_back<const W: usize>(self, adjoints: &mut [[f64; W]]) {
        for (run, call) in self.runs().rev() {
            if let Some(call) = call {
                (0..W).for_each(|which| drop(self.pull_back_call(call, adjoints, which)));
            }
            arithmetic!(self.pull_back(&self.nodes[run], adjoints));
        }
    }

    /// The forward sweep of `vector`, with its derivative along the `tangents` of the inputs, in `changes`.
    pub(super) fn push_forward_along<const W: usize>(
        self,
        tangents: &mut [[f64; W]],
        vector: &mut [[f64; 1]],
        changes: &mut [[f64; W]],
    ) {
        self.push_forward(tangents);
        self.push_forward(vector);
        for (run, call) in self.runs() {
            arithmetic!(self.push_forward_along(&self.nodes[run], self.curves, tangents, vector, changes));
            let Some(call) = call else { break };
            let given = gather(vector, &call.inputs, 0);
            for which in 0..W {
                let [along, changed] = [&*tangents, changes].map(|it| gather(it, &call.inputs, which));
                if !is_zero(&changed) {
                    scatter(changes, &call.outputs, which, &call.rule.push_forward(&changed));
                }
                if !is_zero(&given) && !is_zero(&along) {
                    let bends = call.rule.bend_forward(call.outputs.len(), &given, &along);
                    scatter(changes, &call.outputs, which, &bends.unwrap_or_default());
                }
            }
        }
    }

    /// The reverse sweep, with the derivative of each adjoint along the `tangents` of the inputs, in `changes`.
    ///
    /// Returns whether those would differ on the other side.
    pub(super) fn pull_back_along<const W: usize>(
        self,
        tangents: &mut [[f64; W]],
        adjoints: &mut [[f64; 1]],
        changes: &mut [[f64; W]],
    ) -> bool {
        let has_sides = self.push_forward(tangents);
        for (run, call) in self.runs().rev() {
            if let Some(call) = call {
                let cotangents = gather(adjoints, &call.outputs, 0);
                for which in 0..W {
                    let along = gather(tangents, &call.inputs, which);
                    let changed = gather(changes, &call.outputs, which);
                    if self.reaches(call, &changed) {
                        let pulled = match self.pass {
                            Some(pass) => call.rule.pull_back_on(pass, &along, &changed),
                            None => call.rule.pull_back(&changed),
                        };
                        scatter(changes, &call.inputs, which, &pulled);
                    }
                    if !is_zero(&cotangents) && !is_zero(&along) {
                        let shares = call.rule.bend(&cotangents, &along).unwrap_or_default();
                        scatter(changes, &call.inputs, which, &shares);
                    }
                }
                self.pull_back_call(call, adjoints, 0);
            }
            arithmetic!(self.pull_back_along(&self.nodes[run], self.curves, tangents, adjoints, changes));
        }
        has_sides
    }
}
