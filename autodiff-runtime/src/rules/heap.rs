//! `BinaryHeap`, whose shadow is that of the `Vec` inside it.
//!
//! std does not show how its elements move. Whole rearrangements are learnt from a heap of numbered references;
//! the moves of `push` and `pop` are foretold by the same comparisons, which is checked against std once.

use super::convert::FromRule;
use super::iterator::FromItems;
use super::parts::{join_option, unit};
use super::vec::vec_from_array;
use crate::Differentiable;
use crate::differentiable::traverse::Visitor;
use crate::shadow::project::{Field, key, structured};
use crate::shadow::{Dual, Place, Shadow, Slot};
use autodiff_macros::rules;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::iter::successors;
use std::sync::LazyLock;

/// A key and a number, which takes no part in the order.
#[derive(Clone, Copy)]
struct Numbered<K>(K, usize);

impl<K: Ord> Ord for Numbered<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<K: Ord> PartialOrd for Numbered<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Ord> PartialEq for Numbered<K> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K: Ord> Eq for Numbered<K> {}

/// `position`, then each of its ancestors.
fn to_root(position: usize) -> impl Iterator<Item = usize> {
    successors(Some(position), |child| Some(child.checked_sub(1)? / 2))
}

/// Tells `copy(to, from)` of each element that pushing `new` moves, and returns where `new` lands.
fn foretell_push<T: Ord>(heap: &[T], new: &T, mut copy: impl FnMut(usize, usize)) -> usize {
    let displaced = to_root(heap.len()).skip(1).take_while(|&parent| *new > heap[parent]);
    displaced.fold(heap.len(), |hole, parent| {
        copy(hole, parent);
        parent
    })
}

/// Tells `copy(to, from)` of each move that a pop makes. The last element sinks to a leaf, and then rises.
fn foretell_pop<T: Ord>(heap: &[T], mut copy: impl FnMut(usize, usize)) {
    let Some((last, rest)) = heap.split_last() else { return };
    let greater_child = |&parent: &usize| match rest.get(2 * parent + 1..)? {
        [] => None,
        [left, right, ..] if left <= right => Some(2 * parent + 2),
        _ => Some(2 * parent + 1),
    };
    let leaf = successors(Some(0), greater_child).last().unwrap_or(0);
    let landing = to_root(leaf).find(|&position| position == 0 || *last <= rest[position]).unwrap_or(0);
    // Counting from 1, the ancestors of a position are its leading bits.
    let (bits, depth) = (landing + 1, (landing + 1).ilog2());
    (0..depth).rev().for_each(|below| copy((bits >> (below + 1)) - 1, (bits >> below) - 1));
    copy(landing, rest.len());
}

/// Whether std moves a heap's elements as foretold, on keys with many ties.
fn is_foretold() -> bool {
    let (mut heap, mut numbers) = (BinaryHeap::new(), Vec::new());
    (0..96).all(|step| {
        if step < 48 || step % 4 == 0 {
            let new = Numbered(step * step % 11, step);
            numbers.push(step);
            let landing = foretell_push(heap.as_slice(), &new, |to, from| numbers[to] = numbers[from]);
            numbers[landing] = step;
            heap.push(new);
        } else {
            foretell_pop(heap.as_slice(), |to, from| numbers[to] = numbers[from]);
            numbers.pop();
            heap.pop();
        }
        heap.as_slice().iter().map(|element| &element.1).eq(&numbers)
    })
}

fn expect_foretold() {
    static IS_FORETOLD: LazyLock<bool> = LazyLock::new(is_foretold);
    assert!(
        *IS_FORETOLD,
        "a derivative cannot follow the `BinaryHeap` of this version of std; use a sorted `Vec`"
    );
}

fn vector<T>(heap: Place<BinaryHeap<T>>) -> Place<Vec<T>> {
    const { assert!(size_of::<BinaryHeap<T>>() == size_of::<Vec<T>>()) };
    heap.cast()
}

/// The shadow of a collection that has `elements`, at `from`, in the order that `arrange` gives their heap.
fn rearranged<T: Ord, C>(
    elements: &[T],
    from: Place<[T]>,
    arrange: impl FnOnce(BinaryHeap<Numbered<&T>>) -> Vec<Numbered<&T>>,
) -> Shadow<C> {
    if from.is_null() {
        return Shadow::zero();
    }
    let heap =
        elements.iter().enumerate().map(|(i, element)| Numbered(element, i)).collect::<Vec<_>>().into();
    let to = Place::<[T]>::block(elements.len());
    for (position, Numbered(_, origin)) in arrange(heap).into_iter().enumerate() {
        to.element(position).store(from.element(origin).load());
    }
    Slot::new(to.into_vec()).place().cast().load()
}

