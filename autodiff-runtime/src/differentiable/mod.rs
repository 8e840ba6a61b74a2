//! The types that a derivative can be taken with respect to.

pub mod traverse;

use crate::Tangent;
use crate::shadow::Place;
use traverse::Visitor;

/// A type that has derivatives.
pub trait Differentiable {
    /// The type of a derivative with respect to this one.
    type Tangent: Tangent;

    /// The tangent of this value's shape that is zero throughout.
    fn zero_tangent(&self) -> Self::Tangent;

    /// Shows `visitor` every float, with its place, in the order of [`Tangent::to_flat`].
    #[doc(hidden)]
    fn visit(&self, place: Place<Self>, visitor: &mut dyn Visitor);
}

impl Differentiable for f64 {
    type Tangent = Self;
    fn zero_tangent(&self) -> Self {
        0.0
    }
    fn visit(&self, place: Place<Self>, visitor: &mut dyn Visitor) {
        visitor.visit_f64(std::slice::from_ref(self), place.as_slice());
    }
}

impl Differentiable for f32 {
    type Tangent = Self;
    fn zero_tangent(&self) -> Self {
        0.0
    }
    fn visit(&self, place: Place<Self>, visitor: &mut dyn Visitor) {
        visitor.visit_f32(std::slice::from_ref(self), place.as_slice());
    }
}
