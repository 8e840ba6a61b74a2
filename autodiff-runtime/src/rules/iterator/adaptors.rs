//! The methods that turn one iterator into another.

use super::held::Held;
use super::parameter::{Duals, Variation, items, tracked};
use super::peekable::Peekable;
use super::source::IntoSource;
use super::stage::{FilterMap, Map, MapWhile, Stage, Zip};
use super::tracked::{Tracked, track, track_indexed};
use crate::Differentiable;
use crate::rules::clone::cloned;
use crate::rules::parts::{join_pair, split_option};
use crate::shadow::Dual;
use crate::shadow::closure::Callback;
use crate::shadow::parameter::Items;
use autodiff_macros::rules;
use std::iter::{Chain, Cycle, Enumerate, Flatten, Fuse, Rev, Skip, StepBy, Take};

/// The result of an adaptor.
type Adapted<I> = Dual<Tracked<I>>;

#[rules(IntoIterator + Sized)]
impl<J: IntoIterator, V: Variation<Self>> IntoIteratorRules<V> for J {
    fn into_iter(this: Dual<Self, Items<Self, V>>) -> Adapted<Duals<Self, V>> {
        tracked(this)
    }
}

#[rules(Iterator + Sized)]
impl<I: Iterator, V: Variation<Self>> AdaptorRules<V> for I {
    fn map<B, F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Adapted<Map<Duals<Self, V>, Callback<F>>>
    where
        F: FnMut(Self::Item) -> B,
    {
        items(this).adapted(|items| Map(items, f.into()))
    }

    fn zip<U: IntoIterator, W: Variation<U>>(
        this: Dual<Self, Items<Self, V>>,
        other: Dual<U, Items<U, W>>,
    ) -> Adapted<Zipped<Duals<Self, V>, Duals<U, W>>> {
        let (this, other) = (items(this), items(other));
        let is_indexed = this.is_indexed() && other.is_indexed();
        track_indexed(zipped(this, other), is_indexed)
    }

    fn chain<U: IntoIterator<Item = Self::Item>, W: Variation<U>>(
        this: Dual<Self, Items<Self, V>>,
        other: Dual<U, Items<U, W>>,
    ) -> Adapted<Chain<Duals<Self, V>, Duals<U, W>>> {
        track(items(this).chain(items(other)))
    }

    fn enumerate(this: Dual<Self, Items<Self, V>>) -> Adapted<Map<Enumerate<Duals<Self, V>>, Number>> {
        items(this).adapted(|items| Map(items.enumerate(), Number))
    }

    fn rev(this: Dual<Self, Items<Self, V>>) -> Adapted<Rev<Duals<Self, V>>>
    where
        Self: DoubleEndedIterator,
    {
        track(items(this).rev())
    }

    fn skip(this: Dual<Self, Items<Self, V>>, n: Dual<usize>) -> Adapted<Skip<Duals<Self, V>>> {
        items(this).adapted(|items| items.skip(n.value))
    }

    fn take(this: Dual<Self, Items<Self, V>>, n: Dual<usize>) -> Adapted<Take<Duals<Self, V>>> {
        items(this).adapted(|items| items.take(n.value))
    }

    fn step_by(this: Dual<Self, Items<Self, V>>, step: Dual<usize>) -> Adapted<StepBy<Duals<Self, V>>> {
        track(items(this).step_by(step.value))
    }

    fn fuse(this: Dual<Self, Items<Self, V>>) -> Adapted<Fuse<Duals<Self, V>>> {
        items(this).adapted(|items| items.fuse())
    }

    fn cycle(this: Dual<Self, Items<Self, V>>) -> Adapted<Cycle<Duals<Self, V>>>
    where
        Self: Clone,
    {
        track(items(this).cycle())
    }

    fn peekable(this: Dual<Self, Items<Self, V>>) -> Adapted<Peekable<Duals<Self, V>>> {
        track(Peekable::new(items(this)))
    }

