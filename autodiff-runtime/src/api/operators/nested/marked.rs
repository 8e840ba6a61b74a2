//! The pullback and the differential of a rule that is itself marked, to any order.
//!
//! They are inner operators on the rule's closure. That may call the rule again, but for one order less.

use super::Nested;
use crate::rules::real::Real;
use crate::rules::reals::values_of;
use crate::tangent::Few;
use crate::tape::trace::FlatRule;
use crate::tape::trace::inner::Direction;
use std::f64::consts::SQRT_2;
use std::iter::zip;

/// The image of `vector` under the rule's Jacobian or its transpose. It has `len` floats.
pub(super) fn image(
    rule: &dyn FlatRule,
    direction: Direction,
    vector: &[Real],
    inputs: &[Real],
    len: usize,
) -> Option<Vec<Real>> {
    let is_transposed = rule.marked_direction()? != direction;
    // The closure is linear, so it has the same derivative everywhere. At a zero or a tie it might take a short cut.
    let probe = (1..).map(|i| Real::constant(1.0 + (f64::from(i) * SQRT_2).fract()));
    let probe = Vec::from_iter(probe.take(if is_transposed { len } else { vector.len() }));
    let own = Few::from_iter((1..).skip(inputs.len()).take(probe.len()));
    let run = Nested { inputs: [inputs, &probe].concat().into(), own: own.clone(), ..Nested::start(1) };
    let (results, trace) = (rule.retrace(&values_of(&probe)), run.finish());
    let seeds = |slots: &[u32]| Vec::from_iter(zip(slots.iter().copied(), vector.iter().copied()));
    Some(
        if is_transposed {
            trace.pull_back(&seeds(&results))
        } else {
            trace.push_forward(&seeds(&own), &results)
        }
        .into_vec(),
    )
}
