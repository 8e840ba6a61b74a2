//! Slices: their parts, and copies between them. `Vec`s and arrays reach these rules by autoderef.

pub mod order;

use super::clone::{cloned, cloned_slice};
use super::parts::{again, join_array, join_option, join_pair, join_result, produce, reborrow, unit};
use super::vec::{build, extend_from_slice, to_vec};
use crate::Differentiable;
use crate::resolve::subscript::{Selector, positions};
use crate::shadow::project::Elements;
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use std::borrow::Borrow;
use std::ops::{Deref, RangeBounds};
use std::slice::GetDisjointMutError;

/// Gives `put` each index and value of `count - 1` clones of `element` and then of itself, as std does, and
/// stores their shadows in `target`.
#[inline]
#[track_caller]
pub(super) fn repeat<T: Clone + Differentiable>(
    target: Place<[T]>,
    count: usize,
    element: Dual<T>,
    mut put: impl FnMut(usize, T),
) {
    let Some(last) = count.checked_sub(1) else { return };
    if element.shadow.is_zero() {
        target.fill(&element.shadow, count);
        (0..last).for_each(|i| put(i, element.value.clone()));
    } else {
        let slot = element.slot();
        for i in 0..last {
            let clone = cloned(slot.place().lend(&element.value));
            target.element(i).store(clone.shadow);
            put(i, clone.value);
        }
        target.element(last).store(element.shadow);
    }
    put(last, element.value);
}

/// The two parts that the slice at `place` was cut into.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn halves<T, R: Deref<Target = [T]>>(place: Place<[T]>, (head, tail): (R, R)) -> Dual<(R, R)> {
    let (middle, len) = (head.len(), head.len() + tail.len());
    join_pair(place.range(0..middle).lend(head), place.range(middle..len).lend(tail))
}

/// Declares each rule for a shared and for an exclusive borrow, from one body. `place` and `len` are those
/// of the slice, and `found` is what std's method returns.
macro_rules! part_rules {
    ($(
        fn $shared:ident | $exclusive:ident [$($generics:tt)*] ($($parameter:ident: $type:ty),*)
            -> $result:ty | $result_mut:ty = |$place:ident, $len:pat_param, $found:ident| $body:expr;
    )*) => {
        #[rules]
        impl<T> SlicePartRules<T> for [T] {$(
            fn $shared<$($generics)*>(this: Dual<&Self>, $($parameter: Dual<$type>),*) -> Dual<$result> {
                let ($place, $len) = (this.place(), this.value.len());
                let $found = this.value.$shared($($parameter.value.clone()),*);
                $body
            }

            fn $exclusive<$($generics)*>(
                this: Dual<&mut Self>,
                $($parameter: Dual<$type>),*
            ) -> Dual<$result_mut> {
                let ($place, $len) = (this.place(), this.value.len());
                let $found = this.value.$exclusive($($parameter.value.clone()),*);
                $body
            }
        )*}
    };
}

part_rules! {
    fn get | get_mut [I: Selector<T>] (index: I) -> Option<&I::Output> | Option<&mut I::Output> =
        |place, len, part| join_option(part.map(|part| index.value.select(place, len).lend(part)));

    fn first | first_mut [] () -> Option<&T> | Option<&mut T> =
        |place, _, first| join_option(first.map(|first| place.element(0).lend(first)));

    fn last | last_mut [] () -> Option<&T> | Option<&mut T> =
        |place, len, last| join_option(last.map(|last| place.element(len - 1).lend(last)));

    fn split_at | split_at_mut [] (middle: usize) -> (&[T], &[T]) | (&mut [T], &mut [T]) =
        |place, _, parts| halves(place, parts);

    fn split_at_checked | split_at_mut_checked [] (middle: usize)
        -> Option<(&[T], &[T])> | Option<(&mut [T], &mut [T])> =
        |place, _, parts| join_option(parts.map(|parts| halves(place, parts)));

    fn split_first | split_first_mut [] () -> Option<(&T, &[T])> | Option<(&mut T, &mut [T])> =
        |place, len, parts| join_option(parts.map(|(first, rest)| {
            join_pair(place.element(0).lend(first), place.range(1..len).lend(rest))
        }));

    fn split_last | split_last_mut [] () -> Option<(&T, &[T])> | Option<(&mut T, &mut [T])> =
        |place, len, parts| join_option(parts.map(|(last, rest)| {
            join_pair(place.element(len - 1).lend(last), place.range(0..len - 1).lend(rest))
        }));

    fn first_chunk | first_chunk_mut [const N: usize] () -> Option<&[T; N]> | Option<&mut [T; N]> =
        |place, _, chunk| join_option(chunk.map(|chunk| place.as_array().lend(chunk)));

    fn last_chunk | last_chunk_mut [const N: usize] () -> Option<&[T; N]> | Option<&mut [T; N]> =
        |place, len, chunk| join_option(chunk.map(|chunk| place.range(len - N..len).as_array().lend(chunk)));

    fn split_first_chunk | split_first_chunk_mut [const N: usize] ()
        -> Option<(&[T; N], &[T])> | Option<(&mut [T; N], &mut [T])> =
        |place, len, parts| join_option(parts.map(|(chunk, rest)| {
            join_pair(place.as_array().lend(chunk), place.range(N..len).lend(rest))
        }));

    fn split_last_chunk | split_last_chunk_mut [const N: usize] ()
        -> Option<(&[T], &[T; N])> | Option<(&mut [T], &mut [T; N])> =
        |place, len, parts| join_option(parts.map(|(rest, chunk)| {
            join_pair(place.range(0..len - N).lend(rest), place.range(len - N..len).as_array().lend(chunk))
        }));

    fn as_chunks | as_chunks_mut [const N: usize] () -> (&[[T; N]], &[T]) | (&mut [[T; N]], &mut [T]) =
        |place, len, parts| {
            let whole = len - len % N;
            join_pair(place.range(0..whole).cast().lend(parts.0), place.range(whole..len).lend(parts.1))
        };

    fn as_rchunks | as_rchunks_mut [const N: usize] () -> (&[T], &[[T; N]]) | (&mut [T], &mut [[T; N]]) =
        |place, len, parts| {
            join_pair(place.range(0..len % N).lend(parts.0), place.range(len % N..len).cast().lend(parts.1))
        };
}

