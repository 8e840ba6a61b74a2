//! Operators. A marked impl of one of std's operator traits implements a trait from here.

use crate::Scalar;
use crate::real::{curvatures, partials};
use crate::shadow::Dual;
use crate::shadow::place::Access;
use crate::shadow::tag::Tag;
use crate::step::{Form, InPlace, Invocation, Kind, Primitive, Real, Referent, Role, Slots, Way, complete};
use std::marker::PhantomData;
use std::time::Duration;

/// The operators, as types.
pub mod op {
    macro_rules! operators {
        ($($name:ident)*) => { $(pub enum $name {})* };
    }
    operators!(Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not);
}

/// `self ∘ rhs`. `Marker` is `()`, except in a `#[derivative]`, where it satisfies the orphan rule.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "this operator has no derivative for `{Self}`",
    label = "not `#[differentiable]`",
    note = "mark its impl `#[differentiable]`, give it a `#[derivative(of = ..)]`, or wrap the operands in \
            `without_derivative(..)`"
)]
pub trait Binary<Op, Rhs, Out, Marker = ()>: Sized {
    fn binary(this: Dual<Self>, rhs: Dual<Rhs>) -> impl Invocation<Out = Out>;
}

/// `self ∘= rhs`.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "this assigning operator has no derivative for `{Self}`",
    label = "not `#[differentiable]`",
    note = "mark its impl `#[differentiable]`, give it a `#[derivative(of = ..)]`, or wrap the operands in \
            `without_derivative(..)`"
)]
pub trait Assigning<Op, Rhs, Marker = ()> {
    fn assigning(this: Dual<&mut Self>, rhs: Dual<Rhs>) -> impl Invocation<Out = ()>;
}

/// `∘self`.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "this operator has no derivative for `{Self}`",
    label = "not `#[differentiable]`",
    note = "mark its impl `#[differentiable]`, give it a `#[derivative(of = ..)]`, or wrap the operand in \
            `without_derivative(..)`"
)]
pub trait Unary<Op, Out, Marker = ()>: Sized {
    fn unary(this: Dual<Self>) -> impl Invocation<Out = Out>;
}

/// Operands, for which the rule with this `Marker` has been found.
pub struct Ruled<Op, Operands, Out, Marker>(Operands, Tag<(Op, Out, Marker)>);

// Each takes the tags of its operands and result. Code that never runs ties those by the operation as written, which
// makes rustc infer the types of literals and results exactly as it does in the original function.

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn binary<Op, A: Binary<Op, B, Out, Marker>, B, Out, Marker>(
    a: Dual<A>,
    b: Dual<B>,
    _: Tag<(A, B)>,
    _: Tag<Out>,
) -> Ruled<Op, (Dual<A>, Dual<B>), Out, Marker> {
    Ruled((a, b), Tag)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn assigning<Op, A: Assigning<Op, B, Marker>, B, Marker>(
    a: Dual<&mut A>,
    b: Dual<B>,
    _: Tag<(A, B)>,
    _: Tag<()>,
) -> Ruled<Op, Update<'_, A, B>, (), Marker> {
    Ruled(Update(a, b), Tag)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unary<Op, A: Unary<Op, Out, Marker>, Out, Marker>(
    a: Dual<A>,
    _: Tag<(A,)>,
    _: Tag<Out>,
) -> Ruled<Op, Dual<A>, Out, Marker> {
    Ruled(a, Tag)
}

/// The call of that rule.
///
/// rustc checks the bounds of an opaque result wherever its type is named, and would report a missing rule as often.
/// So this bound is on the marker, which is then unknown.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn ruled<Op, Operands, Out, Marker: Applies<Op, Operands, Out>>(
    Ruled(operands, _): Ruled<Op, Operands, Out, Marker>,
) -> impl Invocation<Out = Out> {
    Marker::apply(operands)
}

/// The operands of an assigning operator.
pub struct Update<'a, A, B>(Dual<&'a mut A>, Dual<B>);

/// The marker of a rule for these operands.
pub trait Applies<Op, Operands, Out> {
    #[track_caller]
    fn apply(operands: Operands) -> impl Invocation<Out = Out>;
}

impl<Op, A: Binary<Op, B, Out, Marker>, B, Out, Marker> Applies<Op, (Dual<A>, Dual<B>), Out> for Marker {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply((a, b): (Dual<A>, Dual<B>)) -> impl Invocation<Out = Out> {
        A::binary(a, b)
    }
}

impl<'a, Op, A: Assigning<Op, B, Marker>, B, Marker> Applies<Op, Update<'a, A, B>, ()> for Marker {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(Update(a, b): Update<'a, A, B>) -> impl Invocation<Out = ()> {
        A::assigning(a, b)
    }
}

impl<Op, A: Unary<Op, Out, Marker>, Out, Marker> Applies<Op, Dual<A>, Out> for Marker {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(a: Dual<A>) -> impl Invocation<Out = Out> {
        A::unary(a)
    }
}

/// A binary operator of floats, in a rule.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn real<Op, F: Binary<Op, F, F>>(a: Dual<F>, b: Dual<F>) -> Dual<F> {
    complete(F::binary(a, b))
}

