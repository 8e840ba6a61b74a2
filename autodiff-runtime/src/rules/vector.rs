//! What `Vec` shares with its likes, `ArrayVec` and `SmallVec`. Each rule changes the primal first, so that a bad index
//! panics as it does in std.

use super::clone::{cloned_slice, shadow_of_clone};
use super::iterator::{Duals, Tracked, track};
use crate::Differentiable;
use crate::resolve::subscript::positions;
use crate::shadow::project::assemble;
use crate::shadow::{Dual, Place, Shadow};
use crate::step::Store;
use std::ops::{Bound, DerefMut, RangeBounds};

/// A sequence of `T` that has the shadow of a `Vec`. Its methods are the type's own.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow varying values into the macro that makes this `{Self}`",
    note = "`smallvec!` needs the feature `smallvec` of autodiff-runtime; for any other, write the code out"
)]
pub trait Vector<T>: DerefMut<Target = [T]> + Sized {
    fn as_vec(place: Place<Self>) -> Place<Vec<T>>;
    fn push(&mut self, element: T);
    fn truncate(&mut self, len: usize);
    fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool);
    fn reserve(&mut self, additional: usize);
}

/// One that can grow on the heap.
pub trait Growable<T>: Vector<T> {
    fn dedup_by(&mut self, is_repeat: impl FnMut(&mut T, &mut T) -> bool);
}

/// The place of the elements, which leaves the shadow of a constant vector zero.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn buffer<T, V: Vector<T>>(place: Place<V>) -> Place<[T]> {
    let vector = V::as_vec(place);
    if vector.is_null() { Place::null() } else { vector.buffer() }
}

/// The same, made if the vector is constant, so that its elements can be lent mutably.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn open<T, V: Vector<T>>(vector: &Dual<&mut V>) -> Place<[T]> {
    V::as_vec(vector.place()).buffer().materialise(vector.value)
}

/// The vector that `make` moves the elements of an array to.
#[inline]
pub(crate) fn from_array<T, const N: usize, V: Vector<T>>(
    array: Dual<[T; N]>,
    make: impl FnOnce([T; N]) -> V,
) -> Dual<V> {
    let slot = array.slot();
    let elements = if array.shadow.is_zero() { Place::null() } else { slot.place().unsize() };
    moved(make(array.value), elements)
}

/// A vector that takes over this buffer.
#[inline]
pub(crate) fn owning<T, V: Vector<T>>(value: V, buffer: Place<[T]>) -> Dual<V> {
    if buffer.is_null() {
        return Dual::constant(value);
    }
    assemble(value, |place| V::as_vec(place).store(buffer.into_vec()))
}

/// A vector whose elements were moved or copied from `source`.
#[inline]
pub(crate) fn moved<T, V: Vector<T>>(value: V, source: Place<[T]>) -> Dual<V> {
    if source.is_null() {
        return Dual::constant(value);
    }
    let buffer = Place::block(value.len());
    buffer.copy_from(source, value.len());
    owning(value, buffer)
}

/// A vector whose elements were cloned from `slice`.
#[inline]
#[track_caller]
pub(crate) fn cloned_from<T: Clone + Differentiable, V: Vector<T>>(value: V, slice: Dual<&[T]>) -> Dual<V> {
    if slice.place().is_null() {
        return Dual::constant(value);
    }
    let buffer = Place::block(value.len());
    cloned_slice(slice.value, slice.place(), &value, buffer);
    owning(value, buffer)
}

/// The vector that `make` fills with clones of an element.
#[inline]
#[track_caller]
pub(crate) fn repeated<T: Clone + Differentiable, V: Vector<T>>(
    element: Dual<T>,
    make: impl FnOnce(T) -> V,
) -> Dual<V> {
    if element.shadow.is_zero() {
        return Dual::constant(make(element.value));
    }
    let (value, slot) = (make(element.value.clone()), element.slot());
    let buffer = Place::block(value.len());
    for (i, copy) in value.iter().enumerate() {
        buffer.element(i).store(shadow_of_clone(&element.value, slot.place(), copy));
    }
    owning(value, buffer)
}

