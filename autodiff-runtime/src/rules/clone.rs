//! `clone`, which is taken to copy every field. Comparing the floats of the copy checks that.

use super::iterator::Source;
use crate::Differentiable;
use crate::shadow::parameter::PlaceMut;
use crate::shadow::tag::is_float;
use crate::shadow::{Dual, Place, Shadow, Slot};
use std::rc::Rc;
use std::sync::Arc;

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

/// A call of `clone` that has yet to find out what it can know of its type.
///
/// A macro cannot see that a value is a constant of a type that derives nothing, so `clone` has no bound but
/// `Clone`. `__finish_clone` then takes the first of these that applies: the inherent method, [`ShareShadow`],
/// and [`CloneConstant`].
pub struct Cloning<'a, T>(&'a T, Place<T>);

impl<T: Clone + Differentiable> Cloning<'_, T> {
    #[inline]
    #[track_caller]
    pub fn __finish_clone(self) -> Dual<T> {
        let value = self.0.clone();
        Dual { shadow: shadow_of_clone(self.0, self.1, &value), value }
    }
}

/// A user's own method named `clone` has nothing left to do.
impl<T> Dual<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __finish_clone(self) -> Self {
        self
    }
}

/// Shared pointers and iterators, whose clones refer to the same values and so to the same shadows.
pub trait ShareShadow<T, Kind> {
    fn __finish_clone(self) -> Dual<T>;
}

pub struct OfPointer;
pub struct OfIterator;

macro_rules! shared {
    ($(impl<$parameter:ident: [$($bounds:tt)*]> $shared:ty as $kind:ty;)*) => {$(
        impl<'a, $parameter: $($bounds)*> ShareShadow<$shared, $kind> for Cloning<'a, $shared> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __finish_clone(self) -> Dual<$shared> {
                Dual { value: Clone::clone(self.0), shadow: self.1.load() }
            }
        }
    )*};
}
shared! {
    impl<T: [?Sized]> Rc<T> as OfPointer;
    impl<T: [?Sized]> Arc<T> as OfPointer;
    impl<I: [Source + Clone]> I as OfIterator;
}

impl<'a, T: ?Sized> ShareShadow<&'a T, OfPointer> for Cloning<'_, &'a T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __finish_clone(self) -> Dual<&'a T> {
        Dual { value: self.0, shadow: self.1.load() }
    }
}

/// Any other type, which can be cloned if it turns out to be a float, or holds nothing that varies.
pub trait CloneConstant<T> {
    #[track_caller]
    fn __finish_clone(&self) -> Dual<T>;
}

impl<T: Clone> CloneConstant<T> for Cloning<'_, T> {
    #[inline]
    fn __finish_clone(&self) -> Dual<T> {
        if is_float::<T>() {
            return Dual { value: self.0.clone(), shadow: self.1.load() };
        }
        assert!(
            self.1.is_constant(self.0),
            "a varying `{}` was cloned, but is not known to be `Differentiable`. Derive that for its parts (in \
             generic code, bound the parameters by it), or clone `without_derivative(..)` of the value",
            std::any::type_name::<T>()
        );
        Dual::constant(self.0.clone())
    }
}

/// It has the bound of `Clone` itself, so that autoref stops at the same receiver.
pub trait CloneRules: Clone {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn autodiff_derivative_of_clone(&self, place: Place<Self>) -> Cloning<'_, Self> {
        Cloning(self, place)
    }

    /// `Rc::clone(&x)`, where it is called and not passed as a value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __begin_clone(this: Dual<&Self>) -> Cloning<'_, Self> {
        Cloning(this.value, this.place())
    }

    #[inline]
    #[track_caller]
    fn autodiff_path_derivative_of_clone(this: Dual<&Self>) -> Dual<Self>
    where
        Self: Differentiable,
    {
        cloned(this)
    }

    #[inline]
    #[track_caller]
    fn autodiff_derivative_of_clone_from(&mut self, place: PlaceMut<Self>, source: Dual<&Self>) -> Dual<()>
    where
        Self: Differentiable,
    {
        self.clone_from(source.value);
        place.0.store(shadow_of_clone(source.value, source.place(), self));
        Dual::constant(())
    }

    #[inline]
    #[track_caller]
    fn autodiff_path_derivative_of_clone_from(this: Dual<&mut Self>, source: Dual<&Self>) -> Dual<()>
    where
        Self: Differentiable,
    {
        let place = PlaceMut(this.place());
        this.value.autodiff_derivative_of_clone_from(place, source)
    }
}

impl<T: Clone> CloneRules for T {}
