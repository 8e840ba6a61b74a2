//! How the shapes of two tangents differ.

use std::fmt::Display;

/// The first difference between two shapes.
#[derive(Debug)]
pub struct Mismatch {
    /// The way to it from the whole tangent, such as `.layers[2].bias`.
    path: String,
    expected: String,
    found: String,
}

pub type Comparison = Result<(), Box<Mismatch>>;

#[cold]
pub fn mismatch(expected: impl Display, found: impl Display) -> Comparison {
    Err(Box::new(Mismatch { path: String::new(), expected: expected.to_string(), found: found.to_string() }))
}

/// The comparison of a whole, from that of the part that `step` leads to.
#[inline]
pub fn within(step: impl Display, part: Comparison) -> Comparison {
    part.map_err(|mut mismatch| {
        mismatch.path.insert_str(0, &step.to_string());
        mismatch
    })
}

impl Mismatch {
    #[cold]
    #[track_caller]
    pub(super) fn report(&self, role: &str) -> ! {
        let Self { path, expected, found } = self;
        let at = if path.is_empty() { String::new() } else { format!(" at `{path}`") };
        panic!("the {role} has the wrong shape{at}: expected {expected}, found {found}")
    }
}
