//! The search for a NaN: a reverse sweep that knows, of each adjoint that is not finite, which operation made it so.

use super::Trace;
use super::sweeps::Sweeps;
use crate::real::scale;
use crate::tape::Tape;
use std::cell::Cell;
use std::fmt;
use std::panic::Location;

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

/// Runs `code`, in which a derivative that has a NaN panics with the place in the source where that was born.
///
/// It covers each `gradient!`, `value_and_gradient!`, `vjp!` and `jacobian!` that starts on this thread meanwhile.
/// They give the same results as ever, up to rounding, but record every operation and ignore checkpoints. Outside
/// `find_nan` nothing is checked, and nothing is slower.
///
/// It blames the operation whose value first became NaN, the infinite slope that later met its opposite, or the call of a
/// custom rule. For an operation inside one of std's methods, such as `sum`, it gives the last place before that. A NaN
/// that reaches no derivative is not reported.
///
/// ```should_panic
/// use autodiff_runtime::{check, prelude::*};
///
/// #[differentiable]
/// fn spread(x: f64) -> f64 {
///     let root = (x - 2.0).sqrt();
///     root * root
/// }
///
/// // a derivative is NaN: the operation at src/main.rs:5:26 has the value NaN, ..
/// check::find_nan(|| gradient!(spread, 1.0));
/// ```
pub fn find_nan<R>(code: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ON.set(self.0);
        }
    }
    let _restore = Restore(IS_ON.replace(true));
    code()
}

#[inline]
pub(crate) fn is_on() -> bool {
    IS_ON.get()
}

/// A place in the user's source.
#[derive(Clone, Copy, Default)]
pub(super) enum Site {
    #[default]
    Unknown,
    At(&'static Location<'static>),
    /// A call that has recorded nothing yet.
    Entered(&'static Location<'static>),
    /// Within a method of std, such as `sum`, that follows this place.
    After(&'static Location<'static>),
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unknown => write!(f, "in the first call of a library"),
            Self::At(location) | Self::Entered(location) => write!(f, "at {location}"),
            Self::After(location) => write!(f, "in a call of a library after {location}"),
        }
    }
}

pub(super) struct Evaluation {
    site: Site,
    value: f64,
}

fn is_in_this_crate(location: &Location) -> bool {
    let mut folders = location.file().rsplit(['/', '\\']).skip(1).skip_while(|&folder| folder != "src");
    let is_source = folders.nth(1).is_some_and(|package| package.starts_with(env!("CARGO_PKG_NAME")));
    is_source && ["rules", "interop"].iter().any(|module| location.file().contains(module))
}

impl Trace {
    pub(super) fn enter_library(&mut self, location: &'static Location<'static>) {
        if self.detail.is_some_and(|detail| detail.sites) && !is_in_this_crate(location) {
            self.latest_site = Site::Entered(location);
        }
    }

    /// The site of something that a rule records.
    pub(super) fn site_in_library(&mut self) -> Site {
        self.latest_site = match self.latest_site {
            Site::Entered(location) => Site::At(location),
            Site::At(location) => Site::After(location),
            other => other,
        };
        self.latest_site
    }

    /// Notes the place and the value of the next node, if sites are wanted, and says whether they are.
    pub(in crate::tape) fn note_site(&mut self, location: &'static Location<'static>, value: f64) -> bool {
        let has_sites = self.detail.is_some_and(|detail| detail.sites);
        if has_sites {
            self.enter_library(location);
            let site = self.site_in_library();
            self.evaluations.push(Evaluation { site, value });
        }
        has_sites
    }
}

#[derive(Clone, Copy)]
enum Cause {
    Cotangent,
    Node { index: usize, operand: usize },
    Call(Site),
}

/// Whether a sum that goes from `before` to `after`, by adding `share`, has a new cause to be what it is.
/// Opposite infinities keep the cause of the first.
fn is_worse(before: f64, share: f64, after: f64) -> bool {
    (before.is_finite() && !after.is_finite()) || (!before.is_nan() && share.is_nan())
}

