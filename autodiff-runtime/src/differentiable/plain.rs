//! Floats, tuples, `Option` and `Result`.

use super::Differentiable;
use super::layout::Layout;
use super::traverse::Visitor;
use crate::shadow::Place;
use std::mem::offset_of;

macro_rules! floats {
    ($($float:ty: $visit:ident),*) => {$(
        impl Differentiable for $float {
            type Tangent = Self;
            const __LAYOUT: Layout = Layout::float::<Self>();
            #[inline]
            fn zero_tangent(&self) -> Self {
                0.0
            }
            #[inline]
            fn move_along(&mut self, step: &Self) {
                *self += step;
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                visitor.$visit(std::slice::from_ref(self), place.as_slice());
            }
            #[inline]
            fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                to.store(from.load());
                self.to_bits() == copy.to_bits()
            }
            #[inline]
            fn __zero_tangents(elements: &[Self]) -> Vec<Self> {
                vec![0.0; elements.len()]
            }
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __visit_all(elements: &[Self], place: Place<[Self]>, visitor: &mut impl Visitor) {
                visitor.$visit(elements, place.materialise(elements));
            }
            #[inline]
            fn __follow_clones(elements: &[Self], from: Place<[Self]>, copies: &[Self], to: Place<[Self]>) -> bool {
                to.copy_from(from, elements.len());
                // With no early exit the comparison vectorises.
                elements.iter().zip(copies).fold(0, |any, (a, b)| any | (a.to_bits() ^ b.to_bits())) == 0
            }
        }
    )*};
}
floats!(f32: visit_f32, f64: visit_f64);

macro_rules! tuples {
    (() $(($($name:ident $position:tt),*))*) => {$(
        impl<$($name: Differentiable),*> Differentiable for ($($name,)*) {
            type Tangent = ($($name::Tangent,)*);
            const __LAYOUT: Layout = Layout::EMPTY $(.and(offset_of!(Self, $position), $name::__LAYOUT))*;
            #[inline]
            fn zero_tangent(&self) -> Self::Tangent {
                ($(self.$position.zero_tangent(),)*)
            }
            fn move_along(&mut self, step: &Self::Tangent) {
                $(self.$position.move_along(&step.$position);)*
            }
            #[inline]
            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                $(self.$position.__visit(place.field(offset_of!(Self, $position)), visitor);)*
            }
            #[inline]
            fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                true $(&& {
                    let offset = offset_of!(Self, $position);
                    self.$position.__follow_clone(from.field(offset), &copy.$position, to.field(offset))
                })*
            }
        }
    )*};
}
crate::for_tuples!(tuples);

macro_rules! enums {
    ($($enum:ident { $($variant:ident($payload:ident)),* $(; $empty:ident)? })*) => {$(
        impl<$($payload: Differentiable),*> Differentiable for $enum<$($payload),*> {
            type Tangent = $enum<$($payload::Tangent),*>;
            fn zero_tangent(&self) -> Self::Tangent {
                match self {
                    $($variant(payload) => $variant(payload.zero_tangent()),)*
                    $($enum::$empty => $enum::$empty,)?
                }
            }
            fn move_along(&mut self, step: &Self::Tangent) {
                $(if let ($variant(payload), $variant(step)) = (&mut *self, step) {
                    payload.move_along(step);
                })*
            }
            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                $(if let $variant(payload) = self {
                    payload.__visit(place.field(0), visitor);
                })*
            }
            fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                match (self, copy) {
                    $(($variant(payload), $variant(copy)) => payload.__follow_clone(from.field(0), copy, to.field(0)),)*
                    $(($enum::$empty, $enum::$empty) => true,)?
                    _ => false,
                }
            }
        }
    )*};
}
enums! {
    Option { Some(T); None }
    Result { Ok(T), Err(E) }
}
