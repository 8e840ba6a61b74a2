//! `Vec`. Most of its rules are those of any [`Vector`].

use super::clone::cloned_slice;
use super::parts::{again, apply, apply_both, ask, join_option, produce, reborrow, share, unit};
use super::vector::*;
use crate::Differentiable;
use crate::resolve::subscript::positions;
use crate::shadow::project::referent;
use crate::shadow::{Dual, Place, Slot};
use autodiff_macros::rules;
use std::ops::RangeBounds;

/// `vec![a, b, ..]`.
#[inline]
pub fn vec_from_array<T, const N: usize>(array: Dual<[T; N]>) -> Dual<Vec<T>> {
    from_array(array, Vec::from)
}

/// `vec![element; count]`.
#[inline]
#[autodiff_macros::unquoted]
pub fn vec_repeat<T: Clone + Differentiable>(element: Dual<T>, count: usize) -> Dual<Vec<T>> {
    if element.shadow.is_zero() {
        return Dual::constant(vec![element.value; count]);
    }
    build(count, |vector| resize(vector, count, element))
}

#[inline]
pub(super) fn vec_from_box<T>(owner: Dual<Box<[T]>>) -> Dual<Vec<T>> {
    Dual { shadow: referent(owner.slot().place()).into_vec(), value: owner.value.into_vec() }
}

/// The vector that `fill` makes of an empty one.
#[inline]
pub(super) fn build<T>(capacity: usize, fill: impl FnOnce(Dual<&mut Vec<T>>)) -> Dual<Vec<T>> {
    let (mut value, slot) = (Vec::with_capacity(capacity), Slot::zero());
    fill(slot.place_mut().lend(&mut value));
    Dual { value, shadow: slot.get() }
}

/// `slice.to_vec()`.
#[inline]
#[track_caller]
pub(super) fn to_vec<T: Clone + Differentiable>(slice: Dual<&[T]>) -> Dual<Vec<T>> {
    cloned_from(slice.value.to_vec(), slice)
}

#[inline]
#[track_caller]
pub(super) fn extend_from_slice<T: Clone + Differentiable>(vector: Dual<&mut Vec<T>>, slice: Dual<&[T]>) {
    let tail = vector.value.len()..vector.value.len() + slice.value.len();
    vector.value.extend_from_slice(slice.value);
    let buffer = follow(vector.place(), tail.start, tail.end, !slice.place().is_null());
    cloned_slice(slice.value, slice.place(), &vector.value[tail.clone()], buffer.range(tail));
}

vector_rules!(impl[T] VectorRules for Vec<T>);
growable_rules!(impl[T] GrowableRules for Vec<T>, by std::convert::identity);

#[rules(Sized)]
impl<T> VecRules<T> for Vec<T> {
    fn shrink_to(&mut self, capacity: usize);

    fn pop_if(this: Dual<&mut Self>, predicate: Dual<impl FnOnce(&mut T) -> bool>) -> Dual<Option<T>> {
        let (len, buffer) = (this.value.len(), open(&this));
        let value = this.value.pop_if(|last| apply(predicate, buffer.element(len - 1).lend(last)).value);
        join_option(value.map(|value| popped(this, value)))
    }

    fn append(this: Dual<&mut Self>, other: Dual<&mut Self>) -> Dual<()> {
        append(this, other, Self::append);
        unit()
    }

    fn extend_from_slice(this: Dual<&mut Self>, other: Dual<&[T]>) -> Dual<()>
    where
        T: Clone + Differentiable,
    {
        extend_from_slice(this, other);
        unit()
    }

    fn extend_from_within<R: RangeBounds<usize>>(this: Dual<&mut Self>, range: Dual<R>) -> Dual<()>
    where
        T: Clone + Differentiable,
    {
        let (old, source) = (this.value.len(), positions(&range.value, this.value.len()));
        this.value.extend_from_within(range.value);
        let (buffer, tail) = (follow(this.place(), old, this.value.len(), false), old..this.value.len());
        let (from, to) = (buffer.range(source.clone()), buffer.range(tail.clone()));
        cloned_slice(&this.value[source], from, &this.value[tail], to);
        unit()
    }

    fn split_off(this: Dual<&mut Self>, at: Dual<usize>) -> Dual<Self> {
        let (at, len) = (at.value, this.value.len());
        let tail = moved(this.value.split_off(at), this.place().buffer().range(at..len));
        follow(this.place(), len, at, false);
        tail
    }

    fn retain<F: FnMut(&T) -> bool>(this: Dual<&mut Self>, mut keep: Dual<F>) -> Dual<()> {
        retain(this, |element| ask(again(&mut keep), share(&element)));
        unit()
    }
}

#[rules(Sized)]
impl<T, const N: usize> VecOfArraysRules<T> for Vec<[T; N]> {
    fn into_flattened(this: Dual<Self>) -> Dual<Vec<T>> {
        let slot = this.slot();
        moved(this.value.into_flattened(), slot.place().buffer().cast())
    }
}
