//! The methods of `f32` and `f64`.

use crate::Scalar;
use crate::real::{Curvature, curvatures, partials};
use crate::resolve::gate::inherent::Bare;
use crate::shadow::tag::{Tag, downcast, is_float, same_type};
use crate::shadow::{Dual, Shadow};
use crate::step::{Form, Invocation, Pair, Primitive, Real, Role, Slots, Way, complete};
use autodiff_macros::rules;
use std::cmp::Ordering;
use std::num::FpCategory;

/// `value`, computed from `operands`, with the shadow that its `partials` give. `order` is an integer parameter, if
/// its `curvature` needs one.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn primitive<F: Scalar, const N: usize>(
    value: F,
    operands: [Dual<F>; N],
    order: i32,
    partials: impl FnOnce([f64; N], f64) -> [f64; N],
    curvature: &'static Curvature,
) -> Dual<F> {
    complete(Primitive { order, ..function(value, operands, partials, curvature) })
}

/// The [`Form`] of a function of floats.
pub enum Function {}

impl Form for Function {
    const SLOPES: Option<[f64; 2]> = None;
    type Operands = (Real, (Real, (Real, Slots)));
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn function<F, const N: usize, Partials: FnOnce([f64; N], f64) -> [f64; N]>(
    value: F,
    operands: [Dual<F>; N],
    partials: Partials,
    curvature: &'static Curvature,
) -> Primitive<F, N, Partials, Function> {
    Primitive { value, operands, order: 0, partials, curvature, _form: Tag }
}

/// The sine and cosine of `x`, which are given.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn sine_and_cosine<F: Scalar>(x: Dual<F>, (sin, cos): (F, F)) -> impl Invocation<Out = (F, F)> {
    let sine = function(sin, [Dual { ..x }], move |_, _| [cos.widen()], &curvatures::sin);
    Pair(sine, function(cos, [x], move |_, _| [-sin.widen()], &curvatures::cos))
}

