//! The iterators that borrow a slice. They keep std's types, which users name in signatures.
//!
//! Each item is a part of the slice, and its shadow is as far into the slice's shadow.

use super::cursor::{Advance, Cursor};
use super::source::{IntoSource, Source};
use crate::real::rarely;
use crate::shadow::project::Elements;
use crate::shadow::word::Address;
use crate::shadow::{Dual, Place, Shadow, Slot};
use autodiff_macros::rules;
use std::ops::Deref;
use std::slice::{
    Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, RChunks, RChunksExact, RChunksExactMut,
    RChunksMut, Windows,
};

/// Where a slice and its shadow start. These two words are the shadow of an iterator over it.
#[derive(Clone, Copy)]
pub struct Origin {
    shadow: Address,
    primal: usize,
}

impl Origin {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new<T>(slice: &[T], place: Place<[T]>) -> Self {
        let shadow =
            Address::of_stored(place.materialise(slice).range(0..slice.len()).pointer::<&[T]>().word(0));
        Self { shadow, primal: slice.as_ptr().addr() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of<I>(iterator: &Shadow<I>) -> Self {
        Self { shadow: Address::of_stored(iterator.word(0)), primal: iterator.word(1) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn iterate<I>(self, iterator: I) -> Dual<I> {
        let primal = if self.shadow.is_null() { 0 } else { self.primal };
        Dual {
            value: iterator,
            shadow: Shadow::zero().with_word(0, self.shadow.stored()).with_word(1, primal),
        }
    }

    /// The shadow of a reference to an element or a run of elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn locate<P: Deref>(self, part: &P) -> Shadow<P> {
        if self.shadow.is_null() {
            rarely();
            return Shadow::zero();
        }
        let offset = (&raw const **part).addr() - self.primal;
        let pointer = Shadow::zero().with_word(0, self.shadow.offset_within(offset).stored());
        if size_of::<P>() > size_of::<usize>() { pointer.with_word(1, size_of_val(&**part)) } else { pointer }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lend<P: Deref>(self, part: P) -> Dual<P> {
        Dual { shadow: self.locate(&part), value: part }
    }
}

impl<I: Iterator<Item: Deref>> Cursor<I> for Origin {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow(&mut self, _: &I, item: &I::Item, _: Advance) -> Shadow<I::Item> {
        self.locate(item)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_indexed(&self, _: &I) -> bool {
        true
    }
}

macro_rules! slice_iterators {
    ($($name:ident([$($mutable:tt)?] $($size:ident)?) -> $iterator:ident;)*) => {
        #[rules]
        impl<T> SliceIteratorRules<T> for [T] {$(
            fn $name<'a>(this: Dual<&'a $($mutable)? Self> $(, $size: Dual<usize>)?) -> Dual<$iterator<'a, T>> {
                Origin::new(this.value, this.place()).iterate(this.value.$name($($size.value)?))
            }
        )*}

        $(impl<T> Source for $iterator<'_, T> {
            type Cursor = Origin;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn cursor(shadow: Shadow<Self>) -> Origin {
                Origin::of(&shadow)
            }
        })*
    };
}
slice_iterators! {
    iter([]) -> Iter;
    iter_mut([mut]) -> IterMut;
    windows([] size) -> Windows;
    chunks([] size) -> Chunks;
    chunks_mut([mut] size) -> ChunksMut;
    chunks_exact([] size) -> ChunksExact;
    chunks_exact_mut([mut] size) -> ChunksExactMut;
    rchunks([] size) -> RChunks;
    rchunks_mut([mut] size) -> RChunksMut;
    rchunks_exact([] size) -> RChunksExact;
    rchunks_exact_mut([mut] size) -> RChunksExactMut;
}

/// The methods that return what an iterator has yet to yield, or never will.
macro_rules! remainders {
    (
        shared { $($rules:ident for $iterator:ident: $name:ident,)* }
        exclusive { $($rules_mut:ident for $iterator_mut:ident: $name_mut:ident,)* }
    ) => {
        $(#[rules]
        impl<'a, T> $rules<'a, T> for $iterator<'a, T> {
            fn $name(this: Dual<&Self>) -> Dual<&'a [T]> {
                Origin::of(&this.place().load()).lend(this.value.$name())
            }
        })*

        $(#[rules(Sized)]
        impl<'a, T> $rules_mut<'a, T> for $iterator_mut<'a, T> {
            fn $name_mut(this: Dual<Self>) -> Dual<&'a mut [T]> {
                Origin::of(&this.shadow).lend(this.value.$name_mut())
            }
        })*
    };
}
remainders! {
    shared {
        IterRules for Iter: as_slice,
        ChunksExactRules for ChunksExact: remainder,
        RChunksExactRules for RChunksExact: remainder,
    }
    exclusive {
        IterMutRules for IterMut: into_slice,
        ChunksExactMutRules for ChunksExactMut: into_remainder,
        RChunksExactMutRules for RChunksExactMut: into_remainder,
    }
}

macro_rules! borrowed_sequences {
    ($(impl<$(const $length:ident)?> $sequence:ty),*) => {$(
        borrowed_sequences!(@one [$($length)?] &$sequence, place);
        borrowed_sequences!(@one [$($length)?] &mut $sequence, place_mut);
    )*};
    (@one [$($length:ident)?] $reference:ty, $place:ident) => {
        impl<T $(, const $length: usize)?> IntoSource for $reference {
            type Cursor = Origin;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn cursor(&self, shadow: Shadow<Self>) -> Origin {
                Origin::new(&self[..], Self::elements(Slot::new(shadow).$place()))
            }
        }
    };
}
borrowed_sequences!(impl<> [T], impl<> Vec<T>, impl<> Box<[T]>, impl<const N> [T; N]);
