//! How a method takes its receiver, found without knowing the method.
//!
//! Code that never runs calls the method on a `&T`, and then on a `T`, for each `T` that autoderef reaches. A
//! decoy of the same name, which returns [`Elsewhere`], is the very next candidate after the one being asked about.

use crate::shadow::tag::{Refers, Tag};
use crate::{Differentiable, Scalar};
use std::marker::PhantomData;
use std::ops::Deref;

/// By shared reference, or as a copy.
pub struct Reads;
/// As [`Reads`], where the receiver is a `&mut`.
pub struct Reborrows;
pub struct Writes;
/// As [`Writes`], where the receiver is a `&mut` to another, and either may have the method.
pub struct Relends;
pub struct Moves;

/// A way to take a receiver of type `T` by which nothing else can be changed.
pub trait Reading<T: ?Sized> {}
impl<T: ?Sized> Reading<T> for Reads {}
impl<T: ?Sized> Reading<T> for Reborrows {}
impl<T: Clone + Differentiable> Reading<T> for Moves {}

/// What a decoy returns.
pub struct Elsewhere;

/// A type with no methods but the decoys.
pub struct Nothing;

/// The method has not been found before `T`.
pub struct Search<T: ?Sized>(PhantomData<T>);

pub struct Found<Mode>(PhantomData<Mode>);

/// What one call returned.
pub struct Answer<R>(pub R);

pub struct Hit<R>(PhantomData<R>);
pub struct Miss;

impl<T: ?Sized> Tag<T> {
    pub fn search(self) -> Search<T> {
        Search(PhantomData)
    }
}

impl<T: ?Sized> Search<T> {
    pub fn shared<'a>(&self) -> &'a T {
        Tag.conjure()
    }

    pub fn after<A: Step<T, Mode, Out>, Mode, Out>(&self, _: A, _: Tag<Mode>, _: Tag<Out>) -> A::Next {
        Tag.conjure()
    }

    pub fn mode(self) -> Writes {
        Writes
    }
}

impl<Mode> Found<Mode> {
    pub fn shared(&self) -> &'static Nothing {
        &Nothing
    }

    pub fn owned(&self) -> Nothing {
        Nothing
    }

    pub fn mode_by_value(&self) -> Tag<Mode> {
        Tag
    }

    pub fn after<A, Other, Out>(&self, _: A, _: Tag<Other>, _: Tag<Out>) -> Self {
        Self(PhantomData)
    }

    pub fn past_reference(self) -> Self {
        self
    }

    pub fn inward(self) -> Self {
        self
    }

    pub fn mode(self) -> Mode {
        Tag.conjure()
    }
}

/// Where an outcome leads. A hit has the type of the original's result, which helps to infer it.
pub trait Step<T: ?Sized, Mode, Out> {
    type Next;
}

impl<T: ?Sized, Mode, Out> Step<T, Mode, Out> for Hit<Out> {
    type Next = Found<Mode>;
}

impl<T: ?Sized, Mode, Out> Step<T, Mode, Out> for Miss {
    type Next = Search<T>;
}

// Each inherent method below applies to some types only, and `fallbacks` has a namesake for the rest.

impl<R: Refers> Search<R> {
    pub fn past_reference(self) -> Search<R::To> {
        Search(PhantomData)
    }
}

impl<T> Search<T> {
    pub fn owned(&self) -> T {
        Tag.conjure()
    }
}

impl<T: Copy> Search<T> {
    pub fn mode_by_value(&self) -> Tag<Reads> {
        Tag
    }
}

impl<T: ?Sized + Deref> Search<T> {
    pub fn inward(self) -> Search<T::Target> {
        Search(PhantomData)
    }
}

impl<T: ?Sized> Search<&mut T> {
    pub fn if_borrow(self) -> Self {
        self
    }
}

impl<T: ?Sized> Tag<(Reads, *const &mut T, Miss)> {
    pub fn settled(self) -> Reborrows {
        Reborrows
    }
}

impl<T: ?Sized, Outcome> Tag<(Writes, *const &mut &mut T, Outcome)> {
    pub fn settled(self) -> Relends {
        Relends
    }
}

/// The outcome is that at the receiver itself, if it is a `&mut`. A method that is found there must borrow it in turn.
pub fn mode_and_receiver<Mode, P: ?Sized, Outcome>(
    _: Mode,
    _: Tag<P>,
    _: Outcome,
) -> Tag<(Mode, *const P, Outcome)> {
    Tag
}

pub mod fallbacks {
    use super::*;

    pub trait AnySearch: Sized {
        fn past_reference(self) -> Self {
            self
        }

        fn if_borrow(self) -> Search<Nothing> {
            Search(PhantomData)
        }

        fn owned(&self) -> Nothing {
            Nothing
        }

        fn mode_by_value(&self) -> Tag<Moves> {
            Tag
        }
    }
    impl<T: ?Sized> AnySearch for Search<T> {}

    pub trait ArraySearch<T>: Sized {
        fn inward(self) -> Search<[T]> {
            Search(PhantomData)
        }
    }
    impl<T, const N: usize> ArraySearch<T> for Search<[T; N]> {}

    pub trait LastSearch {
        fn inward(&self) -> Search<Nothing> {
            Search(PhantomData)
        }
    }
    impl<T: ?Sized> LastSearch for Search<T> {}

    pub trait AnyMode<Mode>: Sized {
        fn settled(self) -> Mode {
            Tag.conjure()
        }
    }
    impl<Mode, P: ?Sized, Outcome> AnyMode<Mode> for Tag<(Mode, *const P, Outcome)> {}

    // `(&&&answer).outcome()` takes the first of these that applies. A type that is still being inferred, which
    // would pass for a miss, is taken for a float.

    pub trait FloatAnswer<R>: Sized {
        fn outcome(self) -> Hit<R> {
            Hit(PhantomData)
        }
    }
    impl<R: Scalar> FloatAnswer<R> for &&&Answer<R> {}

    pub trait DecoyAnswer: Sized {
        fn outcome(self) -> Miss {
            Miss
        }
    }
    impl DecoyAnswer for &&Answer<Elsewhere> {}

    pub trait OtherAnswer<R>: Sized {
        fn outcome(self) -> Hit<R> {
            Hit(PhantomData)
        }
    }
    impl<R> OtherAnswer<R> for &Answer<R> {}
}
