//! Calls. A derivative returns an [`Invocation`], whose type says how it takes its operands, and is its reverse.

use super::kind::{Adjoint, Count, Kind, Kinds, Slots};
use super::{Back, Role, Terms, Way};
use crate::resolve::gate::Unneeded;
use crate::shadow::project::Unknown;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place};
use crate::tape::run::has_formulas;

/// A call whose operands have been evaluated. `VARYING` has a bit for each operand that may vary.
pub trait Invocation: Sized {
    type Out;
    type Operands: Kinds;
    type Outcome: Kind;

    /// It is an assigning operator, whose first operand and outcome are the values in its place.
    const IS_IN_PLACE: bool = false;

    /// It runs as it is made, and so may start activations.
    const IS_EAGER: bool = false;

    /// It is one operation on floats.
    const IS_PRIMITIVE: bool = false;

    #[track_caller]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<Self::Out>;

    /// Runs it as a part of a formula, if it is primitive.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn invoke_in<const VARYING: u64>(self, way: Way, _: Role) -> Dual<Self::Out> {
        self.invoke::<VARYING>(way)
    }

    /// Runs it in [`Way::Dynamic`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn interpret(self) -> Dual<Self::Out> {
        self.invoke::<{ u64::MAX }>(Way::Dynamic)
    }

    /// Runs it for code whose values all have slots, in the best way for what is running.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn complete(self) -> Dual<Self::Out> {
        self.interpret()
    }

    /// From the adjoint of the result to those of the operands.
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<Self::Outcome>) -> Adjoints<Self>;

    /// Runs an assigning operator. One that is in place is given that place, if it is in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn update<const VARYING: u64>(self, way: Way, _: Role, _in_registers: Option<Place<Unknown>>) {
        self.invoke::<VARYING>(way);
    }
}

pub(super) type Adjoints<C> = <<C as Invocation>::Operands as Kinds>::Adjoints;

/// A rule has run already, on slots. The tape has its reverse.
impl<T> Invocation for Dual<T> {
    type Out = T;
    type Operands = Slots;
    type Outcome = Slots;

    const IS_EAGER: bool = true;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, _: Way) -> Self {
        self
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(_: &mut Back, _: &Adjoint<Slots>) {}
}

/// It stands for a call that runs as written.
impl Invocation for Unneeded {
    type Out = ();
    type Operands = Slots;
    type Outcome = Slots;

    fn invoke<const VARYING: u64>(self, _: Way) -> Dual<()> {
        Dual::constant(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(_: &mut Back, _: &Adjoint<Slots>) {}
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn invoke<const VARYING: u64, C: Invocation<Out = T>, T>(call: C, _: Tag<C>, way: Way) -> Dual<T> {
    call.invoke::<VARYING>(way)
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn invoke_in<const VARYING: u64, C: Invocation<Out = T>, T>(
    call: C,
    _: Tag<C>,
    way: Way,
    role: Role,
) -> Dual<T> {
    call.invoke_in::<VARYING>(way, role)
}

/// Runs a call from code that is not compiled, whose values all have slots.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn complete<T>(call: impl Invocation<Out = T>) -> Dual<T> {
    call.complete()
}

/// Runs a call on the tape alone. Traces and witnesses do, so that a function is compiled only where that is of use.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn interpret<T>(call: impl Invocation<Out = T>) -> Dual<T> {
    call.interpret()
}

/// Whether the Jacobian of a `T` is best pulled back through compiled code, a row at a time. For more, a trace
/// is faster if there are few columns.
pub(crate) const fn has_few_rows<T>() -> bool {
    size_of::<T>() <= size_of::<[f64; 6]>() && !std::mem::needs_drop::<T>()
}

/// Runs a call for a Jacobian.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn trace<T>(call: impl Invocation<Out = T>) -> Dual<T> {
    if const { has_few_rows::<T>() } {
        call.complete()
    } else if has_formulas() {
        call.invoke::<{ u64::MAX }>(Way::Traced(&Terms::default()))
    } else {
        call.interpret()
    }
}

/// A call, whose result has this type.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn returning<C: Invocation<Out = T>, T>(_: Tag<T>, call: C) -> C {
    call
}

/// The kind of the operand that has `Before` others in front of it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn operand<Before: Count, C: Invocation>(_: Tag<C>) -> Tag<Before::Next<C::Operands>> {
    Tag
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn outcome<C: Invocation>(_: Tag<C>) -> Tag<C::Outcome> {
    Tag
}

/// Zeros, for the adjoints of a call's result and of its first `N` operands.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn adjoints<N: Count, C: Invocation>(_: Tag<C>) -> (Adjoint<C::Outcome>, N::Adjoints<C::Operands>) {
    (Adjoint::zero(Tag), N::zeros())
}

impl Back<'_> {
    /// The reverse of [`invoke`], which gives the adjoints of the first `N` operands.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn invoke<const VARYING: u64, N: Count, C: Invocation>(
        &mut self,
        _: Tag<C>,
        result: &Adjoint<C::Outcome>,
    ) -> N::Adjoints<C::Operands> {
        N::take::<C::Operands>(C::pull::<VARYING>(self, result))
    }
}
