//! A direct function that general code calls. In reverse mode it leaves only its Jacobian on the tape.

use super::roles::{Arguments, Operands, Roles};
use super::shortcut::{has_shortcut, reinterpret};
use super::{Bits, Entry, Linear, Record};
use crate::Differentiable;
use crate::differentiable::layout::MOST_WORDS;
use crate::shadow::project::referent;
use crate::shadow::{Dual, Shadow, Slot};
use crate::tape::jacobian;
use crate::tape::run::{is_recording, is_tracing};

/// A result with more floats seldom pays for a pullback of each.
const MOST_ROWS: usize = 6;

/// Whether those pullbacks cost less than a node for each operation.
const fn is_worthwhile<E: Entry>() -> bool {
    let (operations, rows) = (E::Record::OPERATIONS, E::Out::__LAYOUT.count());
    has_shortcut::<E>()
        && rows <= MOST_ROWS
        && rows * (operations / 12 + E::Roles::FLOATS / 4) + 4 < operations
}

/// A tuple of references to the shadows of arguments.
pub struct Shadows<T>(pub T);

/// The result, or `None` if the general derivative must run, as it must for a NaN.
#[inline]
pub fn call<E: Entry, R>(entry: E, values: impl Arguments, shadows: impl Arguments) -> Option<Dual<R>> {
    if const { is_worthwhile::<E>() } {
        (entry.applies() && !is_tracing()).then_some(())?;
        let (operands, shadows) =
            (E::Operands::from_arguments(&values)?, E::Operands::from_arguments(&shadows)?);
        E::Roles::is_constant_outside_wrt(shadows.to_list()).then_some(())?;
        let (value, record) = entry.forward(operands);
        let shadow =
            if is_recording() { recorded::<E>(&record, &shadows) } else { pushed::<E>(&record, shadows) }?;
        // SAFETY: it is a value, and `has_shortcut` says that it has no drop glue.
        reinterpret(Dual { value: unsafe { value.into_value() }, shadow })
    } else {
        None
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn pushed<E: Entry>(record: &E::Record, tangents: E::Operands) -> Option<Shadow<E::Out>> {
    let (tangent, mut shadow) = (record.push(false, tangents), Shadow::zero());
    for &word in E::Out::__LAYOUT.words() {
        let float = Some(tangent.word(word.into())).filter(|float| !float.is_nan())?;
        shadow = shadow.with_word(word.into(), float + 0.0);
    }
    Some(shadow)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn recorded<E: Entry>(record: &E::Record, shadows: &E::Operands) -> Option<Shadow<E::Out>> {
    let (mut floats, mut sources, columns) = ([0.0; MOST_WORDS], [0; MOST_WORDS], E::Roles::FLOATS);
    E::Roles::flatten(shadows.to_list(), &mut floats);
    for column in 0..columns {
        sources[column] = floats[column].to_bits() as usize;
    }
    let mut shadow = Shadow::zero();
    for &word in E::Out::__LAYOUT.words() {
        let adjoints = record.pull(false, Bits::zero().with_word(word.into(), 1.0));
        E::Roles::flatten(adjoints.to_list(), &mut floats);
        shadow =
            shadow.with_word(word.into(), u64::from(jacobian::row(&sources[..columns], &floats[..columns])?));
    }
    Some(shadow)
}

/// The shadow of a `P`, if `A` is `P` or a reference to one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn peeled<A, P>(shadow: &Shadow<A>) -> Option<Bits<P>> {
    let slot = Slot::new(shadow.duplicate());
    let shadow = match typeid::of::<A>() {
        id if id == typeid::of::<&P>() => referent(slot.place().cast::<&P>()).load(),
        id if id == typeid::of::<P>() => slot.place().cast::<P>().load(),
        _ => return None,
    };
    let mut bits = Bits::zero();
    for word in 0..Bits::<P>::WORDS {
        bits = bits.with_word(word, shadow.word(word));
    }
    Some(bits)
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        impl<$($name),*> Arguments for Shadows<($(&Shadow<$name>,)*)> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn peeled<P>(&self, position: usize) -> Option<Bits<P>> {
                match position {
                    $($position => peeled(self.0.$position),)*
                    _ => None,
                }
            }
        }
    )*};
}
crate::for_tuples!(tuples);
