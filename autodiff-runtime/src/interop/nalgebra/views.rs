//! Shapes, views, iterators, and the methods that give each entry to a closure.

use super::Float;
use crate::interop::bulk::{Entries, Made, origin, origin_mut, queries, sources};
use crate::rules::iterator::IntoSource;
use crate::rules::parts::{again, apply, apply_both, unit};
use crate::shadow::closure::Callback;
use crate::shadow::project::referent;
use crate::shadow::strided::{Origin, Part};
use crate::shadow::{Dual, Shadow, Slot};
use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::iter::{ColumnIter, ColumnIterMut, MatrixIter, MatrixIterMut, RowIter, RowIterMut};
use nalgebra::{
    Const, DefaultAllocator, Dim, DimRange, Dyn, IsContiguous, Matrix, MatrixView, MatrixViewMut, OMatrix,
    OVector, RawStorage, RawStorageMut, U1,
};

queries! {
    impl[T, R: Dim, C: Dim, S: RawStorage<T, R, C>] ShapeRules, for Matrix<T, R, C, S> {
        len() -> usize;
        is_empty() -> bool;
        nrows() -> usize;
        ncols() -> usize;
        shape() -> (usize, usize);
        is_square() -> bool;
    }
}

macro_rules! views {
    ($($View:ident)*) => {$(
        impl<T, R: Dim, C: Dim, Down: Dim, Across: Dim> Part for $View<'_, T, R, C, Down, Across> {
            type Element = T;
            #[inline]
            fn first_element(&self) -> *const T {
                self.data.ptr()
            }
        }
    )*};
}
views!(MatrixView MatrixViewMut);

/// Each line is a method that makes a view, its form for a `&mut`, and the view's dimensions.
macro_rules! parts {
    ($($name:ident $name_mut:ident[$($own:tt)*]($($argument:ident: $Argument:ty),*) -> $Rows:ty, $Columns:ty;)*) => {
        #[rules]
        impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> ViewRules<T, R, C, S> for Matrix<T, R, C, S> {$(
            fn $name<'a, $($own)*>(
                this: Dual<&'a Self>,
                $($argument: Dual<$Argument>),*
            ) -> Dual<MatrixView<'a, T, $Rows, $Columns, S::RStride, S::CStride>> {
                origin(&this).lend(this.value.$name($($argument.value),*))
            }

            fn $name_mut<'a, $($own)*>(
                this: Dual<&'a mut Self>,
                $($argument: Dual<$Argument>),*
            ) -> Dual<MatrixViewMut<'a, T, $Rows, $Columns, S::RStride, S::CStride>>
            where
                S: RawStorageMut<T, R, C>,
            {
                origin_mut(&this).lend(this.value.$name_mut($($argument.value),*))
            }
        )*}
    };
}
parts! {
    row row_mut[](index: usize) -> U1, C;
    column column_mut[](index: usize) -> R, U1;
    rows rows_mut[](first: usize, count: usize) -> Dyn, C;
    columns columns_mut[](first: usize, count: usize) -> R, Dyn;
    fixed_rows fixed_rows_mut[const N: usize](first: usize) -> Const<N>, C;
    fixed_columns fixed_columns_mut[const N: usize](first: usize) -> R, Const<N>;
    view view_mut[](start: (usize, usize), shape: (usize, usize)) -> Dyn, Dyn;
    fixed_view fixed_view_mut[const M: usize, const N: usize](row: usize, column: usize) -> Const<M>, Const<N>;
    rows_range rows_range_mut[Rows: DimRange<R>](rows: Rows) -> Rows::Size, C;
    columns_range columns_range_mut[Columns: DimRange<C>](columns: Columns) -> R, Columns::Size;
    view_range view_range_mut[Rows: DimRange<R>, Columns: DimRange<C>](rows: Rows, columns: Columns) -> Rows::Size, Columns::Size;
}

macro_rules! iterators {
    ($($name:ident $Iterator:ident, $name_mut:ident $IteratorMut:ident;)*) => {
        #[rules]
        impl<T: nalgebra::Scalar, R: Dim, C: Dim, S: RawStorage<T, R, C>> IteratorRules<T, R, C, S> for Matrix<T, R, C, S> {$(
            fn $name(this: Dual<&Self>) -> Dual<$Iterator<'_, T, R, C, S>> {
                origin(&this).iterate(this.value.$name())
            }

            fn $name_mut(this: Dual<&mut Self>) -> Dual<$IteratorMut<'_, T, R, C, S>>
            where
                S: RawStorageMut<T, R, C>,
            {
                origin_mut(&this).iterate(this.value.$name_mut())
            }
        )*}

        sources! {$(
            ['a, T: nalgebra::Scalar, R: Dim, C: Dim, S: RawStorage<T, R, C> + 'a] $Iterator<'a, T, R, C, S>;
            ['a, T: nalgebra::Scalar, R: Dim, C: Dim, S: RawStorageMut<T, R, C> + 'a] $IteratorMut<'a, T, R, C, S>;
        )*}
    };
}
iterators! {
    iter MatrixIter, iter_mut MatrixIterMut;
    row_iter RowIter, row_iter_mut RowIterMut;
    column_iter ColumnIter, column_iter_mut ColumnIterMut;
}

