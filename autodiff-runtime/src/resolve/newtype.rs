//! What the marked `Deref` of a newtype stands on. It is a step from the value's place to that of one field.

use crate::shadow::Place;
use crate::shadow::adjust::{Beyond, Same, Step, Unsized};
use crate::shadow::tag::Tag;
use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index};

/// Any number of dereferences, and then perhaps from an array to its slice. Unlike a coercion, it makes no object.
pub trait Autoderef<To: ?Sized, Via> {
    fn reach(place: Place<Self>) -> Place<To>;
}

macro_rules! routes {
    ($([$($generics:tt)*] $from:ty => $to:ty, by $via:ty: $reach:expr;)*) => {$(
        impl<$($generics)*> Autoderef<$to, $via> for $from {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn reach(place: Place<Self>) -> Place<$to> {
                $reach(place)
            }
        }
    )*};
}
routes! {
    [T: ?Sized] T => T, by Same: std::convert::identity;
    [T: ?Sized + Beyond<To, Step<Via>>, To: ?Sized, Via] T => To, by Step<Via>: T::step;
    [T, const N: usize] [T; N] => [T], by Unsized: Place::<[T; N]>::unsize;
}

/// A marked `DerefMut` that lends the field with this key.
pub trait LendsMutably<const FIELD: u64> {
    /// It takes a slice of the field, by a method that is only known for std's sequences.
    const IS_SLICED: bool;
}

/// `Loan::<T, FIELD>::IS_SLICED` is `None` unless `T` has one.
pub struct Loan<T: ?Sized, const FIELD: u64>(PhantomData<T>);

impl<T: ?Sized + LendsMutably<FIELD>, const FIELD: u64> Loan<T, FIELD> {
    pub const IS_SLICED: Option<bool> = Some(T::IS_SLICED);
}

/// A type that seems to have no `DerefMut` implements this too. Its name is what rustc shows if the two conflict.
pub trait PutNoDerivativeOnDerefOrMarkDerefMut {}
impl<T: ?Sized + DerefMut> PutNoDerivativeOnDerefOrMarkDerefMut for T {}

/// A type with `#[derive(Differentiable)]`.
pub trait Derived {
    /// It has a marked `Deref`, whose step the reverse code cannot take within registers.
    const IS_NEWTYPE: bool;
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_newtype<T: ?Sized>(is_lent_alike: bool, is_newtype: bool) {
    assert!(
        is_lent_alike,
        "a derivative follows the `Deref` of `{}` only if its `DerefMut` is marked too, has the same bounds, and only \
         lends the same field. Name the field instead",
        type_name::<T>()
    );
    assert!(
        is_newtype,
        "a derivative follows the `Deref` of `{}` only if it derives `Differentiable`, and that impl has no bounds of \
         its own. Name the field instead",
        type_name::<T>()
    );
}

/// Its name is what rustc shows for a type that has an `Index`, since two impls then apply.
pub trait PutNoDerivativeOnTheDerefOfATypeWithIndex<Reason> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check() {}
}
impl<T: ?Sized> PutNoDerivativeOnTheDerefOfATypeWithIndex<()> for T {}
impl<T: ?Sized + Index<I>, I> PutNoDerivativeOnTheDerefOfATypeWithIndex<(I,)> for T {}

/// The place of a field that is lent as a slice.
pub struct Lending<F: ?Sized>(pub Place<F>);

/// The place of a field, and the target that it is coerced to.
pub struct Reaching<F: ?Sized, To: ?Sized>(pub Place<F>, pub Tag<To>);

#[cold]
#[track_caller]
fn lost<F: ?Sized>() -> ! {
    panic!("a derivative cannot follow a `Deref` into `{}`. Name the field instead", type_name::<F>())
}

/// Each chain of borrows takes the first of its impls that applies.
pub mod steps {
    use super::*;

    pub trait AnyLoan {
        const IS_SLICED: Option<bool> = None;
    }
    impl<T: ?Sized, const FIELD: u64> AnyLoan for Loan<T, FIELD> {}

    pub trait OfDerived<T: ?Sized + Derived>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn has_marked_deref(self) -> bool {
            T::IS_NEWTYPE
        }
    }
    impl<T: ?Sized + Derived> OfDerived<T> for &&Tag<T> {}

    pub trait OfMutable<T: DerefMut>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn target(self, value: &mut T) -> &mut T::Target {
            value
        }
    }
    impl<T: DerefMut> OfMutable<T> for &&Tag<T> {}

    pub trait OfOtherType<T: ?Sized + Deref>: Sized {
        fn has_marked_deref(self) -> bool {
            false
        }

        fn target(self, _: &mut T) -> &mut T::Target {
            lost::<T>()
        }
    }
    impl<T: ?Sized + Deref> OfOtherType<T> for &Tag<T> {}

    pub trait OfSequence: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn expect_sequence(self) {}
    }
    impl<T> OfSequence for &&Lending<Vec<T>> {}
    impl<T, const N: usize> OfSequence for &&Lending<[T; N]> {}

    pub trait OfOtherField<F: ?Sized>: Sized {
        fn expect_sequence(self) {
            lost::<F>()
        }
    }
    impl<F: ?Sized> OfOtherField<F> for &Lending<F> {}

    pub trait ByAutoderef<To: ?Sized, Via> {
        fn reached(self) -> Place<To>;
    }
    impl<F: ?Sized + Autoderef<To, Via>, To: ?Sized, Via> ByAutoderef<To, Via> for &&Reaching<F, To> {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn reached(self) -> Place<To> {
            F::reach(self.0)
        }
    }

    pub trait ByNoRoute<To: ?Sized> {
        fn reached(self) -> Place<To>;
    }
    impl<F: ?Sized, To: ?Sized> ByNoRoute<To> for &Reaching<F, To> {
        fn reached(self) -> Place<To> {
            if self.0.is_null() { Place::null() } else { lost::<F>() }
        }
    }
}
