//! A matrix as `U S Vᵀ`, as the rules of eigenvalues and singular values need it: accurate, and with its ties known.

use super::Float;
use super::matrices::{Square, Times, column, is_finite};
use crate::interop::bulk::vectors::{dot, largest};
use nalgebra::DMatrix;

/// Jacobi's method converges quadratically, so it needs far fewer than this.
const SWEEPS: usize = 30;

/// How many roundings the error of a value may come to.
const ROUNDINGS: f64 = 16.0;

/// For a symmetric matrix the two sets of vectors are the same, and the values have signs.
pub struct Spectrum {
    pub left: DMatrix<f64>,
    pub values: Vec<f64>,
    pub right: DMatrix<f64>,
    /// The values as nalgebra returned them.
    pub returned: Vec<f64>,
    /// For each value, how much of it may be rounding error.
    errors: Vec<f64>,
    /// For each value, the least gap to another that may be divided by.
    margins: Vec<f64>,
}

impl Spectrum {
    /// The spectrum that nalgebra found in the precision `F`, in the order of its `values`.
    ///
    /// Its vectors are orthonormal, but for a matrix that is nearly diagonal they need not be the right ones. Where
    /// `Uᵀ A V` is not diagonal, they are rotated until it is.
    #[inline]
    pub fn checked<F: Float>(
        matrix: &DMatrix<f64>,
        is_symmetric: bool,
        values: &[f64],
        [mut left, mut right]: [DMatrix<f64>; 2],
    ) -> Self {
        let (rounding, magnitudes, mut images) = (F::rounding(), matrix.abs(), matrix.times(&right));
        let (mut core, mut sizes) = (left.tr_times(&images), sizes(&magnitudes, &left, &right));
        let is_coupled = |core: &Square, i: usize, j: usize| {
            core[(i, j)].abs().max(core[(j, i)].abs()) > ROUNDINGS * rounding * sizes[i].max(sizes[j])
        };
        if diagonalise(&mut core, [&mut left, &mut right], is_symmetric, is_coupled) {
            (images, sizes) = (matrix.times(&right), self::sizes(&magnitudes, &left, &right));
        }
        let found: Vec<_> = core.diagonal().data.into();
        let residual = |i: usize| {
            let pairs = column(&images, i).iter().zip(column(&left, i));
            pairs.fold(0.0, |most: f64, (image, entry)| most.max((image - found[i] * entry).abs()))
        };
        let errors: Vec<_> =
            (0..found.len()).map(|i| ROUNDINGS * (rounding * sizes[i]).max(residual(i))).collect();
        // A quotient by a gap loses as many digits as the two values share. At least half of `f64`'s must be left.
        let margins = errors.iter().zip(sizes).map(|(error, size)| (16.0 * error).max(1e-8 * size)).collect();
        let mut spectrum = Self { left, values: found, right, returned: values.to_vec(), errors, margins };
        for i in 0..values.len() {
            if !is_symmetric && spectrum.values[i] < -spectrum.errors[i] {
                spectrum.values[i] *= -1.0;
                spectrum.left.column_mut(i).neg_mut();
            }
        }
        spectrum.ranked_like(values)
    }

    /// The singular values and vectors of a matrix, where nalgebra was asked only for the `values`.
    #[inline]
    pub fn singular<F: Float>(matrix: DMatrix<f64>, values: &[f64]) -> Self {
        let unknown = |rows| DMatrix::repeat(rows, values.len(), f64::NAN);
        // nalgebra's iterations need not end otherwise.
        let vectors = if is_finite(&matrix) {
            let found = matrix.clone().svd_unordered(true, true);
            let (left, right) = found.u.zip(found.v_t).expect("both were asked for");
            [left, right.transpose()]
        } else {
            [unknown(matrix.nrows()), unknown(matrix.ncols())]
        };
        Self::checked::<F>(&matrix, false, values, vectors)
    }

    /// Puts the greatest value where `others` has its greatest, and so on.
    #[inline]
    fn ranked_like(self, others: &[f64]) -> Self {
        if (0..others.len()).all(|i| (self.values[i] - others[i]).abs() <= self.errors[i]) {
            return self;
        }
        let descending = |values: &[f64]| {
            let (mut order, key) = (Vec::from_iter(0..values.len()), |i: usize| values[i].max(f64::MIN));
            order.sort_by(|&i, &j| key(j).total_cmp(&key(i)));
            order
        };
        let mut sources = vec![0; others.len()];
        descending(others)
            .into_iter()
            .zip(descending(&self.values))
            .for_each(|(to, from)| sources[to] = from);
        let [values, errors, margins] = [self.values, self.errors, self.margins]
            .map(|floats| sources.iter().map(|&from| floats[from]).collect());
        let [left, right] = [self.left, self.right].map(|vectors| vectors.select_columns(&sources));
        Self { left, values, right, errors, margins, ..self }
    }

