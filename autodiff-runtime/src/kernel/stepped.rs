//! The consumers of an iterator, for a kernel. They are always inlined, as std's are only where they have one caller,
//! and a loop that is left apart keeps its sums in memory.

use super::{from_real, real};
use crate::shadow::tag::{Tag, downcast, upcast};
use std::iter::{Sum, empty, once};

/// `(&&tag).stepped(source)` takes the first of these that applies.
pub trait OfIterator<I>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __stepped(self, source: I) -> Stepped<I> {
        Stepped(source)
    }
}
impl<I: Iterator> OfIterator<I> for &&Tag<I> {}

pub trait OfOther<T>: Sized {
    fn __stepped(self, source: T) -> T {
        source
    }
}
impl<T> OfOther<T> for &Tag<T> {}

pub struct Stepped<I>(I);

pub struct Mapped<I, F>(I, F);

impl<I: Iterator> Stepped<I> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn map<B, F: FnMut(I::Item) -> B>(self, f: F) -> Mapped<I, F> {
        Mapped(self.0, f)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fold<B, F: FnMut(B, I::Item) -> B>(self, mut value: B, mut f: F) -> B {
        for item in self.0 {
            value = f(value, item);
        }
        value
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn for_each<F: FnMut(I::Item)>(self, mut f: F) {
        for item in self.0 {
            f(item);
        }
    }
}

impl<I: Iterator, F: FnMut(I::Item) -> B, B> Mapped<I, F> {
    /// The kernel runs only if the sum is a float.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sum<S: Sum<B>>(mut self) -> S {
        let mut total: S = empty().sum();
        for item in self.0 {
            let term: S = once(self.1(item)).sum();
            let narrow = downcast::<S, f32>(&total).zip(downcast::<S, f32>(&term));
            total = narrow
                .and_then(|(a, b)| upcast(a + b))
                .unwrap_or_else(|| from_real(real(&total) + real(&term)));
        }
        total
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn collect<C: FromIterator<B>>(mut self) -> C {
        let mut values = Vec::with_capacity(self.0.size_hint().0);
        for item in self.0 {
            values.push(self.1(item));
        }
        C::from_iter(values)
    }
}
