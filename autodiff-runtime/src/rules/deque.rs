//! `VecDeque`. Each rule changes the primal first, so that a bad index panics as it does in std.

use super::convert::FromRule;
use super::iterator::{Advance, Cursor, Duals, ExtendItems, FromItems, IntoSource, Moved, Tracked, track};
use super::parts::{again, apply, ask, join_option, reborrow, share, unit};
use super::slice::halves;
use super::slice::order::exchange;
use super::vec::{vec_from_array, vec_repeat};
use super::vector::Compaction;
use crate::Differentiable;
use crate::resolve::subscript::positions;
use crate::shadow::project::{Subscript, referent};
use crate::shadow::{Dual, Place, Shadow, Slot};
use autodiff_macros::rules;
use std::collections::VecDeque;
use std::iter::{Skip, Take};
use std::ops::{Deref, Range, RangeBounds};

/// [`Place::slide`], except that a constant deque that gains only constants stays without a window.
#[inline]
fn follow<T>(deque: Place<VecDeque<T>>, len: usize, gains: (isize, isize), varying: bool) -> Place<[T]> {
    if varying || !deque.window().is_null() { deque.slide(len, gains.0, gains.1) } else { Place::null() }
}

/// Follows an insertion among `len` elements. As in std, the shorter side moves.
#[inline]
#[track_caller]
fn inserted<T>(deque: Place<VecDeque<T>>, len: usize, index: usize, element: Shadow<T>) {
    let at_front = index < len - index;
    let window = follow(deque, len, if at_front { (1, 0) } else { (0, 1) }, !element.is_zero());
    if at_front {
        shift(window, 1..index + 1, 0)
    } else {
        shift(window, index..len, index + 1)
    }
    window.element(index).store(element);
}

/// Follows the removal of the `gap` from `len` elements.
#[inline]
fn removed<T>(deque: Place<VecDeque<T>>, len: usize, gap: Range<usize>) {
    let loss = -gap.len().cast_signed();
    if gap.start < len - gap.end {
        shift(deque.window(), 0..gap.start, gap.len());
        follow(deque, len, (loss, 0), false);
    } else {
        shift(deque.window(), gap.end..len, gap.start);
        follow(deque, len, (0, loss), false);
    }
}

#[inline]
fn shift<T>(window: Place<[T]>, from: Range<usize>, to: usize) {
    if !from.is_empty() {
        window.range(to..to + from.len()).copy_from(window.range(from.clone()), from.len());
    }
}

#[inline]
#[track_caller]
fn insert<T>(deque: Dual<&mut VecDeque<T>>, index: usize, element: Dual<T>) {
    let len = deque.value.len();
    if index == len {
        deque.value.push_back(element.value)
    } else {
        deque.value.insert(index, element.value)
    }
    inserted(deque.place(), len, index, element.shadow);
}

#[inline]
fn remove<T>(deque: Dual<&mut VecDeque<T>>, index: usize) -> Option<Dual<T>> {
    let (len, value) = (deque.value.len(), deque.value.remove(index)?);
    let shadow = deque.place().window().element(index).load();
    removed(deque.place(), len, index..index + 1);
    Some(Dual { value, shadow })
}

/// The index of the back element. If there is none, it is out of bounds.
#[inline]
fn back<T>(deque: &VecDeque<T>) -> usize {
    deque.len().wrapping_sub(1)
}

#[inline]
fn get<T>(deque: Dual<&VecDeque<T>>, index: usize) -> Dual<Option<&T>> {
    join_option(deque.value.get(index).map(|element| deque.place().window().element(index).lend(element)))
}

#[inline]
fn get_mut<T>(deque: Dual<&mut VecDeque<T>>, index: usize) -> Dual<Option<&mut T>> {
    let window = deque.place().open(deque.value);
    join_option(deque.value.get_mut(index).map(|element| window.element(index).lend(element)))
}

fn drain<T>(deque: Dual<&mut VecDeque<T>>, range: impl RangeBounds<usize>) -> Dual<VecDeque<T>> {
    let (len, gap, window) =
        (deque.value.len(), positions(&range, deque.value.len()), deque.place().window());
    let mut drained = Dual::constant(deque.value.drain(range).collect());
    if !window.is_null() {
        let block = Place::block(gap.len());
        block.copy_from(window.range(gap.clone()), gap.len());
        removed(deque.place(), len, gap);
        drained.shadow = block.into_deque();
    }
    drained
}

fn retain<T>(deque: Dual<&mut VecDeque<T>>, mut keep: impl FnMut(Dual<&mut T>) -> bool) {
    let (len, mut pass) = (deque.value.len(), Compaction::new(deque.place().open(deque.value), 0));
    deque.value.retain_mut(|element| {
        let stays = keep(pass.current().lend(element));
        pass.advance(stays)
    });
    removed(deque.place(), len, deque.value.len()..len);
}