/// An assigning operator on operands that the macro has proved to be floats, which is quicker to compile.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn real_assigning<Op, F: Assigning<Op, F>>(a: Dual<&mut F>, b: Dual<F>) -> impl Invocation<Out = ()> {
    F::assigning(a, b)
}

impl<T: Copy> Dual<&T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn copied(self) -> Dual<T> {
        Dual { value: *self.value, shadow: self.place().load() }
    }
}

impl<T> Dual<&mut T> {
    /// `*self = new`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn set(&mut self, new: Dual<T>) {
        self.place().store(new.shadow);
        *self.value = new.value;
    }
}

/// The [`Form`] of the operator `Op`, on floats of these kinds.
pub struct Arithmetic<Op, Left, Right>(PhantomData<(Op, Left, Right)>);

impl<F: Copy> Dual<&F> {
    /// A float that an operator is about to use.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn peeked(self) -> Dual<F> {
        Dual { value: *self.value, shadow: self.place().with_access(Access::Peek).load() }
    }
}

macro_rules! float_operators {
    ($($Op:ident $name:ident $symbol:tt $slopes:expr;)*) => {$(
        impl<Left: Kind, Right: Kind> Form for Arithmetic<op::$Op, Left, Right> {
            const SLOPES: Option<[f64; 2]> = $slopes;
            type Operands = (Left, (Right, Slots));
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name<F: Scalar, Left: Kind, Right: Kind>(a: Dual<F>, b: Dual<F>) -> impl Invocation<Out = F, Outcome = Real> {
            let (value, form) = (a.value $symbol b.value, Tag::<Arithmetic<op::$Op, Left, Right>>);
            Primitive { value, operands: [a, b], order: 0, partials: partials::$name, curvature: &curvatures::$name, _form: form }
        }

        impl Way<'_> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            #[allow(clippy::should_implement_trait, reason = "the way is not an operand")]
            pub fn $name<const VARYING: u64, F: Scalar>(self, a: Dual<F>, b: Dual<F>, role: Role) -> Dual<F> {
                $name::<F, Real, Real>(a, b).invoke_in::<VARYING>(self, role)
            }
        }

        float_operators!(@binary $Op [F: Scalar] F, F => F, |a, b| $name::<F, Real, Real>(a, b));
        float_operators!(@assigning $Op [F: Scalar] F, F, |a, b| $name::<F, Real, Real>(a, b));
        float_operators!(@references $Op $name f32);
        float_operators!(@references $Op $name f64);
    )*};
    (@references $Op:ident $name:ident $F:ty) => {
        float_operators!(@binary $Op [] $F, &$F => $F, |a, b| $name::<$F, Real, Referent<$F>>(a, b.peeked()));
        float_operators!(@binary $Op [] &$F, $F => $F, |a, b| $name::<$F, Referent<$F>, Real>(a.peeked(), b));
        float_operators!(@binary $Op [] &$F, &$F => $F, |a, b| $name::<$F, Referent<$F>, Referent<$F>>(a.peeked(), b.peeked()));
        float_operators!(@assigning $Op [] $F, &$F, |a, b| $name::<$F, Real, Referent<$F>>(a, b.peeked()));
    };
    (@binary $Op:ident [$($generics:tt)*] $A:ty, $B:ty => $F:ty, |$a:ident, $b:ident| $operation:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Binary<op::$Op, $B, $F> for $A {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn binary($a: Dual<Self>, $b: Dual<$B>) -> impl Invocation<Out = $F> {
                $operation
            }
        }
    };
    (@assigning $Op:ident [$($generics:tt)*] $A:ty, $B:ty, |$a:ident, $b:ident| $operation:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Assigning<op::$Op, $B> for $A {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn assigning(this: Dual<&mut Self>, $b: Dual<$B>) -> impl Invocation<Out = ()> {
                InPlace { target: this, operation: |$a| $operation }
            }
        }
    };
}
float_operators! {
    Add add + Some([1.0, 1.0]);
    Sub sub - Some([1.0, -1.0]);
    Mul mul * None;
    Div div / None;
    Rem rem % None;
}

impl<Operand: Kind> Form for Arithmetic<op::Neg, Operand, ()> {
    const SLOPES: Option<[f64; 2]> = Some([-1.0, 0.0]);
    type Operands = (Operand, Slots);
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn neg<F: Scalar, Operand: Kind>(a: Dual<F>) -> impl Invocation<Out = F> {
    let (value, form) = (-a.value, Tag::<Arithmetic<op::Neg, Operand, ()>>);
    Primitive {
        value,
        operands: [a],
        order: 0,
        partials: partials::neg,
        curvature: &curvatures::neg,
        _form: form,
    }
}

impl Way<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn neg<const VARYING: u64, F: Scalar>(self, a: Dual<F>, role: Role) -> Dual<F> {
        neg::<F, Real>(a).invoke_in::<VARYING>(self, role)
    }
}

#[diagnostic::do_not_recommend]
impl<F: Scalar> Unary<op::Neg, F> for F {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unary(this: Dual<F>) -> impl Invocation<Out = F> {
        neg::<F, Real>(this)
    }
}

