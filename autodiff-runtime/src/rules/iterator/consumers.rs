//! The methods that take items out of an iterator.

use super::adaptors::ask;
use super::collect::{ExtendItems, FromItems};
use super::held::Held;
use super::parameter::{Variation, items, tracked};
use super::total::Total;
use crate::rules::operators::op;
use crate::rules::parts::{join_option, join_pair, split_option};
use crate::rules::question_mark::Fallible;
use crate::shadow::Dual;
use crate::shadow::closure::Callback;
use crate::shadow::parameter::Items;
use autodiff_macros::rules;
use std::cmp::Ordering;
use std::iter::{Product, Sum, once};

#[rules(Iterator + Sized)]
impl<I: Iterator, V: Variation<Self>> ConsumerRules<V> for I {
    fn sum<S>(this: Dual<Self, Items<Self, V>>) -> Dual<S>
    where
        S: Sum<Self::Item> + Total<op::Add, Self::Item>,
    {
        S::total(items(this))
    }

    fn product<P>(this: Dual<Self, Items<Self, V>>) -> Dual<P>
    where
        P: Product<Self::Item> + Total<op::Mul, Self::Item>,
    {
        P::total(items(this))
    }

    fn fold<B, F>(this: Dual<Self, Items<Self, V>>, initial: Dual<B>, f: Dual<F>) -> Dual<B>
    where
        F: FnMut(B, Self::Item) -> B,
    {
        items(this).fold(initial, binary(f))
    }

    fn rfold<B, F>(this: Dual<Self, Items<Self, V>>, initial: Dual<B>, f: Dual<F>) -> Dual<B>
    where
        Self: DoubleEndedIterator,
        F: FnMut(B, Self::Item) -> B,
    {
        items(this).rfold(initial, binary(f))
    }

    fn reduce<F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Dual<Option<Self::Item>>
    where
        F: FnMut(Self::Item, Self::Item) -> Self::Item,
    {
        join_option(items(this).reduce(binary(f)))
    }

    fn for_each<F: FnMut(Self::Item)>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Dual<()> {
        let mut f = Callback::from(f);
        items(this).for_each(|item| f.call::<(Self::Item,), ()>((item,)).value);
        Dual::constant(())
    }

    fn collect<B>(this: Dual<Self, Items<Self, V>>) -> Dual<B>
    where
        B: FromIterator<Self::Item> + FromItems<Self::Item>,
    {
        B::from_items(items(this))
    }

    fn unzip<A, B, FromA, FromB>(this: Dual<Self, Items<Self, V>>) -> Dual<(FromA, FromB)>
    where
        Self: Iterator<Item = (A, B)>,
        FromA: Default + Extend<A> + ExtendItems<A>,
        FromB: Default + Extend<B> + ExtendItems<B>,
    {
        ExtendItems::extend_default(items(this))
    }

    fn partition<B, F>(this: Dual<Self, Items<Self, V>>, f: Dual<F>) -> Dual<(B, B)>
    where
        B: Default + Extend<Self::Item> + ExtendItems<Self::Item>,
        F: FnMut(&Self::Item) -> bool,
    {
        let (mut f, empty) = (Callback::from(f), || Held::new(Dual::constant(B::default())));
        let (mut accepted, mut refused) = (empty(), empty());
        for item in items(this) {
            let side = if ask(&mut f, &item) { &mut accepted } else { &mut refused };
            B::extend_items(side.lend_mut(), once(item));
        }
        join_pair(accepted.release(), refused.release())
    }

    fn last(this: Dual<Self, Items<Self, V>>) -> Dual<Option<Self::Item>> {
        // Jumping over what is promised keeps this O(1) on a slice.
        let mut items = items(this);
        let promised = items.size_hint().0.checked_sub(1).and_then(|n| items.nth(n));
        join_option(items.last().or(promised))
    }

    fn max(this: Dual<Self, Items<Self, V>>) -> Dual<Option<Self::Item>>
    where
        Self::Item: Ord,
    {
        join_option(items(this).max_by(|a, b| a.value.cmp(&b.value)))
    }

    fn min(this: Dual<Self, Items<Self, V>>) -> Dual<Option<Self::Item>>
    where
        Self::Item: Ord,
    {
        join_option(items(this).min_by(|a, b| a.value.cmp(&b.value)))
    }

