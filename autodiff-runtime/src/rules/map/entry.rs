//! The entries of maps. The shadow of each kind leads to its table and its record.

use crate::rules::parts::{apply, produce, replace};
use crate::shadow::project::{Field, key, structured};
use crate::shadow::table::Table;
use crate::shadow::{Dual, Place, Shadow};
use autodiff_macros::rules;
use std::collections::{btree_map, hash_map};
use std::hash::Hash;

macro_rules! entry_rules {
    ($($module:ident: $Rules:ident $OccupiedRules:ident $VacantRules:ident, keys $Key:path;)*) => {$(
        #[rules(Sized)]
        impl<'a, K: $Key + Hash, V> $Rules<'a, K, V> for $module::Entry<'a, K, V> {
            fn or_insert(this: Dual<Self>, default: Dual<V>) -> Dual<&'a mut V> {
                entry_rules!(@or_insert $module this default)
            }

            fn or_insert_with<F: FnOnce() -> V>(this: Dual<Self>, default: Dual<F>) -> Dual<&'a mut V> {
                entry_rules!(@or_insert $module this produce(default))
            }

            fn or_default(this: Dual<Self>) -> Dual<&'a mut V>
            where
                V: Default,
            {
                entry_rules!(@or_insert $module this Dual::constant(V::default()))
            }

            fn and_modify<F: FnOnce(&mut V)>(this: Dual<Self>, modify: Dual<F>) -> Dual<Self> {
                let place = Table::<K, V>::record_of_entry(&this.shadow).value();
                Dual { value: this.value.and_modify(|value| apply(modify, place.lend(value)).value), ..this }
            }

            fn key(this: Dual<&Self>) -> Dual<&K> {
                Table::<K, V>::record_of_entry(&this.place().load()).key().lend(this.value.key())
            }
        }

        #[rules(Sized)]
        impl<'a, K: $Key + Hash, V> $OccupiedRules<'a, K, V> for $module::OccupiedEntry<'a, K, V> {
            fn key(this: Dual<&Self>) -> Dual<&K> {
                Table::<K, V>::record_of_entry(&this.place().load()).key().lend(this.value.key())
            }

            fn get(this: Dual<&Self>) -> Dual<&V> {
                Table::<K, V>::record_of_entry(&this.place().load()).value().lend(this.value.get())
            }

            fn get_mut(this: Dual<&mut Self>) -> Dual<&mut V> {
                Table::<K, V>::record_of_entry(&this.place().load()).value().lend(this.value.get_mut())
            }

            fn into_mut(this: Dual<Self>) -> Dual<&'a mut V> {
                Table::<K, V>::record_of_entry(&this.shadow).value().lend(this.value.into_mut())
            }

            fn insert(this: Dual<&mut Self>, value: Dual<V>) -> Dual<V> {
                replace(Self::autodiff_path_derivative_of_get_mut(this), value)
            }

            fn remove(this: Dual<Self>) -> Dual<V> {
                let record = Table::<K, V>::of(&this.shadow).remove(this.value.key());
                Dual { value: this.value.remove(), shadow: record.value().load() }
            }
        }

        #[rules(Sized)]
        impl<'a, K: $Key + Hash, V> $VacantRules<'a, K, V> for $module::VacantEntry<'a, K, V> {
            fn key(this: Dual<&Self>) -> Dual<&K> {
                Table::<K, V>::record_of_entry(&this.place().load()).key().lend(this.value.key())
            }

            fn insert(this: Dual<Self>, value: Dual<V>) -> Dual<&'a mut V> {
                fill(&this.shadow, this.value.key(), value.shadow).lend(this.value.insert(value.value))
            }
        }

        structured!([K, V] $module::Entry<'_, K, V>: Self::Occupied, Self::Vacant);
        entry_rules!(@variant $module Occupied OccupiedEntry);
        entry_rules!(@variant $module Vacant VacantEntry);
    )*};
    (@or_insert $module:ident $this:ident $default:expr) => {
        match $this.value {
            $module::Entry::Occupied(occupied) => {
                Table::<K, V>::record_of_entry(&$this.shadow).value().lend(occupied.into_mut())
            }
            $module::Entry::Vacant(vacant) => {
                let default = $default;
                fill(&$this.shadow, vacant.key(), default.shadow).lend(vacant.insert(default.value))
            }
        }
    };
    (@variant $module:ident $variant:ident $payload:ident) => {
        #[diagnostic::do_not_recommend]
        impl<'a, K, V> Field<{ key(stringify!($variant)) }, { key("0") }, $module::$payload<'a, K, V>>
            for $module::Entry<'a, K, V>
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn field(place: Place<Self>) -> Place<$module::$payload<'a, K, V>> {
                place.field(0)
            }
        }
    };
}

/// Follows an insertion at a vacant entry, and returns the place of the value.
#[inline]
#[track_caller]
fn fill<E, K: Hash, V>(entry: &Shadow<E>, key: &K, value: Shadow<V>) -> Place<V> {
    let record = Table::record_of_entry(entry);
    Table::of(entry).insert(key, record);
    record.value().store(value);
    record.value()
}

entry_rules! {
    hash_map: HashEntryRules HashOccupiedRules HashVacantRules, keys Eq;
    btree_map: BTreeEntryRules BTreeOccupiedRules BTreeVacantRules, keys Ord;
}
