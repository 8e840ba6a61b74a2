//! `From`, `TryFrom`, `AsRef`, `AsMut` and `ToOwned`.

use super::clone::cloned;
use super::discrete::integer::Integer;
use super::float::cast;
use super::parts::{join_result, share, wrap};
use super::pointer::{boxed, rehouse};
use super::vec::{to_vec, vec_from_array, vec_from_box};
use crate::Differentiable;
use crate::shadow::project::{Elements, assemble, referent};
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use std::array::TryFromSliceError;
use std::borrow::Cow;
use std::mem::offset_of;
use std::rc::Rc;
use std::sync::Arc;

/// The derivative of `From<A>`. A marked `impl From` implements it.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "the conversion of `{A}` to `{Self}` has no derivative",
    note = "mark its `From` impl `#[differentiable]`, or wrap the value in `without_derivative(..)`"
)]
pub trait FromRule<A>: Sized {
    fn from_dual(source: Dual<A>) -> Dual<Self>;
}

/// [`FromRule`] as a bound on the source, from which rustc infers the target as it does for `Into`.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "the conversion of `{Self}` to `{B}` has no derivative",
    note = "mark its `From` impl `#[differentiable]`, or wrap the value in `without_derivative(..)`"
)]
pub trait IntoRule<B>: Sized {
    fn into_dual(source: Dual<Self>) -> Dual<B>;
}

#[diagnostic::do_not_recommend]
impl<A, B: FromRule<A>> IntoRule<B> for A {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_dual(source: Dual<A>) -> Dual<B> {
        B::from_dual(source)
    }
}

/// [`FromRule`] as a bound that waits for the source. A target with no rule of its own has only the one from itself,
/// and rustc would report that the source is not of that type.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "the conversion of `{A}` to `{Self}` has no derivative",
    note = "mark its `From` impl `#[differentiable]`, or wrap the value in `without_derivative(..)`"
)]
pub trait Converts<A>: Sized {
    fn converted(source: Dual<A>) -> Dual<Self>;
}

#[diagnostic::do_not_recommend]
impl<A: IntoRule<B>, B> Converts<A> for B {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn converted(source: Dual<A>) -> Dual<B> {
        A::into_dual(source)
    }
}

#[rules(Sized)]
impl<B> FromRules for B {
    fn from<A>(source: Dual<A>) -> Dual<Self>
    where
        Self: Converts<A>,
    {
        Self::converted(source)
    }

    fn into<Target>(this: Dual<Self>) -> Dual<Target>
    where
        Self: IntoRule<Target>,
    {
        Self::into_dual(this)
    }

    fn try_from<A>(source: Dual<A>) -> Dual<Result<Self, <Self as TryFrom<A>>::Error>>
    where
        Self: TryFromRule<A>,
    {
        Self::try_from_dual(source)
    }

    fn try_into<Target: TryFromRule<Self>>(this: Dual<Self>) -> Dual<Result<Target, Target::Error>> {
        Target::try_from_dual(this)
    }
}

macro_rules! conversions {
    ($([$($generics:tt)*] |$source:ident: $from:ty| -> $to:ty $body:block)*) => {$(
        impl<$($generics)*> FromRule<$from> for $to {
            #[inline]
            fn from_dual($source: Dual<$from>) -> Dual<Self> $body
        }
    )*};
}

conversions! {
    [T] |same: T| -> T { same }
    [] |narrow: f32| -> f64 { cast(narrow, f64::from) }
    [T] |value: T| -> Option<T> { wrap(value, Some) }
    [T] |value: T| -> Box<T> { boxed(value, Box::new) }
    [T] |value: T| -> Rc<T> { boxed(value, Rc::new) }
    [T] |value: T| -> Arc<T> { boxed(value, Arc::new) }
    [T: ?Sized] |owner: Box<T>| -> Rc<T> { rehouse(owner) }
    [T: ?Sized] |owner: Box<T>| -> Arc<T> { rehouse(owner) }
    [T] |vector: Vec<T>| -> Box<[T]> { rehouse(vector) }
    [T] |vector: Vec<T>| -> Rc<[T]> { rehouse(vector) }
    [T] |vector: Vec<T>| -> Arc<[T]> { rehouse(vector) }
    [T] |owner: Box<[T]>| -> Vec<T> { vec_from_box(owner) }
    [T, const N: usize] |array: [T; N]| -> Vec<T> { vec_from_array(array) }
    [T, const N: usize] |array: [T; N]| -> Box<[T]> { rehouse(vec_from_array(array)) }
    [T, const N: usize] |array: [T; N]| -> Rc<[T]> { rehouse(vec_from_array(array)) }
    [T, const N: usize] |array: [T; N]| -> Arc<[T]> { rehouse(vec_from_array(array)) }
    [T: Clone + Differentiable] |slice: &[T]| -> Vec<T> { to_vec(slice) }
    [T: Clone + Differentiable] |slice: &[T]| -> Box<[T]> { rehouse(to_vec(slice)) }
    [T: Clone + Differentiable] |slice: &[T]| -> Rc<[T]> { rehouse(to_vec(slice)) }
    [T: Clone + Differentiable] |slice: &[T]| -> Arc<[T]> { rehouse(to_vec(slice)) }
    [T: Clone + Differentiable] |slice: &mut [T]| -> Vec<T> { to_vec(share(&slice)) }
    [T: Clone + Differentiable, const N: usize] |array: &[T; N]| -> Vec<T> {
        to_vec(array.place().unsize().lend(array.value.as_slice()))
    }
}

