//! `ArrayVec` and `SmallVec`, which have the shadow of a `Vec` and share its rules.
//!
//! Their elements' shadows are on the heap wherever the elements are. So spilling changes nothing, a slice's shadow
//! knows its length, and kernels find a lane.

use crate::Differentiable;
use crate::rules::parts::{again, apply, join_result};
use crate::rules::reals::reals_of;
use crate::rules::vector::{Vector, buffer};
use crate::shadow::place::{Holding, has_shadow};
use crate::shadow::{Dual, Place};

/// Asks the predicate of `retain`. One that only reads has no derivative, though it is lent the element mutably.
fn stays<T: Differentiable>(keep: &mut Dual<impl FnMut(&mut T) -> bool>, element: Dual<&mut T>) -> bool {
    if !keep.shadow.is_zero() {
        return apply(again(keep), element).value;
    }
    let bits =
        |value: &T| Vec::from_iter(reals_of(&Dual::constant(value)).iter().map(|it| it.value.to_bits()));
    let (before, stays) = (bits(element.value), (keep.value)(element.value));
    assert!(
        bits(element.value) == before || element.place().is_constant(element.value),
        "the closure of `retain` changed a varying value, and was made outside differentiated code; write it in place"
    );
    stays
}

/// The shadow of a `Vec` that stands for that of a `V`. One with no room for it has a pointer to it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn as_vec<T, V>(place: Place<V>) -> Place<Vec<T>> {
    // A `V` that is smaller than a pointer has room for no `T` that has a shadow.
    if !has_shadow::<T>() || size_of::<V>() < size_of::<Box<Vec<T>>>() {
        Place::discard()
    } else if size_of::<V>() < size_of::<Vec<T>>() {
        place.field::<Box<Vec<T>>>(0).referent(Holding::Owned)
    } else {
        place.field(0)
    }
}

/// `into_inner`, which gives the array if the vector is full.
#[inline]
fn into_array<T, const N: usize, V: Vector<T>>(
    vector: Dual<V>,
    plain: impl FnOnce(V) -> Result<[T; N], V>,
) -> Dual<Result<[T; N], V>> {
    let slot = vector.slot();
    join_result(match plain(vector.value) {
        Ok(value) => Ok(Dual { value, shadow: buffer(slot.place()).as_array().load() }),
        Err(value) => Err(slot.with(value)),
    })
}

