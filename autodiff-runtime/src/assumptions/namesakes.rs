//! Whether a method call and its derivative's reach the same method.
//!
//! rustc tries each type that autoderef reaches: by value, then by `&`, then by `&mut`. The form in which the
//! derivative takes its receiver shows where its lookup stopped. Code that never runs walks up to there, and calls the
//! original's name on each type that it passes, with a [`Decoy`] in scope. Only the decoy may answer.
//!
//! An inherent method that hides a trait's is at the same place, so no decoy can come between them. Those are looked
//! for where the trait is implemented, and recorded as [`Hidden`].

use crate::resolve::dispatch::{Dispatches, Erased};
use crate::resolve::gate::Missing;
use crate::resolve::gate::mode::{Reads, Writes};
use crate::shadow::parameter::{Behind, Fixed, Items, PlaceMut, Scratch};
use crate::shadow::tag::{Refers, Tag};
use crate::shadow::{Place, Shadow};
use std::marker::PhantomData;
use std::ops::Deref;

/// What a decoy returns.
pub struct Decoy<Mark = Reached>(PhantomData<Mark>);

pub struct Reached;
pub struct Ambiguous;

/// A form of shadow whose method's `self` is a `T`.
pub trait Takes<T, Via> {}
impl<T> Takes<T, ()> for Shadow<T> {}
impl<T> Takes<T, ()> for Fixed<T> {}
impl<T> Takes<T, ()> for Scratch<T> {}
impl<T, V> Takes<T, ()> for Items<T, V> {}
impl<T: ?Sized> Takes<&T, ()> for Place<T> {}
impl<T: ?Sized> Takes<&mut T, ()> for PlaceMut<T> {}
impl<P, T: ?Sized, S: Takes<P, ()>> Takes<P, ()> for Behind<T, S> {}
impl<T: ?Sized, Marker, const NAME: u64, const TRAIT: u64, P> Takes<&T, Marker> for Erased<NAME, TRAIT, P> where
    Self: Dispatches<Marker, T, Reads>
{
}
impl<T: ?Sized, Marker, const NAME: u64, const TRAIT: u64, P> Takes<&mut T, Marker> for Erased<NAME, TRAIT, P> where
    Self: Dispatches<Marker, T, Writes>
{
}

/// The form behind a shut gate, where the original runs.
pub trait Unprobed {}
impl Unprobed for Missing {}

/// Stands for the form of a method of slices, where no derivative is called.
pub struct OfSlice;
impl<T> Takes<&[T], ()> for OfSlice {}

/// The lookup has come to a `T`, and ends at what `Form` takes.
///
/// `Skip` has an inherent decoy, and stands for a type that needs no probe. `Borrow` is the last `&mut` that was
/// passed, which needs a decoy of its own: the one for other types would answer at once.
pub struct Walk<T: ?Sized, Form, Skip, Borrow>(Tag<T>, Tag<(Form, Skip, Borrow)>);

/// The lookup has ended. At the last type, it tried a `Value` and a `Shared` first.
pub struct End<Skip, Borrow, Value, Shared>(Tag<(Skip, Borrow, Value, Shared)>);

pub fn walk<T: ?Sized, Form, Skip>(_: Tag<T>, _: Tag<Form>, _: Skip) -> Walk<T, Form, Skip, Skip> {
    Tag.conjure()
}

impl<T: ?Sized, Form, Skip, Borrow> Walk<T, Form, Skip, Borrow> {
    pub fn remaining(&self) -> (Borrow, Skip, Skip) {
        Tag.conjure()
    }
}

impl<Skip, Borrow, Value, Shared> End<Skip, Borrow, Value, Shared> {
    pub fn remaining(&self) -> (Borrow, Value, Shared) {
        Tag.conjure()
    }
}

/// A method of the walk, so that an error in the derivative's call silences the probe's.
pub trait Walked {
    fn __decoy_tag<Mark>(&self) -> Tag<Decoy<Mark>> {
        Tag
    }
}
impl<T> Walked for T {}

impl<R: Refers> Tag<R> {
    pub fn peeled(self) -> Tag<R::To> {
        Tag
    }
}

impl<Mark> Tag<Decoy<Mark>> {
    /// If the call was ambiguous, its type is an error's, and leaves this one open. That gives a second error,
    /// since rustc's own has no way out.
    pub fn note_decoy(self, _: Decoy<Mark>) {}
}

#[diagnostic::on_unimplemented(
    message = "this method is given a varying value, but has no derivative",
    label = "it is an unmarked trait's, which comes before the method of this name that has one",
    note = "mark the trait and its impl `#[differentiable]`, rename the method, or wrap the value in \
            `without_derivative(..)`"
)]
pub trait IsDecoy {}

#[diagnostic::do_not_recommend]
impl IsDecoy for Decoy {}

pub fn expect_decoy(_: impl IsDecoy) {}

/// The methods whose name has this key.
pub struct Named<const NAME: u64>;

