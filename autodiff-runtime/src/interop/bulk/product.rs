//! The product of two matrices: `dC = dA B + A dB`, and so `Ā = C̄ Bᵀ` and `B̄ = Aᵀ C̄`.

use super::pool::Pooled;
use super::vectors::plain_dot;
use super::{Floats, Step, Way};
use crate::real::scale;
use crate::shadow::Dual;

/// A matrix in a slice.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    pub floats: &'a [f64],
    pub rows: usize,
    pub columns: usize,
    pub is_by_rows: bool,
}

impl Factor<'_> {
    pub fn transposed(self) -> Self {
        Self { floats: self.floats, rows: self.columns, columns: self.rows, is_by_rows: !self.is_by_rows }
    }

    /// The distances between rows, and between columns.
    pub fn strides(self) -> (usize, usize) {
        if self.is_by_rows { (self.columns, 1) } else { (1, self.rows) }
    }

    fn at(self, row: usize, column: usize) -> f64 {
        self.floats[row * self.strides().0 + column * self.strides().1]
    }

    /// A sum of squares that overflows says no too, which only costs time.
    fn is_finite(self) -> bool {
        plain_dot(self.floats, self.floats).is_finite()
    }
}

/// The shape of a product, and the crate's own way to compute a large one.
#[derive(Clone, Copy)]
pub struct Product {
    pub rows: usize,
    pub inner: usize,
    pub columns: usize,
    /// For the left factor, the right one and the result: whether its flat order is by rows.
    pub is_by_rows: [bool; 3],
    pub add_large: AddLarge,
}

/// Adds the product of two factors to a matrix that is stored by columns.
type AddLarge = fn(&mut [f64], Factor, Factor);

/// Below this many rows or columns, packing the factors costs more than it saves.
const LARGE: usize = 8;

impl Product {
    pub fn step<A: Floats, B: Floats>(self, left: &Dual<A>, right: &Dual<B>) -> Step {
        Step::bilinear(
            (left, move |floats| self.along_left(floats)),
            (right, move |floats| self.along_right(floats)),
        )
    }

    fn along_left(self, right: Vec<f64>) -> impl Fn(Way, &[f64], &mut [f64]) {
        let right = Pooled(right);
        move |way, source, target| match way {
            Way::Push => self.add(target, self.is_by_rows[2], self.left(source), self.right(&right)),
            Way::Pull => {
                self.add(target, self.is_by_rows[0], self.result(source), self.right(&right).transposed())
            }
        }
    }

    fn along_right(self, left: Vec<f64>) -> impl Fn(Way, &[f64], &mut [f64]) {
        let left = Pooled(left);
        move |way, source, target| match way {
            Way::Push => self.add(target, self.is_by_rows[2], self.left(&left), self.right(source)),
            Way::Pull => {
                self.add(target, self.is_by_rows[1], self.left(&left).transposed(), self.result(source))
            }
        }
    }

    fn left(self, floats: &[f64]) -> Factor<'_> {
        Factor { floats, rows: self.rows, columns: self.inner, is_by_rows: self.is_by_rows[0] }
    }

    fn right(self, floats: &[f64]) -> Factor<'_> {
        Factor { floats, rows: self.inner, columns: self.columns, is_by_rows: self.is_by_rows[1] }
    }

    fn result(self, floats: &[f64]) -> Factor<'_> {
        Factor { floats, rows: self.rows, columns: self.columns, is_by_rows: self.is_by_rows[2] }
    }

    fn add(self, target: &mut [f64], is_by_rows: bool, a: Factor, b: Factor) {
        add_product(target, is_by_rows, a, b, self.add_large);
    }
}

/// `target += a b`, where a zero wins over an infinity or a NaN.
pub fn add_product(target: &mut [f64], is_by_rows: bool, a: Factor, b: Factor, add_large: AddLarge) {
    // A single row is stored as a column is, and the loops below want long columns.
    let is_turned = if a.rows == 1 || b.columns == 1 { a.rows == 1 } else { is_by_rows };
    let (a, b) = if is_turned { (b.transposed(), a.transposed()) } else { (a, b) };
    if target.is_empty() || a.columns == 0 {
        return;
    }
    if !(a.is_finite() && b.is_finite()) {
        for (position, sum) in target.iter_mut().enumerate() {
            let (row, column) = (position % a.rows, position / a.rows);
            *sum += (0..a.columns).map(|k| scale(a.at(row, k), b.at(k, column))).sum::<f64>();
        }
    } else if a.rows.min(a.columns).min(b.columns) >= LARGE {
        add_large(target, a, b);
    } else {
        add_thin(target, a, b);
    }
}

fn add_thin(target: &mut [f64], a: Factor, b: Factor) {
    for (column, sums) in target.chunks_exact_mut(a.rows).enumerate() {
        let weights = (0..b.rows).map(|k| b.at(k, column));
        if a.is_by_rows && a.columns > 1 {
            let weights: Vec<_> = weights.collect();
            sums.iter_mut()
                .zip(a.floats.chunks_exact(a.columns))
                .for_each(|(sum, row)| *sum += plain_dot(row, &weights));
        } else {
            for (weight, floats) in weights.zip(a.floats.chunks_exact(a.rows)) {
                sums.iter_mut().zip(floats).for_each(|(sum, float)| *sum += weight * float);
            }
        }
    }
}
