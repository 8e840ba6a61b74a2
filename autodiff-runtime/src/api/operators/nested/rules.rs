//! The pullback and the differential of a rule, as functions that the outer operator can differentiate.
//!
//! Each is linear in its vector, and the rule's second derivative says how it changes with the rule's own inputs.

use super::marked;
use crate::rules::real::Real;
use crate::rules::reals::{apply_rule, values_of};
use crate::tape::trace::inner::Direction;
use crate::tape::trace::{FlatRule, expect_second_order};
use std::iter::zip;
use std::rc::Rc;

pub(super) fn pulled_back(rule: &Rc<dyn FlatRule>, cotangents: Vec<Real>, inputs: Vec<Real>) -> Vec<Real> {
    if let Some(image) = marked::image(&**rule, Direction::Backward, &cotangents, &inputs, inputs.len()) {
        return image;
    }
    let vector = values_of(&cotangents).into_vec();
    let (values, is_bent) = (rule.pull_back(&vector), is_bent(&**rule, cotangents.len(), &inputs));
    let operands = [cotangents, if is_bent { inputs } else { Vec::new() }].concat();
    apply_rule(Rc::new(Pullback(Linearised { rule: rule.clone(), vector, is_bent })), &operands, values)
}

pub(super) fn pushed_forward(rule: &Rc<dyn FlatRule>, tangents: Vec<Real>, inputs: Vec<Real>) -> Vec<Real> {
    let vector = values_of(&tangents).into_vec();
    let values = rule.push_forward(&vector);
    if let Some(image) = marked::image(&**rule, Direction::Forward, &tangents, &inputs, values.len()) {
        return image;
    }
    let is_bent = is_bent(&**rule, values.len(), &inputs);
    let operands = [tangents, if is_bent { inputs } else { Vec::new() }].concat();
    apply_rule(Rc::new(Differential(Linearised { rule: rule.clone(), vector, is_bent })), &operands, values)
}

/// Whether the rule's slopes vary for the outer operator, which must then be of the first order.
fn is_bent(rule: &dyn FlatRule, outputs: usize, inputs: &[Real]) -> bool {
    let is_bent = !inputs.iter().all(|input| input.is_constant())
        && rule.bend(&vec![0.0; outputs], &vec![0.0; inputs.len()]).is_some();
    if is_bent {
        expect_second_order(1, "a `#[derivative]` rule, or an operation on whole arrays, that is not linear");
    }
    is_bent
}

/// A function of a `vector`, and then of the rule's inputs if it `is_bent`.
struct Linearised {
    rule: Rc<dyn FlatRule>,
    vector: Vec<f64>,
    is_bent: bool,
}

impl Linearised {
    fn bend(&self, cotangents: &[f64], tangents: &[f64]) -> Vec<f64> {
        self.is_bent.then(|| self.rule.bend(cotangents, tangents)).flatten().unwrap_or_default()
    }
}

struct Pullback(Linearised);

impl FlatRule for Pullback {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        let (of_vector, of_inputs) = tangents.split_at(self.0.vector.len());
        let mut changes = self.0.rule.pull_back(of_vector);
        zip(&mut changes, self.0.bend(&self.0.vector, of_inputs)).for_each(|(change, bend)| *change += bend);
        changes
    }

    /// Second derivatives are symmetric, so `bend` is its own transpose.
    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        [self.0.rule.push_forward(cotangents), self.0.bend(&self.0.vector, cotangents)].concat()
    }
}

struct Differential(Linearised);

impl FlatRule for Differential {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        let (of_vector, of_inputs) = tangents.split_at(self.0.vector.len());
        let mut changes = self.0.rule.push_forward(of_vector);
        let bends =
            self.0.is_bent.then(|| self.0.rule.bend_forward(changes.len(), &self.0.vector, of_inputs));
        zip(&mut changes, bends.flatten().unwrap_or_default()).for_each(|(change, bend)| *change += bend);
        changes
    }

    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        [self.0.rule.pull_back(cotangents), self.0.bend(cotangents, &self.0.vector)].concat()
    }
}
