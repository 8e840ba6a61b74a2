//! Whether a method call and its derivative's reach the same method.
//!
//! rustc tries each type that autoderef reaches: by value, then by `&`, then by `&mut`. The form in which the
//! derivative takes its receiver shows where its lookup stopped. Code that never runs then calls the original's name
//! on what comes earlier, with a [`Decoy`] in scope, and only the decoy may answer.
//!
//! An inherent method that hides a trait's is at the same place, so no decoy can come between them. Those are looked
//! for where the trait is implemented, and recorded as [`Hidden`].

use crate::resolve::dispatch::{Dispatches, Erased};
use crate::resolve::gate::Missing;
use crate::shadow::parameter::{Behind, Fixed, Items};
use crate::shadow::tag::{Refers, Tag, tag};
use crate::shadow::{Place, Shadow};
use std::marker::PhantomData;

/// What a decoy returns.
pub struct Decoy<Mark = Reached>(PhantomData<Mark>);

pub struct Reached;
pub struct Ambiguous;

/// A receiver of type `Receiver`, which is `Peeled` behind its references, and the `Form` of its shadow.
pub struct Route<Receiver: ?Sized, Peeled: ?Sized, Form>(Tag<Receiver>, Tag<Peeled>, Tag<Form>);

pub fn route<R: ?Sized, P: ?Sized, F>(receiver: Tag<R>, peeled: Tag<P>, form: Tag<F>) -> Route<R, P, F> {
    Route(receiver, peeled, form)
}

/// A form of shadow whose method takes a `T`.
pub trait Takes<T> {}
impl<T> Takes<T> for Shadow<T> {}
impl<T> Takes<T> for Fixed<T> {}

/// A form of shadow whose method borrows a `T`.
pub trait Borrows<T: ?Sized, Via> {}
impl<T: ?Sized> Borrows<T, ()> for Place<T> {}
impl<T: ?Sized, S> Borrows<T, ()> for Behind<T, S> {}
impl<T: ?Sized> Borrows<T, ()> for Shadow<&T> {}
impl<T: ?Sized> Borrows<T, ()> for Shadow<&mut T> {}
impl<T: ?Sized, Marker, Mode, const NAME: u64, const TRAIT: u64> Borrows<T, (Marker, Mode)>
    for Erased<NAME, TRAIT>
where
    Self: Dispatches<Marker, T, Mode>,
{
}

/// A form of shadow that says nothing of the lookup.
pub trait Unprobed {}
impl Unprobed for Missing {}
impl<J, V> Unprobed for Items<J, V> {}

/// Nothing comes before the derivative's method.
pub struct Nowhere;

/// A method of the pointer `P` would.
pub struct AtPointer<P>(PhantomData<P>);

/// A method that takes a `T` by value would.
pub struct ByValue<T>(PhantomData<T>);

// Each gives the receiver of a probe, or else `skip`, which has an inherent decoy.
macro_rules! probes {
    ($([$($parameter:ident)?] $earlier:ty: $pointer:ty, $value:ty;)*) => {$(
        impl<$($parameter)?> $earlier {
            pub fn __pointer<Skip>(&self, _skip: Skip) -> $pointer {
                tag().conjure()
            }

            pub fn __value<Skip>(&self, _skip: Skip) -> $value {
                tag().conjure()
            }

            pub fn decoy_tag<Mark>(&self) -> Tag<Decoy<Mark>> {
                tag()
            }
        }
    )*};
}
probes! {
    [] Nowhere: Skip, Skip;
    [P] AtPointer<P>: P, Skip;
    [T] ByValue<T>: Skip, T;
}

impl<R: Refers> Tag<R> {
    pub fn peeled(self) -> Tag<R::To> {
        tag()
    }
}

impl<Mark> Tag<Decoy<Mark>> {
    /// If the call was ambiguous, its type is an error's, and leaves this one open.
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

    macro_rules! routes {
        ($($name:ident<$($open:ident)?> [$($generics:tt)*] $route:ty => $earlier:ty;)*) => {$(
            pub trait $name<Earlier, $($open)?>: Sized {
                fn earlier(self) -> Earlier {
                    tag().conjure()
                }
            }
            impl<$($generics)*, $($open)?> $name<$earlier, $($open)?> for $route {}
        )*};
    }
    routes! {
        Unasked<> [R: ?Sized, P: ?Sized, F: Unprobed] &&&&&&&&Route<R, P, F> => Nowhere;
        TakenAtOnce<> [R, P: ?Sized, F: Takes<R>] &&&&&&&Route<R, P, F> => Nowhere;
        BorrowedAtOnce<Via> [R: ?Sized, P: ?Sized, F: Borrows<P, Via>] &&&&&&Route<&R, P, F> => Nowhere;
        Borrowed<Via> [R: ?Sized, P, F: Borrows<P, Via>] &&&&&Route<R, P, F> => ByValue<P>;
        Unsized<Via> [R: ?Sized, P: ?Sized, F: Borrows<P, Via>] &&&&Route<R, P, F> => Nowhere;
        Copied<> [R, P, F: Takes<P>] &&&Route<R, P, F> => AtPointer<R>;
        Beyond<> [R: ?Sized, P, F] &&Route<R, P, F> => AtPointer<P>;
        BeyondUnsized<> [R: ?Sized, P: ?Sized, F] &Route<R, P, F> => Nowhere;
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
