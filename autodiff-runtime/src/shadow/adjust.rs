//! The steps that Rust takes without syntax: autoderef, coercion and default binding modes.
//!
//! The primal's types say where a step starts and ends. Each trait's `Via` parameter names the route,
//! which rustc infers; there is only ever one, so a wrong route cannot compile.

use super::place::Place;
use super::project::{Pointer, Unknown, referent};
use super::storage::{Dual, Shadow, Slot};
use super::tag::Tag;
use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

pub struct Same;
pub struct Constant;
pub struct Step<Via>(PhantomData<Via>);
pub struct Unsized;
pub struct AsFunction;
pub struct ByReference;
pub struct ByMutableReference;

/// A trait object that can hold a `T`. A marked trait implements this for its `dyn` types.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the implicit conversion of `{T}` to `{Self}`",
    note = "if this is a trait object, mark the trait `#[differentiable]`, or `#[differentiable(dyn)]` if it has \
            an unmarked supertrait; otherwise convert explicitly, or wrap the value in `without_derivative(..)`"
)]
pub trait Erases<T> {}

/// Reaches a `To` by any number of dereferences, and at most one unsizing.
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the implicit conversion of `{Self}` to `{To}`",
    note = "if this is a trait object, mark the trait `#[differentiable]`, or `#[differentiable(dyn)]` if it has \
            an unmarked supertrait; otherwise convert explicitly, or wrap the value in `without_derivative(..)`"
)]
pub trait Follow<To: ?Sized, Via> {
    fn follow(place: Place<Self>) -> Place<To>;
}

/// `Follow`, by at least one step.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the implicit conversion of `{Self}` to `{To}`",
    note = "if this is a trait object, mark the trait `#[differentiable]`, or `#[differentiable(dyn)]` if it has \
            an unmarked supertrait; otherwise convert explicitly, or wrap the value in `without_derivative(..)`"
)]
pub trait Beyond<To: ?Sized, Via> {
    fn step(place: Place<Self>) -> Place<To>;
}

impl<T: ?Sized> Follow<T, Same> for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow(place: Place<T>) -> Place<T> {
        place
    }
}

impl<T: ?Sized + Beyond<To, Via>, To: ?Sized, Via> Follow<To, Step<Via>> for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn follow(place: Place<T>) -> Place<To> {
        T::step(place)
    }
}

impl<To: ?Sized> Beyond<To, Constant> for Unknown {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(place: Place<Self>) -> Place<To> {
        place.cast()
    }
}

macro_rules! dereferences {
    ($(impl<$($parameter:ident $(: ?$sized:ident)?)?> $pointer:ty => $referent:ty),*) => {$(
        impl<$($parameter $(: ?$sized)?,)? To: ?Sized, Via> Beyond<To, Step<Via>> for $pointer
        where
            $referent: Follow<To, Via>,
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn step(place: Place<Self>) -> Place<To> {
                Follow::follow(referent(place))
            }
        }
    )*};
}
dereferences!(
    impl<T: ?Sized> &T => T,
    impl<T: ?Sized> &mut T => T,
    impl<T: ?Sized> Box<T> => T,
    impl<T: ?Sized> Rc<T> => T,
    impl<T: ?Sized> Arc<T> => T,
    impl<T> Vec<T> => [T],
    impl<> String => str
);

impl<T: Clone, To: ?Sized, Via> Beyond<To, Step<Via>> for Cow<'_, [T]>
where
    [T]: Follow<To, Via>,
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(place: Place<Self>) -> Place<To> {
        Follow::follow(referent(place))
    }
}

impl<T, const N: usize> Erases<[T; N]> for [T] {}

impl<T, To: ?Sized + Erases<T>> Beyond<To, Unsized> for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(place: Place<T>) -> Place<To> {
        place.as_slice().cast()
    }
}

/// A coercion of a value to a `To`.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the coercion of `{Self}` to `{To}`",
    note = "if this is a trait object, mark the trait `#[differentiable]`, or `#[differentiable(dyn)]` if it has \
            an unmarked supertrait; otherwise wrap the value in `without_derivative(..)`"
)]
pub trait Coerce<To, Via> {
    fn coerce(place: Place<Self>, coerced: &To) -> Shadow<To>;
}

impl<T> Coerce<T, Same> for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn coerce(place: Place<T>, _: &T) -> Shadow<T> {
        place.load()
    }
}

