//! The saddle point of |x|² - |y|², as a minimum of maxima. The outer descent differentiates the inner one.

use super::descent::{Function, Mode, argmin};
use autodiff_runtime::prelude::*;

#[differentiable]
fn payoff(x: [f64; 2], y: [f64; 2]) -> f64 {
    (x[0] * x[0] + x[1] * x[1]) - (y[0] * y[0] + y[1] * y[1])
}

/// Minus the payoff, as a function of `y`.
#[derive(Clone, Differentiable)]
struct Reply {
    x: [f64; 2],
}

#[differentiable]
impl Function<2> for Reply {
    fn at(&self, y: [f64; 2]) -> f64 {
        -payoff(self.x, y)
    }
}

/// The greatest payoff over `y`, as a function of `x`.
#[derive(Clone, Differentiable)]
struct Maximum {
    start: [f64; 2],
    #[no_derivative]
    inner: Mode,
}

#[differentiable]
impl Function<2> for Maximum {
    fn at(&self, x: [f64; 2]) -> f64 {
        payoff(x, argmin(&Reply { x }, self.start, self.inner))
    }
}

/// `x` and then `y`. Every search begins at `start`.
pub fn saddle_point(start: [f64; 2], [outer, inner]: [Mode; 2]) -> [f64; 4] {
    let x = argmin(&Maximum { start, inner }, start, outer);
    let y = argmin(&Reply { x }, start, outer);
    [x[0], x[1], y[0], y[1]]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::agree;
    use crate::workloads::descent::{MODES, slope};

    /// The maximum is |x|², at y = 0.
    #[test]
    fn each_pair_of_modes_differentiates_the_maximum() {
        for (_, [outer, inner]) in MODES {
            let (maximum, x) = (Maximum { start: [1.0, -2.0], inner }, [3.0, 4.0]);
            agree(&(maximum.at(x), slope(&maximum, x, outer)).to_flat(), &[25.0, 6.0, 8.0], 1e-9).unwrap();
        }
    }

    /// Each step scales `y`, so the search is linear in its start: y = c s, and the slope of y₀ in s₀ is c.
    #[test]
    fn a_derivative_goes_through_every_step_of_a_search() {
        for inner in [Mode::Forward, Mode::Reverse] {
            let (y, c) =
                value_and_gradient!(|s: f64| argmin(&Reply { x: [0.0; 2] }, [s, 1.0], inner)[0], 2.0);
            agree(&[c], &[y / 2.0], 1e-12).unwrap();
        }
    }

    #[test]
    #[should_panic(expected = "an infinite step")]
    fn a_slope_that_overflows_ends_the_search() {
        saddle_point([f64::MAX; 2], [Mode::Forward; 2]);
    }
}
