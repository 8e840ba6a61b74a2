//! A step in a trace, which sweeps it both ways and may want its second derivative.

use super::input::Shadows;
use super::nodes;
use super::step::Term;
use super::vectors::is_zero;
use super::{Kept, Map, Source, Step, Terms, Way, With};
use crate::tape::apex::Cone;
use crate::tape::new_slots;
use crate::tape::run::has_steps;
use crate::tape::trace::{self, FlatRule};
use std::rc::Rc;

/// From the result's cotangent and a tangent for each operand, the change in each operand's adjoint.
type Bend = dyn Fn(&[f64], Vec<Vec<f64>>) -> Vec<Vec<f64>>;

/// From the slots of each operand, or none for a constant, it records [nodes] and gives the slots of the result.
type Recorder = dyn FnOnce(&[Vec<u32>]) -> Vec<u32>;

/// Each position in the result that is at an apex, with the slots that it is the length of.
type Apexes = Vec<(usize, Vec<u32>)>;

/// What is known of an operation's second derivative.
#[derive(Default)]
pub(super) enum Second {
    #[default]
    Zero,
    /// It holds the name of the operation.
    Unknown(&'static str),
    Given(Box<Bend>),
    ByFloats(Box<Recorder>),
    AtApexes(Box<(Self, Apexes)>),
}

impl<T: Terms> Step<T> {
    #[inline]
    fn is_curved(&self) -> bool {
        self.terms.varies() && !has_steps() && trace::wants_curvatures()
    }

    /// Gives the second derivative of a step of `N` operands. `bend` is called only if that is wanted.
    ///
    /// Its closure gets an empty tangent for a constant operand, and what it returns for that one is not used.
    #[inline]
    pub fn bend<B, const N: usize>(mut self, bend: impl FnOnce() -> B) -> Self
    where
        B: Fn(&[f64], [Vec<f64>; N]) -> [Vec<f64>; N] + 'static,
    {
        if self.is_curved() {
            let bend = bend();
            self.second = Second::Given(Box::new(move |cotangent, tangents| {
                bend(cotangent, tangents.try_into().expect("one for each operand")).into()
            }));
        }
        self
    }

    /// Gives it by operations on single floats. `recorder` is called only if it is wanted.
    #[inline]
    pub fn by_floats<R>(mut self, recorder: impl FnOnce() -> R) -> Self
    where
        R: FnOnce(&[Vec<u32>]) -> Vec<u32> + 'static,
    {
        if self.is_curved() {
            self.second = Second::ByFloats(Box::new(recorder()));
        }
        self
    }

    /// Says that the result is the inner product of the first operand and the last, which have these floats.
    #[inline]
    pub fn of_inner_product(self, floats: impl FnOnce() -> [Kept; 2]) -> Self {
        self.by_floats(|| {
            let [left, right] = floats();
            move |slots: &[Vec<u32>]| {
                vec![nodes::inner_product([&slots[0], &slots[slots.len() - 1]], [&left, &right])]
            }
        })
    }

    /// Says that the operation is linear, at least piecewise.
    #[inline]
    pub fn linear(self) -> Self {
        Self { second: Second::Zero, ..self }
    }

    /// Names an operation whose second derivative is refused.
    #[inline]
    pub fn first_order(self, name: &'static str) -> Self {
        Self { second: Second::Unknown(name), ..self }
    }

