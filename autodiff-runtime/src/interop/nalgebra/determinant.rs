//! The derivatives of a determinant. It is a polynomial, so it has them at every rank, and no inverse is formed.

use super::Float;
use super::matrices::{Square, is_finite};
use super::solve::{Factors, Stored};
use crate::interop::bulk::vectors::{binade, is_zero, largest, over, scale_all};
use crate::interop::bulk::{Extended, Floats, Sparse, Step, Way, With, origin};
use crate::interop::model::linear::Matrix as Model;
use crate::interop::model::{Lift, attach};
use crate::shadow::Dual;
use nalgebra::{Dim, Dyn, Matrix, PermutationSequence, Storage};

/// `value`, which is the determinant of a matrix of `N` rows, with the shadow of Laplace's expansion.
pub fn expanded<const N: usize, F: Float, D: Dim, S: Storage<F, D, D>>(
    matrix: &Dual<&Matrix<F, D, D, S>>,
    value: F,
) -> Dual<F> {
    let origin = origin(matrix);
    let lift = |entry: &F| entry.lift(origin.locate(entry));
    attach(value, Model::<N>::from_fn(|row, column| lift(&matrix.value[(row, column)])).determinant())
}

impl<D: Dim> Stored<D> {
    /// The gradient of a determinant is the matrix of cofactors. Most matrices have it from their `factors`.
    #[inline]
    pub fn determinant(
        self,
        factors: impl FnOnce() -> Factors<D>,
        matrix: impl Fn() -> Square,
    ) -> With<(), Sparse> {
        let Self { input, size, reads } = self;
        let step = Step::new().gradient(input, || {
            let cofactors =
                factors().cofactors().unwrap_or_else(|| Elimination::of(matrix()).cofactors().kept());
            reads.adjoint(size, &cofactors)
        });
        step.bend(|| {
            let elimination = Elimination::of(matrix());
            reads.bend(size.value(), move |cotangent, tangent| {
                let mut changes = elimination.change_of_cofactors(tangent);
                scale_all(changes.as_mut_slice(), cotangent[0]);
                changes
            })
        })
    }
}

/// A matrix as `L D U`, once its rows and columns are scaled and reordered. The triangles have unit diagonals, so
/// `det(A + E) = det(D + L⁻¹ E U⁻¹)`, and at a diagonal matrix each derivative is a product of pivots.
///
/// Complete pivoting keeps the triangles well conditioned, and leaves the small pivots to the end.
struct Elimination {
    /// The powers of two that the rows and the columns were divided by.
    scales: [Vec<f64>; 2],
    orders: [PermutationSequence<Dyn>; 2],
    /// `Lᵀ` and `U`. A gradient then solves by pushing, which skips zeros.
    triangles: [Factors<Dyn>; 2],
    pivots: Vec<f64>,
    /// What the scales and the orders took out of the determinant.
    factor: Extended,
}

impl Elimination {
    #[inline]
    fn of(mut matrix: Square) -> Self {
        let (size, unit) = (matrix.nrows(), if is_finite(&matrix) { 1.0 } else { f64::NAN });
        // An infinity would be lost in the scaling.
        matrix *= unit;
        let rows: Vec<_> = matrix.row_iter().map(|row| binade(largest(row.iter()))).collect();
        let mut columns = Vec::with_capacity(size);
        for column in matrix.as_mut_slice().chunks_exact_mut(size) {
            column.iter_mut().zip(&rows).for_each(|(entry, scale)| *entry /= scale);
            let scale = binade(largest(&*column));
            column.iter_mut().for_each(|entry| *entry /= scale);
            columns.push(scale);
        }
        let (row_order, lower, mut upper, column_order) = matrix.full_piv_lu().unpack();
        let pivots: Vec<_> = upper.diagonal().data.into();
        for column in upper.as_mut_slice().chunks_exact_mut(size) {
            column.iter_mut().zip(&pivots).for_each(|(entry, &pivot)| *entry = over(*entry, pivot));
        }
        upper.fill_diagonal(1.0);
        let sign = row_order.determinant::<f64>() * column_order.determinant::<f64>();
        Self {
            factor: rows
                .iter()
                .chain(&columns)
                .fold(Extended::ONE * (sign * unit), |product, &scale| product * scale),
            scales: [rows, columns],
            orders: [row_order, column_order],
            triangles: [lower.transpose(), upper]
                .map(|triangle| Factors::triangle(Dyn(size), triangle.kept(), false)),
            pivots,
        }
    }

