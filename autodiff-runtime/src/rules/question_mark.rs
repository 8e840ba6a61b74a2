//! The `?` operator, on `Option` and `Result`.

use super::parts::{join_option, split_option, split_result, wrap};
use crate::shadow::{Dual, Shadow, Slot};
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

/// Most errors have no marked `From` impl, so none is asked for: only an unconverted error may vary.
impl<T, E, F: From<E>> FromFailure<Dual<E>> for Result<T, F> {
    #[inline]
    fn from_failure(error: Dual<E>) -> Dual<Self> {
        let shadow = if typeid::of::<E>() == typeid::of::<F>() {
            Slot::new(error.shadow).place().cast::<F>().load()
        } else {
            assert!(
                error.shadow.is_zero(),
                "`?` would drop the derivative of a varying `{}` in converting it to `{}`. If the error is only \
                 reported, write `.map_err(|error| without_derivative(error))?`; otherwise build the new one in `map_err`",
                std::any::type_name::<E>(),
                std::any::type_name::<F>(),
            );
            Shadow::zero()
        };
        wrap(Dual { value: F::from(error.value), shadow }, Err)
    }
}
