//! Taylor's series to the second order, along a direction that lies in no kink. It tells each
//! [apex](crate::tape::apex) which side its operands take.

use super::events::{Arithmetic, Event};
use super::{Call, Pass, Sweeps};
use crate::real::{dot, scale};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::iter::zip;

/// Two derivatives of a slot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Jet {
    pub(crate) first: f64,
    pub(crate) second: f64,
    /// The largest term of the first, which measures its rounding error.
    size: f64,
}

impl Jet {
    pub(crate) fn of(first: f64) -> Self {
        Self { first, second: 0.0, size: first.abs() }
    }

    pub(crate) fn combination(terms: impl Iterator<Item = (f64, Self)>) -> Self {
        terms.fold(Self::default(), |sum, (slope, term)| Self {
            first: sum.first + scale(term.first, slope),
            second: sum.second + scale(term.second, slope),
            size: sum.size.max(scale(term.size, slope.abs())),
        })
    }

    /// Whether the first derivatives differ only by rounding.
    pub(crate) fn keeps_pace_with(self, other: Self) -> bool {
        let rounding = 32.0 * f64::EPSILON * self.size.max(other.size);
        rounding.is_finite() && (self.first - other.first).abs() <= rounding
    }
}

/// The jets of all slots, in one direction.
#[derive(Default)]
pub(crate) struct Side {
    pub(super) jets: Vec<Jet>,
    pub(crate) touches: bool,
}

impl Sweeps<'_> {
    /// Settles each apex that is touched, as the first `width` slots move. Returns both sides if they differ.
    pub(crate) fn settle(self, width: usize) -> Vec<Side> {
        let Some(last) = self.calls.iter().rposition(|call| call.rule.has_sides()) else {
            return vec![Side::default()];
        };
        let calls = &self.calls[..=last];
        let trace = Self::of(&self.nodes[..calls[last].nodes_before], self.curves, calls, self.slots);
        let on = |pass| {
            // A rule's second derivative may be dear, and is seldom needed.
            let side = trace.side(pass, width, false);
            if side.touches { trace.side(pass, width, true) } else { side }
        };
        let ahead = on(Pass::Ahead);
        let turns =
            |call: &Call| call.rule.turns(&Vec::from_iter(call.read(&ahead.jets).iter().map(|it| it.first)));
        if calls.iter().any(turns) { vec![ahead, on(Pass::Behind)] } else { vec![ahead] }
    }

    /// Second derivatives are zero unless it `is_curved`.
    fn side(self, pass: Pass, width: usize, is_curved: bool) -> Side {
        let (mut jets, mut touches) = (vec![Jet::default(); self.slots], false);
        let (hasher, side) =
            (BuildHasherDefault::<DefaultHasher>::new(), if pass == Pass::Behind { -1.0 } else { 1.0 });
        (1..=width)
            .for_each(|slot| jets[slot] = Jet::of(side * hasher.hash_one(slot) as f64 / u64::MAX as f64));
        self.events().for_each(|event| match event {
            Event::Arithmetic(Arithmetic { target, sources, point, curvature }) => {
                let operands = sources.map(|slot| jets[slot]);
                jets[target] = Jet::combination(zip([point.p, point.q], operands));
                if is_curved {
                    let tangents = operands.map(|operand| operand.first);
                    jets[target].second += dot(tangents, curvature.along(point, tangents));
                }
            }
            Event::Call(call) => {
                let operands = call.read(&jets);
                let results = match call.rule.follow(pass, &operands) {
                    Some((jet, is_touched)) => {
                        touches |= is_touched;
                        vec![jet]
                    }
                    None => call.jets(&operands, is_curved),
                };
                zip(&call.outputs, results).for_each(|(&slot, jet)| jets[slot as usize] = jet);
            }
        });
        Side { jets, touches }
    }
}

impl Call {
    pub(super) fn read(&self, jets: &[Jet]) -> Vec<Jet> {
        self.inputs.iter().map(|&slot| jets.get(slot as usize).copied().unwrap_or_default()).collect()
    }

    fn jets(&self, operands: &[Jet], is_curved: bool) -> Vec<Jet> {
        let (firsts, seconds): (Vec<_>, Vec<_>) = operands.iter().map(|jet| (jet.first, jet.second)).unzip();
        let mut jets = Vec::from_iter(self.rule.push_forward(&firsts).into_iter().map(Jet::of));
        if is_curved {
            let has_bends = self.rule.refusal().is_none();
            let bends = has_bends.then(|| self.rule.bend_forward(jets.len(), &firsts, &firsts)).flatten();
            for terms in [self.rule.push_forward(&seconds), bends.unwrap_or_default()] {
                zip(&mut jets, terms).for_each(|(jet, term)| jet.second += term);
            }
        }
        jets
    }
}
