//! `wide`. The partial derivatives of an operation on lanes are a SIMD vector, and so are its tangents and adjoints.

use super::model::{ByValue, Lift, Real, modelled, modelled_conversions, reals, totals};
use super::record::own_tangent;
use crate::Scalar;
use crate::real::Curvature;
use crate::rules::float::primitive;
use crate::rules::operators::{Assigning, Binary, Unary, op};
use crate::rules::parts::join_pair;
use crate::shadow::project::assemble;
use crate::shadow::{Dual, Place, Shadow};
use crate::tape::run::has_steps;
use crate::tape::{defer, is_recording, new_slots};
use autodiff_macros::rules;
use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul};

/// The second derivatives, under the names that `wide` gives the functions.
#[allow(non_upper_case_globals, reason = "macros find each by its function's name")]
mod curvatures {
    use crate::real::Curvature;

    pub use crate::real::curvatures::*;
    pub use {clamp as fast_clamp, copysign as flipsign, max as fast_max, min as fast_min};
    pub use {mul_add as mul_sub, mul_neg_add as mul_neg_sub, powf as powf_simd};

    pub static mul_neg_add: Curvature = Curvature::Of(|_| [0.0, -1.0, 0.0]);
    pub static recip_sqrt: Curvature =
        Curvature::Factors(|point| [[-1.5 / point.x, point.p], [0.0; 2], [0.0; 2]]);
}

/// A SIMD vector of `N` floats.
pub trait Lanes<const N: usize>:
    Copy + From<[Self::Float; N]> + Into<[Self::Float; N]> + Add<Output = Self> + 'static
{
    type Float: Scalar;

    /// The product, in which a zero wins over an infinity or a NaN.
    fn scale(self, partial: Self) -> Self;
}

/// A vector, or a float that stands for the vector with it in every lane.
pub trait Operand<V>: Sized {
    fn spread(this: Dual<Self>) -> Dual<V>;
}

#[inline]
fn shadows<V: Lanes<N>, const N: usize>(vector: &Dual<V>) -> [Shadow<V::Float>; N] {
    let slot = vector.slot();
    from_fn(|i| slot.place().cast::<[V::Float; N]>().unsize().element(i).load())
}

#[inline]
fn with_shadows<V: Lanes<N>, const N: usize>(
    value: V,
    mut lane: impl FnMut(usize) -> Shadow<V::Float>,
) -> Dual<V> {
    assemble(value, |place| {
        (0..N).for_each(|i| place.cast::<[V::Float; N]>().unsize().element(i).store(lane(i)))
    })
}

/// The chain rule for `value`, each lane of which depends on that lane of `K` operands.
#[inline]
fn lanewise<V: Lanes<N>, const N: usize, const K: usize>(
    value: V,
    operands: [&Dual<V>; K],
    curvature: &'static Curvature,
    partials: impl FnOnce() -> [V; K],
) -> Dual<V> {
    if operands.iter().all(|operand| operand.shadow.is_zero()) {
        return Dual::constant(value);
    }
    let (values, operands, partials) =
        (operands.map(|operand| operand.value), operands.map(shadows), partials());
    if !is_recording() {
        let term =
            |k: usize| V::from(operands[k].map(|lane| V::Float::narrow(lane.tangent()))).scale(partials[k]);
        let tangents: [V::Float; N] = (1..K).fold(term(0), |sum, k| sum + term(k)).into();
        return with_shadows(value, |i| Shadow::from_tangent(tangents[i].widen()));
    }
    if !has_steps() {
        // A trace has a node for each lane.
        let lane = |vector: V, i: usize| Into::<[V::Float; N]>::into(vector)[i];
        return with_shadows(value, |i| {
            let duals = from_fn(|k| Dual { value: lane(values[k], i), shadow: operands[k][i] });
            primitive(
                lane(value, i),
                duals,
                0,
                |_, _| partials.map(|partial| lane(partial, i).widen()),
                curvature,
            )
            .shadow
        });
    }
    let (sources, first) = (operands.map(|lanes| lanes.map(|lane| lane.slot())), new_slots(N));
    defer(move |sweep| {
        let targets = sweep.lane(first as usize, N);
        let adjoint = V::from(from_fn(|i| V::Float::narrow(targets[i].take())));
        for (sources, partial) in sources.iter().zip(partials).filter(|(sources, _)| **sources != [0; N]) {
            let terms: [V::Float; N] = adjoint.scale(partial).into();
            (0..N).for_each(|i| sweep.add(sources[i] as usize, terms[i].widen()));
        }
    });
    with_shadows(value, |i| Shadow::from_slot(first + i as u32))
}

