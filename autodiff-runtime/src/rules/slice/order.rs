//! Reordering and searching a slice.

use crate::rules::parts::{again, ask, compare, share, unit};
use crate::shadow::project::assemble;
use crate::shadow::{Dual, Place, Shadow};
use crate::tape::{copy, new_slots};
use autodiff_macros::rules;
use std::cmp::Ordering;
use std::mem::offset_of;

/// Follows a swap.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn exchange<T>(a: Place<T>, b: Place<T>) {
    if let (Some(a), Some(b)) = (a.own_slot(), b.own_slot()) {
        let held = new_slots(1);
        return [(held, a), (a, b), (b, held)].into_iter().for_each(|(target, source)| copy(target, source));
    }
    let held = a.load();
    a.store(b.load());
    b.store(held);
}

/// Follows `rotate_left(middle)`. Only the shorter side moves one element at a time.
fn rotate<T>(place: Place<[T]>, len: usize, middle: usize) {
    if place.is_null() {
        return;
    }
    let (left, right) = ((0..middle, len - middle), (middle..len, 0));
    let ((short, short_to), (long, long_to)) = if middle <= len / 2 { (left, right) } else { (right, left) };
    let held: Vec<_> = short.map(|i| place.element(i).load()).collect();
    place.range(long_to..long_to + long.len()).copy_from(place.range(long.clone()), long.len());
    held.into_iter().enumerate().for_each(|(i, shadow)| place.element(short_to + i).store(shadow));
}

/// `element`, which is one of the slice's own, with its shadow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn locate<'a, T>(slice: &Dual<&[T]>, element: &'a T) -> Dual<&'a T> {
    let offset = (&raw const *element).addr() - slice.value.as_ptr().addr();
    slice.place().element(offset / size_of::<T>().max(1)).lend(element)
}

/// An index that stands for an element while it is sorted.
///
/// How an unstable sort breaks ties depends on the size of the elements and on whether they are `Copy`.
/// A shadow is like its primal in both, so std leaves these in the order that it would leave the elements.
type Proxy<T> = Shadow<T>;

/// The slice that proxies index.
pub(crate) struct Originals<'a, T>(Dual<&'a [T]>);

impl<T> Originals<'_, T> {
    fn value(&self, proxy: &Proxy<T>) -> &T {
        &self.0.value[proxy.word::<usize>(0)]
    }

    fn dual(&self, proxy: &Proxy<T>) -> Dual<&T> {
        self.0.place().element(proxy.word(0)).lend(self.value(proxy))
    }

    fn key<K>(&self, key: &mut Dual<impl FnMut(&T) -> K>, proxy: &Proxy<T>) -> K {
        ask(again(key), self.dual(proxy))
    }

    fn compare(
        &self,
        order: &mut Dual<impl FnMut(&T, &T) -> Ordering>,
        a: &Proxy<T>,
        b: &Proxy<T>,
    ) -> Ordering {
        compare(again(order), self.dual(a), self.dual(b))
    }
}

/// Reorders a slice as `sort` reorders its proxies.
pub(crate) fn reorder<T>(
    slice: Dual<&mut [T]>,
    sort: impl FnOnce(&mut [Proxy<T>], Originals<T>),
) -> Dual<&mut [T]> {
    let (place, len) = (slice.place(), slice.value.len());
    let mut proxies: Vec<_> = (0..len).map(|i| Proxy::zero().with_word(0, i)).collect();
    sort(&mut proxies, Originals(share(&slice)));

    let mut sources: Vec<usize> = proxies.iter().map(|proxy| proxy.word(0)).collect();
    for start in 0..len {
        if sources[start] == start {
            continue;
        }
        // One cycle of the permutation; a position that is done is its own source.
        let (held, mut to) = (place.element(start).load(), start);
        loop {
            let from = std::mem::replace(&mut sources[to], to);
            if from == start {
                break;
            }
            slice.value.swap(to, from);
            place.element(to).store(place.element(from).load());
            to = from;
        }
        place.element(to).store(held);
    }
    slice
}

/// The elements before an index, the one at it, and those after.
type Around<'a, T> = (&'a mut [T], &'a mut T, &'a mut [T]);

fn around<T>(slice: Dual<&mut [T]>, index: usize) -> Dual<Around<'_, T>> {
    let (place, len) = (slice.place(), slice.value.len());
    let (before, rest) = slice.value.split_at_mut(index);
    let (middle, after) = rest.split_first_mut().expect("the selection checked the index");
    assemble((before, middle, after), |parts| {
        parts.field::<&mut [T]>(offset_of!(Around<T>, 0)).store(place.range(0..index).pointer());
        parts.field::<&mut T>(offset_of!(Around<T>, 1)).store(place.element(index).pointer());
        parts.field::<&mut [T]>(offset_of!(Around<T>, 2)).store(place.range(index + 1..len).pointer());
    })
}

#[rules]
impl<T> SliceOrderRules<T> for [T] {
    fn contains(&self, element: &T) -> bool
    where
        T: PartialEq;
    fn starts_with(&self, prefix: &[T]) -> bool
    where
        T: PartialEq;
    fn ends_with(&self, suffix: &[T]) -> bool
    where
        T: PartialEq;
    fn is_sorted(&self) -> bool
    where
        T: PartialOrd;
    fn binary_search(&self, element: &T) -> Result<usize, usize>
    where
        T: Ord;

