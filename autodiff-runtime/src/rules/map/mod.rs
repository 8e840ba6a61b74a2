//! `HashMap` and `BTreeMap`. The keys of both must be `Hash`; see [`crate::shadow::table`].

pub mod entry;
pub mod iterate;
pub mod set;

use super::convert::FromRule;
use super::iterator::{ExtendItems, FromItems};
use super::parts::{again, apply_both, join_option, join_pair, reborrow, replace, split_pair, unit};
use crate::shadow::project::Subscript;
use crate::shadow::table::{Record, Table};
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use std::borrow::Borrow;
use std::collections::{BTreeMap, HashMap, btree_map, hash_map};
use std::hash::{BuildHasher, Hash};
use std::ops::Deref;

/// A key that the map holds and its value, each with its shadow.
#[inline]
fn lend_pair<K, V, R: Deref<Target = V>>(record: Record<K, V>, (key, value): (&K, R)) -> Dual<(&K, R)> {
    join_pair(record.key().lend(key), record.value().lend(value))
}

/// Follows the removal of a key and its value.
#[inline]
fn removed<K: Hash, V, M>(map: Place<M>, value: (K, V)) -> Dual<(K, V)> {
    Dual { shadow: Table::at(map).remove(&value.0).load(), value }
}

macro_rules! map_rules {
    ($($Rules:ident for $map:ty, in $module:ident, [$($hasher:ident)?], keys $Key:path;)*) => {$(
        #[rules(Sized)]
        impl<K: $Key + Hash, V $(, $hasher: BuildHasher)?> $Rules<K, V> for $map {
            fn len(&self) -> usize;
            fn is_empty(&self) -> bool;
            fn contains_key<Q: ?Sized + $Key + Hash>(&self, key: &Q) -> bool
            where
                K: Borrow<Q>;

            fn get<'a, Q: ?Sized + $Key + Hash>(this: Dual<&'a Self>, key: Dual<&Q>) -> Dual<Option<&'a V>>
            where
                K: Borrow<Q>,
            {
                let (table, found) = (Table::at(this.place()), this.value.get_key_value(key.value));
                join_option(found.map(|(key, value)| table.get(key).value().lend(value)))
            }

            fn get_key_value<'a, Q: ?Sized + $Key + Hash>(
                this: Dual<&'a Self>,
                key: Dual<&Q>,
            ) -> Dual<Option<(&'a K, &'a V)>>
            where
                K: Borrow<Q>,
            {
                let (table, found) = (Table::at(this.place()), this.value.get_key_value(key.value));
                join_option(found.map(|pair| lend_pair(table.get(pair.0), pair)))
            }

            fn get_mut<'a, Q: ?Sized + $Key + Hash>(
                this: Dual<&'a mut Self>,
                key: Dual<&Q>,
            ) -> Dual<Option<&'a mut V>>
            where
                K: Borrow<Q>,
            {
                let table = Table::open(this.place(), this.value.keys());
                let record = this.value.get_key_value(key.value).map(|(key, _)| table.get(key));
                let found = record.zip(this.value.get_mut(key.value));
                join_option(found.map(|(record, value)| record.value().lend(value)))
            }

            fn insert(this: Dual<&mut Self>, key: Dual<K>, value: Dual<V>) -> Dual<Option<V>> {
                let table = match key.shadow.is_zero() && value.shadow.is_zero() {
                    true => Table::at(this.place()),
                    false => Table::open(this.place(), this.value.keys()),
                };
                join_option(match this.value.entry(key.value) {
                    $module::Entry::Occupied(old) => {
                        Some(replace(table.get(old.key()).value().lend(old.into_mut()), value))
                    }
                    $module::Entry::Vacant(vacant) => {
                        let record = table.new_record();
                        record.key().store(key.shadow);
                        record.value().store(value.shadow);
                        table.insert(vacant.key(), record);
                        vacant.insert(value.value);
                        None
                    }
                })
            }

            fn entry(this: Dual<&mut Self>, key: Dual<K>) -> Dual<$module::Entry<'_, K, V>> {
                let table = Table::<K, V>::open(this.place(), this.value.keys());
                let value = this.value.entry(key.value);
                let record = match &value {
                    $module::Entry::Occupied(occupied) => table.get(occupied.key()),
                    $module::Entry::Vacant(_) => {
                        let record = table.new_record();
                        record.key().store(key.shadow);
                        record
                    }
                };
                Dual { value, shadow: table.entry_shadow(record) }
            }

            fn remove<Q: ?Sized + $Key + Hash>(this: Dual<&mut Self>, key: Dual<&Q>) -> Dual<Option<V>>
            where
                K: Borrow<Q>,
            {
                let pair = this.value.remove_entry(key.value);
                join_option(pair.map(|pair| split_pair(removed(this.place(), pair)).1))
            }

            fn remove_entry<Q: ?Sized + $Key + Hash>(this: Dual<&mut Self>, key: Dual<&Q>) -> Dual<Option<(K, V)>>
            where
                K: Borrow<Q>,
            {
                join_option(this.value.remove_entry(key.value).map(|pair| removed(this.place(), pair)))
            }

            fn clear(this: Dual<&mut Self>) -> Dual<()> {
                this.value.clear();
                this.place().store(Default::default());
                unit()
            }

            fn retain<F: FnMut(&K, &mut V) -> bool>(this: Dual<&mut Self>, mut keep: Dual<F>) -> Dual<()> {
                let table = Table::<K, V>::open(this.place(), this.value.keys());
                this.value.retain(|key, value| {
                    let record = table.get(key);
                    let stays = apply_both(again(&mut keep), record.key().lend(key), record.value().lend(value));
                    if !stays.value {
                        table.remove(key);
                    }
                    stays.value
                });
                unit()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K, V, Q $(, $hasher: BuildHasher)?> Subscript<Self, &Q> for $map
        where
            K: $Key + Hash + Borrow<Q>,
            Q: ?Sized + $Key + Hash,
        {
            type Output = V;
            #[inline]
            fn subscript(place: Place<Self>, primal: &Self, key: &&Q) -> Place<V> {
                let (key, _) = primal.get_key_value(key).expect("no entry found for key");
                Table::at(place).get(key).value()
            }
        }

        impl<K: $Key + Hash, V $(, $hasher: BuildHasher)?> ExtendItems<(K, V)> for $map {
            fn extend_items(mut this: Dual<&mut Self>, items: impl Iterator<Item = Dual<(K, V)>>) {
                for (key, value) in items.map(split_pair) {
                    Self::autodiff_path_derivative_of_insert(reborrow(&mut this), key, value);
                }
            }
        }

        impl<'a, K, V: Copy $(, $hasher: BuildHasher)?> ExtendItems<(&'a K, &'a V)> for $map
        where
            K: $Key + Hash + Copy,
        {
            fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<(&'a K, &'a V)>>) {
                let copies = items.map(split_pair).map(|(key, value)| join_pair(key.copied(), value.copied()));
                Self::extend_items(this, copies);
            }
        }

        impl<K: $Key + Hash, V, const N: usize $(, $hasher: BuildHasher + Default)?> FromRule<[(K, V); N]> for $map
        where
            Self: From<[(K, V); N]>,
        {
            fn from_dual(source: Dual<[(K, V); N]>) -> Dual<Self> {
                Self::from_items(source.into_items())
            }
        }
    )*};
}