    /// Gives each pair of vectors the sign that it has in the result, whose left vectors are `returned`.
    #[inline]
    pub fn signed_like(mut self, returned: &[f64]) -> Self {
        for (i, returned) in returned.chunks_exact(self.left.nrows()).enumerate() {
            if dot(column(&self.left, i), returned) < 0.0 {
                self.left.column_mut(i).neg_mut();
                self.right.column_mut(i).neg_mut();
            }
        }
        self
    }

    /// The `j`th value less the `i`th, or NaN if it is too small to divide by.
    #[inline]
    pub fn gap(&self, i: usize, j: usize) -> f64 {
        let gap = self.values[j] - self.values[i];
        if gap.abs() > self.margins[i].max(self.margins[j]) { gap } else { f64::NAN }
    }

    /// Whether the `i`th value is zero but for rounding.
    #[inline]
    pub fn is_zero(&self, i: usize) -> bool {
        self.values[i].abs() <= self.errors[i]
    }

    /// The `i`th value, or NaN if it is too small to divide by.
    #[inline]
    pub fn divisor(&self, i: usize) -> f64 {
        if self.is_zero(i) { f64::NAN } else { self.values[i] }
    }

    /// Whether two values are equal but for rounding.
    #[inline]
    pub fn are_equal(&self, i: usize, j: usize) -> bool {
        (self.values[i] - self.values[j]).abs() <= self.errors[i].max(self.errors[j])
    }
}

/// `|uᵢ|ᵀ |A| |vᵢ|`, which the rounding error of the `i`th value is in proportion to. Unlike the norm of the matrix,
/// it is small for a small value that the large entries have no part in.
#[inline]
fn sizes(magnitudes: &DMatrix<f64>, left: &DMatrix<f64>, right: &DMatrix<f64>) -> Vec<f64> {
    let images = magnitudes.times(&right.abs());
    let size =
        |i| column(left, i).iter().zip(column(&images, i)).map(|(entry, image)| entry.abs() * image).sum();
    (0..left.ncols()).map(size).collect()
}

/// Jacobi's method, from both sides. It rotates the vectors with the `core`, and returns whether it had to.
#[inline]
fn diagonalise(
    core: &mut Square,
    [left, right]: [&mut DMatrix<f64>; 2],
    is_symmetric: bool,
    is_coupled: impl Fn(&Square, usize, usize) -> bool,
) -> bool {
    let size = core.nrows();
    for sweep in 0..SWEEPS {
        let mut is_diagonal = true;
        for (i, j) in (0..size).flat_map(|j| (0..j).map(move |i| (i, j))) {
            if is_coupled(core, i, j) {
                let block = [core[(i, i)], core[(i, j)], core[(j, i)], core[(j, j)]];
                let [of_rows, of_columns] = angles(block, is_symmetric).map(f64::sin_cos);
                rotate(core, of_rows, size, |k| [(i, k), (j, k)]);
                for (matrix, by) in
                    [(&mut *core, of_columns), (&mut *left, of_rows), (&mut *right, of_columns)]
                {
                    rotate(matrix, by, matrix.nrows(), |k| [(k, i), (k, j)]);
                }
                (core[(i, j)], core[(j, i)], is_diagonal) = (0.0, 0.0, false);
            }
        }
        if is_diagonal {
            return sweep > 0;
        }
    }
    true
}

/// The least rotations of the rows and of the columns that make `[[a, b], [c, d]]` diagonal.
#[inline]
fn angles(block: [f64; 4], is_symmetric: bool) -> [f64; 2] {
    let [a, b, c, d] = block.map(|entry| entry / largest(&block));
    let arc = |rise: f64, run: f64| if rise == 0.0 { 0.0 } else { (rise / run).atan() };
    // The first makes it symmetric.
    let first = if is_symmetric { 0.0 } else { arc(c - b, a + d) };
    let (sin, cos) = first.sin_cos();
    let second = 0.5 * arc(cos * (b + c) + sin * (d - a), cos * (a - d) + sin * (b + c));
    [first + second, second]
}

#[inline]
fn rotate(
    matrix: &mut DMatrix<f64>,
    (sin, cos): (f64, f64),
    count: usize,
    pair: impl Fn(usize) -> [(usize, usize); 2],
) {
    for [first, second] in (0..count).map(pair) {
        let (x, y) = (matrix[first], matrix[second]);
        (matrix[first], matrix[second]) = (cos * x + sin * y, cos * y - sin * x);
    }
}