impl<T: nalgebra::Scalar, R: Dim, C: Dim, S: RawStorage<T, R, C>> IntoSource for &Matrix<T, R, C, S> {
    type Cursor = Origin<T>;
    #[inline]
    fn cursor(&self, shadow: Shadow<Self>) -> Origin<T> {
        Entries::origin(self, Slot::new(shadow).place())
    }
}

impl<T: nalgebra::Scalar, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> IntoSource for &mut Matrix<T, R, C, S> {
    type Cursor = Origin<T>;
    #[inline]
    fn cursor(&self, shadow: Shadow<Self>) -> Origin<T> {
        Matrix::origin(self, referent(Slot::new(shadow).place_mut()))
    }
}

/// Pairs the entries that nalgebra hands to a closure, by columns, with their shadows.
#[inline]
fn in_turn<'a, T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Dual<&'a Matrix<T, R, C, S>>,
) -> impl FnMut(T) -> Dual<T> + use<'a, T, R, C, S> {
    let (origin, mut entries) = (origin(matrix), matrix.value.iter());
    move |value| Dual { value, shadow: origin.locate(entries.next().expect("each entry comes once")).load() }
}

#[rules]
impl<F: Float, R: Dim, C: Dim, S: RawStorage<F, R, C>> EntryRules<F, R, C, S> for Matrix<F, R, C, S> {
    fn as_slice(this: Dual<&Self>) -> Dual<&[F]>
    where
        S: IsContiguous,
    {
        origin(&this).lend_slice(this.value.as_slice())
    }

    fn as_mut_slice(this: Dual<&mut Self>) -> Dual<&mut [F]>
    where
        S: RawStorageMut<F, R, C> + IsContiguous,
    {
        origin_mut(&this).lend_slice(this.value.as_mut_slice())
    }

    fn map<U: nalgebra::Scalar, Function: FnMut(F) -> U>(
        this: Dual<&Self>,
        mut function: Dual<Function>,
    ) -> Dual<OMatrix<U, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (mut entry, mut results) = (in_turn(&this), Made::new());
        let value = this.value.map(|x| results.keep(apply(again(&mut function), entry(x))));
        results.finish(value)
    }

    fn map_with_location<U: nalgebra::Scalar, Function: FnMut(usize, usize, F) -> U>(
        this: Dual<&Self>,
        function: Dual<Function>,
    ) -> Dual<OMatrix<U, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (mut entry, mut function, mut results) = (in_turn(&this), Callback::from(function), Made::new());
        let value = this.value.map_with_location(|row, column, x| {
            let arguments = (Dual::constant(row), Dual::constant(column), entry(x));
            results.keep(function.call::<(usize, usize, F), U>(arguments))
        });
        results.finish(value)
    }

    fn zip_map<
        T: nalgebra::Scalar,
        U: nalgebra::Scalar,
        Other: RawStorage<T, R, C>,
        Function: FnMut(F, T) -> U,
    >(
        this: Dual<&Self>,
        other: Dual<&Matrix<T, R, C, Other>>,
        mut function: Dual<Function>,
    ) -> Dual<OMatrix<U, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (mut left, mut right, mut results) = (in_turn(&this), in_turn(&other), Made::new());
        let value = this
            .value
            .zip_map(other.value, |x, y| results.keep(apply_both(again(&mut function), left(x), right(y))));
        results.finish(value)
    }

    fn fold<B, Function: FnMut(B, F) -> B>(
        this: Dual<&Self>,
        start: Dual<B>,
        mut function: Dual<Function>,
    ) -> Dual<B> {
        let mut entry = in_turn(&this);
        this.value.fold(start, |so_far, x| apply_both(again(&mut function), so_far, entry(x)))
    }

    fn apply<Function: FnMut(&mut F)>(this: Dual<&mut Self>, mut function: Dual<Function>) -> Dual<()>
    where
        S: RawStorageMut<F, R, C>,
    {
        let origin = origin_mut(&this);
        this.value.apply(|entry| apply(again(&mut function), origin.lend(entry)).value);
        unit()
    }

    fn zip_apply<T: nalgebra::Scalar, R2: Dim, C2: Dim, S2: RawStorage<T, R2, C2>>(
        this: Dual<&mut Self>,
        other: Dual<&Matrix<T, R2, C2, S2>>,
        mut function: Dual<impl FnMut(&mut F, T)>,
    ) -> Dual<()>
    where
        S: RawStorageMut<F, R, C>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let (origin, mut right) = (origin_mut(&this), in_turn(&other));
        this.value
            .zip_apply(other.value, |x, y| apply_both(again(&mut function), origin.lend(x), right(y)).value);
        unit()
    }
}

#[rules]
impl<F: Float, D: Dim, S: RawStorage<F, D, D>> DiagonalEntryRules<F, D> for Matrix<F, D, D, S> {
    fn map_diagonal<U: nalgebra::Scalar>(
        this: Dual<&Self>,
        mut function: Dual<impl FnMut(F) -> U>,
    ) -> Dual<OVector<U, D>>
    where
        DefaultAllocator: Allocator<D>,
    {
        let (origin, mut results) = (origin(&this), Made::new());
        let mut entries = (0..).map(|i| origin.lend(&this.value[(i, i)]).copied());
        let value = this.value.map_diagonal(|_| {
            results.keep(apply(again(&mut function), entries.next().expect("it has no end")))
        });
        results.finish(value)
    }
}

pub mod methods {
    pub use super::{
        DiagonalEntryRules as _, EntryRules as _, IteratorRules as _, ShapeRules as _, ViewRules as _,
    };
}
