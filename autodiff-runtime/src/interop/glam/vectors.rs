//! Vectors.

use super::shape;
use crate::interop::model::linear::Vector;
use crate::interop::model::rotation::Quaternion;
use crate::interop::model::{
    ByValue, Real, attach, lift, modelled, modelled_conversions, modelled_function, totals,
};
use crate::rules::c_math::typed;
use crate::rules::convert::View;
use crate::rules::parts::{again, apply, join_array, unit};
use crate::shadow::project::Subscript;
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use glam::{BVec2, BVec3, BVec3A, BVec4, DVec2, DVec3, DVec4, Vec2, Vec3, Vec3A, Vec4};
use glam::{Vec2Swizzles, Vec3Swizzles, Vec4Swizzles};
use std::ops::{Add, Mul};

/// The one of the three that `clamp` returned as `value`. On a bound, that is `entry`.
fn clamped(value: f64, entry: Real, low: Real, high: Real) -> Real {
    let bounds = if entry.value > high.value { [high, low] } else { [low, high] };
    [entry].into_iter().chain(bounds).find(|candidate| candidate.may_be(value)).unwrap_or(entry)
}

fn project<const N: usize>(vector: Vector<N>, onto: Vector<N>) -> Vector<N> {
    let onto = onto.moderated();
    onto * (vector.dot(onto) / onto.dot(onto))
}

fn refract<const N: usize>(ray: Vector<N>, normal: Vector<N>, ratio: Real) -> Vector<N> {
    let cosine = normal.dot(ray);
    // Rounding may have let glam through where this is just below zero.
    let squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    ray * ratio
        - normal * (ratio * cosine + if squared.value < 0.0 { squared.snapped() } else { squared }.sqrt())
}

