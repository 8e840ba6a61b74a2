//! Compares three Jacobians: from forward mode, from reverse mode and from finite differences.

use super::blame;
use super::differences::{Estimate, MARGIN, Precision, slopes};
use super::point::Floats;
use super::report::{Entry, Finding, Report, SHOWN};
use crate::tape::run;
use crate::{Differentiable, Tangent};

/// The size of each direction and cotangent. With 1, a rule that forgot to multiply by it would pass.
const SEED: f64 = -2.0;

/// The value and the flat tangent that `jvp!` returned.
pub type Pushed = (Floats, Vec<f64>);

/// The value that `vjp!` returned, and the flat gradient of each of its floats.
pub type Pulled = (Floats, Vec<Vec<f64>>);

pub fn pushed_forward<R: Differentiable>((value, tangent): (R, R::Tangent)) -> Pushed {
    (Floats::of(&value), tangent.to_flat())
}

pub fn pulled_back<R: Differentiable, G: Tangent>(
    (value, pullback): (R, impl Fn(R::Tangent) -> G),
) -> Pulled {
    let floats = Floats::of(&value);
    let row = |output| {
        let mut cotangent = value.zero_tangent();
        cotangent.copy_from_flat(&along(output, floats.values.len(), SEED));
        pullback(cotangent).to_flat()
    };
    let rows = (0..floats.values.len()).map(row).collect();
    (floats, rows)
}

/// `plain` is given a step from the point, and `forward` a step and a direction, each flat over all the arguments.
pub fn compare(
    arguments: &[(&'static str, Floats)],
    plain: &mut dyn FnMut(&[f64]) -> Floats,
    forward: &mut dyn FnMut(&[f64], &[f64]) -> Pushed,
    reverse: &mut dyn FnMut() -> Pulled,
) -> Result<(), Report> {
    let inputs = arguments.iter().map(|(_, floats)| floats.values.len()).sum();
    let nowhere = vec![0.0; inputs];
    let value = plain(&nowhere);
    if let Some(output) = value.values.iter().position(|float| !float.is_finite()) {
        return Report::of(vec![Finding::NotFinite { output, value: value.values[output] }]);
    }
    let precision =
        Precision { is_single: value.is_single || arguments.iter().any(|(_, floats)| floats.is_single) };
    let (reorderings, (reverse_value, rows)) = (run::reorderings(), reverse());
    let rounding = (run::reorderings() > reorderings).then(|| 1e3 * precision.epsilon());
    let values = [("reverse", reverse_value), ("forward", forward(&nowhere, &nowhere).0)];
    Report::of(
        values.iter().filter_map(|(mode, found)| compare_values(mode, found, &value, rounding)).collect(),
    )?;

    let floats = arguments.iter().enumerate().flat_map(|(argument, (text, floats))| {
        floats.values.iter().enumerate().map(move |(float, &x)| (argument, *text, float, x))
    });
    let (mut findings, mut clues) = (Vec::new(), Vec::new());
    for (input, (argument, text, float, x)) in floats.enumerate() {
        let (column, found_before) = (forward(&nowhere, &along(input, inputs, SEED)).1, findings.len());
        let estimates = slopes(x, rows.len(), precision, |step| plain(&along(input, inputs, step)).values);
        for (output, estimate) in estimates.into_iter().enumerate() {
            // Adding zero keeps a sign off the zeros in a report.
            let [forward, reverse] = [column[output], rows[output][input]].map(|slope| slope / SEED + 0.0);
            let entry = Entry { argument, text, float, output, forward, reverse };
            findings.extend(judge(entry, estimate, precision));
        }
        if findings.len() > found_before && found_before < SHOWN {
            let run = |step| drop(forward(&along(input, inputs, step), &along(input, inputs, 1.0)));
            for clue in blame::clues(x, precision, run) {
                if !clues.contains(&clue) {
                    clues.push(clue);
                }
            }
        }
    }
    Report::of(findings).map_err(|report| report.with(clues))
}

/// They must have the same bits, unless some relative `rounding` is allowed.
fn compare_values(
    mode: &'static str,
    found: &Floats,
    plain: &Floats,
    rounding: Option<f64>,
) -> Option<Finding> {
    let size = plain.values.iter().fold(1.0, |size: f64, float| size.max(float.abs()));
    let is_same = |(a, b): (&f64, &f64)| {
        a.to_bits() == b.to_bits() || rounding.is_some_and(|it| (a - b).abs() <= it * size)
    };
    let are_same =
        found.values.len() == plain.values.len() && found.values.iter().zip(&plain.values).all(is_same);
    (!are_same).then(|| Finding::Value { mode, found: found.values.clone(), plain: plain.values.clone() })
}

fn judge(entry: Entry, estimate: Estimate, precision: Precision) -> Option<Finding> {
    let Estimate { slope, error, is_settled } = estimate;
    let agree = |a: f64, b: f64, slack: f64| {
        (a - b).is_finite() && (a - b).abs() <= precision.tolerance() * a.abs().max(b.abs()) + slack
    };
    if !is_settled {
        Some(Finding::Unsettled(entry))
    } else if ![entry.forward, entry.reverse].iter().all(|&found| agree(found, slope, MARGIN * error)) {
        Some(Finding::Slope { entry, expected: slope })
    } else if !agree(entry.forward, entry.reverse, error) {
        Some(Finding::Modes(entry))
    } else {
        None
    }
}

/// A multiple of one basis vector.
fn along(axis: usize, dimension: usize, length: f64) -> Vec<f64> {
    let mut vector = vec![0.0; dimension];
    vector[axis] = length;
    vector
}
