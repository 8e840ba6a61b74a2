//! Shuffling and choosing, which only move shadows.

use crate::rules::iterator::{Tracked, Variation, items, track};
use crate::rules::parts::{again, ask, join_option, join_pair, join_result, unit};
use crate::rules::slice::order::{locate, reorder};
use crate::shadow::Dual;
use crate::shadow::parameter::Items;
use autodiff_macros::rules;
use rand::Rng;
use rand::distr::uniform::{SampleBorrow, SampleUniform};
use rand::distr::weighted::{Error as WeightError, Weight};
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use std::cell::RefCell;

#[rules]
impl<T> SliceRandomRules<T> for [T] {
    fn shuffle<R: Rng + ?Sized>(this: Dual<&mut Self>, rng: Dual<&mut R>) -> Dual<()> {
        reorder(this, |proxies, _| proxies.shuffle(rng.value));
        unit()
    }

    fn partial_shuffle<'a, R: Rng + ?Sized>(
        this: Dual<&'a mut Self>,
        rng: Dual<&mut R>,
        amount: Dual<usize>,
    ) -> Dual<(&'a mut [T], &'a mut [T])> {
        // The part that is shuffled is at the end.
        let mut kept = 0;
        let this =
            reorder(this, |proxies, _| kept = proxies.partial_shuffle(rng.value, amount.value).1.len());
        let (place, len) = (this.place(), this.value.len());
        let (rest, shuffled) = this.value.split_at_mut(kept);
        join_pair(place.range(kept..len).lend(shuffled), place.range(0..kept).lend(rest))
    }

    fn choose<'a, R: Rng + ?Sized>(this: Dual<&'a Self>, rng: Dual<&mut R>) -> Dual<Option<&'a T>> {
        join_option(this.value.choose(rng.value).map(|chosen| locate(&this, chosen)))
    }

    fn choose_mut<'a, R: Rng + ?Sized>(
        this: Dual<&'a mut Self>,
        rng: Dual<&mut R>,
    ) -> Dual<Option<&'a mut T>> {
        let (place, start) = (this.place(), this.value.as_ptr().addr());
        join_option(rand::seq::IndexedMutRandom::choose_mut(this.value, rng.value).map(|chosen| {
            place.element(((&raw const *chosen).addr() - start) / size_of::<T>().max(1)).lend(chosen)
        }))
    }

    fn choose_weighted<'a, R, F, B, X>(
        this: Dual<&'a Self>,
        rng: Dual<&mut R>,
        weight: Dual<F>,
    ) -> Dual<Result<&'a T, WeightError>>
    where
        R: Rng + ?Sized,
        F: Fn(&T) -> B,
        B: SampleBorrow<X>,
        X: SampleUniform + Weight + PartialOrd,
    {
        let weight = RefCell::new(weight);
        let chosen = this
            .value
            .choose_weighted(rng.value, |it| ask(again(&mut weight.borrow_mut()), locate(&this, it)));
        join_result(chosen.map(|chosen| locate(&this, chosen)).map_err(Dual::constant))
    }

    fn sample<'a, R: Rng + ?Sized>(
        this: Dual<&'a Self>,
        rng: Dual<&mut R>,
        amount: Dual<usize>,
    ) -> Dual<Tracked<std::vec::IntoIter<Dual<&'a T>>>> {
        let chosen = this.value.sample(rng.value, amount.value).map(|chosen| locate(&this, chosen));
        track(Vec::from_iter(chosen).into_iter())
    }
}

#[rules(Iterator + Sized)]
impl<I: Iterator, V: Variation<Self>> IteratorRandomRules<V> for I {
    fn choose<R: Rng + ?Sized>(
        this: Dual<Self, Items<Self, V>>,
        rng: Dual<&mut R>,
    ) -> Dual<Option<Self::Item>> {
        join_option(items(this).choose(rng.value))
    }
}
