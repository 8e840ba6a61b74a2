//! A charged particle is steered to the origin by moving one of two charges that repel it.
//!
//! The force is a gradient, and the search differentiates the whole flight.

use super::descent::{Function, Mode, argmin, descend, slope};
use crate::case::{Case, Kind};
use autodiff_runtime::prelude::*;
use std::hint::black_box;

const START: [f64; 2] = [0.0, 8.0];
const VELOCITY: [f64; 2] = [0.75, 0.0];
const STEP: f64 = 0.1;
/// A flight takes about 350 steps, but a charge that is too low pushes the particle up for ever.
const MOST_STEPS: usize = 10_000;

/// That of unit charges at (10, 10 - w) and (10, 0).
#[derive(Clone, Differentiable)]
struct Potential {
    w: f64,
}

#[differentiable]
impl Function<2> for Potential {
    fn at(&self, x: [f64; 2]) -> f64 {
        let (across, below) = (x[0] - 10.0, x[1] - (10.0 - self.w));
        1.0 / (across * across + below * below).sqrt() + 1.0 / (across * across + x[1] * x[1]).sqrt()
    }
}

/// The squared distance from the origin at which the particle lands, as a function of `w`.
#[derive(Clone, Differentiable)]
struct Miss {
    #[no_derivative]
    inner: Mode,
}

#[differentiable]
impl Function<1> for Miss {
    fn at(&self, w: [f64; 1]) -> f64 {
        let (potential, mut x, mut v) = (Potential { w: w[0] }, START, VELOCITY);
        for _ in 0..MOST_STEPS {
            let uphill = slope(&potential, x, self.inner);
            x = [x[0] + STEP * v[0], x[1] + STEP * v[1]];
            if x[1] <= 0.0 {
                return (x[0] - x[1] * v[0] / v[1]).powi(2);
            }
            v = [v[0] - STEP * uphill[0], v[1] - STEP * uphill[1]];
        }
        panic!("the particle does not land")
    }
}

/// The `w` that misses least, searched for from this one.
pub fn steer(w: f64, [outer, inner]: [Mode; 2]) -> f64 {
    argmin(&Miss { inner }, [w], outer)[0]
}

/// The miss and its derivative. It is inlined, so that a caller who wants only the miss pays only for that.
#[inline(always)]
fn miss_by_hand(w: f64) -> (f64, f64) {
    let (mut x, mut v, mut dx, mut dv) = (START, VELOCITY, [0.0; 2], [0.0; 2]);
    for _ in 0..MOST_STEPS {
        // A charge at the offset r pushes with r / |r|³.
        let (mut a, mut da) = ([0.0; 2], [0.0; 2]);
        for (height, d_height) in [(10.0 - w, -1.0), (0.0, 0.0)] {
            let (r, dr) = ([x[0] - 10.0, x[1] - height], [dx[0], dx[1] - d_height]);
            let square = r[0] * r[0] + r[1] * r[1];
            let (scale, stretch) = (1.0 / (square * square.sqrt()), (r[0] * dr[0] + r[1] * dr[1]) / square);
            for i in 0..2 {
                a[i] += scale * r[i];
                da[i] += scale * (dr[i] - 3.0 * stretch * r[i]);
            }
        }
        for i in 0..2 {
            x[i] += STEP * v[i];
            dx[i] += STEP * dv[i];
        }
        if x[1] <= 0.0 {
            let run = v[0] / v[1];
            let (landing, d_run) = (x[0] - x[1] * run, (dv[0] - run * dv[1]) / v[1]);
            return (landing * landing, 2.0 * landing * (dx[0] - dx[1] * run - x[1] * d_run));
        }
        for i in 0..2 {
            v[i] += STEP * a[i];
            dv[i] += STEP * da[i];
        }
    }
    panic!("the particle does not land")
}

fn steer_by_hand(w: f64) -> f64 {
    descend(|[w]| miss_by_hand(w).0, |[w]| [miss_by_hand(w).1], [w])[0]
}

/// The search from 0, beside the same search with hand-written derivatives.
pub fn case(modes: [Mode; 2]) -> Case {
    let (mut case, best) = (Case::default(), steer_by_hand(0.0));
    case.add(Kind::Hand, vec![best], || steer_by_hand(black_box(0.0)));
    case.add(Kind::Gradient, vec![best], move || steer(black_box(0.0), modes));
    case
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::agree;
    use crate::workloads::descent::MODES;

    #[test]
    fn the_hand_written_slope_matches_differences() {
        let difference = (miss_by_hand(1e-7).0 - miss_by_hand(-1e-7).0) / 2e-7;
        agree(&[miss_by_hand(0.0).1], &[difference], 1e-6).unwrap();
    }

    #[test]
    fn each_pair_of_modes_gives_the_hand_written_slope() {
        for (_, [outer, inner]) in MODES {
            let (miss, expected) = (Miss { inner }, miss_by_hand(0.1));
            agree(&[miss.at([0.1]), slope(&miss, [0.1], outer)[0]], &expected.to_flat(), 1e-10).unwrap();
        }
    }

    #[test]
    fn the_search_hits_the_origin() {
        assert!(miss_by_hand(steer_by_hand(0.0)).0 < 1e-6);
    }

    #[test]
    #[should_panic(expected = "does not land")]
    fn a_flight_without_an_end_is_given_up() {
        Miss { inner: Mode::Forward }.at([5.0]);
    }
}
