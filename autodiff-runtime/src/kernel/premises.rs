//! The tests of types that decide whether a kernel runs. Each is a constant once the types are known.

use crate::assumptions::namesakes::Decoy;
use crate::shadow::tag::{Tag, is_float, same_type};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;
use std::{iter, slice};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_float_reference<T>() -> bool {
    same_type::<T, &f64>()
        || same_type::<T, &f32>()
        || same_type::<T, &mut f64>()
        || same_type::<T, &mut f32>()
}

/// Whether `T` is a float or a reference to one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_real<T>(_: Tag<T>) -> bool {
    is_float::<T>() || is_float_reference::<T>()
}

/// Whether `T` is a float or an integer, or a shared reference to one.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_number<T: ?Sized>(_: Tag<T>) -> bool {
    macro_rules! any {
        ($($number:ty)*) => { $(same_type::<T, $number>() || same_type::<T, &$number>())||* };
    }
    any!(f64 f32 usize isize u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 bool)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_shared_real<T>(tag: Tag<T>) -> bool {
    is_real(tag) && is_number(tag)
}

/// What `kind` gives for a type of std's that a kernel knows.
pub struct Known;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_known<T>(_: Tag<T>) -> bool {
    same_type::<T, Known>()
}

/// `(&&Made(&iterator)).kind()` finds out whether an iterator is one whose items a kernel can find.
pub struct Made<'a, I>(pub &'a I);

pub trait KnownIterator: Sized {
    fn kind(self) -> Known {
        Known
    }
}

macro_rules! known_iterators {
    ($($iterator:ty),*) => { $(impl<T> KnownIterator for &&Made<'_, $iterator> {})* };
}
known_iterators!(
    slice::Iter<'_, T>,
    slice::IterMut<'_, T>,
    slice::Windows<'_, T>,
    slice::Chunks<'_, T>,
    slice::ChunksMut<'_, T>,
    slice::ChunksExact<'_, T>,
    slice::ChunksExactMut<'_, T>,
    iter::Copied<T>,
    iter::Cloned<T>,
    iter::Take<T>,
    iter::Skip<T>,
    iter::StepBy<T>,
    iter::Rev<T>,
    iter::Enumerate<T>
);
impl<A, B> KnownIterator for &&Made<'_, iter::Zip<A, B>> {}

pub trait UnknownIterator: Sized {
    fn kind(self) {}
}

impl<I> UnknownIterator for &Made<'_, I> {}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_plain_real<T>(_: Tag<T>) -> bool {
    is_float::<T>()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_real_vec<T>(_: Tag<T>) -> bool {
    same_type::<T, Vec<f64>>() || same_type::<T, Vec<f32>>()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn are_decoys<T>(_: Tag<T>) -> bool {
    same_type::<T, (Decoy, Decoy, Decoy, Decoy, Decoy)>()
}

/// `(&&fields(&value).inward()).kind()` finds out whether a field of the value can only be its own.
pub struct Fields<T: ?Sized>(Tag<T>);

pub fn fields<T: ?Sized>(_: &T) -> Fields<T> {
    Fields(Tag)
}

/// One of std's pointers, which has no field that a name could mean, and always leads to one place.
pub trait PlainPointer: Deref {}
impl<T: ?Sized> PlainPointer for &T {}
impl<T: ?Sized> PlainPointer for &mut T {}
impl<T: ?Sized> PlainPointer for Box<T> {}
impl<T: ?Sized> PlainPointer for Rc<T> {}
impl<T: ?Sized> PlainPointer for Arc<T> {}
impl<T> PlainPointer for Vec<T> {}

impl<P: PlainPointer> Fields<P> {
    pub fn inward(self) -> Fields<P::Target> {
        Fields(Tag)
    }
}

pub trait FieldsBehindDeref: Sized {
    fn kind(self) {}
}
impl<T: ?Sized + Deref> FieldsBehindDeref for &&Fields<T> {}

pub trait OwnFields: Sized {
    fn kind(self) -> Known {
        Known
    }
}
impl<T: ?Sized> OwnFields for &Fields<T> {}

pub trait InnermostFields: Sized {
    fn inward(self) -> Self {
        self
    }
}
impl<T: ?Sized> InnermostFields for Fields<T> {}
