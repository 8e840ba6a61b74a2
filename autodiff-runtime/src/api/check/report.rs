//! What a failed check says.

use super::blame::Clue;
use std::fmt::{self, Debug, Display, Formatter};

/// What [`derivatives!`](super::derivatives) found wrong, one line for each partial derivative.
///
/// `Debug` prints the same as `Display`, so that `unwrap` is readable.
///
/// ```
/// use autodiff_runtime::{check, prelude::*};
///
/// let report = check::derivatives!(|x: f64| x * without_derivative(x), 3.0).unwrap_err();
/// assert!(report.to_string().contains("argument 0 (`3.0`)"));
/// ```
#[derive(Clone)]
pub struct Report {
    findings: Vec<Finding>,
    clues: Vec<Clue>,
}

/// How many findings a report prints.
pub(super) const SHOWN: usize = 12;

/// One partial derivative, in both modes.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) argument: usize,
    /// The argument as written.
    pub(super) text: &'static str,
    /// Positions in the flat forms of the argument and of the result.
    pub(super) float: usize,
    pub(super) output: usize,
    pub(super) forward: f64,
    pub(super) reverse: f64,
}

#[derive(Clone)]
pub(super) enum Finding {
    NotFinite { output: usize, value: f64 },
    Value { mode: &'static str, found: Vec<f64>, plain: Vec<f64> },
    Unsettled(Entry),
    Slope { entry: Entry, expected: f64 },
    Modes(Entry),
}

impl Report {
    pub(super) fn of(findings: Vec<Finding>) -> Result<(), Self> {
        if findings.is_empty() { Ok(()) } else { Err(Self { findings, clues: Vec::new() }) }
    }

    pub(super) fn with(self, clues: Vec<Clue>) -> Self {
        Self { clues, ..self }
    }

    /// The positions, from 0, of the arguments whose derivatives failed the check.
    ///
    /// ```
    /// # use autodiff_runtime::{check, prelude::*};
    /// let report = check::derivatives!(|x: f64, y: f64| x * without_derivative(y), 2.0, 3.0).unwrap_err();
    /// assert_eq!(report.arguments(), [1]);
    /// ```
    pub fn arguments(&self) -> Vec<usize> {
        let arguments = self.findings.iter().filter_map(|finding| match finding {
            Finding::NotFinite { .. } | Finding::Value { .. } => None,
            Finding::Unsettled(entry) | Finding::Slope { entry, .. } | Finding::Modes(entry) => {
                Some(entry.argument)
            }
        });
        let mut arguments = Vec::from_iter(arguments);
        arguments.dedup();
        arguments
    }
}

impl Display for Report {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "the derivatives failed their check")?;
        self.findings.iter().take(SHOWN).try_for_each(|finding| write!(formatter, "\n  {finding}"))?;
        if self.findings.len() > SHOWN {
            write!(
                formatter,
                "\n  and {} more; the arguments affected are {:?}",
                self.findings.len() - SHOWN,
                self.arguments()
            )?;
        }
        self.clues.iter().try_for_each(|clue| write!(formatter, "\n{clue}"))
    }
}

impl Debug for Report {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl std::error::Error for Report {}

impl Display for Entry {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let Self { argument, text, float, output, forward, reverse } = self;
        write!(
            formatter,
            "argument {argument} (`{text}`), float {float}, result float {output}: forward mode gives \
             {forward:?} and reverse mode {reverse:?}"
        )
    }
}

impl Display for Finding {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::NotFinite { output, value } => write!(
                formatter,
                "result float {output} is {value}. Check at a point where it is finite; if the result implements \
                 `Differentiable` by hand, check a closure that reads floats out of it"
            ),
            Self::Value { mode, found, plain } => {
                write!(formatter, "the value is {found:?} in {mode} mode, but {plain:?} in the plain call")
            }
            Self::Unsettled(entry) => {
                write!(
                    formatter,
                    "{entry}, but finite differences do not settle. Is the function smooth here?"
                )
            }
            Self::Slope { entry, expected } => {
                let gaps = [entry.forward, entry.reverse].map(|found| (found - expected).abs());
                let gap = std::cmp::max_by(gaps[0], gaps[1], f64::total_cmp);
                write!(formatter, "{entry}, but finite differences give {expected:.6e} (off by {gap:.1e})")
            }
            Self::Modes(entry) => {
                write!(formatter, "{entry}, which differ by {:.1e}", (entry.forward - entry.reverse).abs())
            }
        }
    }
}

impl Display for Clue {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Function(name, line) => write!(
                formatter,
                "The innermost marked function whose derivative disagrees is `{name}`, at {line}. Look there, and in any \
                 closure that it is given, for a branch, a constant or a rule that is right for the value and wrong for \
                 the slope, or give it a `#[derivative]`."
            ),
            Self::Tie(line) => write!(
                formatter,
                "At {line}, varying values compared equal, and only the side taken is differentiated. If that side is a \
                 shortcut, take it out, or write it so that it depends on both values."
            ),
            Self::Crossing(line) => write!(
                formatter,
                "At {line}, varying values are equal or nearly so, and no derivative passes through their comparison. If \
                 this is a shortcut, make it depend on them, as the first terms of a series do. If it is a search such as \
                 bisection, give its result to `at_root`."
            ),
        }
    }
}
