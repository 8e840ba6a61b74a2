//! How an iterator or a collection is passed to a derivative, and opened there.

use super::cursor::{Advance, Constants, Cursor};
use super::source::IntoSource;
use super::tracked::{DualIterator, Tracked, track_indexed};
use crate::shadow::adjust::{ByMutableReference, ByReference, Constant, Follow, Same, Step};
use crate::shadow::parameter::{Carries, FromShadow, Items, Receive, Zero};
use crate::shadow::project::{Unknown, referent};
use crate::shadow::{Dual, Place, Shadow};
use std::marker::PhantomData;

/// Whether a `J` is passed as `Constant` or as `Varying`.
pub trait Variation<J: IntoIterator>: 'static {
    type Cursor: Cursor<J::IntoIter>;
    fn start(source: J, shadow: Shadow<J>) -> (Self::Cursor, J::IntoIter);
}

pub struct Varying;

impl<J: IntoIterator> Variation<J> for Constant {
    type Cursor = Constants;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(source: J, _: Shadow<J>) -> (Constants, J::IntoIter) {
        (Constants, source.into_iter())
    }
}

impl<J: IntoSource> Variation<J> for Varying {
    type Cursor = J::Cursor;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(source: J, shadow: Shadow<J>) -> (J::Cursor, J::IntoIter) {
        source.start(shadow)
    }
}

impl<J> Zero for Items<J, Constant> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zero() -> Self {
        Self(Shadow::zero(), PhantomData)
    }
}

impl<J> FromShadow<J> for Items<J, Varying> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_shadow(_: &J, shadow: Shadow<J>) -> Self {
        Self(shadow, PhantomData)
    }
}

#[diagnostic::do_not_recommend]
impl<J, V> Carries for Items<J, V> {}

impl<J> Receive<Unknown, Constant> for Items<J, Constant> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn receive(_: Place<Unknown>) -> Self {
        Self::zero()
    }
}

macro_rules! receivers {
    ($(impl<$($parameter:ident),*> $from:ty => $to:ty, by $via:ty, where [$($bounds:tt)*] |$place:ident| $shadow:expr;)*) => {$(
        impl<$($parameter),*> Receive<$from, $via> for Items<$to, Varying>
        where
            $($bounds)*
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn receive($place: Place<$from>) -> Self {
                Self($shadow, PhantomData)
            }
        }
    )*};
}
receivers! {
    impl<J> J => J, by Same, where [] |place| place.load();
    impl<I> I => &mut I, by ByMutableReference, where [I: Iterator] |place| place.as_slice().cast::<I>().pointer();
    impl<T> [T] => &[T], by ByReference, where [] |place| place.pointer();
    impl<A, J, Via> &A => J, by Step<Via>, where [A: Follow<J, Via>] |place| A::follow(referent(place)).load();
    impl<A, J, Via> &mut A => J, by Step<Via>, where [A: Follow<J, Via>] |place| A::follow(referent(place)).load();
}

/// The items of a `J`, each with its shadow.
pub struct Duals<J: IntoIterator, V: Variation<J> = Varying> {
    iterator: J::IntoIter,
    cursor: V::Cursor,
}

/// What a `for` loop or a rule iterates over.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn items<J: IntoIterator, V: Variation<J>>(source: Dual<J, Items<J, V>>) -> Duals<J, V> {
    let (cursor, iterator) = V::start(source.value, source.shadow.0);
    Duals { cursor, iterator }
}

/// A parameter that the user's function iterates over, as a variable of its derivative.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tracked<J: IntoIterator, V: Variation<J>>(source: Dual<J, Items<J, V>>) -> Dual<Tracked<Duals<J, V>>> {
    items(source).adapted(|items| items)
}

impl<J: IntoIterator, V: Variation<J>> Duals<J, V> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_indexed(&self) -> bool {
        self.cursor.is_indexed(&self.iterator)
    }

    /// The result of an adaptor that std indexes whenever it does these items.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn adapted<I: DualIterator>(self, adapt: impl FnOnce(Self) -> I) -> Dual<Tracked<I>> {
        let is_indexed = self.is_indexed();
        track_indexed(adapt(self), is_indexed)
    }
}

impl<J: IntoSource> Dual<J> {
    /// The items of a value that is known to be a source.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn into_items(self) -> Duals<J> {
        items(Dual { value: self.value, shadow: Items(self.shadow, PhantomData) })
    }
}

impl<J: IntoIterator, V: Variation<J>> Iterator for Duals<J, V> {
    type Item = Dual<J::Item>;

    #[autodiff_macros::flattened]
    fn next(&mut self) -> Option<Self::Item> {
        self.cursor.take(&mut self.iterator, Advance::Front(0), |iterator| iterator.next())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.cursor.take(&mut self.iterator, Advance::Front(n), |iterator| iterator.nth(n))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iterator.size_hint()
    }
}

impl<J: IntoIterator<IntoIter: DoubleEndedIterator>, V: Variation<J>> DoubleEndedIterator for Duals<J, V> {
    #[autodiff_macros::flattened]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.cursor.take(&mut self.iterator, Advance::Back(0), |iterator| iterator.next_back())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        self.cursor.take(&mut self.iterator, Advance::Back(n), |iterator| iterator.nth_back(n))
    }
}

impl<J: IntoIterator<IntoIter: ExactSizeIterator>, V: Variation<J>> ExactSizeIterator for Duals<J, V> {}

impl<J: IntoIterator<IntoIter: Clone>, V: Variation<J>> Clone for Duals<J, V> {
    #[inline]
    fn clone(&self) -> Self {
        Self { iterator: self.iterator.clone(), cursor: self.cursor.clone() }
    }
}
