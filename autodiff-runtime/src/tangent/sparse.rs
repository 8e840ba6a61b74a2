//! The matrix that `sparse_jacobian!` and `sparse_hessian!` return.

use super::DenseMatrix;
use std::ops::Index;

/// A sparse matrix of `f64`, indexed by `(row, column)` and stored row by row. It is zero outside its pattern.
///
/// With the feature `nalgebra-sparse`, it converts into that crate's `CsrMatrix<f64>` and `CscMatrix<f64>`.
///
/// ```
/// use autodiff_runtime::sparse_jacobian;
///
/// let matrix = sparse_jacobian!(|x: f64, y: f64| [x * y, 2.0 * y], 3.0, 0.0);
/// assert_eq!(matrix.shape(), (2, 2));
/// assert_eq!((matrix[(0, 1)], matrix[(1, 0)]), (3.0, 0.0));
/// assert!(matrix.entries().eq([(0, 0, 0.0), (0, 1, 3.0), (1, 1, 2.0)]));
/// assert_eq!(matrix.to_dense().as_slice(), [0.0, 3.0, 0.0, 2.0]);
/// assert_eq!(matrix.into_csr(), (vec![0, 2, 3], vec![0, 1, 1], vec![0.0, 3.0, 2.0]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix {
    width: usize,
    /// Where each row starts, and then where the last ends.
    offsets: Vec<usize>,
    columns: Vec<usize>,
    values: Vec<f64>,
}

impl Default for SparseMatrix {
    /// A matrix with no rows and no columns.
    fn default() -> Self {
        Self::with_room(0, 0, 0)
    }
}

/// An empty `Vec`, in huge pages if it is large. Faults on small ones would take a third of a Jacobian's time.
fn room_for<T>(count: usize) -> Vec<T> {
    let room = Vec::<T>::with_capacity(count);
    #[cfg(target_os = "linux")]
    if let bytes @ 0x40_0000.. = count * size_of::<T>() {
        let before = room.as_ptr().addr() % 4096;
        let page = room.as_ptr().wrapping_byte_sub(before).cast_mut();
        // SAFETY: this advice changes no contents and no permission, whatever the range.
        unsafe { libc::madvise(page.cast(), before + bytes, libc::MADV_HUGEPAGE) };
    }
    room
}

/// The values of a matrix, and the pattern that finds them.
pub(crate) struct EntriesMut<'m> {
    offsets: &'m [usize],
    columns: &'m [usize],
    values: &'m mut [f64],
    guesses: Guesses,
}

/// Where each diagonal was in the latest row that had it, by a hash. In a band, that is where it is in the next.
type Guesses = [u32; 256];

impl EntriesMut<'_> {
    /// A row that the matrix lacks is empty.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn row(&mut self, position: usize) -> RowMut<'_> {
        let range = match self.offsets.get(position..) {
            Some(&[start, end, ..]) => start..end,
            _ => 0..0,
        };
        let entries = self.columns.get(range.clone()).zip(self.values.get_mut(range));
        let (columns, values) = entries.unwrap_or_default();
        RowMut { columns, values, guesses: &mut self.guesses, position: position as u32 }
    }
}

pub(crate) struct RowMut<'m> {
    columns: &'m [usize],
    values: &'m mut [f64],
    guesses: &'m mut Guesses,
    position: u32,
}

impl RowMut<'_> {
    /// Adds to an entry, and says whether the pattern has it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn add(&mut self, column: u32, term: f64) -> bool {
        let hash = column.wrapping_sub(self.position).wrapping_mul(0x9e37_79b9) >> 24;
        let (guess, column) = (&mut self.guesses[hash as usize], column as usize);
        if self.columns.get(*guess as usize) != Some(&column) {
            let Ok(found) = self.columns.binary_search(&column) else { return false };
            *guess = found as u32;
        }
        self.values[*guess as usize] += term;
        true
    }
}

impl SparseMatrix {
    /// A matrix that has no rows yet.
    pub(crate) fn with_room(rows: usize, width: usize, entries: usize) -> Self {
        let mut offsets = room_for(rows + 1);
        offsets.push(0);
        Self { width, offsets, columns: room_for(entries), values: room_for(entries) }
    }

    /// Adds a row, whose columns ascend, after any empty ones that are missing before it.
    #[inline]
    pub(crate) fn set_row(&mut self, position: usize, entries: &[(u32, f64)]) {
        self.offsets.resize(position + 1, self.values.len());
        self.columns.extend(entries.iter().map(|&(column, _)| column as usize));
        self.values.extend(entries.iter().map(|&(_, value)| value));
        self.offsets.push(self.values.len());
    }

