//! Sparse Jacobians and Hessians, as graphs of linear maps.
//!
//! A Jacobian's graph is the trace. A Hessian is the Jacobian of the reverse sweep, so its graph also has a vertex for
//! the adjoint of each slot. At an [apex] it is the mean of two opposite sides, which agree if the function is smooth.

use super::elimination::{Edge, Graph, Scratch, Sweep};
use super::events::{Arithmetic, Event};
use super::jets::Side;
use super::{Call, Sweeps};
use crate::SparseMatrix;
use crate::real::scale;
use crate::tape::nodes::Bend;
use crate::tape::{Tape, apex};
use std::iter::zip;

/// A trace, and then some edges that are not its own.
struct Linearised<'t> {
    trace: Sweeps<'t>,
    /// The edges of each of its calls, whose rules run only once.
    of_calls: Vec<Vec<Edge>>,
    further: Vec<Edge>,
}

/// The edge, unless it has a constant end.
fn edge(target: usize, source: usize, weight: f64) -> Option<Edge> {
    (target != 0 && source != 0).then_some(Edge { target: target as u32, source: source as u32, weight })
}

impl<'t> Linearised<'t> {
    fn of(trace: Sweeps<'t>, side: &Side) -> Self {
        let edges =
            |call: &Call| call.slopes(side).filter_map(|(to, from, slope)| edge(to, from, slope)).collect();
        Self { trace, of_calls: trace.calls.iter().map(edges).collect(), further: Vec::new() }
    }

    fn add(&mut self, target: usize, source: usize, weight: f64) {
        self.further.extend(edge(target, source, weight));
    }
}

impl Graph for Linearised<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull_back(&self, mut sweep: Sweep) {
        let follow = |sweep: &mut Sweep, edges: &[Edge]| {
            for edge in edges.iter().rev() {
                if let Some(mut region) = sweep.at(edge.target) {
                    region.reach(edge.source, edge.weight);
                }
            }
        };
        follow(&mut sweep, &self.further);
        let mut of_calls = self.of_calls.iter().rev();
        for (run, call) in self.trace.runs().rev() {
            call.and_then(|_| of_calls.next()).inspect(|edges| follow(&mut sweep, edges));
            let mut nodes = &self.trace.nodes[run];
            while let Some(mut node) = nodes.split_off_last() {
                let Some(mut region) = sweep.at(node.target) else { continue };
                loop {
                    region.reach(node.sources[0], node.partials[0]);
                    region.reach(node.sources[1], node.partials[1]);
                    if node.bend != Bend::CONTINUED {
                        break;
                    }
                    node = nodes.split_off_last().expect("a node continues the one before it");
                }
            }
        }
    }
}

impl Tape {
    /// Fills `matrix` with the derivatives of the values in the slots `rows` with respect to the first `width`.
    pub(crate) fn sparse_jacobian(&self, rows: &[u32], width: usize, matrix: &mut SparseMatrix) {
        self.with_scratch(|trace, scratch| {
            scratch.eliminate(trace.slots, &Linearised::of(trace, &Side::default()), (rows, width), matrix);
        });
    }

    /// Fills `matrix` with the Hessian of the value in the slot `result` with respect to the first `width`.
    pub(crate) fn sparse_hessian(&self, result: u32, width: usize, matrix: &mut SparseMatrix) {
        self.with_scratch(|trace, scratch| {
            assert!(u32::try_from(2 * trace.slots).is_ok(), "a sparse Hessian can track 2^31 values at most");
            let mut fill = |side: &Side, matrix: &mut SparseMatrix| {
                let (graph, adjoints) = (Linearised::of(trace, side), vec![None; trace.slots]);
                let mut sweep = Reversal { graph, adjoints, side };
                sweep.adjoints[result as usize] = Some(1.0);
                trace.events().rev().for_each(|event| match event {
                    Event::Arithmetic(operation) => sweep.arithmetic(operation),
                    Event::Call(call) => sweep.call(call),
                });
                let rows = Vec::from_iter((1..=width).map(|slot| sweep.vertex(slot) as u32));
                scratch.eliminate(2 * trace.slots, &sweep.graph, (&rows, width), matrix);
            };
            let sides = trace.settle(width);
            fill(&sides[0], matrix);
            if let Some(behind) = sides.get(1) {
                let mut other = matrix.clone();
                fill(behind, &mut other);
                apex::average(matrix.values_mut(), other.values_mut());
            }
        });
        matrix.symmetrise();
    }