/// `value`, each lane of which is that of `if_set` or of `if_clear`, as a mask says.
#[inline]
#[track_caller]
fn choose<V: Lanes<N>, const N: usize>(
    value: V,
    mask: Dual<V>,
    if_set: &Dual<V>,
    if_clear: &Dual<V>,
) -> Dual<V> {
    if [&mask, if_set, if_clear].iter().all(|vector| vector.shadow.is_zero()) {
        return Dual::constant(value);
    }
    // A lane of ones is a NaN, and stays one when it is widened.
    let lanes = Into::<[V::Float; N]>::into(mask.value).map(Scalar::widen);
    let is_set =
        |lane: &f64| lane.is_nan() && lane.is_sign_negative() && lane.to_bits() >> 29 == u64::MAX >> 29;
    if !mask.shadow.is_zero() || !lanes.iter().all(|lane| is_set(lane) || lane.to_bits() == 0) {
        into_bits();
    }
    let sides = [shadows(if_clear), shadows(if_set)];
    with_shadows(value, |i| sides[usize::from(is_set(&lanes[i]))][i])
}

#[cold]
#[track_caller]
fn into_bits() -> ! {
    panic!(
        "a derivative cannot follow varying lanes through an operation on their bits, other than choosing by the mask \
         of a comparison. Use `select`, `abs` or `copysign`, or wrap them in `without_derivative(..)`"
    )
}

/// The rules of one vector type. In a formula `x` is the receiver, `z` the result, and `k` makes a constant.
macro_rules! lanewise_rules {
    ($Rules:ident for $V:ident, $F:ty, |$x:ident, $z:ident, $k:ident| {
        $($name:ident($($operand:ident),*) => $partials:expr;)*
    }) => {
        #[rules(Sized)]
        impl $Rules for $V {$(
            #[allow(unused_variables, reason = "few formulas need them all")]
            fn $name(this: Dual<Self>, $($operand: Dual<Self>),*) -> Dual<Self> {
                let ($x, $k) = (this.value, |constant: f64| $V::splat(constant as $F));
                let $z = $x.$name($($operand.value),*);
                lanewise($z, [&this, $(&$operand),*], &curvatures::$name, || {
                    $(let $operand = $operand.value;)*
                    $partials
                })
            }
        )*}
    };
}

