//! A float's own method, where a marked trait gives floats a namesake.
//!
//! The original call reaches the inherent method. The two derivatives are both in traits, and would tie. So a receiver
//! that is `f32` or `f64` passes a gate of its own, behind which it has a type with the inherent rules alone.

use super::mode::Reading;
use crate::shadow::Place;
use crate::shadow::tag::Tag;
use std::mem::ManuallyDrop;

/// A float without its traits.
#[derive(Clone, Copy)]
pub struct Bare<F>(pub F);

/// `f32` or `f64` by name. A type parameter is not one, as only its bounds give it methods. Nor is a reference, at
/// which a trait's `&self` method comes first.
pub trait Concrete: Copy {}
impl Concrete for f32 {}
impl Concrete for f64 {}

/// The mode of such a call, and its open gate.
#[derive(Clone, Copy)]
pub struct Inherent;

impl<T: ?Sized> Reading<T> for Inherent {}

/// `(&&receiver).unless_float(mode)` is the mode of a call whose name floats have too.
pub trait OfFloat: Sized {
    fn unless_float<Mode>(self, _: Mode) -> Inherent {
        Inherent
    }
}
impl<T: Concrete> OfFloat for &&Tag<T> {}

pub trait OfOther: Sized {
    fn unless_float<Mode>(self, mode: Mode) -> Mode {
        mode
    }
}
impl<T: ?Sized> OfOther for &Tag<T> {}

impl Inherent {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place<A: ?Sized>(self, place: Place<A>) -> Place<A> {
        place
    }

    /// Nothing comes before an inherent method, so its lookup needs no probes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn form<Form>(self, _: Tag<super::Missing>, shadow: Form) -> Form {
        shadow
    }

    /// The caller dereferences this, as it does a shared receiver.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pass<R: Concrete>(self, receiver: &R) -> ManuallyDrop<Bare<R>> {
        ManuallyDrop::new(Bare(*receiver))
    }
}
