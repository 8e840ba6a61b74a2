//! The iterators of maps. Those that yield keys keep std's types, and find each shadow by its key.

use crate::rules::iterator::{Advance, Cursor, Duals, IntoSource, Source, Tracked, track};
use crate::rules::parts::split_pair;
use crate::shadow::project::referent;
use crate::shadow::table::Table;
use crate::shadow::{Dual, Shadow, Slot};
use autodiff_macros::rules;
use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap, btree_map, hash_map};
use std::hash::Hash;
use std::iter::Map;
use std::ops::RangeBounds;

/// An item of an iterator over a map.
pub trait Keyed<K, V>: Sized {
    fn shadow(&self, table: Table<K, V>) -> Shadow<Self>;
}

impl<K: Hash, V> Keyed<K, V> for (K, V) {
    #[inline]
    fn shadow(&self, table: Table<K, V>) -> Shadow<Self> {
        table.get(&self.0).load()
    }
}

macro_rules! borrowed_items {
    ($($value:ty),*) => {$(
        impl<'a, K: Hash, V> Keyed<K, V> for (&'a K, $value) {
            #[inline]
            fn shadow(&self, table: Table<K, V>) -> Shadow<Self> {
                let (record, slot) = (table.get(self.0), Slot::<Self>::zero());
                slot.place_mut().key().store(record.key().pointer());
                slot.place_mut().value().store(record.value().pointer());
                slot.get()
            }
        }
    )*};
}
borrowed_items!(&'a V, &'a mut V);

impl<I: Iterator<Item: Keyed<K, V>>, K, V> Cursor<I> for Table<K, V> {
    #[inline]
    fn shadow(&mut self, _: &I, item: &I::Item, _: Advance) -> Shadow<I::Item> {
        item.shadow(*self)
    }
}

macro_rules! sources {
    ($($source:ty),*) => {$(
        impl<K: Hash, V> Source for $source {
            type Cursor = Table<K, V>;
            #[inline]
            fn cursor(shadow: Shadow<Self>) -> Table<K, V> {
                Table::of(&shadow)
            }
        }
    )*};
}
sources!(
    hash_map::Iter<'_, K, V>,
    hash_map::IterMut<'_, K, V>,
    hash_map::Drain<'_, K, V>,
    btree_map::Iter<'_, K, V>,
    btree_map::IterMut<'_, K, V>,
    btree_map::Range<'_, K, V>,
    btree_map::RangeMut<'_, K, V>
);

/// An iterator over one side, `T`, of the pairs that a `J` yields.
type Side<J, T> = Dual<Tracked<Map<Duals<J>, fn(Dual<<J as IntoIterator>::Item>) -> Dual<T>>>>;

fn keys<J: IntoSource<Item = (K, V)>, K, V>(pairs: Dual<J>) -> Side<J, K> {
    track(pairs.into_items().map((|pair| split_pair(pair).0) as fn(_) -> _))
}

fn values<J: IntoSource<Item = (K, V)>, K, V>(pairs: Dual<J>) -> Side<J, V> {
    track(pairs.into_items().map((|pair| split_pair(pair).1) as fn(_) -> _))
}

macro_rules! iterator_rules {
    ($($Rules:ident for $map:ty, in $module:ident, [$($hasher:ident)?];)*) => {$(
        #[rules(Sized)]
        impl<K: Hash, V $(, $hasher)?> $Rules<K, V $(, $hasher)?> for $map {
            fn iter(this: Dual<&Self>) -> Dual<$module::Iter<'_, K, V>> {
                Dual { shadow: Table::<K, V>::at(this.place()).shadow(), value: this.value.iter() }
            }

            fn iter_mut(this: Dual<&mut Self>) -> Dual<$module::IterMut<'_, K, V>> {
                let table = Table::<K, V>::open(this.place(), this.value.keys());
                Dual { shadow: table.shadow(), value: this.value.iter_mut() }
            }

            fn keys(this: Dual<&Self>) -> Side<&$map, &K> {
                keys(this)
            }

            fn values(this: Dual<&Self>) -> Side<&$map, &V> {
                values(this)
            }

            fn values_mut(this: Dual<&mut Self>) -> Side<&mut $map, &mut V> {
                values(this)
            }

            fn into_keys(this: Dual<Self>) -> Side<$map, K> {
                keys(this)
            }

            fn into_values(this: Dual<Self>) -> Side<$map, V> {
                values(this)
            }
        }

        impl<K: Hash, V $(, $hasher)?> IntoSource for $map {
            type Cursor = Table<K, V>;
            fn cursor(&self, shadow: Shadow<Self>) -> Table<K, V> {
                Table::of(&shadow)
            }
        }

        impl<K: Hash, V $(, $hasher)?> IntoSource for &$map {
            type Cursor = Table<K, V>;
            fn cursor(&self, shadow: Shadow<Self>) -> Table<K, V> {
                Table::at(referent(Slot::new(shadow).place()))
            }
        }

        impl<K: Hash, V $(, $hasher)?> IntoSource for &mut $map {
            type Cursor = Table<K, V>;
            fn cursor(&self, shadow: Shadow<Self>) -> Table<K, V> {
                Table::open(referent(Slot::new(shadow).place_mut()), self.keys())
            }
        }
    )*};
}

iterator_rules! {
    HashMapIteratorRules for HashMap<K, V, S>, in hash_map, [S];
    BTreeMapIteratorRules for BTreeMap<K, V>, in btree_map, [];
}

#[rules]
impl<K: Hash, V, S> HashMapDrainRules<K, V> for HashMap<K, V, S> {
    /// The iterator takes the table, and leaves the map a constant.
    fn drain(this: Dual<&mut Self>) -> Dual<hash_map::Drain<'_, K, V>> {
        let table = Table::<K, V>::at(this.place());
        this.place().store(Shadow::zero());
        Dual { value: this.value.drain(), shadow: table.shadow() }
    }
}

#[rules]
impl<K: Ord + Hash, V> BTreeMapRangeRules<K, V> for BTreeMap<K, V> {
    fn range<Q, R>(this: Dual<&Self>, range: Dual<R>) -> Dual<btree_map::Range<'_, K, V>>
    where
        K: Borrow<Q>,
        Q: ?Sized + Ord,
        R: RangeBounds<Q>,
    {
        Dual { shadow: Table::<K, V>::at(this.place()).shadow(), value: this.value.range(range.value) }
    }

    fn range_mut<Q, R>(this: Dual<&mut Self>, range: Dual<R>) -> Dual<btree_map::RangeMut<'_, K, V>>
    where
        K: Borrow<Q>,
        Q: ?Sized + Ord,
        R: RangeBounds<Q>,
    {
        let table = Table::<K, V>::open(this.place(), this.value.keys());
        Dual { shadow: table.shadow(), value: this.value.range_mut(range.value) }
    }
}