macro_rules! arithmetic {
    ($V:ident: $($Op:ident $name:ident |$x:ident, $y:ident, $z:pat_param| $partials:expr;)*) => {$(
        arithmetic!(@left $V, $V, $Op $name |$x, $y, $z| $partials);
        arithmetic!(@left $V, &$V, $Op $name |$x, $y, $z| $partials);

        #[diagnostic::do_not_recommend]
        impl<F: Scalar + Operand<$V>> Binary<op::$Op, $V, $V> for F {
            #[inline]
            fn binary(this: Dual<F>, rhs: Dual<$V>) -> Dual<$V> {
                <$V as Binary<op::$Op, $V, $V>>::binary(F::spread(this), rhs)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<Rhs: Operand<$V>> Assigning<op::$Op, Rhs> for $V {
            #[inline]
            fn assigning(mut this: Dual<&mut $V>, rhs: Dual<Rhs>) -> Dual<()> {
                let before = Dual { value: *this.value, shadow: this.place().load() };
                this.set(<$V as Binary<op::$Op, Rhs, $V>>::binary(before, rhs));
                Dual::constant(())
            }
        }
    )*};
    (@left $V:ident, $Left:ty, $Op:ident $name:ident |$x:ident, $y:ident, $z:pat_param| $partials:expr) => {
        #[diagnostic::do_not_recommend]
        impl<Rhs: Operand<$V>> Binary<op::$Op, Rhs, $V> for $Left {
            #[inline]
            fn binary(this: Dual<Self>, rhs: Dual<Rhs>) -> Dual<$V> {
                let (this, rhs): (Dual<$V>, _) = (Operand::spread(this), Rhs::spread(rhs));
                let ($x, $y) = (this.value, rhs.value);
                let value = std::ops::$Op::$name($x, $y);
                let $z = value;
                lanewise(value, [&this, &rhs], &curvatures::$name, || $partials)
            }
        }
    };
}

macro_rules! vectors {
    ($($V:ident: [$F:ident; $N:literal]),*) => {
        pub mod methods {
            $(pub use super::$V::{LaneRules as _, MaskRules as _, ModelledRules as _, OtherRules as _};)*
        }
        $(mod $V {
            use super::*;
            use std::f64::consts::{LN_2, LN_10, PI};
            use wide::$V;

            own_tangent!([] $V, |vector| vector.as_array(), vector.as_mut_array());
            totals!([] $V: Add sum, Mul product);

            impl Lanes<$N> for $V {
                type Float = $F;
                #[inline]
                fn scale(self, partial: Self) -> Self {
                    let product = self * partial;
                    (product.is_nan() & (self.simd_eq(0.0) | partial.simd_eq(0.0))).select(Self::ZERO, product)
                }
            }

            impl Lift for $V {
                type Model = [Real; $N];
                #[inline]
                fn lift(&self, place: Place<Self>) -> [Real; $N] {
                    reals(self, place)
                }
            }

            impl Operand<$V> for $V {
                #[inline]
                fn spread(this: Dual<Self>) -> Dual<$V> {
                    this
                }
            }

            impl Operand<$V> for &$V {
                #[inline]
                fn spread(this: Dual<Self>) -> Dual<$V> {
                    this.copied()
                }
            }

            impl Operand<$V> for $F {
                #[inline]
                fn spread(this: Dual<Self>) -> Dual<$V> {
                    with_shadows($V::splat(this.value), |_| this.shadow)
                }
            }

            impl Operand<$V> for &$F {
                #[inline]
                fn spread(this: Dual<Self>) -> Dual<$V> {
                    Operand::spread(this.copied())
                }
            }

            arithmetic! {
                $V:
                Add add |x, y, _| [$V::ONE; 2];
                Sub sub |x, y, _| [$V::ONE, -$V::ONE];
                Mul mul |x, y, _| [y, x];
                Div div |x, y, z| [1.0 / y, -z / y];
            }

            #[diagnostic::do_not_recommend]
            impl Unary<op::Neg, $V> for $V {
                #[inline]
                fn unary(this: Dual<Self>) -> Dual<Self> {
                    lanewise(-this.value, [&this], &curvatures::neg, || [-Self::ONE])
                }
            }

            #[diagnostic::do_not_recommend]
            impl Unary<op::Neg, $V> for &$V {
                #[inline]
                fn unary(this: Dual<Self>) -> Dual<$V> {
                    <$V as Unary<op::Neg, $V>>::unary(this.copied())
                }
            }

            /// 1 where the mask is set, and 0 elsewhere.
            fn step(mask: $V) -> $V {
                mask & $V::ONE
            }

            fn sign(x: $V) -> $V {
                step(x.simd_gt(0.0)) - step(x.simd_lt(0.0))
            }

            /// The shares of `x` and `y` in `z`, which is one of them: half each at a tie.
            fn shares(x: $V, y: $V, z: $V) -> [$V; 2] {
                let weight = x.simd_eq(y).select($V::HALF, $V::ONE);
                [x.simd_eq(z) & weight, y.simd_eq(z) & weight]
            }

            /// All goes to the one that `z` is, which on a bound is `x`. Crossed bounds give `low`.
            fn clamped(x: $V, low: $V, high: $V, z: $V) -> [$V; 3] {
                let is_bound = x.simd_ne(z) & !z.is_nan();
                let is_high = high.simd_eq(z) & (x.simd_gt(high) | low.simd_ne(z));
                [step(!is_bound), step(is_bound & !is_high), step(is_bound & is_high)]
            }

            fn power_slopes(x: $V, y: $V, z: $V) -> [$V; 2] {
                [y.scale(x.powf_simd(y - 1.0)), z.scale(x.ln())]
            }

            lanewise_rules!(LaneRules for $V, $F, |x, z, k| {
                mul_add(y, addend) => [y, x, k(1.0)];
                mul_sub(y, addend) => [y, x, k(-1.0)];
                mul_neg_add(y, addend) => [-y, -x, k(1.0)];
                mul_neg_sub(y, addend) => [-y, -x, k(-1.0)];
                midpoint(y) => [k(0.5), k(0.5)];
                // The results of these two may be estimates, of 12 bits.
                recip() => [-1.0 / x / x];
                recip_sqrt() => [k(-0.5) / x.sqrt().abs() / x.abs()];
                to_degrees() => [k(180.0 / PI)];
                to_radians() => [k(PI / 180.0)];
                fract() => [k(1.0)];
                rem_euclid(y) => [k(1.0), -((x - z) / y).round()];
                abs() => [sign(x)];
                copysign(y) => [sign(x) * sign(z), k(0.0)];
                flipsign(y) => [k(1.0).flipsign(y), k(0.0)];
                max(y) => shares(x, y, z);
                min(y) => shares(x, y, z);
                fast_max(y) => shares(x, y, z);
                fast_min(y) => shares(x, y, z);
                clamp(low, high) => clamped(x, low, high, z);
                fast_clamp(low, high) => clamped(x, low, high, z);
                sqrt() => [k(0.5) / z.abs()];
                cbrt() => [k(1.0 / 3.0) / (z * z)];
                powf_simd(y) => power_slopes(x, y, z);
                exp() => [z];
                exp2() => [z * k(LN_2)];
                exp_m1() => [x.exp()];
                ln() => [1.0 / x];
                ln_1p() => [1.0 / (1.0 + x)];
                log2() => [k(1.0 / LN_2) / x];
                log10() => [k(1.0 / LN_10) / x];
                sin() => [x.cos()];
                cos() => [-x.sin()];
                tan() => [1.0 + z * z];
                asin() => [1.0 / ((1.0 - x) * (1.0 + x)).sqrt()];
                acos() => [-1.0 / ((1.0 - x) * (1.0 + x)).sqrt()];
                atan() => [1.0 / (1.0 + x * x)];
                atan2(y) => {
                    // Scaled, so that the squares cannot overflow.
                    let size = x.abs().max(y.abs());
                    let (x, y) = (x / size, y / size);
                    [y, -x].map(|side| size.simd_ne(<$F>::INFINITY) & (side / (x * x + y * y) / size))
                };
                sinh() => [x.cosh()];
                cosh() => [x.sinh()];
                tanh() => {
                    let decay = (-2.0 * x.abs()).exp();
                    [4.0 * decay / ((1.0 + decay) * (1.0 + decay))]
                };
            });

            modelled! {
                impl[] ModelledRules, for $V {
                    fn from_array(lanes: [$F; $N]) -> Self = lanes;
                    fn splat(lane: $F) -> Self = [lane; $N];
                    fn to_array(this: Self) -> [$F; $N] = this;
                    fn reduce_add(this: Self) -> $F = this.into_iter().fold(Real::zero(), Real::add);
                    fn reduce_mul(this: Self) -> $F = this.into_iter().fold(Real::one(), Real::mul);
                    fn reduce_max(this: Self) -> $F = ByValue(|_, greatest| Real::greatest(greatest, &this));
                    fn reduce_min(this: Self) -> $F = ByValue(|_, least| Real::least(least, &this));

                    fn floor(this: Self) -> Self;
                    fn ceil(this: Self) -> Self;
                    fn round(this: Self) -> Self;
                    fn trunc(this: Self) -> Self;
                    fn signum(this: Self) -> Self;
                    fn is_nan(this: Self) -> Self;
                    fn is_finite(this: Self) -> Self;
                    fn is_sign_negative(this: Self) -> Self;
                    fn is_sign_positive(this: Self) -> Self;
                    fn any(this: Self) -> bool;
                    fn all(this: Self) -> bool;
                    fn none(this: Self) -> bool;
                }
            }

            modelled_conversions! {
                [] |lanes: [$F; $N]| -> $V = lanes;
                [] |lanes: $V| -> [$F; $N] = lanes;
                [] |lane: $F| -> $V = [lane; $N];
                [] |lanes: &[$F]| -> $V = from_fn::<_, $N, _>(|i| lanes.get(i));
            }

            #[rules(Sized)]
            impl OtherRules for $V {
                fn new(lanes: Dual<[$F; $N]>) -> Dual<Self> {
                    Self::autodiff_path_derivative_of_from_array(lanes)
                }

                fn as_array(this: Dual<&Self>) -> Dual<&[$F; $N]> {
                    this.place().field(0).lend(this.value.as_array())
                }

                fn as_mut_array(this: Dual<&mut Self>) -> Dual<&mut [$F; $N]> {
                    this.place().field(0).lend(this.value.as_mut_array())
                }

                fn sin_cos(this: Dual<Self>) -> Dual<(Self, Self)> {
                    let (sin, cos) = this.value.sin_cos();
                    join_pair(lanewise(sin, [&this], &curvatures::sin, || [cos]), lanewise(cos, [&this], &curvatures::cos, || [-sin]))
                }

                #[allow(deprecated, reason = "users still call it")]
                fn powf(this: Dual<Self>, exponent: Dual<$F>) -> Dual<Self> {
                    let (z, y): (_, Dual<Self>) = (this.value.powf(exponent.value), Operand::spread(exponent));
                    lanewise(z, [&this, &y], &curvatures::powf, || power_slopes(this.value, y.value, z))
                }
            }

            masks!(MaskRules for $V: simd_eq simd_ne simd_lt simd_le simd_gt simd_ge);
        })*
    };
}

/// Comparisons make constant masks, which choose between lanes.
macro_rules! masks {
    ($Rules:ident for $V:ident: $($comparison:ident)*) => {
        #[rules(Sized)]
        impl $Rules for $V {
            $(fn $comparison<Rhs: Operand<Self>>(this: Dual<Self>, rhs: Dual<Rhs>) -> Dual<Self> {
                Dual::constant(this.value.$comparison(Rhs::spread(rhs).value))
            })*

            fn select(this: Dual<Self>, if_set: Dual<Self>, if_clear: Dual<Self>) -> Dual<Self> {
                choose(this.value.select(if_set.value, if_clear.value), this, &if_set, &if_clear)
            }

            fn blend(this: Dual<Self>, if_set: Dual<Self>, if_clear: Dual<Self>) -> Dual<Self> {
                choose(this.value.select(if_set.value, if_clear.value), this, &if_set, &if_clear)
            }

            fn bitselect(this: Dual<Self>, if_set: Dual<Self>, if_clear: Dual<Self>) -> Dual<Self> {
                choose(this.value.bitselect(if_set.value, if_clear.value), this, &if_set, &if_clear)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Binary<op::BitAnd, $V, $V> for $V {
            #[inline]
            fn binary(this: Dual<Self>, rhs: Dual<Self>) -> Dual<Self> {
                let value = this.value.bitand(rhs.value);
                let (mask, lanes) = if this.shadow.is_zero() { (this, rhs) } else { (rhs, this) };
                choose(value, mask, &lanes, &Dual::constant(Self::ZERO))
            }
        }

        masks!(@constant $V: BitOr bitor, BitXor bitxor);

        #[diagnostic::do_not_recommend]
        impl Unary<op::Not, $V> for $V {
            #[inline]
            fn unary(this: Dual<Self>) -> Dual<Self> {
                if this.shadow.is_zero() { Dual::constant(!this.value) } else { into_bits() }
            }
        }
    };
    (@constant $V:ident: $($Op:ident $name:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Binary<op::$Op, $V, $V> for $V {
            #[inline]
            fn binary(this: Dual<Self>, rhs: Dual<Self>) -> Dual<Self> {
                let is_constant = this.shadow.is_zero() && rhs.shadow.is_zero();
                if is_constant { Dual::constant(this.value.$name(rhs.value)) } else { into_bits() }
            }
        }
    )*};
}

vectors!(f32x4: [f32; 4], f32x8: [f32; 8], f32x16: [f32; 16], f64x2: [f64; 2], f64x4: [f64; 4], f64x8: [f64; 8]);