map_rules! {
    HashMapRules for HashMap<K, V, S>, in hash_map, [S], keys Eq;
    BTreeMapRules for BTreeMap<K, V>, in btree_map, [], keys Ord;
}

impl<K: Eq + Hash, V, S: BuildHasher + Default> FromItems<(K, V)> for HashMap<K, V, S> {
    fn from_items(items: impl Iterator<Item = Dual<(K, V)>>) -> Dual<Self> {
        Self::extend_default(items)
    }
}

/// Of equal keys, std's `collect` keeps another than `insert` does. So it chooses first.
impl<K: Ord + Hash, V> FromItems<(K, V)> for BTreeMap<K, V> {
    fn from_items(items: impl Iterator<Item = Dual<(K, V)>>) -> Dual<Self> {
        let by_key = items.map(split_pair).map(|(key, held)| (key.value, (key.shadow, held)));
        let kept = BTreeMap::from_iter(by_key).into_iter();
        Self::extend_default(kept.map(|(value, (shadow, held))| join_pair(Dual { value, shadow }, held)))
    }
}

#[rules(Sized)]
impl<K: Eq + Hash, V> HashMapCapacityRules for HashMap<K, V> {
    fn with_capacity(capacity: usize) -> Self;
    fn reserve(&mut self, additional: usize);
    fn shrink_to_fit(&mut self);
}

#[rules(Sized)]
impl<K: Ord + Hash, V> BTreeMapEndRules<K, V> for BTreeMap<K, V> {
    fn first_key_value(this: Dual<&Self>) -> Dual<Option<(&K, &V)>> {
        join_option(
            this.value.first_key_value().map(|pair| lend_pair(Table::at(this.place()).get(pair.0), pair)),
        )
    }

    fn last_key_value(this: Dual<&Self>) -> Dual<Option<(&K, &V)>> {
        join_option(
            this.value.last_key_value().map(|pair| lend_pair(Table::at(this.place()).get(pair.0), pair)),
        )
    }

    fn pop_first(this: Dual<&mut Self>) -> Dual<Option<(K, V)>> {
        join_option(this.value.pop_first().map(|pair| removed(this.place(), pair)))
    }

    fn pop_last(this: Dual<&mut Self>) -> Dual<Option<(K, V)>> {
        join_option(this.value.pop_last().map(|pair| removed(this.place(), pair)))
    }
}
