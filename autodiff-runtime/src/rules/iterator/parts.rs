//! Between the dual of a pair, `Option` or `Result` and the duals of its parts.

use super::cursor::expect_shareable;
use crate::shadow::project::assemble;
use crate::shadow::{Dual, Shadow, Slot};
use std::mem::offset_of;
use std::ops::ControlFlow::{self, Break, Continue};

#[inline(always)]
pub(super) fn pair<A, B>(first: Dual<A>, second: Dual<B>) -> Dual<(A, B)> {
    assemble((first.value, second.value), |pair| {
        pair.field(offset_of!((A, B), 0)).store(first.shadow);
        pair.field(offset_of!((A, B), 1)).store(second.shadow);
    })
}

#[inline(always)]
pub(super) fn unpair<A, B>(pair: Dual<(A, B)>) -> (Dual<A>, Dual<B>) {
    let (slot, (first, second)) = (pair.slot(), pair.value);
    (
        Dual { value: first, shadow: slot.place().field(offset_of!((A, B), 0)).load() },
        Dual { value: second, shadow: slot.place().field(offset_of!((A, B), 1)).load() },
    )
}

#[inline(always)]
fn variant<T, E>(payload: Dual<T>, wrap: impl FnOnce(T) -> E) -> Dual<E> {
    assemble(wrap(payload.value), |variant| variant.field(0).store(payload.shadow))
}

#[inline(always)]
fn payload<T, E>(value: T, variant: Shadow<E>) -> Dual<T> {
    Dual { value, shadow: Slot::new(variant).place().field(0).load() }
}

#[inline(always)]
pub(super) fn optional<T>(item: Option<Dual<T>>) -> Dual<Option<T>> {
    item.map_or(Dual::constant(None), |item| variant(item, Some))
}

#[inline(always)]
pub(super) fn present<T>(option: Dual<Option<T>>) -> Option<Dual<T>> {
    Some(payload(option.value?, option.shadow))
}

/// `Option` or `Result`, as `try_fold` and `collect` see them.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow varying items into `{Self}`",
    note = "return an `Option` or a `Result`"
)]
pub trait Fallible: Sized {
    type Success;
    type Failure;
    fn branch(this: Dual<Self>) -> ControlFlow<Self::Failure, Dual<Self::Success>>;
    fn merge(outcome: ControlFlow<Self::Failure, Dual<Self::Success>>) -> Dual<Self>;
}

impl<T> Fallible for Option<T> {
    type Success = T;
    type Failure = ();

    #[inline(always)]
    fn branch(this: Dual<Self>) -> ControlFlow<(), Dual<T>> {
        present(this).map_or(Break(()), Continue)
    }

    #[inline(always)]
    fn merge(outcome: ControlFlow<(), Dual<T>>) -> Dual<Self> {
        optional(outcome.continue_value())
    }
}

impl<T, E> Fallible for Result<T, E> {
    type Success = T;
    type Failure = Dual<E>;

    #[inline(always)]
    fn branch(this: Dual<Self>) -> ControlFlow<Dual<E>, Dual<T>> {
        match this.value {
            Ok(success) => Continue(payload(success, this.shadow)),
            Err(failure) => Break(payload(failure, this.shadow)),
        }
    }

    #[inline(always)]
    fn merge(outcome: ControlFlow<Dual<E>, Dual<T>>) -> Dual<Self> {
        match outcome {
            Continue(success) => variant(success, Ok),
            Break(failure) => variant(failure, Err),
        }
    }
}

/// The successes of an iterator, up to its first failure.
pub(super) struct Successes<I, F> {
    items: I,
    failure: Option<F>,
}

impl<I: Iterator<Item = Dual<A>>, A: Fallible> Iterator for Successes<I, A::Failure> {
    type Item = Dual<A::Success>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match A::branch(self.items.next()?) {
            Continue(success) => return Some(success),
            Break(failure) => self.failure = Some(failure),
        }
        None
    }
}

/// What `consume` makes of the successes among `items`, unless it meets a failure.
#[inline]
pub(super) fn unless_failed<I, A, R>(
    items: I,
    consume: impl FnOnce(&mut Successes<I, A::Failure>) -> Dual<R::Success>,
) -> Dual<R>
where
    I: Iterator<Item = Dual<A>>,
    A: Fallible,
    R: Fallible<Failure = A::Failure>,
{
    let mut successes = Successes { items, failure: None };
    let result = consume(&mut successes);
    R::merge(successes.failure.map_or(Continue(result), Break))
}

/// A value that an iterator owns and lends out, so that its shadow needs an address.
pub struct Held<T> {
    value: T,
    slot: Slot<T>,
}

impl<T> Held<T> {
    #[inline(always)]
    pub(super) fn new(dual: Dual<T>) -> Self {
        Self { value: dual.value, slot: Slot::new(dual.shadow) }
    }

    #[inline(always)]
    pub(super) fn lend(&self) -> Dual<&T> {
        self.slot.place().lend(&self.value)
    }

    #[inline(always)]
    pub(super) fn lend_mut(&mut self) -> Dual<&mut T> {
        self.slot.place_mut().lend(&mut self.value)
    }

    #[inline(always)]
    pub(super) fn release(self) -> Dual<T> {
        Dual { value: self.value, shadow: self.slot.get() }
    }
}

impl<T: Clone> Clone for Held<T> {
    fn clone(&self) -> Self {
        expect_shareable::<T>(self.slot.get().is_zero());
        Self { value: self.value.clone(), slot: Slot::new(self.slot.get()) }
    }
}
