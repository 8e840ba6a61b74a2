//! Finds where a derivative goes wrong, from the logs of three runs: at the point, and a step to each side.

use super::differences::Precision;
use super::watch::{Event, Kind, Line, Log, Sighting};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clue {
    /// The first call to return whose arguments have the right tangents, and whose result has not.
    Function(&'static str, Line),
    /// A comparison whose sides are equal at the point, and not beside it.
    Tie(Line),
    /// Any other whose outcome changes within the step.
    Crossing(Line),
}

/// `run` is given a step in the input whose value is `x`, and takes that input's tangent to be 1.
pub(super) fn clues(x: f64, precision: Precision, mut run: impl FnMut(f64)) -> Vec<Clue> {
    let (centre, size) = (Log::of(|| run(0.0)), if x.is_normal() { x.abs() } else { 1.0 });
    let mut beside = |step: f64| Runs {
        sides: [step, -step].map(|step| counterparts(&centre, Log::of(|| run(step)))),
        centre: &centre,
        step,
        precision,
    };
    let near = beside(size * precision.epsilon().cbrt());
    // The result of a solver moves in stairs, which only a long step sees as a slope.
    let function = near.function().or_else(|| beside(size / 64.0).function());
    function.into_iter().chain(near.comparisons()).collect()
}

/// For each event of `log`, the one in `other` that is the same visit to its line in the same call.
fn counterparts(log: &Log, other: Log) -> Vec<Option<Kind>> {
    let mut visits = HashMap::<_, Vec<_>>::new();
    for (position, Event { line, caller, kind }) in other.events.into_iter().enumerate().rev() {
        visits.entry((caller, line)).or_default().push((position, kind));
    }
    let mut found: Vec<Option<(usize, Kind)>> = Vec::new();
    for event in &log.events {
        let caller = event.caller.map_or(Some(None), |caller| found[caller].as_ref().map(|it| Some(it.0)));
        found.push(caller.and_then(|caller| visits.get_mut(&(caller, event.line))?.pop()));
    }
    found.into_iter().map(|it| Some(it?.1)).collect()
}

struct Runs<'l> {
    centre: &'l Log,
    sides: [Vec<Option<Kind>>; 2],
    step: f64,
    precision: Precision,
}

impl Runs<'_> {
    fn function(&self) -> Option<Clue> {
        self.centre.returns.iter().find_map(|&position| {
            let (event, [ahead, behind]) = (&self.centre.events[position], &self.sides);
            let calls =
                [&event.kind, ahead[position].as_ref()?, behind[position].as_ref()?].map(|kind| match kind {
                    Kind::Call { name, arguments, result } => Some((*name, arguments, result)),
                    Kind::Comparison { .. } => None,
                });
            let calls = [calls[0]?, calls[1]?, calls[2]?];
            let is_at_fault =
                !self.disagree(calls.map(|call| call.1)) && self.disagree(calls.map(|call| call.2));
            is_at_fault.then_some(Clue::Function(calls[0].0, event.line))
        })
    }

    /// Whether a tangent is far from the central difference, for all that curvature and rounding can explain.
    fn disagree(&self, [centre, ahead, behind]: [&Sighting; 3]) -> bool {
        centre.0.iter().zip(&ahead.0).zip(&behind.0).any(
            |((&[value, tangent], &[ahead, _]), &[behind, _])| {
                let slope = (ahead - behind) / (2.0 * self.step);
                let doubt =
                    (ahead - 2.0 * value + behind).abs() + 100.0 * self.precision.epsilon() * value.abs();
                let is_near = (slope - tangent).abs() <= 1e-3 * slope.abs() + doubt / self.step;
                (slope + value).is_finite() && !is_near
            },
        )
    }

    /// Past a change of outcome the runs part ways, so only the first in each call counts.
    fn comparisons(&self) -> Vec<Clue> {
        let (mut clues, mut parted) = (Vec::new(), Vec::new());
        for (position, &Event { line, caller, ref kind }) in self.centre.events.iter().enumerate() {
            let &Kind::Comparison { outcome, if_equal } = kind else { continue };
            let is_other = |kind: &Option<Kind>| matches!(kind, Some(Kind::Comparison { outcome: it, .. }) if *it != outcome);
            let clue = if if_equal == Some(outcome) { Clue::Tie(line) } else { Clue::Crossing(line) };
            let counts = clue == Clue::Tie(line) || !parted.contains(&caller);
            if self.sides.iter().any(|side| is_other(&side[position])) && counts && !clues.contains(&clue) {
                clues.push(clue);
                parted.push(caller);
            }
        }
        clues
    }
}