macro_rules! negated_references {
    ($($F:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Unary<op::Neg, $F> for &$F {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unary(this: Dual<Self>) -> impl Invocation<Out = $F> {
                neg::<$F, Referent<$F>>(this.peeked())
            }
        }
    )*};
}
negated_references!(f32 f64);

/// An integer that is a field of a varying value looks varying to the macro. Its operators run as written.
macro_rules! discrete_operators {
    ($($T:ty)*) => {$(
        discrete_operators!(@each $T: Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
            Mul mul MulAssign mul_assign, Div div DivAssign div_assign, Rem rem RemAssign rem_assign);
        discrete_operators!(@bits $T);
        discrete_operators!(@shift $T: Shl shl ShlAssign shl_assign, Shr shr ShrAssign shr_assign);
    )*};
    (@bits $T:ty) => {
        discrete_operators!(@each $T: BitAnd bitand BitAndAssign bitand_assign,
            BitOr bitor BitOrAssign bitor_assign, BitXor bitxor BitXorAssign bitxor_assign);
        discrete_operators!(@unary Not not $T: $T, &$T);
    };
    (@each $T:ty: $($Op:ident $name:ident $Assign:ident $assign:ident),*) => {$(
        discrete_operators!(@binary $Op $name $T: $T, $T; $T, &$T; &$T, $T; &$T, &$T);
        discrete_operators!(@assigning $Op $Assign $assign $T: $T, &$T);
    )*};
    (@shift $T:ty: $($Op:ident $name:ident $Assign:ident $assign:ident),*) => {$(
        discrete_operators!(@binary $Op $name $T: $T, u32; $T, i32; $T, u64; $T, usize);
        discrete_operators!(@assigning $Op $Assign $assign $T: u32, i32, u64, usize);
    )*};
    (@binary $Op:ident $name:ident $T:ty: $($A:ty, $B:ty);*) => {$(
        #[diagnostic::do_not_recommend]
        impl Binary<op::$Op, $B, $T> for $A {
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            fn binary(this: Dual<Self>, rhs: Dual<$B>) -> Dual<$T> {
                Dual::constant(std::ops::$Op::$name(this.value, rhs.value))
            }
        }
    )*};
    (@assigning $Op:ident $Assign:ident $assign:ident $T:ty: $($B:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Assigning<op::$Op, $B> for $T {
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            fn assigning(this: Dual<&mut Self>, rhs: Dual<$B>) -> Dual<()> {
                Dual::constant(std::ops::$Assign::$assign(this.value, rhs.value))
            }
        }
    )*};
    (@unary $Op:ident $name:ident $T:ty: $($A:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Unary<op::$Op, $T> for $A {
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            fn unary(this: Dual<Self>) -> Dual<$T> {
                Dual::constant(std::ops::$Op::$name(this.value))
            }
        }
    )*};
    (@signed $($T:ty)*) => { $(discrete_operators!(@unary Neg neg $T: $T, &$T);)* };
}
discrete_operators!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
discrete_operators!(@bits bool);
discrete_operators!(@binary Add add Duration: Duration, Duration);
discrete_operators!(@binary Sub sub Duration: Duration, Duration);
discrete_operators!(@binary Mul mul Duration: Duration, u32; u32, Duration);
discrete_operators!(@binary Div div Duration: Duration, u32);
discrete_operators!(@assigning Add AddAssign add_assign Duration: Duration);
discrete_operators!(@assigning Sub SubAssign sub_assign Duration: Duration);
discrete_operators!(@signed i8 i16 i32 i64 i128 isize);

/// Operators called as methods, as in `a.mul(b)` or `.fold(0.0, f64::add)`.
pub mod methods {
    use super::{Assigning, Binary, Dual, Unary, complete, op};
    use autodiff_macros::rules;

    macro_rules! operator_methods {
        ($($Op:ident $Rules:ident $name:ident $AssignRules:ident $assign:ident,)*) => {$(
            #[rules(Sized)]
            impl<A: Binary<op::$Op, B, Out, Marker>, B, Out, Marker> $Rules<B, Out, Marker> for A {
                fn $name(this: Dual<Self>, rhs: Dual<B>) -> Dual<Out> {
                    complete(A::binary(this, rhs))
                }
            }

            #[rules]
            impl<A: Assigning<op::$Op, B, Marker>, B, Marker> $AssignRules<B, Marker> for A {
                fn $assign(this: Dual<&mut Self>, rhs: Dual<B>) -> Dual<()> {
                    complete(A::assigning(this, rhs))
                }
            }
        )*};
    }
    operator_methods! {
        Add AddRules add AddAssignRules add_assign,
        Sub SubRules sub SubAssignRules sub_assign,
        Mul MulRules mul MulAssignRules mul_assign,
        Div DivRules div DivAssignRules div_assign,
        Rem RemRules rem RemAssignRules rem_assign,
    }

    #[rules(Sized)]
    impl<A: Unary<op::Neg, Out, Marker>, Out, Marker> NegRules<Out, Marker> for A {
        fn neg(this: Dual<Self>) -> Dual<Out> {
            complete(A::unary(this))
        }
    }
}
