//! The commonest operations of vectors, which are compiled. Each has its model for the runs that are not.

use crate::Scalar;
use crate::interop::maps::{Cross, Direction, Dot, Entrywise, Length, Needs, Negation, SquaredLength};
use crate::interop::maps::{if_moderate, leading_to, nothing};
use crate::interop::model::operators::{self, Operation, OperationOn};
use crate::interop::model::{Lift, lift_references, modelled};
use crate::interop::perform::{Perform, PerformOn};
use crate::rules::operators::{Assigning, Binary, Unary, op};
use crate::shadow::project::referent;
use crate::shadow::{Dual, Place};
use crate::step::Invocation;
use crate::step::block::{Block, blockwise, blockwise_in_place};
use autodiff_macros::rules;
use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec3A, Vec4};
use std::ops::Neg;

/// Gives a vector its operators, its products and its length.
macro_rules! compiled {
    ($V:ident: [$F:ty; $N:literal], $Rules:ident $(, $cross:ident)?) => {
        impl Block for $V {
            type Float = $F;
            const IS_STATIC: bool = true;
            const IS_CERTAIN: bool = true;
            const FLOATS: Option<u64> = <Self as crate::Differentiable>::__LAYOUT.floats();

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn shape() -> (usize, usize) {
                ($N, 1)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn adjacent(&self) -> Option<&[$F]> {
                Some(AsRef::<[$F; $N]>::as_ref(self))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn places(&self, place: Place<Self>) -> Place<[$F]> {
                place.field::<[$F; $N]>(0).unsize()
            }
        }
        leading_to!([] &$V => $V, true, |this, place| Some(*this), referent(place););
        lift_references!([] $V;);
        compiled!(@operand [] $V);
        compiled!(@operand ['a] &'a $V);

        #[diagnostic::do_not_recommend]
        impl<Op: Needs + PerformOn<Self, Rhs> + OperationOn<Self, Rhs>, Rhs: Lift + Block> Assigning<Op, Rhs> for $V {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn assigning(this: Dual<&mut Self>, rhs: Dual<Rhs>) -> impl Invocation<Out = ()> {
                let general = |this: Dual<&mut Self>, rhs| Dual::constant(Op::operate_on(this, rhs));
                blockwise_in_place::<Entrywise<Op>, _, _>((this, rhs), Op::perform_on, general)
            }
        }

        #[rules(Sized)]
        impl $Rules for $V {
            $(#[cfg_attr(not(debug_assertions), inline(always))]
            fn $cross(this: Dual<Self>, other: Dual<Self>) -> impl Invocation<Out = Self> {
                blockwise::<Cross, _, _, _>((this, other), Self::cross, |a, b| modelled!(@body cross(a, b) a.cross(b)))
            })?

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn dot(this: Dual<Self>, other: Dual<Self>) -> impl Invocation<Out = $F> {
                blockwise::<Dot, _, _, _>((this, other), Self::dot, |a, b| modelled!(@body dot(a, b) a.dot(b)))
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn length_squared(this: Dual<Self>) -> impl Invocation<Out = $F> {
                let general = |a: Dual<Self>, _| modelled!(@body length_squared(a) a.dot(a));
                blockwise::<SquaredLength, _, _, _>((this, nothing()), |a, _| a.length_squared(), general)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn length(this: Dual<Self>) -> impl Invocation<Out = $F> {
                let (length, general) = (this.value.length(), |a: Dual<Self>, _| modelled!(@body length(a) a.length()));
                blockwise::<Length, _, _, _>((this, if_moderate(length)), move |_, _| length, general)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn normalize(this: Dual<Self>) -> impl Invocation<Out = Self> {
                let (length, general) = (this.value.length(), |a: Dual<Self>, _| modelled!(@body normalize(a) a.normalize()));
                blockwise::<Direction, _, _, _>((this, if_moderate(length)), |a, _| a.normalize(), general)
            }
        }
    };
    (@operand [$($lifetime:lifetime)?] $Operand:ty) => {
        compiled!(@binary [$($lifetime,)? Rhs: Lift + Block,] $Operand, Rhs);
        compiled!(@binary [$($lifetime,)? Left: Scalar,] Left, $Operand);
        compiled!(@binary [$($lifetime,)?] &f32, $Operand);
        compiled!(@binary [$($lifetime,)?] &f64, $Operand);

        #[diagnostic::do_not_recommend]
        impl<$($lifetime,)? Out: Block> Unary<op::Neg, Out> for $Operand
        where
            Self: Neg<Output = Out>,
            op::Neg: operators::Negation<Self, Out>,
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unary(this: Dual<Self>) -> impl Invocation<Out = Out> {
                let general = |a, _| <op::Neg as operators::Negation<Self, Out>>::negate(a);
                blockwise::<Negation, _, _, _>((this, nothing()), |a, _| -a, general)
            }
        }
    };
    (@binary [$($generics:tt)*] $Left:ty, $Right:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)* Op, Out: Block> Binary<Op, $Right, Out> for $Left
        where
            Op: Needs + Perform<Self, $Right, Output = Out> + Operation<Self, $Right, Out>,
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn binary(this: Dual<Self>, rhs: Dual<$Right>) -> impl Invocation<Out = Out> {
                blockwise::<Entrywise<Op>, _, _, _>((this, rhs), Op::perform, Op::operate)
            }
        }
    };
}

compiled!(Vec2: [f32; 2], Vec2Rules);
compiled!(Vec3: [f32; 3], Vec3Rules, cross);
compiled!(Vec3A: [f32; 3], Vec3ARules, cross);
compiled!(Vec4: [f32; 4], Vec4Rules);
compiled!(DVec2: [f64; 2], DVec2Rules);
compiled!(DVec3: [f64; 3], DVec3Rules, cross);
compiled!(DVec4: [f64; 4], DVec4Rules);

pub mod methods {
    pub use super::{
        DVec2Rules as _, DVec3Rules as _, DVec4Rules as _, Vec2Rules as _, Vec3ARules as _, Vec3Rules as _,
        Vec4Rules as _,
    };
}
