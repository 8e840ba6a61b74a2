//! Borrows that last for a whole loop.

use crate::step::apart;

/// `base.__lent()` borrows a value, or copies a shared reference.
pub trait Lent {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __lent(&self) -> &Self {
        self
    }
}

impl<T: ?Sized> Lent for T {}

/// The optimiser learns that nothing else reaches what a reference points to only where that is a parameter.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn lend<'a, 'b, 'c, 'd, 'e, 'f, A: ?Sized, B: ?Sized, C: ?Sized, D: ?Sized, E: ?Sized, F: ?Sized, R>(
    (a, b, c): (&'a mut A, &'b mut B, &'c mut C),
    (d, e, f): (&'d D, &'e E, &'f F),
    run: impl FnOnce(&'a mut A, &'b mut B, &'c mut C, &'d D, &'e E, &'f F) -> R,
) -> R {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call<A, B, C, D, E, F, R>(
        a: A,
        b: B,
        c: C,
        d: D,
        e: E,
        f: F,
        run: impl FnOnce(A, B, C, D, E, F) -> R,
    ) -> R {
        run(a, b, c, d, e, f)
    }
    through_memory(apart!(call, _, _, _, _, _, _, _))(a, b, c, d, e, f, run)
}

/// Hides a callee until it has been simplified by itself. One that has a single caller is otherwise found as a constant.
#[cfg_attr(not(debug_assertions), inline(always))]
fn through_memory<F: Copy>(function: F) -> F {
    #[inline]
    fn read<F: Copy>(function: &F) -> F {
        *function
    }
    apart!(read, &_)(&function)
}
