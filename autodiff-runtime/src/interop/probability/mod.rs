//! What the rules for `rand` and `statrs` share.
//!
//! A distribution, or *law*, has private fields. Its shadow holds those of the floats that its `new` was given, packed
//! in that order from offset 0, and its tangent is an array in the same order. Each function of a law is a
//! [`formula!`] in those parameters.

#![cfg_attr(
    not(all(feature = "rand", feature = "statrs")),
    allow(dead_code, reason = "each crate uses a part of what they share")
)]

pub mod incomplete;
pub mod term;

use crate::Scalar;
use crate::shadow::{Dual, Place, Slot};
use term::Traced;

pub trait Parametric<const N: usize>: Sized {
    type Float: Scalar;

    fn parameters(&self) -> [Self::Float; N];

    /// The parameters of the law at this place, with their shadows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn terms(&self, place: Place<Self>) -> [Traced; N] {
        let values = self.parameters();
        let mut terms = [Traced::constant(0.0); N];
        for (i, &value) in values.iter().enumerate() {
            terms[i] = Traced::of(Dual { value, shadow: parameter(place, i).read() });
        }
        terms
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn parameter<L, F>(law: Place<L>, index: usize) -> Place<F> {
    law.field(index * size_of::<F>())
}

/// The result of a constructor, which was given these parameters.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn made<L, E, F, const N: usize>(law: Result<L, E>, parameters: [Dual<F>; N]) -> Dual<Result<L, E>> {
    if law.is_err() {
        return Dual::constant(law);
    }
    let slot = Slot::zero();
    for (i, dual) in parameters.iter().enumerate() {
        parameter(slot.place_mut().field::<L>(0), i).store(dual.shadow.duplicate());
    }
    slot.with(law)
}

/// Makes a law [`Parametric`] and differentiable, given how to read its parameters and how to build it from others.
macro_rules! parametric {
    (
        [$($generics:tt)*] $Law:ty where [$($bounds:tt)*],
        |$law:ident| -> [$F:ty; $N:expr] { $read:expr },
        |$parameters:pat_param| $build:expr
    ) => {
        impl<$($generics)*> $crate::interop::probability::Parametric<{ $N }> for $Law where $($bounds)* {
            type Float = $F;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn parameters(&self) -> [$F; $N] {
                let $law = self;
                $read
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::Differentiable for $Law where $($bounds)* {
            type Tangent = [$F; $N];

            fn zero_tangent(&self) -> [$F; $N] {
                Default::default()
            }

            fn move_along(&mut self, step: &[$F; $N]) {
                let $law = &*self;
                let mut moved = $crate::interop::probability::Parametric::parameters($law);
                moved.move_along(step);
                let $parameters = moved;
                *self = $build.unwrap_or_else(|error| panic!("`move_by` cannot move {self:?} to {moved:?}: {error}"));
            }

            fn __visit(
                &self,
                place: $crate::shadow::Place<Self>,
                visitor: &mut impl $crate::differentiable::traverse::Visitor,
            ) {
                $crate::interop::probability::Parametric::parameters(self).__visit(place.field(0), visitor);
            }

            fn __follow_clone(&self, from: $crate::shadow::Place<Self>, _: &Self, to: $crate::shadow::Place<Self>) -> bool {
                to.store(from.load());
                true
            }
        }
    };
}

/// Gives a tangent of nothing to types that hold no float which could be read back.
macro_rules! inert {
    ($([$($generics:tt)*] $Type:ty $(where [$($bounds:tt)*])?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::Differentiable for $Type $(where $($bounds)*)? {
            type Tangent = $crate::NoTangent;
            const __LAYOUT: $crate::differentiable::layout::Layout = $crate::differentiable::layout::Layout::EMPTY;

            fn zero_tangent(&self) -> $crate::NoTangent {
                $crate::NoTangent
            }

            fn __visit(&self, _: $crate::shadow::Place<Self>, _: &mut impl $crate::differentiable::traverse::Visitor) {}

            fn __follow_clone(&self, _: $crate::shadow::Place<Self>, _: &Self, _: $crate::shadow::Place<Self>) -> bool {
                true
            }
        }
    )*};
    ($($Type:ty),* $(,)?) => { $crate::interop::probability::inert!($([] $Type;)*); };
}

pub(super) use {inert, parametric};
