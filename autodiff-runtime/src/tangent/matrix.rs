//! The matrix that `jacobian!` and `hessian!` return.

use std::fmt;
use std::ops::{Index, IndexMut};

/// A dense matrix of `f64`, indexed by `(row, column)` and stored row by row.
///
/// With the features `nalgebra` and `ndarray`, it converts into a `DMatrix<f64>` and an `Array2<f64>`.
///
/// ```
/// use autodiff_runtime::prelude::*;
///
/// let matrix = jacobian!(|x: f64, y: f64| [x * y, x, 2.0 * y], 3.0, 5.0);
/// assert_eq!(matrix.shape(), (3, 2));
/// assert_eq!((matrix.rows(), matrix.columns()), (3, 2));
/// assert_eq!(matrix[(0, 1)], 3.0);
/// assert_eq!(matrix.row(2), [0.0, 2.0]);
/// assert_eq!(matrix.as_slice(), [5.0, 3.0, 1.0, 0.0, 0.0, 2.0]);
/// assert_eq!(format!("{matrix:?}"), "[[5.0, 3.0], [1.0, 0.0], [0.0, 2.0]]");
/// ```
#[derive(Clone, PartialEq)]
pub struct DenseMatrix {
    rows: usize,
    columns: usize,
    pub(crate) entries: Vec<f64>,
}

impl DenseMatrix {
    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        let (count, mut entries) = (rows.saturating_mul(columns), Vec::new());
        assert!(
            entries.try_reserve_exact(count).is_ok(),
            "there is not the memory for a dense matrix of {rows} by {columns}. Use `sparse_jacobian!` or \
             `sparse_hessian!`, or take products with `jvp!`, `vjp!` or `hvp!`"
        );
        entries.resize(count, 0.0);
        Self::of(rows, columns, entries)
    }

    pub(crate) fn of(rows: usize, columns: usize, entries: Vec<f64>) -> Self {
        Self { rows, columns, entries }
    }

    /// The two triangles of a Hessian differ by rounding, and factorisations want them equal.
    pub(crate) fn symmetrised(mut self) -> Self {
        for row in 0..self.rows {
            for column in 0..row {
                let mean = self[(row, column)].midpoint(self[(column, row)]);
                (self[(row, column)], self[(column, row)]) = (mean, mean);
            }
        }
        self
    }

    /// The number of rows.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let matrix = jacobian!(|x: f64, y: f64| [x * y], 3.0, 5.0);
    /// assert_eq!(matrix.rows(), 1);
    /// ```
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let matrix = jacobian!(|x: f64, y: f64| [x * y], 3.0, 5.0);
    /// assert_eq!(matrix.columns(), 2);
    /// ```
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// `(rows, columns)`.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let matrix = jacobian!(|x: f64, y: f64| [x * y], 3.0, 5.0);
    /// assert_eq!(matrix.shape(), (1, 2));
    /// ```
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The entries of one row. Panics if there is no such row.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let matrix = jacobian!(|x: f64, y: f64| [x * y], 3.0, 5.0);
    /// assert_eq!(matrix.row(0), [5.0, 3.0]);
    /// ```
    #[track_caller]
    pub fn row(&self, row: usize) -> &[f64] {
        assert!(row < self.rows, "there is no row {row} in a matrix of {} rows", self.rows);
        &self.entries[row * self.columns..][..self.columns]
    }

    /// Every entry, row by row.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let matrix = jacobian!(|x: f64, y: f64| [x * y], 3.0, 5.0);
    /// assert_eq!(matrix.as_slice(), [5.0, 3.0]);
    /// ```
    pub fn as_slice(&self) -> &[f64] {
        &self.entries
    }

    /// Every entry, row by row, without a copy.
    ///
    /// ```
    /// # use autodiff_runtime::prelude::*;
    /// let matrix = jacobian!(|x: f64, y: f64| [x * y], 3.0, 5.0);
    /// assert_eq!(matrix.into_vec(), [5.0, 3.0]);
    /// ```
    pub fn into_vec(self) -> Vec<f64> {
        self.entries
    }

    #[inline]
    #[track_caller]
    pub(crate) fn position(&self, (row, column): (usize, usize)) -> usize {
        let Self { rows, columns, .. } = *self;
        assert!(row < rows && column < columns, "({row}, {column}) is outside a {rows} by {columns} matrix");
        row * columns + column
    }
}

impl Index<(usize, usize)> for DenseMatrix {
    type Output = f64;

    #[inline]
    fn index(&self, index: (usize, usize)) -> &f64 {
        &self.entries[self.position(index)]
    }
}

impl IndexMut<(usize, usize)> for DenseMatrix {
    #[inline]
    fn index_mut(&mut self, index: (usize, usize)) -> &mut f64 {
        let position = self.position(index);
        &mut self.entries[position]
    }
}

impl fmt::Debug for DenseMatrix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries((0..self.rows).map(|row| self.row(row))).finish()
    }
}

/// ```
/// use autodiff_runtime::prelude::*;
///
/// let matrix: nalgebra::DMatrix<f64> = jacobian!(|x: f64, y: f64| [x * y, x, 2.0 * y], 3.0, 5.0).into();
/// assert_eq!((matrix.shape(), matrix[(0, 1)], matrix[(1, 0)]), ((3, 2), 3.0, 1.0));
/// ```
#[cfg(feature = "nalgebra")]
impl From<DenseMatrix> for nalgebra::DMatrix<f64> {
    fn from(matrix: DenseMatrix) -> Self {
        Self::from_row_slice(matrix.rows, matrix.columns, &matrix.entries)
    }
}

/// ```
/// use autodiff_runtime::prelude::*;
///
/// let matrix: ndarray::Array2<f64> = jacobian!(|x: f64, y: f64| [x * y, x, 2.0 * y], 3.0, 5.0).into();
/// assert_eq!(matrix, ndarray::array![[5.0, 3.0], [1.0, 0.0], [0.0, 2.0]]);
/// ```
#[cfg(feature = "ndarray")]
impl From<DenseMatrix> for ndarray::Array2<f64> {
    fn from(matrix: DenseMatrix) -> Self {
        Self::from_shape_vec(matrix.shape(), matrix.entries)
            .expect("there is an entry for each row and column")
    }
}