macro_rules! tuples_and_arrays {
    ($($len:literal: $tuple:ty, [$($position:tt)*];)*) => {$(conversions! {
        [T] |tuple: $tuple| -> [T; $len] {
            let slot = tuple.slot();
            assemble(tuple.value.into(), |array: Place<Self>| {
                $(array.unsize().element($position).store(slot.place().field(offset_of!($tuple, $position)).load());)*
            })
        }
        [T] |array: [T; $len]| -> $tuple {
            let slot = array.slot();
            assemble(array.value.into(), |tuple| {
                $(tuple.field(offset_of!($tuple, $position)).store(slot.place().unsize().element($position).load());)*
            })
        }
    })*};
}

tuples_and_arrays! {
    2: (T, T), [0 1];
    3: (T, T, T), [0 1 2];
    4: (T, T, T, T), [0 1 2 3];
}

macro_rules! discrete_conversions {
    ($($from:ty => $($to:ty),*;)*) => {
        conversions! { $($([] |source: $from| -> $to { Dual::constant(source.value.into()) })*)* }
    };
}

discrete_conversions! {
    bool => u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64;
    u8 => u16, u32, u64, u128, usize, i16, i32, i64, i128, isize, f32, f64, char;
    u16 => u32, u64, u128, usize, i32, i64, i128, f32, f64;
    u32 => u64, u128, i64, i128, f64;
    u64 => u128, i128;
    i8 => i16, i32, i64, i128, isize, f32, f64;
    i16 => i32, i64, i128, isize, f32, f64;
    i32 => i64, i128, f64;
    i64 => i128;
    char => u32, u64, u128, String;
    &str => String, Box<str>, Rc<str>, Arc<str>, Box<dyn std::error::Error>;
    &String => String;
    String => Box<str>, Rc<str>, Arc<str>, Vec<u8>, Box<dyn std::error::Error>;
}

/// The derivative of `TryFrom<A>`. A marked impl of that implements it.
#[diagnostic::on_unimplemented(
    message = "the conversion of `{A}` to `{Self}` has no derivative",
    note = "mark its `TryFrom` impl `#[differentiable]`, or wrap the value in `without_derivative(..)`"
)]
pub trait TryFromRule<A>: TryFrom<A> {
    fn try_from_dual(source: Dual<A>) -> Dual<Result<Self, Self::Error>>;
}

#[diagnostic::do_not_recommend]
impl<A: Integer, B: Integer + TryFrom<A>> TryFromRule<A> for B {
    #[inline]
    fn try_from_dual(source: Dual<A>) -> Dual<Result<B, B::Error>> {
        Dual::constant(B::try_from(source.value))
    }
}

macro_rules! slices_to_arrays {
    ($([$($bound:ident)?] $from:ty => $to:ty, by $shadow:ident;)*) => {$(
        impl<'a, T $(: $bound)?, const N: usize> TryFromRule<$from> for $to {
            #[inline]
            fn try_from_dual(source: Dual<$from>) -> Dual<Result<Self, TryFromSliceError>> {
                let place = source.place();
                let array = |value| Dual { value, shadow: place.as_array::<N>().$shadow() };
                join_result(Self::try_from(source.value).map(array).map_err(Dual::constant))
            }
        }
    )*};
}

