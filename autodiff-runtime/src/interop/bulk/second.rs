//! A step in a trace, which sweeps it both ways and may want its second derivative.

use super::vectors::is_zero;
use super::{Floats, Input, Step, Way};
use crate::shadow::Dual;
use crate::tape::apex;
use crate::tape::trace::{self, FlatRule};
use std::rc::Rc;

/// From the result's cotangent and a tangent for each operand, the change in each operand's adjoint.
type Bend = dyn Fn(&[f64], Vec<Vec<f64>>) -> Vec<Vec<f64>>;

/// What is known of an operation's second derivative.
#[derive(Default)]
pub(super) enum Second {
    #[default]
    Zero,
    /// It holds the name of the operation.
    Unknown(&'static str),
    Given(Box<Bend>),
}

impl Step {
    /// Gives the second derivative of a step of `N` operands. `bend` is called only if that is wanted.
    ///
    /// Its closure gets an empty tangent for a constant operand, and what it returns for that one is not used.
    pub fn bend<B, const N: usize>(mut self, bend: impl FnOnce() -> B) -> Self
    where
        B: Fn(&[f64], [Vec<f64>; N]) -> [Vec<f64>; N] + 'static,
    {
        if !self.terms.is_empty() && trace::wants_curvatures() {
            let bend = bend();
            self.second = Second::Given(Box::new(move |cotangent, tangents| {
                bend(cotangent, tangents.try_into().expect("one for each operand")).into()
            }));
        }
        self
    }

    /// An operation that is linear in each of two operands. The map along one is made from the floats of the other.
    pub fn bilinear<A: Floats, B: Floats, L, R>(
        (left, along_left): (&Dual<A>, impl Fn(Vec<f64>) -> L + 'static),
        (right, along_right): (&Dual<B>, impl Fn(Vec<f64>) -> R + 'static),
    ) -> Self
    where
        L: Fn(Way, &[f64], &mut [f64]) + 'static,
        R: Fn(Way, &[f64], &mut [f64]) + 'static,
    {
        let step = Self::new()
            .term(Input::of(left), || along_left(right.value.floats()))
            .term(Input::of(right), || along_right(left.value.floats()));
        if step.terms.len() < 2 {
            return step.linear();
        }
        step.bend(|| {
            move |cotangent: &[f64], [left, right]: [Vec<f64>; 2]| {
                let (left_len, right_len) = (left.len(), right.len());
                let change_left = image(&along_left(right), Way::Pull, cotangent, left_len);
                [change_left, image(&along_right(left), Way::Pull, cotangent, right_len)]
            }
        })
    }

    /// Says that the operation is linear, at least piecewise.
    pub fn linear(self) -> Self {
        Self { second: Second::Zero, ..self }
    }

    /// Says which floats of the result are lengths of zero: `find` gives the position of each, and the slots of its
    /// vector. It is called only if second derivatives are wanted.
    pub fn apexes(mut self, find: impl FnOnce(&Self) -> Vec<(usize, Vec<u32>)>) -> Self {
        if !self.terms.is_empty() && trace::wants_curvatures() {
            self.apexes = find(&self);
        }
        self
    }

    /// The slots of the operand at this position, or none if it is a constant.
    pub fn slots_of(&self, position: usize) -> Vec<u32> {
        self.terms
            .iter()
            .filter(|term| term.position == position)
            .flat_map(|term| term.input.slots())
            .collect()
    }

    /// Names an operation whose second derivative is refused.
    pub fn first_order(self, name: &'static str) -> Self {
        Self { second: Second::Unknown(name), ..self }
    }

    /// Records the step in a trace. Its result has `len` new slots from `first` on.
    #[cold]
    #[track_caller]
    pub(super) fn trace(mut self, first: u32, len: usize) {
        if let Second::Unknown(name) = self.second {
            assert!(
                !trace::wants_curvatures(),
                "{name} has no second derivative. Write it out with other operations, or give a function that \
                 calls it a `#[derivative]` that has one"
            );
        }
        let inputs = self.terms.iter().flat_map(|term| term.input.slots()).collect();
        let apexes = std::mem::take(&mut self.apexes);
        trace::call(inputs, (first..).take(len).collect(), Rc::new(Traced(self, len)), false);
        apexes.into_iter().for_each(|(position, slots)| apex::record(slots, first + position as u32));
    }
}

struct Traced(Step, usize);

impl Traced {
    /// Cuts the flat form of the varying operands into each one's.
    fn parts<'a>(&self, mut flat: &'a [f64]) -> impl Iterator<Item = &'a [f64]> {
        self.0.terms.iter().map(move |term| flat.split_off(..term.input.len()).expect("one for each slot"))
    }
}

impl FlatRule for Traced {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        let mut result = vec![0.0; self.1];
        let terms = self.0.terms.iter().zip(self.parts(tangents));
        terms
            .filter(|(_, tangent)| !is_zero(tangent))
            .for_each(|(term, tangent)| (term.map)(Way::Push, tangent, &mut result));
        result
    }

    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        self.0
            .terms
            .iter()
            .flat_map(|term| image(&term.map, Way::Pull, cotangents, term.input.len()))
            .collect()
    }

    fn bend(&self, cotangents: &[f64], flat: &[f64]) -> Option<Vec<f64>> {
        let Second::Given(bend) = &self.0.second else { return None };
        let mut tangents = vec![Vec::new(); self.0.operands];
        self.0
            .terms
            .iter()
            .zip(self.parts(flat))
            .for_each(|(term, tangent)| tangents[term.position] = tangent.to_vec());
        let changes = bend(cotangents, tangents);
        Some(self.0.terms.iter().flat_map(|term| &changes[term.position]).copied().collect())
    }
}

/// The `len` floats that a linear map makes of `source`. Zeros stay zeros, whatever the slopes.
fn image(map: &impl Fn(Way, &[f64], &mut [f64]), way: Way, source: &[f64], len: usize) -> Vec<f64> {
    let mut target = vec![0.0; len];
    if !is_zero(source) {
        map(way, source, &mut target);
    }
    target
}
