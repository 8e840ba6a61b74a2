//! The types that may be iterated over while they vary.

use super::cursor::{Constants, Cursor, Inline, Moved, Only, Through};
use crate::shadow::project::referent;
use crate::shadow::{Dual, Shadow, Slot};
use autodiff_macros::rules;
use std::{array, iter, ops, option, result, str, vec};

/// An iterator whose shadow leads to the shadows of its items.
///
/// That shadow never changes as the iterator runs, so a cursor may be made from it at any time, and a
/// clone of the iterator has the same one.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the items of `{Self}`",
    note = "collect them into a `Vec` where the iterator is made, or wrap it in `without_derivative(..)`"
)]
pub trait Source: Iterator + Sized {
    type Cursor: Cursor<Self>;
    fn cursor(shadow: Shadow<Self>) -> Self::Cursor;
}

/// A [`Source`], or a collection whose shadow leads to the shadows of its items.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the items of `{Self}`",
    note = "iterate over a slice or one of std's collections, mark its `IntoIterator` impl, or wrap it in `without_derivative(..)`"
)]
pub trait IntoSource: IntoIterator + Sized {
    type Cursor: Cursor<Self::IntoIter>;
    /// The cursor for `self.into_iter()`.
    fn cursor(&self, shadow: Shadow<Self>) -> Self::Cursor;

    /// That iterator and its cursor. A marked `into_iter` makes the two together, and has no `cursor` apart.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn start(self, shadow: Shadow<Self>) -> (Self::Cursor, Self::IntoIter) {
        (self.cursor(shadow), self.into_iter())
    }
}

impl<I: Source> IntoSource for I {
    type Cursor = <I as Source>::Cursor;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cursor(&self, shadow: Shadow<Self>) -> Self::Cursor {
        <I as Source>::cursor(shadow)
    }
}

/// An iterator that can be advanced through a `&mut`: a [`Source`], or a [`Generator`](super::Generator).
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the items of `{Self}`",
    note = "collect them into a `Vec` where the iterator is made, or wrap it in `without_derivative(..)`"
)]
pub trait Borrowed: Iterator + Sized {
    type Cursor: for<'a> Cursor<&'a mut Self>;
    fn cursor(borrow: Shadow<&mut Self>) -> Self::Cursor;
}

#[diagnostic::do_not_recommend]
impl<I: Source> Borrowed for I {
    type Cursor = Through<<I as Source>::Cursor>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cursor(borrow: Shadow<&mut Self>) -> Self::Cursor {
        Through(<I as Source>::cursor(referent(Slot::new(borrow).place()).load()))
    }
}

impl<I: Borrowed> Source for &mut I {
    type Cursor = I::Cursor;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cursor(shadow: Shadow<Self>) -> I::Cursor {
        I::cursor(shadow)
    }
}

impl<T> IntoSource for Vec<T> {
    type Cursor = Moved<T>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cursor(&self, shadow: Shadow<Self>) -> Moved<T> {
        Moved::new(Slot::new(shadow).place().buffer(), self.len())
    }
}

impl<T> IntoSource for Box<[T]> {
    type Cursor = Moved<T>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cursor(&self, shadow: Shadow<Self>) -> Moved<T> {
        Moved::new(referent(Slot::new(shadow).place()), self.len())
    }
}

impl<T, const N: usize> IntoSource for [T; N] {
    type Cursor = Inline<T, N>;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cursor(&self, shadow: Shadow<Self>) -> Inline<T, N> {
        Inline::new(shadow)
    }
}

