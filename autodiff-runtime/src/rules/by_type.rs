//! Operators and conversions on a type that is only known by a trait which implies them.
//!
//! `T: Real` may give `T` a `+`, and `type Work: From<f64>` a conversion, without naming a bound that the
//! derivative could match with a rule. Floats are then told by their type once the code is instantiated, and other
//! types find their derivative in the link-time table.

use super::convert::{FromRule, IntoRule};
use super::float::{cast, cast_shadow};
use super::operators::{Assigning, Binary, Unary, op, real};
use super::parts::join_option;
use crate::Scalar;
use crate::resolve::call::no_derivative;
use crate::resolve::witness::link::ByLink;
use crate::shadow::project::{Structured, referent};
use crate::shadow::tag::{
    Callee, Primitive, Tag, downcast, downcast_mut, downcast_reference, is_float, same_type, upcast,
};
use crate::shadow::{Dual, Slot};
use crate::step::{Invocation, complete};
use std::marker::PhantomData;
use std::ops;

/// The value, if it is an `F` or a reference to one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn as_float<T, F: Primitive>(dual: &Dual<T>) -> Option<Dual<F>> {
    let slot = dual.slot();
    let direct = downcast(&dual.value).map(|value| Dual { value, shadow: slot.place().cast().load() });
    direct.or_else(|| {
        let value = downcast_reference(&dual.value)?;
        Some(Dual { value, shadow: referent(slot.place().cast::<&F>()).load() })
    })
}

/// The float, if `T` is its type.
#[cfg_attr(not(debug_assertions), inline(always))]
fn from_float<T, F: Primitive>(dual: Dual<F>) -> Dual<T> {
    let value = upcast(dual.value).expect("an operator of floats gives a float of the same width");
    Dual { value, shadow: Slot::new(dual.shadow).place().cast().load() }
}

/// An operator's own function, by which the table knows it.
pub trait Operation<Operands> {
    fn callee() -> Callee;
}

macro_rules! operations {
    ($($Op:ident $name:ident $Assign:ident $assign:ident,)*) => {$(
        impl<A: ops::$Op<B>, B> Operation<(A, B)> for op::$Op {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn callee() -> Callee {
                Callee::of(&A::$name)
            }
        }

        impl<A: ops::$Assign<B>, B> Operation<(op::$Op, A, B)> for op::$Op {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn callee() -> Callee {
                Callee::of(&A::$assign)
            }
        }
    )*};
}
operations! {
    Add add AddAssign add_assign,
    Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign,
    Div div DivAssign div_assign,
    Rem rem RemAssign rem_assign,
}

/// The plan of an operation that must have a rule. It takes its operands as one tuple, since a bound on the left
/// one would otherwise choose the type of the right.
pub struct Statically<Op>(PhantomData<Op>);

/// The plan of one that is resolved by the types that it turns out to have.
pub struct Dynamically<Op>(PhantomData<Op>);