/// Follows `rotate_left(middle)`, by moving the shorter side to the other end.
fn rotated<T>(deque: Place<VecDeque<T>>, len: usize, middle: usize) {
    let (count, rest) = (middle.min(len - middle), middle.max(len - middle));
    let gain = count.cast_signed();
    if middle == count {
        shift(follow(deque, len, (0, gain), false), 0..count, len);
        follow(deque, len + count, (-gain, 0), false);
    } else {
        shift(follow(deque, len, (gain, 0), false), count + rest..len + count, 0);
        follow(deque, len + count, (0, -gain), false);
    }
}

#[rules(Sized)]
impl<T> DequeRules<T> for VecDeque<T> {
    fn with_capacity(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn capacity(&self) -> usize;
    fn reserve(&mut self, additional: usize);
    fn shrink_to_fit(&mut self);
    fn contains(&self, element: &T) -> bool
    where
        T: PartialEq;

    fn push_front(this: Dual<&mut Self>, element: Dual<T>) -> Dual<()> {
        insert(this, 0, element);
        unit()
    }

    fn push_back(this: Dual<&mut Self>, element: Dual<T>) -> Dual<()> {
        let len = this.value.len();
        insert(this, len, element);
        unit()
    }

    fn insert(this: Dual<&mut Self>, index: Dual<usize>, element: Dual<T>) -> Dual<()> {
        insert(this, index.value, element);
        unit()
    }

    fn pop_front(this: Dual<&mut Self>) -> Dual<Option<T>> {
        join_option(remove(this, 0))
    }

    fn pop_back(this: Dual<&mut Self>) -> Dual<Option<T>> {
        let index = back(this.value);
        join_option(remove(this, index))
    }

    fn remove(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<Option<T>> {
        join_option(remove(this, index.value))
    }

    fn get(this: Dual<&Self>, index: Dual<usize>) -> Dual<Option<&T>> {
        get(this, index.value)
    }

    fn get_mut(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<Option<&mut T>> {
        get_mut(this, index.value)
    }

    fn front(this: Dual<&Self>) -> Dual<Option<&T>> {
        get(this, 0)
    }

    fn front_mut(this: Dual<&mut Self>) -> Dual<Option<&mut T>> {
        get_mut(this, 0)
    }

    fn back(this: Dual<&Self>) -> Dual<Option<&T>> {
        let index = back(this.value);
        get(this, index)
    }

    fn back_mut(this: Dual<&mut Self>) -> Dual<Option<&mut T>> {
        let index = back(this.value);
        get_mut(this, index)
    }

    fn make_contiguous(this: Dual<&mut Self>) -> Dual<&mut [T]> {
        this.place().window().lend(this.value.make_contiguous())
    }

    fn as_slices(this: Dual<&Self>) -> Dual<(&[T], &[T])> {
        halves(this.place().window(), this.value.as_slices())
    }

    fn as_mut_slices(this: Dual<&mut Self>) -> Dual<(&mut [T], &mut [T])> {
        halves(this.place().open(this.value), this.value.as_mut_slices())
    }

    fn swap(this: Dual<&mut Self>, a: Dual<usize>, b: Dual<usize>) -> Dual<()> {
        this.value.swap(a.value, b.value);
        let window = this.place().window();
        exchange(window.element(a.value), window.element(b.value));
        unit()
    }

    fn rotate_left(this: Dual<&mut Self>, count: Dual<usize>) -> Dual<()> {
        this.value.rotate_left(count.value);
        rotated(this.place(), this.value.len(), count.value);
        unit()
    }

    fn rotate_right(this: Dual<&mut Self>, count: Dual<usize>) -> Dual<()> {
        this.value.rotate_right(count.value);
        rotated(this.place(), this.value.len(), this.value.len() - count.value);
        unit()
    }

    fn truncate(this: Dual<&mut Self>, len: Dual<usize>) -> Dual<()> {
        let old = this.value.len();
        this.value.truncate(len.value);
        removed(this.place(), old, this.value.len()..old);
        unit()
    }

    fn clear(this: Dual<&mut Self>) -> Dual<()> {
        Self::autodiff_path_derivative_of_truncate(this, Dual::constant(0))
    }

    fn resize(this: Dual<&mut Self>, len: Dual<usize>, element: Dual<T>) -> Dual<()>
    where
        T: Clone + Differentiable,
    {
        match len.value.checked_sub(this.value.len()) {
            Some(count) => Self::extend_items(this, vec_repeat(element, count).into_items()),
            None => Self::autodiff_path_derivative_of_truncate(this, len).value,
        }
        unit()
    }

    fn append(this: Dual<&mut Self>, other: Dual<&mut Self>) -> Dual<()> {
        Self::extend_items(this, drain(other, ..).into_items());
        unit()
    }

    fn split_off(this: Dual<&mut Self>, at: Dual<usize>) -> Dual<Self> {
        drain(this, at.value..)
    }

    fn retain<F: FnMut(&T) -> bool>(this: Dual<&mut Self>, mut keep: Dual<F>) -> Dual<()> {
        retain(this, |element| ask(again(&mut keep), share(&element)));
        unit()
    }

    fn retain_mut<F: FnMut(&mut T) -> bool>(this: Dual<&mut Self>, mut keep: Dual<F>) -> Dual<()> {
        retain(this, |element| apply(again(&mut keep), element).value);
        unit()
    }

    fn iter(this: Dual<&Self>) -> Dual<Tracked<Duals<&VecDeque<T>>>> {
        track(this.into_items())
    }

    fn iter_mut(this: Dual<&mut Self>) -> Dual<Tracked<Duals<&mut VecDeque<T>>>> {
        track(this.into_items())
    }

    fn range<R: RangeBounds<usize>>(this: Dual<&Self>, range: Dual<R>) -> Part<&VecDeque<T>> {
        let _ = this.value.range((range.value.start_bound().cloned(), range.value.end_bound().cloned()));
        let range = positions(&range.value, this.value.len());
        track(this.into_items().take(range.end).skip(range.start))
    }

    fn range_mut<R: RangeBounds<usize>>(this: Dual<&mut Self>, range: Dual<R>) -> Part<&mut VecDeque<T>> {
        let _ = this.value.range((range.value.start_bound().cloned(), range.value.end_bound().cloned()));
        let range = positions(&range.value, this.value.len());
        track(this.into_items().take(range.end).skip(range.start))
    }

    /// The elements leave at once, since the shadow cannot wait for the iterator to be dropped.
    fn drain<R: RangeBounds<usize>>(
        this: Dual<&mut Self>,
        range: Dual<R>,
    ) -> Dual<Tracked<Duals<VecDeque<T>>>> {
        track(drain(this, range.value).into_items())
    }
}

/// An iterator over some of the elements.
type Part<D> = Dual<Tracked<Skip<Take<Duals<D>>>>>;

#[diagnostic::do_not_recommend]
impl<T> Subscript<Self, usize> for VecDeque<T> {
    type Output = T;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn subscript(place: Place<Self>, primal: &Self, &index: &usize) -> Place<T> {
        // An index out of bounds panics here as it would in the function.
        let _ = &primal[index];
        place.open(primal).element(index)
    }
}

/// The cursor of an iterator that borrows the elements of a window, in order.
pub struct Lent<T>(Place<[T]>, Range<usize>);

impl<T> Clone for Lent<T> {
    fn clone(&self) -> Self {
        Self(self.0, self.1.clone())
    }
}

impl<I: Iterator<Item: Deref<Target = T>>, T> Cursor<I> for Lent<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shadow(&mut self, _: &I, _: &I::Item, advance: Advance) -> Shadow<I::Item> {
        self.0.element(advance.take_from(&mut self.1)).pointer()
    }
}

impl<T> IntoSource for &VecDeque<T> {
    type Cursor = Lent<T>;
    #[inline]
    fn cursor(&self, shadow: Shadow<Self>) -> Lent<T> {
        Lent(referent(Slot::new(shadow).place()).window(), 0..self.len())
    }
}

impl<T> IntoSource for &mut VecDeque<T> {
    type Cursor = Lent<T>;
    #[inline]
    fn cursor(&self, shadow: Shadow<Self>) -> Lent<T> {
        Lent(referent(Slot::new(shadow).place_mut()).open(self), 0..self.len())
    }
}

impl<T> IntoSource for VecDeque<T> {
    type Cursor = Moved<T>;
    #[inline]
    fn cursor(&self, shadow: Shadow<Self>) -> Moved<T> {
        Moved::new(Slot::new(shadow).place().window(), self.len())
    }
}

impl<T> ExtendItems<T> for VecDeque<T> {
    #[inline]
    fn extend_items(mut this: Dual<&mut Self>, items: impl Iterator<Item = Dual<T>>) {
        for item in items {
            let len = this.value.len();
            insert(reborrow(&mut this), len, item);
        }
    }
}

impl<'a, T: Copy> ExtendItems<&'a T> for VecDeque<T> {
    #[inline]
    fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<&'a T>>) {
        Self::extend_items(this, items.map(Dual::copied));
    }
}

impl<T> FromItems<T> for VecDeque<T> {
    #[inline]
    fn from_items(items: impl Iterator<Item = Dual<T>>) -> Dual<Self> {
        Self::from_dual(Vec::from_items(items))
    }
}

impl<T> FromRule<Vec<T>> for VecDeque<T> {
    #[inline]
    fn from_dual(source: Dual<Vec<T>>) -> Dual<Self> {
        Dual { shadow: source.slot().place().buffer().into_deque(), value: source.value.into() }
    }
}

impl<T, const N: usize> FromRule<[T; N]> for VecDeque<T> {
    #[inline]
    fn from_dual(source: Dual<[T; N]>) -> Dual<Self> {
        Self::from_dual(vec_from_array(source))
    }
}

impl<T> FromRule<VecDeque<T>> for Vec<T> {
    #[inline]
    fn from_dual(source: Dual<VecDeque<T>>) -> Dual<Self> {
        Dual { shadow: source.slot().place().window().into_vec(), value: source.value.into() }
    }
}
