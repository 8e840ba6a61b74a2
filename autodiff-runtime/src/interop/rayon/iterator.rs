//! The type that a varying parallel iterator has in a derivative, and its methods.

#![allow(clippy::type_complexity, reason = "each side of a `zip` has a base and a stage")]

use super::source::Variation;
use super::stage::{
    Both, Cloned, Constants, Copied, Filter, FilterMap, Made, Map, Stage, apply, combine, compare, make,
};
use super::tasks::{Ended, Loans, record};
use crate::Differentiable;
use crate::rules::iterator::{FromItems, Total};
use crate::rules::operators::op;
use crate::rules::parts::{join_option, split_option, unit};
use crate::shadow::parameter::Items;
use crate::shadow::{Dual, Shadow};
use crate::tape::task::{Split, Task};
use autodiff_macros::rules;
use rayon::iter::plumbing::{Consumer, ProducerCallback, UnindexedConsumer};
use rayon::iter::{Enumerate, MaxLen, MinLen, Rev, Skip, StepBy, Take, Zip, ZipEq};
use rayon::prelude::*;
use std::cmp::Ordering;
use std::iter::{Product, Sum};

/// The `base` runs no differentiated code, and the `stage` makes duals of its items.
pub struct Parallel<B, S> {
    pub(super) base: B,
    pub(super) stage: S,
}

/// Whether the items of one task may be any run, or must be a whole piece, as `fold` shows them to the user.
#[derive(Clone, Copy, PartialEq)]
enum Grouping {
    Free,
    OfRayon,
}

/// A task, and what it has made of its items so far.
struct Open<'s, A> {
    state: A,
    loans: Loans<'s>,
    task: Task,
}

/// The tasks of one of the pieces into which rayon splits an iterator.
struct Piece<'s, A, R> {
    open: Option<Open<'s, A>>,
    ended: Vec<Ended<'s, R>>,
}

// SAFETY: an open task stays on the thread that started it, and checks that.
unsafe impl<A, R: Send> Send for Piece<'_, A, R> {}

impl<B, S> Parallel<B, S> {
    /// As the result of a rule. Its shadow is not zero, so that checks at run time see that it varies.
    pub(super) fn track(self) -> Dual<Self> {
        Dual { value: self, shadow: Shadow::zero().with_word(0, 8_usize) }
    }

    pub(super) fn then<T>(self, adapt: impl FnOnce(S) -> T) -> Parallel<B, T> {
        Parallel { base: self.base, stage: adapt(self.stage) }
    }

    fn over<C>(self, adapt: impl FnOnce(B) -> C) -> Parallel<C, S> {
        Parallel { base: adapt(self.base), stage: self.stage }
    }
}

impl<B: ParallelIterator, S: Stage<B::Item>> Parallel<B, S> {
    /// rayon runs closures on the items that it passes over, and a stage never sees those.
    #[track_caller]
    fn without_closures(self) -> Self {
        assert!(
            !S::RUNS_CLOSURES,
            "in a derivative, a parallel iterator's `skip` or `step_by` must come before its `map`"
        );
        self
    }

    /// Gives each item to `step`, on this thread.
    fn in_turn(self, step: impl FnMut(Dual<S::Out>)) {
        let (items, mut loans) = (self.base.collect::<Vec<_>>(), Loans::default());
        items.into_iter().filter_map(|item| self.stage.apply(item, &mut loans)).for_each(step);
    }

