//! Questions about types that `#[derivative]` cannot answer from their spelling.
//!
//! Each is a method of two traits: `(&&probe).method()` takes the impl for `&Probe` if that applies, and
//! otherwise the impl for `Probe`.

use super::ports::{Floats, VisitRuns};
use crate::shadow::closure::Callable;
use crate::shadow::place::Holding;
use crate::shadow::tag::{Callee, Tag};
use crate::shadow::{Dual, Place};
use crate::tape::run::{is_recording, is_task};
use crate::{Differentiable, Tangent};

impl<Original> Tag<Original> {
    /// Checks a type that a rule spells against this one, which was inferred from a call of its original.
    pub fn fits<Spelled: Fits<Original>>(self) {}
}

#[diagnostic::on_unimplemented(
    message = "this rule does not have the signature of its original",
    label = "expected `{Original}`, found `{Self}`",
    note = "a rule takes the parameters of its original, and returns its result and a closure"
)]
pub trait Fits<Original> {}

#[diagnostic::do_not_recommend]
impl<T> Fits<T> for T {}

/// The function that a rule is for, and its signature.
pub struct Original<F, A, R>(pub F, pub Tag<(A, R)>);

/// A way to get the value of a call whose arguments are all constant.
pub trait Plain<A, R> {
    /// Whether the function may be a C function, which is known by its address.
    const MAY_BE_FOREIGN: bool;
    fn call(self, arguments: A, rule: impl FnOnce(A) -> R) -> R;
}

pub struct Safe<F>(F);

impl<F: Callable<A, R>, A, R> Plain<A, R> for Safe<F> {
    const MAY_BE_FOREIGN: bool = false;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call(mut self, arguments: A, _: impl FnOnce(A) -> R) -> R {
        self.0.call_with(arguments)
    }
}

/// A C function or an unsafe one, which only the user's rule knows how to call.
pub struct Foreign;

impl<A, R> Plain<A, R> for Foreign {
    const MAY_BE_FOREIGN: bool = true;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn call(self, arguments: A, rule: impl FnOnce(A) -> R) -> R {
        rule(arguments)
    }
}

pub trait ProbeSafe<F> {
    fn plain(&self) -> Safe<F>;
}

impl<F: Copy + Callable<A, R>, A, R> ProbeSafe<F> for &Original<F, A, R> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain(&self) -> Safe<F> {
        Safe(self.0)
    }
}

pub trait ProbeForeign {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain(&self) -> Foreign {
        Foreign
    }
}

impl<F, A, R> ProbeForeign for Original<F, A, R> {}

/// A value outside a rule's `wrt`, and its place.
pub struct Unwanted<'v, T: ?Sized>(pub &'v T, pub Place<T>);

impl<'v, T: ?Sized> Unwanted<'v, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn behind<P: std::ops::Deref<Target = T>>(pointer: &'v Dual<P>) -> Self {
        Self(&pointer.value, pointer.slot().place().referent(Holding::Shared))
    }
}

pub trait ProbeDifferentiable {
    fn is_constant(&self) -> bool;
    fn holds_floats(&self) -> bool;
}

/// A constant may have a shadow that points to zeros, which only a visit can tell.
impl<T: ?Sized + Differentiable> ProbeDifferentiable for &Unwanted<'_, T> {
    #[inline]
    fn is_constant(&self) -> bool {
        struct AllZero(bool);
        impl VisitRuns for AllZero {
            fn visit<F>(&mut self, len: usize, place: Place<[F]>) {
                self.0 &= len == 0
                    || (place.lane().is_none() && (0..len).all(|i| place.element(i).load().is_zero()));
            }
        }
        let Unwanted(value, place) = **self;
        place.is_constant(value) || {
            let mut all_zero = AllZero(true);
            value.__visit(place, &mut Floats(&mut all_zero));
            all_zero.0
        }
    }

    fn holds_floats(&self) -> bool {
        self.0.zero_tangent().__dimension() > 0
    }
}

pub trait ProbeOpaque {
    fn is_constant(&self) -> bool;
    fn holds_floats(&self) -> bool;
}

impl<T: ?Sized> ProbeOpaque for Unwanted<'_, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_constant(&self) -> bool {
        self.1.is_constant(self.0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn holds_floats(&self) -> bool {
        false
    }
}

#[cold]
#[track_caller]
pub fn unreported_write(parameter: &str, rule: &str) -> ! {
    panic!(
        "`{rule}` can write floats through `{parameter}`, but its closure leaves their tangent out. A `&mut` \
         parameter is a result too: a pullback takes its final tangent, and the closure of a `jvp` returns it"
    )
}

/// Checks that a path such as `Vector::mul` leads to the operator, and not to an inherent method of its name.
#[track_caller]
pub fn expect_operator<F>(original: Callee, _operator: F) {
    assert!(
        original.id == typeid::of::<F>(),
        "`{}` is both an inherent method and an operator. Write `of = <Type>::name` for the method, or \
         `of = <Type as Trait>::name` for the operator",
        original.name
    );
}

/// `(&&tag).__expect_sendable(rule)` takes the first of these that applies to a rule's closures.
pub trait ProbeSend: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __expect_sendable(self, _: &str) {}
}
impl<C: Send> ProbeSend for &&Tag<C> {}

pub trait ProbeLocal: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn __expect_sendable(self, rule: &str) {
        assert!(
            !(is_task() && is_recording()),
            "`{rule}` is used in parallel code, so another thread may run its closure, which is not known to be \
             `Send`. Add that bound to what the rule returns"
        );
    }
}
impl<C> ProbeLocal for &Tag<C> {}
