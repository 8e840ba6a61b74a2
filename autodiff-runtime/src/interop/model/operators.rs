//! A type has the derivative of every operator that its model has too.

use super::{Lift, Reals, Results, attach, lift};
use crate::Differentiable;
use crate::interop::perform::{Perform, PerformOn};
use crate::rules::operators::op;
use crate::shadow::Dual;
use std::ops::Neg;

/// `A ∘ B`.
pub trait Operation<A, B, Out> {
    #[track_caller]
    fn operate(a: Dual<A>, b: Dual<B>) -> Dual<Out>;
}

impl<Op, A: Lift, B: Lift, Out: Differentiable> Operation<A, B, Out> for Op
where
    Op: Perform<A, B, Output = Out> + Formula<A::Model, B::Model>,
{
    #[inline]
    fn operate(a: Dual<A>, b: Dual<B>) -> Dual<Out> {
        let model = Op::evaluate(lift(&a), lift(&b));
        attach(Op::perform(a.value, b.value), model)
    }
}

/// `A ∘= B`.
pub trait OperationOn<A, B> {
    #[track_caller]
    fn operate_on(a: Dual<&mut A>, b: Dual<B>);
}

impl<Op, A: Lift + Differentiable + Copy, B: Lift> OperationOn<A, B> for Op
where
    Op: PerformOn<A, B> + Formula<A::Model, B::Model>,
{
    #[inline]
    fn operate_on(a: Dual<&mut A>, b: Dual<B>) {
        let model = Op::evaluate(A::lift(a.value, a.place()), lift(&b));
        Op::perform_on(a.value, b.value);
        a.place().store(attach(*a.value, model).shadow);
    }
}

/// `-A`.
pub trait Negation<A, Out> {
    fn negate(a: Dual<A>) -> Dual<Out>;
}

impl<A: Neg<Output = Out> + Lift<Model: Neg<Output: Reals>>, Out: Differentiable> Negation<A, Out>
    for op::Neg
{
    #[inline]
    fn negate(a: Dual<A>) -> Dual<Out> {
        let model = -lift(&a);
        attach(-a.value, model)
    }
}

/// An operator of two models.
pub trait Formula<A, B> {
    type Result: Results;
    fn evaluate(a: A, b: B) -> Self::Result;
}

impl<Op: Perform<A, B, Output: Results>, A, B> Formula<A, B> for Op {
    type Result = Op::Output;
    #[inline]
    fn evaluate(a: A, b: B) -> Op::Output {
        Op::perform(a, b)
    }
}

/// The operators of a type and of references to it, on the left of anything and on the right of a float.
macro_rules! modelled_operators {
    ([$($generics:tt)*] $Type:ty) => {
        const _: () = {
            use $crate::interop::model::operators::{Negation, Operation, OperationOn};
            use $crate::interop::model::{Lift, lift_references, modelled_operators};
            use $crate::rules::operators::{Assigning, Binary, Unary, op};
            use $crate::shadow::Dual;

            lift_references!([$($generics)*] $Type;);
            modelled_operators!(@operand [$($generics)*] $Type);
            modelled_operators!(@operand [$($generics)*] &'a $Type);

            #[diagnostic::do_not_recommend]
            impl<Op: OperationOn<Self, Rhs>, Rhs: Lift, $($generics)*> Assigning<Op, Rhs> for $Type {
                #[inline]
                fn assigning(this: Dual<&mut Self>, rhs: Dual<Rhs>) -> Dual<()> {
                    Dual::constant(Op::operate_on(this, rhs))
                }
            }
        };
    };
    (@operand [$($generics:tt)*] $Operand:ty) => {
        modelled_operators!(@binary [Rhs: Lift, $($generics)*] $Operand, Rhs);
        modelled_operators!(@binary [Left: $crate::Scalar, $($generics)*] Left, $Operand);
        modelled_operators!(@binary [$($generics)*] &f32, $Operand);
        modelled_operators!(@binary [$($generics)*] &f64, $Operand);

        #[diagnostic::do_not_recommend]
        impl<'a, Out, $($generics)*> Unary<op::Neg, Out> for $Operand
        where
            op::Neg: Negation<Self, Out>,
        {
            #[inline]
            fn unary(this: Dual<Self>) -> Dual<Out> {
                op::Neg::negate(this)
            }
        }
    };
    (@binary [$($generics:tt)*] $Left:ty, $Right:ty) => {
        #[diagnostic::do_not_recommend]
        impl<'a, Op: Operation<Self, $Right, Out>, Out, $($generics)*> Binary<Op, $Right, Out> for $Left {
            #[inline]
            fn binary(this: Dual<Self>, rhs: Dual<$Right>) -> Dual<Out> {
                Op::operate(this, rhs)
            }
        }
    };
}
pub(crate) use modelled_operators;
