//! The types that a derivative can be taken with respect to.

mod collections;
pub mod derived;
pub mod discrete;
pub mod dynamic;
pub mod layout;
mod opaque;
mod plain;
mod pointers;
mod ranges;
mod scalar;
mod sequences;
pub mod traverse;

pub use scalar::Scalar;

use crate::Tangent;
use crate::shadow::{Place, Slot};
use layout::Layout;
use traverse::Visitor;

/// A type that has derivatives.
///
/// | Type | Its tangent |
/// |---|---|
/// | `f32`, `f64` | itself |
/// | arrays, tuples, `Vec`, `VecDeque`, `Option`, `Result`, maps | the same shape over the elements' tangents |
/// | `[T]` | `Vec<T::Tangent>` |
/// | `&T`, `&mut T`, `Box<T>`, `Rc<T>`, `Arc<T>` | `T::Tangent` |
/// | `dyn Trait`, for a `#[differentiable]` trait | [`AnyTangent`](crate::AnyTangent) |
/// | integers, `bool`, `char`, strings, `()` | [`NoTangent`](crate::NoTangent) |
/// | a struct or enum that [derives](macro@crate::Differentiable) it | a type with the same fields |
///
/// # Implementing it by hand
///
/// A type that implements this trait by hand is *opaque*. Differentiated code can move, borrow, store and
/// clone it, but not touch its fields: derivatives enter and leave it only by `#[derivative]` rules, which
/// give its tangent a meaning. It must be aligned to 4 bytes, and be as large as a pointer unless its
/// tangent is one `f32`, or it panics when it is first given a derivative. It can be a field of a derived type. Its
/// `clone` is trusted to be a faithful copy. `move_along` is optional, but `move_by` and the checker need it.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// /// A rotation of the plane. Its tangent is a change of angle.
/// struct Rotation {
///     cos: f64,
///     sin: f64,
/// }
///
/// impl Differentiable for Rotation {
///     type Tangent = f64;
///
///     fn zero_tangent(&self) -> f64 {
///         0.0
///     }
///
///     fn move_along(&mut self, angle: &f64) {
///         (self.sin, self.cos) = (self.sin.atan2(self.cos) + angle).sin_cos();
///     }
/// }
///
/// fn height(rotation: &Rotation) -> f64 {
///     rotation.sin
/// }
///
/// #[derivative(of = height)]
/// fn height_vjp(rotation: &Rotation) -> (f64, impl Fn(f64) -> f64) {
///     let cos = rotation.cos;
///     (height(rotation), move |v| v * cos)
/// }
///
/// assert_eq!(gradient!(|r: &Rotation| 2.0 * height(r), &Rotation { cos: 0.6, sin: 0.8 }), 1.2);
/// ```
///
/// Reaching for a field is refused, and not taken for a constant:
///
/// ```compile_fail,E0277
/// # use autodiff_runtime::prelude::*;
/// # struct Rotation { cos: f64, sin: f64 }
/// # impl Differentiable for Rotation {
/// #     type Tangent = f64;
/// #     fn zero_tangent(&self) -> f64 { 0.0 }
/// # }
/// gradient!(|r: &Rotation| r.sin, &Rotation { cos: 0.6, sin: 0.8 });
/// ```
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Differentiable`",
    label = "this has no tangent",
    note = "add `#[derive(Differentiable)]` to the type; or, if it is a constant, mark the field or parameter \
            `#[no_derivative]`",
    note = "a trait object needs `#[differentiable]` on its trait, or `#[differentiable(dyn)]` if that has an \
            unmarked supertrait"
)]
pub trait Differentiable {
    /// The type of a derivative with respect to this one. It has derivatives too.
    type Tangent: Tangent + Differentiable;

    /// Where its floats are, if it can be in registers.
    #[doc(hidden)]
    const __LAYOUT: Layout = Layout::OTHER;

    /// The tangent of this value's shape that is zero throughout.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// assert_eq!(vec![Some(1.5), None].zero_tangent(), [Some(0.0), None]);
    /// ```
    fn zero_tangent(&self) -> Self::Tangent;

    /// Moves this value by a `step` that has its shape. Implement this, and call [`MoveBy::move_by`],
    /// which checks the shape first. The trait's own example has an implementation.
    ///
    /// The default is for a type that cannot move: it panics, unless `step` has no floats.
    fn move_along(&mut self, step: &Self::Tangent) {
        expect_no_step::<Self>(step, "its `Differentiable` impl has no `move_along`");
    }

    /// Shows `visitor` every float, with its place, in the order of [`Tangent::to_flat`].
    #[doc(hidden)]
    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        // The values of an opaque type's floats are unknown.
        opaque::visit(self, place, visitor, |count| vec![f64::NAN; count]);
    }

    /// Gives `copy`, a clone of this value, a deep copy of the shadow at `from`. `to` starts as a constant.
    ///
    /// Returns whether the copy has the same shape and floats. If not, its shadow is meaningless.
    #[doc(hidden)]
    #[must_use]
    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        opaque::follow_clone(self, from, copy, to)
    }

    /// `zero_tangent` for a slice, which floats do in one allocation of zeros.
    #[doc(hidden)]
    #[inline]
    fn __zero_tangents(elements: &[Self]) -> Vec<Self::Tangent>
    where
        Self: Sized,
    {
        elements.iter().map(Self::zero_tangent).collect()
    }

    /// `__visit` for a slice, which floats do in one run.
    #[doc(hidden)]
    #[inline]
    fn __visit_all(elements: &[Self], place: Place<[Self]>, visitor: &mut impl Visitor)
    where
        Self: Sized,
    {
        let place = place.materialise(elements);
        elements.iter().enumerate().for_each(|(i, element)| element.__visit(place.element(i), visitor));
    }

    /// `__follow_clone` for two slices of one length. It replaces whatever is at `to`.
    #[doc(hidden)]
    #[inline]
    #[must_use]
    fn __follow_clones(elements: &[Self], from: Place<[Self]>, copies: &[Self], to: Place<[Self]>) -> bool
    where
        Self: Sized,
    {
        elements.iter().zip(copies).enumerate().all(|(i, (element, copy))| {
            let slot = Slot::zero();
            let is_faithful = element.__follow_clone(from.element(i), copy, slot.place_mut());
            to.element(i).store(slot.get());
            is_faithful
        })
    }
}

/// Moves a value along a tangent: the update of gradient descent.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// let mut model = (vec![1.0, 2.0], "name");
/// model.move_by(&(vec![0.5, -0.5], NoTangent));
/// assert_eq!(model, (vec![1.5, 1.5], "name"));
/// ```
pub trait MoveBy: Differentiable {
    /// Adds `step` to the floats of this value, as in the trait's example.
    ///
    /// # Panics
    ///
    /// If `step` has another shape, or if there are floats that cannot be written: behind a `&`, or an
    /// `Rc` or `Arc` that is shared.
    #[track_caller]
    fn move_by(&mut self, step: &Self::Tangent);
}

impl<T: Differentiable + ?Sized> MoveBy for T {
    #[inline]
    fn move_by(&mut self, step: &T::Tangent) {
        T::zero_tangent(self).expect_shape_of(step, "step");
        self.move_along(step);
    }
}

/// Refuses to move a `T`, for this reason, unless there is nothing to move.
fn expect_no_step<T: Differentiable + ?Sized>(step: &T::Tangent, reason: &str) {
    assert!(step.__dimension() == 0, "`move_by` cannot move a `{}`: {reason}", std::any::type_name::<T>());
}
