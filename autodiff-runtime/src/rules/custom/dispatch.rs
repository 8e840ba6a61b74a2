//! How a call reaches a user's rule without the table, and when it must go to the table after all.

use super::forms::Forms;
use super::probes::Plain;
use crate::resolve::call::Rule;
use crate::resolve::witness::link::{self, ByLink, Entry};
use crate::resolve::witness::submit::{Parameters, Spelling, witness};
use crate::resolve::witness::{Origin, Witness};
use crate::rules::operators::{Assigning, Binary, Unary, op};
use crate::shadow::Dual;
use crate::shadow::closure::Arguments;
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use crate::tape::run::{Mode, is_recording};
use std::marker::PhantomData;

/// A `#[derivative]`, implemented for the [`Function`](crate::resolve::call::Function), [`Method`](crate::resolve::call::Method)
/// or [`Operator`] that has its original's name.
pub trait Custom<Marker, A: Arguments, R> {
    /// The mode that the rule was written for.
    const MODE: Mode;

    /// The arguments as a call passes them.
    type Forms: Forms<A>;

    fn original() -> (Callee, impl Plain<A, R>);

    /// Runs this rule, in either mode.
    #[track_caller]
    fn apply(duals: A::Duals) -> Dual<R>;

    /// The rule that was written for the other mode, if it is generic and so not in the table.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn counterpart() -> Option<Entry<A, R>> {
        None
    }

    /// Runs the best rule that the original has for the running mode.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn run(duals: A::Duals) -> Dual<R> {
        crate::tape::trace::note_call_site();
        if is_recording() != (Self::MODE == Mode::Reverse)
            && let Some(entry) = Self::counterpart().or_else(|| link::users_rule::<A, R>(Self::original().0))
        {
            return entry(duals);
        }
        Self::apply(duals)
    }
}

/// The marker of a user's rule.
pub struct ByUser<Marker>(PhantomData<Marker>);

#[diagnostic::do_not_recommend]
impl<Key: Custom<Marker, A, R>, Marker, A: Arguments, R> Rule<ByUser<Marker>, A, R> for Key {
    type Duals = Key::Forms;
    type Output = R;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn derivative(callee: Option<Callee>, duals: Key::Forms) -> Dual<R> {
        let duals = duals.into_plain();
        match callee {
            Some(callee) if callee.id != Key::original().0.id => link::expect::<A, R>(callee)(duals),
            _ => Key::run(duals),
        }
    }

    /// A namesake may be another declaration of the same C function, or have a rule of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call(callee: Callee, duals: Key::Forms, plain: impl FnOnce(A) -> R) -> Dual<R> {
        let duals = duals.into_plain();
        if callee.id == Key::original().0.id { Key::run(duals) } else { ByLink.call(callee, duals, plain) }
    }
}

/// The operators whose method has a name with this key.
pub struct Operator<const NAME: u64>;

macro_rules! operators {
    (binary { $($Op:ident $name:ident $assign:ident,)* } unary { $($UnaryOp:ident $unary:ident,)* }) => {
        $(
            #[diagnostic::do_not_recommend]
            impl<A, B, R, Marker> Binary<op::$Op, B, R, ByUser<Marker>> for A
            where
                Operator<{ key(stringify!($name)) }>: Custom<Marker, (A, B), R>,
            {
                #[cfg_attr(not(debug_assertions), inline(always))]
                #[track_caller]
                fn binary(this: Dual<A>, rhs: Dual<B>) -> Dual<R> {
                    Operator::<{ key(stringify!($name)) }>::run((this, rhs))
                }
            }

            #[diagnostic::do_not_recommend]
            impl<A, B, Marker> Assigning<op::$Op, B, ByUser<Marker>> for A
            where
                Operator<{ key(stringify!($assign)) }>: for<'a> Custom<Marker, (&'a mut A, B), ()>,
            {
                #[cfg_attr(not(debug_assertions), inline(always))]
                #[track_caller]
                fn assigning(this: Dual<&mut A>, rhs: Dual<B>) -> Dual<()> {
                    Operator::<{ key(stringify!($assign)) }>::run((this, rhs))
                }
            }
        )*
        $(
            #[diagnostic::do_not_recommend]
            impl<A, R, Marker> Unary<op::$UnaryOp, R, ByUser<Marker>> for A
            where
                Operator<{ key(stringify!($unary)) }>: Custom<Marker, (A,), R>,
            {
                #[cfg_attr(not(debug_assertions), inline(always))]
                #[track_caller]
                fn unary(this: Dual<A>) -> Dual<R> {
                    Operator::<{ key(stringify!($unary)) }>::run((this,))
                }
            }
        )*
    };
}

