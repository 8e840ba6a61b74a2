//! What generated code needs to find that a name hides the one whose derivative is known.

use crate::Differentiable;
use crate::resolve::newtype::Derived;
use crate::shadow::project::Pointer;
use crate::shadow::tag::Tag;
use std::marker::PhantomData;

/// `T`, or if `IS_EXEMPT` a type with no methods.
pub type Unless<const IS_EXEMPT: bool, T> = <Exempt<IS_EXEMPT> as Choose<T>>::Chosen;

pub struct Exempt<const IS_EXEMPT: bool>;

pub trait Choose<T: ?Sized> {
    type Chosen: ?Sized;
}

impl<T: ?Sized> Choose<T> for Exempt<true> {
    type Chosen = Self;
}

impl<T: ?Sized> Choose<T> for Exempt<false> {
    type Chosen = T;
}

/// Questions about a type, as constants. They tell a user's type from a library's, whose methods cannot be marked.
pub struct Origins<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized + Differentiable> Origins<T> {
    pub const IS_DIFFERENTIABLE: bool = true;
}

impl<T: ?Sized + Derived> Origins<T> {
    pub const IS_DERIVED: bool = true;
}

impl<T: ?Sized + std::ops::Deref> Origins<T> {
    pub const DEREFERENCES: bool = true;
}

impl<T: ?Sized + Pointer> Origins<T> {
    pub const IS_POINTER: bool = true;
}

impl<T: ?Sized + Ord> Origins<T> {
    pub const IS_ORDERED: bool = true;
}

pub trait OfAnyOrigin {
    const DEREFERENCES: bool = false;
    const IS_POINTER: bool = false;
    const IS_ORDERED: bool = false;
    const IS_DIFFERENTIABLE: bool = false;
    const IS_DERIVED: bool = false;
}

impl<T: ?Sized> OfAnyOrigin for Origins<T> {}

#[diagnostic::on_unimplemented(
    message = "this type has an inherent method of this name with no derivative, which hides this one",
    label = "calls reach the inherent method",
    note = "mark its impl `#[differentiable]`, or rename it"
)]
pub trait IsOfTrait<F> {}

#[diagnostic::do_not_recommend]
impl<F> IsOfTrait<F> for F {}

/// `(&&tag).expect_of_trait(..)`, for a type and its mark of a method. The mark is `()` unless an inherent method of
/// that name has a derivative.
pub mod marks {
    use super::*;

    pub trait UnmarkedOwn: Sized {
        fn expect_of_trait<F, G: IsOfTrait<F>>(self, _of_trait: F, _reached: G) {}
    }
    impl<T: ?Sized + Derived> UnmarkedOwn for &&Tag<(*const T, ())> {}

    pub trait MarkedOrForeign: Sized {
        fn expect_of_trait<F, G>(self, _of_trait: F, _reached: G) {}
    }
    impl<T> MarkedOrForeign for &Tag<T> {}
}

#[diagnostic::on_unimplemented(
    message = "this is not the `without_derivative` of `autodiff_runtime`",
    label = "its result would be taken for a constant",
    note = "give the function another name"
)]
pub trait IsOurs<F> {}

#[diagnostic::do_not_recommend]
impl<F> IsOurs<F> for F {}

/// `called`, which must be the same function as `ours`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn expect_our_without_derivative<F, G: IsOurs<F>>(_ours: F, called: G) -> G {
    called
}

/// Its name is what rustc shows if a user's macro hides one of these.
pub mod the_macros_that_a_derivative_follows {
    pub use std::{dbg, matches, vec};
}