impl<To> Coerce<To, Constant> for Unknown {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn coerce(_: Place<Self>, _: &To) -> Shadow<To> {
        Shadow::zero()
    }
}

macro_rules! coercions {
    ($($from:ty => $to:ty, by $route:ident::$step:ident;)*) => {$(
        impl<'a, T: ?Sized + $route<U, Via>, U: ?Sized, Via> Coerce<$to, Step<Via>> for $from {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn coerce(place: Place<Self>, coerced: &$to) -> Shadow<$to> {
                T::$step(referent(place)).materialise(coerced).pointer()
            }
        }
    )*};
}
coercions! {
    &T => &'a U, by Beyond::step;
    &mut T => &'a mut U, by Beyond::step;
    &mut T => &'a U, by Follow::follow;
}

/// A `dyn Fn`, for a callable that the macro cannot tell is one, such as a function's result.
///
/// It is not [`Erases`]: a pointer to a `dyn Fn` is callable too, and would have two routes to its referent.
pub trait FunctionObject {}

macro_rules! function_objects {
    ($([$($parameter:tt)*] $inputs:tt)*) => {$(
        function_objects!(@each [$($parameter)*] Fn $inputs);
        function_objects!(@each [$($parameter)*] FnMut $inputs);
        function_objects!(@each [$($parameter)*] FnOnce $inputs);
    )*};
    (@each [$($parameter:tt)*] $kind:ident($($input:ty),*)) => {
        #[allow(coherence_leak_check, reason = "`Fn(&A)` is not `Fn(B)` for any one `B`")]
        impl<$($parameter)* R> FunctionObject for dyn $kind($($input),*) -> R + '_ {}
    };
}
function_objects! {
    [] ()
    [A,] (A)
    [A: ?Sized,] (&A)
    [A, B,] (A, B)
    [A, B: ?Sized,] (A, &B)
    [A: ?Sized, B,] (&A, B)
    [A: ?Sized, B: ?Sized,] (&A, &B)
    [A, B, C,] (A, B, C)
}

macro_rules! unsizings {
    ($($pointer:ident)*) => {$(
        impl<T, U: ?Sized + Erases<T>> Coerce<$pointer<U>, Unsized> for $pointer<T> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn coerce(place: Place<Self>, _: &$pointer<U>) -> Shadow<$pointer<U>> {
                Beyond::<U, Unsized>::step(<Self as Pointer>::referent(place)).pointer()
            }
        }

        impl<F, U: ?Sized + FunctionObject> Coerce<$pointer<U>, AsFunction> for $pointer<F> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn coerce(place: Place<Self>, _: &$pointer<U>) -> Shadow<$pointer<U>> {
                <Self as Pointer>::referent(place).as_slice().cast::<U>().pointer()
            }
        }
    )*};
}
unsizings!(Box Rc Arc);

/// The coercion of a new `Box`, `Rc` or `Arc`. `(&&tag).boxing()` takes the first impl that applies.
pub mod boxings {
    use super::*;

    /// A `dyn Iterator` has a shadow of its own kind.
    pub trait OfIterator: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn boxing(self) -> ByRoute {
            ByRoute
        }
    }
    impl<P: Deref<Target: Iterator>> OfIterator for &&Tag<P> {}

    pub trait OfData: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn boxing(self) -> ToAnyObject {
            ToAnyObject
        }
    }
    impl<P> OfData for &Tag<P> {}
}

pub struct ByRoute;

impl ByRoute {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[autodiff_macros::unquoted]
    pub fn coerce<To, P: Coerce<To, Via>, Via>(self, value: To, shadow: Shadow<P>) -> Dual<To> {
        coerce(value, shadow)
    }
}

/// A box can only be coerced by unsizing, and an object has the shadow of its contents, whatever its trait.
pub struct ToAnyObject;

impl ToAnyObject {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[autodiff_macros::unquoted]
    pub fn coerce<To: Deref, P: Pointer<Referent: Sized>>(self, value: To, shadow: Shadow<P>) -> Dual<To> {
        let slot = Slot::new(shadow);
        let shadow = match size_of::<P>() == size_of::<To>() {
            true => slot.place().cast().load(),
            false => P::referent(slot.place_mut()).as_slice().cast::<To::Target>().pointer(),
        };
        Dual { value, shadow }
    }
}

