//! What a crate submits to the table. A submission is a function, because a type's name is not a constant.

use super::link::Entry;
use super::survey::Unresolved;
use super::{Mode, Origin, Witness, path_of};
use crate::resolve::call::{Companion, Key};
use crate::shadow::Dual;
use crate::shadow::closure::Arguments;
use crate::shadow::tag::Callee;
use std::any::{TypeId, type_name};
use std::fmt;
use std::panic::Location;

pub enum Submission {
    Witness(fn() -> Witness),
    /// The built-in rules for a math library.
    Library(fn() -> Vec<Witness>),
    /// A generic rule has no witness. This lets a marked function tell that one was meant for it.
    GenericRule(GenericRule),
    /// Lists a function's calls that need the table and find nothing in it.
    Survey(fn(&mut Vec<Unresolved>)),
    /// A marked function that has no witness, as a generic one has not.
    Unwitnessed {
        function: &'static str,
        module: &'static str,
    },
    /// The keys of the names of a marked trait's methods.
    Trait(&'static [u64]),
    /// A loop that is compiled for `hvp!`.
    PairedKernel,
}

inventory::collect!(Submission);

pub struct GenericRule {
    /// The last name in the path of the original.
    pub function: &'static str,
    /// The type or trait before that name, if any.
    pub owner: &'static str,
    pub module: &'static str,
    /// Where the rule is.
    pub rule: &'static str,
    /// The module of the original, if that is a free function with a companion.
    pub marked_in: fn() -> Option<&'static str>,
}

impl GenericRule {
    /// Whether this is meant for `callee`, which is marked, and whose type and trait are called `owners`.
    pub(super) fn is_for(&self, callee: Callee, function: &str, owners: &[&str]) -> bool {
        let is_in = |module| callee.name.starts_with(&format!("{module}::{function}<"));
        self.function == function && (owners.contains(&self.owner) || (self.marked_in)().is_some_and(is_in))
    }
}

/// What a companion is given in place of a call: it yields the module that declares the companion's handle.
pub fn module_of_companion<const HASH: u64, Handle>() -> Dual<Option<&'static str>>
where
    Key<HASH>: Companion<Handle>,
{
    Dual::constant(type_name::<Handle>().strip_suffix("::_::AutodiffHandle"))
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub is_wrt: bool,
    /// It is spelled `&T`, with no lifetime.
    pub is_borrowed: bool,
}

/// What the macros know of a function from its spelling.
pub struct Spelling {
    pub module: &'static str,
    pub parameters: &'static [Parameter],
    /// The id of `fn(&()) -> R`, where every lifetime that the result `R` names is elided. It shows whether a
    /// result can borrow from an argument, which ids without lifetimes cannot.
    pub result: TypeId,
    pub reach: Reach,
}

/// Who may call an entry point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Anyone,
    /// The function or its rule is unsafe, so only a call that was written out may run it.
    CallSites,
    /// The rule asks for `'static` arguments, which a caller that finds it in the table cannot prove it has.
    Nobody,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
}

impl Type {
    pub(crate) fn of<T>() -> Self {
        Self { id: typeid::of::<T>(), name: type_name::<T>() }
    }
}

/// The types of a function, lifetimes apart.
pub(crate) struct Signature {
    pub(crate) id: TypeId,
    pub(crate) parameters: Vec<Type>,
    pub(crate) result: Type,
}

impl Signature {
    pub(crate) fn of<A: Parameters, R>() -> Self {
        Self { id: typeid::of::<(A, R)>(), parameters: A::types(), result: Type::of::<R>() }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(|parameter| parameter.name).collect();
        write!(formatter, "fn({}) -> {}", parameters.join(", "), self.result.name)
    }
}

/// A tuple of parameter types.
pub trait Parameters: Arguments {
    fn types() -> Vec<Type>;

    /// # Safety
    ///
    /// Each pointer leads to a dual of its parameter's type, which this takes over.
    unsafe fn read(duals: &[*mut u8]) -> Self::Duals;
}

macro_rules! parameters {
    ($(($($name:ident $position:tt),*))*) => {$(
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name),*> Parameters for ($($name,)*) {
            fn types() -> Vec<Type> {
                vec![$(Type::of::<$name>()),*]
            }

            unsafe fn read(duals: &[*mut u8]) -> Self::Duals {
                // SAFETY: the caller's promise.
                unsafe { ($(duals[$position].cast::<Dual<$name>>().read(),)*) }
            }
        }
    )*};
}
crate::for_tuples!(parameters);

/// An [`Entry`] without its type.
pub(crate) struct Erased {
    pub(crate) function: fn(),
    pub(crate) signature: Signature,
    pub(crate) spelled_result: TypeId,
    pub(crate) reach: Reach,
    /// Calls `function` on pointers to its arguments, and writes its result.
    pub(crate) invoke: unsafe fn(fn(), &[*mut u8], *mut u8),
}

/// # Safety
///
/// `function` is an `Entry<A, R>`, `arguments` are as for [`Parameters::read`], and `result` has room for a
/// `Dual<R>`.
unsafe fn invoke<A: Parameters, R>(function: fn(), arguments: &[*mut u8], result: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe {
        let entry = std::mem::transmute::<fn(), Entry<A, R>>(function);
        result.cast::<Dual<R>>().write(entry(A::read(arguments)));
    }
}

/// The witness that `entry` is a derivative of `callee`. A rule passes the one mode that it was written for.
#[track_caller]
pub fn witness<A: Parameters, R>(
    callee: Callee,
    origin: Origin,
    mode: Option<Mode>,
    spelling: Spelling,
    entry: Entry<A, R>,
) -> Witness {
    let Spelling { module, parameters, result, reach } = spelling;
    let entry = Erased {
        // SAFETY: it is called only after it is turned back, once the signatures have been compared.
        function: unsafe { std::mem::transmute::<Entry<A, R>, fn()>(entry) },
        signature: Signature::of::<A, R>(),
        spelled_result: result,
        reach,
        invoke: invoke::<A, R>,
    };
    let modes: &[Mode] = match mode {
        Some(Mode::Reverse) => &[Mode::Reverse],
        Some(Mode::Forward) => &[Mode::Forward],
        None => &[Mode::Reverse, Mode::Forward],
    };
    Witness {
        callee,
        name: path_of(callee),
        origin,
        modes,
        parameters,
        module,
        location: Location::caller(),
        entry,
    }
}
