//! The methods of tangents, `zero_tangent` and `move_by`, through which a step of descent is differentiated.
//!
//! The prelude exports these rules beside their originals, so that elsewhere they tie with no user's method.

use super::parts::{share, unit};
use super::real::Real;
use super::reals::{reals_of, shadow_with_reals, with_reals};
use crate::shadow::Dual;
use crate::{Differentiable, MoveBy, Tangent};
use autodiff_macros::rules;
use std::iter::zip;

/// Changes a value as `original` does. `each` does the same to one float, given its position.
fn update<T: Differentiable>(
    this: Dual<&mut T>,
    original: impl FnOnce(&mut T),
    each: impl Fn(usize, Real) -> Real,
) -> Dual<()> {
    let before = reals_of(&share(&this));
    original(this.value);
    let moved = |(i, (old, new)): (usize, (Real, Real))| {
        // A heap sorts itself, and a type that implements `Differentiable` by hand need not move by addition.
        let expected = each(i, old);
        let is_followed = (expected.value - new.value).abs() <= 1e-6 * (old.value.abs() + new.value.abs());
        if is_followed { expected } else { expected * f64::NAN }
    };
    let after = Vec::from_iter(zip(before, reals_of(&Dual::constant(&*this.value))).enumerate().map(moved));
    // The old shadow may be another value's too, as that of a borrowed `Cow` is until this makes it owned.
    this.place().store(shadow_with_reals(&*this.value, &after));
    unit()
}

#[rules(Sized)]
impl<T: Tangent + Differentiable> TangentRules for T {
    fn scale_by(this: Dual<&mut Self>, factor: Dual<f64>) -> Dual<()> {
        let factor = Real::of(factor);
        update(this, |this| Tangent::scale_by(this, factor.value), |_, real| real * factor)
    }

    fn add_scaled(this: Dual<&mut Self>, factor: Dual<f64>, other: Dual<&Self>) -> Dual<()> {
        let (factor, terms) = (Real::of(factor), reals_of(&other));
        update(
            this,
            |this| Tangent::add_scaled(this, factor.value, other.value),
            |i, real| real + factor * terms[i],
        )
    }

    fn inner_product(this: Dual<&Self>, other: Dual<&Self>) -> Dual<f64> {
        let value = Tangent::inner_product(this.value, other.value);
        let sum = zip(reals_of(&this), reals_of(&other)).fold(Real::zero(), |sum, (a, b)| sum + a * b);
        Dual { value, shadow: sum.shadow() }
    }

    fn to_flat(this: Dual<&Self>) -> Dual<Vec<f64>> {
        with_reals(Tangent::to_flat(this.value), &reals_of(&this))
    }
}

#[rules(Differentiable)]
impl<T: ?Sized + Differentiable> ZeroTangentRules for T {
    fn zero_tangent(this: Dual<&Self>) -> Dual<Self::Tangent> {
        Dual::constant(Differentiable::zero_tangent(this.value))
    }
}

#[rules(Differentiable + Sized)]
impl<T: Differentiable> MoveByRules for T {
    fn move_by(this: Dual<&mut Self>, step: Dual<&Self::Tangent>) -> Dual<()>
    where
        Self::Tangent: Differentiable,
    {
        let steps = reals_of(&step);
        update(this, |this| MoveBy::move_by(this, step.value), |i, real| real + steps[i])
    }
}
