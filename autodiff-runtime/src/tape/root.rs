//! Second derivatives through `n = sqrt(u)` at zero, as in a length that is written out. `acos` at 1 is such a root too.
//!
//! If the result is smooth, as `n²` is, the adjoint of `n` is zero and meets an infinite slope. The zero would win, and
//! lose the curvature of `u`. By l'Hôpital's rule the adjoint of `u` is half the second derivative in `n`, and two more
//! sweeps *probe* for that, in which only the roots have tangents. Those are 1 in the first and all differ in the
//! second. If the two disagree, one root multiplies another, no single adjoint is right, and it is NaN.

use super::trace::jets::Jet;
use super::trace::{self, FlatRule, Pass};
use super::{new_slots, weighted_sum};
use crate::real::scale;
use std::cell::Cell;
use std::rc::Rc;

/// Records, in a run that wants curvatures, a value that moves by `sign * sqrt(factor * δ)` as `input` does by `δ`.
pub(super) fn record(input: u32, factor: f64, sign: f64) -> u32 {
    let (input, output) = (weighted_sum((input, factor), (0, 0.0)), new_slots(1));
    let rule = Root { own_tangent: f64::from(output).sqrt(), curvature: Cell::new(0.0) };
    trace::call(vec![input], vec![output], Rc::new(rule), false);
    weighted_sum((output, sign), (0, 0.0))
}

struct Root {
    own_tangent: f64,
    /// The second derivative of the result in this root, once the probes have found it.
    curvature: Cell<f64>,
}

impl FlatRule for Root {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        vec![scale(tangents[0], f64::INFINITY)]
    }

    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        vec![if cotangents[0] == 0.0 { 0.5 * self.curvature.get() } else { cotangents[0] * f64::INFINITY }]
    }

    fn bend(&self, cotangents: &[f64], tangents: &[f64]) -> Option<Vec<f64>> {
        Some(vec![cotangents[0] * tangents[0] * f64::NEG_INFINITY])
    }

    fn is_probed(&self) -> bool {
        true
    }

    fn follow(&self, _: Pass, operands: &[Jet]) -> Option<(Jet, bool)> {
        let is_touched = operands[0].keeps_pace_with(Jet::default());
        Some((Jet::of(if is_touched { (0.5 * operands[0].second).sqrt() } else { f64::NAN }), is_touched))
    }

    fn push_forward_on(&self, pass: Pass, tangents: &[f64]) -> Vec<f64> {
        match pass {
            Pass::EvenProbe => vec![1.0],
            Pass::UnevenProbe => vec![self.own_tangent],
            Pass::Ahead | Pass::Behind => self.push_forward(tangents),
        }
    }

    fn pull_back_on(&self, pass: Pass, _: &[f64], changes: &[f64]) -> Vec<f64> {
        let (change, found) = (changes[0], self.curvature.get());
        match pass {
            Pass::EvenProbe => self.curvature.set(change),
            Pass::UnevenProbe if (change / self.own_tangent - found).abs() <= 1e-12 * found.abs() => {}
            Pass::UnevenProbe => self.curvature.set(f64::NAN),
            Pass::Ahead | Pass::Behind => return vec![scale(change, f64::INFINITY)],
        }
        vec![0.0]
    }
}
