//! `Cow` of a slice. The shadow of either variant starts with a pointer to that of the elements.

use super::convert::FromRule;
use super::parts::{payload, wrap};
use super::vec::to_vec;
use crate::Differentiable;
use crate::differentiable::traverse::Visitor;
use crate::resolve::subscript::Selector;
use crate::shadow::place::Holding;
use crate::shadow::project::{Elements, Field, Pointer, Subscript, key, referent, structured};
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use std::borrow::Cow;

structured!([T: Clone] Cow<'_, [T]>: Self::Borrowed, Self::Owned);

#[diagnostic::do_not_recommend]
impl<'a, T: Clone> Field<{ key("Borrowed") }, { key("0") }, &'a [T]> for Cow<'a, [T]> {
    #[inline]
    fn field(place: Place<Self>) -> Place<&'a [T]> {
        place.field(0)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Field<{ key("Owned") }, { key("0") }, Vec<T>> for Cow<'_, [T]> {
    #[inline]
    fn field(place: Place<Self>) -> Place<Vec<T>> {
        place.field(0)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Pointer for Cow<'_, [T]> {
    type Referent = [T];
    #[inline]
    fn referent(place: Place<Self>) -> Place<[T]> {
        place.referent(Holding::Counted)
    }
}

impl<T: Clone> Elements for Cow<'_, [T]> {
    type Element = T;
    #[inline]
    fn elements(place: Place<Self>) -> Place<[T]> {
        referent(place)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone, I: Selector<T>> Subscript<Self, I> for Cow<'_, [T]> {
    type Output = I::Output;
    #[inline]
    fn subscript(place: Place<Self>, primal: &Self, index: &I) -> Place<I::Output> {
        <[T]>::subscript(referent(place), primal, index)
    }
}

impl<T: Clone + Differentiable> Differentiable for Cow<'_, [T]> {
    type Tangent = Vec<T::Tangent>;

    fn zero_tangent(&self) -> Self::Tangent {
        T::__zero_tangents(self)
    }

    fn move_along(&mut self, step: &Self::Tangent) {
        self.to_mut().move_along(step);
    }

    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        match self {
            Cow::Borrowed(slice) => <&[T]>::__visit(slice, place.field(0), visitor),
            Cow::Owned(vector) => vector.__visit(place.field(0), visitor),
        }
    }

    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        match (self, copy) {
            (Cow::Borrowed(slice), Cow::Borrowed(copy)) => {
                <&[T]>::__follow_clone(slice, from.field(0), copy, to.field(0))
            }
            (Cow::Owned(vector), Cow::Owned(copy)) => vector.__follow_clone(from.field(0), copy, to.field(0)),
            _ => false,
        }
    }
}

impl<'a, T: Clone> FromRule<&'a [T]> for Cow<'a, [T]> {
    #[inline]
    fn from_dual(slice: Dual<&'a [T]>) -> Dual<Self> {
        wrap(slice, Cow::Borrowed)
    }
}

impl<T: Clone> FromRule<Vec<T>> for Cow<'_, [T]> {
    #[inline]
    fn from_dual(vector: Dual<Vec<T>>) -> Dual<Self> {
        wrap(vector, Cow::Owned)
    }
}

#[rules(Sized)]
impl<T: Clone + Differentiable> CowRules<T> for Cow<'_, [T]> {
    fn into_owned(this: Dual<Self>) -> Dual<Vec<T>> {
        match this.value {
            Cow::Borrowed(slice) => to_vec(payload(slice, this.shadow)),
            Cow::Owned(vector) => payload(vector, this.shadow),
        }
    }

    fn to_mut(this: Dual<&mut Self>) -> Dual<&mut Vec<T>> {
        let place = this.place();
        if let Cow::Borrowed(slice) = *this.value {
            let owned = wrap(to_vec(payload(slice, place.load())), Cow::Owned);
            place.store(owned.shadow);
            *this.value = owned.value;
        }
        place.field(0).lend(this.value.to_mut())
    }
}
