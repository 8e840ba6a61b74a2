//! The sweeps of an inner operator's trace, in numbers that vary for the outer operator.

use super::rules::{pulled_back, pushed_forward};
use super::slopes::slope;
use crate::rules::real::Real;
use crate::rules::reals::apply_rule;
use crate::shadow::{Dual, Shadow, chain};
use crate::tape::run::Lease;
use crate::tape::trace::Call;
use crate::tape::trace::operations::{Arithmetic, Event};
use std::iter::zip;

pub(super) struct Replay {
    workspace: Lease,
    /// The outer shadow of the value in each slot.
    shadows: Vec<Shadow<f64>>,
    /// The slots that the inner operator differentiates in.
    own: Vec<u32>,
    /// Whether each slot depends on one of those.
    is_active: Vec<bool>,
    has_singular_call: bool,
}

impl Replay {
    /// Repeats the trace's operations in the outer run. Its first slots have these `inputs`.
    pub(super) fn new(workspace: Lease, inputs: &[Real], own: Vec<u32>) -> Self {
        let (slots, mut has_singular_call) = (workspace.tape.slot_count(), false);
        let (mut shadows, mut is_active) = (vec![Shadow::zero(); slots], vec![false; slots]);
        zip(&mut shadows[1..], inputs).for_each(|(shadow, input)| *shadow = input.shadow());
        own.iter().for_each(|&slot| is_active[slot as usize] = true);
        workspace.tape.with_events(|events| {
            events.iter().for_each(|event| match event {
                Event::Arithmetic(Arithmetic { target, sources: [a, b], point, curvature }) => {
                    let values = [point.x, point.y, point.z];
                    shadows[target] =
                        chain([shadows[a], shadows[b]], values, || [point.p, point.q], curvature);
                    is_active[target] = is_active[a] || is_active[b];
                }
                Event::Call(call) => {
                    let inputs = read(&shadows, &call.inputs);
                    let outputs = apply_rule(call.rule.clone(), &inputs, vec![0.0; call.outputs.len()]);
                    let is_given_active = call.inputs.iter().any(|&slot| is_active[slot as usize]);
                    has_singular_call |= call.is_singular();
                    // An apex adds to an output of the call before it.
                    for ((&slot, before), output) in
                        zip(zip(&call.outputs, read(&shadows, &call.outputs)), outputs)
                    {
                        shadows[slot as usize] = plus(before, output).shadow();
                        is_active[slot as usize] |= is_given_active;
                    }
                }
            });
        });
        Self { workspace, shadows, own, is_active, has_singular_call }
    }

    /// Zeros that vary as the values in these slots do.
    pub(super) fn values(&self, slots: &[u32]) -> Vec<Real> {
        read(&self.shadows, slots)
    }

    /// The partial derivative of an operation in one operand.
    fn slope(
        &self,
        Arithmetic { target, sources: [a, b], point, curvature }: Arithmetic,
        operand: usize,
    ) -> Real {
        let real = |value, slot: usize| Real::of(Dual { value, shadow: self.shadows[slot] });
        slope(curvature, point, [real(point.x, a), real(point.y, b), real(point.z, target)], operand)
    }

    /// Refuses a length of zero on the way to these slots. The sweeps would give `|x|²` no curvature there.
    fn expect_regular(&self, results: impl Iterator<Item = u32>) {
        if !self.has_singular_call {
            return;
        }
        let mut is_used = vec![false; self.shadows.len()];
        results.for_each(|slot| is_used[slot as usize] = true);
        self.workspace.tape.with_events(|events| {
            events.iter().rev().for_each(|event| match event {
                Event::Arithmetic(operation) if is_used[operation.target] => {
                    operation.sources.into_iter().for_each(|slot| is_used[slot] = true);
                }
                Event::Call(call) if call.outputs.iter().any(|&slot| is_used[slot as usize]) => {
                    assert!(
                        !(call.is_singular() && self.is_given_active(call)),
                        "an operator inside a derivative met `abs`, `sqrt` or a length at exactly zero, where its \
                         curvature depends on the direction. Write the square of a length as a sum of squares, or \
                         use `hessian!` or `hvp!` alone"
                    );
                    call.inputs.iter().for_each(|&slot| is_used[slot as usize] = true);
                }
                _ => {}
            });
        });
    }

    fn is_given_active(&self, call: &Call) -> bool {
        call.inputs.iter().any(|&slot| self.is_active[slot as usize])
    }

