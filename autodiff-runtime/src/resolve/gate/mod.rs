//! Method calls that only look as if they need a derivative, and so may have none.
//!
//! The macro cannot see that `matrix.rows()` is an integer and only reads its receiver, that `self.table` is
//! `#[no_derivative]`, or that an `rng` lent to a differentiable function holds no floats. It emits the original
//! call, and the derivative's once for each way to pass a receiver. The types open at most one of those three
//! gates. A shut gate hands its call a [`Missing`] receiver, which has any method.

pub mod inherent;
pub mod mode;

use crate::differentiable::discrete::{Discrete, Informative};
use crate::resolve::call::no_derivative;
use crate::shadow::adjust::Follow;
use crate::shadow::parameter::{Receive, Zero};
use crate::shadow::project::{Pointer, Structured, Unknown, referent};
use crate::shadow::tag::{Tag, same_type};
use crate::shadow::{Dual, Place};
use crate::{Differentiable, Scalar};
use inherent::Inherent;
use mode::{Moves, Reading, Reads, Reborrows, Relends, Writes};
use std::convert::Infallible;
use std::marker::PhantomData;

/// A call on a receiver that is at a `Place<A>` and is taken in this `Mode`. `Varying` is a tuple of the types of
/// the arguments that may vary, and `Out` is what the caller learns from the result.
pub struct Question<A: ?Sized, Mode, Varying, Out>(
    pub Place<A>,
    pub Tag<Mode>,
    pub Tag<Varying>,
    pub Tag<Out>,
);

/// A variable that started as a constant, and has only been lent to differentiable code.
pub struct Lent<A: ?Sized>(pub Place<A>);

/// The verdict that a call runs as written.
#[derive(Clone, Copy)]
pub struct Unneeded;

/// The verdict that a call needs its derivative. If that `IS_ALIKE`, it returns the original's type, which an
/// iterator or an `impl Trait` does not.
pub struct Needed<Mode, const IS_ALIKE: bool>(PhantomData<Mode>);

/// `(&&&&&&question).verdict()` and `(&&&lent).followed()` each take the first of their impls that applies.
pub mod gates {
    use super::*;

    macro_rules! verdicts {
        ($($name:ident [$($generics:tt)*] $question:ty => $verdict:ty;)*) => {$(
            pub trait $name<Verdict: Default>: Sized {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn verdict(self) -> Verdict {
                    Verdict::default()
                }
            }
            impl<$($generics)*> $name<$verdict> for $question {}
        )*};
    }
    // `Clone` rules out a `&mut`, however deep. A result that is still being inferred meets any bound, and so is
    // taken for a float.
    verdicts! {
        ConstantReceiver [M, V: Discrete, O] &&&&&&Question<Unknown, M, V, O> => Unneeded;
        DiscreteReceiver [A: Discrete + Copy, M, V: Discrete, O] &&&&&Question<A, M, V, O> => Unneeded;
        FloatResult [A: ?Sized, M, V, O: Scalar] &&&&Question<A, M, V, O> => Needed<M, true>;
        DiscreteResult [A: ?Sized, M: Reading<A>, V: Clone, O: Discrete<Kind = Informative>] &&&Question<A, M, V, O> => Unneeded;
        DataResult [A: ?Sized, M, V, O: Differentiable] &&Question<A, M, V, O> => Needed<M, true>;
        OtherResult [A: ?Sized, M, V, O] &Question<A, M, V, O> => Needed<M, false>;
    }

    macro_rules! followed {
        ($($name:ident: $bound:ident for $lent:ty;)*) => {$(
            pub trait $name<A: ?Sized> {
                fn followed(self) -> Place<A>;
            }
            impl<A: ?Sized + $bound> $name<A> for $lent {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn followed(self) -> Place<A> {
                    self.0
                }
            }
        )*};
    }
    followed! {
        LentStructure: Structured for &&&Lent<A>;
        LentDifferentiable: Differentiable for &&Lent<A>;
    }

    /// A type that derives nothing has no room for a derivative.
    pub trait OtherLent: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn followed(self) -> Place<Unknown> {
            Place::null()
        }
    }
    impl<A: ?Sized> OtherLent for &Lent<A> {}
}

impl Default for Unneeded {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn default() -> Self {
        Self
    }
}