    fn copied<'a, T: Copy + 'a>(this: Dual<Self, Items<Self, V>>) -> Adapted<Map<Duals<Self, V>, Load>>
    where
        Self: Iterator<Item = &'a T>,
    {
        items(this).adapted(|items| Map(items, Load))
    }

    fn cloned<'a, T>(this: Dual<Self, Items<Self, V>>) -> Adapted<Map<Duals<Self, V>, Duplicate>>
    where
        Self: Iterator<Item = &'a T>,
        T: Clone + Differentiable + 'a,
    {
        items(this).adapted(|items| Map(items, Duplicate))
    }

    fn filter<P>(
        this: Dual<Self, Items<Self, V>>,
        predicate: Dual<P>,
    ) -> Adapted<FilterMap<Duals<Self, V>, Keep<P>>>
    where
        P: FnMut(&Self::Item) -> bool,
    {
        track(FilterMap(items(this), Keep(predicate.into())))
    }

    fn filter_map<B, F>(
        this: Dual<Self, Items<Self, V>>,
        f: Dual<F>,
    ) -> Adapted<FilterMap<Duals<Self, V>, Select<F>>>
    where
        F: FnMut(Self::Item) -> Option<B>,
    {
        track(FilterMap(items(this), Select(f.into())))
    }

    fn skip_while<P>(
        this: Dual<Self, Items<Self, V>>,
        predicate: Dual<P>,
    ) -> Adapted<FilterMap<Duals<Self, V>, SkipWhile<P>>>
    where
        P: FnMut(&Self::Item) -> bool,
    {
        track(FilterMap(items(this), SkipWhile { predicate: predicate.into(), is_skipping: true }))
    }

    fn take_while<P>(
        this: Dual<Self, Items<Self, V>>,
        predicate: Dual<P>,
    ) -> Adapted<TakeWhile<Duals<Self, V>, P>>
    where
        P: FnMut(&Self::Item) -> bool,
    {
        track(MapWhile(items(this), Keep(predicate.into())).fuse())
    }

    fn map_while<B, P>(
        this: Dual<Self, Items<Self, V>>,
        f: Dual<P>,
    ) -> Adapted<MapWhile<Duals<Self, V>, Select<P>>>
    where
        P: FnMut(Self::Item) -> Option<B>,
    {
        track(MapWhile(items(this), Select(f.into())))
    }

    fn scan<St, B, F>(
        this: Dual<Self, Items<Self, V>>,
        state: Dual<St>,
        f: Dual<F>,
    ) -> Adapted<MapWhile<Duals<Self, V>, Scan<St, F>>>
    where
        F: FnMut(&mut St, Self::Item) -> Option<B>,
    {
        track(MapWhile(items(this), Scan { state: Held::new(state), f: f.into() }))
    }

    fn inspect<F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Adapted<Map<Duals<Self, V>, Inspect<F>>>
    where
        F: FnMut(&Self::Item),
    {
        track(Map(items(this), Inspect(f.into())))
    }

    fn flatten(this: Dual<Self, Items<Self, V>>) -> Adapted<Flattened<Duals<Self, V>>>
    where
        Self::Item: IntoSource,
    {
        track(Map(items(this), Open).flatten())
    }

    fn flat_map<U: IntoSource, F>(
        this: Dual<Self, Items<Self, V>>,
        f: Dual<F>,
    ) -> Adapted<FlatMap<Duals<Self, V>, F>>
    where
        F: FnMut(Self::Item) -> U,
    {
        track(Map(Map(items(this), f.into()), Open).flatten())
    }
}

pub(super) type Zipped<A, B> = Map<Zip<A, B>, Pair>;

/// Where std indexes both sides, it takes no item from the first that the second has no partner for.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn zipped<A: IntoIterator, B: IntoIterator, V: Variation<A>, W: Variation<B>>(
    first: Duals<A, V>,
    second: Duals<B, W>,
) -> Zipped<Duals<A, V>, Duals<B, W>> {
    let most = if first.is_indexed() && second.is_indexed() { second.size_hint().0 } else { usize::MAX };
    Map(Zip { first, second, most }, Pair)
}
type Flattened<I> = Flatten<Map<I, Open>>;
type FlatMap<I, F> = Flattened<Map<I, Callback<F>>>;
type TakeWhile<I, P> = Fuse<MapWhile<I, Keep<P>>>;

