//! Forward mode: tangents travel with the values, and nothing is recorded.

use crate::Differentiable;
use crate::differentiable::traverse::{shadow_from_tangent, tangent_of};
use crate::rules::custom::Form;
use crate::shadow::parameter::{Behind, Fixed, Scratch};
use crate::shadow::{Dual, Shadow};
use crate::tape::run::{Mode, Running};
use std::ops::{Deref, DerefMut};

/// A forward-mode run.
pub struct Forward(#[allow(dead_code, reason = "held for its drop")] Running);

impl Forward {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn start() -> Self {
        Self(super::start(Mode::Forward))
    }

    pub fn jvp<R: Differentiable>(self, result: Dual<R>) -> (R, R::Tangent) {
        let tangent = tangent_of(&result);
        (result.value, tangent)
    }
}

/// A form of shadow that can be given a direction.
#[diagnostic::on_unimplemented(
    message = "this argument is given a direction or a buffer, but its parameter is outside the function's `wrt`",
    label = "always a constant",
    note = "leave the `=> ..` out, or add the parameter to `wrt(..)`"
)]
pub trait Directed<T> {
    fn from_direction(shadow: Shadow<T>) -> Self;
}

impl<T> Directed<T> for Shadow<T> {
    fn from_direction(shadow: Self) -> Self {
        shadow
    }
}

/// `argument => direction`.
#[track_caller]
#[autodiff_macros::unquoted]
pub fn directed<T: Differentiable, S: Directed<T>>(value: T, direction: T::Tangent) -> Dual<T, S> {
    Dual { shadow: S::from_direction(shadow_from_tangent(&value, &direction, "direction")), value }
}

/// A form of shadow for an argument that starts as a constant, and may be written.
pub trait Undirected<T> {
    fn undirected(value: &T) -> Self;
}

impl<T: Differentiable> Undirected<T> for Shadow<T> {
    fn undirected(value: &T) -> Self {
        shadow_from_tangent(value, &value.zero_tangent(), "direction")
    }
}

impl<T> Undirected<T> for Fixed<T> {
    fn undirected(_: &T) -> Self {
        Self(Shadow::zero())
    }
}

impl<P: DerefMut> Undirected<P> for Scratch<P> {
    fn undirected(value: &P) -> Self {
        Self::blank(value)
    }
}

impl<P: Deref<Target = T>, T: ?Sized, S: Directed<P>> Directed<P> for Behind<T, S> {
    fn from_direction(shadow: Shadow<P>) -> Self {
        Self::of(shadow)
    }
}

impl<P: Deref<Target = T>, T: ?Sized, S: Undirected<P> + Form<P>> Undirected<P> for Behind<T, S> {
    fn undirected(value: &P) -> Self {
        Self::of(S::undirected(value).into_shadow(value))
    }
}

#[autodiff_macros::unquoted]
pub fn undirected<T, S: Undirected<T>>(value: T) -> Dual<T, S> {
    Dual { shadow: S::undirected(&value), value }
}
