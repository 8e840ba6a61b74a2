//! `Result`. Most rules are std's own method, applied to a `Result` of duals.

use super::clone::cloned;
use super::parts::{apply, ask, join_option, join_result, payload, split_option, split_result, wrap};
use crate::Differentiable;
use crate::shadow::Dual;
use autodiff_macros::rules;
use std::fmt::Debug;

#[rules(Sized)]
impl<T, E> ResultRules<T, E> for Result<T, E> {
    fn is_ok(&self) -> bool;
    fn is_err(&self) -> bool;

    fn is_ok_and(this: Dual<Self>, f: Dual<impl FnOnce(T) -> bool>) -> Dual<bool> {
        Dual::constant(split_result(this).is_ok_and(|ok| ask(f, ok)))
    }

    fn is_err_and(this: Dual<Self>, f: Dual<impl FnOnce(E) -> bool>) -> Dual<bool> {
        Dual::constant(split_result(this).is_err_and(|error| ask(f, error)))
    }

    fn ok(this: Dual<Self>) -> Dual<Option<T>> {
        join_option(split_result(this).ok())
    }

    fn err(this: Dual<Self>) -> Dual<Option<E>> {
        join_option(split_result(this).err())
    }

    fn as_ref(this: Dual<&Self>) -> Dual<Result<&T, &E>> {
        let place = this.place();
        join_result(match this.value {
            Ok(ok) => Ok(place.field(0).lend(ok)),
            Err(error) => Err(place.field(0).lend(error)),
        })
    }

    fn as_mut(this: Dual<&mut Self>) -> Dual<Result<&mut T, &mut E>> {
        let place = this.place();
        join_result(match this.value {
            Ok(ok) => Ok(place.field(0).lend(ok)),
            Err(error) => Err(place.field(0).lend(error)),
        })
    }

    fn unwrap(this: Dual<Self>) -> Dual<T>
    where
        E: Debug,
    {
        payload(this.value.unwrap(), this.shadow)
    }

    fn expect(this: Dual<Self>, message: Dual<&str>) -> Dual<T>
    where
        E: Debug,
    {
        payload(this.value.expect(message.value), this.shadow)
    }

    fn unwrap_err(this: Dual<Self>) -> Dual<E>
    where
        T: Debug,
    {
        payload(this.value.unwrap_err(), this.shadow)
    }

    fn expect_err(this: Dual<Self>, message: Dual<&str>) -> Dual<E>
    where
        T: Debug,
    {
        payload(this.value.expect_err(message.value), this.shadow)
    }

    fn unwrap_or(this: Dual<Self>, default: Dual<T>) -> Dual<T> {
        split_result(this).unwrap_or(default)
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(this: Dual<Self>, recover: Dual<F>) -> Dual<T> {
        split_result(this).unwrap_or_else(|error| apply(recover, error))
    }

    fn unwrap_or_default(this: Dual<Self>) -> Dual<T>
    where
        T: Default,
    {
        split_result(this).unwrap_or_else(|_| Dual::constant(T::default()))
    }

    fn map<U, F: FnOnce(T) -> U>(this: Dual<Self>, f: Dual<F>) -> Dual<Result<U, E>> {
        join_result(split_result(this).map(|ok| apply(f, ok)))
    }

    fn map_err<F, O: FnOnce(E) -> F>(this: Dual<Self>, f: Dual<O>) -> Dual<Result<T, F>> {
        join_result(split_result(this).map_err(|error| apply(f, error)))
    }

    fn map_or<U, F: FnOnce(T) -> U>(this: Dual<Self>, default: Dual<U>, f: Dual<F>) -> Dual<U> {
        split_result(this).map_or(default, |ok| apply(f, ok))
    }

    fn map_or_else<U, D, F>(this: Dual<Self>, recover: Dual<D>, f: Dual<F>) -> Dual<U>
    where
        D: FnOnce(E) -> U,
        F: FnOnce(T) -> U,
    {
        split_result(this).map_or_else(|error| apply(recover, error), |ok| apply(f, ok))
    }

    fn inspect<F: FnOnce(&T)>(this: Dual<Self>, f: Dual<F>) -> Dual<Self> {
        join_result(split_result(this).inspect(|ok| ask(f, ok.slot().place().lend(&ok.value))))
    }

    fn inspect_err<F: FnOnce(&E)>(this: Dual<Self>, f: Dual<F>) -> Dual<Self> {
        join_result(split_result(this).inspect_err(|error| ask(f, error.slot().place().lend(&error.value))))
    }

    fn and<U>(this: Dual<Self>, other: Dual<Result<U, E>>) -> Dual<Result<U, E>> {
        join_result(split_result(this).and(split_result(other)))
    }

    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(this: Dual<Self>, f: Dual<F>) -> Dual<Result<U, E>> {
        split_result(this).map_or_else(|error| wrap(error, Err), |ok| apply(f, ok))
    }

    fn or<F>(this: Dual<Self>, other: Dual<Result<T, F>>) -> Dual<Result<T, F>> {
        join_result(split_result(this).or(split_result(other)))
    }

    fn or_else<F, O: FnOnce(E) -> Result<T, F>>(this: Dual<Self>, recover: Dual<O>) -> Dual<Result<T, F>> {
        split_result(this).map_or_else(|error| apply(recover, error), |ok| wrap(ok, Ok))
    }
}

#[rules(Sized)]
impl<T, E> ResultOfReferenceRules<T, E> for Result<&T, E> {
    fn copied(this: Dual<Self>) -> Dual<Result<T, E>>
    where
        T: Copy,
    {
        join_result(split_result(this).map(|ok| ok.copied()))
    }

    fn cloned(this: Dual<Self>) -> Dual<Result<T, E>>
    where
        T: Clone + Differentiable,
    {
        join_result(split_result(this).map(cloned))
    }
}

#[rules(Sized)]
impl<T, E> ResultOfOptionRules<T, E> for Result<Option<T>, E> {
    fn transpose(this: Dual<Self>) -> Dual<Option<Result<T, E>>> {
        join_option(split_result(this).map(split_option).transpose().map(join_result))
    }
}
