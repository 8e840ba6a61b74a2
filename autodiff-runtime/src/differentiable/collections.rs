//! `VecDeque`, `HashMap` and `BTreeMap`.

use super::Differentiable;
use super::traverse::Visitor;
use crate::shadow::Place;
use crate::shadow::table::Table;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::{BuildHasher, Hash};

impl<T: Differentiable> Differentiable for VecDeque<T> {
    type Tangent = VecDeque<T::Tangent>;

    fn zero_tangent(&self) -> Self::Tangent {
        self.iter().map(T::zero_tangent).collect()
    }

    fn move_along(&mut self, step: &Self::Tangent) {
        self.iter_mut().zip(step).for_each(|(element, step)| element.move_along(step));
    }

    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        let (window, (front, back)) = (place.open(self), self.as_slices());
        T::__visit_all(front, window.range(0..front.len()), visitor);
        T::__visit_all(back, window.range(front.len()..self.len()), visitor);
    }

    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        if from.window().is_null() {
            return true;
        }
        let (from, to) = (from.window(), to.open(copy));
        let follow = |(i, (element, copy)): (usize, (&T, &T))| {
            let (element, copy) = (std::slice::from_ref(element), std::slice::from_ref(copy));
            T::__follow_clones(element, from.range(i..i + 1), copy, to.range(i..i + 1))
        };
        self.len() == copy.len() && self.iter().zip(copy).enumerate().all(follow)
    }
}

macro_rules! maps {
    ($(impl<$($hasher:ident)?> $Map:ident, empty $empty:expr;)*) => {$(
        impl<K, V: Differentiable $(, $hasher)?> Differentiable for $Map<K, V $(, $hasher)?>
        where
            K: Ord + Hash + Clone + Debug + Send + 'static,
            $($hasher: BuildHasher + Clone + Send + 'static,)?
        {
            type Tangent = $Map<K, V::Tangent $(, $hasher)?>;

            fn zero_tangent(&self) -> Self::Tangent {
                let mut tangent = $empty(self);
                tangent.extend(self.iter().map(|(key, value)| (key.clone(), value.zero_tangent())));
                tangent
            }

            fn move_along(&mut self, step: &Self::Tangent) {
                self.iter_mut().for_each(|(key, value)| value.move_along(&step[key]));
            }

            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                let (table, mut pairs) = (Table::open(place, self.keys()), Vec::from_iter(self));
                pairs.sort_unstable_by_key(|pair| pair.0);
                pairs.into_iter().for_each(|(key, value)| value.__visit(table.get(key).value(), visitor));
            }

            fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                let from = Table::<K, V>::at(from);
                if from.is_constant() {
                    return true;
                }
                let to = Table::<K, V>::open(to, copy.keys());
                let follow = |(key, value): (&K, &V)| {
                    let Some((copied_key, copy)) = copy.get_key_value(key) else { return false };
                    let (from, to) = (from.get(key), to.get(copied_key));
                    to.key().store(from.key().load());
                    value.__follow_clone(from.value(), copy, to.value())
                };
                self.len() == copy.len() && self.iter().all(follow)
            }
        }
    )*};
}

maps! {
    impl<S> HashMap, empty |map: &Self| HashMap::with_capacity_and_hasher(map.len(), map.hasher().clone());
    impl<> BTreeMap, empty |_| BTreeMap::new();
}