/// `T` has an inherent method of this name with no derivative. `Marker` is a type of the crate that found it.
pub trait Hidden<Marker, T: ?Sized> {}

/// The condition of such an impl.
pub struct Found<const IS_SO: bool>;
pub trait IsSo {}
impl IsSo for Found<true> {}

pub struct Inherent<const NAME: u64, T: ?Sized>(Tag<T>);

pub fn inherent<const NAME: u64, T: ?Sized>(receiver: Tag<T>) -> Inherent<NAME, T> {
    Inherent(receiver)
}

#[diagnostic::on_unimplemented(
    message = "this method of `{Self}` is given a varying value, but has no derivative",
    label = "it is the type's own, which hides or overrides a trait's method of this name",
    note = "rename the method, mark it `#[differentiable]` if it is inherent, or wrap the value in \
            `without_derivative(..)`"
)]
pub trait Unhidden {}

/// Each chain of borrows takes the first of its impls that applies.
pub mod lookups {
    use super::*;

    macro_rules! steps {
        ($($name:ident<$($open:ident)?> { $([$($generics:tt)*] $walk:ty => $passed:ty, $next:ty;)* })*) => {$(
            pub trait $name<Passed, Next, $($open)?>: Sized {
                /// What to probe of the type that the lookup has come to, and where it goes from there.
                fn __pass(self) -> (Passed, Next) {
                    Tag.conjure()
                }
            }
            steps!(@impls $name [$($open)?] $([$($generics)*] $walk => $passed, $next;)*);
        )*};
        (@impls $name:ident $open:tt $($generics:tt $walk:ty => $passed:ty, $next:ty;)*) => {
            $(steps!(@impl $name $open $generics $walk => $passed, $next);)*
        };
        (@impl $name:ident [$($open:ident)?] [$($generics:tt)*] $walk:ty => $passed:ty, $next:ty) => {
            impl<$($generics)*, S, B, $($open)?> $name<$passed, $next, $($open)?> for $walk {}
        };
    }
    steps! {
        Ended<> {
            [V, R] &&&&&&&&End<S, B, V, R> => S, End<S, B, V, R>;
            [T: ?Sized, F: Unprobed] &&&&&&&&Walk<T, F, S, B> => S, End<S, S, S, S>;
        }
        Taken<Via> { [T, F: Takes<T, Via>] &&&&&&&Walk<T, F, S, B> => S, End<S, B, S, S>; }
        Borrowed<Via> { ['a, T: 'a, F: Takes<&'a T, Via>] &&&&&&Walk<T, F, S, B> => S, End<S, B, T, S>; }
        BorrowedUnsized<Via> {
            ['a, T: ?Sized + 'a, F: Takes<&'a T, Via>] &&&&&Walk<T, F, S, B> => S, End<S, B, S, S>;
        }
        Lent<Via> { ['a, T: 'a, F: Takes<&'a mut T, Via>] &&&&Walk<T, F, S, B> => S, End<S, B, T, &'a T>; }
        LentUnsized<Via> {
            ['a, T: ?Sized + 'a, F: Takes<&'a mut T, Via>] &&&Walk<T, F, S, B> => S, End<S, B, S, &'a T>;
        }
        PastBorrowOrArray<> {
            ['a, T: ?Sized, F] &&Walk<&'a mut T, F, S, B> => S, Walk<T, F, S, &'a mut T>;
            [T, const N: usize, F] &&Walk<[T; N], F, S, B> => [T; N], Walk<[T], F, S, B>;
        }
        PastPointer<> { [T: Deref, F] &Walk<T, F, S, B> => T, Walk<T::Target, F, S, B>; }
        Lost<> { [T: ?Sized, F] Walk<T, F, S, B> => S, End<S, B, S, S>; }
    }

    pub trait Unpeeled: Sized {
        fn peeled(self) -> Self {
            self
        }
    }
    impl<T: ?Sized> Unpeeled for Tag<T> {}

    pub trait AmbiguousCall<Mark>: Sized {
        fn answer(self) -> Decoy<Mark> {
            Decoy(PhantomData)
        }
    }
    impl AmbiguousCall<Ambiguous> for &&Tag<Decoy<Ambiguous>> {}

    pub trait ClearCall: Sized {
        fn answer(self) -> Decoy {
            Decoy(PhantomData)
        }
    }
    impl<T> ClearCall for &Tag<T> {}

    pub trait HiddenByInherent<T: ?Sized, Marker>: Sized {
        fn expect_no_inherent(self)
        where
            T: Unhidden,
        {
        }
    }
    impl<const NAME: u64, T: ?Sized, Marker> HiddenByInherent<T, Marker> for &&Inherent<NAME, T> where
        Named<NAME>: Hidden<Marker, T>
    {
    }

    pub trait NotHidden: Sized {
        fn expect_no_inherent(self) {}
    }
    impl<const NAME: u64, T: ?Sized> NotHidden for &Inherent<NAME, T> {}
}
