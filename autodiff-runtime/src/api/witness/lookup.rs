//! Finding a function's witnesses at run time, and checking its types.

use super::argument::{Argument, Cloned, Constant, Lent, Owned, Passing};
use super::compose::Derivative;
use super::{Mode, Origin, Witness};
use crate::Differentiable;
use crate::resolve::witness::submit::{Parameter, Reach, Type};
use crate::resolve::witness::table::{Choice, TABLE};
use crate::shadow::Dual;
use crate::shadow::tag::Callee;
use crate::tape::run::is_recording;
use std::any::{TypeId, type_name};
use std::fmt;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::sync::Arc;

/// Finds a function by its path, or by the last names in it.
///
/// The program's own functions come before the C math library's, and those before the built-in rules for other crates.
///
/// # Errors
///
/// If no function has that name, or several have.
///
/// ```
/// use autodiff_runtime::witness;
///
/// let exp = witness::named("exp")?.derivative::<(f64,), f64>()?;
/// assert_eq!(exp.jvp((0.0,), 2.0), (1.0, 2.0));
/// assert!(witness::named("no_such_function").is_err());
/// # Ok::<(), witness::LookupError>(())
/// ```
pub fn named(name: &str) -> Result<Found, LookupError> {
    let rank = |it: &Witness| (it.origin() == Origin::BuiltIn).then(|| !it.name().starts_with("cmath::"));
    let has_name = |witness: &&Witness| is_named(witness.name(), name);
    let matches = TABLE.witnesses.iter().filter(has_name);
    let best = matches.clone().map(rank).min();
    let mut choices: Vec<Choice> = Vec::new();
    for choice in matches
        .filter(|witness| Some(rank(witness)) == best)
        .filter_map(|witness| TABLE.choose(witness.callee))
    {
        if !choices.iter().any(|other| std::ptr::eq(other.reverse, choice.reverse)) {
            choices.push(choice);
        }
    }
    match choices[..] {
        [] => Err(LookupError::missing(name)),
        [choice] => Ok(Found { choice, constants: Vec::new() }),
        _ => {
            let names: Vec<_> = choices.iter().map(|choice| format!("`{}`", choice.reverse.name())).collect();
            Err(LookupError(format!("`{name}` may be any of {}; give more of its path", names.join(", "))))
        }
    }
}

/// Whether `name` is the end of `path`. `<a::Type as a::Trait>::method` also answers to `Type::method`.
fn is_named(path: &str, name: &str) -> bool {
    let ends =
        |path: &str| path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"));
    let by_type = || {
        let (owner, rest) = path.strip_prefix('<')?.split_once(" as ")?;
        Some(format!("{owner}::{}", rest.rsplit_once(">::")?.1))
    };
    ends(path) || by_type().is_some_and(|path| ends(&path))
}

/// Finds a Rust function by the function itself. For a C function, use [`at`].
///
/// # Errors
///
/// If it has no witness.
///
/// ```
/// use autodiff_runtime::prelude::*;
/// use autodiff_runtime::witness;
///
/// #[differentiable]
/// fn area(width: f64, height: f64) -> f64 {
///     width * height
/// }
///
/// let (_, pullback) = witness::of(area)?.derivative::<(f64, f64), f64>()?.vjp((2.0, 3.0));
/// assert_eq!(pullback(1.0), (3.0, 2.0));
/// # Ok::<(), witness::LookupError>(())
/// ```
pub fn of<F>(function: F) -> Result<Found, LookupError> {
    Found::new(Callee::of(&function)).ok_or_else(|| LookupError::missing(type_name::<F>()))
}

/// Finds a C function by its address, which is the same for every declaration of it.
///
/// # Errors
///
/// If it has no witness.
///
/// ```
/// use autodiff_runtime::witness::{self, Mode};
///
/// unsafe extern "C" {
///     #[link_name = "tan"]
///     fn tangent(x: f64) -> f64;
/// }
///
/// assert_eq!(witness::at(tangent as *const ())?.witness(Mode::Forward).name(), "cmath::tan");
/// # Ok::<(), witness::LookupError>(())
/// ```
pub fn at(address: *const ()) -> Result<Found, LookupError> {
    Found::new(Callee::of(&address).at(address)).ok_or_else(|| LookupError::missing(&format!("{address:p}")))
}