/// The stages that only rearrange an item.
macro_rules! pure_stages {
    ($(impl<$($parameter:tt $(: $bound:path)?),*> $name:ident($item:pat_param = $input:ty) -> $output:ty $body:block)*) => {$(
        #[derive(Clone)]
        pub struct $name;

        impl<$($parameter $(: $bound)?),*> Stage<$input> for $name {
            type Output = $output;
            const IS_PURE: bool = true;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply(&mut self, $item: $input) -> $output $body
        }
    )*};
}
pure_stages! {
    impl<A, B> Pair((first, second) = (Dual<A>, Dual<B>)) -> Dual<(A, B)> { join_pair(first, second) }
    impl<A> Number((index, item) = (usize, Dual<A>)) -> Dual<(usize, A)> { join_pair(Dual::constant(index), item) }
    impl<'a, A: Copy> Load(item = Dual<&'a A>) -> Dual<A> { item.copied() }
    impl<A: IntoSource> Open(item = Dual<A>) -> Duals<A> { item.into_items() }
}

#[derive(Clone)]
pub struct Duplicate;

impl<A: Clone + Differentiable> Stage<Dual<&A>> for Duplicate {
    type Output = Dual<A>;
    const IS_PURE: bool = !std::mem::needs_drop::<A>();
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, item: Dual<&A>) -> Dual<A> {
        cloned(item)
    }
}

impl<A, B, F: FnMut(A) -> B> Stage<Dual<A>> for Callback<F> {
    type Output = Dual<B>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, item: Dual<A>) -> Dual<B> {
        self.call::<(A,), B>((item,))
    }
}

#[derive(Clone)]
pub struct Select<F>(Callback<F>);

impl<A, B, F: FnMut(A) -> Option<B>> Stage<Dual<A>> for Select<F> {
    type Output = Option<Dual<B>>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, item: Dual<A>) -> Self::Output {
        split_option(self.0.apply(item))
    }
}

/// What a predicate or a key function says of an item that it borrows.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn ask<A, R>(question: &mut Callback<impl FnMut(&A) -> R>, item: &Dual<A>) -> R {
    let slot = item.slot();
    question.decide::<(&A,), R>((slot.place().lend(&item.value),))
}

#[derive(Clone)]
pub struct Keep<P>(Callback<P>);

impl<A, P: FnMut(&A) -> bool> Stage<Dual<A>> for Keep<P> {
    type Output = Option<Dual<A>>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, item: Dual<A>) -> Self::Output {
        ask(&mut self.0, &item).then_some(item)
    }
}

#[derive(Clone)]
pub struct SkipWhile<P> {
    predicate: Callback<P>,
    is_skipping: bool,
}

impl<A, P: FnMut(&A) -> bool> Stage<Dual<A>> for SkipWhile<P> {
    type Output = Option<Dual<A>>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, item: Dual<A>) -> Self::Output {
        self.is_skipping = self.is_skipping && ask(&mut self.predicate, &item);
        (!self.is_skipping).then_some(item)
    }
}

#[derive(Clone)]
pub struct Inspect<F>(Callback<F>);

impl<A, F: FnMut(&A)> Stage<Dual<A>> for Inspect<F> {
    type Output = Dual<A>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, item: Dual<A>) -> Dual<A> {
        ask(&mut self.0, &item);
        item
    }
}

#[derive(Clone)]
pub struct Scan<St, F> {
    state: Held<St>,
    f: Callback<F>,
}

impl<St, A, B, F: FnMut(&mut St, A) -> Option<B>> Stage<Dual<A>> for Scan<St, F> {
    type Output = Option<Dual<B>>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, item: Dual<A>) -> Self::Output {
        split_option(self.f.call::<(&mut St, A), _>((self.state.lend_mut(), item)))
    }
}
