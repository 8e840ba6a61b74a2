//! The `?` operator, on `Option`, `Result` and `ControlFlow`.

use super::parts::{join_option, payload, split_option, split_result, wrap};
use crate::resolve::witness::link;
use crate::shadow::tag::same_type;
use crate::shadow::{Dual, Place, Shadow, Slot};
use autodiff_macros::rules;
use std::any::type_name;
use std::error::Error;
use std::ops::ControlFlow::{self, Break, Continue};

/// The stable stand-in for `Try`: `Option` or `Result`, as `?`, `try_fold` and `collect` see them.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the success or failure of `{Self}`",
    note = "use an `Option`, a `Result` or a `match`, or wrap the value in `without_derivative(..)`"
)]
pub trait Fallible: Sized {
    type Success;
    type Failure;
    fn branch(this: Dual<Self>) -> ControlFlow<Self::Failure, Dual<Self::Success>>;
    fn merge(outcome: ControlFlow<Self::Failure, Dual<Self::Success>>) -> Dual<Self>;
}

/// The stable stand-in for `FromResidual`.
pub trait FromFailure<Failure>: Sized {
    #[track_caller]
    fn from_failure(failure: Failure) -> Dual<Self>;
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[autodiff_macros::unquoted]
pub fn branch<T: Fallible>(operand: Dual<T>) -> ControlFlow<T::Failure, Dual<T::Success>> {
    T::branch(operand)
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
#[autodiff_macros::unquoted]
pub fn from_failure<T: FromFailure<Failure>, Failure>(failure: Failure) -> Dual<T> {
    T::from_failure(failure)
}

impl<T> Fallible for Option<T> {
    type Success = T;
    type Failure = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(this: Dual<Self>) -> ControlFlow<(), Dual<T>> {
        split_option(this).map_or(Break(()), Continue)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(outcome: ControlFlow<(), Dual<T>>) -> Dual<Self> {
        join_option(outcome.continue_value())
    }
}

impl<T> FromFailure<()> for Option<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_failure((): ()) -> Dual<Self> {
        Dual::constant(None)
    }
}

impl<T, E> Fallible for Result<T, E> {
    type Success = T;
    type Failure = Dual<E>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(this: Dual<Self>) -> ControlFlow<Dual<E>, Dual<T>> {
        split_result(this).map_or_else(Break, Continue)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn merge(outcome: ControlFlow<Dual<E>, Dual<T>>) -> Dual<Self> {
        match outcome {
            Continue(success) => wrap(success, Ok),
            Break(failure) => wrap(failure, Err),
        }
    }
}

/// Most errors have no marked `From` impl, so one is looked for only when the error turns out to vary.
impl<T, E, F: From<E>> FromFailure<Dual<E>> for Result<T, F> {
    #[inline]
    fn from_failure(error: Dual<E>) -> Dual<Self> {
        let shadow = match typeid::of::<E>() == typeid::of::<F>() {
            true => Slot::new(error.shadow).place().cast::<F>().load(),
            false if error.shadow.is_zero() => Shadow::zero(),
            false => return wrap(converted(error, F::from), Err),
        };
        wrap(Dual { value: F::from(error.value), shadow }, Err)
    }
}

#[cold]
#[track_caller]
fn converted<E, F, Conversion: FnOnce(E) -> F>(error: Dual<E>, from: Conversion) -> Dual<F> {
    if let Some(derivative) = link::of_item::<Conversion, (E,), F>() {
        return derivative((error,));
    }
    assert!(
        same_type::<F, Box<dyn Error>>() || same_type::<F, Box<dyn Error + Send + Sync>>(),
        "`?` would drop the derivative of a varying `{}` in converting it to `{}`. If the error is only reported, write \
         `.map_err(|error| without_derivative(error))?`; otherwise mark the `From` impl, or build the new one in `map_err`",
        type_name::<E>(),
        type_name::<F>(),
    );
    // Nothing is read back out of a `dyn Error`, but its box must not pass for a constant.
    let place = Place::allocate(&error.value);
    place.store(error.shadow);
    let shadow = Slot::new(place.cast::<dyn Error>().pointer::<Box<dyn Error>>()).place().cast().load();
    Dual { value: from(error.value), shadow }
}

impl<B, C> Fallible for ControlFlow<B, C> {
    type Success = C;
    type Failure = Stop<B>;

    #[inline]
    fn branch(this: Dual<Self>) -> ControlFlow<Stop<B>, Dual<C>> {
        match this.value {
            Continue(going) => Continue(payload(going, this.shadow)),
            Break(stop) => Break(Stop(payload(stop, this.shadow))),
        }
    }

    #[inline]
    fn merge(outcome: ControlFlow<Stop<B>, Dual<C>>) -> Dual<Self> {
        match outcome {
            Continue(going) => wrap(going, Continue),
            Break(stop) => Self::from_failure(stop),
        }
    }
}

/// The value of a `Break`.
pub struct Stop<B>(Dual<B>);

impl<B, C> FromFailure<Stop<B>> for ControlFlow<B, C> {
    #[inline]
    fn from_failure(stop: Stop<B>) -> Dual<Self> {
        wrap(stop.0, Break)
    }
}

#[rules(Sized)]
impl<B, C> ControlFlowRules<B, C> for ControlFlow<B, C> {
    fn is_break(&self) -> bool;
    fn is_continue(&self) -> bool;

    fn break_value(this: Dual<Self>) -> Dual<Option<B>> {
        join_option(branch(this).break_value().map(|stop| stop.0))
    }

    fn continue_value(this: Dual<Self>) -> Dual<Option<C>> {
        join_option(branch(this).continue_value())
    }
}
