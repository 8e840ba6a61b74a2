//! What a task does to each item of its piece.

use super::tasks::Loans;
use crate::Differentiable;
use crate::rules::clone::cloned;
use crate::rules::parts::{join_pair, split_option};
use crate::shadow::Dual;
use crate::shadow::closure::{call, consult};

/// It makes a dual of each `In` that it keeps.
pub trait Stage<In>: Send + Sync {
    type Out: Send;
    const RUNS_CLOSURES: bool = false;
    fn apply<'s>(&'s self, item: In, loans: &mut Loans<'s>) -> Option<Dual<Self::Out>>;
}

/// The items of a plain parallel iterator.
pub struct Constants;

impl<T: Send> Stage<T> for Constants {
    type Out = T;
    #[inline]
    fn apply(&self, item: T, _: &mut Loans) -> Option<Dual<T>> {
        Some(Dual::constant(item))
    }
}

/// Items that are duals already.
pub struct Made;

impl<T: Send> Stage<Dual<T>> for Made {
    type Out = T;
    #[inline]
    fn apply(&self, item: Dual<T>, _: &mut Loans) -> Option<Dual<T>> {
        Some(item)
    }
}

/// A stage for each side of a `zip`.
pub struct Both<S, T>(pub(super) S, pub(super) T);

impl<A, B, S: Stage<A>, T: Stage<B>> Stage<(A, B)> for Both<S, T> {
    type Out = (S::Out, T::Out);
    const RUNS_CLOSURES: bool = S::RUNS_CLOSURES || T::RUNS_CLOSURES;
    #[inline]
    fn apply<'s>(&'s self, (a, b): (A, B), loans: &mut Loans<'s>) -> Option<Dual<Self::Out>> {
        Some(join_pair(self.0.apply(a, loans)?, self.1.apply(b, loans)?))
    }
}

/// Each entry names an adaptor, which holds the stage before it and any closure, and says what it makes of that stage's
/// item, an `S::Out`.
macro_rules! adaptors {
    ($($name:ident[$($parameter:tt),*]($($function:ident: $F:ident)?) -> $out:ty, where [$($bounds:tt)*]
       |$item:ident| $made:expr;)*) => {$(
        pub struct $name<S $(, $F)?>(pub(super) S $(, pub(super) Dual<$F>)?);

        impl<$($parameter,)* In, S: Stage<In> $(, $F: Send + Sync)?> Stage<In> for $name<S $(, $F)?>
        where
            $($bounds)*
        {
            type Out = $out;
            const RUNS_CLOSURES: bool = S::RUNS_CLOSURES || !stringify!($($function)?).is_empty();
            #[inline]
            fn apply<'s>(&'s self, item: In, loans: &mut Loans<'s>) -> Option<Dual<$out>> {
                let Self(before $(, $function)?) = self;
                let $item = before.apply(item, loans)?;
                $made
            }
        }
    )*};
}

adaptors! {
    Map[R](f: F) -> R, where [F: Fn(S::Out) -> R, R: Send] |item| Some(apply(f, item));
    FilterMap[R](f: F) -> R, where [F: Fn(S::Out) -> Option<R>, R: Send] |item| split_option(apply(f, item));
    Filter[](f: F) -> S::Out, where [F: Fn(&S::Out) -> bool] |item| ask(f, &item).then_some(item);
    Copied['a, T]() -> T, where [S: Stage<In, Out = &'a T>, T: 'a + Copy + Send + Sync] |item| Some(item.copied());
    Cloned['a, T]() -> T, where [S: Stage<In, Out = &'a T>, T: 'a + Clone + Differentiable + Send + Sync]
        |item| Some(cloned(item));
}

#[inline]
pub(super) fn apply<A, R>(f: &Dual<impl Fn(A) -> R>, item: Dual<A>) -> Dual<R> {
    call::<_, (A,), R>(&f.shadow, (item,), |(item,)| (f.value)(item))
}

#[inline]
pub(super) fn combine<A, B, R>(f: &Dual<impl Fn(A, B) -> R>, a: Dual<A>, b: Dual<B>) -> Dual<R> {
    call::<_, (A, B), R>(&f.shadow, (a, b), |(a, b)| (f.value)(a, b))
}

pub(super) fn make<R>(f: &Dual<impl Fn() -> R>) -> Dual<R> {
    call::<_, (), R>(&f.shadow, (), |()| (f.value)())
}

#[inline]
fn ask<A>(f: &Dual<impl Fn(&A) -> bool>, item: &Dual<A>) -> bool {
    let slot = item.slot();
    consult::<_, (&A,), bool>(&f.shadow, (slot.place().lend(&item.value),), |(item,)| (f.value)(item))
}

#[inline]
pub(super) fn compare<A, R>(f: &Dual<impl Fn(&A, &A) -> R>, a: &Dual<A>, b: &Dual<A>) -> R {
    let slots = (a.slot(), b.slot());
    let lent = (slots.0.place().lend(&a.value), slots.1.place().lend(&b.value));
    consult::<_, (&A, &A), R>(&f.shadow, lent, |(a, b)| (f.value)(a, b))
}