/// [`Place::resize`], except that a constant vector that gains only constants stays without a buffer.
#[inline]
pub(crate) fn follow<T, V: Vector<T>>(
    place: Place<V>,
    old: usize,
    new: usize,
    gains_varying: bool,
) -> Place<[T]> {
    if gains_varying || !buffer(place).is_null() { V::as_vec(place).resize(old, new) } else { Place::null() }
}

#[inline]
#[must_use]
pub(crate) fn push<T, V: Vector<T>>(vector: Dual<&mut V>, element: Dual<T>) -> Store<T> {
    let len = vector.value.len();
    vector.value.push(element.value);
    let grow = || follow(vector.place(), len, len + 1, !element.shadow.is_zero()).element(len);
    Store(V::as_vec(vector.place()).extended(len).unwrap_or_else(grow), element.shadow)
}

/// Follows the insertion of an element.
#[inline]
#[track_caller]
pub(crate) fn inserted<T, V: Vector<T>>(vector: Dual<&mut V>, index: usize, shadow: Shadow<T>) {
    let len = vector.value.len() - 1;
    let buffer = follow(vector.place(), len, len + 1, !shadow.is_zero());
    buffer.range(index + 1..len + 1).copy_from(buffer.range(index..len), len - index);
    buffer.element(index).store(shadow);
}

/// Follows the removal of the last element, which was `value`.
#[inline]
pub(crate) fn popped<T, V: Vector<T>>(vector: Dual<&mut V>, value: T) -> Dual<T> {
    let len = vector.value.len();
    let shadow = buffer(vector.place()).element(len).load();
    follow(vector.place(), len + 1, len, false);
    Dual { value, shadow }
}

/// The same for any element, if those behind it moved down.
#[inline]
pub(crate) fn removed<T, V: Vector<T>>(vector: Dual<&mut V>, index: usize, value: T) -> Dual<T> {
    let (len, buffer) = (vector.value.len(), buffer(vector.place()));
    let shadow = buffer.element(index).load();
    buffer.range(index..len).copy_from(buffer.range(index + 1..len + 1), len - index);
    follow(vector.place(), len + 1, len, false);
    Dual { value, shadow }
}

/// The same, if the last one took its place.
#[inline]
pub(crate) fn swap_removed<T, V: Vector<T>>(vector: Dual<&mut V>, index: usize, value: T) -> Dual<T> {
    let (len, buffer) = (vector.value.len(), buffer(vector.place()));
    let shadow = buffer.element(index).load();
    buffer.element(index).store(buffer.element(len).load());
    follow(vector.place(), len + 1, len, false);
    Dual { value, shadow }
}

#[inline]
pub(crate) fn truncate<T, V: Vector<T>>(vector: Dual<&mut V>, len: usize) {
    let old = vector.value.len();
    vector.value.truncate(len);
    follow(vector.place(), old, vector.value.len(), false);
}

/// Follows a move or bitwise copy of `count` elements from `source` to this index.
#[inline]
pub(crate) fn spliced<T, V: Vector<T>>(vector: Dual<&mut V>, index: usize, source: Place<[T]>, count: usize) {
    let (old, len) = (vector.value.len() - count, vector.value.len());
    let buffer = follow(vector.place(), old, len, !source.is_null());
    if index < old {
        buffer.range(index + count..len).copy_from(buffer.range(index..old), old - index);
    }
    buffer.range(index..index + count).copy_from(source, count);
}

/// `plain` moves the elements of `other` to the end of `vector`.
#[inline]
pub(crate) fn append<T, V: Vector<T>, W: Vector<T>>(
    vector: Dual<&mut V>,
    other: Dual<&mut W>,
    plain: impl FnOnce(&mut V, &mut W),
) {
    let (old, count) = (vector.value.len(), other.value.len());
    plain(vector.value, other.value);
    spliced(vector, old, buffer(other.place()), count);
    follow(other.place(), count, 0, false);
}

#[track_caller]
pub(crate) fn resize<T: Clone + Differentiable, V: Vector<T>>(
    vector: Dual<&mut V>,
    len: usize,
    element: Dual<T>,
) {
    let old = vector.value.len();
    if len <= old {
        return truncate(vector, len);
    }
    let buffer = follow(vector.place(), old, len, !element.shadow.is_zero());
    vector.value.reserve(len - old);
    super::slice::repeat(buffer.range(old..len), len - old, element, |_, value| vector.value.push(value));
}