#[rules]
impl<T> SliceRules<T> for [T] {
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;

    /// The index is checked all the same, since the shadow's must be.
    fn get_unchecked<I: Selector<T>>(this: Dual<&Self>, index: Dual<I>) -> Dual<&I::Output> {
        index.value.select(this.place(), this.value.len()).lend(&this.value[index.value])
    }

    fn get_unchecked_mut<I: Selector<T>>(this: Dual<&mut Self>, index: Dual<I>) -> Dual<&mut I::Output> {
        index.value.select(this.place(), this.value.len()).lend(&mut this.value[index.value])
    }

    fn get_disjoint_mut<const N: usize>(
        this: Dual<&mut Self>,
        indices: Dual<[usize; N]>,
    ) -> Dual<Result<[&mut T; N], GetDisjointMutError>> {
        let place = this.place();
        let found = this.value.get_disjoint_mut(indices.value).map(|elements| {
            let mut elements = elements.into_iter();
            join_array(|i| place.element(indices.value[i]).lend(elements.next().expect("there are `N`")))
        });
        join_result(found.map_err(Dual::constant))
    }

    fn to_vec(this: Dual<&Self>) -> Dual<Vec<T>>
    where
        T: Clone + Differentiable,
    {
        to_vec(this)
    }

    fn to_owned(this: Dual<&Self>) -> Dual<Vec<T>>
    where
        T: Clone + Differentiable,
    {
        to_vec(this)
    }

    fn repeat(this: Dual<&Self>, count: Dual<usize>) -> Dual<Vec<T>>
    where
        T: Copy,
    {
        let (value, source, len) = (this.value.repeat(count.value), this.place(), this.value.len());
        if source.is_null() || len == 0 {
            return Dual::constant(value);
        }
        let buffer = Place::block(value.len());
        (0..count.value).for_each(|i| buffer.range(i * len..(i + 1) * len).copy_from(source, len));
        Dual { value, shadow: buffer.into_vec() }
    }

    fn fill(this: Dual<&mut Self>, element: Dual<T>) -> Dual<()>
    where
        T: Clone + Differentiable,
    {
        repeat(this.place(), this.value.len(), element, |i, value| this.value[i] = value);
        unit()
    }

    fn fill_with<F: FnMut() -> T>(this: Dual<&mut Self>, mut f: Dual<F>) -> Dual<()> {
        let place = this.place();
        for (i, element) in this.value.iter_mut().enumerate() {
            place.element(i).lend(element).set(produce(again(&mut f)));
        }
        unit()
    }

    fn copy_from_slice(this: Dual<&mut Self>, source: Dual<&Self>) -> Dual<()>
    where
        T: Copy,
    {
        this.value.copy_from_slice(source.value);
        this.place().copy_from(source.place(), source.value.len());
        unit()
    }

    fn clone_from_slice(this: Dual<&mut Self>, source: Dual<&Self>) -> Dual<()>
    where
        T: Clone + Differentiable,
    {
        this.value.clone_from_slice(source.value);
        cloned_slice(source.value, source.place(), this.value, this.place());
        unit()
    }

    fn copy_within<R: RangeBounds<usize>>(this: Dual<&mut Self>, source: Dual<R>, to: Dual<usize>) -> Dual<()>
    where
        T: Copy,
    {
        let bounds = (source.value.start_bound().cloned(), source.value.end_bound().cloned());
        this.value.copy_within(bounds, to.value);
        let (place, source) = (this.place(), positions(&bounds, this.value.len()));
        place.range(to.value..to.value + source.len()).copy_from(place.range(source.clone()), source.len());
        unit()
    }

    fn swap_with_slice(this: Dual<&mut Self>, other: Dual<&mut Self>) -> Dual<()> {
        this.value.swap_with_slice(other.value);
        (0..this.value.len())
            .for_each(|i| order::exchange(this.place().element(i), other.place().element(i)));
        unit()
    }
}

#[rules]
impl<T, const N: usize> SliceOfArraysRules<T> for [[T; N]] {
    fn as_flattened(this: Dual<&Self>) -> Dual<&[T]> {
        this.place().cast().lend(this.value.as_flattened())
    }

    fn as_flattened_mut(this: Dual<&mut Self>) -> Dual<&mut [T]> {
        this.place().cast().lend(this.value.as_flattened_mut())
    }
}

#[rules]
impl<V: Elements<Element = T> + Borrow<[T]>, T> ConcatRules<T> for [V] {
    fn concat(this: Dual<&Self>) -> Dual<Vec<T>>
    where
        T: Clone + Differentiable,
    {
        build(this.value.iter().map(|part| part.borrow().len()).sum(), |mut whole| {
            for (i, part) in this.value.iter().enumerate() {
                let part = V::elements(this.place().element(i)).lend(part.borrow());
                extend_from_slice(reborrow(&mut whole), part);
            }
        })
    }
}
