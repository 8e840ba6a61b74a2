//! The methods that fill or rearrange a matrix in place. Each shadow moves as its float did.

use super::Float;
use super::construct::by_rows;
use crate::interop::bulk::{Input, Operand, Step, borrowed, origin, origin_mut};
use crate::rules::parts::unit;
use crate::rules::slice::order::exchange;
use crate::shadow::{Dual, Shadow};
use autodiff_macros::rules;
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{Dim, DimMin, DimMinimum, Matrix, RawStorage, RawStorageMut, StorageMut, Vector};

type Position = (usize, usize);

/// Follows an assignment to the entry at each of these positions.
#[track_caller]
fn assigned<F: Float, R: Dim, C: Dim, S: RawStorage<F, R, C>>(
    matrix: &Dual<&mut Matrix<F, R, C, S>>,
    positions: impl Iterator<Item = Position>,
    shadow: impl Fn(Position) -> Shadow<F>,
) -> Dual<()> {
    let origin = origin_mut(matrix);
    for position in positions {
        origin.locate(&matrix.value[position]).store(shadow(position));
    }
    unit()
}

/// Follows an exchange of the entries at each of these pairs of positions.
fn exchanged<F: Float, R: Dim, C: Dim, S: RawStorage<F, R, C>>(
    matrix: &Dual<&mut Matrix<F, R, C, S>>,
    pairs: impl Iterator<Item = (Position, Position)>,
) -> Dual<()> {
    let origin = origin_mut(matrix);
    pairs.for_each(|(a, b)| exchange(origin.locate(&matrix.value[a]), origin.locate(&matrix.value[b])));
    unit()
}

/// The positions in a matrix of this shape that pass a test of their row and column.
fn positions(
    (rows, columns): Position,
    test: impl Fn(usize, usize) -> bool,
) -> impl Iterator<Item = Position> {
    (0..columns).flat_map(move |j| (0..rows).map(move |i| (i, j))).filter(move |&(i, j)| test(i, j))
}

fn diagonal((rows, columns): Position) -> impl Iterator<Item = Position> {
    (0..rows.min(columns)).map(|i| (i, i))
}

#[rules]
impl<F: Float, R: Dim, C: Dim, S: RawStorageMut<F, R, C>> OverwriteRules<F, R, C, S> for Matrix<F, R, C, S> {
    fn fill_with_identity(this: Dual<&mut Self>) -> Dual<()> {
        this.value.fill_with_identity();
        Step::new().finish_in(this)
    }

    fn fill_diagonal(this: Dual<&mut Self>, entry: Dual<F>) -> Dual<()> {
        this.value.fill_diagonal(entry.value);
        assigned(&this, diagonal(this.value.shape()), |_| entry.shadow)
    }

    fn fill_row(this: Dual<&mut Self>, row: Dual<usize>, entry: Dual<F>) -> Dual<()> {
        this.value.fill_row(row.value, entry.value);
        assigned(&this, (0..this.value.ncols()).map(|j| (row.value, j)), |_| entry.shadow)
    }

    fn fill_column(this: Dual<&mut Self>, column: Dual<usize>, entry: Dual<F>) -> Dual<()> {
        this.value.fill_column(column.value, entry.value);
        assigned(&this, (0..this.value.nrows()).map(|i| (i, column.value)), |_| entry.shadow)
    }

    fn fill_lower_triangle(this: Dual<&mut Self>, entry: Dual<F>, shift: Dual<usize>) -> Dual<()> {
        this.value.fill_lower_triangle(entry.value, shift.value);
        assigned(&this, positions(this.value.shape(), |i, j| i >= j + shift.value), |_| entry.shadow)
    }

    fn fill_upper_triangle(this: Dual<&mut Self>, entry: Dual<F>, shift: Dual<usize>) -> Dual<()> {
        this.value.fill_upper_triangle(entry.value, shift.value);
        assigned(&this, positions(this.value.shape(), |i, j| j >= i + shift.value), |_| entry.shadow)
    }