impl<T: Ord> FromRule<Vec<T>> for BinaryHeap<T> {
    fn from_dual(source: Dual<Vec<T>>) -> Dual<Self> {
        let shadow = rearranged(&source.value, source.slot().place().buffer(), |heap| heap.into_vec());
        Dual { value: source.value.into(), shadow }
    }
}

impl<T: Ord, const N: usize> FromRule<[T; N]> for BinaryHeap<T> {
    fn from_dual(source: Dual<[T; N]>) -> Dual<Self> {
        Self::from_dual(vec_from_array(source))
    }
}

impl<T: Ord> FromItems<T> for BinaryHeap<T> {
    fn from_items(items: impl Iterator<Item = Dual<T>>) -> Dual<Self> {
        Self::from_dual(Vec::from_items(items))
    }
}

/// Its tangent has the order of [`BinaryHeap::as_slice`].
impl<T: Ord + Differentiable> Differentiable for BinaryHeap<T> {
    type Tangent = Vec<T::Tangent>;

    fn zero_tangent(&self) -> Self::Tangent {
        T::__zero_tangents(self.as_slice())
    }

    fn move_along(&mut self, step: &Self::Tangent) {
        let mut elements = std::mem::take(self).into_vec();
        elements.move_along(step);
        *self = elements.into();
    }

    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        T::__visit_all(self.as_slice(), vector(place).buffer(), visitor);
    }

    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        self.as_slice().__follow_clone(vector(from).buffer(), copy.as_slice(), vector(to).buffer())
    }
}

#[rules(Sized)]
impl<T: Ord> HeapRules<T> for BinaryHeap<T> {
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;

    fn push(this: Dual<&mut Self>, new: Dual<T>) -> Dual<()> {
        expect_foretold();
        let shadows = vector(this.place()).resize(this.value.len(), this.value.len() + 1);
        let copy = |to, from| shadows.element(to).store(shadows.element(from).load());
        shadows.element(foretell_push(this.value.as_slice(), &new.value, copy)).store(new.shadow);
        this.value.push(new.value);
        unit()
    }

    fn pop(this: Dual<&mut Self>) -> Dual<Option<T>> {
        let (len, shadows) = (this.value.len(), vector(this.place()).buffer());
        if len == 0 || shadows.is_null() {
            return Dual::constant(this.value.pop());
        }
        expect_foretold();
        let shadow = shadows.element(0).load();
        foretell_pop(this.value.as_slice(), |to, from| {
            shadows.element(to).store(shadows.element(from).load())
        });
        vector(this.place()).resize(len, len - 1);
        join_option(this.value.pop().map(|value| Dual { value, shadow }))
    }

    fn peek(this: Dual<&Self>) -> Dual<Option<&T>> {
        join_option(this.value.peek().map(|top| vector(this.place()).buffer().element(0).lend(top)))
    }

    fn clear(this: Dual<&mut Self>) -> Dual<()> {
        this.place().store(Shadow::zero());
        this.value.clear();
        unit()
    }

    fn as_slice(this: Dual<&Self>) -> Dual<&[T]> {
        vector(this.place()).buffer().lend(this.value.as_slice())
    }

    fn into_vec(this: Dual<Self>) -> Dual<Vec<T>> {
        Dual { shadow: vector(this.slot().place()).load(), value: this.value.into_vec() }
    }

    fn into_sorted_vec(this: Dual<Self>) -> Dual<Vec<T>> {
        let slot = this.slot();
        let shadow =
            rearranged(this.value.as_slice(), vector(slot.place()).buffer(), |heap| heap.into_sorted_vec());
        Dual { value: this.value.into_sorted_vec(), shadow }
    }
}

// `Reverse` turns a heap into one that yields its least element.

structured!([T] Reverse<T>: Self);

#[diagnostic::do_not_recommend]
impl<T, const VARIANT: u64> Field<VARIANT, { key("0") }, T> for Reverse<T> {
    #[inline]
    fn field(place: Place<Self>) -> Place<T> {
        place.field(0)
    }
}

impl<T: Differentiable> Differentiable for Reverse<T> {
    type Tangent = T::Tangent;

    fn zero_tangent(&self) -> T::Tangent {
        self.0.zero_tangent()
    }

    fn move_along(&mut self, step: &T::Tangent) {
        self.0.move_along(step);
    }

    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        self.0.__visit(place.field(0), visitor);
    }

    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        self.0.__follow_clone(from.field(0), &copy.0, to.field(0))
    }
}
