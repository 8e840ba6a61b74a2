//! How a call to a free function finds its derivative.
//!
//! A `#[differentiable]` function has a *companion*: a macro of the same name, which every `use` of the
//! function imports too, and which leads straight to the derivative. Any other call gets
//! [`no_companion!`](crate::no_companion), which takes the first of these that applies:
//!
//! 1. a [`Rule`] registered under the function's name;
//! 2. no derivative, if the varying arguments are discrete, or if the call is made for a result that is discrete or
//!    of no use to the derivative, and no argument can be written;
//! 3. the link-time table, if a math library has a function of this name and signature;
//! 4. for a Rust function, a refusal: at compile time if the macro can tell that an argument varies,
//!    and otherwise when one turns out to;
//! 5. for a C function, the link-time table.

use crate::Differentiable;
use crate::differentiable::discrete::{Discrete, Informative};
use crate::resolve::witness::link::ByLink;
use crate::shadow::Dual;
use crate::shadow::closure::{Arguments, Callable};
use crate::shadow::tag::{Callee, Tag, Tags};
use std::marker::PhantomData;

/// The `#[differentiable]` function that `HASH` stands for.
pub struct Key<const HASH: u64>;

/// Leads from a [`Key`] to a value whose inherent method is the derivative, so that the call is checked
/// and inferred against a signature like the original's.
pub trait Companion<Handle> {
    fn handle() -> Handle;
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn handle<const HASH: u64, Handle>() -> Handle
where
    Key<HASH>: Companion<Handle>,
{
    Key::<HASH>::handle()
}

/// The free functions whose name has this key.
pub struct Function<const NAME: u64>;

/// The methods and associated functions of `Owner` whose name has this key.
pub struct Method<const NAME: u64, Owner: ?Sized>(PhantomData<Owner>);

/// The derivative of a [`Function`] or [`Method`] that takes the tuple `Args` and returns `Out`.
///
/// `Marker` is a type of the registering crate, which satisfies the orphan rule; callers infer it.
#[diagnostic::on_unimplemented(
    message = "this method is given a varying value, but has no derivative",
    label = "no derivative for arguments `{Args}`",
    note = "mark its impl `#[differentiable]`, give it a `#[derivative(of = ..)]`, or wrap the value in \
            `without_derivative(..)`"
)]
pub trait Rule<Marker, Args, Out> {
    /// A tuple with a [`Dual`] for each argument.
    type Duals;
    /// `Out`, unless that is an iterator.
    type Output;
    /// `callee` is what the call really names, if its syntax says. A rule must check it.
    #[track_caller]
    fn derivative(callee: Option<Callee>, duals: Self::Duals) -> Dual<Self::Output>;

    /// A call of a free function. `plain` makes it as written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn call(callee: Callee, duals: Self::Duals, _plain: impl FnOnce(Args) -> Out) -> Dual<Self::Output> {
        Self::derivative(Some(callee), duals)
    }
}

/// A [`Rule`] for a [`Method`], as a bound on the type that it is called on. Only for such a bound does rustc
/// put a missing method in our words, and only if no other fails. So `Args` are tags, which a slice can have too.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "this method of `{Self}` is given a varying value, but has no derivative",
    label = "not `#[differentiable]`",
    note = "mark its impl `#[differentiable]`, give it a `#[derivative(of = ..)]`, or wrap the value in \
            `without_derivative(..)`"
)]
pub trait HasRule<Of, Marker, Args, Out> {
    type Duals;

    #[track_caller]
    fn by_rule(duals: Self::Duals) -> Dual<Out>;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, Of, Marker, Args: Tags, Out> HasRule<Of, Marker, Args, Out> for T
where
    Of: Rule<Marker, Args::Tuple, Out, Output = Out>,
{
    type Duals = Of::Duals;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_rule(duals: Of::Duals) -> Dual<Out> {
        Of::derivative(None, duals)
    }
}

/// A [`Function`] of `Args` that has a built-in rule in the link-time table.
pub trait InLibrary<Args> {}

/// Checks a value that the macro took to be discrete from the way it is used.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn as_discrete<T: AssumedDiscrete>(value: T) -> T {
    value
}

