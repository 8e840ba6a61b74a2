//! The sweeps of a trace. Each carries `W` vectors at once, and only reads the trace.

use super::{Bend, Call, Pass, Trace};
use crate::real::times;
use crate::tape::nodes::Node;
use std::array::from_fn;
use std::ops::Range;

/// A trace, and its nodes.
#[derive(Clone, Copy)]
pub(super) struct Sweeps<'t> {
    pub(super) trace: &'t Trace,
    pub(super) nodes: &'t [Node],
    pub(super) pass: Pass,
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn add<const W: usize>(sum: &mut [f64; W], terms: [f64; W]) {
    *sum = from_fn(|i| sum[i] + terms[i]);
}

/// `weights[0] * vectors[0] + weights[1] * vectors[1]`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn combine<const W: usize, const CAREFUL: bool>(vectors: [[f64; W]; 2], weights: [f64; 2]) -> [f64; W] {
    from_fn(|i| times::<CAREFUL>(vectors[0][i], weights[0]) + times::<CAREFUL>(vectors[1][i], weights[1]))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn scaled<const W: usize, const CAREFUL: bool>(vector: [f64; W], weight: f64) -> [f64; W] {
    from_fn(|i| times::<CAREFUL>(vector[i], weight))
}

fn is_zero(vector: &[f64]) -> bool {
    vector.iter().all(|&float| float == 0.0)
}

fn gather<const W: usize>(values: &[[f64; W]], slots: &[u32], which: usize) -> Vec<f64> {
    slots.iter().map(|&slot| values[slot as usize][which]).collect()
}

fn scatter<const W: usize>(values: &mut [[f64; W]], slots: &[u32], which: usize, shares: &[f64]) {
    for (&slot, share) in slots.iter().zip(shares).filter(|(slot, _)| **slot != 0) {
        values[slot as usize][which] += share;
    }
}

impl Call {
    /// Returns the cotangents of the outputs.
    pub(super) fn pull_back<const W: usize>(&self, adjoints: &mut [[f64; W]], which: usize) -> Vec<f64> {
        let cotangents = gather(adjoints, &self.outputs, which);
        if self.is_hook || self.rule.is_probed() || !is_zero(&cotangents) {
            scatter(adjoints, &self.inputs, which, &self.rule.pull_back(&cotangents));
        }
        cotangents
    }
}

impl<'t> Sweeps<'t> {
    /// Each run of nodes, with the call that follows it.
    pub(super) fn runs(self) -> impl DoubleEndedIterator<Item = (Range<usize>, Option<&'t Call>)> {
        self.trace.runs(self.nodes.len())
    }

    /// From the tangents of the inputs to those of every slot. Returns whether they would differ on the other side.
    pub(super) fn push_forward<const W: usize, const CAREFUL: bool>(self, tangents: &mut [[f64; W]]) -> bool {
        let mut has_sides = false;
        for (run, call) in self.runs() {
            for &Node { target, sources: [first, second], partials } in &self.nodes[run] {
                let operands = [tangents[first as usize], tangents[second as usize]];
                tangents[target as usize] = combine::<W, CAREFUL>(operands, partials);
            }
            let Some(call) = call else { break };
            for which in 0..W {
                let inputs = gather(tangents, &call.inputs, which);
                if call.rule.is_probed() || !is_zero(&inputs) {
                    scatter(tangents, &call.outputs, which, &call.rule.push_forward_on(self.pass, &inputs));
                    has_sides |= call.rule.has_sides();
                }
            }
        }
        has_sides
    }

    /// From the adjoints of the outputs to those of the inputs.
    pub(super) fn pull_back<const W: usize, const CAREFUL: bool>(self, adjoints: &mut [[f64; W]]) {
        for (run, call) in self.runs().rev() {
            if let Some(call) = call {
                (0..W).for_each(|which| drop(call.pull_back(adjoints, which)));
            }
            for node in self.nodes[run].iter().rev() {
                let adjoint = std::mem::replace(&mut adjoints[node.target as usize], [0.0; W]);
                for i in 0..2 {
                    if node.sources[i] != 0 {
                        add(
                            &mut adjoints[node.sources[i] as usize],
                            scaled::<W, CAREFUL>(adjoint, node.partials[i]),
                        );
                    }
                }
            }
        }
    }

    /// The reverse sweep, with the derivative of each adjoint along the `tangents` of the inputs, in `changes`.
    ///
    /// Returns whether those would differ on the other side.
    pub(super) fn pull_back_along<const W: usize, const CAREFUL: bool>(
        self,
        tangents: &mut [[f64; W]],
        adjoints: &mut [[f64; 1]],
        changes: &mut [[f64; W]],
    ) -> bool {
        let has_sides = self.push_forward::<W, CAREFUL>(tangents);
        let mut curvatures = self.trace.curvatures.iter().rev();
        for (run, call) in self.runs().rev() {
            if let Some(call) = call {
                let cotangents = gather(adjoints, &call.outputs, 0);
                for which in 0..W {
                    let along = gather(tangents, &call.inputs, which);
                    let changed = gather(changes, &call.outputs, which);
                    if call.rule.is_probed() || !is_zero(&changed) {
                        scatter(
                            changes,
                            &call.inputs,
                            which,
                            &call.rule.pull_back_on(self.pass, &along, &changed),
                        );
                    }
                    if !is_zero(&cotangents) && !is_zero(&along) {
                        let shares = call.rule.bend(&cotangents, &along).unwrap_or_default();
                        scatter(changes, &call.inputs, which, &shares);
                    }
                }
                call.pull_back(adjoints, 0);
            }
            for (node, bend) in self.nodes[run.clone()].iter().zip(&self.trace.bends[run]).rev() {
                let (target, sources) =
                    (node.target as usize, [node.sources[0] as usize, node.sources[1] as usize]);
                let adjoint = adjoints[target][0];
                let change = changes[target];
                let mut shares: [_; 2] = from_fn(|i| scaled::<W, CAREFUL>(change, node.partials[i]));
                // The change of each partial, times the adjoint.
                let mut bend_by = |of_partials: [[f64; W]; 2]| {
                    add(&mut shares[0], scaled::<W, CAREFUL>(of_partials[0], adjoint));
                    add(&mut shares[1], scaled::<W, CAREFUL>(of_partials[1], adjoint));
                };
                match bend {
                    Bend::Zero => {}
                    Bend::Product => bend_by([tangents[sources[1]], tangents[sources[0]]]),
                    Bend::Saved => {
                        let &[xx, xy, yy] = curvatures.next().expect("the node saved them");
                        let along = [tangents[sources[0]], tangents[sources[1]]];
                        bend_by([
                            combine::<W, CAREFUL>(along, [xx, xy]),
                            combine::<W, CAREFUL>(along, [xy, yy]),
                        ]);
                    }
                    Bend::Factored => {
                        let [first, second] = from_fn(|_| curvatures.next().expect("the node saved them"));
                        let term = |operand: usize, partial: usize| {
                            scaled::<W, CAREFUL>(tangents[sources[operand]], first[operand + partial])
                        };
                        bend_by(from_fn(|i| {
                            combine::<W, CAREFUL>([term(0, i), term(1, i)], [second[i], second[i + 1]])
                        }));
                    }
                }
                for i in 0..2 {
                    if sources[i] != 0 {
                        adjoints[sources[i]][0] += times::<CAREFUL>(adjoint, node.partials[i]);
                        add(&mut changes[sources[i]], shares[i]);
                    }
                }
            }
        }
        has_sides
    }
}
