//! `HashSet` and `BTreeSet`. Only discrete values may go in, so whatever comes out is a constant.

use crate::differentiable::discrete::Discrete;
use crate::rules::iterator::{Constants, IntoSource, Source};
use crate::shadow::Shadow;
use autodiff_macros::rules;
use std::borrow::Borrow;
use std::collections::{BTreeSet, HashSet, btree_set, hash_set};
use std::hash::{BuildHasher, Hash};

macro_rules! set_rules {
    ($($Rules:ident for $set:ty, in $module:ident, [$($hasher:ident)?], keys [$($bounds:tt)*];)*) => {$(
        #[rules]
        impl<K: $($bounds)* $(, $hasher: BuildHasher)?> $Rules<K> for $set {
            fn len(&self) -> usize;
            fn is_empty(&self) -> bool;
            fn clear(&mut self);
            fn iter(&self) -> $module::Iter<'_, K>;
            fn is_subset(&self, other: &Self) -> bool;
            fn is_disjoint(&self, other: &Self) -> bool;
            fn contains<Q: ?Sized + $($bounds)*>(&self, value: &Q) -> bool
            where
                K: Borrow<Q>;
            fn remove<Q: ?Sized + $($bounds)*>(&mut self, value: &Q) -> bool
            where
                K: Borrow<Q>;
            fn insert(&mut self, value: K) -> bool
            where
                K: Discrete;
        }

        impl<K> Source for $module::Iter<'_, K> {
            type Cursor = Constants;
            fn cursor(_: Shadow<Self>) -> Constants {
                Constants
            }
        }

        set_rules!(@sources [$($hasher)?] $set);
        set_rules!(@sources [$($hasher)?] &$set);
    )*};
    (@sources [$($hasher:ident)?] $source:ty) => {
        impl<K $(, $hasher)?> IntoSource for $source {
            type Cursor = Constants;
            fn cursor(&self, _: Shadow<Self>) -> Constants {
                Constants
            }
        }
    };
}

set_rules! {
    HashSetRules for HashSet<K, S>, in hash_set, [S], keys [Eq + Hash];
    BTreeSetRules for BTreeSet<K>, in btree_set, [], keys [Ord];
}

#[rules]
impl<K: Ord> BTreeSetEndRules<K> for BTreeSet<K> {
    fn first(&self) -> Option<&K>;
    fn last(&self) -> Option<&K>;
    fn pop_first(&mut self) -> Option<K>;
    fn pop_last(&mut self) -> Option<K>;
}
