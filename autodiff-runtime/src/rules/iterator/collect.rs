//! The collections that varying items may be gathered into.

use super::fallible::unless_failed;
use super::parameter::{Variation, items};
use crate::differentiable::discrete::Discrete;
use crate::rules::parts::split_pair;
use crate::rules::vector::{Vector, buffer};
use crate::shadow::parameter::Items;
use crate::shadow::{Dual, Place, Shadow, Slot};
use autodiff_macros::rules;
use std::collections::{BTreeSet, HashSet};
use std::iter::once;
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

/// The derivative of [`FromIterator`].
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow varying items into `{Self}`",
    note = "collect them into a `Vec`, or wrap the iterator in `without_derivative(..)`"
)]
pub trait FromItems<A>: Sized {
    fn from_items(items: impl Iterator<Item = Dual<A>>) -> Dual<Self>;

    /// The same, for items that come in runs.
    fn from_runs(runs: Vec<Dual<Vec<A>>>) -> Dual<Self> {
        Self::from_items(runs.into_iter().flat_map(Dual::into_items))
    }
}

/// The derivative of [`Extend`], which `extend`, `unzip` and `partition` use.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow varying items into `{Self}`",
    note = "extend a `Vec`, or wrap the iterator in `without_derivative(..)`"
)]
pub trait ExtendItems<A>: Sized {
    fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<A>>);

    /// An empty collection, extended with `items`: the usual body of [`FromItems::from_items`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn extend_default(items: impl Iterator<Item = Dual<A>>) -> Dual<Self>
    where
        Self: Default,
    {
        let (mut value, slot) = (Self::default(), Slot::zero());
        Self::extend_items(slot.place_mut().lend(&mut value), items);
        Dual { value, shadow: slot.get() }
    }
}

/// The shadow of a `Vec` that is being extended. It runs ahead by what the iterator promises, so that it grows rarely.
pub(super) struct Growth<T> {
    buffer: Place<[T]>,
    len: usize,
}

impl<T> Growth<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(buffer: Place<[T]>, len: usize) -> Self {
        Self { buffer, len }
    }

    /// The place of the last element, which is to get this shadow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn element(
        &mut self,
        vector: Place<Vec<T>>,
        index: usize,
        shadow: &Shadow<T>,
        rest: &impl Iterator,
    ) -> Place<T> {
        if index >= self.len && !(self.buffer.is_null() && shadow.is_zero()) {
            self.len = index + 1 + rest.size_hint().0;
            self.buffer = vector.resize(index, self.len);
        }
        self.buffer.element(index)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn finish(&self, vector: Place<Vec<T>>, len: usize) {
        if !self.buffer.is_null() && self.len != len {
            vector.resize(self.len, len);
        }
    }
}

#[inline]
pub(crate) fn extend<T, V: Vector<T>>(this: Dual<&mut V>, mut items: impl Iterator<Item = Dual<T>>) {
    let mut growth = Growth::new(buffer(this.place()), this.value.len());
    let (place, vector) = (V::as_vec(this.place()), this.value);
    vector.reserve(items.size_hint().0);
    while let Some(item) = items.next() {
        vector.push(item.value);
        growth.element(place, vector.len() - 1, &item.shadow, &items).store(item.shadow);
    }
    growth.finish(place, vector.len());
}

impl<T> ExtendItems<T> for Vec<T> {
    #[inline]
    fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<T>>) {
        extend(this, items);
    }
}

impl<'a, T: Copy> ExtendItems<&'a T> for Vec<T> {
    #[inline]
    fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<&'a T>>) {
        Self::extend_items(this, items.map(Dual::copied));
    }
}

impl<T> FromItems<T> for Vec<T> {
    #[inline]
    fn from_items(items: impl Iterator<Item = Dual<T>>) -> Dual<Self> {
        Self::extend_default(items)
    }

