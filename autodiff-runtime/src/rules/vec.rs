//! `Vec`. Each rule changes the primal first, so that a bad index panics as it does in std.

use super::clone::cloned_slice;
use super::parts::{again, apply, apply_both, ask, join_option, produce, reborrow, share, unit};
use super::pointer::rehouse;
use crate::Differentiable;
use crate::resolve::subscript::positions;
use crate::shadow::project::referent;
use crate::shadow::{Dual, Place, Slot};
use autodiff_macros::rules;
use std::ops::RangeBounds;

/// `vec![a, b, ..]`.
#[inline]
pub fn vec_from_array<T, const N: usize>(array: Dual<[T; N]>) -> Dual<Vec<T>> {
    let slot = array.slot();
    let elements = if array.shadow.is_zero() { Place::null() } else { slot.place().unsize() };
    moved(array.value.into(), elements)
}

/// `vec![element; count]`.
#[inline]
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

/// A vector whose elements were moved or copied from `source`.
#[inline]
fn moved<T>(value: Vec<T>, source: Place<[T]>) -> Dual<Vec<T>> {
    if source.is_null() {
        return Dual::constant(value);
    }
    let buffer = Place::block(value.len());
    buffer.copy_from(source, value.len());
    Dual { value, shadow: buffer.into_vec() }
}

/// The vector that `fill` makes of an empty one.
#[inline]
pub(super) fn build<T>(capacity: usize, fill: impl FnOnce(Dual<&mut Vec<T>>)) -> Dual<Vec<T>> {
    let (mut value, slot) = (Vec::with_capacity(capacity), Slot::zero());
    fill(slot.place_mut().lend(&mut value));
    Dual { value, shadow: slot.get() }
}

/// [`Place::resize`], except that a constant vector that gains only constants stays without a buffer.
#[inline]
fn follow<T>(vector: Place<Vec<T>>, old: usize, new: usize, gains_varying: bool) -> Place<[T]> {
    if gains_varying || !vector.buffer().is_null() { vector.resize(old, new) } else { Place::null() }
}

#[inline]
#[track_caller]
fn push<T>(vector: Dual<&mut Vec<T>>, element: Dual<T>) {
    let len = vector.value.len();
    vector.value.push(element.value);
    let grow = || follow(vector.place(), len, len + 1, !element.shadow.is_zero()).element(len);
    vector.place().extended(len).unwrap_or_else(grow).store(element.shadow);
}

#[inline]
fn pop<T>(vector: Dual<&mut Vec<T>>) -> Option<Dual<T>> {
    let (value, len) = (vector.value.pop()?, vector.value.len());
    let shadow = vector.place().buffer().element(len).load();
    follow(vector.place(), len + 1, len, false);
    Some(Dual { value, shadow })
}

#[inline]
fn truncate<T>(vector: Dual<&mut Vec<T>>, len: usize) {
    let old = vector.value.len();
    vector.value.truncate(len);
    follow(vector.place(), old, vector.value.len(), false);
}

/// `slice.to_vec()`.
#[inline]
#[track_caller]
pub(super) fn to_vec<T: Clone + Differentiable>(slice: Dual<&[T]>) -> Dual<Vec<T>> {
    let value = slice.value.to_vec();
    if slice.place().is_null() {
        return Dual::constant(value);
    }
    let buffer = Place::block(value.len());
    cloned_slice(slice.value, slice.place(), &value, buffer);
    Dual { value, shadow: buffer.into_vec() }
}

#[inline]
#[track_caller]
pub(super) fn extend_from_slice<T: Clone + Differentiable>(vector: Dual<&mut Vec<T>>, slice: Dual<&[T]>) {
    let tail = vector.value.len()..vector.value.len() + slice.value.len();
    vector.value.extend_from_slice(slice.value);
    let buffer = follow(vector.place(), tail.start, tail.end, !slice.place().is_null());
    cloned_slice(slice.value, slice.place(), &vector.value[tail.clone()], buffer.range(tail));
}