    fn max_by<F>(this: Dual<Self, Items<Self, V>>, compare: Dual<F>) -> Dual<Option<Self::Item>>
    where
        F: FnMut(&Self::Item, &Self::Item) -> Ordering,
    {
        join_option(items(this).max_by(comparison(compare)))
    }

    fn min_by<F>(this: Dual<Self, Items<Self, V>>, compare: Dual<F>) -> Dual<Option<Self::Item>>
    where
        F: FnMut(&Self::Item, &Self::Item) -> Ordering,
    {
        join_option(items(this).min_by(comparison(compare)))
    }

    fn max_by_key<B: Ord, F>(this: Dual<Self, Items<Self, V>>, key: Dual<F>) -> Dual<Option<Self::Item>>
    where
        F: FnMut(&Self::Item) -> B,
    {
        join_option(items(this).max_by_key(question(key)))
    }

    fn min_by_key<B: Ord, F>(this: Dual<Self, Items<Self, V>>, key: Dual<F>) -> Dual<Option<Self::Item>>
    where
        F: FnMut(&Self::Item) -> B,
    {
        join_option(items(this).min_by_key(question(key)))
    }

    fn is_sorted_by<F>(this: Dual<Self, Items<Self, V>>, compare: Dual<F>) -> Dual<bool>
    where
        F: FnMut(&Self::Item, &Self::Item) -> bool,
    {
        Dual::constant(items(this).is_sorted_by(comparison(compare)))
    }

    fn is_sorted_by_key<F, K: PartialOrd>(this: Dual<Self, Items<Self, V>>, key: Dual<F>) -> Dual<bool>
    where
        F: FnMut(Self::Item) -> K,
    {
        Dual::constant(items(this).is_sorted_by_key(decision(key)))
    }
}

/// The methods that take `&mut self`, and leave the rest of the iterator to be used.
#[rules(Iterator)]
impl<I: Iterator + ?Sized> AdvancingRules for I {
    fn size_hint(&self) -> (usize, Option<usize>);

    fn by_ref(this: Dual<&mut Self>) -> Dual<&mut Self> {
        this
    }

    fn next<'a>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
    ) -> Dual<Option<Self::Item>> {
        join_option(items(this).next())
    }

    fn next_back<'a>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
    ) -> Dual<Option<Self::Item>>
    where
        Self: DoubleEndedIterator,
    {
        join_option(items(this).next_back())
    }

    fn nth<'a>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        n: Dual<usize>,
    ) -> Dual<Option<Self::Item>> {
        join_option(items(this).nth(n.value))
    }

    fn nth_back<'a>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        n: Dual<usize>,
    ) -> Dual<Option<Self::Item>>
    where
        Self: DoubleEndedIterator,
    {
        join_option(items(this).nth_back(n.value))
    }

    fn find<'a, P>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        predicate: Dual<P>,
    ) -> Dual<Option<Self::Item>>
    where
        P: FnMut(&Self::Item) -> bool,
    {
        join_option(items(this).find(question(predicate)))
    }

    fn rfind<'a, P>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        predicate: Dual<P>,
    ) -> Dual<Option<Self::Item>>
    where
        Self: DoubleEndedIterator,
        P: FnMut(&Self::Item) -> bool,
    {
        join_option(items(this).rfind(question(predicate)))
    }

    fn find_map<'a, B, F>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        f: Dual<F>,
    ) -> Dual<Option<B>>
    where
        F: FnMut(Self::Item) -> Option<B>,
    {
        let mut f = Callback::from(f);
        join_option(items(this).find_map(|item| split_option(f.call::<(Self::Item,), _>((item,)))))
    }

    fn any<'a, F: FnMut(Self::Item) -> bool>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        f: Dual<F>,
    ) -> Dual<bool> {
        Dual::constant(items(this).any(decision(f)))
    }

    fn all<'a, F: FnMut(Self::Item) -> bool>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        f: Dual<F>,
    ) -> Dual<bool> {
        Dual::constant(items(this).all(decision(f)))
    }

    fn position<'a, P: FnMut(Self::Item) -> bool>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        predicate: Dual<P>,
    ) -> Dual<Option<usize>> {
        Dual::constant(items(this).position(decision(predicate)))
    }

    fn rposition<'a, P>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        predicate: Dual<P>,
    ) -> Dual<Option<usize>>
    where
        Self: ExactSizeIterator + DoubleEndedIterator,
        P: FnMut(Self::Item) -> bool,
    {
        Dual::constant(items(this).rposition(decision(predicate)))
    }

    fn try_fold<'a, B, F, R>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        initial: Dual<B>,
        f: Dual<F>,
    ) -> Dual<R>
    where
        F: FnMut(B, Self::Item) -> R,
        R: Fallible<Success = B>,
    {
        let mut f = binary(f);
        R::merge(items(this).try_fold(initial, |state, item| R::branch(f(state, item))))
    }

    fn try_rfold<'a, B, F, R>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        initial: Dual<B>,
        f: Dual<F>,
    ) -> Dual<R>
    where
        Self: DoubleEndedIterator,
        F: FnMut(B, Self::Item) -> R,
        R: Fallible<Success = B>,
    {
        let mut f = binary(f);
        R::merge(items(this).try_rfold(initial, |state, item| R::branch(f(state, item))))
    }

    fn try_for_each<'a, F, R>(
        this: Dual<&'a mut Self, Items<&'a mut Self, impl Variation<&'a mut Self>>>,
        f: Dual<F>,
    ) -> Dual<R>
    where
        F: FnMut(Self::Item) -> R,
        R: Fallible<Success = ()>,
    {
        let mut f = Callback::from(f);
        let step = |_, item| R::branch(f.call::<(Self::Item,), R>((item,)));
        R::merge(items(this).try_fold(Dual::constant(()), step))
    }
}

