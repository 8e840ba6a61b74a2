//! The energy of a double pendulum: a few lines with no loop, where the fixed cost of a gradient shows.

use crate::case::Workload;
use autodiff_runtime::prelude::*;

const GRAVITY: f64 = 9.81;

/// Both arms have unit length and end in a unit mass.
#[differentiable]
fn energy(upper: f64, lower: f64, upper_rate: f64, lower_rate: f64) -> f64 {
    let coupling = upper_rate * lower_rate * (upper - lower).cos();
    let kinetic = upper_rate * upper_rate + 0.5 * lower_rate * lower_rate + coupling;
    kinetic - GRAVITY * (2.0 * upper.cos() + lower.cos())
}

pub struct Pendulum;

/// The two angles, and their rates.
type State = (f64, f64, f64, f64);

impl Workload for Pendulum {
    type Point = State;

    fn point(&self) -> State {
        (0.7, -0.4, 1.3, 0.5)
    }

    fn plain(&self, at: &State) -> f64 {
        energy(at.0, at.1, at.2, at.3)
    }

    fn gradient(&self, at: &State) -> (f64, State) {
        value_and_gradient!(energy, at.0, at.1, at.2, at.3)
    }

    fn jvp(&self, at: &State, direction: &State) -> (f64, f64) {
        jvp!(energy, at.0 => direction.0, at.1 => direction.1, at.2 => direction.2, at.3 => direction.3)
    }

    fn hand(&self, &(upper, lower, upper_rate, lower_rate): &State) -> (f64, State) {
        let ((sin, cos), upper_trig, lower_trig) =
            ((upper - lower).sin_cos(), upper.sin_cos(), lower.sin_cos());
        let rates = upper_rate * lower_rate;
        let kinetic = upper_rate * upper_rate + 0.5 * lower_rate * lower_rate + rates * cos;
        let gradient = (
            2.0 * GRAVITY * upper_trig.0 - rates * sin,
            GRAVITY * lower_trig.0 + rates * sin,
            2.0 * upper_rate + lower_rate * cos,
            lower_rate + upper_rate * cos,
        );
        (kinetic - GRAVITY * (2.0 * upper_trig.1 + lower_trig.1), gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, assert_hand_matches_differences};

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Pendulum);
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Pendulum).build().check().unwrap();
    }
}
