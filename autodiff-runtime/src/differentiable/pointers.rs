//! References and smart pointers, which have the tangent of what they point to.

use super::traverse::Visitor;
use super::{Differentiable, expect_no_step};
use crate::shadow::Place;
use crate::shadow::project::{Pointer, referent};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

/// `__follow_clone` for the contents of a `Box` or `Vec`. The clone of a constant gets no heap shadow.
#[inline]
pub(super) fn follow_owned<T: Differentiable + ?Sized>(
    original: &T,
    from: Place<T>,
    copy: &T,
    to: Place<T>,
) -> bool {
    original.__follow_clone(from, copy, if from.is_null() { Place::null() } else { to })
}

/// `__follow_clone` for a pointer whose clone normally has the same referent, and so shares its shadow.
#[inline]
fn follow_shared<P, T>(original: &P, from: Place<P>, copy: &P, to: Place<P>) -> bool
where
    P: Deref<Target = T> + Pointer<Referent = T>,
    T: Differentiable + ?Sized,
{
    let (original, copy): (&T, &T) = (original, copy);
    if std::ptr::addr_eq(original, copy) && size_of_val(original) == size_of_val(copy) {
        to.store(from.load());
        return true;
    }
    let from = referent(from);
    let fresh = if from.is_null() { Place::null() } else { Place::allocate(copy) };
    to.store(fresh.pointer());
    original.__follow_clone(from, copy, fresh)
}

impl<T: Differentiable + ?Sized> Differentiable for &T {
    type Tangent = T::Tangent;
    #[inline]
    fn zero_tangent(&self) -> T::Tangent {
        T::zero_tangent(self)
    }
    fn move_along(&mut self, step: &T::Tangent) {
        expect_no_step::<Self>(
            step,
            "it is a shared reference. Own the value, or mark the field `#[no_derivative]`",
        );
    }
    #[inline]
    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        T::__visit(self, referent(place), visitor);
    }
    #[inline]
    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        follow_shared(self, from, copy, to)
    }
}

impl<T: Differentiable + ?Sized> Differentiable for &mut T {
    type Tangent = T::Tangent;
    #[inline]
    fn zero_tangent(&self) -> T::Tangent {
        T::zero_tangent(self)
    }
    fn move_along(&mut self, step: &T::Tangent) {
        T::move_along(self, step);
    }
    #[inline]
    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        visitor.enter_loan();
        // A referent with no floats yet, such as `None`, needs room for those that may be written to it.
        T::__visit(self, referent(place).materialise(self), visitor);
    }
    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        follow_shared(self, from, copy, to)
    }
}

impl<T: Differentiable + ?Sized> Differentiable for Box<T> {
    type Tangent = T::Tangent;
    #[inline]
    fn zero_tangent(&self) -> T::Tangent {
        T::zero_tangent(self)
    }
    fn move_along(&mut self, step: &T::Tangent) {
        T::move_along(self, step);
    }
    #[inline]
    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        T::__visit(self, referent(place), visitor);
    }
    #[inline]
    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        follow_owned::<T>(self, referent(from), copy, referent(to))
    }
}

macro_rules! counted {
    ($($pointer:ident)*) => {$(
        impl<T: Differentiable + ?Sized> Differentiable for $pointer<T> {
            type Tangent = T::Tangent;
            #[inline]
            fn zero_tangent(&self) -> T::Tangent {
                T::zero_tangent(self)
            }
            fn move_along(&mut self, step: &T::Tangent) {
                match $pointer::get_mut(self) {
                    Some(unique) => unique.move_along(step),
                    None => expect_no_step::<Self>(
                        step,
                        "it has other owners. Keep the parameters in one place, and share them inside the function",
                    ),
                }
            }
            #[inline]
            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                T::__visit(self, referent(place), visitor);
            }
            #[inline]
            fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                follow_shared(self, from, copy, to)
            }
        }
    )*};
}
counted!(Rc Arc);