    fn from_runs(runs: Vec<Dual<Self>>) -> Dual<Self> {
        let len = runs.iter().map(|run| run.value.len()).sum();
        let (mut value, block) = (Self::with_capacity(len), Place::block(len));
        for mut run in runs {
            block.range(value.len()..len).copy_from(run.slot().place().buffer(), run.value.len());
            value.append(&mut run.value);
        }
        Dual { value, shadow: block.into_vec() }
    }
}

macro_rules! boxed_slices {
    ($($pointer:ident)*) => {$(
        impl<T> FromItems<T> for $pointer<[T]> {
            #[inline]
            fn from_items(items: impl Iterator<Item = Dual<T>>) -> Dual<Self> {
                let vector = Vec::from_items(items);
                Dual { shadow: vector.slot().place().buffer().pointer(), value: vector.value.into() }
            }
        }
    )*};
}
boxed_slices!(Box Rc Arc);

impl<A, C: FromItems<A>> FromItems<Option<A>> for Option<C> {
    #[inline]
    fn from_items(items: impl Iterator<Item = Dual<Option<A>>>) -> Dual<Self> {
        unless_failed(items, |successes| C::from_items(successes))
    }
}

impl<A, E, C: FromItems<A>> FromItems<Result<A, E>> for Result<C, E> {
    #[inline]
    fn from_items(items: impl Iterator<Item = Dual<Result<A, E>>>) -> Dual<Self> {
        unless_failed(items, |successes| C::from_items(successes))
    }
}

impl<A, B, C: ExtendItems<A>, D: ExtendItems<B>> ExtendItems<(A, B)> for (C, D) {
    #[inline]
    fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<(A, B)>>) {
        let (place, (firsts, seconds)) = (this.place(), this.value);
        for (first, second) in items.map(split_pair) {
            C::extend_items(place.field(offset_of!(Self, 0)).lend(&mut *firsts), once(first));
            D::extend_items(place.field(offset_of!(Self, 1)).lend(&mut *seconds), once(second));
        }
    }
}

impl<A, B, C: Default + ExtendItems<A>, D: Default + ExtendItems<B>> FromItems<(A, B)> for (C, D) {
    #[inline]
    fn from_items(items: impl Iterator<Item = Dual<(A, B)>>) -> Dual<Self> {
        Self::extend_default(items)
    }
}

/// Collections that hold no floats, and take the primals of their items.
macro_rules! discrete_collections {
    ($(impl<$($parameter:ident $(: $bound:ident)?),*> $collection:ty;)*) => {$(
        impl<A, $($parameter $(: $bound)?),*> FromItems<A> for $collection
        where
            Self: FromIterator<A>,
        {
            #[inline]
            fn from_items(items: impl Iterator<Item = Dual<A>>) -> Dual<Self> {
                Dual::constant(items.map(|item| item.value).collect())
            }
        }

        impl<A, $($parameter $(: $bound)?),*> ExtendItems<A> for $collection
        where
            Self: Extend<A>,
        {
            #[inline]
            fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<A>>) {
                this.value.extend(items.map(|item| item.value));
            }
        }
    )*};
}
discrete_collections! {
    impl<> ();
    impl<> String;
    impl<K: Discrete> BTreeSet<K>;
    impl<K: Discrete, S> HashSet<K, S>;
}

#[rules(Sized)]
impl<C: FromIterator<A> + FromItems<A>, A> FromIteratorRules<A> for C {
    fn from_iter<J: IntoIterator<Item = A>>(source: Dual<J, Items<J, impl Variation<J>>>) -> Dual<Self> {
        C::from_items(items(source))
    }
}

#[rules]
impl<C: Extend<A> + ExtendItems<A>, A> ExtendRules<A> for C {
    fn extend<J>(this: Dual<&mut Self>, source: Dual<J, Items<J, impl Variation<J>>>) -> Dual<()>
    where
        J: IntoIterator<Item = A>,
    {
        C::extend_items(this, items(source));
        Dual::constant(())
    }
}