impl Tape {
    /// The reverse sweep of a trace that has sites. Panics if the adjoint of one of the `inputs` is then NaN.
    #[cold]
    pub(in crate::tape) fn find_nan(&self, adjoints: &mut [f64], mut inputs: impl Iterator<Item = usize>) {
        self.with_sweeps(|sweeps| {
            let causes = sweeps.causes(adjoints);
            if let Some(slot) = inputs.find(|&slot| adjoints[slot].is_nan()) {
                panic!(
                    "a derivative is NaN: {}",
                    sweeps.explain(causes[slot], &self.trace.borrow().evaluations)
                );
            }
        });
    }
}

impl Sweeps<'_> {
    /// Sweeps back, and gives the cause of each adjoint that is not finite.
    fn causes(self, adjoints: &mut [f64]) -> Vec<Cause> {
        let mut causes = vec![Cause::Cotangent; adjoints.len()];
        for (run, call) in self.runs().rev() {
            if let Some(call) = call {
                let before: Vec<_> = call.inputs.iter().map(|&slot| adjoints[slot as usize]).collect();
                let cotangents = self.pull_back_call::<1>(call, adjoints.as_chunks_mut().0, 0);
                let inherited = cotangents.iter().position(|cotangent| !cotangent.is_finite());
                let cause = inherited.map_or(Cause::Call(call.site), |i| causes[call.outputs[i] as usize]);
                for (&slot, before) in call.inputs.iter().zip(before) {
                    let after = adjoints[slot as usize];
                    if is_worse(before, after, after) {
                        causes[slot as usize] = cause;
                    }
                }
            }
            for index in run.rev() {
                let (node, target) = (&self.nodes[index], self.nodes[index].target as usize);
                let (adjoint, inherited) = (adjoints[target], causes[target]);
                for operand in (0..2).filter(|&operand| node.sources[operand] != 0) {
                    let (source, partial) = (node.sources[operand] as usize, node.partials[operand]);
                    let (before, share) = (adjoints[source], scale(adjoint, partial));
                    adjoints[source] += share;
                    if is_worse(before, share, adjoints[source]) {
                        let is_born_here = adjoint.is_finite() || (partial.is_nan() && !adjoint.is_nan());
                        causes[source] =
                            if is_born_here { Cause::Node { index, operand } } else { inherited };
                    }
                }
            }
        }
        causes
    }

    fn explain(self, cause: Cause, evaluations: &[Evaluation]) -> String {
        let (index, operand) = match cause {
            Cause::Cotangent => return "the pullback was given a cotangent that is not finite".to_owned(),
            Cause::Call(site) => {
                return format!("the rule or hook {site} returned a tangent that is not finite");
            }
            Cause::Node { index, operand } => (index, operand),
        };
        let slope = self.nodes[index].partials[operand];
        if let Some(Evaluation { site, .. }) =
            self.birth_of_nan(index, evaluations).filter(|_| slope.is_nan())
        {
            return format!("the operation {site} has the value NaN, and is the first on its path that does");
        }
        let Evaluation { site, value } = evaluations[index];
        match slope.is_finite() {
            true => format!("it overflows in the operation {site}, whose slope is {slope:e}"),
            false => format!("the operation {site} has the slope {slope}, where its value is {value}"),
        }
    }

    /// The operation that made the NaN which is the value of this node.
    fn birth_of_nan(self, index: usize, evaluations: &[Evaluation]) -> Option<&Evaluation> {
        let mut births = vec![None; self.slots];
        for (node, evaluation) in self.nodes[..=index].iter().zip(evaluations) {
            let inherited = node.sources.iter().find_map(|&source| births[source as usize]);
            births[node.target as usize] =
                inherited.or(Some(evaluation)).filter(|_| evaluation.value.is_nan());
        }
        births[self.nodes[index].target as usize]
    }
}
