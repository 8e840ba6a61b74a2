//! Any differentiable value as a list of [`Real`]s, and a rule between two such lists, in whatever run is going on.

use super::real::Real;
use crate::differentiable::traverse::Visitor;
use crate::shadow::place::Access;
use crate::shadow::{Dual, Place, Shadow, Slot};
use crate::tangent::Few;
use crate::tape::run::has_steps;
use crate::tape::trace::{self, FlatRule};
use crate::tape::{defer, is_recording, new_slots};
use crate::{Differentiable, Scalar};
use std::iter::zip;
use std::rc::Rc;

/// Is shown each float, and its place.
trait VisitEach {
    fn visit<F: Scalar>(&mut self, value: F, place: Place<F>);
}

/// It gathers them.
impl VisitEach for Few<Real> {
    fn visit<F: Scalar>(&mut self, value: F, place: Place<F>) {
        self.push(Real::of(Dual { value, shadow: place.load() }));
    }
}

/// It hands out its own shadows.
impl VisitEach for &[Real] {
    fn visit<F: Scalar>(&mut self, _: F, place: Place<F>) {
        place.store(self.split_off_first().expect("there is one for each float").shadow());
    }
}

struct Each<V>(V);

impl<V: VisitEach> Visitor for Each<V> {
    fn visit_f64(&mut self, values: &[f64], place: Place<[f64]>) {
        values.iter().enumerate().for_each(|(i, &value)| self.0.visit(value, place.element(i)));
    }

    fn visit_f32(&mut self, values: &[f32], place: Place<[f32]>) {
        values.iter().enumerate().for_each(|(i, &value)| self.0.visit(value, place.element(i)));
    }
}

/// The floats of a value, in flat order.
pub(crate) fn reals_of<T: Differentiable>(dual: &Dual<T>) -> Few<Real> {
    let mut reals = Each(Few::new());
    dual.value.__visit(dual.slot().place(), &mut reals);
    reals.0
}

/// `value`, whose floats vary as these do.
pub(crate) fn with_reals<T: Differentiable>(value: T, reals: &[Real]) -> Dual<T> {
    Dual { shadow: shadow_with_reals(&value, reals), value }
}

/// A new shadow for `value`, which shares no memory with any other.
pub(super) fn shadow_with_reals<T: Differentiable>(value: &T, reals: &[Real]) -> Shadow<T> {
    let (slot, mut rest) = (Slot::zero(), Each(reals));
    value.__visit(slot.place_mut().with_access(Access::RuleResult), &mut rest);
    assert!(rest.0.is_empty(), "a tangent has as many floats as its flat form");
    slot.get()
}

pub(crate) fn values_of(reals: &[Real]) -> Few<f64> {
    reals.iter().map(|real| real.value).collect()
}

/// The results of a function of `inputs`, which have these `values`, and whose derivatives are those of `rule`.
pub(crate) fn apply_rule(rule: Rc<dyn FlatRule>, inputs: &[Real], values: Vec<f64>) -> Vec<Real> {
    let inputs_vary = !inputs.iter().all(|input| input.is_constant());
    let shadows = inputs.iter().map(|input| input.shadow::<f64>());
    let results: Vec<Shadow<f64>> = if !inputs_vary {
        vec![Shadow::zero(); values.len()]
    } else if is_recording() {
        let (from, to) = (
            shadows.map(|it| it.slot()).collect(),
            Vec::from_iter((new_slots(values.len())..).take(values.len())),
        );
        let results = to.iter().copied().map(Shadow::from_slot).collect();
        record(rule, from, to);
        results
    } else {
        let tangents = rule.push_forward(&Vec::from_iter(shadows.map(|it| it.tangent())));
        tangents.into_iter().map(Shadow::from_tangent).collect()
    };
    zip(values, results).map(|(value, shadow)| Real::of(Dual { value, shadow })).collect()
}

fn record(rule: Rc<dyn FlatRule>, inputs: Vec<u32>, outputs: Vec<u32>) {
    if !has_steps() {
        return trace::call(inputs, outputs, rule, false);
    }
    defer(move |sweep| {
        let cotangents = Vec::from_iter(outputs.iter().map(|&slot| sweep.take(slot as usize)));
        if cotangents.iter().any(|&cotangent| cotangent != 0.0) {
            zip(&inputs, rule.pull_back(&cotangents))
                .for_each(|(&slot, share)| sweep.add(slot as usize, share));
        }
    });
}
