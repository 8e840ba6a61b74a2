//! Second derivatives through the tip of a cone: `abs(0)`, `hypot(0, 0)`, the norm of a zero vector, or a tie of `max`.
//!
//! Its slopes there are a convention, yet `|v|²` and `cos |v|` are smooth and have a curvature. Along a tangent `t` the
//! length grows as `|t|`, with the slope `t / |t|`, and with those two a sweep gives the derivative of the gradient on
//! that side. Negating both gives it on the other side. So a run in which an apex turns is swept once for each
//! side, and returns the mean: the true second derivative if there is one, and otherwise, as the slope of `abs`
//! is, the middle of the two.
//!
//! An operand may also only *touch* the apex, as `x²` does that of `abs`. No tangent moves it, so its side is that of
//! its own second derivative, which a sweep of [jets](super::trace::jets) finds beforehand.

use super::trace::jets::Jet;
use super::trace::{self, FlatRule, Pass};
use super::{new_slots, weighted_sum};
use crate::real::scale;
use std::cell::RefCell;
use std::iter::zip;
use std::rc::Rc;

/// How a function changes with its operands, from a point where that is not linear.
#[derive(Clone, Copy)]
pub(crate) enum Cone {
    Length,
    /// The greatest if this sign is positive, and otherwise the least.
    Extreme(f64),
    /// The size of the first, with the sign of the second, or with this one if that stays where it is.
    Signed(f64),
}

impl Cone {
    /// Records it, in a run that wants curvatures, and returns the slot of its value.
    pub(crate) fn of(self, inputs: Vec<u32>) -> u32 {
        match self {
            _ if inputs.iter().all(|&slot| slot == 0) => 0,
            Self::Extreme(_) if inputs.iter().all(|&slot| slot == inputs[0]) => {
                weighted_sum((inputs[0], 1.0), (0, 0.0))
            }
            _ => {
                let output = new_slots(1);
                self.record(inputs, output);
                output
            }
        }
    }

    /// The same, for a new slot that has been made already.
    pub(crate) fn record(self, inputs: Vec<u32>, output: u32) {
        let rule = Apex { cone: self, slopes: RefCell::new(self.conventional_slopes(inputs.len())) };
        trace::call(inputs, vec![output], Rc::new(rule), false);
    }

    fn conventional_slopes(self, operands: usize) -> Vec<f64> {
        self.slopes(&vec![0.0; operands])
    }

    /// Those just past the apex in this direction.
    fn slopes(self, direction: &[f64]) -> Vec<f64> {
        let over = |size: f64, &part: &f64| if part == 0.0 { 0.0 } else { part / size };
        match self {
            Self::Length => {
                let length = direction.iter().fold(0.0, |length: f64, &part| length.hypot(part));
                direction.iter().map(|part| over(length, part)).collect()
            }
            Self::Extreme(sign) => {
                let best = direction.iter().fold(f64::NEG_INFINITY, |best, part| best.max(sign * part));
                let wins = direction.iter().map(|part| f64::from(sign * part == best || part.is_nan()));
                let count = wins.clone().sum();
                wins.map(|win| over(count, &win)).collect()
            }
            Self::Signed(sign) => {
                let sign = if direction[1] == 0.0 { sign } else { direction[1].signum() };
                vec![sign * over(direction[0].abs(), &direction[0]), 0.0]
            }
        }
    }
}

/// Replaces what the sweep of one side found by its mean with the other's.
pub(super) fn average(one: &mut [f64], other: &[f64]) {
    one.iter_mut().zip(other).for_each(|(one, &other)| *one = one.midpoint(other));
}

struct Apex {
    cone: Cone,
    /// Those of an adjoint: the conventional ones, unless it is touched.
    slopes: RefCell<Vec<f64>>,
}

impl Apex {
    fn on(&self, pass: Pass, tangents: &[f64]) -> Vec<f64> {
        let side = if pass == Pass::Behind { -1.0 } else { 1.0 };
        self.cone.slopes(&Vec::from_iter(tangents.iter().map(|tangent| side * tangent)))
    }

    fn is_touched(&self, operands: &[Jet]) -> bool {
        let origin = if let Cone::Extreme(_) = self.cone { operands[0] } else { Jet::default() };
        operands.iter().all(|operand| operand.keeps_pace_with(origin))
    }

    /// Takes the side that a touching operand has in one direction. If the opposite one disagrees, no slope is right.
    fn settle(&self, pass: Pass, found: &[f64]) {
        let (mut slopes, usual) = (self.slopes.borrow_mut(), self.cone.conventional_slopes(found.len()));
        if pass == Pass::Ahead || *slopes == usual {
            slopes.copy_from_slice(found);
        } else if found != usual && zip(&*slopes, found).any(|(a, b)| (a - b).abs() > 1e-9) {
            slopes.fill(f64::NAN);
        }
    }
}

fn image(slopes: &[f64], tangents: &[f64]) -> Vec<f64> {
    vec![zip(slopes, tangents).map(|(&slope, &tangent)| scale(tangent, slope)).sum()]
}

fn shares(slopes: &[f64], cotangents: &[f64]) -> Vec<f64> {
    slopes.iter().map(|&slope| scale(cotangents[0], slope)).collect()
}

impl FlatRule for Apex {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        image(&self.cone.conventional_slopes(tangents.len()), tangents)
    }

    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        shares(&self.slopes.borrow(), cotangents)
    }

    fn has_sides(&self) -> bool {
        true
    }

    fn turns(&self, tangents: &[f64]) -> bool {
        self.on(Pass::Ahead, tangents) != self.on(Pass::Behind, tangents)
    }

    fn follow(&self, pass: Pass, operands: &[Jet]) -> Option<(Jet, bool)> {
        let is_touched = self.is_touched(operands);
        let leading = operands.iter().map(|jet| if is_touched { jet.second } else { jet.first });
        let slopes = self.cone.slopes(&Vec::from_iter(leading));
        if is_touched {
            self.settle(pass, &slopes);
        }
        Some((Jet::combination(zip(slopes, operands.iter().copied())), is_touched))
    }

    fn slopes_along(&self, operands: &[Jet]) -> Vec<f64> {
        let tangents = Vec::from_iter(operands.iter().map(|jet| jet.first));
        match self.cone {
            _ if self.is_touched(operands) => self.slopes.borrow().clone(),
            Cone::Length if tangents.iter().filter(|&&it| it != 0.0).count() > 1 => {
                vec![f64::NAN; tangents.len()]
            }
            cone => cone.slopes(&tangents),
        }
    }

    fn push_forward_on(&self, pass: Pass, tangents: &[f64]) -> Vec<f64> {
        image(&self.on(pass, tangents), tangents)
    }

    fn pull_back_on(&self, pass: Pass, tangents: &[f64], changes: &[f64]) -> Vec<f64> {
        shares(&self.on(pass, tangents), changes)
    }
}