/// What vectors of every length have.
macro_rules! vector {
    ($V:ident { $($field:ident),* }: [$F:ty; $N:literal], $constructor:ident) => {
        shape!(@model $V { $($field: $F),* } as Vector<$N> = Vector([$($field),*]), <[$F; $N] as crate::Differentiable>::__LAYOUT);
        totals!([] $V: Add sum, Mul product);
        modelled_function!([] $constructor of glam::$constructor, |$($field: $F),*| -> $V = [$($field),*]);

        /// Formulas ask glam which branch it takes, since its rounding and its overflows are not the model's.
        fn plain(vector: Vector<$N>) -> $V {
            $V::from_array(vector.plain())
        }

        fn normalize_or(vector: Vector<$N>, fallback: Vector<$N>) -> Vector<$N> {
            if plain(vector).try_normalize().is_some() { vector.normalize() } else { fallback }
        }

        /// The vector scaled to `limit`, if its length is on this side of that.
        fn limited(vector: Vector<$N>, limit: Real, is_beyond: fn(&$F, &$F) -> bool) -> Option<Vector<$N>> {
            let bound = limit.value as $F;
            is_beyond(&plain(vector).length_squared(), &(bound * bound)).then(|| vector.normalize() * limit)
        }

        modelled! {
            impl[] VectorRules, for $V {
                fn new($($field: $F),*) -> Self = [$($field),*];
                fn splat(entry: $F) -> Self = [entry; $N];
                fn from_array(entries: [$F; $N]) -> Self = entries;
                fn from_slice(entries: &[$F]) -> Self = Vector::<$N>::from_fn(|i| entries.get(i));
                fn to_array(this: &Self) -> [$F; $N] = this;
                fn with_x(this: Self, entry: $F) -> Self = this.with(0, entry);
                fn with_y(this: Self, entry: $F) -> Self = this.with(1, entry);

                fn length_recip(this: Self) -> $F = this.length().recip();
                fn distance(this: Self, other: Self) -> $F = (this - other).length();
                fn distance_squared(this: Self, other: Self) -> $F = { let gap = this - other; gap.dot(gap) };
                fn element_sum(this: Self) -> $F = this.reduce(Real::add);
                fn element_product(this: Self) -> $F = this.reduce(Real::mul);
                fn min_element(this: Self) -> $F = ByValue(|_, least| Real::least(least, &this.0));
                fn max_element(this: Self) -> $F = ByValue(|_, greatest| Real::greatest(greatest, &this.0));

                fn try_normalize(this: Self) -> Option<Self> = this.normalize();
                fn normalize_or(this: Self, fallback: Self) -> Self = normalize_or(this, fallback);
                fn normalize_or_zero(this: Self) -> Self = normalize_or(this, Vector::zero());
                fn normalize_and_length(this: Self) -> (Self, $F) =
                    (normalize_or(this, Vector::zero()), if plain(this).length().is_finite() { this.length() } else { Real::zero() });
                fn clamp_length(this: Self, low: $F, high: $F) -> Self =
                    limited(this, low, <$F>::lt).or_else(|| limited(this, high, <$F>::gt)).unwrap_or(this);
                fn clamp_length_max(this: Self, high: $F) -> Self = limited(this, high, <$F>::gt).unwrap_or(this);
                fn clamp_length_min(this: Self, low: $F) -> Self = limited(this, low, <$F>::lt).unwrap_or(this);
                fn project_onto(this: Self, other: Self) -> Self = project(this, other);
                fn reject_from(this: Self, other: Self) -> Self = this - project(this, other);
                fn project_onto_normalized(this: Self, other: Self) -> Self = other * this.dot(other);
                fn reject_from_normalized(this: Self, other: Self) -> Self = this - other * this.dot(other);
                fn reflect(this: Self, normal: Self) -> Self = this - normal * (2.0 * this.dot(normal));
                fn refract(this: Self, normal: Self, ratio: $F) -> Self = {
                    let (cosine, eta) = (plain(normal).dot(plain(this)), ratio.value as $F);
                    if 1.0 - eta * eta * (1.0 - cosine * cosine) >= 0.0 { refract(this, normal, ratio) } else { Vector::zero() }
                };
                fn lerp(this: Self, other: Self, share: $F) -> Self = this.lerp(other, share);
                fn midpoint(this: Self, other: Self) -> Self = (this + other) * Real::constant(0.5);
                fn move_towards(this: Self, other: Self, distance: $F) -> Self = {
                    let gap = plain(other).distance(plain(this));
                    if gap <= (distance.value as $F).max(1e-4) { other } else { this + (other - this).normalize() * distance }
                };

                fn mul_add(this: Self, factor: Self, addend: Self) -> Self = this * factor + addend;
                fn min(this: Self, other: Self) -> Self = ByValue(|i, least| Real::least(least, &[this[i], other[i]]));
                fn max(this: Self, other: Self) -> Self = ByValue(|i, greatest| Real::greatest(greatest, &[this[i], other[i]]));
                fn clamp(this: Self, low: Self, high: Self) -> Self =
                    ByValue(|i, value| clamped(value, this[i], low[i], high[i]));
                fn saturate(this: Self) -> Self = ByValue(|i, value| clamped(value, this[i], Real::zero(), Real::one()));
                fn copysign(this: Self, sign: Self) -> Self = this.zip(sign, Real::copysign);
                fn rem_euclid(this: Self, other: Self) -> Self = ByValue(|i, value| this[i].remainder(other[i], value));
                fn powf(this: Self, exponent: $F) -> Self = this.map(|entry| entry.powf(exponent));
                fn abs(this: Self) -> Self = this.map(Real::abs);
                fn fract(this: Self) -> Self = this;
                fn fract_gl(this: Self) -> Self = this;
                fn recip(this: Self) -> Self = this.map(Real::recip);
                fn sqrt(this: Self) -> Self = this.map(Real::sqrt);
                fn exp(this: Self) -> Self = this.map(Real::exp);
                fn exp2(this: Self) -> Self = this.map(Real::exp2);
                fn ln(this: Self) -> Self = this.map(Real::ln);
                fn log2(this: Self) -> Self = this.map(Real::log2);
                fn sin(this: Self) -> Self = this.map(Real::sin);
                fn cos(this: Self) -> Self = this.map(Real::cos);
                fn sin_cos(this: Self) -> (Self, Self) = (this.map(Real::sin), this.map(Real::cos));

                fn floor(this: Self) -> Self;
                fn ceil(this: Self) -> Self;
                fn round(this: Self) -> Self;
                fn trunc(this: Self) -> Self;
                fn signum(this: Self) -> Self;
                fn is_finite(this: Self) -> bool;
                fn is_nan(this: Self) -> bool;
                fn is_normalized(this: Self) -> bool;
                fn abs_diff_eq(this: Self, other: Self, tolerance: $F) -> bool;
                fn min_position(this: Self) -> usize;
                fn max_position(this: Self) -> usize;
            }
        }

        #[rules(Sized)]
        impl OtherRules for $V {
            fn map<Function: FnMut($F) -> $F>(this: Dual<Self>, mut function: Dual<Function>) -> Dual<Self> {
                let (slot, entries) = (this.slot(), this.value.to_array());
                let entry = |i| Dual { value: entries[i], shadow: slot.place().field(i * size_of::<$F>()).load() };
                let mapped: Dual<[$F; $N]> = join_array(|i| apply(again(&mut function), entry(i)));
                attach(Self::from_array(mapped.value), lift(&mapped))
            }

            fn write_to_slice(this: Dual<Self>, slice: Dual<&mut [$F]>) -> Dual<()> {
                this.value.write_to_slice(slice.value);
                slice.place().copy_from(this.slot().place().field::<[$F; $N]>(0).unsize(), $N);
                unit()
            }
        }

        modelled_conversions! {
            [] |entries: [$F; $N]| -> $V = entries;
            [] |vector: $V| -> [$F; $N] = vector;
            [] |entries: ($(typed!($field: $F)),*)| -> $V = entries;
            [] |vector: $V| -> ($(typed!($field: $F)),*) = vector;
        }

        #[diagnostic::do_not_recommend]
        impl Subscript<Self, usize> for $V {
            type Output = $F;
            #[inline]
            fn subscript(place: Place<Self>, primal: &Self, index: &usize) -> Place<$F> {
                // An index out of bounds panics here as it would in the function.
                let _ = primal[*index];
                place.field(index * size_of::<$F>())
            }
        }

        impl View<[$F; $N]> for $V {
            #[inline]
            fn view(this: Dual<&Self>) -> Dual<&[$F; $N]> {
                this.place().field(0).lend(this.value.as_ref())
            }
        }
    };
}

