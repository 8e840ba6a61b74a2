//! The inverse of a sparse matrix, as a linear rule.

use crate::SparseMatrix;
use crate::tape::trace::FlatRule;
use rsparse::data::{Nmrc, Sprs};
use std::iter::zip;

/// The factors `P A Q = L U` of the transpose `A` of a matrix, whose rows and columns have been scaled to the size 1.
pub(super) struct Inverse {
    factors: Nmrc<f64>,
    /// The position in the factors of each row and of each column of the matrix, and what it was divided by.
    rows: Vec<(usize, f64)>,
    columns: Vec<(usize, f64)>,
}

impl Inverse {
    /// `None` if the matrix is not square, or is singular but for rounding to this `epsilon`.
    pub(super) fn of(matrix: SparseMatrix, epsilon: f64) -> Option<Self> {
        let (n, width) = matrix.shape();
        (n == width).then_some(())?;
        let (mut rows, mut columns) = (vec![(0, 0.0_f64); n], vec![(0, 0.0_f64); n]);
        matrix.entries().for_each(|(i, _, value)| rows[i].1 = rows[i].1.max(value.abs()));
        matrix.entries().for_each(|(i, j, value)| columns[j].1 = columns[j].1.max(value.abs() / rows[i].1));
        let x = Vec::from_iter(matrix.entries().map(|(i, j, value)| value / rows[i].1 / columns[j].1));
        x.iter().all(|value| value.is_finite()).then_some(())?;

        let (offsets, i, _) = matrix.into_csr();
        let transpose =
            Sprs { nzmax: x.len(), m: n, n, p: offsets.into_iter().map(|it| it as isize).collect(), i, x };
        // A small matrix keeps its order. A larger one gets the one that reduces the fill of `A + Aᵀ`.
        let mut ordering = rsparse::sqr(&transpose, if n < 16 { -1 } else { 0 }, false);
        let factors = rsparse::lu(&transpose, &mut ordering, 0.1).ok()?;
        let pivot = |k: usize| factors.u.x[factors.u.p[k + 1] as usize - 1];
        (0..n).all(|k| pivot(k).abs() > (4.0 * n as f64 * f64::EPSILON).max(4.0 * epsilon)).then_some(())?;

        (0..n).for_each(|k| rows[ordering.q.as_ref().map_or(k, |q| q[k] as usize)].0 = k);
        zip(&mut columns, factors.pinv.iter().flatten()).for_each(|(column, &k)| column.0 = k as usize);
        Some(Self { factors, rows, columns })
    }
}

fn solved(
    vector: &[f64],
    from: &[(usize, f64)],
    to: &[(usize, f64)],
    solve: impl FnOnce(&mut [f64]),
) -> Vec<f64> {
    let mut permuted = vec![0.0; vector.len()];
    zip(vector, from).for_each(|(value, &(position, size))| permuted[position] = value / size);
    solve(&mut permuted);
    to.iter().map(|&(position, size)| permuted[position] / size).collect()
}

impl FlatRule for Inverse {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        solved(tangents, &self.rows, &self.columns, |vector| {
            rsparse::utsolve(&self.factors.u, vector);
            rsparse::ltsolve(&self.factors.l, vector);
        })
    }

    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        solved(cotangents, &self.columns, &self.rows, |vector| {
            rsparse::lsolve(&self.factors.l, vector);
            rsparse::usolve(&self.factors.u, vector);
        })
    }
}
