//! Direct derivatives: those of functions without loops or pointers, which need no tape.
//!
//! Each operation returns its value and a [`Record`] of its slopes. A function's record is a tuple of those of
//! its operations, so a whole tree of calls is one value, whose pullback is straight-line code.
//!
//! The macro cannot see types, so it writes this form for any body that has the right syntax. An operation
//! that finds no [`Direct`] impl is [`Refused`], which spreads to the records around it, and callers test
//! for that before they start. Nothing here runs code of the user's, so they may also give up afterwards.

mod bits;
mod called;
mod entry;
mod floats;
mod function;
mod parts;
mod real;
mod record;
mod roles;
mod shortcut;

pub use bits::{Bits, add};
pub use called::{Shadows, call};
pub use entry::{Entry, FindDirect, FindRefused, search};
pub use floats::{Cast, Operator};
pub(crate) use floats::{Slopes, operation, real_methods};
pub use function::{Member, Spelled, called, function, is_item, key_of, member};
pub use parts::{At, Get, Named, Put, blank_array, blank_tuple, convert, detach};
pub use real::{is_real, real_call};
pub use record::{Linear, Record, Refused};
pub use roles::{InWrt, OutsideWrt, Signature};
pub use shortcut::*;

use crate::shadow::tag::Tag;
use std::marker::PhantomData;

/// An operation on `Operands`, which is a tuple of [`Bits`]. A reference is passed as what it points to.
///
/// `Marker` is a type of the implementing crate, which satisfies the orphan rule; callers infer it.
pub trait Direct<Marker, Operands, Out> {
    fn forward<D: Depth>(operands: Operands) -> (Bits<Out>, impl Linear<Operands, Out>);

    /// Whether `F` is the type of the function. A name may find the derivative of another.
    #[inline]
    fn is_item<F>() -> bool {
        true
    }
}

/// How many more calls may nest. Counting them in types keeps the record of a recursive function finite.
pub trait Depth {
    fn call<K: Direct<M, A, O>, M, A, O>(operands: A) -> (Bits<O>, impl Linear<A, O>);
}

pub enum Bottom {}
pub struct Above<D>(D);
pub type Top = Above<Above<Above<Above<Above<Above<Above<Above<Bottom>>>>>>>>;

impl Depth for Bottom {
    fn call<K: Direct<M, A, O>, M, A, O>(_: A) -> (Bits<O>, impl Linear<A, O>) {
        (Bits::zero(), Refused)
    }
}

impl<D: Depth> Depth for Above<D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call<K: Direct<M, A, O>, M, A, O>(operands: A) -> (Bits<O>, impl Linear<A, O>) {
        K::forward::<D>(operands)
    }
}

/// `site(key, operands).apply::<D>()` takes the first of the two impls in [`tiers`] that applies.
pub struct Site<K, A>(PhantomData<K>, A);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn site<K, A>(_: Tag<K>, operands: A) -> Site<K, A> {
    Site(PhantomData, operands)
}

pub mod tiers {
    use super::*;

    pub trait ApplyDirect<K: Direct<M, A, O>, M, A, O> {
        fn apply<D: Depth>(self) -> (Bits<O>, impl Linear<A, O>);
    }

    impl<K: Direct<M, A, O>, M, A, O> ApplyDirect<K, M, A, O> for Site<K, A> {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn apply<D: Depth>(self) -> (Bits<O>, impl Linear<A, O>) {
            D::call::<K, M, A, O>(self.1)
        }
    }

    pub trait ApplyRefused<A> {
        fn apply<D>(&self) -> (Bits<Refused>, impl Linear<A, Refused> + use<Self, A, D>);
    }

    impl<K, A> ApplyRefused<A> for Site<K, A> {
        fn apply<D>(&self) -> (Bits<Refused>, impl Linear<A, Refused> + use<K, A, D>) {
            (Bits::zero(), Refused)
        }
    }
}