pub(crate) type Drained<T> = Dual<Tracked<Duals<Vec<T>>>>;

/// The elements leave at once, by `plain`, since the vector's shadow cannot wait for the iterator to be dropped.
#[inline]
pub(crate) fn drain<T, V: Vector<T>>(
    this: Dual<&mut V>,
    range: impl RangeBounds<usize>,
    plain: impl FnOnce(&mut V, (Bound<usize>, Bound<usize>)) -> Vec<T>,
) -> Drained<T> {
    let (len, bounds) = (this.value.len(), (range.start_bound().cloned(), range.end_bound().cloned()));
    let (values, buffer, gap) = (plain(this.value, bounds), buffer(this.place()), positions(&bounds, len));
    let drained = moved(values, buffer.range(gap.clone()));
    buffer.range(gap.start..len).copy_from(buffer.range(gap.end..len), len - gap.end);
    follow(this.place(), len, len - gap.len(), false);
    track(drained.into_items())
}

/// Follows the removal of some elements in one pass, which moves the others down.
pub(super) struct Compaction<T> {
    buffer: Place<[T]>,
    seen: usize,
    kept: usize,
}

impl<T> Compaction<T> {
    /// The first `kept` elements stay without being judged.
    pub(super) fn new(buffer: Place<[T]>, kept: usize) -> Self {
        Self { buffer, seen: kept, kept }
    }

    /// The place of the element that is being judged.
    pub(super) fn current(&self) -> Place<T> {
        self.buffer.element(self.seen)
    }

    pub(super) fn advance(&mut self, stays: bool) -> bool {
        if stays && self.kept < self.seen {
            self.buffer.element(self.kept).store(self.current().load());
        }
        self.seen += 1;
        self.kept += usize::from(stays);
        stays
    }
}

/// `keep` is shown each element in order, and may change it.
pub(crate) fn retain<T, V: Vector<T>>(vector: Dual<&mut V>, mut keep: impl FnMut(Dual<&mut T>) -> bool) {
    let (old, mut pass) = (vector.value.len(), Compaction::new(open(&vector), 0));
    vector.value.retain_mut(|element| {
        let stays = keep(pass.current().lend(element));
        pass.advance(stays)
    });
    follow(vector.place(), old, pass.kept, false);
}

/// `is_repeat` is shown each element but the first, and the last one that stayed.
pub(crate) fn dedup<T, V: Growable<T>>(
    vector: Dual<&mut V>,
    mut is_repeat: impl FnMut(Dual<&mut T>, Dual<&mut T>) -> bool,
) {
    let (old, buffer) = (vector.value.len(), open(&vector));
    let mut pass = Compaction::new(buffer, 1);
    vector.value.dedup_by(|element, previous| {
        let stays = !is_repeat(pass.current().lend(element), buffer.element(pass.kept - 1).lend(previous));
        !pass.advance(stays)
    });
    follow(vector.place(), old, vector.value.len(), false);
}