/// Why a lookup failed. It prints the reason.
///
/// ```
/// use autodiff_runtime::witness;
///
/// let error = witness::named("sin")?.derivative::<(f32,), f32>().unwrap_err();
/// assert!(error.to_string().contains("is `fn(f64) -> f64`"));
/// # Ok::<(), witness::LookupError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupError(String);

impl LookupError {
    fn missing(name: &str) -> Self {
        Self(format!(
            "`{name}` has no witness. Generic functions have none; if it is in a crate that nothing names, add \
             `use that_crate as _;` to the binary"
        ))
    }
}

impl fmt::Display for LookupError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for LookupError {}

/// A function that has a derivative, and whose types are yet to be checked.
///
/// ```
/// use autodiff_runtime::prelude::*;
/// use autodiff_runtime::witness;
///
/// #[differentiable(wrt(x))]
/// fn term(coefficients: &[f64], x: f64, degree: usize) -> f64 {
///     coefficients[degree] * x.powi(degree as i32)
/// }
///
/// let found = witness::of(term)?.with_borrowed(vec![1.0, 1.0, 5.0]).with(2_usize);
/// assert_eq!(found.derivative::<(f64,), f64>()?.jvp((3.0,), 1.0), (45.0, 30.0));
/// # Ok::<(), witness::LookupError>(())
/// ```
#[derive(Clone)]
pub struct Found {
    choice: Choice,
    constants: Vec<Arc<dyn Constant>>,
}

impl fmt::Debug for Found {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.choice.fmt(formatter)
    }
}

impl Found {
    fn new(callee: Callee) -> Option<Self> {
        TABLE.choose(callee).map(|choice| Self { choice, constants: Vec::new() })
    }

