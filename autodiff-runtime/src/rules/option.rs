//! `Option`. Most rules are std's own method, applied to an `Option` of a dual.

use super::clone::cloned;
use super::parts::{
    apply, ask, join_option, join_pair, join_result, produce, reborrow, replace, split_option, split_pair,
    split_result, wrap,
};
use crate::Differentiable;
use crate::shadow::Dual;
use crate::shadow::adjust::Reference;
use crate::shadow::project::{Pointer, referent};
use autodiff_macros::rules;
use std::ops::{Deref, DerefMut};

#[cfg_attr(not(debug_assertions), inline(always))]
fn content<T>(option: Dual<&Option<T>>) -> Option<Dual<&T>> {
    option.value.as_ref().map(|some| option.place().field(0).lend(some))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn content_mut<T>(option: Dual<&mut Option<T>>) -> Option<Dual<&mut T>> {
    let place = option.place();
    option.value.as_mut().map(|some| place.field(0).lend(some))
}

#[inline]
#[track_caller]
fn get_or_insert_with<T>(mut option: Dual<&mut Option<T>>, new: impl FnOnce() -> Dual<T>) -> Dual<&mut T> {
    if option.value.is_none() {
        option.set(wrap(new(), Some));
    }
    content_mut(option).expect("was just set")
}

#[rules(Sized)]
impl<T> OptionRules<T> for Option<T> {
    fn is_some(&self) -> bool;
    fn is_none(&self) -> bool;

    fn is_some_and(this: Dual<Self>, f: Dual<impl FnOnce(T) -> bool>) -> Dual<bool> {
        Dual::constant(split_option(this).is_some_and(|some| ask(f, some)))
    }

    fn is_none_or(this: Dual<Self>, f: Dual<impl FnOnce(T) -> bool>) -> Dual<bool> {
        Dual::constant(split_option(this).is_none_or(|some| ask(f, some)))
    }

    fn as_ref(this: Dual<&Self>) -> Dual<Option<&T>> {
        join_option(content(this))
    }

    fn as_mut(this: Dual<&mut Self>) -> Dual<Option<&mut T>> {
        join_option(content_mut(this))
    }

    fn as_deref(this: Dual<&Self>) -> Dual<Option<&T::Target>>
    where
        T: Deref + Pointer<Referent = T::Target>,
    {
        join_option(content(this).map(|some| referent(some.place()).lend(&**some.value)))
    }

    fn as_deref_mut(this: Dual<&mut Self>) -> Dual<Option<&mut T::Target>>
    where
        T: DerefMut + Pointer<Referent = T::Target>,
    {
        join_option(content_mut(this).map(|some| referent(some.place()).lend(&mut **some.value)))
    }

    fn as_slice(this: Dual<&Self>) -> Dual<&[T]> {
        let one = |some: Dual<_>| Dual::<&T>::place(&some).as_slice().lend(std::slice::from_ref(some.value));
        content(this).map_or(Dual::constant(&[]), one)
    }

    fn unwrap(this: Dual<Self>) -> Dual<T> {
        split_option(this).unwrap()
    }

    fn expect(this: Dual<Self>, message: Dual<&str>) -> Dual<T> {
        split_option(this).expect(message.value)
    }

    fn unwrap_or(this: Dual<Self>, default: Dual<T>) -> Dual<T> {
        split_option(this).unwrap_or(default)
    }

    fn unwrap_or_else<F: FnOnce() -> T>(this: Dual<Self>, default: Dual<F>) -> Dual<T> {
        split_option(this).unwrap_or_else(|| produce(default))
    }

    fn unwrap_or_default(this: Dual<Self>) -> Dual<T>
    where
        T: Default,
    {
        split_option(this).unwrap_or_else(|| Dual::constant(T::default()))
    }

    fn map<U, F: FnOnce(T) -> U>(this: Dual<Self>, f: Dual<F>) -> Dual<Option<U>> {
        join_option(split_option(this).map(|some| apply(f, some)))
    }

    fn map_or<U, F: FnOnce(T) -> U>(this: Dual<Self>, default: Dual<U>, f: Dual<F>) -> Dual<U> {
        split_option(this).map_or(default, |some| apply(f, some))
    }

    fn map_or_else<U, D, F>(this: Dual<Self>, default: Dual<D>, f: Dual<F>) -> Dual<U>
    where
        D: FnOnce() -> U,
        F: FnOnce(T) -> U,
    {
        split_option(this).map_or_else(|| produce(default), |some| apply(f, some))
    }

    fn inspect<F: FnOnce(&T)>(this: Dual<Self>, f: Dual<F>) -> Dual<Self> {
        join_option(split_option(this).inspect(|some| ask(f, some.slot().place().lend(&some.value))))
    }

    fn filter<P: FnOnce(&T) -> bool>(this: Dual<Self>, keep: Dual<P>) -> Dual<Self> {
        join_option(split_option(this).filter(|some| ask(keep, some.slot().place().lend(&some.value))))
    }

    fn ok_or<E>(this: Dual<Self>, error: Dual<E>) -> Dual<Result<T, E>> {
        join_result(split_option(this).ok_or(error))
    }

    fn ok_or_else<E, F: FnOnce() -> E>(this: Dual<Self>, error: Dual<F>) -> Dual<Result<T, E>> {
        join_result(split_option(this).ok_or_else(|| produce(error)))
    }

    fn and<U>(this: Dual<Self>, other: Dual<Option<U>>) -> Dual<Option<U>> {
        join_option(this.value.and(split_option(other)))
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(this: Dual<Self>, f: Dual<F>) -> Dual<Option<U>> {
        split_option(this).map_or(Dual::constant(None), |some| apply(f, some))
    }

    fn or(this: Dual<Self>, other: Dual<Self>) -> Dual<Self> {
        if this.value.is_some() { this } else { other }
    }

    fn or_else<F: FnOnce() -> Self>(this: Dual<Self>, other: Dual<F>) -> Dual<Self> {
        if this.value.is_some() { this } else { produce(other) }
    }

    fn xor(this: Dual<Self>, other: Dual<Self>) -> Dual<Self> {
        join_option(split_option(this).xor(split_option(other)))
    }

    fn zip<U>(this: Dual<Self>, other: Dual<Option<U>>) -> Dual<Option<(T, U)>> {
        join_option(split_option(this).zip(split_option(other)).map(|(a, b)| join_pair(a, b)))
    }

    fn take(this: Dual<&mut Self>) -> Dual<Self> {
        replace(this, Dual::constant(None))
    }

    fn take_if<P: FnOnce(&mut T) -> bool>(mut this: Dual<&mut Self>, predicate: Dual<P>) -> Dual<Self> {
        let is_taken = content_mut(reborrow(&mut this)).is_some_and(|some| apply(predicate, some).value);
        if is_taken { replace(this, Dual::constant(None)) } else { Dual::constant(None) }
    }

    fn replace(this: Dual<&mut Self>, new: Dual<T>) -> Dual<Self> {
        replace(this, wrap(new, Some))
    }

    fn insert(mut this: Dual<&mut Self>, new: Dual<T>) -> Dual<&mut T> {
        this.set(wrap(new, Some));
        content_mut(this).expect("was just set")
    }

    fn get_or_insert(this: Dual<&mut Self>, new: Dual<T>) -> Dual<&mut T> {
        get_or_insert_with(this, || new)
    }

    fn get_or_insert_with<F: FnOnce() -> T>(this: Dual<&mut Self>, new: Dual<F>) -> Dual<&mut T> {
        get_or_insert_with(this, || produce(new))
    }

    fn get_or_insert_default(this: Dual<&mut Self>) -> Dual<&mut T>
    where
        T: Default,
    {
        get_or_insert_with(this, || Dual::constant(T::default()))
    }
}

#[rules(Sized)]
impl<T, R: Reference<T> + Pointer<Referent = T>> OptionOfReferenceRules<T> for Option<R> {
    fn copied(this: Dual<Self>) -> Dual<Option<T>>
    where
        T: Copy,
    {
        join_option(split_option(this).map(|some| referent(some.slot().place()).lend(&*some.value).copied()))
    }

    fn cloned(this: Dual<Self>) -> Dual<Option<T>>
    where
        T: Clone + Differentiable,
    {
        join_option(split_option(this).map(|some| cloned(referent(some.slot().place()).lend(&*some.value))))
    }
}

#[rules(Sized)]
impl<T> OptionOfOptionRules<T> for Option<Option<T>> {
    fn flatten(this: Dual<Self>) -> Dual<Option<T>> {
        split_option(this).unwrap_or(Dual::constant(None))
    }
}

#[rules(Sized)]
impl<A, B> OptionOfPairRules<A, B> for Option<(A, B)> {
    fn unzip(this: Dual<Self>) -> Dual<(Option<A>, Option<B>)> {
        let (a, b) = split_option(this).map(split_pair).unzip();
        join_pair(join_option(a), join_option(b))
    }
}

#[rules(Sized)]
impl<T, E> OptionOfResultRules<T, E> for Option<Result<T, E>> {
    fn transpose(this: Dual<Self>) -> Dual<Result<Option<T>, E>> {
        join_result(split_option(this).map(split_result).transpose().map(join_option))
    }
}