macro_rules! optional {
    ($($Rules:ident<$($parameter:ident),*> for $optional:ty, in $module:ident;)*) => {$(
        impl<$($parameter),*> IntoSource for $optional {
            type Cursor = Only<T>;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn cursor(&self, shadow: Shadow<Self>) -> Only<T> {
                Only(Slot::new(shadow).place().field(0).load())
            }
        }

        optional!(@borrowed [$($parameter),*] $optional, $module::Iter<'a, T>, [] place);
        optional!(@borrowed [$($parameter),*] $optional, $module::IterMut<'a, T>, [mut] place_mut);

        /// The shadow of each iterator is that of its one item.
        #[rules(Sized)]
        impl<$($parameter),*> $Rules<T> for $optional {
            fn iter(this: Dual<&Self>) -> Dual<$module::Iter<'_, T>> {
                let item = this.place().field::<T>(0).pointer::<&T>();
                Dual { value: this.value.iter(), shadow: Slot::new(item).place().cast().load() }
            }

            fn iter_mut(this: Dual<&mut Self>) -> Dual<$module::IterMut<'_, T>> {
                let item = this.place().field::<T>(0).pointer::<&mut T>();
                Dual { value: this.value.iter_mut(), shadow: Slot::new(item).place().cast().load() }
            }
        }
    )*};
    (@borrowed [$($parameter:ident),*] $optional:ty, $iterator:ty, [$($mutable:tt)?] $place:ident) => {
        impl<'a, $($parameter),*> IntoSource for &'a $($mutable)? $optional {
            type Cursor = Only<&'a $($mutable)? T>;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn cursor(&self, shadow: Shadow<Self>) -> Self::Cursor {
                Only(referent(Slot::new(shadow).$place()).field::<T>(0).pointer())
            }
        }

        impl<'a, T> Source for $iterator {
            type Cursor = Only<&'a $($mutable)? T>;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn cursor(shadow: Shadow<Self>) -> Self::Cursor {
                Only(Slot::new(shadow).place().cast().load())
            }
        }
    };
}
optional! {
    OptionIteratorRules<T> for Option<T>, in option;
    ResultIteratorRules<T, E> for Result<T, E>, in result;
}

/// Iterators that only look varying to the macro. Ranges and text hold no floats, and the rest keep
/// std's types only where they were made from constants.
macro_rules! bounded_constant_sources {
    ($(impl<$($parameter:tt $(: $bound:path)?),*> $source:ty;)*) => {$(
        impl<$($parameter $(: $bound)?),*> Source for $source
        where
            Self: Iterator,
        {
            type Cursor = Constants;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn cursor(_: Shadow<Self>) -> Constants {
                Constants
            }
        }
    )*};
}

/// As above, for types that put no bounds on their parameters.
macro_rules! constant_sources {
    ($($module:ident { $($name:ident<$($parameter:tt),*>)* })*) => {
        bounded_constant_sources! { $($(impl<$($parameter),*> $module::$name<$($parameter),*>;)*)* }
    };
}
constant_sources! {
    ops { Range<T> RangeFrom<T> RangeInclusive<T> }
    option { IntoIter<T> }
    vec { IntoIter<T> }
    str { Bytes<'a> CharIndices<'a> Chars<'a> Lines<'a> SplitAsciiWhitespace<'a> SplitWhitespace<'a> }
    iter {
        Chain<A, B> Cloned<I> Copied<I> Cycle<I> Empty<T> Enumerate<I> Filter<I, P> FilterMap<I, F> FromFn<F>
        Fuse<I> Inspect<I, F> Map<I, F> MapWhile<I, P> Once<T> Repeat<T> RepeatN<T> RepeatWith<F> Rev<I>
        Scan<I, S, F> Skip<I> SkipWhile<I, P> StepBy<I> Successors<T, F> Take<I> TakeWhile<I, P> Zip<A, B>
    }
}

bounded_constant_sources! {
    impl<I, U: IntoIterator, F> iter::FlatMap<I, U, F>;
    impl<I: Iterator<Item: IntoIterator>> iter::Flatten<I>;
    impl<I: Iterator> iter::Peekable<I>;
    impl<'a> str::Split<'a, char>;
    impl<'a, 'b> str::Split<'a, &'b str>;
}

impl<T, const N: usize> Source for array::IntoIter<T, N> {
    type Cursor = Constants;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cursor(_: Shadow<Self>) -> Constants {
        Constants
    }
}