    fn is_sorted_by<'a, F>(this: Dual<&'a Self>, mut in_order: Dual<F>) -> Dual<bool>
    where
        T: 'a,
        F: FnMut(&'a T, &'a T) -> bool,
    {
        let in_order = |a, b| compare(again(&mut in_order), locate(&this, a), locate(&this, b));
        Dual::constant(this.value.is_sorted_by(in_order))
    }

    fn is_sorted_by_key<'a, F, K: PartialOrd>(this: Dual<&'a Self>, mut key: Dual<F>) -> Dual<bool>
    where
        T: 'a,
        F: FnMut(&'a T) -> K,
    {
        Dual::constant(this.value.is_sorted_by_key(|element| ask(again(&mut key), locate(&this, element))))
    }

    fn partition_point<P: FnMut(&T) -> bool>(this: Dual<&Self>, mut is_before: Dual<P>) -> Dual<usize> {
        Dual::constant(
            this.value.partition_point(|element| ask(again(&mut is_before), locate(&this, element))),
        )
    }

    fn binary_search_by<'a, F>(this: Dual<&'a Self>, mut order: Dual<F>) -> Dual<Result<usize, usize>>
    where
        T: 'a,
        F: FnMut(&'a T) -> Ordering,
    {
        Dual::constant(this.value.binary_search_by(|element| ask(again(&mut order), locate(&this, element))))
    }

    fn binary_search_by_key<'a, B: Ord, F>(
        this: Dual<&'a Self>,
        sought: Dual<&B>,
        mut key: Dual<F>,
    ) -> Dual<Result<usize, usize>>
    where
        T: 'a,
        F: FnMut(&'a T) -> B,
    {
        let key = |element| ask(again(&mut key), locate(&this, element));
        Dual::constant(this.value.binary_search_by_key(sought.value, key))
    }

    fn swap(this: Dual<&mut Self>, a: Dual<usize>, b: Dual<usize>) -> Dual<()> {
        this.value.swap(a.value, b.value);
        exchange(this.place().element(a.value), this.place().element(b.value));
        unit()
    }

    fn reverse(this: Dual<&mut Self>) -> Dual<()> {
        let (place, len) = (this.place(), this.value.len());
        this.value.reverse();
        (0..len / 2).for_each(|i| exchange(place.element(i), place.element(len - 1 - i)));
        unit()
    }

    fn rotate_left(this: Dual<&mut Self>, count: Dual<usize>) -> Dual<()> {
        this.value.rotate_left(count.value);
        rotate(this.place(), this.value.len(), count.value);
        unit()
    }

    fn rotate_right(this: Dual<&mut Self>, count: Dual<usize>) -> Dual<()> {
        this.value.rotate_right(count.value);
        rotate(this.place(), this.value.len(), this.value.len() - count.value);
        unit()
    }

    fn sort(this: Dual<&mut Self>) -> Dual<()>
    where
        T: Ord,
    {
        reorder(this, |proxies, at| proxies.sort_by(|a, b| at.value(a).cmp(at.value(b))));
        unit()
    }

    fn sort_by<F: FnMut(&T, &T) -> Ordering>(this: Dual<&mut Self>, mut order: Dual<F>) -> Dual<()> {
        reorder(this, |proxies, at| proxies.sort_by(|a, b| at.compare(&mut order, a, b)));
        unit()
    }

    fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(this: Dual<&mut Self>, mut key: Dual<F>) -> Dual<()> {
        reorder(this, |proxies, at| proxies.sort_by_key(|proxy| at.key(&mut key, proxy)));
        unit()
    }

    fn sort_by_cached_key<K: Ord, F: FnMut(&T) -> K>(this: Dual<&mut Self>, mut key: Dual<F>) -> Dual<()> {
        reorder(this, |proxies, at| proxies.sort_by_cached_key(|proxy| at.key(&mut key, proxy)));
        unit()
    }

    fn sort_unstable(this: Dual<&mut Self>) -> Dual<()>
    where
        T: Ord,
    {
        reorder(this, |proxies, at| proxies.sort_unstable_by(|a, b| at.value(a).cmp(at.value(b))));
        unit()
    }

    fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(this: Dual<&mut Self>, mut order: Dual<F>) -> Dual<()> {
        reorder(this, |proxies, at| proxies.sort_unstable_by(|a, b| at.compare(&mut order, a, b)));
        unit()
    }

    fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(this: Dual<&mut Self>, mut key: Dual<F>) -> Dual<()> {
        reorder(this, |proxies, at| proxies.sort_unstable_by_key(|proxy| at.key(&mut key, proxy)));
        unit()
    }

    fn select_nth_unstable(this: Dual<&mut Self>, index: Dual<usize>) -> Dual<Around<'_, T>>
    where
        T: Ord,
    {
        let selected = reorder(this, |proxies, at| {
            proxies.select_nth_unstable_by(index.value, |a, b| at.value(a).cmp(at.value(b)));
        });
        around(selected, index.value)
    }

    fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        this: Dual<&mut Self>,
        index: Dual<usize>,
        mut order: Dual<F>,
    ) -> Dual<Around<'_, T>> {
        let selected = reorder(this, |proxies, at| {
            proxies.select_nth_unstable_by(index.value, |a, b| at.compare(&mut order, a, b));
        });
        around(selected, index.value)
    }

    fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
        this: Dual<&mut Self>,
        index: Dual<usize>,
        mut key: Dual<F>,
    ) -> Dual<Around<'_, T>> {
        let selected = reorder(this, |proxies, at| {
            proxies.select_nth_unstable_by_key(index.value, |proxy| at.key(&mut key, proxy));
        });
        around(selected, index.value)
    }
}