    /// For each task in order, what `end` makes of a state that `step` has given its items.
    fn in_tasks<A: Default, R: Differentiable + Send>(
        self,
        grouping: Grouping,
        step: impl Fn(&mut A, Dual<S::Out>) + Sync,
        end: impl Fn(A) -> Dual<R> + Sync,
    ) -> Vec<Dual<R>> {
        let Some(split) = Split::here() else {
            let mut state = A::default();
            self.in_turn(|item| step(&mut state, item));
            return vec![end(state)];
        };
        let close = |piece: &mut Piece<'_, A, R>| {
            let open = piece.open.take();
            piece.ended.extend(open.map(|it| Ended::new(it.task, end(it.state), it.loans)));
        };
        let start = || Box::new(Piece { open: None, ended: Vec::new() });
        let pieces = self.base.fold(start, |mut piece, item| {
            let open = || Open { state: A::default(), loans: Loans::default(), task: split.start() };
            let Open { state, loans, task } = piece.open.get_or_insert_with(open);
            task.expect_running();
            self.stage.apply(item, loans).into_iter().for_each(|item| step(state, item));
            if grouping == Grouping::Free && task.is_full() {
                close(&mut piece);
            }
            piece
        });
        let ended = pieces.flat_map_iter(|mut piece| {
            close(&mut piece);
            piece.ended
        });
        let ended: Vec<_> = ended.collect();
        let shared = split.join(ended.iter().map(Ended::recording));
        let (results, tasks) = ended.into_iter().map(Ended::adopt).unzip();
        record(tasks, shared);
        results
    }

    /// For each task that has items, their fold from what `first` makes of one.
    fn folded<T: Differentiable + Send>(
        self,
        grouping: Grouping,
        first: impl Fn(Dual<S::Out>) -> Dual<T> + Sync,
        next: impl Fn(Dual<T>, Dual<S::Out>) -> Dual<T> + Sync,
    ) -> Vec<Dual<T>> {
        let step = |state: &mut Option<_>, item| {
            *state = Some(match state.take() {
                Some(state) => next(state, item),
                None => first(item),
            });
        };
        self.in_tasks(grouping, step, join_option).into_iter().filter_map(split_option).collect()
    }

    fn reduced(self, op: impl Fn(Dual<S::Out>, Dual<S::Out>) -> Dual<S::Out> + Sync) -> Option<Dual<S::Out>>
    where
        S::Out: Differentiable,
    {
        self.folded(Grouping::Free, |item| item, &op).into_iter().reduce(&op)
    }

    fn total<Op, T: Total<Op, S::Out> + Total<Op, T> + Differentiable + Send>(self) -> Dual<T> {
        let totals = self
            .in_tasks(Grouping::Free, Vec::push, |items| <T as Total<Op, S::Out>>::total(items.into_iter()));
        <T as Total<Op, T>>::total(totals.into_iter())
    }

    fn runs(self) -> Vec<Dual<Vec<S::Out>>>
    where
        S::Out: Differentiable,
    {
        self.in_tasks(Grouping::Free, Vec::push, |items| Vec::from_items(items.into_iter()))
    }

    /// The items alone, for a method that runs as written.
    fn values(self) -> rayon::vec::IntoIter<S::Out> {
        let mut values = Vec::new();
        self.in_turn(|item| values.push(item.value));
        values.into_par_iter()
    }
}

impl<B: ParallelIterator, S: Stage<B::Item>> ParallelIterator for Parallel<B, S> {
    type Item = S::Out;

    fn drive_unindexed<C: UnindexedConsumer<S::Out>>(self, consumer: C) -> C::Result {
        self.values().drive_unindexed(consumer)
    }
}

/// A program that compiles as written indexes no stage that filters.
impl<B: IndexedParallelIterator, S: Stage<B::Item>> IndexedParallelIterator for Parallel<B, S> {
    fn len(&self) -> usize {
        self.base.len()
    }

    fn drive<C: Consumer<S::Out>>(self, consumer: C) -> C::Result {
        self.values().drive(consumer)
    }

    fn with_producer<C: ProducerCallback<S::Out>>(self, callback: C) -> C::Output {
        self.values().with_producer(callback)
    }
}

type Adapted<B, S> = Dual<Parallel<B, S>>;

#[rules(ParallelIterator)]
impl<I: ParallelIterator, V: Variation<Self>> ParallelRules<V> for I {
    fn map<F, R>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Adapted<V::Base, Map<V::Stage, F>>
    where
        F: Fn(Self::Item) -> R,
    {
        V::open(this).then(|stage| Map(stage, f)).track()
    }

