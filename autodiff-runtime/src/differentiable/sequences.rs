//! Slices, arrays and `Vec`.

use super::Differentiable;
use super::layout::Layout;
use super::pointers::follow_owned;
use super::traverse::Visitor;
use crate::shadow::Place;

impl<T: Differentiable> Differentiable for [T] {
    type Tangent = Vec<T::Tangent>;
    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        T::__zero_tangents(self)
    }
    fn move_along(&mut self, step: &Self::Tangent) {
        move_each(self, step);
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        T::__visit_all(self, place, visitor);
    }
    #[inline]
    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        self.len() == copy.len() && T::__follow_clones(self, from, copy, to.materialise(copy))
    }
}

impl<T: Differentiable, const N: usize> Differentiable for [T; N] {
    type Tangent = [T::Tangent; N];
    const __LAYOUT: Layout = T::__LAYOUT.repeated(N, size_of::<T>());
    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        self.each_ref().map(T::zero_tangent)
    }
    fn move_along(&mut self, step: &Self::Tangent) {
        move_each(self, step);
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        T::__visit_all(self, place.unsize(), visitor);
    }
    #[inline]
    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        T::__follow_clones(self, from.unsize(), copy, to.unsize())
    }
}

impl<T: Differentiable> Differentiable for Vec<T> {
    type Tangent = Vec<T::Tangent>;
    #[inline]
    fn zero_tangent(&self) -> Self::Tangent {
        T::__zero_tangents(self)
    }
    fn move_along(&mut self, step: &Self::Tangent) {
        move_each(self, step);
    }
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        T::__visit_all(self, place.buffer(), visitor);
    }
    #[inline]
    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        follow_owned(self.as_slice(), from.buffer(), copy, to.buffer())
    }
}

fn move_each<T: Differentiable>(elements: &mut [T], steps: &[T::Tangent]) {
    elements.iter_mut().zip(steps).for_each(|(element, step)| element.move_along(step));
}
