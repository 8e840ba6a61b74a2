//! The forms in which a rule takes its shadows, which tell callers and operators its `wrt`.

use crate::shadow::adjust::{Follow, Step};
use crate::shadow::closure::Arguments;
use crate::shadow::parameter::{Behind, Fixed, Receive, Scratch};
use crate::shadow::{Dual, Place, Shadow};
use std::ops::Deref;

pub trait Form<T> {
    fn into_shadow(self, value: &T) -> Shadow<T>;
}

impl<T> Form<T> for Shadow<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_shadow(self, _: &T) -> Self {
        self
    }
}

impl<T> Form<T> for Fixed<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_shadow(self, _: &T) -> Shadow<T> {
        self.0
    }
}

impl<T> Form<T> for Scratch<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_shadow(self, _: &T) -> Shadow<T> {
        self.0
    }
}

impl<A: ?Sized + Follow<T, Via>, T, Via> Receive<A, Step<Via>> for Fixed<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn receive(place: Place<A>) -> Self {
        Self(A::follow(place).load())
    }
}

impl<P: Deref<Target = T>, T: ?Sized, S> Form<P> for Behind<T, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_shadow(self, value: &P) -> Shadow<P> {
        self.0.pointer_to(value)
    }
}

/// A tuple with a dual, in any form, for each of `A`.
pub trait Forms<A: Arguments> {
    fn into_plain(self) -> A::Duals;
}

macro_rules! tuples {
    ($($name:ident $form:ident $position:tt)*) => { tuples!(@grow [] $($name $form $position)*); };
    (@grow [$($done:tt)*]) => {};
    (@grow [$($name:ident $form:ident $position:tt)*] $next:ident $next_form:ident $at:tt $($rest:tt)*) => {
        impl<$($name, $form: Form<$name>,)* $next, $next_form: Form<$next>> Forms<($($name,)* $next,)>
            for ($(Dual<$name, $form>,)* Dual<$next, $next_form>,)
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn into_plain(self) -> ($(Dual<$name>,)* Dual<$next>,) {
                ($(plain(self.$position),)* plain(self.$at),)
            }
        }
        tuples!(@grow [$($name $form $position)* $next $next_form $at] $($rest)*);
    };
}
tuples!(T0 S0 0 T1 S1 1 T2 S2 2 T3 S3 3 T4 S4 4 T5 S5 5 T6 S6 6 T7 S7 7 T8 S8 8 T9 S9 9 T10 S10 10 T11 S11 11);

#[cfg_attr(not(debug_assertions), inline(always))]
fn plain<T, S: Form<T>>(dual: Dual<T, S>) -> Dual<T> {
    Dual { shadow: dual.shadow.into_shadow(&dual.value), value: dual.value }
}