#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow a varying `{Self}` here",
    note = "wrap the value in `without_derivative(..)` if it is meant to be a constant"
)]
pub trait AssumedDiscrete {}
impl<T: Discrete> AssumedDiscrete for T {}

/// The same for a place that is assigned a varying value.
pub fn expect_discrete_place(_: &impl DiscretePlace) {}

#[diagnostic::on_unimplemented(
    message = "a derivative took this `{Self}` to hold no float, from the way that it was made",
    label = "it is assigned a varying value",
    note = "write the type of its variable in the `let`"
)]
pub trait DiscretePlace {}
#[diagnostic::do_not_recommend]
impl<T: Discrete> DiscretePlace for T {}

/// An argument certainly varies.
pub struct Certainly;
/// It does if the call runs, which in code that was marked along with other code it may never do.
pub struct IfReached;
/// The arguments only may vary: they come from a field, a cast or a call, whose types the macro cannot see.
pub struct Possibly;

/// What a caller makes of a result. `usage.of(result)` is the type that it learns something from.
macro_rules! usages {
    ($($(#[$doc:meta])* $usage:ident<$result:ident> => $told:ty;)*) => {$(
        $(#[$doc])*
        pub struct $usage;

        impl $usage {
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn of<$result>(self, _: Tag<$result>) -> Tag<$told> {
                Tag
            }
        }
    )*};
}
usages! {
    /// Its derivative is wanted.
    Followed<Out> => Out;
    /// It steers a branch, or is printed.
    Ignored<Out> => bool;
    /// Nothing reads it, so the call is there for its effect, which may be to keep an argument.
    Discarded<Out> => ();
}

/// A call of `F`, named `NAME`, which tells its caller a `Told`. `Varying` is a tuple of the types of the arguments
/// that a derivative may pass through.
pub struct Site<const NAME: u64, F, Args, Out, Told, Varying, Certainty>(
    PhantomData<*const (F, Args, Out)>,
    PhantomData<*const (Told, Varying, Certainty)>,
);

impl<const NAME: u64, F, A, O, T, V, C> Copy for Site<NAME, F, A, O, T, V, C> {}

impl<const NAME: u64, F, A, O, T, V, C> Clone for Site<NAME, F, A, O, T, V, C> {
    fn clone(&self) -> Self {
        *self
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn site<const NAME: u64, F, Args, Out, Told, Varying, Certainty>(
    _: &F,
    _: Tag<(Args, Varying)>,
    _: Tag<Out>,
    _: Tag<Told>,
    _: Certainty,
) -> Site<NAME, F, Args, Out, Told, Varying, Certainty> {
    Site(PhantomData, PhantomData)
}

/// `(&&&&&&site).plan()` takes the first of these impls that applies.
pub mod tiers {
    use super::*;

    pub trait PlanRule<Plan> {
        fn plan(self) -> Plan;
    }

    impl<const NAME: u64, Marker, F, A, O, T, V, C> PlanRule<ByRule<Function<NAME>, Marker, A, O>>
        for &&&&&&Site<NAME, F, A, O, T, V, C>
    where
        Function<NAME>: Rule<Marker, A, O>,
    {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn plan(self) -> ByRule<Function<NAME>, Marker, A, O> {
            ByRule(PhantomData)
        }
    }

    pub trait PlanDiscrete: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn plan(self) -> AsWritten {
            AsWritten
        }
    }

    /// `Clone` rules out a `&mut`, however deep.
    impl<const NAME: u64, F, A, O, T: Discrete<Kind = Informative>, V: Clone, C> PlanDiscrete
        for &&&&&Site<NAME, F, A, O, T, V, C>
    {
    }

    pub trait PlanLibrary: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn plan(self) -> ByLink {
            ByLink
        }
    }

    impl<const NAME: u64, F, A, O, T, V, C> PlanLibrary for &&&&Site<NAME, F, A, O, T, V, C> where
        Function<NAME>: InLibrary<A>
    {
    }

    pub trait PlanConstant: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn plan(self) -> AsWritten {
            AsWritten
        }
    }

    impl<const NAME: u64, F, A, O, T, V: Discrete> PlanConstant for &&&Site<NAME, F, A, O, T, V, Certainly> {}

    impl<const NAME: u64, F, A, O, T, V: Discrete> PlanConstant for &&&Site<NAME, F, A, O, T, V, IfReached> {}

    impl<const NAME: u64, F, A, O, V: Discrete> PlanConstant for &&&Site<NAME, F, A, O, (), V, Possibly> {}

    /// A generator that has been lent to marked code may vary, for all that the macro knows.
    impl<'g, const NAME: u64, F, A, O, T, G: ?Sized> PlanConstant
        for &&Site<NAME, F, A, O, T, (&'g mut G,), Possibly>
    where
        &'g mut G: Discrete,
    {
    }

    pub trait PlanRefusal<F>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn plan(self) -> Refused<F> {
            Refused(PhantomData)
        }
    }

    impl<const NAME: u64, F: Callable<A, O>, A, O: Differentiable, T, V> PlanRefusal<F>
        for &&Site<NAME, F, A, O, T, V, Certainly>
    {
    }

    pub trait PlanCheck: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn plan(self) -> IfConstant {
            IfConstant
        }
    }

    impl<const NAME: u64, F: Callable<A, O>, A, O, T, V, C> PlanCheck for &Site<NAME, F, A, O, T, V, C> {}

    /// C functions and unsafe ones do not implement `Fn`.
    pub trait PlanLink: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn plan(self) -> ByLink {
            ByLink
        }
    }

    impl<const NAME: u64, F, A, O, T, V, C> PlanLink for Site<NAME, F, A, O, T, V, C> {}
}

