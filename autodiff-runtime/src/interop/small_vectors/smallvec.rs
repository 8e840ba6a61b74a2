//! `SmallVec`.

use super::{as_vec, into_array};
use crate::Differentiable;
use crate::rules::convert::FromRule;
use crate::rules::iterator::{FromItems, Variation, items};
use crate::rules::parts::{again, apply, apply_both, join_option, produce, reborrow, unit};
use crate::rules::vector::*;
use crate::shadow::parameter::Items;
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use smallvec::{Array, IntoIter, SmallVec, ToSmallVec};

like_vec!(impl[T, A: Array<Item = T>] SmallVec<A>, into IntoIter<A>);
tangents!(SmallVec<[T; N]> => SmallVec<[T::Tangent; N]>);
vector_rules!(impl[T, A: Array<Item = T>] VectorRules for SmallVec<A>);
growable_rules!(impl[T, A: Array<Item = T>] GrowableRules for SmallVec<A>, by as_vec);

#[rules(Sized)]
impl<T, A: Array<Item = T>> SmallVecRules<T> for SmallVec<A> {
    fn spilled(&self) -> bool;
    fn inline_size(&self) -> usize;
    fn grow(&mut self, capacity: usize);

    fn from_vec(vector: Dual<Vec<T>>) -> Dual<Self> {
        let buffer = buffer(vector.slot().place());
        owning(Self::from_vec(vector.value), buffer)
    }

    fn into_vec(this: Dual<Self>) -> Dual<Vec<T>> {
        let buffer = buffer(this.slot().place());
        owning(this.value.into_vec(), buffer)
    }

    fn from_slice(slice: Dual<&[T]>) -> Dual<Self>
    where
        T: Copy,
    {
        moved(Self::from_slice(slice.value), slice.place())
    }

    fn from_elem(element: Dual<T>, count: Dual<usize>) -> Dual<Self>
    where
        T: Clone + Differentiable,
    {
        repeated(element, |element| Self::from_elem(element, count.value))
    }

    fn extend_from_slice(this: Dual<&mut Self>, other: Dual<&[T]>) -> Dual<()>
    where
        T: Copy,
    {
        let len = this.value.len();
        this.value.extend_from_slice(other.value);
        spliced(this, len, other.place(), other.value.len());
        unit()
    }

    fn insert_from_slice(this: Dual<&mut Self>, index: Dual<usize>, other: Dual<&[T]>) -> Dual<()>
    where
        T: Copy,
    {
        this.value.insert_from_slice(index.value, other.value);
        spliced(this, index.value, other.place(), other.value.len());
        unit()
    }

    fn insert_many<J: IntoIterator<Item = T>>(
        this: Dual<&mut Self>,
        index: Dual<usize>,
        source: Dual<J, Items<J, impl Variation<J>>>,
    ) -> Dual<()> {
        let new = Vec::from_items(items(source));
        let (count, buffer) = (new.value.len(), buffer(new.slot().place()));
        this.value.insert_many(index.value, new.value);
        spliced(this, index.value, buffer, count);
        unit()
    }

    fn append<B: Array<Item = T>>(this: Dual<&mut Self>, other: Dual<&mut SmallVec<B>>) -> Dual<()> {
        append(this, other, Self::append);
        unit()
    }

    fn retain<F: FnMut(&mut T) -> bool>(this: Dual<&mut Self>, mut keep: Dual<F>) -> Dual<()>
    where
        T: Differentiable,
    {
        retain(this, |element| super::stays(&mut keep, element));
        unit()
    }
}

#[rules(Sized)]
impl<T, const N: usize> SizedSmallVecRules<T, N> for SmallVec<[T; N]> {
    fn from_buf(array: Dual<[T; N]>) -> Dual<Self> {
        from_array(array, Self::from_buf)
    }

    fn from_buf_and_len(array: Dual<[T; N]>, len: Dual<usize>) -> Dual<Self> {
        from_array(array, |array| Self::from_buf_and_len(array, len.value))
    }

    fn into_inner(this: Dual<Self>) -> Dual<Result<[T; N], Self>> {
        into_array(this, Self::into_inner)
    }
}

#[rules]
impl<T: Copy> ToSmallVecRules<T> for [T] {
    fn to_smallvec<A: Array<Item = T>>(this: Dual<&Self>) -> Dual<SmallVec<A>> {
        moved(this.value.to_smallvec(), this.place())
    }
}

impl<T, const N: usize> FromRule<[T; N]> for SmallVec<[T; N]> {
    #[inline]
    fn from_dual(source: Dual<[T; N]>) -> Dual<Self> {
        from_array(source, Self::from)
    }
}

impl<T, A: Array<Item = T>> FromRule<Vec<T>> for SmallVec<A> {
    #[inline]
    fn from_dual(source: Dual<Vec<T>>) -> Dual<Self> {
        Self::autodiff_path_derivative_of_from_vec(source)
    }
}

impl<T: Clone + Differentiable, A: Array<Item = T>> FromRule<&[T]> for SmallVec<A> {
    #[inline]
    fn from_dual(source: Dual<&[T]>) -> Dual<Self> {
        cloned_from(Self::from(source.value), source)
    }
}