/// Comparisons, and choosing by their masks. A `Vec4` has neither, since its mask's type depends on glam's features.
macro_rules! masks {
    ($($V:ident: [$N:literal] $Mask:ty, $Rules:ident;)*) => {$(
        #[rules(Sized)]
        impl $Rules for $V {
            fn cmpeq(self, other: Self) -> $Mask;
            fn cmpne(self, other: Self) -> $Mask;
            fn cmplt(self, other: Self) -> $Mask;
            fn cmple(self, other: Self) -> $Mask;
            fn cmpgt(self, other: Self) -> $Mask;
            fn cmpge(self, other: Self) -> $Mask;

            fn select(mask: Dual<$Mask>, if_set: Dual<Self>, if_clear: Dual<Self>) -> Dual<Self> {
                let sides = [lift(&if_clear), lift(&if_set)];
                let model = Vector::<$N>::from_fn(|i| sides[usize::from(mask.value.test(i))][i]);
                attach(Self::select(mask.value, if_set.value, if_clear.value), model)
            }
        }
    )*};
}

masks! {
    Vec2: [2] BVec2, Vec2Masks;
    DVec2: [2] BVec2, DVec2Masks;
    Vec3: [3] BVec3, Vec3Masks;
    Vec3A: [3] BVec3A, Vec3AMasks;
    DVec3: [3] BVec3, DVec3Masks;
    DVec4: [4] BVec4, DVec4Masks;
}

macro_rules! planar {
    ($module:ident: $V:ident [$F:ty], $Larger:ty, $cast:ident -> $Other:ty) => {
        mod $module {
            use super::*;

            vector!($V { x, y }: [$F; 2], $module);
            modelled! {
                impl[] OwnRules, for $V {
                    fn extend(this: Self, z: $F) -> $Larger = (this, z);
                    fn $cast(this: Self) -> $Other = this;
                    fn yx(this: Self) -> Self = [this[1], this[0]];
                    fn from_angle(angle: $F) -> Self = Vector::from_angle(angle);
                    fn to_angle(this: Self) -> $F = this[1].atan2(this[0]);
                    fn angle_to(this: Self, other: Self) -> $F = {
                        let (from, to) = (this.moderated(), other.moderated());
                        from.perpendicular_dot(to).atan2(from.dot(to))
                    };
                    fn perp(this: Self) -> Self = [-this[1], this[0]];
                    fn perp_dot(this: Self, other: Self) -> $F = this.perpendicular_dot(other);
                    fn rotate(this: Self, other: Self) -> Self = this.rotate(other);
                    fn rotate_angle(this: Self, angle: $F) -> Self = this.rotate(Vector::from_angle(angle));
                }
            }
        }
    };
}

