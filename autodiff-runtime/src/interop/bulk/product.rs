//! The product of two matrices: `dC = dA B + A dB`, and so `Ā = C̄ Bᵀ` and `B̄ = Aᵀ C̄`.

use super::vectors::plain_dot;
use super::{Kept, Map, Operand, Source, Step, Terms, Way};
use crate::real::scale;

/// A matrix in a slice.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    pub floats: &'a [f64],
    pub rows: usize,
    pub columns: usize,
    pub is_by_rows: bool,
    /// Its shape is a constant, with no side longer than [`Self::SMALL`].
    pub is_small: bool,
}

impl Factor<'_> {
    pub const SMALL: usize = 16;

    #[inline]
    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, is_by_rows: !self.is_by_rows, ..self }
    }

    /// The distances between rows, and between columns.
    #[inline]
    pub fn strides(self) -> (usize, usize) {
        if self.is_by_rows { (self.columns, 1) } else { (1, self.rows) }
    }

    #[inline]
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
    /// See [`Factor::is_small`].
    pub is_small: bool,
    pub add_large: AddLarge,
}

/// Adds the product of two factors to a matrix that is stored by columns.
type AddLarge = fn(&mut [f64], Factor, Factor);

/// Below this many rows or columns, packing the factors costs more than it saves.
const LARGE: usize = 8;

/// A [`Product`], as a function. Where that returns a constant, the maps are unrolled.
pub trait Shape: Copy + Fn() -> Product + 'static {}

impl<F: Copy + Fn() -> Product + 'static> Shape for F {}

impl Step {
    #[inline]
    pub fn product<S: Shape, A: Source, B: Source>(
        shape: S,
        left: &A,
        right: &B,
    ) -> Step<impl Terms + use<S, A, B>> {
        let step = Self::bilinear(
            (left, move |right| along_left(shape, right)),
            (right, move |left| along_right(shape, left)),
        );
        if shape().rows * shape().columns == 1 {
            step.of_inner_product(|| [left.kept(), right.kept()])
        } else {
            step
        }
    }
}

impl Operand {
    /// A product that no array holds. Its floats are computed only if they are wanted.
    #[inline]
    #[track_caller]
    pub fn product(shape: impl Shape, left: &impl Source, right: &impl Source, wants_floats: bool) -> Self {
        let len = shape().rows * shape().columns;
        let floats = || {
            Kept::floats(len, |floats| along_left(shape, right.kept()).apply(Way::Push, &left.kept(), floats))
        };
        Self::new(
            Step::product(shape, left, right).result(len),
            wants_floats.then(floats).unwrap_or_default(),
        )
    }
}

#[inline]
fn along_left(shape: impl Shape, right: Kept) -> impl Map {
    move |way: Way, source: &[f64], target: &mut [f64]| {
        let (shape, right) = (shape(), shape().factor(1, &right));
        match way {
            Way::Push => shape.add(2, target, shape.factor(0, source), right),
            Way::Pull => shape.add(0, target, shape.factor(2, source), right.transposed()),
        }
    }
}

#[inline]
fn along_right(shape: impl Shape, left: Kept) -> impl Map {
    move |way: Way, source: &[f64], target: &mut [f64]| {
        let (shape, left) = (shape(), shape().factor(0, &left));
        match way {
            Way::Push => shape.add(2, target, left, shape.factor(1, source)),
            Way::Pull => shape.add(1, target, left.transposed(), shape.factor(2, source)),
        }
    }
}

/// The left factor, the right one and the result are numbered from 0.
impl Product {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn factor(self, which: usize, floats: &[f64]) -> Factor<'_> {
        let Self { rows, inner, columns, is_by_rows, is_small, .. } = self;
        let (rows, columns) = [(rows, inner), (inner, columns), (rows, columns)][which];
        Factor { floats, rows, columns, is_by_rows: is_by_rows[which], is_small }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(self, which: usize, target: &mut [f64], a: Factor, b: Factor) {
        let (a, b) = if self.is_by_rows[which] { (b.transposed(), a.transposed()) } else { (a, b) };
        add_product(target, a, b, self.add_large);
    }
}

/// `target += a b`, where `target` is stored by columns, and a zero wins over an infinity or a NaN.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn add_product(target: &mut [f64], a: Factor, b: Factor, add_large: AddLarge) {
    if !(a.is_small && b.is_small) {
        return add_any(target, a, b, add_large);
    }
    let (rows, target) = (a.rows, &mut target[..a.rows * b.columns]);
    let a = Factor { floats: &a.floats[..rows * a.columns], ..a };
    let b = Factor { floats: &b.floats[..a.columns * b.columns], ..b };
    for column in 0..b.columns {
        // Adding to `-0.0` takes no instruction.
        let mut sums = [-0.0; Factor::SMALL];
        for k in 0..a.columns {
            for (row, sum) in sums[..rows].iter_mut().enumerate() {
                *sum += a.at(row, k) * b.at(k, column);
            }
        }
        if sums[..rows].iter().fold(false, |any, sum| any | sum.is_nan()) {
            return add_with_care(target, column * rows, a, b);
        }
        target[column * rows..][..rows].iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
    }
}

/// The entries of `target += a b` from the `first` on.
#[cold]
fn add_with_care(target: &mut [f64], first: usize, a: Factor, b: Factor) {
    for (position, sum) in target.iter_mut().enumerate().skip(first) {
        let (row, column) = (position % a.rows, position / a.rows);
        *sum += (0..a.columns).map(|k| scale(a.at(row, k), b.at(k, column))).sum::<f64>();
    }
}

fn add_any(target: &mut [f64], a: Factor, b: Factor, add_large: AddLarge) {
    // A single row is stored as a column is, and the loops below want long columns.
    let (a, b) = if a.rows == 1 { (b.transposed(), a.transposed()) } else { (a, b) };
    if target.is_empty() || a.columns == 0 {
        return;
    }
    if !(a.is_finite() && b.is_finite()) {
        add_with_care(target, 0, a, b);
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
