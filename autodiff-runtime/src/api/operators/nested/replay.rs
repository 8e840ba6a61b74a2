//! The sweeps of an inner operator's trace, as operations of an outer operator that has a trace too.

use super::rules::{pulled_back, pushed_forward};
use super::slopes::slope;
use crate::rules::real::Real;
use crate::rules::reals::apply_rule;
use crate::shadow::{Dual, Shadow, chain};
use crate::tape::trace::events::{Arithmetic, Event};
use crate::tape::trace::inner::Direction;
use crate::tape::trace::{Call, Sweeps};
use std::iter::zip;

pub(super) struct Replay {
    /// The outer shadow of the value in each slot.
    shadows: Vec<Shadow<f64>>,
    /// Whether each slot depends on one that the inner operator differentiates in.
    is_active: Vec<bool>,
}

impl Replay {
    /// Repeats the trace's operations in the outer run. Its first slots have these `inputs`.
    pub(super) fn new(trace: Sweeps, inputs: &[Real], own: &[u32]) -> Self {
        let is_active = trace.dependents(own);
        let mut shadows = vec![Shadow::zero(); is_active.len()];
        zip(&mut shadows[1..], inputs).for_each(|(shadow, input)| *shadow = input.shadow());
        trace.events().for_each(|event| match event {
            Event::Arithmetic(Arithmetic { target, sources: [a, b], point, curvature }) => {
                let values = [point.x, point.y, point.z];
                shadows[target] = chain([shadows[a], shadows[b]], values, || [point.p, point.q], curvature);
            }
            Event::Call(call) => {
                let inputs = read(&shadows, &call.inputs);
                let outputs = apply_rule(call.rule.clone(), &inputs, vec![0.0; call.outputs.len()]);
                // An apex adds to an output of the call before it.
                for ((&slot, before), output) in
                    zip(zip(&call.outputs, read(&shadows, &call.outputs)), outputs)
                {
                    shadows[slot as usize] = plus(before, output).shadow();
                }
            }
        });
        Self { shadows, is_active }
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

    /// Whether this tangent or cotangent goes through the call.
    fn passes(&self, call: &Call, vector: &[Real]) -> bool {
        !call.is_singular() && call.reads_any(&self.is_active) && !vector.iter().all(|&real| is_nothing(real))
    }

    pub(super) fn image(
        &self,
        trace: Sweeps,
        direction: Direction,
        given: &[(u32, Real)],
        slots: &[u32],
    ) -> Vec<Real> {
        let mut vector = Vector(vec![Real::zero(); self.shadows.len()]);
        given.iter().for_each(|&(slot, seed)| vector.add(slot as usize, seed));
        match direction {
            Direction::Forward => trace.events().for_each(|event| self.push_forward(event, &mut vector)),
            Direction::Backward => trace.events().rev().for_each(|event| self.pull_back(event, &mut vector)),
        }
        vector.read(slots)
    }

    fn pull_back(&self, event: Event, adjoints: &mut Vector) {
        match event {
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
        }
    }

    fn push_forward(&self, event: Event, tangents: &mut Vector) {
        match event {
            Event::Arithmetic(operation) => {
                for (operand, source) in operation.sources.into_iter().enumerate() {
                    if !is_nothing(tangents.0[source]) {
                        tangents
                            .add(operation.target, times(tangents.0[source], self.slope(operation, operand)));
                    }
                }
            }
            Event::Call(call) => {
                let given = tangents.read(&call.inputs);
                if self.passes(call, &given) {
                    tangents
                        .add_all(&call.outputs, pushed_forward(&call.rule, given, self.values(&call.inputs)));
                }
            }
        }
    }
}

fn read(shadows: &[Shadow<f64>], slots: &[u32]) -> Vec<Real> {
    slots.iter().map(|&slot| Real::of(Dual { value: 0.0, shadow: shadows[slot as usize] })).collect()
}

/// A tangent or an adjoint for each slot.
struct Vector(Vec<Real>);

impl Vector {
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