    /// The pivot that has `later` others after it, over the `i`th.
    #[inline]
    fn ratio(&self, later: usize, i: usize) -> f64 {
        let late = self.pivots.len() - 1 - later;
        if late == i { 1.0 } else { over(self.pivots[late], self.pivots[i]) }
    }

    /// `L⁻ᵀ middle U⁻ᵀ` for a push, and `L⁻¹ middle U⁻¹` for a pull.
    #[inline]
    fn between_triangles(&self, way: Way, middle: Square) -> Square {
        let [lower, upper] = &self.triangles;
        upper.solve(way, lower.solve(way, middle).transpose()).transpose()
    }

    /// The derivative at the matrix, from that at `D` in units of the product of all but the last `order` pivots.
    #[inline]
    fn pulled(&self, at_diagonal: Square, order: usize) -> Square {
        let leading = &self.pivots[..self.pivots.len().saturating_sub(order)];
        let unit = leading.iter().fold(self.factor, |product, &pivot| product * pivot);
        let mut slopes = self.between_triangles(Way::Push, at_diagonal);
        self.orders[0].inv_permute_rows(&mut slopes);
        self.orders[1].inv_permute_columns(&mut slopes);
        let [rows, columns] = &self.scales;
        for (column, scale) in slopes.as_mut_slice().chunks_exact_mut(rows.len()).zip(columns) {
            let unit = unit * scale.recip();
            column
                .iter_mut()
                .zip(rows)
                .for_each(|(slope, scale)| *slope = (unit * *slope * scale.recip()).rounded());
        }
        slopes
    }

    #[inline]
    fn cofactors(&self) -> Square {
        let size = self.pivots.len();
        self.pulled(Square::from_fn(size, size, |i, j| if i == j { self.ratio(0, i) } else { 0.0 }), 1)
    }

    /// No cofactor depends on its own row or column, but its rounding error would. So a line of the tangent that
    /// outweighs the rest, as it does where the matrix has a tiny one, is taken on its own.
    #[inline]
    fn change_of_cofactors(&self, tangent: Square) -> Square {
        let ([rows, columns], size) = (&self.scales, self.pivots.len());
        let mut rest = tangent.map_with_location(|i, j, entry| entry / rows[i] / columns[j]);
        let mut changes = Square::zeros(size, size);
        while !is_zero(rest.as_slice()) {
            let (row, column) = rest.iamax_full();
            let [by_row, by_column] =
                [rest.clone().remove_row(row), rest.clone().remove_column(column)].map(|others| {
                    is_finite(&rest) && largest(others.as_slice()) < 1e-3 * rest[(row, column)].abs()
                });
            let is_taken = |i, j| (!by_row || i == row) && (!by_column || j == column);
            let change =
                self.change_along(rest.map_with_location(|i, j, x| if is_taken(i, j) { x } else { 0.0 }));
            changes += change.map_with_location(|i, j, x| {
                if by_row && i == row || by_column && j == column { 0.0 } else { x }
            });
            rest = rest.map_with_location(|i, j, x| if is_taken(i, j) { 0.0 } else { x });
        }
        changes
    }

    /// The change of the cofactors along a `tangent` that is scaled as the matrix was.
    #[inline]
    fn change_along(&self, mut tangent: Square) -> Square {
        let size = self.pivots.len();
        self.orders[0].permute_rows(&mut tangent);
        self.orders[1].permute_columns(&mut tangent);
        let tangent = self.between_triangles(Way::Pull, tangent);
        // The product of the pivots other than these two.
        let others = |i: usize, j: usize| self.ratio(1, i.min(j)) * self.ratio(0, i.max(j));
        let change = |i, j| match i == j {
            true => (0..size).filter(|&k| k != i).map(|k| tangent[(k, k)] * others(i, k)).sum(),
            false => -tangent[(j, i)] * others(i, j),
        };
        self.pulled(Square::from_fn(size, size, change), 2)
    }
}
