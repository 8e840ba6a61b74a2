//! The receivers of a marked trait's `&self` and `&mut self` methods, whose places pass without their types.

use crate::resolve::gate::mode::{Reads, Writes};
use crate::shadow::adjust::{Beyond, Constant, Follow, Same, Step};
use crate::shadow::parameter::{Receive, Zero};
use crate::shadow::place::Place;
use crate::shadow::project::{Pointer, Unknown, referent};
use crate::shadow::storage::Shadow;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

/// The place of the receiver of the method `NAME` of a marked trait, without its type, so that the trait stays
/// `dyn`-compatible. `P` has the trait's parameters, which nothing else would tell [`Dispatches`].
pub struct Erased<const NAME: u64, const TRAIT: u64, P = ()>(Place<Unknown>, PhantomData<P>);

/// `T` has this method, which takes it in this `Mode`. `Marker` is a type of the trait's crate.
pub trait Dispatches<Marker, T: ?Sized, Mode> {}

impl<const NAME: u64, const TRAIT: u64, P> Erased<NAME, TRAIT, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<T: ?Sized>(place: Place<T>) -> Self {
        Self(place.cast(), PhantomData)
    }

    /// The form that an impl takes, which cannot spell a parameter that has a default.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn for_impl(self) -> Erased<NAME, TRAIT> {
        Erased::new(self.0)
    }

    /// The shadow of the receiver. Autoderef and the vtable both stop at the type that has the method.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn pointer_to<R: Deref>(self, receiver: &R::Target) -> Shadow<R> {
        self.0.cast().pointer_to(receiver)
    }
}

impl<const NAME: u64, const TRAIT: u64, P> Zero for Erased<NAME, TRAIT, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn zero() -> Self {
        Self(Place::null(), PhantomData)
    }
}

macro_rules! receivers {
    ($([$($generics:tt)*] $from:ty, $via:ty $([where $bound:path])?: $receive:expr;)*) => {$(
        impl<$($generics)* const NAME: u64, const TRAIT: u64, P> Receive<$from, $via> for Erased<NAME, TRAIT, P>
        $(where Self: $bound)?
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn receive(place: Place<$from>) -> Self {
                $receive(place)
            }
        }
    )*};
    ($($pointer:ty),*) => {
        receivers! {
            $([T: ?Sized, Via,] $pointer, Step<Via> [where Receive<T, Via>]:
                |place| Self::receive(<$pointer as Pointer>::referent(place));)*
        }
    };
}
receivers! {
    [A: ?Sized, Marker, Mode,] A, (Marker, Mode) [where Dispatches<Marker, A, Mode>]: Self::new;
    [A: ?Sized, Marker, Mode,] At<A, P>, (Same, Marker, Mode) [where Dispatches<Marker, A, Mode>]: Self::new;
    [] Unknown, Constant: Self::new;
    [T, Via,] Vec<T>, Step<Via> [where Receive<[T], Via>]: |place: Place<Vec<T>>| Self::receive(place.buffer());
    [T, const N: usize, Via,] [T; N], Step<Via> [where Receive<[T], Via>]:
        |place: Place<[T; N]>| Self::receive(place.unsize());
}
receivers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

/// The place of a receiver, before autoderef, for a method called `NAME`.
///
/// Where a pointer and its referent both implement a trait, as with `impl<T: Shape> Shape for Box<T>`, inference
/// alone would find two routes. `(&&&&receiving).stop()` ranks them as method lookup does.
pub struct Receiving<const NAME: u64, A: ?Sized>(pub Place<A>);

/// A `T` at which autoderef stops. It is unsized so that few blanket impls cover it.
pub struct At<T: ?Sized, P> {
    types: PhantomData<(P, T)>,
    _unsized: [()],
}

impl<T: ?Sized + Follow<To, Via>, P, To: ?Sized, Via> Beyond<To, Step<Via>> for At<T, P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(place: Place<Self>) -> Place<To> {
        T::follow(place.cast())
    }
}

pub mod stops {
    use super::*;

    macro_rules! stops {
        ($($name:ident { $([$($free:ident)?] $receiving:ty, $mode:ty, $step:path;)* })*) => {$(
            pub trait $name<T: ?Sized, const TRAIT: u64, P, Marker, Mode> {
                fn stop(self) -> Place<At<T, P>>;
            }
            $(impl<const NAME: u64, T: ?Sized, const TRAIT: u64, P, Marker, $($free)?> $name<T, TRAIT, P, Marker, $mode>
                for $receiving
            where
                Erased<NAME, TRAIT, P>: Dispatches<Marker, T, $mode>,
            {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn stop(self) -> Place<At<T, P>> {
                    $step(self.0).cast()
                }
            })*
        )*};
    }
    stops! {
        StopByValue {
            [] &&&&Receiving<NAME, &T>, Reads, referent;
            [] &&&&Receiving<NAME, &mut T>, Writes, referent;
        }
        StopByAutoref { [Mode] &&&Receiving<NAME, T>, Mode, std::convert::identity; }
        StopAtReferent { [] &&Receiving<NAME, &mut T>, Reads, referent; }
    }

    pub trait StopAnywhere<A: ?Sized> {
        fn stop(self) -> Place<A>;
    }

    impl<const NAME: u64, A: ?Sized> StopAnywhere<A> for &Receiving<NAME, A> {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn stop(self) -> Place<A> {
            self.0
        }
    }
}