/// Declares the rules that every [`Vector`] of `T` has. The caller imports what they name.
macro_rules! vector_rules {
    (impl[$($generics:tt)*] $Rules:ident for $Vector:ty) => {
        #[rules(Sized)]
        impl<$($generics)*> $Rules<T> for $Vector {
            fn len(&self) -> usize;
            fn is_empty(&self) -> bool;
            fn capacity(&self) -> usize;

            fn as_slice(this: Dual<&Self>) -> Dual<&[T]> {
                buffer(this.place()).lend(this.value.as_slice())
            }

            fn as_mut_slice(this: Dual<&mut Self>) -> Dual<&mut [T]> {
                open(&this).lend(this.value.as_mut_slice())
            }

            fn push(this: Dual<&mut Self>, element: Dual<T>) -> impl $crate::step::Invocation<Out = ()> {
                push(this, element)
            }

            fn pop(this: Dual<&mut Self>) -> Dual<Option<T>> {
                join_option(this.value.pop().map(|value| popped(this, value)))
            }

            fn insert(this: Dual<&mut Self>, index: Dual<usize>, element: Dual<T>) -> Dual<()> {
                this.value.insert(index.value, element.value);
                inserted(this, index.value, element.shadow);
                unit()
            }

            fn remove(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<T> {
                let value = this.value.remove(index.value);
                removed(this, index.value, value)
            }

            fn swap_remove(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<T> {
                let value = this.value.swap_remove(index.value);
                swap_removed(this, index.value, value)
            }

            fn truncate(this: Dual<&mut Self>, len: Dual<usize>) -> Dual<()> {
                truncate(this, len.value);
                unit()
            }

            fn clear(this: Dual<&mut Self>) -> Dual<()> {
                truncate(this, 0);
                unit()
            }

            fn drain<R: std::ops::RangeBounds<usize>>(this: Dual<&mut Self>, range: Dual<R>) -> Drained<T> {
                drain(this, range.value, |vector, bounds| vector.drain(bounds).collect())
            }
        }
    };
}

/// Makes a type a [`Growable`] vector, and declares the further rules that those have.
macro_rules! growable_rules {
    (impl[$($generics:tt)*] $Rules:ident for $Vector:ty, by $as_vec:path) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Vector<T> for $Vector {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn as_vec(place: Place<Self>) -> Place<Vec<T>> {
                $as_vec(place)
            }
            #[inline]
            fn push(&mut self, element: T) {
                self.push(element);
            }
            #[inline]
            fn truncate(&mut self, len: usize) {
                self.truncate(len);
            }
            #[inline]
            fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool) {
                self.retain_mut(keep);
            }
            #[inline]
            fn reserve(&mut self, additional: usize) {
                self.reserve(additional);
            }
        }

        impl<$($generics)*> Growable<T> for $Vector {
            #[inline]
            fn dedup_by(&mut self, is_repeat: impl FnMut(&mut T, &mut T) -> bool) {
                self.dedup_by(is_repeat);
            }
        }

        #[rules(Sized)]
        impl<$($generics)*> $Rules<T> for $Vector {
            fn with_capacity(capacity: usize) -> Self;
            fn reserve(&mut self, additional: usize);
            fn reserve_exact(&mut self, additional: usize);
            fn shrink_to_fit(&mut self);

            fn into_boxed_slice(this: Dual<Self>) -> Dual<Box<[T]>> {
                Dual { shadow: buffer(this.slot().place()).pointer(), value: this.value.into_boxed_slice() }
            }

            fn resize(this: Dual<&mut Self>, len: Dual<usize>, element: Dual<T>) -> Dual<()>
            where
                T: Clone + Differentiable,
            {
                resize(this, len.value, element);
                unit()
            }

            fn resize_with<F: FnMut() -> T>(mut this: Dual<&mut Self>, len: Dual<usize>, mut f: Dual<F>) -> Dual<()> {
                for _ in this.value.len()..len.value {
                    push(reborrow(&mut this), produce(again(&mut f))).now();
                }
                truncate(this, len.value);
                unit()
            }

            fn retain_mut<F: FnMut(&mut T) -> bool>(this: Dual<&mut Self>, mut keep: Dual<F>) -> Dual<()> {
                retain(this, |element| apply(again(&mut keep), element).value);
                unit()
            }

            fn dedup(this: Dual<&mut Self>) -> Dual<()>
            where
                T: PartialEq,
            {
                dedup(this, |a, b| a.value == b.value);
                unit()
            }

            fn dedup_by<F: FnMut(&mut T, &mut T) -> bool>(this: Dual<&mut Self>, mut same: Dual<F>) -> Dual<()> {
                dedup(this, |a, b| apply_both(again(&mut same), a, b).value);
                unit()
            }

            fn dedup_by_key<F: FnMut(&mut T) -> K, K: PartialEq>(this: Dual<&mut Self>, mut key: Dual<F>) -> Dual<()> {
                dedup(this, |a, b| apply(again(&mut key), a).value == apply(again(&mut key), b).value);
                unit()
            }
        }
    };
}

pub(crate) use {growable_rules, vector_rules};