/// Gives a [`Vector`] of `T` the impls that `Vec` has, by which a derivative reaches its elements.
macro_rules! like_vec {
    (impl[$($generics:tt)*] $Vector:ty, into $IntoIter:ty) => {
        const _: () = {
            use $crate::kernel::{Sequence, premises::PlainPointer};
            use $crate::resolve::{dispatch::Erased, subscript::Selector};
            use $crate::rules::convert::{View, ViewMut};
            use $crate::rules::iterator::{Constants, ExtendItems, FromItems, IntoSource, Moved, Source, extend};
            use $crate::shadow::adjust::{Beyond, Follow, Step};
            use $crate::shadow::project::{Elements, Pointer, Subscript};
            use $crate::shadow::{Shadow, Slot, parameter::Receive};

            impl<$($generics)*> Elements for $Vector {
                type Element = T;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn elements(place: Place<Self>) -> Place<[T]> {
                    Self::as_vec(place).buffer()
                }
            }

            #[diagnostic::do_not_recommend]
            impl<$($generics)*> Pointer for $Vector {
                type Referent = [T];
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn referent(place: Place<Self>) -> Place<[T]> {
                    Self::elements(place)
                }
            }

            impl<$($generics)*, To: ?Sized, Via> Beyond<To, Step<Via>> for $Vector
            where
                [T]: Follow<To, Via>,
            {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn step(place: Place<Self>) -> Place<To> {
                    Follow::follow(Self::elements(place))
                }
            }

            impl<$($generics)*, Via, const NAME: u64, const TRAIT: u64, P> Receive<$Vector, Step<Via>>
                for Erased<NAME, TRAIT, P>
            where
                Self: Receive<[T], Via>,
            {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn receive(place: Place<$Vector>) -> Self {
                    Self::receive(Elements::elements(place))
                }
            }

            #[diagnostic::do_not_recommend]
            impl<$($generics)*, I: Selector<T>> Subscript<Self, I> for $Vector {
                type Output = I::Output;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn subscript(place: Place<Self>, primal: &Self, index: &I) -> Place<I::Output> {
                    <[T]>::subscript(Self::elements(place), primal, index)
                }
            }

            impl<$($generics)*> View<[T]> for $Vector {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn view(this: Dual<&Self>) -> Dual<&[T]> {
                    buffer(this.place()).lend(this.value.as_slice())
                }
            }

            impl<$($generics)*> ViewMut<[T]> for $Vector {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn view(this: Dual<&mut Self>) -> Dual<&mut [T]> {
                    open(&this).lend(this.value.as_mut_slice())
                }
            }

            impl<$($generics)*> PlainPointer for $Vector {}

            impl<$($generics)*> Sequence for $Vector {
                type Element = T;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn as_elements(&self) -> &[T] {
                    self
                }
            }

            impl<$($generics)*> IntoSource for $Vector {
                type Cursor = Moved<T>;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn cursor(&self, shadow: Shadow<Self>) -> Moved<T> {
                    Moved::new(buffer(Slot::new(shadow).place()), self.len())
                }
            }

            impl<'a, $($generics)*> IntoSource for &'a $Vector {
                type Cursor = <&'a [T] as IntoSource>::Cursor;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn cursor(&self, shadow: Shadow<Self>) -> Self::Cursor {
                    self.as_slice().cursor(Self::elements(Slot::new(shadow).place()).pointer())
                }
            }

            impl<'a, $($generics)*> IntoSource for &'a mut $Vector {
                type Cursor = <&'a [T] as IntoSource>::Cursor;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn cursor(&self, shadow: Shadow<Self>) -> Self::Cursor {
                    self.as_slice().cursor(Self::elements(Slot::new(shadow).place_mut()).pointer_to(self))
                }
            }

            /// It keeps this type only where it was made from a constant.
            impl<$($generics)*> Source for $IntoIter {
                type Cursor = Constants;
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn cursor(_: Shadow<Self>) -> Constants {
                    Constants
                }
            }

            impl<$($generics)*> ExtendItems<T> for $Vector {
                #[inline]
                fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<T>>) {
                    extend(this, items);
                }
            }

            impl<$($generics)*> FromItems<T> for $Vector {
                #[inline]
                fn from_items(items: impl Iterator<Item = Dual<T>>) -> Dual<Self> {
                    Self::extend_default(items)
                }
            }
        };
    };
}

/// Makes a [`Vector`] of `T` with room for `N` differentiable. Its tangent is the same container.
macro_rules! tangents {
    ($Vector:ty => $Tangent:ty) => {
        const _: () = {
            use $crate::differentiable::discrete::{Discrete, discrete};
            use $crate::differentiable::traverse::Visitor;
            use $crate::shadow::project::Elements;

    discrete!([T: Discrete, const N: usize] $Vector;);
    $crate::tangent::sequences::sequences!(impl<const N> $Vector { |vector| [vector], [vector] });

            #[diagnostic::do_not_recommend]
            impl<T: Differentiable, const N: usize> Differentiable for $Vector {
                type Tangent = $Tangent;
                #[inline]
                fn zero_tangent(&self) -> Self::Tangent {
                    self.iter().map(T::zero_tangent).collect()
                }
                fn move_along(&mut self, step: &Self::Tangent) {
                    self.iter_mut().zip(step).for_each(|(element, step)| element.move_along(step));
                }
                #[inline]
                fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                    T::__visit_all(self, Self::elements(place), visitor);
                }
                #[inline]
                fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                    let from = buffer(from);
                    let to = if from.is_null() { Place::null() } else { Self::elements(to) };
                    self.as_slice().__follow_clone(from, copy, to)
                }
            }
        };
    };
}

#[cfg(feature = "arrayvec")]
mod arrayvec;
#[cfg(feature = "smallvec")]
mod smallvec;

pub mod methods {
    #[cfg(feature = "arrayvec")]
    pub use super::arrayvec::{ArrayVecRules as _, CapacityErrorRules as _, VectorRules as _};
    #[cfg(feature = "smallvec")]
    pub use super::smallvec::{
        GrowableRules as _, SizedSmallVecRules as _, SmallVecRules as _, ToSmallVecRules as _,
        VectorRules as _,
    };
}
