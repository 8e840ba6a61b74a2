//! Putting duals together and taking them apart, for the rules of std's containers.

use super::iterator::chain::Filling;
use crate::shadow::closure::{call, consult, pass_callable};
use crate::shadow::project::assemble;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Shadow, Slot};
use std::mem::offset_of;

/// The result of a rule that returns nothing.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unit() -> Dual<()> {
    Dual::constant(())
}

/// A variant of an enum that has `payload` as its one field.
#[autodiff_macros::flattened]
pub fn wrap<T, W>(payload: Dual<T>, variant: impl FnOnce(T) -> W) -> Dual<W> {
    assemble(variant(payload.value), |place| place.field(0).store(payload.shadow))
}

/// The one field of a variant, with its part of the enum's shadow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn payload<T, W>(value: T, shadow: Shadow<W>) -> Dual<T> {
    Dual { value, shadow: Slot::new(shadow).place().field(0).load() }
}

#[autodiff_macros::flattened]
pub fn join_option<T>(option: Option<Dual<T>>) -> Dual<Option<T>> {
    option.map_or(Dual::constant(None), |some| wrap(some, Some))
}

#[autodiff_macros::flattened]
pub fn split_option<T>(option: Dual<Option<T>>) -> Option<Dual<T>> {
    option.value.map(|some| payload(some, option.shadow))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn join_result<T, E>(result: Result<Dual<T>, Dual<E>>) -> Dual<Result<T, E>> {
    match result {
        Ok(ok) => wrap(ok, Ok),
        Err(error) => wrap(error, Err),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn split_result<T, E>(result: Dual<Result<T, E>>) -> Result<Dual<T>, Dual<E>> {
    match result.value {
        Ok(ok) => Ok(payload(ok, result.shadow)),
        Err(error) => Err(payload(error, result.shadow)),
    }
}

#[autodiff_macros::flattened]
pub fn join_pair<A, B>(a: Dual<A>, b: Dual<B>) -> Dual<(A, B)> {
    assemble((a.value, b.value), |pair| {
        pair.field(offset_of!((A, B), 0)).store(a.shadow);
        pair.field(offset_of!((A, B), 1)).store(b.shadow);
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn split_pair<A, B>(pair: Dual<(A, B)>) -> (Dual<A>, Dual<B>) {
    let slot = pair.slot();
    let a = Dual { value: pair.value.0, shadow: slot.place().field(offset_of!((A, B), 0)).load() };
    (a, Dual { value: pair.value.1, shadow: slot.place().field(offset_of!((A, B), 1)).load() })
}

/// The array of what `element` returns for each index in turn.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn join_array<T, const N: usize>(mut element: impl FnMut(usize) -> Dual<T>) -> Dual<[T; N]> {
    let (mut room, slot) = Filling::<T, N>::room(Tag, Tag);
    let mut values = Filling::new(&mut room);
    for i in 0..N {
        slot.place_mut().unsize().element(i).store(values.push(element(i)));
    }
    slot.with(values.finish())
}

/// `&*reference`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn share<'a, T: ?Sized>(reference: &'a Dual<&mut T>) -> Dual<&'a T> {
    reference.place().lend(&*reference.value)
}

/// `&mut *reference`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn reborrow<'a, T: ?Sized>(reference: &'a mut Dual<&mut T>) -> Dual<&'a mut T> {
    reference.place().lend(&mut *reference.value)
}

/// `mem::replace(target, new)`.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn replace<T>(target: Dual<&mut T>, new: Dual<T>) -> Dual<T> {
    let (place, shadow) = (target.place(), target.place().load());
    place.store(new.shadow);
    Dual { value: std::mem::replace(target.value, new.value), shadow }
}

/// `&mut function`, so that it can be called more than once.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn again<F>(function: &mut Dual<F>) -> Dual<&mut F> {
    pass_callable(&mut function.value, function.shadow.duplicate())
}

/// `function()`.
#[autodiff_macros::flattened]
#[track_caller]
pub fn produce<R>(function: Dual<impl FnOnce() -> R>) -> Dual<R> {
    call::<_, (), R>(&function.shadow, (), |()| (function.value)())
}

/// `function(argument)`.
#[autodiff_macros::flattened]
#[track_caller]
pub fn apply<A, R>(function: Dual<impl FnOnce(A) -> R>, argument: Dual<A>) -> Dual<R> {
    call::<_, (A,), R>(&function.shadow, (argument,), |(argument,)| (function.value)(argument))
}

/// `function(a, b)`.
#[autodiff_macros::flattened]
#[track_caller]
pub fn apply_both<A, B, R>(function: Dual<impl FnOnce(A, B) -> R>, a: Dual<A>, b: Dual<B>) -> Dual<R> {
    call::<_, (A, B), R>(&function.shadow, (a, b), |(a, b)| (function.value)(a, b))
}

/// `function(argument)`, for a predicate or a key: only the value of its result is used.
#[autodiff_macros::flattened]
#[track_caller]
pub fn ask<A, R>(function: Dual<impl FnOnce(A) -> R>, argument: Dual<A>) -> R {
    consult::<_, (A,), R>(&function.shadow, (argument,), |(argument,)| (function.value)(argument))
}

/// `function(a, b)`, for a comparator.
#[autodiff_macros::flattened]
#[track_caller]
pub fn compare<A, R>(function: Dual<impl FnOnce(A, A) -> R>, a: Dual<A>, b: Dual<A>) -> R {
    consult::<_, (A, A), R>(&function.shadow, (a, b), |(a, b)| (function.value)(a, b))
}
