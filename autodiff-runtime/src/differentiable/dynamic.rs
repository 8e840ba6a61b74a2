//! Trait objects, which are differentiable through the value behind them.
//!
//! A marked trait has two hidden methods that return its implementor as a [`DynDifferentiable`], shared and
//! exclusive, or `None` if that is not known to be `Differentiable`. [`differentiable_dyn!`] does the rest.

use super::Differentiable;
use super::traverse::Visitor;
use crate::shadow::Place;
use crate::shadow::project::Unknown;
use crate::shadow::tag::Tag;
use crate::{AnyTangent, NoTangent};
use std::any::TypeId;

/// [`Differentiable`], in a form that is `dyn`-compatible. Its places are those of the implementor.
pub trait DynDifferentiable: sealed::Sealed {
    fn identity(&self) -> TypeId;
    fn erased_zero_tangent(&self) -> AnyTangent;
    fn erased_move_along(&mut self, step: &AnyTangent);
    fn erased_visit(&self, place: Place<Unknown>, visitor: &mut dyn Visitor);
    fn erased_follow_clone(
        &self,
        from: Place<Unknown>,
        copy: &dyn DynDifferentiable,
        to: Place<Unknown>,
    ) -> bool;
}

mod sealed {
    pub trait Sealed {}
    impl<T: crate::Differentiable> Sealed for T {}
}

impl<T: Differentiable> DynDifferentiable for T {
    fn identity(&self) -> TypeId {
        typeid::of::<T>()
    }

    fn erased_zero_tangent(&self) -> AnyTangent {
        AnyTangent::new(self.zero_tangent())
    }

    fn erased_move_along(&mut self, step: &AnyTangent) {
        self.move_along(step.known());
    }

    fn erased_visit(&self, place: Place<Unknown>, mut visitor: &mut dyn Visitor) {
        self.__visit(place.cast(), &mut visitor);
    }

    fn erased_follow_clone(
        &self,
        from: Place<Unknown>,
        copy: &dyn DynDifferentiable,
        to: Place<Unknown>,
    ) -> bool {
        copy.identity() == typeid::of::<T>() && {
            // SAFETY: the trait is sealed, so `copy` is a `T` but for lifetimes; and following a clone only
            // reads floats and shapes, keeping no reference.
            let copy = unsafe { &*std::ptr::from_ref(copy).cast::<T>() };
            self.__follow_clone(from.cast(), copy, to.cast())
        }
    }
}

/// `(&&tag).contents(self)`, in a marked impl, finds out whether the implementor is `Differentiable`.
pub trait KnownContents<T: Differentiable>: Sized {
    fn contents(self, value: &T) -> Option<&dyn DynDifferentiable> {
        Some(value)
    }

    fn contents_mut(self, value: &mut T) -> Option<&mut dyn DynDifferentiable> {
        Some(value)
    }
}

impl<T: Differentiable> KnownContents<T> for &&Tag<T> {}

pub trait UnknownContents<T: ?Sized>: Sized {
    fn contents(self, _: &T) -> Option<&dyn DynDifferentiable> {
        None
    }

    fn contents_mut(self, _: &mut T) -> Option<&mut dyn DynDifferentiable> {
        None
    }
}

impl<T: ?Sized> UnknownContents<T> for &Tag<T> {}

/// A trait object, and the value behind it if that is `Differentiable`.
pub struct Object<'a, D: ?Sized>(pub &'a D, pub Option<&'a dyn DynDifferentiable>);

impl<'a, D: ?Sized> Object<'a, D> {
    /// The value behind the object. One of no size has no floats, so it needs no derive.
    fn contents(self) -> &'a dyn DynDifferentiable {
        self.1.unwrap_or_else(|| {
            assert!(
                size_of_val(self.0) == 0,
                "the value behind a `{}` is not known to be `Differentiable`, so it has no tangent. Derive \
                 `Differentiable` for its type (in a generic impl, bound the parameters by it), or make it a \
                 constant with `#[no_derivative]` or `without_derivative(..)`",
                std::any::type_name::<D>()
            );
            &NoTangent
        })
    }

    pub fn zero_tangent(self) -> AnyTangent {
        self.contents().erased_zero_tangent()
    }

    pub fn visit(self, place: Place<D>, visitor: &mut impl Visitor) {
        if self.1.is_some() || !visitor.may_miss_floats() {
            let place = place.materialise(self.0).cast();
            self.contents().erased_visit(place, visitor);
        }
    }

    pub fn follow_clone(self, from: Place<D>, copy: Self, to: Place<D>) -> bool {
        if self.1.is_none() && from.is_constant(self.0) {
            return true;
        }
        let to = to.materialise(copy.0).cast();
        self.contents().erased_follow_clone(from.cast(), copy.contents(), to)
    }
}

/// Implements `Differentiable` for a trait object.
///
/// `differentiable_dyn!([T] [dyn Shape<T> + '_] [T: Copy] shared, exclusive)`. The last two are paths to the
/// trait's hidden methods, which return `Option<&dyn DynDifferentiable>` and `Option<&mut dyn ..>`.
#[doc(hidden)]
#[macro_export]
macro_rules! differentiable_dyn {
    ([$($generics:tt)*] [$object:ty] [$($predicates:tt)*] $shared:expr, $exclusive:expr) => {
        impl<$($generics)*> $crate::Differentiable for $object where $($predicates)* {
            type Tangent = $crate::AnyTangent;

            fn zero_tangent(&self) -> $crate::AnyTangent {
                $crate::private::Object(self, $shared(self)).zero_tangent()
            }

            fn move_along(&mut self, step: &$crate::AnyTangent) {
                // If there is nothing behind it, the check of the step's shape found nothing to move.
                if let ::core::option::Option::Some(contents) = $exclusive(self) {
                    contents.erased_move_along(step);
                }
            }

            fn __visit(&self, place: $crate::private::Place<Self>, visitor: &mut impl $crate::private::Visitor) {
                $crate::private::Object(self, $shared(self)).visit(place, visitor);
            }

            fn __follow_clone(
                &self,
                from: $crate::private::Place<Self>,
                copy: &Self,
                to: $crate::private::Place<Self>,
            ) -> bool {
                let copy = $crate::private::Object(copy, $shared(copy));
                $crate::private::Object(self, $shared(self)).follow_clone(from, copy, to)
            }
        }
    };
}