    fn filter<F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Adapted<V::Base, Filter<V::Stage, F>>
    where
        F: Fn(&Self::Item) -> bool,
    {
        V::open(this).then(|stage| Filter(stage, f)).track()
    }

    fn filter_map<F, R>(
        this: Dual<Self, Items<Self, V>>,
        f: Dual<F>,
    ) -> Adapted<V::Base, FilterMap<V::Stage, F>>
    where
        F: Fn(Self::Item) -> Option<R>,
    {
        V::open(this).then(|stage| FilterMap(stage, f)).track()
    }

    fn copied(this: Dual<Self, Items<Self, V>>) -> Adapted<V::Base, Copied<V::Stage>> {
        V::open(this).then(Copied).track()
    }

    fn cloned(this: Dual<Self, Items<Self, V>>) -> Adapted<V::Base, Cloned<V::Stage>> {
        V::open(this).then(Cloned).track()
    }

    fn for_each<F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Dual<()>
    where
        F: Fn(Self::Item) + Send + Sync,
    {
        V::open(this).in_tasks(Grouping::Free, |(), item| apply(&f, item).value, |()| unit());
        unit()
    }

    fn sum<S>(this: Dual<Self, Items<Self, V>>) -> Dual<S>
    where
        S: Sum<Self::Item> + Total<op::Add, Self::Item> + Total<op::Add, S> + Differentiable + Send,
    {
        V::open(this).total::<op::Add, S>()
    }

    fn product<P>(this: Dual<Self, Items<Self, V>>) -> Dual<P>
    where
        P: Product<Self::Item> + Total<op::Mul, Self::Item> + Total<op::Mul, P> + Differentiable + Send,
    {
        V::open(this).total::<op::Mul, P>()
    }

    /// rayon leaves open how often the identity is used.
    fn reduce<F, G>(this: Dual<Self, Items<Self, V>>, identity: Dual<G>, f: Dual<F>) -> Dual<Self::Item>
    where
        Self::Item: Differentiable,
        F: Fn(Self::Item, Self::Item) -> Self::Item + Send + Sync,
        G: Fn() -> Self::Item + Send + Sync,
    {
        let op = |a, b| combine(&f, a, b);
        let pieces = V::open(this).folded(Grouping::Free, |item| op(make(&identity), item), op);
        pieces.into_iter().reduce(op).unwrap_or_else(|| make(&identity))
    }

    fn reduce_with<F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Dual<Option<Self::Item>>
    where
        Self::Item: Differentiable,
        F: Fn(Self::Item, Self::Item) -> Self::Item + Send + Sync,
    {
        join_option(V::open(this).reduced(|a, b| combine(&f, a, b)))
    }

    fn min_by<F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Dual<Option<Self::Item>>
    where
        Self::Item: Differentiable,
        F: Fn(&Self::Item, &Self::Item) -> Ordering + Send + Sync,
    {
        join_option(V::open(this).reduced(|a, b| if compare(&f, &a, &b).is_gt() { b } else { a }))
    }

    fn max_by<F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Dual<Option<Self::Item>>
    where
        Self::Item: Differentiable,
        F: Fn(&Self::Item, &Self::Item) -> Ordering + Send + Sync,
    {
        join_option(V::open(this).reduced(|a, b| if compare(&f, &a, &b).is_gt() { a } else { b }))
    }

    /// It runs at once, so that its results have the run's slots.
    fn fold<T, G, F>(
        this: Dual<Self, Items<Self, V>>,
        identity: Dual<G>,
        f: Dual<F>,
    ) -> Adapted<rayon::vec::IntoIter<Dual<T>>, Made>
    where
        T: Differentiable + Send,
        F: Fn(T, Self::Item) -> T + Send + Sync,
        G: Fn() -> T + Send + Sync,
    {
        let op = |state, item| combine(&f, state, item);
        let mut pieces = V::open(this).folded(Grouping::OfRayon, |item| op(make(&identity), item), op);
        if pieces.is_empty() {
            pieces.push(make(&identity));
        }
        Parallel { base: pieces.into_par_iter(), stage: Made }.track()
    }

