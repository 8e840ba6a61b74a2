//! The higher derivatives of a rule that is itself marked.
//!
//! Its closure is a function of the rule's inputs and of a vector, and a trace of it can be differentiated like any other.
//! That trace may call the rule again, but for one order less.

use super::Nested;
use crate::Differentiable;
use crate::api::operators::start_trace;
use crate::differentiable::traverse::{seed_input, slots_of};
use crate::rules::custom::{Second, Tangents};
use crate::rules::real::Real;
use crate::rules::reals::{reals_of, values_of};
use crate::shadow::Dual;
use crate::tape::trace::inner::Direction;
use crate::tape::trace::{Detail, FlatRule, Retraced, wants_curvatures};
use std::iter::zip;

/// The derivative of a rule's closure, with copies of the rule's arguments.
pub struct DerivedSecond<const IS_JVP: bool, Closure>(Option<Closure>);

impl<const IS_JVP: bool, Closure> DerivedSecond<IS_JVP, Closure> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn if_wanted(keep: impl FnOnce() -> Closure) -> Self {
        Self(wants_curvatures().then(keep))
    }

    fn run<V, R: Differentiable>(&self, vector: V) -> Retraced
    where
        Closure: Fn(V) -> Dual<R>,
    {
        let result = self.0.as_ref().expect("only a run that wants curvatures asks for them")(vector);
        Retraced { values: values_of(&reals_of(&result)), slots: slots_of(&result) }
    }
}

pub fn seeded<T: Differentiable>(value: T) -> Dual<T> {
    Dual { shadow: seed_input(&value).0, value }
}

impl<X: Tangents, Y, R: Differentiable, C: Fn(Y) -> Dual<R> + 'static> Second<X, Y>
    for DerivedSecond<false, C>
{
    const MARKED: Option<Direction> = Some(Direction::Backward);

    fn retrace(&self, cotangents: impl FnOnce() -> Y, _: impl FnOnce() -> X) -> Retraced {
        self.run(cotangents())
    }

    fn bend(&self, cotangents: Y, mut tangents: X) -> Option<X> {
        let running = start_trace(Detail::default());
        let (slots, given) = (self.run(cotangents).slots, tangents.to_flat());
        let tape = &running.finish().tape;
        tape.with_sweeps(|trace| {
            trace.image_in(tape, Direction::Forward, zip(1.., given.iter().copied()), |[image]| {
                let mut changes = slots.iter().map(|&slot| image[slot as usize]);
                tangents.fill(|| changes.next().expect("the pullback gave this shape before"));
            })
        });
        Some(tangents)
    }
}

impl<X: Tangents, Y: Tangents, R: Differentiable, C: Fn(X) -> Dual<R> + 'static> Second<X, Y>
    for DerivedSecond<true, C>
{
    const MARKED: Option<Direction> = Some(Direction::Forward);

    fn retrace(&self, _: impl FnOnce() -> Y, tangents: impl FnOnce() -> X) -> Retraced {
        self.run(tangents())
    }

    /// Second derivatives are symmetric, so this is the gradient of the differential in the inputs.
    fn bend(&self, cotangents: Y, mut tangents: X) -> Option<X> {
        let running = start_trace(Detail::default());
        let (slots, given) = (self.run(tangents.clone()).slots, cotangents.to_flat());
        let tape = &running.finish().tape;
        tape.with_sweeps(|trace| {
            trace.image_in(
                tape,
                Direction::Backward,
                zip(slots.iter().copied(), given.iter().copied()),
                |[image]| {
                    let mut changes = image[1..].iter();
                    tangents.fill(|| *changes.next().expect("each input has a slot"));
                },
            )
        });
        Some(tangents)
    }
}

/// The image of `vector` under the Jacobian of a marked rule, or its transpose. It has `len` floats.
pub(super) fn image(
    rule: &dyn FlatRule,
    direction: Direction,
    vector: &[Real],
    inputs: &[Real],
    len: usize,
) -> Option<Vec<Real>> {
    // The closure is linear, so its transpose is its pullback anywhere. At zero it might take a short cut.
    let is_transposed = rule.marked_direction()? != direction;
    let given = if is_transposed { &vec![Real::one(); len] } else { vector };
    let own = (1..).skip(inputs.len()).take(given.len()).collect();
    let run = Nested { inputs: [inputs, given].concat(), own, ..Nested::start(is_transposed.into()) };
    let Retraced { values, slots } = rule.retrace(&values_of(given));
    let (trace, wanted) = (run.finish(), if is_transposed { vector.len() } else { len });
    assert!(slots.len() == wanted, "the closure of a rule returned {} floats, and not {wanted}", slots.len());
    Some(match is_transposed {
        true => trace.pull_back(&Vec::from_iter(zip(slots, vector.iter().copied()))),
        false => zip(values, trace.values(&slots))
            .map(|(value, real)| Real::of(Dual { value, shadow: real.shadow() }))
            .collect(),
    })
}