impl<Mode, const IS_ALIKE: bool> Default for Needed<Mode, IS_ALIKE> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl Unneeded {
    /// The gates for a receiver that is borrowed, borrowed mutably, and passed by value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gates(self, _form: Tag<Missing>, _call: Tag<Self>) -> (Shut, Shut, Shut) {
        (Shut, Shut, Shut)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value<T>(self, argument: Dual<T>) -> T {
        argument.value
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn constant<Out>(self, value: Out) -> Dual<Out> {
        Dual::constant(value)
    }
}

macro_rules! open_gates {
    ($($mode:ident: $($gate:ident),*;)*) => {$(
        impl<const IS_ALIKE: bool> Needed<$mode, IS_ALIKE> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn gates<Form, Call>(&self, _: Tag<Form>, _: Tag<Call>) -> ($($gate),*) {
                ($($gate),*)
            }
        }
    )*};
}
open_gates! {
    Reads: Open, Shut, Shut;
    Writes: Shut, Open, Shut;
    Moves: Shut, Shut, Open;
    Reborrows: Shut, Shut, Reborrow;
    Relends: Shut, Shut, Relend;
    Inherent: Inherent, Shut, Shut;
}

impl<Mode, const IS_ALIKE: bool> Needed<Mode, IS_ALIKE> {
    pub fn value<T, S>(&self, argument: Dual<T, S>) -> T {
        argument.value
    }
}

impl<Mode> Needed<Mode, true> {
    pub fn constant<Out>(&self, _: Out) -> Dual<Out> {
        unreachable!("a gate is open")
    }
}

impl<Mode> Needed<Mode, false> {
    pub fn constant<Out, Result>(&self, _: Out) -> Dual<Result> {
        unreachable!("a gate is open")
    }
}

#[derive(Clone, Copy)]
pub struct Open;

/// An open gate that coerces a `&mut T` to a `&T`, which unlike a borrow of it may outlive the variable.
#[derive(Clone, Copy)]
pub struct Reborrow;

/// An open gate that reborrows a `&mut T`, and leaves its type as it is.
#[derive(Clone, Copy)]
pub struct Relend;

#[derive(Clone, Copy)]
pub struct Shut;

/// The receiver, and its shadow, behind a shut gate.
pub struct Missing;

impl<A: ?Sized> Receive<A, Missing> for Missing {
    fn receive(_: Place<A>) -> Self {
        Self
    }
}

impl Zero for Missing {
    fn zero() -> Self {
        Self
    }
}

macro_rules! open {
    ($($gate:ident)*) => {$(
        impl $gate {
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn is_open(self) -> bool {
                true
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn enter(self) {}

            /// The tag of the call, whose type the reverse needs to know.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn site<Call>(self, call: Tag<Call>) -> Tag<Call> {
                call
            }
        }
    )*};
}
open!(Open Reborrow Relend Inherent);

/// The gates behind which the receiver keeps its type, and its method is probed for namesakes.
macro_rules! probed {
    ($($gate:ident [$($generics:tt)*] $receiver:ty;)*) => {$(
        impl $gate {
            /// The receiver's shadow, whose form the caller needs to know.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn form<Form>(self, _: Tag<Form>, shadow: Form) -> Form {
                shadow
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn pass<$($generics)*>(self, receiver: $receiver) -> $receiver {
                receiver
            }
        }
    )*};
}
probed! {
    Open [R] R;
    Reborrow [T: ?Sized] &T;
    Relend [T: ?Sized] &mut T;
}

impl Open {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place<A: ?Sized>(self, place: Place<A>) -> Place<A> {
        place
    }
}

impl Relend {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place<A: ?Sized>(self, place: Place<A>) -> Place<A> {
        place
    }
}

impl Reborrow {
    /// The method is looked for from the referent on, and so is its receiver.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place<A: Pointer>(self, place: Place<A>) -> Place<A::Referent> {
        referent(place)
    }
}

impl Shut {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_open(self) -> bool {
        false
    }

    /// What follows is unreachable, so it may move or borrow the receiver as the original could not.
    pub fn enter(self) -> Infallible {
        unreachable!("the gate is shut")
    }

    pub fn site<Call, Unreached>(self, _: Tag<Call>) -> Tag<Unreached> {
        Tag
    }

    /// With no derivative to call, nothing would tell the search for a receiver a generic trait's parameters.
    pub fn place<A: ?Sized>(self, _: Place<A>) -> Place<Unknown> {
        Place::null()
    }

    pub fn form<Form>(self, _: Tag<Form>, shadow: Missing) -> Missing {
        shadow
    }

    pub fn pass<R>(self, _: R) -> &'static Missing {
        &Missing
    }
}

/// Refuses to run a method as written on a variable that was not followed, but was given a varying value.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_unchanged<T: ?Sized, A: ?Sized + Follow<T, Via>, Via, Followed: ?Sized>(
    receiver: &mut T,
    place: Place<A>,
    _: Place<Followed>,
    method: &str,
) {
    if same_type::<Followed, Unknown>() && !A::follow(place).is_constant(receiver) {
        no_derivative(method);
    }
}
