//! How a derivative receives the shadows of its arguments.
//!
//! A call site cannot see its callee, so the callee's signature chooses the form:
//!
//! | Parameter | Shadow |
//! |---|---|
//! | in `wrt` | [`Shadow<T>`] |
//! | outside `wrt` | [`Fixed<T>`], or [`Scratch<T>`] for a `&mut` |
//! | an iterator, or what turns into one | [`Items`] |
//! | `self` | [`Shadow<Self>`] |
//! | `&self`, `&mut self` | [`Place<Self>`] and [`PlaceMut<Self>`], or `Erased` in a marked trait, or [`Behind`] in a rule |

use super::adjust::{ByMutableReference, ByReference, Follow, Step, Unsized};
use super::place::{Holding, Place};
use super::project::Elements;
use super::storage::{Dual, Shadow, Slot};
use std::marker::PhantomData;
use std::ops::Deref;

/// A form that can stand for a constant.
pub trait Zero {
    fn zero() -> Self;
}

/// A form that a varying `T` can be passed in.
pub trait FromShadow<T> {
    fn from_shadow(value: &T, shadow: Shadow<T>) -> Self;
}

/// A form that carries a derivative into the callee.
#[diagnostic::on_unimplemented(
    message = "a varying value is passed for a parameter that is outside the callee's `wrt`",
    label = "its derivative would be lost",
    note = "add the parameter to `wrt(..)`, or wrap this argument in `without_derivative(..)`"
)]
pub trait Carries {}

/// A constant argument.
#[cfg_attr(not(debug_assertions), inline(always))]
#[autodiff_macros::unquoted]
pub fn constant<T, S: Zero>(value: T) -> Dual<T, S> {
    Dual { value, shadow: S::zero() }
}

/// An argument that may vary.
#[cfg_attr(not(debug_assertions), inline(always))]
#[autodiff_macros::unquoted]
pub fn argument<T, S: FromShadow<T>>(dual: Dual<T>) -> Dual<T, S> {
    Dual { shadow: S::from_shadow(&dual.value, dual.shadow), value: dual.value }
}

/// An argument that certainly varies, so that a parameter outside `wrt` refuses it at compile time.
#[cfg_attr(not(debug_assertions), inline(always))]
#[autodiff_macros::unquoted]
pub fn varying_argument<T, S: FromShadow<T> + Carries>(dual: Dual<T>) -> Dual<T, S> {
    argument(dual)
}

impl<T> Zero for Shadow<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zero() -> Self {
        Self::zero()
    }
}

impl<T> FromShadow<T> for Shadow<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_shadow(_: &T, shadow: Self) -> Self {
        shadow
    }
}

#[diagnostic::do_not_recommend]
impl<T> Carries for Shadow<T> {}

/// The shadow of a parameter outside `wrt`. The callee checks on entry that it is constant.
pub struct Fixed<T>(pub Shadow<T>);

/// The shadow of a `&mut` parameter outside `wrt`, which carries what the callee writes there.
pub struct Scratch<T>(pub Shadow<T>);

#[diagnostic::do_not_recommend]
impl<T> Carries for Scratch<T> {}

// These name `T` once, so that it may be an `impl Trait` or have an elided lifetime.
pub type FixedDual<T> = Dual<T, Fixed<T>>;
pub type ScratchDual<T> = Dual<T, Scratch<T>>;

/// The shadow of an argument that will be iterated over: `Dual<J, Items<J, impl Variation<J>>>`.
///
/// The call site infers `V` from the way it passes the argument. So a constant may be of any type, a
/// varying argument must be an `IntoSource`, and the callee is compiled for the one that it gets.
pub struct Items<J, V>(pub(crate) Shadow<J>, pub(crate) PhantomData<V>);

/// A tuple of arguments, as the tuple `Forms` that a callee asks for.
pub trait Adapt<Forms> {
    fn adapt(self) -> Forms;
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn adapt<Duals: Adapt<Forms>, Forms>(duals: Duals) -> Forms {
    duals.adapt()
}

/// One of the arguments of [`adapt`].
pub trait Adapted<Plain> {
    fn adapted(plain: Plain) -> Self;
}

impl<T, S: FromShadow<T>> Adapted<Dual<T>> for Dual<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn adapted(plain: Dual<T>) -> Self {
        argument(plain)
    }
}

macro_rules! adaptations {
    ($(($($plain:ident $form:ident $position:tt),*))*) => {$(
        #[allow(clippy::unused_unit, reason = "the empty tuple")]
        impl<$($plain, $form: Adapted<$plain>),*> Adapt<($($form,)*)> for ($($plain,)*) {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn adapt(self) -> ($($form,)*) {
                ($($form::adapted(self.$position),)*)
            }
        }
    )*};
}
adaptations! {
    ()
    (A0 F0 0)
    (A0 F0 0, A1 F1 1)
    (A0 F0 0, A1 F1 1, A2 F2 2)
    (A0 F0 0, A1 F1 1, A2 F2 2, A3 F3 3)
    (A0 F0 0, A1 F1 1, A2 F2 2, A3 F3 3, A4 F4 4)
    (A0 F0 0, A1 F1 1, A2 F2 2, A3 F3 3, A4 F4 4, A5 F5 5)
}

