//! The calls to which compiled code [lends](crate::tape::activation) its stack.

use super::invocation::Invocation;
use super::kind::{Adjoint, Count};
use super::{Back, Way};
use crate::resolve::witness::link;
use crate::shadow::closure::{Arguments, call_or};
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Shadow};
use crate::tape::activation::{lend, reclaim};

impl Way<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend(self) {
        match self {
            Self::Dynamic | Self::Traced(_) => {}
            Self::Forward => lend(None),
            Self::Reverse(cursor) => lend(Some(cursor)),
        }
    }

    /// Ends the loan, once the call has given this `result`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn reclaim<T>(self, result: T) -> T {
        match self {
            Self::Dynamic | Self::Traced(_) => {}
            Self::Forward => reclaim(None),
            Self::Reverse(cursor) => reclaim(Some(cursor)),
        }
        result
    }
}

/// An iterator that has the stack whenever it makes an item.
pub struct Borrower<'c, I>(pub I, pub Way<'c>);

impl<I: Iterator> Iterator for Borrower<'_, I> {
    type Item = I::Item;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<I::Item> {
        self.1.lend();
        self.1.reclaim(self.0.next())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

/// A call of a closure or a function value, with the types of its parameters told in advance.
///
/// A function item that comes from outside or out of a field has no shadow, so the table is asked about its type.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn call_as<Item: ?Sized, F, A: Arguments, R>(
    _: Tag<A>,
    _: Tag<Item>,
    shadow: &Shadow<F>,
    duals: A::Duals,
    invoke: impl FnOnce(A) -> R,
    way: Way,
) -> Dual<R> {
    way.lend();
    way.reclaim(call_or(shadow, duals, invoke, link::of_item::<Item, A, R>))
}

/// The last operand of a call, after which the loan starts. A call that is not eager has no use for one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn last_operand<T, C: Invocation>(operand: T, _: Tag<C>, way: Way) -> T {
    if C::IS_EAGER {
        way.lend();
    }
    operand
}

/// [`invoke`](super::invoke), for a call that had a [`last_operand`].
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn invoke_lent<const VARYING: u64, C: Invocation<Out = T>, T>(call: C, _: Tag<C>, way: Way) -> Dual<T> {
    if C::IS_EAGER { way.reclaim(call) } else { call }.invoke::<VARYING>(way)
}

impl Back<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn invoke_lent<const VARYING: u64, N: Count, C: Invocation>(
        &mut self,
        call: Tag<C>,
        result: &Adjoint<C::Outcome>,
    ) -> N::Adjoints<C::Operands> {
        if C::IS_EAGER {
            self.reclaim();
        }
        self.invoke::<VARYING, N, C>(call, result)
    }
}