pub struct ByRule<R, Marker, Args, Out>(PhantomData<*const (R, Marker, Args, Out)>);

impl<R: Rule<Marker, Args, Out>, Marker, Args, Out> ByRule<R, Marker, Args, Out> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn call(self, callee: Callee, duals: R::Duals, plain: impl FnOnce(Args) -> Out) -> Dual<R::Output> {
        R::call(callee, duals, plain)
    }
}

pub struct AsWritten;

impl AsWritten {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call<A: Arguments, O>(self, _: Callee, duals: A::Duals, plain: impl FnOnce(A) -> O) -> Dual<O> {
        Dual::constant(plain(A::split(duals).0))
    }
}

pub struct Refused<F>(PhantomData<F>);

#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "this function is given a varying value, but has no derivative",
    label = "`{Self}` is not `#[differentiable]`",
    note = "mark it `#[differentiable]`, give it a `#[derivative(of = ..)]`, or wrap the argument in \
            `without_derivative(..)`; if it is a closure, write it inside the operator or the marked function"
)]
pub trait HasDerivative {}

impl<F> Refused<F> {
    #[autodiff_macros::unquoted]
    pub fn call<A: Arguments, O>(self, _: Callee, _: A::Duals, _: impl FnOnce(A) -> O) -> Dual<O>
    where
        F: HasDerivative,
    {
        unreachable!("nothing implements `HasDerivative`")
    }
}

pub struct IfConstant;

impl IfConstant {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn call<A: Arguments, O>(
        self,
        callee: Callee,
        duals: A::Duals,
        plain: impl FnOnce(A) -> O,
    ) -> Dual<O> {
        let (values, shadows) = A::split(duals);
        if !A::are_zero(&shadows) {
            no_derivative(callee.name);
        }
        Dual::constant(plain(values))
    }
}

#[cold]
#[track_caller]
pub fn no_derivative(function: &str) -> ! {
    const UNCOVERED: &[(&str, &str)] = &autodiff_macros::uncovered_crates!();
    let owner = function.trim_start_matches(['<', '&']).split("::").next();
    if let Some((_, feature)) = UNCOVERED.iter().find(|(name, _)| owner == Some(name)) {
        panic!(
            "`{function}` was given a varying value, but has no derivative. Turn on the feature `{feature}` of \
             autodiff-runtime, give it a `#[derivative(of = ..)]`, or wrap the argument in `without_derivative(..)`"
        );
    }
    panic!(
        "`{function}` was given a varying value, but has no derivative. Mark it `#[differentiable]`, give it a \
         `#[derivative(of = ..)]`, or wrap the argument in `without_derivative(..)`"
    )
}

/// What a call expands to if its callee has no companion: the second of the two forms that it offers.
#[doc(hidden)]
#[macro_export]
macro_rules! no_companion {
    ($marked:tt { $($unmarked:tt)* }) => { $($unmarked)* };
}