macro_rules! spatial {
    ($module:ident: $V:ident [$F:ty], $Smaller:ty, $Larger:ty, $cast:ident -> $Other:ty) => {
        mod $module {
            use super::*;

            vector!($V { x, y, z }: [$F; 3], $module);
            modelled_conversions!([] |parts: ($Smaller, $F)| -> $V = parts;);
            modelled! {
                impl[] OwnRules, for $V {
                    fn extend(this: Self, w: $F) -> $Larger = (this, w);
                    fn truncate(this: Self) -> $Smaller = this;
                    fn to_homogeneous(this: Self) -> $Larger = (this, Real::one());
                    fn from_homogeneous(vector: $Larger) -> Self = vector / vector[3];
                    fn $cast(this: Self) -> $Other = this;
                    fn with_z(this: Self, entry: $F) -> Self = this.with(2, entry);
                    fn xy(this: Self) -> $Smaller = this;
                    fn xz(this: Self) -> $Smaller = [this[0], this[2]];
                    fn yz(this: Self) -> $Smaller = [this[1], this[2]];
                    fn yx(this: Self) -> $Smaller = [this[1], this[0]];
                    fn zx(this: Self) -> $Smaller = [this[2], this[0]];
                    fn zy(this: Self) -> $Smaller = [this[2], this[1]];
                    fn xzy(this: Self) -> Self = [this[0], this[2], this[1]];
                    fn yxz(this: Self) -> Self = [this[1], this[0], this[2]];
                    fn yzx(this: Self) -> Self = [this[1], this[2], this[0]];
                    fn zxy(this: Self) -> Self = [this[2], this[0], this[1]];
                    fn zyx(this: Self) -> Self = [this[2], this[1], this[0]];
                    fn angle_between(this: Self, other: Self) -> $F = this.angle_between(other, 4.0 * f64::from(<$F>::EPSILON));
                    fn rotate_x(this: Self, angle: $F) -> Self = this.about(0, angle);
                    fn rotate_y(this: Self, angle: $F) -> Self = this.about(1, angle);
                    fn rotate_z(this: Self, angle: $F) -> Self = this.about(2, angle);
                    fn rotate_axis(this: Self, axis: Self, angle: $F) -> Self =
                        Quaternion::from_axis_angle(axis, angle) * this;
                }
            }
        }
    };
}

macro_rules! homogeneous {
    ($module:ident: $V:ident [$F:ty], $Planar:ty, $Smaller:ty, $cast:ident -> $Other:ty) => {
        mod $module {
            use super::*;

            vector!($V { x, y, z, w }: [$F; 4], $module);
            modelled_conversions!([] |parts: ($Smaller, $F)| -> $V = parts;);
            modelled! {
                impl[] OwnRules, for $V {
                    fn truncate(this: Self) -> $Smaller = this;
                    fn $cast(this: Self) -> $Other = this;
                    fn with_z(this: Self, entry: $F) -> Self = this.with(2, entry);
                    fn with_w(this: Self, entry: $F) -> Self = this.with(3, entry);
                    fn xy(this: Self) -> $Planar = this;
                    fn zw(this: Self) -> $Planar = [this[2], this[3]];
                    fn xyz(this: Self) -> $Smaller = this;
                }
            }
        }
    };
}

planar!(vec2: Vec2 [f32], Vec3, as_dvec2 -> DVec2);
planar!(dvec2: DVec2 [f64], DVec3, as_vec2 -> Vec2);
spatial!(vec3: Vec3 [f32], Vec2, Vec4, as_dvec3 -> DVec3);
spatial!(vec3a: Vec3A [f32], Vec2, Vec4, as_dvec3 -> DVec3);
spatial!(dvec3: DVec3 [f64], DVec2, DVec4, as_vec3 -> Vec3);
homogeneous!(vec4: Vec4 [f32], Vec2, Vec3, as_dvec4 -> DVec4);
homogeneous!(dvec4: DVec4 [f64], DVec2, DVec3, as_vec4 -> Vec4);

modelled_conversions! {
    [] |vector: Vec3| -> Vec3A = vector;
    [] |vector: Vec3A| -> Vec3 = vector;
    [] |vector: Vec2| -> DVec2 = vector;
    [] |vector: Vec3| -> DVec3 = vector;
    [] |vector: Vec4| -> DVec4 = vector;
}

pub mod methods {
    pub use super::{
        DVec2Masks as _, DVec3Masks as _, DVec4Masks as _, Vec2Masks as _, Vec3AMasks as _, Vec3Masks as _,
    };

    macro_rules! export {
        ($($module:ident)*) => { $(pub use super::$module::{OtherRules as _, OwnRules as _, VectorRules as _};)* };
    }
    export!(vec2 dvec2 vec3 vec3a dvec3 vec4 dvec4);
}
