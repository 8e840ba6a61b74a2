//! Copies of a matrix that have other rows, columns or precision, and views of slices.

use super::Float;
use crate::interop::bulk::{Input, Step, origin};
use crate::shadow::Dual;
use autodiff_macros::rules;
use nalgebra::allocator::{Allocator, Reallocator};
use nalgebra::{
    DMatrixView, DVectorView, DefaultAllocator, Dim, DimAdd, DimDiff, DimSub, DimSum, Dyn, Matrix, OMatrix,
    ReshapableStorage, Storage, U1,
};

/// `value`, whose entries come from a matrix of `height` rows. `source` gives the row and column that each is from.
fn rearranged<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    (input, height): (Input, usize),
    filler: Option<Dual<F>>,
    value: Matrix<F, R, C, S>,
    source: impl Fn(usize, usize) -> Option<(usize, usize)>,
) -> Dual<Matrix<F, R, C, S>> {
    let sources = || (0..value.len()).map(|to| (to, source(to % value.nrows(), to / value.nrows())));
    let kept = || sources().filter_map(|(to, from)| from.map(|(row, column)| (to, column * height + row)));
    let filled = || sources().filter(|(_, from)| from.is_none()).map(|(to, _)| (to, 0));
    let filler = filler.as_ref().map(Input::of).unwrap_or_default();
    Step::new().moves(input, kept).moves(filler, filled).finish(value)
}

/// Where the `index`th row or column was, before one was inserted `at` an index.
fn before_insertion(index: usize, at: usize) -> Option<usize> {
    (index != at).then(|| index - usize::from(index > at))
}

#[rules(Sized)]
impl<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>> EditRules<F, R, C, S> for Matrix<F, R, C, S> {
    fn insert_row(this: Dual<Self>, at: Dual<usize>, filler: Dual<F>) -> Dual<OMatrix<F, DimSum<R, U1>, C>>
    where
        R: DimAdd<U1>,
        DefaultAllocator: Reallocator<F, R, C, DimSum<R, U1>, C>,
    {
        let before = (Input::of(&this), this.value.nrows());
        let value = this.value.insert_row(at.value, filler.value);
        rearranged(before, Some(filler), value, |row, column| {
            Some((before_insertion(row, at.value)?, column))
        })
    }

    fn insert_column(this: Dual<Self>, at: Dual<usize>, filler: Dual<F>) -> Dual<OMatrix<F, R, DimSum<C, U1>>>
    where
        C: DimAdd<U1>,
        DefaultAllocator: Reallocator<F, R, C, R, DimSum<C, U1>>,
    {
        let before = (Input::of(&this), this.value.nrows());
        let value = this.value.insert_column(at.value, filler.value);
        rearranged(before, Some(filler), value, |row, column| {
            Some((row, before_insertion(column, at.value)?))
        })
    }

    fn remove_row(this: Dual<Self>, at: Dual<usize>) -> Dual<OMatrix<F, DimDiff<R, U1>, C>>
    where
        R: DimSub<U1>,
        DefaultAllocator: Reallocator<F, R, C, DimDiff<R, U1>, C>,
    {
        let before = (Input::of(&this), this.value.nrows());
        rearranged(before, None, this.value.remove_row(at.value), |row, column| {
            Some((row + usize::from(row >= at.value), column))
        })
    }

    fn remove_column(this: Dual<Self>, at: Dual<usize>) -> Dual<OMatrix<F, R, DimDiff<C, U1>>>
    where
        C: DimSub<U1>,
        DefaultAllocator: Reallocator<F, R, C, R, DimDiff<C, U1>>,
    {
        let before = (Input::of(&this), this.value.nrows());
        let value = this.value.remove_column(at.value);
        rearranged(before, None, value, |row, column| Some((row, column + usize::from(column >= at.value))))
    }

    fn select_rows<'a, I: IntoIterator<Item = &'a usize>>(
        this: Dual<&Self>,
        rows: Dual<I>,
    ) -> Dual<OMatrix<F, Dyn, C>>
    where
        DefaultAllocator: Allocator<Dyn, C>,
    {
        let (before, rows) =
            ((Input::of(&this), this.value.nrows()), Vec::from_iter(rows.value.into_iter().copied()));
        rearranged(before, None, this.value.select_rows(&rows), |row, column| Some((rows[row], column)))
    }

    fn select_columns<'a, I: IntoIterator<Item = &'a usize>>(
        this: Dual<&Self>,
        columns: Dual<I>,
    ) -> Dual<OMatrix<F, R, Dyn>>
    where
        DefaultAllocator: Allocator<R, Dyn>,
    {
        let (before, columns) =
            ((Input::of(&this), this.value.nrows()), Vec::from_iter(columns.value.into_iter().copied()));
        rearranged(before, None, this.value.select_columns(&columns), |row, column| {
            Some((row, columns[column]))
        })
    }

    /// It is for owned matrices, since a view would have to keep the shadows that it points to.
    fn reshape_generic<R2: Dim, C2: Dim>(
        this: Dual<Self>,
        rows: Dual<R2>,
        columns: Dual<C2>,
    ) -> Dual<Matrix<F, R2, C2, S::Output>>
    where
        S: ReshapableStorage<F, R, C, R2, C2>,
        DefaultAllocator: Allocator<R, C, Buffer<F> = S>,
    {
        Input::of(&this).copied(this.value.reshape_generic(rows.value, columns.value))
    }

    fn cast<To: Float>(this: Dual<Self>) -> Dual<OMatrix<To, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        Input::of(&this).copied(this.value.map(|entry| To::narrow(entry.widen())))
    }
}

#[rules(Sized)]
impl<'a, F: Float> VectorOfSliceRules<'a, F> for DVectorView<'a, F> {
    fn from_slice(entries: Dual<&'a [F]>, rows: Dual<usize>) -> Dual<Self> {
        origin(&entries).lend(Self::from_slice(entries.value, rows.value))
    }
}

#[rules(Sized)]
impl<'a, F: Float> MatrixOfSliceRules<'a, F> for DMatrixView<'a, F> {
    fn from_slice(entries: Dual<&'a [F]>, rows: Dual<usize>, columns: Dual<usize>) -> Dual<Self> {
        origin(&entries).lend(Self::from_slice(entries.value, rows.value, columns.value))
    }
}

pub mod methods {
    pub use super::{EditRules as _, MatrixOfSliceRules as _, VectorOfSliceRules as _};
}
