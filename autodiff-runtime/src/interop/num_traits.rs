//! The conversions by which code over `num_traits::Float` goes to and from `f64` and `f32`.

use crate::Scalar;
use crate::resolve::call::{Function, Rule};
use crate::rules::by_type::cast_if;
use crate::rules::parts::split_option;
use crate::shadow::Dual;
use crate::shadow::project::key;
use crate::shadow::tag::{Callee, is_float};
use autodiff_macros::rules;
use num_traits::{AsPrimitive, FromPrimitive, NumCast, ToPrimitive};
use std::any::type_name;

#[cfg_attr(not(debug_assertions), inline(always))]
fn converted<A: Scalar, B: Scalar>(source: Dual<A>, convert: impl FnOnce(A) -> Option<B>) -> Dual<Option<B>> {
    cast_if(true, type_name::<B>(), source, convert)
}

/// The marker of the rule for `cast`.
pub enum Cast {}

impl<A: NumCast, B: NumCast> Rule<Cast, (A,), Option<B>> for Function<{ key("cast") }> {
    type Duals = (Dual<A>,);
    type Output = Option<B>;

    fn derivative(_: Option<Callee>, duals: Self::Duals) -> Dual<Option<B>> {
        <Self as Rule<Cast, _, _>>::call(Callee::of(&num_traits::cast::<A, B>), duals, |(x,)| {
            num_traits::cast(x)
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call(
        callee: Callee,
        (source,): Self::Duals,
        plain: impl FnOnce((A,)) -> Option<B>,
    ) -> Dual<Option<B>> {
        let is_known = is_float::<A>() && callee.id == Callee::of(&num_traits::cast::<A, B>).id;
        cast_if(is_known, callee.name, source, |x| plain((x,)))
    }
}

#[rules(Scalar)]
impl<F: Scalar + ToPrimitive> ToPrimitiveRules for F {
    fn to_f64(this: Dual<&Self>) -> Dual<Option<f64>> {
        converted(this.copied(), |x| x.to_f64())
    }

    fn to_f32(this: Dual<&Self>) -> Dual<Option<f32>> {
        converted(this.copied(), |x| x.to_f32())
    }
}

#[rules(Scalar)]
impl<F: Scalar + FromPrimitive> FromPrimitiveRules for F {
    fn from_f64(x: Dual<f64>) -> Dual<Option<Self>> {
        converted(x, F::from_f64)
    }

    fn from_f32(x: Dual<f32>) -> Dual<Option<Self>> {
        converted(x, F::from_f32)
    }
}

#[rules(Sized)]
impl<A: AsPrimitive<B>, B: Copy + 'static> AsPrimitiveRules<B> for A {
    fn as_(this: Dual<Self>) -> Dual<B> {
        let cast = cast_if(is_float::<A>(), type_name::<fn(A) -> B>(), this, |x| Some(x.as_()));
        split_option(cast).expect("it has just been wrapped")
    }
}