macro_rules! wrappers {
    ($($form:ident)*) => {$(
        impl<T> Zero for $form<T> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn zero() -> Self {
                Self(Shadow::zero())
            }
        }

        impl<T> FromShadow<T> for $form<T> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn from_shadow(_: &T, shadow: Shadow<T>) -> Self {
                Self(shadow)
            }
        }

        impl<T> Dual<T, $form<T>> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn into_plain(self) -> Dual<T> {
                Dual { value: self.value, shadow: self.shadow.0 }
            }
        }
    )*};
}
wrappers!(Fixed Scratch);

/// Refuses a varying argument for a parameter that the derivative takes to be constant.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_constant(is_constant: bool, parameter: &str, function: &str) {
    if !is_constant {
        outside_wrt(parameter, function);
    }
}

#[cold]
#[track_caller]
fn outside_wrt(parameter: &str, function: &str) -> ! {
    panic!(
        "`{function}` has no derivative with respect to `{parameter}`, which was given a varying value. \
         Make it a `wrt` parameter, or wrap the argument in `without_derivative(..)`"
    )
}

/// A form that the receiver of a method call can be passed in, from its place before autoderef.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow `{A}` to the receiver of this method",
    note = "reach the receiver explicitly, or wrap it in `without_derivative(..)`"
)]
pub trait Receive<A: ?Sized, Via> {
    fn receive(place: Place<A>) -> Self;
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn receiver<R: Receive<A, Via>, A: ?Sized, Via>(place: Place<A>) -> R {
    R::receive(place)
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn constant_receiver<R: Zero>() -> R {
    R::zero()
}

/// The place of a `&mut self`. Its type tells a caller how the method takes its receiver.
pub struct PlaceMut<T: ?Sized>(pub Place<T>);

impl<T: ?Sized> Zero for PlaceMut<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zero() -> Self {
        Self(Place::null())
    }
}

impl<A: ?Sized + Follow<T, Via>, T: ?Sized, Via> Receive<A, Via> for PlaceMut<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn receive(place: Place<A>) -> Self {
        Self(A::follow(place))
    }
}

impl<T: ?Sized> Zero for Place<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zero() -> Self {
        Self::null()
    }
}

impl<A: ?Sized + Follow<T, Via>, T: ?Sized, Via> Receive<A, Via> for Place<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn receive(place: Place<A>) -> Self {
        A::follow(place)
    }
}

impl<A: ?Sized + Follow<T, Via>, T, Via> Receive<A, Step<Via>> for Shadow<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn receive(place: Place<A>) -> Self {
        A::follow(place).load()
    }
}

/// A method that takes `self` may be implemented for a reference, and reached by autoref.
impl<A: ?Sized> Receive<A, ByReference> for Shadow<&A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn receive(place: Place<A>) -> Self {
        place.pointer()
    }
}

macro_rules! borrowed_slices {
    ($([$($generics:tt)*] $holder:ty;)*) => {$(
        impl<T, $($generics)*> Receive<$holder, Unsized> for Shadow<&[T]> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn receive(place: Place<$holder>) -> Self {
                Elements::elements(place).pointer()
            }
        }
    )*};
}
borrowed_slices!([] Vec<T>; [] &Vec<T>; [const N: usize] [T; N]; [const N: usize] &[T; N];);

impl<A> Receive<A, ByMutableReference> for Shadow<&mut A> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn receive(place: Place<A>) -> Self {
        place.as_slice().cast::<A>().pointer()
    }
}

/// A `&T` or `&mut T` that may be a receiver, reached by autoderef. In all else it is the form `S`.
pub struct Behind<T: ?Sized, S>(pub(crate) Place<T>, PhantomData<S>);

impl<T: ?Sized, S> Behind<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn of<P: Deref<Target = T>>(shadow: Shadow<P>) -> Self {
        Self(Slot::new(shadow).place_mut().referent(Holding::Exclusive), PhantomData)
    }
}

impl<A: ?Sized + Follow<T, Via>, T: ?Sized, S, Via> Receive<A, Via> for Behind<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn receive(place: Place<A>) -> Self {
        Self(A::follow(place), PhantomData)
    }
}

impl<T: ?Sized, S> Zero for Behind<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zero() -> Self {
        Self(Place::null(), PhantomData)
    }
}

impl<P: Deref<Target = T>, T: ?Sized, S> FromShadow<P> for Behind<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_shadow(_: &P, shadow: Shadow<P>) -> Self {
        Self::of(shadow)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, S: Carries> Carries for Behind<T, S> {}