    /// The witness that calls of the function use in this mode.
    ///
    /// ```
    /// # use autodiff_runtime::witness::{self, Mode};
    /// assert_eq!(witness::named("erf")?.witness(Mode::Forward).name(), "cmath::erf");
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn witness(&self, mode: Mode) -> &'static Witness {
        if mode == Mode::Reverse { self.choice.reverse } else { self.choice.forward }
    }

    /// Fixes the next parameter outside `wrt`, which is a `T` or a `&T`.
    ///
    /// ```
    /// # use autodiff_runtime::{prelude::*, witness};
    /// #[differentiable]
    /// fn power(x: f64, n: i32) -> f64 {
    ///     x.powi(n)
    /// }
    /// let cube = witness::of(power)?.with(3).derivative::<(f64,), f64>()?;
    /// assert_eq!(cube.jvp((2.0,), 1.0), (8.0, 12.0));
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    #[must_use]
    pub fn with<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        self.constants.push(Arc::new(Cloned(value)));
        self
    }

    /// Fixes the next parameter outside `wrt`, which borrows from `owner`: a `&[T]` from a `Vec<T>`, for one.
    ///
    /// ```
    /// # use autodiff_runtime::{prelude::*, witness};
    /// #[differentiable(wrt(x))]
    /// fn line(x: f64, terms: &[f64]) -> f64 {
    ///     terms[0] + terms[1] * x
    /// }
    /// let fixed = witness::of(line)?.with_borrowed(vec![1.0, 5.0]).derivative::<(f64,), f64>()?;
    /// assert_eq!(fixed.jvp((2.0,), 1.0), (11.0, 5.0));
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    #[must_use]
    pub fn with_borrowed<P: Deref + Send + Sync + 'static>(mut self, owner: P) -> Self {
        self.constants.push(Arc::new(Lent(owner)));
        self
    }

    /// The derivative, as a function from the tuple `A` of its `wrt` parameters to `R`.
    ///
    /// The types in `A` own their values: `T` stands for a `&T` too, and a `Vec` of floats for a slice.
    ///
    /// # Errors
    ///
    /// If those are not the function's types, a parameter outside `wrt` has not been fixed, or the function
    /// is unsafe or has a `&mut` parameter.
    ///
    /// ```
    /// # use autodiff_runtime::witness;
    /// let hypot = witness::named("hypot")?;
    /// assert_eq!(hypot.derivative::<(f64, f64), f64>()?.jvp((0.0, 2.0), (0.0, 1.0)), (2.0, 1.0));
    /// assert!(hypot.derivative::<(f32,), f32>().is_err());
    /// # Ok::<(), witness::LookupError>(())
    /// ```
    pub fn derivative<A: Owned, R: Differentiable + 'static>(&self) -> Result<Derivative<A, R>, LookupError> {
        let (forward, reverse) = (self.plan::<A, R>(Mode::Forward)?, self.plan::<A, R>(Mode::Reverse)?);
        let this = self.clone();
        Ok(Derivative::new(move |duals| {
            let (mode, plan) =
                if is_recording() { (Mode::Reverse, &reverse) } else { (Mode::Forward, &forward) };
            this.call(this.witness(mode), plan, A::hold(duals))
        }))
    }

    /// How each parameter is passed, if all of them can be.
    fn plan<A: Owned, R: 'static>(&self, mode: Mode) -> Result<Vec<Passing>, LookupError> {
        let witness = self.witness(mode);
        let (name, entry) = (witness.name(), &witness.entry);
        if entry.reach != Reach::Anyone {
            return Err(LookupError(format!(
                "`{name}` or its rule is unsafe or takes `'static` arguments, so it can only be called by name"
            )));
        }
        let result_is_owned = entry.spelled_result == TypeId::of::<fn(&()) -> R>();
        let (mut varying, mut constant) =
            (A::forms().into_iter(), self.constants.iter().map(|constant| constant.forms()));
        let passing = |(parameter, ty): (&Parameter, &Type)| {
            let forms = if parameter.is_wrt { varying.next() } else { constant.next() }?;
            let may_borrow = parameter.is_borrowed && result_is_owned;
            let fits =
                |&(passing, id): &(Passing, TypeId)| id == ty.id && (passing == Passing::Value || may_borrow);
            forms.into_iter().find(fits).map(|(passing, _)| passing)
        };
        let plan: Option<Vec<_>> =
            witness.parameters.iter().zip(&entry.signature.parameters).map(passing).collect();
        let is_complete = varying.next().is_none() && constant.next().is_none();
        plan.filter(|_| is_complete && entry.signature.result.id == TypeId::of::<R>()).ok_or_else(|| {
            LookupError(format!(
                "`{name}` is `{}` with `wrt({})`, but was asked for with `wrt` parameters `{}`, {} others and the \
                 result `{}`",
                entry.signature,
                witness.wrt().collect::<Vec<_>>().join(", "),
                type_name::<A>(),
                self.constants.len(),
                type_name::<R>(),
            ))
        })
    }

    fn call<R>(&self, witness: &Witness, plan: &[Passing], mut varying: Vec<Box<dyn Argument>>) -> Dual<R> {
        let mut constants: Vec<_> = self.constants.iter().map(|constant| constant.hold()).collect();
        let (mut varying, mut constants) = (varying.iter_mut(), constants.iter_mut());
        let pass = |(parameter, &passing): (&Parameter, &Passing)| {
            match parameter.is_wrt {
                true => varying.next().map(|argument| argument.pass(passing)),
                false => constants.next().map(|argument| argument.pass(passing)),
            }
            .expect("the plan has an argument for each parameter")
        };
        let mut passed: Vec<_> = witness.parameters.iter().zip(plan).map(pass).collect();
        let pointers: Vec<_> = passed.iter_mut().map(|dual| dual.address()).collect();
        let mut result = MaybeUninit::<Dual<R>>::uninit();
        // SAFETY: `plan` compared every type. All are `'static`, but for references that the function takes
        // with a lifetime of its caller's choice, and that its result cannot hold.
        unsafe {
            (witness.entry.invoke)(witness.entry.function, &pointers, result.as_mut_ptr().cast());
            result.assume_init()
        }
    }
}
