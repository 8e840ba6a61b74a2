//! Tangents: the values that derivatives are.

use std::fmt::Debug;

/// A derivative with respect to some value, in that value's shape.
pub trait Tangent: Clone + Debug + PartialEq + Send + 'static {
    fn to_flat(&self) -> Vec<f64>;
    fn copy_from_flat(&mut self, flat: &[f64]);
    /// Panics, naming both shapes, unless `other` has this shape. `role` says what `other` is.
    #[doc(hidden)]
    #[track_caller]
    fn expect_shape_of(&self, other: &Self, role: &str);
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Tangent for $float {
            fn to_flat(&self) -> Vec<f64> {
                vec![(*self).into()]
            }
            fn copy_from_flat(&mut self, flat: &[f64]) {
                *self = flat[0] as Self;
            }
            fn expect_shape_of(&self, _: &Self, _: &str) {}
        }
    )*};
}
floats!(f32 f64);