/// A copy or move out of a place.
#[cfg_attr(not(debug_assertions), inline(always))]
#[autodiff_macros::unquoted]
pub fn load<T, A: ?Sized + Follow<T, Via>, Via>(value: T, place: Place<A>) -> Dual<T> {
    Dual { value, shadow: A::follow(place).load() }
}

/// A copy, move or reborrow of a place, where Rust may coerce it.
#[cfg_attr(not(debug_assertions), inline(always))]
#[autodiff_macros::unquoted]
pub fn pass<T, A: ?Sized + Coerce<T, Via>, Via>(value: T, place: Place<A>) -> Dual<T> {
    Dual { shadow: A::coerce(place, &value), value }
}

/// A temporary, where Rust may coerce it.
#[cfg_attr(not(debug_assertions), inline(always))]
#[autodiff_macros::unquoted]
pub fn coerce<T, A: Coerce<T, Via>, Via>(value: T, shadow: Shadow<A>) -> Dual<T> {
    pass(value, Slot::new(shadow).place_mut())
}

#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow a varying value into `{Self}`",
    label = "its derivative would be lost",
    note = "use a reference, or wrap the value in `without_derivative(..)`"
)]
pub trait Reference<T: ?Sized>: Deref<Target = T> {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference<T> for &T {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> Reference<T> for &mut T {}

/// A borrow of a place, coerced or not.
#[cfg_attr(not(debug_assertions), inline(always))]
#[autodiff_macros::unquoted]
pub fn borrow<R: Reference<T>, T: ?Sized, A, Via>(reference: R, place: Place<A>) -> Dual<R>
where
    A: ?Sized + Follow<T, Via>,
{
    A::follow(place).lend(reference)
}

/// A mutable borrow of a constant that nothing else can reach. Its shadow is made after any coercion, which
/// may therefore be to an object of an unmarked trait. What a guard leads to is not new, and stays constant.
#[inline]
pub fn borrow_new<R: Reference<T>, T: ?Sized>(is_guard: bool, reference: R) -> Dual<R> {
    if is_guard { Dual::constant(reference) } else { Place::allocate(&*reference).lend(reference) }
}

/// The left side of an assigning operator.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn borrow_exactly<T, A: ?Sized + Follow<T, Via>, Via>(
    reference: &mut T,
    place: Place<A>,
) -> Dual<&mut T> {
    A::follow(place).lend(reference)
}

/// The right side of an assignment to a place: stores its shadow, and passes its value on.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
#[autodiff_macros::unquoted]
pub fn assign<T, A: ?Sized + Follow<T, Via>, Via>(place: Place<A>, dual: Dual<T>) -> T {
    A::follow(place).store(dual.shadow);
    dual.value
}

/// A variable of type `B` that a pattern binds to a place.
pub trait Bind<B, Via> {
    fn bind(place: Place<Self>, binding: &B) -> Shadow<B>;
}

impl<T> Bind<T, Same> for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bind(place: Place<T>, _: &T) -> Shadow<T> {
        place.load()
    }
}

impl<'a, T: ?Sized> Bind<&'a T, ByReference> for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bind(place: Place<T>, _: &&'a T) -> Shadow<&'a T> {
        place.pointer()
    }
}

impl<'a, T: ?Sized> Bind<&'a mut T, ByMutableReference> for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bind(place: Place<T>, binding: &&'a mut T) -> Shadow<&'a mut T> {
        place.materialise(binding).pointer()
    }
}

/// The rest of an array pattern is an array.
impl<T, const N: usize> Bind<[T; N], Unsized> for [T] {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bind(place: Place<[T]>, _: &[T; N]) -> Shadow<[T; N]> {
        place.as_array().load()
    }
}

impl<R: Reference<[T; N], Target = [T; N]>, T, const N: usize> Bind<R, Step<Unsized>> for [T] {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bind(place: Place<[T]>, _: &R) -> Shadow<R> {
        place.as_array().pointer()
    }
}

macro_rules! constant_bindings {
    ($($unknown:ty),*) => {$(
        impl<B> Bind<B, Constant> for $unknown {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn bind(_: Place<Self>, _: &B) -> Shadow<B> {
                Shadow::zero()
            }
        }
    )*};
}
constant_bindings!(Unknown, [Unknown]);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn bind<B, A: ?Sized + Bind<B, Via>, Via>(binding: &B, place: Place<A>) -> Shadow<B> {
    A::bind(place, binding)
}
