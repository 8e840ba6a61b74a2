//! The second derivative of a rule, and the form in which a trace keeps a rule.

use super::derived;
use super::flat::Tangents;
use super::linear::{Packs, TwoWay};
use super::ports::Ports;
use crate::real::scale;
use crate::tangent::tuple::Tuple;
use crate::tape::trace::inner::Direction;
use crate::tape::trace::{self, FlatRule};
use std::rc::Rc;

/// How the pullback of a rule, from `Y` to `X`, changes as its arguments move.
#[diagnostic::on_unimplemented(
    message = "this rule's second closure does not fit it",
    label = "it must be an `Fn` that takes the cotangents `{Y}` and the tangents `{X}`, and returns `{X}`",
    note = "each of the three is bare if it is one tangent, and otherwise a tuple"
)]
pub trait Second<X, Y>: 'static {
    /// Why it is not known.
    fn refusal(&self) -> Option<&'static str> {
        None
    }

    /// As [`FlatRule::marked_direction`].
    const MARKED: Option<Direction> = None;

    /// As [`FlatRule::retrace`], whose vector is one of these two. The rule's own closure has this `image` of it.
    fn retrace(
        &self,
        _cotangents: impl FnOnce() -> Y,
        _tangents: impl FnOnce() -> X,
        _image: &[f64],
    ) -> Vec<u32> {
        unreachable!("only a marked rule runs again")
    }

    /// The change, unless it is always zero.
    fn bend(&self, _cotangents: Y, _tangents: X) -> Option<X> {
        None
    }
}

/// A rule that gives none, and what to tell the user.
pub struct NoSecond(pub &'static str);

impl<X, Y> Second<X, Y> for NoSecond {
    fn refusal(&self) -> Option<&'static str> {
        Some(self.0)
    }
}

/// A rule that is declared `linear`.
pub struct ZeroSecond;

impl<X, Y> Second<X, Y> for ZeroSecond {}

/// The closure that a rule returns last.
pub struct GivenSecond<Closure>(pub Closure);

#[diagnostic::do_not_recommend]
impl<X: Tuple, Y: Tuple, Closure> Second<X, Y> for GivenSecond<Closure>
where
    Closure: Fn(Y::UnwrappedSingle, X::UnwrappedSingle) -> X::UnwrappedSingle + 'static,
    X::UnwrappedSingle: Packs<X>,
{
    fn bend(&self, cotangents: Y, tangents: X) -> Option<X> {
        Some(self.0(cotangents.unwrap_single(), tangents.unwrap_single()).unpack())
    }
}

struct Traced<I, O, R, S> {
    inputs: I,
    outputs: O,
    rule: R,
    second: S,
}

fn unflatten<P: Ports>(ports: &P, flat: &[f64]) -> P::Tangents {
    let (mut tangents, mut flat) = (ports.tangents(), flat.iter());
    tangents.fill(|| *flat.next().expect("one for each slot"));
    tangents
}

impl<I: Ports, O: Ports, R, S> FlatRule for Traced<I, O, R, S>
where
    R: TwoWay<I::Tangents, O::Tangents>,
    S: Second<I::Tangents, O::Tangents>,
{
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        self.rule.push_forward(unflatten(&self.inputs, tangents), || self.outputs.tangents()).to_flat()
    }

    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        self.rule.pull_back(unflatten(&self.outputs, cotangents), &self.inputs).to_flat()
    }

    fn bend(&self, cotangents: &[f64], tangents: &[f64]) -> Option<Vec<f64>> {
        if let Some(marked) = S::MARKED {
            return Some(derived::bend(self, marked, cotangents, tangents));
        }
        let bend = |cotangents: &[f64]| {
            let change =
                self.second.bend(unflatten(&self.outputs, cotangents), unflatten(&self.inputs, tangents))?;
            self.inputs.expect_shape_of(&change, "tangent from a rule's second derivative");
            Some(change.to_flat())
        };
        if cotangents.iter().all(|it| it.is_finite()) {
            return bend(cotangents);
        }
        // A zero would not win in the user's arithmetic. That is linear in the cotangents, so they are applied afterwards.
        let mut total =
            bend(&Vec::from_iter(cotangents.iter().map(|&it| if it.is_finite() { it } else { 0.0 })))?;
        for (position, &cotangent) in cotangents.iter().enumerate().filter(|it| !it.1.is_finite()) {
            let changes = bend(&trace::unit(position, cotangents.len()))?;
            total.iter_mut().zip(changes).for_each(|(total, change)| *total += scale(cotangent, change));
        }
        Some(total)
    }

    fn refusal(&self) -> Option<&'static str> {
        self.second.refusal()
    }

    fn marked_direction(&self) -> Option<Direction> {
        S::MARKED
    }

    fn retrace(&self, vector: &[f64]) -> Vec<u32> {
        let image = if S::MARKED == Some(Direction::Forward) {
            self.push_forward(vector)
        } else {
            self.pull_back(vector)
        };
        self.second.retrace(|| unflatten(&self.outputs, vector), || unflatten(&self.inputs, vector), &image)
    }
}

/// Records a call of a rule in a traced run.
#[cold]
#[track_caller]
pub(super) fn trace<I: Ports, O: Ports, R: TwoWay<I::Tangents, O::Tangents>>(
    inputs: I,
    outputs: O,
    rule: R,
    second: impl Second<I::Tangents, O::Tangents>,
) {
    let (from, to) = (inputs.slots(), outputs.slots());
    trace::call(from, to, Rc::new(Traced { inputs, outputs, rule, second }), R::IS_HOOK);
}