    /// The matrix with empty rows up to so many, and no more room than it needs.
    pub(crate) fn finished(mut self, rows: usize) -> Self {
        self.offsets.resize(rows + 1, self.values.len());
        self.columns.shrink_to_fit();
        self.values.shrink_to_fit();
        self
    }

    /// Sets its values to zero. If it has another shape, it loses its pattern too.
    pub(crate) fn reset(&mut self, shape: (usize, usize)) {
        if self.shape() != shape {
            *self = Self::default();
        }
        self.values.fill(0.0);
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.values.is_empty()
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    pub(crate) fn entries_mut(&mut self) -> EntriesMut<'_> {
        EntriesMut {
            offsets: &self.offsets,
            columns: &self.columns[..self.values.len()],
            values: &mut self.values,
            guesses: [0; 256],
        }
    }

    /// Takes in the entries of `further`, none of which is in this pattern.
    pub(crate) fn widen(&mut self, further: Self) {
        if self.is_blank() {
            *self = further;
        } else if !further.is_blank() {
            let (rows, mut row) = (self.shape().0, Vec::new());
            let mut both = Self::with_room(rows, self.width, self.values.len() + further.values.len());
            for position in 0..rows {
                row.extend(self.row(position).chain(further.row(position)).map(|(at, it)| (at as u32, it)));
                row.sort_by_key(|&(column, _)| column);
                both.set_row(position, &row);
                row.clear();
            }
            *self = both;
        }
    }

    fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        (self.offsets[row]..self.offsets[row + 1]).map(|i| (self.columns[i], self.values[i]))
    }

    /// The two triangles of a Hessian differ by rounding, and factorisations want them equal.
    pub(crate) fn symmetrise(&mut self) {
        let mean = |(row, column, value): (usize, usize, f64)| value.midpoint(self[(column, row)]);
        self.values = self.entries().map(mean).collect();
    }

    /// `(rows, columns)`.
    pub fn shape(&self) -> (usize, usize) {
        (self.offsets.len() - 1, self.width)
    }

    /// The row, column and value of each entry in the pattern, row by row and from left to right.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.shape().0)
            .flat_map(move |row| self.row(row).map(move |(column, value)| (row, column, value)))
    }

    /// The same matrix, with its zeros written out.
    pub fn to_dense(&self) -> DenseMatrix {
        let mut dense = DenseMatrix::zeros(self.shape().0, self.width);
        self.entries().for_each(|(row, column, value)| dense[(row, column)] = value);
        dense
    }

    /// The arrays of the compressed sparse row format: the offset of each row and of the end, the columns, and the values.
    pub fn into_csr(self) -> (Vec<usize>, Vec<usize>, Vec<f64>) {
        (self.offsets, self.columns, self.values)
    }

    /// The arrays of [`into_csr`](Self::into_csr), for a matrix that will be filled again.
    pub fn as_csr(&self) -> (&[usize], &[usize], &[f64]) {
        (&self.offsets, &self.columns, &self.values)
    }
}

impl Index<(usize, usize)> for SparseMatrix {
    type Output = f64;

    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        let (rows, columns) = self.shape();
        assert!(row < rows && column < columns, "({row}, {column}) is outside a {rows} by {columns} matrix");
        let start = self.offsets[row];
        self.columns[start..self.offsets[row + 1]]
            .binary_search(&column)
            .map_or(&0.0, |i| &self.values[start + i])
    }
}

/// ```
/// let matrix: nalgebra_sparse::CsrMatrix<f64> = autodiff_runtime::sparse_jacobian!(|x: f64, y: f64| [3.0 * y], 1.0, 1.0).into();
/// assert!(matrix.ncols() == 2 && matrix.triplet_iter().eq([(0, 1, &3.0)]));
/// ```
#[cfg(feature = "nalgebra-sparse")]
impl From<SparseMatrix> for nalgebra_sparse::CsrMatrix<f64> {
    fn from(matrix: SparseMatrix) -> Self {
        let ((rows, width), (offsets, columns, values)) = (matrix.shape(), matrix.into_csr());
        Self::try_from_csr_data(rows, width, offsets, columns, values)
            .expect("each row has its columns in order")
    }
}

/// ```
/// let matrix: nalgebra_sparse::CscMatrix<f64> = autodiff_runtime::sparse_jacobian!(|x: f64, y: f64| [3.0 * y], 1.0, 1.0).into();
/// assert_eq!(matrix.col_offsets(), [0, 0, 1]);
/// ```
#[cfg(feature = "nalgebra-sparse")]
impl From<SparseMatrix> for nalgebra_sparse::CscMatrix<f64> {
    fn from(matrix: SparseMatrix) -> Self {
        Self::from(&nalgebra_sparse::CsrMatrix::from(matrix))
    }
}
