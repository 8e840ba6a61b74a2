//! The operators of arrays, and the macros that give them to a crate's types.

use super::{Bending, Floats, Operand, Sparsely, Step, borrowed};
use crate::interop::perform::{Arithmetic, Perform, PerformOn};
use crate::shadow::Dual;

#[inline]
fn operand<Op: Arithmetic, T: Floats>(dual: &Dual<T>) -> Operand {
    if Op::CONSTANT_SLOPES.is_some() { Operand::without_floats(dual) } else { Operand::of(dual) }
}

#[inline]
fn arithmetic<Op: Arithmetic, T: ?Sized + Floats>(operands: [Operand; 2], result: &T) -> Sparsely<2> {
    match Op::CONSTANT_SLOPES {
        Some(slopes) => Step::combination(operands, slopes, result),
        None => Step::entrywise(operands, result, Op::partials, Bending::Tabled(Op::CURVATURE)),
    }
}

/// `a ∘ b`, entry by entry.
#[inline(never)]
#[track_caller]
pub fn operate<Op, A: Floats, B: Floats, Out: Floats>(a: Dual<A>, b: Dual<B>) -> Dual<Out>
where
    Op: Arithmetic + Perform<A, B, Output = Out>,
{
    let operands = [operand::<Op, A>(&a), operand::<Op, B>(&b)];
    let value = Op::perform(a.value.into_writable(), b.value.into_writable());
    arithmetic::<Op, Out>(operands, &value).finish(value)
}

/// `a ∘= b`, entry by entry.
#[inline(never)]
#[track_caller]
pub fn operate_on<Op, A: ?Sized + Floats, B: Floats>(a: Dual<&mut A>, b: Dual<B>) -> Dual<()>
where
    Op: Arithmetic + PerformOn<A, B>,
{
    let operands = [operand::<Op, _>(&borrowed(&a)), operand::<Op, B>(&b)];
    Op::perform_on(a.value, b.value);
    arithmetic::<Op, A>(operands, a.value).finish_in(a)
}

/// `-a`.
pub fn negate<A: Floats + std::ops::Neg<Output: Floats>>(a: Dual<A>) -> Dual<A::Output> {
    let operand = Operand::without_floats(&a);
    let value = -a.value.into_writable();
    Step::combination([operand], [-1.0], &value).finish(value)
}

/// Each line is the rule of an operator. It has the generics that `for` gives every line, and then its own.
macro_rules! array_operators {
    (for $shared:tt $($kind:ident $own:tt $($Type:ty),+ $(=> $rule:expr)?;)*) => {$(
        $crate::interop::bulk::array_operators!(@$kind $shared $own $($Type),+ $(=> $rule)?);
    )*};
    (@binary [$($shared:tt)*] [$($own:tt)*] $Op:ty, $Left:ty, $Right:ty => $rule:expr) => {
        #[diagnostic::do_not_recommend]
        impl<'a, Out: $crate::interop::bulk::Floats, $($shared)*, $($own)*> $crate::rules::operators::Binary<$Op, $Right, Out> for $Left
        where
            $Op: $crate::interop::perform::Perform<Self, $Right, Output = Out>,
        {
            #[inline]
            fn binary(this: Dual<Self>, rhs: Dual<$Right>) -> Dual<Out> {
                $rule(this, rhs)
            }
        }
    };
    (@assigning [$($shared:tt)*] [$($own:tt)*] $Op:ty, $Left:ty, $Right:ty => $rule:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($shared)*, $($own)*> $crate::rules::operators::Assigning<$Op, $Right> for $Left
        where
            $Op: $crate::interop::perform::PerformOn<Self, $Right>,
        {
            #[inline]
            fn assigning(this: Dual<&mut Self>, rhs: Dual<$Right>) -> Dual<()> {
                $rule(this, rhs)
            }
        }
    };
    (@negation [$($shared:tt)*] [$($own:tt)*] $Array:ty) => {
        #[diagnostic::do_not_recommend]
        impl<'a, Out: $crate::interop::bulk::Floats, $($shared)*, $($own)*>
            $crate::rules::operators::Unary<$crate::rules::operators::op::Neg, Out> for $Array
        where
            Self: std::ops::Neg<Output = Out>,
        {
            #[inline]
            fn unary(this: Dual<Self>) -> Dual<Out> {
                $crate::interop::bulk::negate(this)
            }
        }
    };
}
pub(crate) use array_operators;