    fn set_diagonal<R2: Dim, S2: RawStorage<F, R2>>(
        this: Dual<&mut Self>,
        entries: Dual<&Vector<F, R2, S2>>,
    ) -> Dual<()>
    where
        R: DimMin<C>,
        ShapeConstraint: DimEq<DimMinimum<R, C>, R2>,
    {
        this.value.set_diagonal(entries.value);
        assigned(&this, diagonal(this.value.shape()), |(i, _)| {
            origin(&entries).locate(&entries.value[i]).load()
        })
    }

    fn swap(this: Dual<&mut Self>, a: Dual<Position>, b: Dual<Position>) -> Dual<()> {
        this.value.swap(a.value, b.value);
        exchanged(&this, std::iter::once((a.value, b.value)))
    }

    fn swap_rows(this: Dual<&mut Self>, a: Dual<usize>, b: Dual<usize>) -> Dual<()> {
        this.value.swap_rows(a.value, b.value);
        exchanged(&this, (0..this.value.ncols()).map(|j| ((a.value, j), (b.value, j))))
    }

    fn swap_columns(this: Dual<&mut Self>, a: Dual<usize>, b: Dual<usize>) -> Dual<()> {
        this.value.swap_columns(a.value, b.value);
        exchanged(&this, (0..this.value.nrows()).map(|i| ((i, a.value), (i, b.value))))
    }

    fn tr_copy_from<R2: Dim, C2: Dim, S2: RawStorage<F, R2, C2>>(
        this: Dual<&mut Self>,
        source: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<()>
    where
        ShapeConstraint: DimEq<R, C2> + SameNumberOfColumns<C, R2>,
    {
        this.value.tr_copy_from(source.value);
        Step::new().gather(Input::of(&source), || by_rows(this.value.shape())).finish_in(this)
    }

    fn neg_mut(this: Dual<&mut Self>) -> Dual<()>
    where
        S: StorageMut<F, R, C>,
    {
        this.value.neg_mut();
        let before = Operand::without_floats(&borrowed(&this));
        Step::combination([before], [-1.0], &*this.value).finish_in(this)
    }
}

#[rules]
impl<F: Float, D: Dim, S: RawStorageMut<F, D, D>> MirrorRules for Matrix<F, D, D, S> {
    fn transpose_mut(this: Dual<&mut Self>) -> Dual<()> {
        this.value.transpose_mut();
        exchanged(&this, positions(this.value.shape(), |i, j| i > j).map(|(i, j)| ((i, j), (j, i))))
    }

    fn fill_lower_triangle_with_upper_triangle(this: Dual<&mut Self>) -> Dual<()> {
        this.value.fill_lower_triangle_with_upper_triangle();
        let mirrored = |(i, j)| origin_mut(&this).locate(&this.value[(j, i)]).load();
        assigned(&this, positions(this.value.shape(), |i, j| i > j), mirrored)
    }

    fn fill_upper_triangle_with_lower_triangle(this: Dual<&mut Self>) -> Dual<()> {
        this.value.fill_upper_triangle_with_lower_triangle();
        let mirrored = |(i, j)| origin_mut(&this).locate(&this.value[(j, i)]).load();
        assigned(&this, positions(this.value.shape(), |i, j| i < j), mirrored)
    }
}

#[rules]
impl<F: Float, R: Dim, C: Dim, S: RawStorage<F, R, C>> TransposeToRules<F, R, C> for Matrix<F, R, C, S> {
    fn transpose_to<R2: Dim, C2: Dim, S2: RawStorageMut<F, R2, C2>>(
        this: Dual<&Self>,
        out: Dual<&mut Matrix<F, R2, C2, S2>>,
    ) -> Dual<()>
    where
        ShapeConstraint: SameNumberOfRows<R, C2> + SameNumberOfColumns<C, R2>,
    {
        this.value.transpose_to(out.value);
        Step::new().gather(Input::of(&this), || by_rows(out.value.shape())).finish_in(out)
    }
}

pub mod methods {
    pub use super::{MirrorRules as _, OverwriteRules as _, TransposeToRules as _};
}