operators! {
    binary {
        Add add add_assign,
        Sub sub sub_assign,
        Mul mul mul_assign,
        Div div div_assign,
        Rem rem rem_assign,
        BitAnd bitand bitand_assign,
        BitOr bitor bitor_assign,
        BitXor bitxor bitxor_assign,
        Shl shl shl_assign,
        Shr shr shr_assign,
    }
    unary {
        Neg neg,
        Not not,
    }
}

/// One of a pair of rules, a VJP and a JVP, keyed by its mode and by how it spells the original.
///
/// Two impls for one name and signature would leave a call's marker ambiguous. So a JVP whose VJP is declared
/// moves to a key that no call names, and the VJP hands forward mode over to it.
pub struct Declared<const KEY: u64>;

pub trait Declares<Marker> {}

/// `IsDeclared::<KEY, _>::ANSWER` is the inherent constant if that applies, and otherwise the trait's.
pub struct IsDeclared<const KEY: u64, Marker>(PhantomData<Marker>);

impl<const KEY: u64, Marker> IsDeclared<KEY, Marker>
where
    Declared<KEY>: Declares<Marker>,
{
    pub const ANSWER: bool = true;
}

pub trait Undeclared {
    const ANSWER: bool = false;
}

impl<const KEY: u64> Undeclared for IsDeclared<KEY, ()> {}

/// Whether an operator has a generated derivative, asked as of [`IsDeclared`]. Calls must find only one impl, so a
/// rule then leaves it to that derivative to hand over.
pub struct IsMarked<Op, const ASSIGNS: bool, A, R>(PhantomData<(Op, A, R)>);

impl<Op, A: Unary<Op, R>, R> IsMarked<Op, false, (A,), R> {
    pub const ANSWER: bool = true;
}

impl<Op, A: Binary<Op, B, R>, B, R> IsMarked<Op, false, (A, B), R> {
    pub const ANSWER: bool = true;
}

impl<Op, A: Assigning<Op, B>, B> IsMarked<Op, true, (&mut A, B), ()> {
    pub const ANSWER: bool = true;
}

impl<Op, const ASSIGNS: bool, A, R> Undeclared for IsMarked<Op, ASSIGNS, A, R> {}

/// The rule under `Key`, if it `EXISTS`.
pub struct Paired<const EXISTS: bool, Key>(PhantomData<Key>);

#[diagnostic::on_unimplemented(
    message = "the `jvp` rule for this function does not apply wherever this one does",
    note = "give the two rules the same generic parameters and bounds"
)]
pub trait Counterpart<Marker, A: Arguments, R> {
    const ENTRY: Option<Entry<A, R>>;
}

impl<Key, A: Arguments, R> Counterpart<(), A, R> for Paired<false, Key> {
    const ENTRY: Option<Entry<A, R>> = None;
}

#[diagnostic::do_not_recommend]
impl<Key: Custom<Marker, A, R>, Marker, A: Arguments, R> Counterpart<Marker, A, R> for Paired<true, Key> {
    const ENTRY: Option<Entry<A, R>> = Some(Key::apply);
}

/// The witness of a rule that is not generic.
#[track_caller]
pub fn rule_witness<Key: Custom<Marker, A, R>, Marker, A: Parameters, R>(spelling: Spelling) -> Witness {
    fn may_be_foreign<P: Plain<A, R>, A, R>(_: P) -> bool {
        P::MAY_BE_FOREIGN
    }
    // The optimiser gives equal Rust functions one address.
    let (callee, plain) = Key::original();
    let callee = if may_be_foreign(plain) { callee } else { Callee { address: 0, ..callee } };
    witness::<A, R>(callee, Origin::Custom, Some(Key::MODE), spelling, Key::apply)
}
