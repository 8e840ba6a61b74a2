//! The tangent of a matrix or a view is an owned matrix of the same shape.

use super::origin_held;
use crate::differentiable::layout::Layout;
use crate::differentiable::traverse::Visitor;
use crate::interop::bulk::{follow_clone, visit};
use crate::shadow::Place;
use crate::shadow::place::Holding;
use crate::tangent::sequences::update_each;
use crate::tangent::shape::{Comparison, mismatch};
use crate::{Differentiable, Scalar, Tangent};
use nalgebra::allocator::Allocator;
use nalgebra::{
    DefaultAllocator, Dim, Matrix, MatrixView, MatrixViewMut, OMatrix, RawStorageMut, SMatrix, VecStorage,
};

fn add_each<'a, F: Scalar>(entries: impl Iterator<Item = &'a mut F>, steps: &[F]) {
    entries.zip(steps).for_each(|(entry, step)| entry.move_along(step));
}

macro_rules! owned {
    ($([$($generics:tt)*] $Matrix:ty, $layout:expr, where [$($bounds:tt)*] |$this:ident| $zero:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<F: Scalar, $($generics)*> Differentiable for $Matrix
        where
            $($bounds)*
        {
            type Tangent = Self;
            const __LAYOUT: Layout = $layout;
            #[inline]
            fn zero_tangent(&self) -> Self {
                let $this = self;
                $zero
            }
            fn move_along(&mut self, step: &Self) {
                add_each(self.as_mut_slice().iter_mut(), step.as_slice());
            }
            #[inline]
            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                visit(self, origin_held(self, place, Holding::Owned), visitor);
            }
            fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                self.shape() == copy.shape() && follow_clone(self, from, copy, to)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<F: Scalar, $($generics)*> Tangent for $Matrix
        where
            $($bounds)*
        {
            fn scale_by(&mut self, factor: f64) {
                self.as_mut_slice().iter_mut().for_each(|entry| entry.scale_by(factor));
            }
            #[inline]
            fn __compare(&self, other: &Self) -> Comparison {
                let shape = |matrix: &Self| format!("a {} x {} matrix", matrix.nrows(), matrix.ncols());
                if self.shape() == other.shape() { Ok(()) } else { mismatch(shape(self), shape(other)) }
            }
            fn __add_scaled(&mut self, factor: f64, other: &Self) {
                let pairs = self.as_mut_slice().iter_mut().zip(other.as_slice());
                pairs.for_each(|(entry, other)| entry.__add_scaled(factor, other));
            }
            fn __inner_product(&self, other: &Self) -> f64 {
                let pairs = self.as_slice().iter().zip(other.as_slice());
                pairs.fold(0.0, |sum, (entry, other)| sum + entry.__inner_product(other))
            }
            #[inline]
            fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
                update_each(self.as_mut_slice().iter_mut(), others.map(|other| other.as_slice().iter()), f);
            }
            #[inline]
            fn __dimension(&self) -> usize {
                self.len()
            }
            #[inline]
            fn __write(&self, flat: &mut &mut [f64]) {
                F::__write_all(self.as_slice(), flat);
            }
            #[inline]
            fn __read(&mut self, flat: &mut &[f64]) {
                F::__read_all(self.as_mut_slice(), flat);
            }
        }
    )*};
}
owned! {
    [const R: usize, const C: usize] SMatrix<F, R, C>, <[[F; R]; C]>::__LAYOUT, where [] |_matrix| Self::repeat(F::default());
    [R: Dim, C: Dim] Matrix<F, R, C, VecStorage<F, R, C>>, Layout::OTHER, where [VecStorage<F, R, C>: RawStorageMut<F, R, C>] |matrix| {
        let (rows, columns) = matrix.shape_generic();
        Self::from_data(VecStorage::new(rows, columns, F::__zero_tangents(matrix.as_slice())))
    };
}

macro_rules! views {
    ($($View:ident $holding:ident $(|$this:ident, $step:ident| $move_along:expr)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<F: Scalar, R: Dim, C: Dim, Down: Dim, Across: Dim> Differentiable for $View<'_, F, R, C, Down, Across>
        where
            DefaultAllocator: Allocator<R, C>,
            OMatrix<F, R, C>: Tangent + Differentiable,
        {
            type Tangent = OMatrix<F, R, C>;
            fn zero_tangent(&self) -> Self::Tangent {
                self.map(|_| F::default())
            }
            $(fn move_along(&mut self, $step: &Self::Tangent) {
                let $this = self;
                $move_along;
            })?
            fn __visit(&self, place: Place<Self>, visitor: &mut impl Visitor) {
                visit(self, origin_held(self, place, Holding::$holding), visitor);
            }
            fn __follow_clone(&self, from: Place<Self>, copy: &Self, to: Place<Self>) -> bool {
                to.store(from.load());
                (self.as_ptr(), self.shape(), self.strides()) == (copy.as_ptr(), copy.shape(), copy.strides())
            }
        }
    )*};
}
views! {
    MatrixView Shared;
    MatrixViewMut Exclusive |view, step| add_each(view.iter_mut(), step.as_slice());
}