/// `x as T`. Between floats the slope is 1, and a cast to or from an integer is a constant.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn cast<A, B>(operand: Dual<A>, cast: impl FnOnce(A) -> B) -> Dual<B> {
    Dual { shadow: cast_shadow(&operand.shadow), value: cast(operand.value) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn cast_shadow<A, B>(operand: &Shadow<A>) -> Shadow<B> {
    match (is_float::<A>(), is_float::<B>()) {
        (true, true) if crate::tape::is_recording() => Shadow::from_slot(operand.slot()),
        (true, true) => Shadow::from_tangent(operand.tangent()),
        (true, false) => Shadow::zero(),
        (false, _) => {
            let lost = "a derivative cannot follow this cast; wrap the value in `without_derivative(..)`";
            assert!(operand.is_zero(), "{lost}");
            Shadow::zero()
        }
    }
}

/// Evaluates an expression in the precision of `F`, with each named `F` as that concrete type.
macro_rules! in_precision {
    ($F:ty, |$($name:ident),*| $body:expr) => {
        if same_type::<$F, f32>() {
            $(let $name: f32 = downcast(&$name).expect("is an f32");)*
            $body
        } else {
            $(let $name: f64 = downcast(&$name).expect("is an f64");)*
            $body
        }
    };
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn powi<F: Scalar>(this: Dual<F>, n: i32) -> impl Invocation<Out = F> {
    let x = this.value;
    let value = in_precision!(F, |x| F::narrow(x.powi(n).widen()));
    let partials = move |[x]: [f64; 1], z| [partials::powi(x, n, z)];
    Primitive { order: n, ..function(value, [this], partials, &curvatures::powi) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
fn sin_cos<F: Scalar>(this: Dual<F>) -> impl Invocation<Out = (F, F)> {
    let x = this.value;
    let pair = in_precision!(F, |x| {
        let (sin, cos) = x.sin_cos();
        (F::narrow(sin.widen()), F::narrow(cos.widen()))
    });
    sine_and_cosine(this, pair)
}

impl Way<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn powi<const VARYING: u64, F: Scalar>(self, this: Dual<F>, n: Dual<i32>, role: Role) -> Dual<F> {
        powi(this, n.value).invoke_in::<VARYING>(self, role)
    }
}

/// A float that an operation would strip of its derivative.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow a varying value into its bit pattern",
    label = "its derivative would be lost",
    note = "use float methods such as `abs` and `copysign`, or wrap the value in `without_derivative(..)`"
)]
pub trait ToBits<Never> {}

macro_rules! float_rules {
    (
        real { $($real:ident($($operand:ident),*))* }
        discrete { $($discrete:ident -> $result:ty,)* }
        refused { $($refused:ident -> $bits:ty,)* }
    ) => {
        $(
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(deprecated, reason = "`abs_sub` is still stable")]
            fn $real<F: Scalar>(this: Dual<F>, $($operand: Dual<F>),*) -> impl Invocation<Out = F> {
                let value = {
                    let (x, $($operand),*) = (this.value, $($operand.value),*);
                    in_precision!(F, |x $(, $operand)*| F::narrow(x.$real($($operand),*).widen()))
                };
                function(value, [this, $($operand),*], partials::$real, &curvatures::$real)
            }

            impl Way<'_> {
                #[cfg_attr(not(debug_assertions), inline(always))]
                #[track_caller]
                pub fn $real<const VARYING: u64, F: Scalar>(self, this: Dual<F>, $($operand: Dual<F>,)* role: Role) -> Dual<F> {
                    $real(this, $($operand),*).invoke_in::<VARYING>(self, role)
                }
            }
        )*

        #[rules(Sized)]
        impl<F: Scalar> BareRules<F> for Bare<F> {
            $(fn $real(this: Dual<Self, Shadow<F>>, $($operand: Dual<F>),*) -> impl Invocation<Out = F> {
                $real(Dual { value: this.value.0, shadow: this.shadow }, $($operand),*)
            })*

            fn powi(this: Dual<Self, Shadow<F>>, n: Dual<i32>) -> impl Invocation<Out = F> {
                powi(Dual { value: this.value.0, shadow: this.shadow }, n.value)
            }

            fn sin_cos(this: Dual<Self, Shadow<F>>) -> impl Invocation<Out = (F, F)> {
                sin_cos(Dual { value: this.value.0, shadow: this.shadow })
            }
        }

        #[rules(Scalar)]
        impl<F: Scalar> FloatRules for F {
            $(fn $real(this: Dual<Self>, $($operand: Dual<Self>),*) -> impl Invocation<Out = Self> {
                $real(this, $($operand),*)
            })*

            $(fn $discrete(this: Dual<Self>) -> Dual<$result> {
                let x = this.value;
                Dual::constant(in_precision!(F, |x| x.$discrete()))
            })*

            $(fn $refused<Never>(_this: Dual<Self>) -> Dual<$bits>
            where
                Self: ToBits<Never>,
            {
                unreachable!("nothing implements `ToBits`")
            })*

            fn powi(this: Dual<Self>, n: Dual<i32>) -> impl Invocation<Out = Self> {
                powi(this, n.value)
            }

            fn sin_cos(this: Dual<Self>) -> impl Invocation<Out = (Self, Self)> {
                sin_cos(this)
            }

            fn total_cmp(this: Dual<&Self>, other: Dual<&Self>) -> Dual<Ordering> {
                let (x, y) = (*this.value, *other.value);
                Dual::constant(in_precision!(F, |x, y| x.total_cmp(&y)))
            }
        }
    };
}

float_rules! {
    real {
        abs() abs_sub(other) acos() acosh() asin() asinh() atan() atan2(other) atanh() cbrt() ceil()
        clamp(low, high) copysign(sign) cos() cosh() div_euclid(other) exp() exp2() exp_m1() floor() fract()
        hypot(other) ln() ln_1p() log(base) log10() log2() max(other) midpoint(other) min(other)
        mul_add(factor, addend) next_down() next_up() powf(exponent) recip() rem_euclid(other) round()
        round_ties_even() signum() sin() sinh() sqrt() tan() tanh() to_degrees() to_radians() trunc()
    }
    discrete {
        classify -> FpCategory,
        is_finite -> bool,
        is_infinite -> bool,
        is_nan -> bool,
        is_normal -> bool,
        is_sign_negative -> bool,
        is_sign_positive -> bool,
        is_subnormal -> bool,
    }
    refused {
        to_bits -> Never,
        to_be_bytes -> Never,
        to_le_bytes -> Never,
        to_ne_bytes -> Never,
    }
}
