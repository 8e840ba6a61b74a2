//! The tangents of maps. They go by sorted key, so that no sum or flat form depends on a hasher's seed.

use super::Tangent;
use super::shape::{Comparison, mismatch, within};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::hash::{BuildHasher, Hash};

fn by_key<'k, K: Ord + 'k, V>(
    entries: impl IntoIterator<Item = (&'k K, V)>,
) -> impl Iterator<Item = (&'k K, V)> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable_by_key(|entry| entry.0);
    entries.into_iter()
}

macro_rules! maps {
    ($(impl<$($hasher:ident)?> $map:ty where K: $key:path, in order $ordered:path;)*) => {$(
        impl<K, T: Tangent $(, $hasher: BuildHasher + Clone + Send + 'static)?> Tangent for $map
        where
            K: $key + Ord + Clone + Debug + Send + 'static,
        {
            fn scale_by(&mut self, factor: f64) {
                self.values_mut().for_each(|value| value.scale_by(factor));
            }
            fn __compare(&self, other: &Self) -> Comparison {
                let entries = |map: &Self, how: &str, key: &K| format!("a map of length {} {how} the key {key:?}", map.len());
                if let Some(key) = self.keys().filter(|key| !other.contains_key(key)).min() {
                    return mismatch(entries(self, "with", key), entries(other, "without", key));
                }
                if let Some(key) = other.keys().filter(|key| !self.contains_key(key)).min() {
                    return mismatch(entries(self, "without", key), entries(other, "with", key));
                }
                self.iter().try_for_each(|(key, value)| within(format_args!("[{key:?}]"), value.__compare(&other[key])))
            }
            fn __add_scaled(&mut self, factor: f64, other: &Self) {
                self.iter_mut().for_each(|(key, value)| value.__add_scaled(factor, &other[key]));
            }
            fn __inner_product(&self, other: &Self) -> f64 {
                $ordered(self).fold(0.0, |sum, (key, value)| sum + value.__inner_product(&other[key]))
            }
            fn __update<const N: usize>(&mut self, others: [&Self; N], f: &mut impl FnMut(f64, [f64; N]) -> f64) {
                self.iter_mut().for_each(|(key, value)| value.__update(others.map(|other| &other[key]), f));
            }
            fn __dimension(&self) -> usize {
                self.values().map(T::__dimension).sum()
            }
            fn __write(&self, flat: &mut &mut [f64]) {
                $ordered(self).for_each(|(_, value)| value.__write(flat));
            }
            fn __read(&mut self, flat: &mut &[f64]) {
                $ordered(self).for_each(|(_, value)| value.__read(flat));
            }
        }
    )*};
}
maps! {
    impl<S> HashMap<K, T, S> where K: Hash, in order by_key;
    impl<> BTreeMap<K, T> where K: Eq, in order IntoIterator::into_iter;
}