slices_to_arrays! {
    [Copy] &'a [T] => [T; N], by load;
    [Copy] &'a mut [T] => [T; N], by load;
    [] &'a [T] => &'a [T; N], by pointer;
    [] &'a mut [T] => &'a mut [T; N], by pointer;
}

impl<T, const N: usize> TryFromRule<Vec<T>> for [T; N] {
    #[inline]
    fn try_from_dual(source: Dual<Vec<T>>) -> Dual<Result<Self, Vec<T>>> {
        let slot = source.slot();
        join_result(match Self::try_from(source.value) {
            Ok(value) => Ok(Dual { value, shadow: slot.place().buffer().as_array().load() }),
            Err(value) => Err(Dual { value, shadow: source.shadow }),
        })
    }
}

macro_rules! views {
    ($($View:ident $AsRef:ident $as_ref:ident [$($mutable:tt)?] $references:tt;)*) => {$(
        /// The derivative of std's trait. A marked impl of that implements it.
        #[diagnostic::on_unimplemented(
            message = "a derivative cannot follow the view of `{Self}` as `{U}`",
            note = "mark the impl `#[differentiable]`, or wrap the value in `without_derivative(..)`"
        )]
        pub trait $View<U: ?Sized> {
            fn view(this: Dual<&$($mutable)? Self>) -> Dual<&$($mutable)? U>;
        }

        views! { @places $View $AsRef $as_ref [$($mutable)?]
            [T] [T] => [T], by Elements::elements;
            [T] Vec<T> => [T], by Elements::elements;
            [T, const N: usize] [T; N] => [T], by Elements::elements;
            [T] Vec<T> => Vec<T>, by std::convert::identity;
            [T: ?Sized] Box<T> => T, by referent;
            [U: ?Sized] str => U, by |_| Place::discard();
            [U: ?Sized] String => U, by |_| Place::discard();
        }
        views!(@references $View [$($mutable)?] $references);
    )*};
    (@places $View:ident $AsRef:ident $as_ref:ident $mutable:tt $([$($generics:tt)*] $from:ty => $to:ty, by $view:expr;)*) => {
        $(views!(@place $View $AsRef $as_ref $mutable [$($generics)*] $from => $to, by $view);)*
    };
    (@place $View:ident $AsRef:ident $as_ref:ident [$($mutable:tt)?] [$($generics:tt)*] $from:ty => $to:ty, by $view:expr) => {
        impl<$($generics)*> $View<$to> for $from
        where
            Self: $AsRef<$to>,
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn view(this: Dual<&$($mutable)? Self>) -> Dual<&$($mutable)? $to> {
                let view: fn(Place<Self>) -> Place<$to> = $view;
                view(this.place()).lend($AsRef::$as_ref(this.value))
            }
        }
    };
    (@references $View:ident $mutable:tt [$($reference:ty),*]) => { $(views!(@reference $View $mutable $reference);)* };
    (@reference $View:ident [$($mutable:tt)?] $reference:ty) => {
        impl<T: ?Sized + $View<U>, U: ?Sized> $View<U> for $reference {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn view(this: Dual<&$($mutable)? Self>) -> Dual<&$($mutable)? U> {
                T::view(referent(this.place()).lend(&$($mutable)? **this.value))
            }
        }
    };
}

views! {
    View AsRef as_ref [] [&T, &mut T];
    ViewMut AsMut as_mut [mut] [&mut T];
}

views! { @places View AsRef as_ref []
    [T: ?Sized] Rc<T> => T, by referent;
    [T: ?Sized] Arc<T> => T, by referent;
    [T: Clone] Cow<'_, [T]> => [T], by referent;
}

// These have the bounds of std's own impls, so that each is found at the same step of autoderef.

#[rules]
impl<T: ?Sized + AsRef<U>, U: ?Sized> AsRefRules<U> for T {
    fn as_ref(this: Dual<&Self>) -> Dual<&U>
    where
        Self: View<U>,
    {
        View::view(this)
    }
}

#[rules]
impl<T: ?Sized + AsMut<U>, U: ?Sized> AsMutRules<U> for T {
    fn as_mut(this: Dual<&mut Self>) -> Dual<&mut U>
    where
        Self: ViewMut<U>,
    {
        ViewMut::view(this)
    }
}

#[rules(Sized)]
impl<T: Clone> ToOwnedRules for T {
    fn to_owned(this: Dual<&Self>) -> Dual<Self>
    where
        Self: Differentiable,
    {
        cloned(this)
    }
}
