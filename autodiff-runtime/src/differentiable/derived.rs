//! What the derive does about a field that is not `Differentiable`: it reports that once, or in a marked module
//! takes the field for a constant.

use super::Differentiable;
use super::layout::Layout;
use super::traverse::Visitor;
use crate::shadow::Place;
use crate::{NoTangent, Tangent};

/// `T`. If the expression given for `CHECK` has an error, rustc reports no other about this type.
pub type Checked<T, const CHECK: bool> = <T as Check<CHECK>>::Same;

pub trait Check<const CHECK: bool> {
    type Same: ?Sized;
}

impl<T: ?Sized> Check<true> for T {
    type Same = T;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not its own tangent, as each field of a `#[tangent(Self)]` type must be",
    label = "its tangent is another type, or it has none",
    note = "give the field's type `#[tangent(Self)]` too, mark the field `#[no_derivative]`, or remove \
            `#[tangent(Self)]` from this type"
)]
pub trait OwnTangent {
    const IS_SO: bool = true;
}

#[diagnostic::do_not_recommend]
impl<T: Tangent + Differentiable<Tangent = T>> OwnTangent for T {}

/// Whether the type of a field is `Differentiable`.
pub struct HasTangent<const IS_SO: bool>;

/// [`Differentiable`] for a `T` that may not be.
pub trait Content<T: ?Sized> {
    type Tangent: Tangent + Differentiable;
    const __LAYOUT: Layout;
    fn zero_tangent(value: &T) -> Self::Tangent;
    fn move_along(value: &mut T, step: &Self::Tangent);
    fn __visit(value: &T, place: Place<T>, visitor: &mut impl Visitor);
    fn __follow_clone(value: &T, from: Place<T>, copy: &T, to: Place<T>) -> bool;
}

impl<T: ?Sized + Differentiable> Content<T> for HasTangent<true> {
    type Tangent = T::Tangent;
    const __LAYOUT: Layout = T::__LAYOUT;
    #[inline]
    fn zero_tangent(value: &T) -> T::Tangent {
        T::zero_tangent(value)
    }
    #[inline]
    fn move_along(value: &mut T, step: &T::Tangent) {
        T::move_along(value, step);
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __visit(value: &T, place: Place<T>, visitor: &mut impl Visitor) {
        T::__visit(value, place, visitor);
    }
    #[inline]
    fn __follow_clone(value: &T, from: Place<T>, copy: &T, to: Place<T>) -> bool {
        T::__follow_clone(value, from, copy, to)
    }
}

/// The field has a shadow all the same, so it may carry a closure's captures. Nothing may then leave it behind.
impl<T: ?Sized> Content<T> for HasTangent<false> {
    type Tangent = NoTangent;
    const __LAYOUT: Layout = Layout::OTHER;
    fn zero_tangent(_: &T) -> NoTangent {
        NoTangent
    }
    fn move_along(_: &mut T, _: &NoTangent) {}
    fn __visit(value: &T, place: Place<T>, _: &mut impl Visitor) {
        expect_constant(value, place);
    }
    fn __follow_clone(value: &T, from: Place<T>, _: &T, _: Place<T>) -> bool {
        expect_constant(value, from);
        true
    }
}

/// The content of a field that is spelled `fn(..)`. Its shadow only leads to the derivative of what it points to.
pub struct FunctionPointer;

impl<T: PartialEq> Content<T> for FunctionPointer {
    type Tangent = NoTangent;
    const __LAYOUT: Layout = Layout::OTHER;
    fn zero_tangent(_: &T) -> NoTangent {
        NoTangent
    }
    fn move_along(_: &mut T, _: &NoTangent) {}
    fn __visit(_: &T, _: Place<T>, _: &mut impl Visitor) {}
    fn __follow_clone(value: &T, from: Place<T>, copy: &T, to: Place<T>) -> bool {
        to.materialise(copy).store(from.load());
        from.is_constant(value) || value == copy
    }
}

fn expect_constant<T: ?Sized>(value: &T, place: Place<T>) {
    assert!(
        place.is_constant(value),
        "a field of type `{}` holds a varying value, but has no tangent. Give it a type that is `Differentiable`, or mark \
         it `#[no_derivative]`",
        std::any::type_name::<T>()
    );
}

/// The zero of a tangent's shape.
#[inline]
pub fn zeroed<T: Tangent>(tangent: &T) -> T {
    let mut zero = tangent.clone();
    zero.__update([], &mut |_, []| 0.0);
    zero
}