impl<Op> Statically<Op> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn binary<A, B, Out, Marker>(
        self,
        (a, b): (Dual<A>, Dual<B>),
        _: impl FnOnce(A, B) -> Out,
    ) -> impl Invocation<Out = Out>
    where
        A: Binary<Op, B, Out, Marker>,
    {
        A::binary(a, b)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn assigning<A, B, Marker>(
        self,
        (a, b): (Dual<&mut A>, Dual<B>),
        _: impl FnOnce(&mut A, B),
    ) -> impl Invocation<Out = ()>
    where
        A: Assigning<Op, B, Marker>,
    {
        A::assigning(a, b)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn unary<A: Unary<Op, Out, Marker>, Out, Marker>(
        self,
        (a,): (Dual<A>,),
        _: impl FnOnce(A) -> Out,
    ) -> impl Invocation<Out = Out> {
        A::unary(a)
    }
}

/// Runs the statements for each type of float, which they name `$F`.
macro_rules! for_floats {
    (|$F:ident| $statements:block) => {
        for_floats!(|$F = f64| $statements);
        for_floats!(|$F = f32| $statements);
    };
    (|$F:ident = $float:ty| $statements:block) => {{
        type $F = $float;
        $statements
    }};
}

impl<Op> Dynamically<Op> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn binary<A, B, Out>(self, (a, b): (Dual<A>, Dual<B>), plain: impl FnOnce(A, B) -> Out) -> Dual<Out>
    where
        Op: Operation<(A, B)>,
        f32: Binary<Op, f32, f32>,
        f64: Binary<Op, f64, f64>,
    {
        for_floats!(|F| {
            if let (Some(a), Some(b)) = (as_float(&a), as_float(&b)) {
                return from_float(real::<Op, F>(a, b));
            }
        });
        ByLink.call(Op::callee(), (a, b), |(a, b): (A, B)| plain(a, b))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn assigning<A, B>(self, (a, b): (Dual<&mut A>, Dual<B>), plain: impl FnOnce(&mut A, B)) -> Dual<()>
    where
        Op: Operation<(Op, A, B)>,
        f32: Assigning<Op, f32>,
        f64: Assigning<Op, f64>,
    {
        for_floats!(|F| {
            let place = a.place().cast::<F>();
            if let (Some(a), Some(b)) = (downcast_mut(a.value), as_float(&b)) {
                return complete(<F as Assigning<Op, F>>::assigning(place.lend(a), b));
            }
        });
        ByLink.call(Op::callee(), (a, b), |(a, b): (&mut A, B)| plain(a, b))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn unary<A: ops::Neg>(self, (a,): (Dual<A>,), plain: impl FnOnce(A) -> A::Output) -> Dual<A::Output> {
        for_floats!(|F| {
            if let Some(a) = as_float(&a) {
                return from_float(complete(<F as Unary<op::Neg, F>>::unary(a)));
            }
        });
        ByLink.call(Callee::of(&A::neg), (a,), |(a,): (A,)| plain(a))
    }
}

/// `B::from(source)`.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
fn convert<A, B: From<A>>(source: Dual<A>) -> Dual<B> {
    if typeid::of::<A>() == typeid::of::<B>() {
        return Dual { shadow: source.slot().place().cast().load(), value: B::from(source.value) };
    }
    if same_type::<A, f32>() && same_type::<B, f64>() {
        return cast(source, B::from);
    }
    ByLink.call(Callee::of(&B::from), (source,), |(source,): (A,)| B::from(source))
}

/// The operands of `Op`: `(A, B)`, `(A,)` for negation, or `(Op, A, B)` for an assigning operator.
pub struct Operands<Op, Types>(PhantomData<(Op, Types)>);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn of_binary<Op, A, B>(_: &(Dual<A>, Dual<B>)) -> Operands<Op, (A, B)> {
    Operands(PhantomData)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn of_assigning<Op, A, B>(_: &(Dual<&mut A>, Dual<B>)) -> Operands<Op, (Op, A, B)> {
    Operands(PhantomData)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn of_unary<Op, A>(_: &(Dual<A>,)) -> Operands<Op, (A,)> {
    Operands(PhantomData)
}

/// A call of `B::from`, which takes an `A` and gives an `Out`.
pub struct Conversion<B, A, Out>(Tag<(B, A, Out)>);

impl<B, A, Out> Conversion<B, A, Out> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of(_: Tag<B>, _: Tag<A>, _: &impl FnOnce(A) -> Out) -> Self {
        Self(Tag)
    }
}

/// `NumCast::from(source)`, which between numbers is an `as` that may fail. Any other `function` gets only constants.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn num_cast<A, B, F: FnOnce(A) -> Option<B>>(source: Dual<A>, function: F) -> Dual<Option<B>> {
    let name = std::any::type_name::<F>();
    let is_known = name.ends_with(" as num_traits::cast::NumCast>::from<f64>")
        || name.ends_with(" as num_traits::cast::NumCast>::from<f32>");
    cast_if(is_known, name, source, function)
}

/// What the `function` of this name makes of `source`, which must be a constant unless that is known to be a cast.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn cast_if<A, B>(
    is_known: bool,
    name: &str,
    source: Dual<A>,
    function: impl FnOnce(A) -> Option<B>,
) -> Dual<Option<B>> {
    let is_number = is_float::<B>() || !std::any::type_name::<B>().contains("::");
    if !(source.shadow.is_zero() || is_known && is_number) {
        no_derivative(name);
    }
    let shadow = cast_shadow(&source.shadow);
    join_option(function(source.value).map(|value| Dual { value, shadow }))
}

/// The source of an `into`, which is a float in code that may convert one to an abstract type.
pub struct MaybeFloat<A>(pub Tag<A>);

/// The source of an `into`, which has just been built and may be of a type that derives nothing.
pub struct MaybeOpaque<A>(pub Tag<A>);

/// `(&&&operands).operation()`, `(&&&conversion).converted(..)` and `(&&source).converted_into(..)` each take the
/// first of their impls that applies.
pub mod plans {
    use super::*;

    macro_rules! operations {
        ($($name:ident => $plan:ident { $([$($generics:tt)*] $operands:ty;)* })*) => {$(
            pub trait $name<Op, Inferred>: Sized {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn operation(self) -> $plan<Op> {
                    $plan(PhantomData)
                }
            }
            $(impl<Op, $($generics)*> $name<Op, ()> for $operands {})*
        )*};
    }
    operations! {
        OnStructure => Statically {
            [A: Structured, B] &&Operands<Op, (A, B)>;
            [A: Structured, B] &&Operands<Op, (Op, A, B)>;
            [A: Structured] &&Operands<Op, (A,)>;
        }
        OnAnything => Dynamically { [Types] &Operands<Op, Types>; }
        WithRule => Statically {}
    }

    impl<Op, A: Binary<Op, B, Out, M>, B, Out, M> WithRule<Op, (Out, M)> for &&&Operands<Op, (A, B)> {}
    impl<Op, A: Assigning<Op, B, M>, B, M> WithRule<Op, M> for &&&Operands<Op, (Op, A, B)> {}
    impl<Op, A: Unary<Op, Out, M>, Out, M> WithRule<Op, (Out, M)> for &&&Operands<Op, (A,)> {}

    pub trait FromByCast<B, A>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[track_caller]
        fn converted(self, source: Dual<A>, function: impl FnOnce(A) -> Option<B>) -> Dual<Option<B>> {
            num_cast(source, function)
        }
    }
    impl<B, A> FromByCast<B, A> for &&&Conversion<B, A, Option<B>> {}

    pub trait FromByRule<B: FromRule<A>, A>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn converted<F>(self, source: Dual<A>, _: F) -> Dual<B> {
            B::from_dual(source)
        }
    }
    impl<B: FromRule<A>, A> FromByRule<B, A> for &&Conversion<B, A, B> {}

    pub trait FromByType<B: From<A>, A>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[track_caller]
        fn converted<F>(self, source: Dual<A>, _: F) -> Dual<B> {
            convert(source)
        }
    }
    impl<B: From<A>, A> FromByType<B, A> for &Conversion<B, A, B> {}

    pub trait IntoByType<A>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[track_caller]
        fn converted_into<B: From<A>>(self, source: Dual<A>) -> Dual<B> {
            convert(source)
        }
    }
    impl<A: Scalar + Primitive> IntoByType<A> for &&MaybeFloat<A> {}

    pub trait IntoByRule<A>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn converted_into<B>(self, source: Dual<A>) -> Dual<B>
        where
            A: IntoRule<B>,
        {
            A::into_dual(source)
        }
    }
    impl<A> IntoByRule<A> for &MaybeFloat<A> {}
    impl<A: Structured> IntoByRule<A> for &&MaybeOpaque<A> {}

    /// Building a value of a type that derives nothing has checked that its parts are constant.
    pub trait IntoAsWritten<A>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn converted_into<B>(self, source: Dual<A>) -> Dual<B>
        where
            A: Into<B>,
        {
            Dual::constant(source.value.into())
        }
    }
    impl<A> IntoAsWritten<A> for &MaybeOpaque<A> {}
}
