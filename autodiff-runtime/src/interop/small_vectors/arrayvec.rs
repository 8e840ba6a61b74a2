//! `ArrayVec`.

use super::{as_vec, into_array};
use crate::differentiable::discrete::NoFloats;
use crate::rules::convert::{FromRule, TryFromRule};
use crate::rules::parts::{join_option, join_result, payload, replace, unit};
use crate::rules::vector::*;
use crate::shadow::project::assemble;
use crate::shadow::{Dual, Place, Shadow};
use crate::{Differentiable, NoTangent};
use arrayvec::{ArrayVec, CapacityError, IntoIter};
use autodiff_macros::rules;

#[diagnostic::do_not_recommend]
impl<T, const N: usize> Vector<T> for ArrayVec<T, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn as_vec(place: Place<Self>) -> Place<Vec<T>> {
        as_vec(place)
    }
    #[inline]
    #[track_caller]
    fn push(&mut self, element: T) {
        self.push(element);
    }
    #[inline]
    fn truncate(&mut self, len: usize) {
        self.truncate(len);
    }
    #[inline]
    fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool) {
        self.retain(keep);
    }
    #[inline]
    fn reserve(&mut self, _: usize) {}
}

like_vec!(impl[T, const N: usize] ArrayVec<T, N>, into IntoIter<T, N>);
tangents!(ArrayVec<T, N> => ArrayVec<T::Tangent, N>);
vector_rules!(impl[T, const N: usize] VectorRules for ArrayVec<T, N>);

#[rules(Sized)]
impl<T, const N: usize> ArrayVecRules<T, N> for ArrayVec<T, N> {
    fn is_full(&self) -> bool;
    fn remaining_capacity(&self) -> usize;

    fn try_push(this: Dual<&mut Self>, element: Dual<T>) -> Dual<Result<(), CapacityError<T>>> {
        if this.value.is_full() {
            return refused(CapacityError::new(element.value), element.shadow);
        }
        push(this, element).now();
        Dual::constant(Ok(()))
    }

    fn try_insert(
        this: Dual<&mut Self>,
        index: Dual<usize>,
        element: Dual<T>,
    ) -> Dual<Result<(), CapacityError<T>>> {
        if let Err(error) = this.value.try_insert(index.value, element.value) {
            return refused(error, element.shadow);
        }
        inserted(this, index.value, element.shadow);
        Dual::constant(Ok(()))
    }

    fn try_extend_from_slice(this: Dual<&mut Self>, other: Dual<&[T]>) -> Dual<Result<(), CapacityError>>
    where
        T: Copy,
    {
        let (len, result) = (this.value.len(), this.value.try_extend_from_slice(other.value));
        Dual::constant(result.map(|()| spliced(this, len, other.place(), other.value.len())))
    }

    fn pop_at(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<Option<T>> {
        join_option(this.value.pop_at(index.value).map(|value| removed(this, index.value, value)))
    }

    fn swap_pop(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<Option<T>> {
        join_option(this.value.swap_pop(index.value).map(|value| swap_removed(this, index.value, value)))
    }

    fn retain<F: FnMut(&mut T) -> bool>(this: Dual<&mut Self>, mut keep: Dual<F>) -> Dual<()>
    where
        T: Differentiable,
    {
        retain(this, |element| super::stays(&mut keep, element));
        unit()
    }

    fn take(this: Dual<&mut Self>) -> Dual<Self> {
        replace(this, Dual::constant(Self::new()))
    }

    fn into_inner(this: Dual<Self>) -> Dual<Result<[T; N], Self>> {
        into_array(this, Self::into_inner)
    }
}

impl<T, const N: usize> FromRule<[T; N]> for ArrayVec<T, N> {
    #[inline]
    fn from_dual(source: Dual<[T; N]>) -> Dual<Self> {
        from_array(source, Self::from)
    }
}

impl<T: Clone + Differentiable, const N: usize> TryFromRule<&[T]> for ArrayVec<T, N> {
    #[inline]
    fn try_from_dual(source: Dual<&[T]>) -> Dual<Result<Self, CapacityError>> {
        join_result(
            Self::try_from(source.value).map(|value| cloned_from(value, source)).map_err(Dual::constant),
        )
    }
}

/// An error has the shadow of the element that it hands back.
fn refused<T>(error: CapacityError<T>, element: Shadow<T>) -> Dual<Result<(), CapacityError<T>>> {
    join_result(Err(assemble(error, |place| place.field(0).store(element))))
}

#[rules(Sized)]
impl<T> CapacityErrorRules<T> for CapacityError<T> {
    fn simplify(self) -> CapacityError;

    fn element(this: Dual<Self>) -> Dual<T> {
        payload(this.value.element(), this.shadow)
    }
}

impl NoFloats for CapacityError {}

#[diagnostic::do_not_recommend]
impl Differentiable for CapacityError {
    type Tangent = NoTangent;
    fn zero_tangent(&self) -> NoTangent {
        NoTangent
    }
}
