//! Tangents as sequences of floats. A bare float takes a path that does not allocate.

use crate::Tangent;
use crate::real::scale;
use crate::shadow::tag::downcast;
use std::any::Any;

#[cfg_attr(not(debug_assertions), inline(always))]
fn scalar<T>(tangent: &T) -> Option<f64> {
    downcast::<T, f64>(tangent).or_else(|| downcast::<T, f32>(tangent).map(f64::from))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn for_each<T: Tangent>(tangent: &T, mut visit: impl FnMut(f64)) {
    match scalar(tangent) {
        Some(float) => visit(float),
        None => tangent.to_flat().into_iter().for_each(visit),
    }
}

/// Replaces each float, in flat order.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fill<T: Tangent>(tangent: &mut T, mut next: impl FnMut() -> f64) {
    let any: &mut dyn Any = tangent;
    if let Some(float) = any.downcast_mut::<f64>() {
        *float = next();
    } else if let Some(float) = any.downcast_mut::<f32>() {
        *float = next() as f32;
    } else {
        let mut flat = vec![0.0; tangent.__dimension()];
        flat.fill_with(next);
        tangent.copy_from_flat(&flat);
    }
}

/// The inner product, in which a zero wins over an infinity or a NaN.
#[cfg_attr(not(debug_assertions), inline(always))]
fn dot<T: Tangent>(left: &T, right: &T) -> f64 {
    match scalar(left).zip(scalar(right)) {
        Some((left, right)) => scale(left, right),
        None => std::iter::zip(left.to_flat(), right.to_flat()).map(|(left, right)| scale(left, right)).sum(),
    }
}

/// A tuple with a tangent for each input, or each output, of a rule.
pub trait Tangents: Clone + 'static {
    fn fill(&mut self, next: impl FnMut() -> f64);
    fn to_flat(&self) -> Vec<f64>;
    fn dot(&self, other: &Self) -> f64;
    fn is_zero(&self) -> bool;
    fn expect_shape_of(&self, other: &Self, role: &str);
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        #[allow(unused_variables, unused_mut, reason = "the empty tuple")]
        impl<$($name: Tangent),*> Tangents for ($($name,)*) {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn fill(&mut self, mut next: impl FnMut() -> f64) {
                $(fill(&mut self.$position, &mut next);)*
            }
            fn to_flat(&self) -> Vec<f64> {
                let mut flat = Vec::new();
                $(flat.extend(self.$position.to_flat());)*
                flat
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn dot(&self, other: &Self) -> f64 {
                0.0 $(+ dot(&self.$position, &other.$position))*
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn is_zero(&self) -> bool {
                let mut is_zero = true;
                $(for_each(&self.$position, |float| is_zero &= float == 0.0);)*
                is_zero
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn expect_shape_of(&self, other: &Self, role: &str) {
                $(Tangent::expect_shape_of(&self.$position, &other.$position, role);)*
            }
        }
    )*};
}
crate::for_tuples!(tuples);