    /// Whether this tangent or cotangent goes through the call.
    fn passes(&self, call: &Call, vector: &[Real]) -> bool {
        !call.is_singular() && self.is_given_active(call) && !vector.iter().all(|&real| is_nothing(real))
    }

    /// The adjoints of the operator's own inputs.
    pub(super) fn pull_back(&self, seeds: impl Iterator<Item = (u32, Real)> + Clone) -> Vec<Real> {
        self.expect_regular(seeds.clone().map(|(slot, _)| slot));
        let mut adjoints = Vector::of(self.shadows.len(), seeds);
        self.workspace.tape.with_events(|events| {
            events.iter().rev().for_each(|event| match event {
                Event::Arithmetic(operation) => {
                    let adjoint = adjoints.0[operation.target];
                    for (operand, source) in operation.sources.into_iter().enumerate() {
                        if self.is_active[source] && !is_nothing(adjoint) {
                            adjoints.add(source, times(adjoint, self.slope(operation, operand)));
                        }
                    }
                }
                Event::Call(call) => {
                    let cotangents = adjoints.read(&call.outputs);
                    if self.passes(call, &cotangents) {
                        adjoints.add_all(
                            &call.inputs,
                            pulled_back(&call.rule, cotangents, self.values(&call.inputs)),
                        );
                    }
                }
            });
        });
        adjoints.read(&self.own)
    }

    /// The tangents of the slots `results`.
    pub(super) fn push_forward(
        &self,
        seeds: impl IntoIterator<Item = (u32, Real)>,
        results: &[u32],
    ) -> Vec<Real> {
        self.expect_regular(results.iter().copied());
        let mut tangents = Vector::of(self.shadows.len(), seeds);
        self.workspace.tape.with_events(|events| {
            events.iter().for_each(|event| match event {
                Event::Arithmetic(operation) => {
                    for (operand, source) in operation.sources.into_iter().enumerate() {
                        if !is_nothing(tangents.0[source]) {
                            tangents.add(
                                operation.target,
                                times(tangents.0[source], self.slope(operation, operand)),
                            );
                        }
                    }
                }
                Event::Call(call) => {
                    let given = tangents.read(&call.inputs);
                    if self.passes(call, &given) {
                        tangents.add_all(
                            &call.outputs,
                            pushed_forward(&call.rule, given, self.values(&call.inputs)),
                        );
                    }
                }
            });
        });
        tangents.read(results)
    }

    pub(super) fn gradient(&self, result: u32) -> Vec<Real> {
        self.pull_back(std::iter::once((result, Real::one())))
    }

    /// The derivatives of the slots `rows`, row by row, from as few sweeps as will do.
    pub(super) fn jacobian(&self, rows: &[u32]) -> Vec<Real> {
        if rows.len() <= self.own.len() {
            return rows.iter().flat_map(|&row| self.gradient(row)).collect();
        }
        let columns =
            Vec::from_iter(self.own.iter().map(|&slot| self.push_forward([(slot, Real::one())], rows)));
        (0..rows.len()).flat_map(|row| columns.iter().map(move |column| column[row])).collect()
    }
}

fn read(shadows: &[Shadow<f64>], slots: &[u32]) -> Vec<Real> {
    slots.iter().map(|&slot| Real::of(Dual { value: 0.0, shadow: shadows[slot as usize] })).collect()
}

/// A tangent or an adjoint for each slot.
struct Vector(Vec<Real>);

impl Vector {
    fn of(slots: usize, seeds: impl IntoIterator<Item = (u32, Real)>) -> Self {
        let mut vector = Self(vec![Real::zero(); slots]);
        seeds.into_iter().for_each(|(slot, seed)| vector.add(slot as usize, seed));
        vector
    }

    fn add(&mut self, slot: usize, term: Real) {
        if slot != 0 {
            self.0[slot] = plus(self.0[slot], term);
        }
    }

    fn add_all(&mut self, slots: &[u32], terms: Vec<Real>) {
        zip(slots, terms).for_each(|(&slot, term)| self.add(slot as usize, term));
    }

    fn read(&self, slots: &[u32]) -> Vec<Real> {
        slots.iter().map(|&slot| self.0[slot as usize]).collect()
    }
}

/// Whether it is zero, and stays so as the outer inputs move.
fn is_nothing(real: Real) -> bool {
    real.value == 0.0 && real.is_constant()
}

fn plus(sum: Real, term: Real) -> Real {
    if is_nothing(sum) { term } else { sum + term }
}

fn times(derivative: Real, slope: Real) -> Real {
    if slope.value == 1.0 && slope.is_constant() { derivative } else { derivative.scaled(slope) }
}
