//! What an inner operator is given, read while the outer one is still running.

use crate::Differentiable;
use crate::differentiable::traverse::seed_input;
use crate::rules::real::Real;
use crate::rules::reals::reals_of;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Shadow};
use crate::tangent::Few;

/// A value, with its floats as the outer operator sees them.
pub struct Outer<T> {
    pub(super) value: T,
    pub(super) reals: Few<Real>,
    /// Gives each of them a slot of the inner run.
    pub(super) seed: fn(&T) -> Shadow<T>,
}

impl<T> Outer<T> {
    pub(super) fn is_constant(&self) -> bool {
        self.reals.iter().all(|real| real.is_constant())
    }

    fn tangible(dual: Dual<T>) -> Self
    where
        T: Differentiable,
    {
        Self { reals: reals_of(&dual), value: dual.value, seed: |value| seed_input(value).0 }
    }

    #[track_caller]
    fn opaque(is_constant: bool, value: T) -> Self {
        assert!(
            is_constant,
            "an inner operator is given a `{}` that may vary for the outer one, and is not known to be \
             `Differentiable`. Derive that, or add it as a bound or a supertrait; make a closure a marked function; or \
             bind `without_derivative(..)` of the value first",
            std::any::type_name::<T>()
        );
        Self { value, reals: Few::new(), seed: |_| Shadow::zero() }
    }
}

/// `(&&tag).__argument(dual)` takes the first of these that applies, and so does `__capture`.
pub trait OfTangible<T: Differentiable>: Sized {
    fn __argument(self, dual: Dual<T>) -> Outer<T> {
        Outer::tangible(dual)
    }

    fn __capture(self, dual: Dual<&T>) -> Outer<&T> {
        Outer::tangible(dual)
    }
}
impl<T: Differentiable> OfTangible<T> for &&Tag<T> {}

pub trait OfOpaque<T>: Sized {
    #[track_caller]
    fn __argument(self, dual: Dual<T>) -> Outer<T> {
        Outer::opaque(dual.shadow.is_zero(), dual.value)
    }

    #[track_caller]
    fn __capture(self, dual: Dual<&T>) -> Outer<&T> {
        Outer::opaque(dual.place().is_constant(dual.value), dual.value)
    }
}
impl<T> OfOpaque<T> for &Tag<T> {}