    fn with_scratch(&self, use_them: impl FnOnce(Sweeps, &mut Scratch)) {
        let mut scratch = std::mem::take(&mut self.trace.borrow_mut().scratch);
        self.with_sweeps(|trace| use_them(trace, &mut scratch));
        self.trace.borrow_mut().scratch = scratch;
    }
}

/// A reverse sweep that adds its own derivative to the graph. A slot that does not reach the result has no adjoint.
struct Reversal<'t> {
    graph: Linearised<'t>,
    adjoints: Vec<Option<f64>>,
    side: &'t Side,
}

impl Reversal<'_> {
    /// That of a slot's adjoint. They come after the slots, and in the opposite order.
    fn vertex(&self, slot: usize) -> usize {
        if slot == 0 { 0 } else { 2 * self.adjoints.len() - slot }
    }

    fn pull_back(&mut self, target: usize, source: usize, slope: f64) {
        if let Some(adjoint) = self.adjoints[target].filter(|_| source != 0) {
            *self.adjoints[source].get_or_insert(0.0) += scale(adjoint, slope);
            self.graph.add(self.vertex(source), self.vertex(target), slope);
        }
    }

    fn arithmetic(&mut self, Arithmetic { target, sources, point, curvature }: Arithmetic) {
        let Some(adjoint) = self.adjoints[target] else { return };
        zip(sources, [point.p, point.q]).for_each(|(source, slope)| self.pull_back(target, source, slope));
        let (factors, has) = (curvature.factors(&point), curvature.pattern());
        for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter(|(i, j)| has[i + j]) {
            let [first, second] = factors[i + j];
            self.graph.add(self.vertex(sources[i]), sources[j], scale(scale(adjoint, first), second));
        }
    }

    fn call(&mut self, call: &Call) {
        let adjoints = Vec::from_iter(call.outputs.iter().map(|&slot| self.adjoints[slot as usize]));
        if adjoints.iter().all(Option::is_none) {
            return;
        }
        let cotangents = Vec::from_iter(adjoints.into_iter().map(Option::unwrap_or_default));
        call.slopes(self.side).for_each(|(target, source, slope)| self.pull_back(target, source, slope));
        if call.rule.is_probed() {
            call.inputs.iter().for_each(|&slot| self.adjoints[slot as usize] = Some(f64::NAN));
        }
        for (position, &source) in call.inputs.iter().enumerate() {
            let Some(changes) = call.rule.bend(&cotangents, &unit(position, call.inputs.len())) else {
                return;
            };
            for (&slot, change) in zip(&call.inputs, changes) {
                self.graph.add(self.vertex(slot as usize), source as usize, change);
            }
        }
    }
}

impl Call {
    /// Each output and input, with the slope of one in the other.
    fn slopes(&self, side: &Side) -> impl Iterator<Item = (usize, usize, f64)> {
        assert!(
            !self.is_hook,
            "a hook of `with_derivative` need not be linear, and so has no sparse matrix; use `jacobian!`"
        );
        self.outputs.iter().enumerate().flat_map(move |(position, &output)| {
            let slopes = match self.is_singular() {
                true => self.rule.slopes_along(&self.read(&side.jets)),
                false => self.rule.pull_back(&unit(position, self.outputs.len())),
            };
            zip(&self.inputs, slopes).map(move |(&input, slope)| (output as usize, input as usize, slope))
        })
    }
}

pub(crate) fn unit(axis: usize, dimension: usize) -> Vec<f64> {
    (0..dimension).map(|position| f64::from(position == axis)).collect()
}
