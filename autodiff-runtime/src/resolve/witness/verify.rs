//! What can be wrong with the table, and the words for it.

use super::submit::Reach;
use super::table::{TABLE, UNRESOLVED};
use super::{Mode, Witness, crate_of, path_of};
use crate::shadow::tag::Callee;
use std::fmt;
use std::panic::Location;

/// Checks every call that is resolved at link time, and every rule, without running any.
///
/// # Errors
///
/// Lists each call that finds no derivative, each pair of rules for one function and mode, and each rule that
/// cannot reach every call of its function.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// fn opaque(x: f64) -> f64 {
///     x * x
/// }
///
/// #[differentiable(linked(opaque))]
/// fn model(x: f64) -> f64 {
///     opaque(x)
/// }
///
/// let error = autodiff_runtime::verify().unwrap_err();
/// assert!(error.problems()[0].function().ends_with("opaque"));
/// ```
pub fn verify() -> Result<(), VerifyError> {
    let mut problems = TABLE.conflicts.clone();
    problems.extend(UNRESOLVED.iter().map(|call| call.problem.clone()));
    problems.sort();
    problems.dedup();
    if problems.is_empty() { Ok(()) } else { Err(VerifyError(problems)) }
}

/// What [`verify`](crate::verify) found. It prints one paragraph for each problem.
///
/// ```
/// if let Err(error) = autodiff_runtime::verify() {
///     eprintln!("{} problems:\n{error}", error.problems().len());
/// }
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct VerifyError(Vec<Problem>);

impl VerifyError {
    /// The problems, by the name of the function that each is about.
    ///
    /// ```
    /// if let Err(error) = autodiff_runtime::verify() {
    ///     assert!(!error.problems().is_empty());
    /// }
    /// ```
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let messages: Vec<_> = self.0.iter().map(|problem| problem.message.as_str()).collect();
        formatter.write_str(&messages.join("\n"))
    }
}

/// As `Display`, so that `unwrap` and `?` in `main` are readable.
impl fmt::Debug for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for VerifyError {}

/// One unresolved call, or one rule that cannot be used. It prints what is wrong, where, and the way out.
///
/// ```
/// for problem in autodiff_runtime::verify().err().iter().flat_map(|error| error.problems()) {
///     eprintln!("{}: {problem}", problem.function());
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    function: String,
    message: String,
}

impl Problem {
    /// The path of the function whose derivative is missing or in dispute.
    ///
    /// ```
    /// if let Err(error) = autodiff_runtime::verify() {
    ///     eprintln!("look first at {}", error.problems()[0].function());
    /// }
    /// ```
    pub fn function(&self) -> &str {
        &self.function
    }

    pub(super) fn unresolved(caller: Option<&str>, callee: Callee, site: &Location) -> Self {
        let function = path_of(callee);
        let call = match caller {
            Some(caller) => format!("`{caller}` passes a varying value to `{function}` at {site}"),
            None => format!("a varying value is passed to `{function}` at {site}"),
        };
        let message = match TABLE.choose(callee).map(|choice| choice.reverse) {
            None if function.contains("> as core::ops::") => format!(
                "{call}, but no derivative of it is linked into this program. A generic impl is found only through a \
                 bound of the caller's own, such as `where T: Add<Output = T>`. Add that, and mark the impl"
            ),
            None => format!(
                "{call}, but no derivative of it is linked into this program. Give it a \
                 `#[derivative(of = ..)]`, or wrap the argument in `without_derivative(..)`. If the rule is in \
                 a crate that nothing names, add `use that_crate as _;` to the binary"
            ),
            Some(found) if found.entry.reach == Reach::Nobody => format!(
                "{call}, but its rule at {} takes `'static` arguments, so it cannot be found at link time. Call \
                 the function by its own name, from a crate that depends on the rule's",
                found.location
            ),
            Some(found) => format!(
                "{call}, but its derivative at {} is for `{}`, which is not how it is declared here",
                found.location,
                found.signature()
            ),
        };
        Self { function, message }
    }

    pub(super) fn duplicate(rules: &[&Witness], mode: Mode) -> Self {
        let (function, kind) = (rules[0].name.clone(), if mode == Mode::Reverse { "VJP" } else { "JVP" });
        let places: Vec<_> =
            rules.iter().map(|rule| format!("in `{}` at {}", rule.module, rule.location)).collect();
        let message = format!(
            "`{function}` has {} {kind} rules: {}. A function can have one for each mode; remove the others",
            rules.len(),
            places.join(", and ")
        );
        Self { function, message }
    }

    pub(super) fn marked_elsewhere(rule: impl fmt::Display, function: &str, module: &str) -> Self {
        let message = format!(
            "the rule at {rule} cannot reach every call of `{function}`, which is `#[differentiable]` in another \
             crate, `{}`. Move the rule there, or give it to a wrapper of your own",
            crate_of(module)
        );
        Self { function: function.to_owned(), message }
    }

    pub(super) fn primitive(rule: &Witness) -> Self {
        let message = format!(
            "the rule at {} cannot reach every call of `{}`, whose derivative is compiled into its callers. Give \
             the rule to a wrapper of your own",
            rule.location,
            rule.name()
        );
        Self { function: rule.name.clone(), message }
    }

    pub(super) fn out_of_reach(rule: &str, callee: Callee) -> Self {
        let message = format!(
            "the rule at {rule} cannot reach every call of `{}`, which is `#[differentiable]`. It must be in the \
             same crate, and ask no more of its arguments than the generated derivative does; or remove \
             `#[differentiable]`, so that the rule is the only derivative",
            callee.name
        );
        Self { function: path_of(callee), message }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

#[cold]
#[track_caller]
pub(super) fn fail(problems: &[Problem]) -> ! {
    panic!("{}", VerifyError(problems.to_vec()))
}
