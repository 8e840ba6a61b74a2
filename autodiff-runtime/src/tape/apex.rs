//! Second derivatives through a length of zero: `abs(0)`, `hypot(0, 0)`, the norm of a zero vector, or the
//! distance between the operands of a `max` or `min` that tie.
//!
//! Its slope there is 0 by convention, yet `|v|²` and `cos |v|` are smooth and have a curvature. Along a tangent `t` the
//! length grows as `|t|`, with the slope `t / |t|`, and with those two a sweep gives the derivative of the gradient on
//! that side. Negating both gives it on the other side. So a run that has a moving apex is swept once for each
//! side, and returns the mean: the true second derivative if there is one, and otherwise, as the slope of `abs`
//! is, the middle of the two.

use super::trace::{self, FlatRule, Pass};
use super::{new_slots, weighted_sum};
use std::rc::Rc;

/// Records, in a run that wants curvatures, that the new slot `output` has the length of `inputs`, which are all zero.
pub(crate) fn record(inputs: Vec<u32>, output: u32) {
    let rule = Apex { dimension: inputs.len(), is_tie: false };
    trace::call(inputs, vec![output], Rc::new(rule), false);
}

/// Records `(x + y + sign |x - y|) / 2` for slots whose values are equal, and returns its slot.
pub(super) fn tie([x, y]: [u32; 2], sign: f64) -> u32 {
    let (difference, distance) = (weighted_sum((x, 1.0), (y, -1.0)), new_slots(1));
    trace::call(vec![difference], vec![distance], Rc::new(Apex { dimension: 1, is_tie: true }), false);
    weighted_sum((weighted_sum((x, 0.5), (y, 0.5)), 1.0), (distance, 0.5 * sign))
}

/// Replaces what the sweep of one side found by its mean with the other's.
pub(super) fn average(one: &mut [f64], other: &[f64]) {
    one.iter_mut().zip(other).for_each(|(one, &other)| *one = one.midpoint(other));
}

struct Apex {
    dimension: usize,
    /// Values that are equal for a reason often tie, as two clamped ones do. Then it is no kink at all.
    is_tie: bool,
}

fn signed_length(tangents: &[f64], pass: Pass) -> f64 {
    let length = tangents.iter().fold(0.0, |length: f64, &tangent| length.hypot(tangent));
    if pass == Pass::Behind { -length } else { length }
}

impl FlatRule for Apex {
    fn push_forward(&self, _: &[f64]) -> Vec<f64> {
        vec![0.0]
    }

    fn pull_back(&self, _: &[f64]) -> Vec<f64> {
        vec![0.0; self.dimension]
    }

    fn has_sides(&self) -> bool {
        true
    }

    fn slopes_on(&self, pass: Pass, tangents: &[f64]) -> Vec<f64> {
        match tangents.iter().filter(|&&tangent| tangent != 0.0).count() {
            0 if self.is_tie => vec![0.0],
            1 => self.pull_back_on(pass, tangents, &[1.0]),
            _ => vec![f64::NAN; self.dimension],
        }
    }

    fn push_forward_on(&self, pass: Pass, tangents: &[f64]) -> Vec<f64> {
        vec![signed_length(tangents, pass)]
    }

    fn pull_back_on(&self, pass: Pass, tangents: &[f64], changes: &[f64]) -> Vec<f64> {
        let length = signed_length(tangents, pass);
        tangents
            .iter()
            .map(|&tangent| if tangent == 0.0 { 0.0 } else { changes[0] * (tangent / length) })
            .collect()
    }
}