#[track_caller]
fn resize<T: Clone + Differentiable>(vector: Dual<&mut Vec<T>>, len: usize, element: Dual<T>) {
    let old = vector.value.len();
    if len <= old {
        return truncate(vector, len);
    }
    let buffer = follow(vector.place(), old, len, !element.shadow.is_zero());
    vector.value.reserve(len - old);
    super::slice::repeat(buffer.range(old..len), len - old, element, |_, value| vector.value.push(value));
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
fn retain<T>(vector: Dual<&mut Vec<T>>, mut keep: impl FnMut(Dual<&mut T>) -> bool) {
    let (old, buffer) = (vector.value.len(), vector.place().buffer().materialise(vector.value));
    let mut pass = Compaction::new(buffer, 0);
    vector.value.retain_mut(|element| {
        let stays = keep(pass.current().lend(element));
        pass.advance(stays)
    });
    follow(vector.place(), old, pass.kept, false);
}

/// `is_repeat` is shown each element but the first, and the last one that stayed.
fn dedup<T>(vector: Dual<&mut Vec<T>>, mut is_repeat: impl FnMut(Dual<&mut T>, Dual<&mut T>) -> bool) {
    let (old, buffer) = (vector.value.len(), vector.place().buffer().materialise(vector.value));
    let mut pass = Compaction::new(buffer, 1);
    vector.value.dedup_by(|element, previous| {
        let stays = !is_repeat(pass.current().lend(element), buffer.element(pass.kept - 1).lend(previous));
        !pass.advance(stays)
    });
    follow(vector.place(), old, vector.value.len(), false);
}

#[rules(Sized)]
impl<T> VecRules<T> for Vec<T> {
    fn with_capacity(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn capacity(&self) -> usize;
    fn reserve(&mut self, additional: usize);
    fn reserve_exact(&mut self, additional: usize);
    fn shrink_to(&mut self, capacity: usize);
    fn shrink_to_fit(&mut self);

    fn as_slice(this: Dual<&Self>) -> Dual<&[T]> {
        this.place().buffer().lend(this.value.as_slice())
    }

    fn as_mut_slice(this: Dual<&mut Self>) -> Dual<&mut [T]> {
        this.place().buffer().lend(this.value.as_mut_slice())
    }

    fn into_boxed_slice(this: Dual<Self>) -> Dual<Box<[T]>> {
        rehouse(this)
    }

    fn push(this: Dual<&mut Self>, element: Dual<T>) -> Dual<()> {
        push(this, element);
        unit()
    }

    fn pop(this: Dual<&mut Self>) -> Dual<Option<T>> {
        join_option(pop(this))
    }

    fn pop_if(this: Dual<&mut Self>, predicate: Dual<impl FnOnce(&mut T) -> bool>) -> Dual<Option<T>> {
        let (len, buffer) = (this.value.len(), this.place().buffer().materialise(this.value));
        let last = this.value.last_mut().map(|last| buffer.element(len - 1).lend(last));
        let is_popped = last.is_some_and(|last| apply(predicate, last).value);
        join_option(if is_popped { pop(this) } else { None })
    }

    fn insert(this: Dual<&mut Self>, index: Dual<usize>, element: Dual<T>) -> Dual<()> {
        let (index, len) = (index.value, this.value.len());
        this.value.insert(index, element.value);
        let buffer = follow(this.place(), len, len + 1, !element.shadow.is_zero());
        buffer.range(index + 1..len + 1).copy_from(buffer.range(index..len), len - index);
        buffer.element(index).store(element.shadow);
        unit()
    }

    fn remove(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<T> {
        let (index, buffer) = (index.value, this.place().buffer());
        let (value, len) = (this.value.remove(index), this.value.len());
        let shadow = buffer.element(index).load();
        buffer.range(index..len).copy_from(buffer.range(index + 1..len + 1), len - index);
        follow(this.place(), len + 1, len, false);
        Dual { value, shadow }
    }

    fn swap_remove(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<T> {
        let (index, buffer) = (index.value, this.place().buffer());
        let (value, len) = (this.value.swap_remove(index), this.value.len());
        let shadow = buffer.element(index).load();
        buffer.element(index).store(buffer.element(len).load());
        follow(this.place(), len + 1, len, false);
        Dual { value, shadow }
    }

    fn truncate(this: Dual<&mut Self>, len: Dual<usize>) -> Dual<()> {
        truncate(this, len.value);
        unit()
    }

    fn clear(this: Dual<&mut Self>) -> Dual<()> {
        truncate(this, 0);
        unit()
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
            push(reborrow(&mut this), produce(again(&mut f)));
        }
        truncate(this, len.value);
        unit()
    }

    fn append(this: Dual<&mut Self>, other: Dual<&mut Self>) -> Dual<()> {
        let (old, count, source) = (this.value.len(), other.value.len(), other.place().buffer());
        this.value.append(other.value);
        let buffer = follow(this.place(), old, old + count, !source.is_null());
        buffer.range(old..old + count).copy_from(source, count);
        follow(other.place(), count, 0, false);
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

    fn dedup_by_key<F: FnMut(&mut T) -> K, K: PartialEq>(
        this: Dual<&mut Self>,
        mut key: Dual<F>,
    ) -> Dual<()> {
        dedup(this, |a, b| apply(again(&mut key), a).value == apply(again(&mut key), b).value);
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
