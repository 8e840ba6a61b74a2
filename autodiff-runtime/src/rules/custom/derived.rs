//! The second derivative of a rule that is itself marked.
//!
//! Its closure is a function of the rule's inputs and of a vector, and a trace of it can be differentiated like any other.

use super::second::Second;
use crate::Differentiable;
use crate::differentiable::traverse::{seed_input, slots_of};
use crate::rules::reals::{reals_of, values_of};
use crate::shadow::Dual;
use crate::tape::run::{Mode, Running};
use crate::tape::trace::inner::Direction;
use crate::tape::trace::{Detail, FlatRule, wants_curvatures};
use std::iter::zip;

/// The derivative of a rule's closure, with copies of the rule's arguments.
pub struct DerivedSecond<const IS_JVP: bool, Closure> {
    rule: &'static str,
    closure: Option<Closure>,
}

impl<const IS_JVP: bool, Closure> DerivedSecond<IS_JVP, Closure> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn if_wanted(rule: &'static str, keep: impl FnOnce() -> Closure) -> Self {
        Self { rule, closure: wants_curvatures().then(keep) }
    }

    fn run<V, R: Differentiable>(&self, vector: V, image: &[f64]) -> Vec<u32>
    where
        Closure: Fn(V) -> Dual<R>,
    {
        let result = self.closure.as_ref().expect("only a run that wants curvatures asks for them")(vector);
        assert!(
            agree(&values_of(&reals_of(&result)), image),
            "the rule `{}` gave another closure when it ran again for a higher derivative, so it depends on more than \
             its arguments. Have it return a closure for its second derivative, in place of `differentiable`",
            self.rule
        );
        slots_of(&result).into_vec()
    }
}

/// They may differ by the rounding of an inner operator.
fn agree(found: &[f64], wanted: &[f64]) -> bool {
    let size = wanted.iter().filter(|it| it.is_finite()).fold(0.0, |size, it| it.abs().max(size));
    let is_near = |(a, b): (&f64, &f64)| a == b || (a - b).abs() <= 1e-6 * size || (a.is_nan() && b.is_nan());
    found.len() == wanted.len() && zip(found, wanted).all(is_near)
}

pub fn seeded<T: Differentiable>(value: T) -> Dual<T> {
    Dual { shadow: seed_input(&value).0, value }
}

impl<X, Y, R: Differentiable, C: Fn(Y) -> Dual<R> + 'static> Second<X, Y> for DerivedSecond<false, C> {
    const MARKED: Option<Direction> = Some(Direction::Backward);

    fn retrace(&self, cotangents: impl FnOnce() -> Y, _: impl FnOnce() -> X, image: &[f64]) -> Vec<u32> {
        self.run(cotangents(), image)
    }
}

impl<X, Y, R: Differentiable, C: Fn(X) -> Dual<R> + 'static> Second<X, Y> for DerivedSecond<true, C> {
    const MARKED: Option<Direction> = Some(Direction::Forward);

    fn retrace(&self, _: impl FnOnce() -> Y, tangents: impl FnOnce() -> X, image: &[f64]) -> Vec<u32> {
        self.run(tangents(), image)
    }
}

/// [`FlatRule::bend`]: the change of a pullback along the tangents, or by symmetry the gradient of a differential.
pub(super) fn bend(rule: &dyn FlatRule, marked: Direction, cotangents: &[f64], tangents: &[f64]) -> Vec<f64> {
    let running = Running::start(Mode::Reverse, Some(Detail::default()));
    let inputs = Vec::from_iter((1..).take(tangents.len()));
    let (direction, seeds, from, to) = match marked {
        Direction::Backward => (Direction::Forward, tangents, inputs, rule.retrace(cotangents)),
        Direction::Forward => (Direction::Backward, cotangents, rule.retrace(tangents), inputs),
    };
    let (tape, given) = (&running.finish().tape, zip(from.iter().copied(), seeds.iter().copied()));
    let read = |[image]: [&[f64]; 1]| to.iter().map(|&slot| image[slot as usize]).collect();
    tape.with_sweeps(|trace| trace.image_in(tape, direction, given, &to, read))
}
