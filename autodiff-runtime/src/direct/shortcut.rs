//! The operators, for a function that has a direct derivative.
//!
//! Each gives `None` if the operator must take the general path, and otherwise what that path would: its type
//! is inferred from there, and is checked to be the one computed here.

use super::roles::{Arguments, Directions, Operands, Roles};
use super::{Bits, Entry, Linear};
use crate::Differentiable;
use crate::tangent::tuple::Tuple;
use std::mem::{ManuallyDrop, needs_drop};

type List<E> = <<E as Entry>::Operands as Operands>::List;
type Tangents<E> = <<E as Entry>::Roles as Roles<List<E>>>::Tangents;
type Gradient<E> = <Tangents<E> as Tuple>::UnwrappedSingle;
type Cotangent<E> = <<E as Entry>::Out as Differentiable>::Tangent;

pub(super) const fn has_shortcut<E: Entry>() -> bool {
    E::IS_USABLE && E::Roles::ARE_INLINE && E::Out::__LAYOUT.is_inline() && !needs_drop::<E::Out>()
}

/// Copies of an operator's arguments, if its derivative can be taken directly.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn operands<E: Entry>(entry: E, arguments: impl Arguments) -> Option<E::Operands> {
    if const { has_shortcut::<E>() } {
        crate::resolve::witness::table::expect_consistent();
        if entry.applies() && !crate::tape::trace::nan::is_on() {
            E::Operands::from_arguments(&arguments)
        } else {
            None
        }
    } else {
        None
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn gradient<E: Entry, T>(entry: E, operands: Option<E::Operands>) -> Option<T> {
    reinterpret(scalar(entry, operands?)?.1)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn value_and_gradient<E: Entry, T>(entry: E, operands: Option<E::Operands>) -> Option<T> {
    reinterpret(scalar(entry, operands?)?)
}

/// Products are plain. That differs from the tape's rule for zeros only by making a NaN, so one gives `None`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn scalar<E: Entry>(entry: E, operands: E::Operands) -> Option<(f64, Gradient<E>)> {
    if const { has_shortcut::<E>() } {
        let (seed, zeros) = (Bits::of(&1.0_f64).cast()?, E::Roles::zeros(operands.to_list()));
        let (value, record) = entry.forward(operands);
        let (value, (tangents, sum)) =
            (value.cast::<f64>()?.get(), E::Roles::read(zeros, record.pull(false, seed).to_list()));
        // Testing the value too keeps a `cos` beside the `sin` of its slope, where they become one call.
        if (value + sum).is_nan() { None } else { Some((value, tangents.unwrap_single())) }
    } else {
        None
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn vjp<E: Entry, R, C, G>(
    entry: E,
    operands: Option<E::Operands>,
) -> Option<(R, impl Fn(C) -> G + use<E, R, C, G>)> {
    let operands =
        operands.filter(|_| typeid::of::<(C, G)>() == typeid::of::<(Cotangent<E>, Gradient<E>)>())?;
    let (value, zeros, point, record) = if const { has_shortcut::<E>() } {
        let (zeros, point) =
            (E::Roles::zeros(operands.to_list()), E::Operands::from_list(operands.to_list()));
        let (value, record) = entry.forward(operands);
        // On the heap, the record takes no stack in an operator that has no use for it.
        let record = Box::new(record);
        // SAFETY: it is a value, and `has_shortcut` says that it has no drop glue.
        (unsafe { value.into_value() }, zeros, point, record)
    } else {
        return None;
    };
    let pullback = inlined(
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |cotangent: C| {
            let expected = "the types were compared";
            let (cotangent, point) = (reinterpret(cotangent).expect(expected), point.to_list());
            reinterpret(pull_back(entry, point, &*record, &zeros, &cotangent)).expect(expected)
        },
    );
    Some((reinterpret(value)?, pullback))
}

/// Only as an argument can a closure have an attribute.
#[cfg_attr(not(debug_assertions), inline(always))]
fn inlined<F>(closure: F) -> F {
    closure
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pull_back<E: Entry>(
    entry: E,
    point: List<E>,
    record: &E::Record,
    zeros: &Tangents<E>,
    cotangent: &Cotangent<E>,
) -> Gradient<E> {
    /// It makes the record anew, so that the first has no address and can stay in registers.
    #[cold]
    fn with_care<E: Entry>(entry: E, point: List<E>, zeros: Tangents<E>, seed: Bits<E::Out>) -> Tangents<E> {
        E::Roles::read(zeros, entry.forward(E::Operands::from_list(point)).1.pull(true, seed).to_list()).0
    }
    if const { has_shortcut::<E>() } {
        let seed = E::Out::__LAYOUT.written(cotangent);
        let (tangents, sum) = E::Roles::read(zeros.clone(), record.pull(false, seed.copy()).to_list());
        if sum.is_nan() { with_care(entry, point, zeros.clone(), seed) } else { tangents }.unwrap_single()
    } else {
        unreachable!("there is no such pullback")
    }
}

/// The value and pullback from whichever path was taken.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn either<R, C, G>(taken: Result<(R, impl Fn(C) -> G), (R, impl Fn(C) -> G)>) -> (R, impl Fn(C) -> G) {
    let (value, pullback) = match taken {
        Ok((value, direct)) => (value, Ok(direct)),
        Err((value, general)) => (value, Err(general)),
    };
    let pullback = inlined(
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |cotangent| match &pullback {
            Ok(direct) => direct(cotangent),
            Err(general) => general(cotangent),
        },
    );
    (value, pullback)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn jvp<E: Entry, T>(entry: E, operands: Option<E::Operands>, directions: impl Directions) -> Option<T> {
    if const { has_shortcut::<E>() } {
        let (value, record) = entry.forward(operands?);
        let pushed = record.push(false, E::Operands::from_list(E::Roles::directed(directions)));
        // SAFETY: as in `vjp`.
        let value = unsafe { value.into_value() };
        let mut tangent = value.zero_tangent();
        if E::Out::__LAYOUT.read(&pushed, &mut tangent).is_nan() {
            None
        } else {
            reinterpret((value, tangent))
        }
    } else {
        None
    }
}

/// `value`, if `B` is its type but for lifetimes, which a direct derivative spells as `'static`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn reinterpret<A, B>(value: A) -> Option<B> {
    // SAFETY: the value is moved, and is the one that the general path would have given as a `B`.
    (typeid::of::<A>() == typeid::of::<B>())
        .then(|| unsafe { std::mem::transmute_copy(&ManuallyDrop::new(value)) })
}