/// The methods with discrete results. They too take their items as duals, since taking one from a
/// [`Generator`](super::Generator) changes its shadow.
macro_rules! discrete_rules {
    ($($comparison:ident: $bound:ident -> $result:ty,)*) => {
        #[rules(Iterator + Sized)]
        impl<I: Iterator, V: Variation<Self>> DiscreteIteratorRules<V> for I {
            fn count(this: Dual<Self, Items<Self, V>>) -> Dual<usize> {
                Dual::constant(items(this).count())
            }

            fn is_sorted(this: Dual<Self, Items<Self, V>>) -> Dual<bool>
            where
                Self::Item: PartialOrd,
            {
                Dual::constant(tracked(this).value.is_sorted())
            }

            fn cmp<J: IntoIterator<Item = Self::Item>>(
                this: Dual<Self, Items<Self, V>>,
                other: Dual<J, Items<J, impl Variation<J>>>,
            ) -> Dual<Ordering>
            where
                Self::Item: Ord,
            {
                Dual::constant(tracked(this).value.cmp(tracked(other).value))
            }

            $(fn $comparison<J: IntoIterator>(
                this: Dual<Self, Items<Self, V>>,
                other: Dual<J, Items<J, impl Variation<J>>>,
            ) -> Dual<$result>
            where
                Self::Item: $bound<J::Item>,
            {
                Dual::constant(tracked(this).value.$comparison(tracked(other).value))
            })*
        }
    };
}
discrete_rules! {
    eq: PartialEq -> bool,
    ne: PartialEq -> bool,
    lt: PartialOrd -> bool,
    le: PartialOrd -> bool,
    gt: PartialOrd -> bool,
    ge: PartialOrd -> bool,
    partial_cmp: PartialOrd -> Option<Ordering>,
}

#[rules]
impl<I: ExactSizeIterator> ExactSizeRules for I {
    fn len(&self) -> usize;
}

// The user's closures, as closures on duals.

#[cfg_attr(not(debug_assertions), inline(always))]
fn binary<A, B, R>(f: Dual<impl FnMut(A, B) -> R>) -> impl FnMut(Dual<A>, Dual<B>) -> Dual<R> {
    let mut f = Callback::from(f);
    move |a, b| f.call::<(A, B), R>((a, b))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn decision<A, R>(f: Dual<impl FnMut(A) -> R>) -> impl FnMut(Dual<A>) -> R {
    let mut f = Callback::from(f);
    move |item| f.decide::<(A,), R>((item,))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn question<A, R>(f: Dual<impl FnMut(&A) -> R>) -> impl FnMut(&Dual<A>) -> R {
    let mut f = Callback::from(f);
    move |item| ask(&mut f, item)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn comparison<A, R>(f: Dual<impl FnMut(&A, &A) -> R>) -> impl FnMut(&Dual<A>, &Dual<A>) -> R {
    let mut f = Callback::from(f);
    move |a, b| {
        let slots = (a.slot(), b.slot());
        f.decide::<(&A, &A), R>((slots.0.place().lend(&a.value), slots.1.place().lend(&b.value)))
    }
}
