//! Finite differences that choose their own step, and estimate their own error.
//!
//! Central differences are taken over a ladder of steps, and each two neighbours are extrapolated to fourth
//! order. Rounding spoils the short steps and curvature the long ones, so the estimate is the one that is
//! nearest to the next. The search goes from short to long and skips any estimate that contradicts the best
//! so far, because long steps can agree with each other by stepping over a narrow feature.

/// Not a whole number, so that the rounding errors of neighbouring steps are unrelated.
const RATIO: f64 = std::f64::consts::E;

/// How many times its estimated error an estimate may be off by.
pub(super) const MARGIN: f64 = 10.0;

/// How far off the best estimate another must be to contradict it. An error can look small by chance.
const CONTRADICTION: f64 = 1000.0;

#[derive(Clone, Copy)]
pub(super) struct Precision {
    pub(super) is_single: bool,
}

impl Precision {
    pub(super) fn epsilon(self) -> f64 {
        if self.is_single { f32::EPSILON.into() } else { f64::EPSILON }
    }

    /// The relative difference between two derivatives that is put down to rounding.
    pub(super) fn tolerance(self) -> f64 {
        if self.is_single { 2e-3 } else { 1e-6 }
    }

    /// The steps to try at `x`, shortest first. They cross zero only if `x` is very near it.
    fn steps(self, x: f64) -> Vec<f64> {
        let size = if x.is_normal() { x.abs() } else { 1.0 };
        let shortest = size * self.epsilon().sqrt() / if self.is_single { 8.0 } else { 1.0 };
        let longest = if size < 1e-4 { 1.0 } else { size } / 16.0;
        let ladder = std::iter::successors(Some(longest), |step| Some(step / RATIO));
        let round = |sum: f64| if self.is_single { f64::from(sum as f32) } else { sum };
        // A step that `x` can take exactly adds no error of its own.
        let exact = |step: f64| if x.is_finite() { round(x.abs() + step) - round(x.abs()) } else { step };
        let mut steps: Vec<f64> = ladder.take_while(|&step| step >= shortest).map(exact).collect();
        steps.reverse();
        steps
    }
}

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub(super) slope: f64,
    pub(super) error: f64,
    /// Whether the error is small enough for a comparison with the slope to mean something.
    pub(super) is_settled: bool,
}

/// One central difference.
struct Secant {
    step: f64,
    slope: f64,
    /// The larger magnitude of its two values.
    height: f64,
}

/// The slope of each of `outputs` floats in one input, whose value is `x`. `evaluate` is given the step.
pub(super) fn slopes(
    x: f64,
    outputs: usize,
    precision: Precision,
    mut evaluate: impl FnMut(f64) -> Vec<f64>,
) -> Vec<Estimate> {
    let mut at = |step| {
        Some(evaluate(step)).filter(|values| values.len() == outputs).unwrap_or(vec![f64::NAN; outputs])
    };
    let samples: Vec<_> = precision.steps(x).into_iter().map(|step| (step, at(step), at(-step))).collect();
    let secants = |output: usize| {
        samples.iter().map(move |&(step, ref ahead, ref behind)| {
            let (ahead, behind): (f64, f64) = (ahead[output], behind[output]);
            Secant { step, slope: (ahead - behind) / (2.0 * step), height: ahead.abs().max(behind.abs()) }
        })
    };
    (0..outputs).map(|output| estimate(&Vec::from_iter(secants(output)), precision)).collect()
}

/// The slope from three neighbouring secants, and how far it moves when the steps grow by one rung.
fn extrapolate(three: &[Secant]) -> (f64, f64) {
    let limit = |short: &Secant, long: &Secant| {
        short.slope + (short.slope - long.slope) / ((long.step / short.step).powi(2) - 1.0)
    };
    let (fine, coarse) = (limit(&three[0], &three[1]), limit(&three[1], &three[2]));
    (fine, (fine - coarse).abs())
}

/// The rounding error of the function's values. It is measured, as cancellation can make it any size.
fn noise(secants: &[Secant], precision: Precision) -> f64 {
    // A function that rounds to `f32` inside does not move at all until the step is long enough.
    let rise = |secant: &Secant| (2.0 * secant.step * secant.slope).abs();
    let first_move = secants.iter().position(|secant| secant.slope != 0.0).filter(|&first| {
        first > 0 && rise(&secants[first]) <= 8.0 * f64::from(f32::EPSILON) * secants[first].height
    });
    // Over the shortest steps curvature is negligible, so what the estimates differ by is noise.
    let shortest = secants.windows(3).take(if precision.is_single { 2 } else { 4 });
    let scatter = shortest.map(|three| extrapolate(three).1 * three[0].step);
    scatter.fold(first_move.map_or(0.0, |first| rise(&secants[first]) / 2.0), f64::max)
}

fn estimate(secants: &[Secant], precision: Precision) -> Estimate {
    let noise = noise(secants, precision);
    let (mut slope, mut error) = (f64::NAN, f64::INFINITY);
    for three in secants.windows(3) {
        let (candidate, drift) = extrapolate(three);
        let candidate_error = drift + noise.max(precision.epsilon() * three[0].height) / three[0].step;
        if candidate_error < error && (slope.is_nan() || (candidate - slope).abs() <= CONTRADICTION * error) {
            (slope, error) = (candidate, candidate_error);
        }
    }
    // A slope of zero has no size of its own. The error is then set against the function's size, or, if
    // that is zero too, against the rounding of terms near 1 that cancelled.
    let share = precision.tolerance().sqrt() / MARGIN;
    let longest = secants.iter().rfind(|secant| secant.slope.is_finite());
    let floor = longest
        .map_or(0.0, |secant| (share * secant.height / 16.0).max(100.0 * precision.epsilon()) / secant.step);
    Estimate { slope, error, is_settled: error <= floor.max(share * slope.abs()) }
}