    /// Says which floats of the result are lengths of zero, after all else that is said of its second derivative.
    /// `find` has the slots of each operand, or none for a constant. It is called only if second derivatives are wanted.
    #[inline]
    pub fn apexes(mut self, find: impl FnOnce(Vec<Vec<u32>>) -> Apexes) -> Self {
        if self.is_curved() {
            self.second = Second::AtApexes(Box::new((self.second, find(slots(&self.terms)))));
        }
        self
    }
}

impl Step {
    /// An operation that is linear in each of two operands. The map along one is made from the floats of the other.
    #[inline]
    pub fn bilinear<L: Map, R: Map>(
        (left, along_left): (&impl Source, impl Fn(Kept) -> L + 'static),
        (right, along_right): (&impl Source, impl Fn(Kept) -> R + 'static),
    ) -> With<Option<Term<L>>, R> {
        let terms = (
            Term::of(left.input(), || along_left(right.kept())),
            Term::of(right.input(), || along_right(left.kept())),
        );
        let step = Step { terms, second: Second::Zero };
        if step.terms.0.is_none() || step.terms.1.is_none() {
            return step;
        }
        step.bend(|| {
            move |cotangent: &[f64], [left, right]: [Vec<f64>; 2]| {
                let (left_len, right_len) = (left.len(), right.len());
                let change_left = pulled(&along_left(right.into()), cotangent, left_len);
                [change_left, pulled(&along_right(left.into()), cotangent, right_len)]
            }
        })
    }
}

fn listed(terms: &dyn Terms) -> Vec<Option<&Term>> {
    let mut list = Vec::new();
    terms.each(&mut |term| list.push(term));
    list
}

fn slots(terms: &dyn Terms) -> Vec<Vec<u32>> {
    listed(terms).into_iter().map(|term| term.iter().flat_map(|term| term.input.slots()).collect()).collect()
}

impl Second {
    pub(super) const UNNAMED: Self = Self::Unknown("this operation on arrays");

    /// Records a step in a trace, and gives the `len` new slots of its result.
    #[cold]
    #[track_caller]
    pub(super) fn trace(self, terms: Box<dyn Terms>, len: usize) -> Shadows {
        let varying = listed(&*terms).into_iter().flatten();
        let maps = varying.map(|term| Some((term.map.as_sparse()?, term.input.slots().collect())));
        let is_linear = matches!(self, Self::Zero) || !trace::wants_curvatures();
        let results = match (is_linear.then(|| maps.collect::<Option<Vec<_>>>()).flatten(), self) {
            (Some(maps), _) => nodes::images(maps.into_iter(), len),
            (None, Self::ByFloats(record)) => record(&slots(&*terms)),
            (None, whole) => return Shadows::Run(whole.call(terms, len)),
        };
        Shadows::Slots(results.into_iter().collect())
    }

    /// Records it as one call, and gives the first of those slots.
    #[track_caller]
    fn call(self, terms: Box<dyn Terms>, len: usize) -> u32 {
        let bend = match self {
            Self::Zero => None,
            Self::Given(bend) => Some(bend),
            Self::ByFloats(_) => unreachable!("such a step has no call, and finds its own apexes"),
            Self::Unknown(name) => {
                assert!(
                    !trace::wants_curvatures(),
                    "{name} has no second derivative. Write it out with other operations, or give a function \
                     that calls it a `#[derivative]` that has one"
                );
                None
            }
            Self::AtApexes(parts) => {
                let first = parts.0.call(terms, len);
                parts
                    .1
                    .into_iter()
                    .for_each(|(position, slots)| Cone::Length.record(slots, first + position as u32));
                return first;
            }
        };
        let (inputs, first) = (slots(&*terms).concat(), new_slots(len));
        trace::call(inputs, (first..).take(len).collect(), Rc::new(Traced { terms, bend, len }), false);
        first
    }
}

struct Traced {
    terms: Box<dyn Terms>,
    bend: Option<Box<Bend>>,
    len: usize,
}

impl Traced {
    /// Cuts the flat form of the varying operands into each one's. That of a constant is empty.
    fn parts<'a>(&self, mut flat: &'a [f64]) -> impl Iterator<Item = (Option<&Term>, &'a [f64])> {
        listed(&*self.terms).into_iter().map(move |term| {
            (term, flat.split_off(..term.map_or(0, |term| term.input.len())).expect("one for each slot"))
        })
    }
}

impl FlatRule for Traced {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        let mut result = vec![0.0; self.len];
        for (term, tangent) in self.parts(tangents).filter(|(_, tangent)| !is_zero(tangent)) {
            term.inspect(|term| term.map.apply(Way::Push, tangent, &mut result));
        }
        result
    }

    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        let terms = listed(&*self.terms).into_iter().flatten();
        terms.flat_map(|term| pulled(&term.map, cotangents, term.input.len())).collect()
    }

    fn bend(&self, cotangents: &[f64], flat: &[f64]) -> Option<Vec<f64>> {
        let bend = self.bend.as_ref()?;
        let changes = bend(cotangents, self.parts(flat).map(|(_, tangent)| tangent.to_vec()).collect());
        let varying = listed(&*self.terms).into_iter().zip(changes).filter(|(term, _)| term.is_some());
        Some(varying.flat_map(|(_, changes)| changes).collect())
    }
}

/// The `len` floats that a linear map pulls `cotangent` back to. Zeros stay zeros, whatever the slopes.
fn pulled(map: &dyn Map, cotangent: &[f64], len: usize) -> Vec<f64> {
    let mut target = vec![0.0; len];
    if !is_zero(cotangent) {
        map.apply(Way::Pull, cotangent, &mut target);
    }
    target
}
