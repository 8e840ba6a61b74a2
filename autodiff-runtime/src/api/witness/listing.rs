//! The witnesses, as a table to print.

use super::{Mode, Witness};
use crate::resolve::witness::table::TABLE;
use std::fmt;
use std::ops::Deref;

/// Every witness in the program, by name. Those that lose to a user's rule are listed too.
///
/// ```
/// use autodiff_runtime::witness;
///
/// assert!(witness::all().iter().any(|witness| witness.name() == "cmath::erf"));
/// ```
pub fn all() -> Witnesses {
    TABLE.witnesses.iter().collect()
}

/// A list of witnesses, which prints as a table.
///
/// ```
/// use autodiff_runtime::witness::{self, Witnesses};
///
/// let chosen: Witnesses = witness::all().into_iter().filter(|witness| witness.name() == "cmath::pow").collect();
/// let printed = chosen.to_string();
/// assert!(printed.starts_with("function    wrt   modes     origin    defined at\ncmath::pow  x, y  vjp, jvp  built-in"));
/// ```
#[derive(Clone, Debug)]
pub struct Witnesses(Vec<&'static Witness>);

impl Deref for Witnesses {
    type Target = [&'static Witness];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl FromIterator<&'static Witness> for Witnesses {
    fn from_iter<I: IntoIterator<Item = &'static Witness>>(witnesses: I) -> Self {
        Self(witnesses.into_iter().collect())
    }
}

impl IntoIterator for Witnesses {
    type Item = &'static Witness;
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

fn row(witness: &Witness) -> [String; 5] {
    let modes = witness.modes().iter().map(|&mode| if mode == Mode::Reverse { "vjp" } else { "jvp" });
    [
        witness.name().to_owned(),
        witness.wrt().collect::<Vec<_>>().join(", "),
        modes.collect::<Vec<_>>().join(", "),
        witness.origin().to_string(),
        format!("{}:{}", witness.location().file(), witness.location().line()),
    ]
}

impl fmt::Display for Witnesses {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let heading = ["function", "wrt", "modes", "origin", "defined at"].map(String::from);
        let rows: Vec<_> = std::iter::once(heading).chain(self.iter().map(|witness| row(witness))).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths = [0, 1, 2, 3].map(width);
        for [padded @ .., last] in &rows {
            for (cell, width) in padded.iter().zip(widths) {
                write!(formatter, "{cell:width$}  ")?;
            }
            writeln!(formatter, "{last}")?;
        }
        Ok(())
    }
}