    fn collect<C>(this: Dual<Self, Items<Self, V>>) -> Dual<C>
    where
        Self::Item: Differentiable,
        C: FromParallelIterator<Self::Item> + FromItems<Self::Item>,
    {
        C::from_runs(V::open(this).runs())
    }

    fn unzip<A, B, FromA, FromB>(this: Dual<Self, Items<Self, V>>) -> Dual<(FromA, FromB)>
    where
        Self: ParallelIterator<Item = (A, B)>,
        (A, B): Differentiable + Send,
        (FromA, FromB): FromItems<(A, B)>,
    {
        FromItems::from_runs(V::open(this).runs())
    }

    fn count(this: Dual<Self, Items<Self, V>>) -> Dual<usize> {
        let counts = V::open(this).in_tasks(Grouping::Free, |count, _| *count += 1, Dual::<usize>::constant);
        Dual::constant(counts.iter().map(|count| count.value).sum())
    }
}

#[rules(IndexedParallelIterator)]

impl<I: IndexedParallelIterator, V: Variation<Self, Base: IndexedParallelIterator>> IndexedRules<V> for I {
    fn enumerate(this: Dual<Self, Items<Self, V>>) -> Adapted<Enumerate<V::Base>, Both<Constants, V::Stage>> {
        V::open(this).over(|base| base.enumerate()).then(|stage| Both(Constants, stage)).track()
    }

    fn zip<Z: IntoParallelIterator, W: Variation<Z, Base: IndexedParallelIterator>>(
        this: Dual<Self, Items<Self, V>>,
        other: Dual<Z, Items<Z, W>>,
    ) -> Adapted<Zip<V::Base, W::Base>, Both<V::Stage, W::Stage>> {
        let (this, other) = (V::open(this), W::open(other));
        Parallel { base: this.base.zip(other.base), stage: Both(this.stage, other.stage) }.track()
    }

    fn zip_eq<Z: IntoParallelIterator, W: Variation<Z, Base: IndexedParallelIterator>>(
        this: Dual<Self, Items<Self, V>>,
        other: Dual<Z, Items<Z, W>>,
    ) -> Adapted<ZipEq<V::Base, W::Base>, Both<V::Stage, W::Stage>> {
        let (this, other) = (V::open(this), W::open(other));
        Parallel { base: this.base.zip_eq(other.base), stage: Both(this.stage, other.stage) }.track()
    }

    fn rev(this: Dual<Self, Items<Self, V>>) -> Adapted<Rev<V::Base>, V::Stage> {
        V::open(this).over(|base| base.rev()).track()
    }

    fn skip(this: Dual<Self, Items<Self, V>>, n: Dual<usize>) -> Adapted<Skip<V::Base>, V::Stage> {
        V::open(this).without_closures().over(|base| base.skip(n.value)).track()
    }

    fn take(this: Dual<Self, Items<Self, V>>, n: Dual<usize>) -> Adapted<Take<V::Base>, V::Stage> {
        V::open(this).over(|base| base.take(n.value)).track()
    }

    fn step_by(this: Dual<Self, Items<Self, V>>, n: Dual<usize>) -> Adapted<StepBy<V::Base>, V::Stage> {
        V::open(this).without_closures().over(|base| base.step_by(n.value)).track()
    }

    fn with_min_len(this: Dual<Self, Items<Self, V>>, n: Dual<usize>) -> Adapted<MinLen<V::Base>, V::Stage> {
        V::open(this).over(|base| base.with_min_len(n.value)).track()
    }

    fn with_max_len(this: Dual<Self, Items<Self, V>>, n: Dual<usize>) -> Adapted<MaxLen<V::Base>, V::Stage> {
        V::open(this).over(|base| base.with_max_len(n.value)).track()
    }
}
