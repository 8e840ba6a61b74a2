//! `clone`, which is taken to copy every field. Comparing the floats of the copy checks that.

use super::iterator::Source;
use crate::Differentiable;
use crate::shadow::adjust::{Constant, Follow, Same, Step};
use crate::shadow::parameter::{Receive, Zero};
use crate::shadow::project::Unknown;
use crate::shadow::{Dual, Place, Shadow, Slot};

/// `original.clone()`.
#[inline]
#[track_caller]
pub(crate) fn cloned<T: Clone + Differentiable>(original: Dual<&T>) -> Dual<T> {
    let value = original.value.clone();
    Dual { shadow: shadow_of_clone(original.value, original.place(), &value), value }
}

/// Gives `copy`, whose elements are clones of those of `original`, its shadows. They replace those at `to`.
#[inline]
#[track_caller]
pub(crate) fn cloned_slice<T: Clone + Differentiable>(
    original: &[T],
    from: Place<[T]>,
    copy: &[T],
    to: Place<[T]>,
) {
    if from.is_null() {
        to.copy_from(from, copy.len());
    } else if !original.__follow_clone(from, copy, to) {
        unfaithful(std::any::type_name::<T>());
    }
}

/// The shadow of `copy`, which is a clone of `original`.
#[inline]
#[track_caller]
pub(crate) fn shadow_of_clone<T: Differentiable>(original: &T, from: Place<T>, copy: &T) -> Shadow<T> {
    let slot = Slot::zero();
    if !from.is_constant(original) && !original.__follow_clone(from, copy, slot.place_mut()) {
        unfaithful(std::any::type_name::<T>());
    }
    slot.get()
}

#[cold]
#[track_caller]
fn unfaithful(name: &str) -> ! {
    panic!(
        "the clone of a varying `{name}` differs from the original, so a derivative cannot follow it. Make the \
         copy in a `#[differentiable]` function of another name, or clone `without_derivative(..)` of the value"
    )
}

/// The receiver of `clone`. Its type need be `Differentiable` only if its place may vary, so that a
/// `#[no_derivative]` field of any type can be cloned.
pub struct Original<T> {
    place: Place<T>,
    follow: fn(&T, Place<T>, &T) -> Shadow<T>,
}

impl<T> Zero for Original<T> {
    #[inline(always)]
    fn zero() -> Self {
        Self { place: Place::null(), follow: |_, _, _| Shadow::zero() }
    }
}

impl<T> Receive<Unknown, Constant> for Original<T> {
    #[inline(always)]
    fn receive(_: Place<Unknown>) -> Self {
        Self::zero()
    }
}

impl<A: ?Sized + Differentiable + Follow<T, Via>, T: Differentiable, Via> Receive<A, Step<Via>>
    for Original<T>
{
    #[inline(always)]
    fn receive(place: Place<A>) -> Self {
        Self { place: A::follow(place), follow: shadow_of_clone }
    }
}

/// An iterator's shadow says where its items' shadows are, which is the same for its clone.
impl<I: Source> Receive<I, Same> for Original<I> {
    #[inline(always)]
    fn receive(place: Place<I>) -> Self {
        Self { place, follow: |_, place, _| place.load() }
    }
}

/// It has the bound of `Clone` itself, so that autoref stops at the same receiver.
pub trait CloneRules: Clone {
    #[inline(always)]
    fn __derivative_of_clone(&self, original: Original<Self>) -> Dual<Self> {
        let value = self.clone();
        Dual { shadow: (original.follow)(self, original.place, &value), value }
    }

    #[inline]
    #[track_caller]
    fn __path_derivative_of_clone(this: Dual<&Self>) -> Dual<Self>
    where
        Self: Differentiable,
    {
        cloned(this)
    }

    #[inline]
    #[track_caller]
    fn __derivative_of_clone_from(&mut self, place: Place<Self>, source: Dual<&Self>) -> Dual<()>
    where
        Self: Differentiable,
    {
        self.clone_from(source.value);
        place.store(shadow_of_clone(source.value, source.place(), self));
        Dual::constant(())
    }

    #[inline]
    #[track_caller]
    fn __path_derivative_of_clone_from(this: Dual<&mut Self>, source: Dual<&Self>) -> Dual<()>
    where
        Self: Differentiable,
    {
        let place = this.place();
        this.value.__derivative_of_clone_from(place, source)
    }
}

impl<T: Clone> CloneRules for T {}
