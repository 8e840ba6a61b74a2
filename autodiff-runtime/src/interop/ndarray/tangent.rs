//! The tangent of an array or a view is an owned array of its elements' tangents.

use crate::differentiable::traverse::Visitor;
use crate::interop::bulk::{Entries, follow_clone, visit};
use crate::shadow::Place;
use crate::tangent::sequences::update_each;
use crate::tangent::shape::{Comparison, mismatch, within};
use crate::{Differentiable, Tangent};
use ndarray::{ArcArray, Array, ArrayRef, ArrayView, ArrayViewMut, Dimension};

impl<A: Differentiable, D: Dimension + 'static> Differentiable for ArrayRef<A, D> {
    type Tangent = Array<A::Tangent, D>;

    fn zero_tangent(&self) -> Self::Tangent {
        let zeros =
            self.as_slice().map_or_else(|| self.iter().map(A::zero_tangent).collect(), A::__zero_tangents);
        Array::from_shape_vec(self.raw_dim(), zeros).expect("there is one for each element")
    }

    fn move_along(&mut self, step: &Self::Tangent) {
        self.zip_mut_with(step, A::move_along);
    }

    fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
        visit(self, self.origin(place), visitor);
    }

    fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
        self.shape() == copy.shape() && follow_clone(self, from, copy, to)
    }
}

/// The clone of a view has the same elements, and so the same shadow.
fn follow_view<T>(is_same: bool, from: Place<T>, to: Place<T>) -> bool {
    to.store(from.load());
    is_same
}

macro_rules! arrays {
    ($($Array:ty $(where $Bound:ident)?, |$this:ident, $step:ident| $move_along:expr, |$from:ident, $copy:ident, $to:ident| $follow:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Differentiable $(+ $Bound)?, D: Dimension + 'static> Differentiable for $Array {
            type Tangent = Array<A::Tangent, D>;

            fn zero_tangent(&self) -> Self::Tangent {
                ArrayRef::zero_tangent(self)
            }

            fn move_along(&mut self, $step: &Self::Tangent) {
                let $this = self;
                $move_along;
            }

            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                visit(self, self.origin(place), visitor);
            }

            fn __follow_clone(&self, $from: Place<Self>, $copy: &Self, $to: Place<Self>) -> bool {
                let $this = self;
                $this.shape() == $copy.shape() && $follow
            }
        }
    )*};
}
arrays! {
    Array<A, D>, |array, step| ArrayRef::move_along(array, step), |from, copy, to| follow_clone(array, from, copy, to);
    ArcArray<A, D> where Clone, |array, step| ArrayRef::move_along(array, step), |from, copy, to| follow_clone(array, from, copy, to);
    ArrayViewMut<'_, A, D>, |view, step| ArrayRef::move_along(view, step), |from, copy, to| follow_view(view.as_ptr() == copy.as_ptr(), from, to);
    ArrayView<'_, A, D>, |view, step| <&ArrayRef<A, D>>::move_along(&mut &**view, step), |from, copy, to| follow_view(view.as_ptr() == copy.as_ptr(), from, to);
}

#[diagnostic::do_not_recommend]
impl<T: Tangent, D: Dimension + 'static> Tangent for Array<T, D> {
    fn scale_by(&mut self, factor: f64) {
        self.map_inplace(|element| element.scale_by(factor));
    }

    fn __compare(&self, other: &Self) -> Comparison {
        if self.shape() != other.shape() {
            return mismatch(format!("shape {:?}", self.shape()), format!("shape {:?}", other.shape()));
        }
        let mut pairs = self.iter().zip(other).enumerate();
        pairs.try_for_each(|(i, (element, other))| within(format_args!("[{i}]"), element.__compare(other)))
    }

    fn __add_scaled(&mut self, factor: f64, other: &Self) {
        self.zip_mut_with(other, |element, other| element.__add_scaled(factor, other));
    }

    fn __inner_product(&self, other: &Self) -> f64 {
        self.iter().zip(other).fold(0.0, |sum, (element, other)| sum + element.__inner_product(other))
    }

    fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
        update_each(self.iter_mut(), others.map(|other| other.iter()), f);
    }

    fn __dimension(&self) -> usize {
        self.fold(0, |sum, element| sum + element.__dimension())
    }

    fn __write(&self, flat: &mut &mut [f64]) {
        self.runs(&mut |run| T::__write_all(run, flat));
    }

    fn __read(&mut self, flat: &mut &[f64]) {
        match self.as_slice_mut() {
            Some(all) => T::__read_all(all, flat),
            None => self.iter_mut().for_each(|element| element.__read(flat)),
        }
    }
}
