//! The arithmetic of the [`maps`](super::maps) that solve and invert. Inlined for a static shape, its loops unroll.

use crate::real::scale;
use crate::step::block::has_nan;

/// A matrix, as a function of a row and a column.
pub trait Entry: Copy + Fn(usize, usize) -> f64 {}

impl<F: Copy + Fn(usize, usize) -> f64> Entry for F {}

/// Writes the product by columns, in which a zero wins over an infinity or a NaN.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn product(sums: &mut [f64], [rows, inner, columns]: [usize; 3], a: impl Entry, b: impl Entry) {
    #[cold]
    #[inline(never)]
    fn with_care(inner: usize, term: &dyn Fn(usize) -> (f64, f64)) -> f64 {
        (0..inner).map(term).map(|(a, b)| scale(a, b)).sum()
    }
    for j in 0..columns {
        for i in 0..rows {
            // Adding to `-0.0` takes no instruction.
            let mut sum = -0.0;
            for k in 0..inner {
                sum += a(i, k) * b(k, j);
            }
            sums[j * rows + i] = sum;
        }
    }
    if has_nan(sums) {
        for (position, sum) in sums.iter_mut().enumerate() {
            *sum = with_care(inner, &move |k| (a(position % rows, k), b(k, position / rows)));
        }
    }
}

/// Writes `(L Lᵀ)⁻¹ right` by columns, where a zero wins as in [`product`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn solve(unknowns: &mut [f64], [n, columns]: [usize; 2], lower: &[f64], right: impl Entry) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn substitute(
        x: &mut [f64],
        [n, columns]: [usize; 2],
        lower: &[f64],
        right: impl Entry,
        times: impl Fn(f64, f64) -> f64,
    ) {
        let (lower, x) = (&lower[..n * n], &mut x[..n * columns]);
        // The columns take turns, so that they do not wait for one another.
        for i in 0..n {
            let reciprocal = lower[i * n + i].recip();
            for j in 0..columns {
                let rest = (0..i).fold(right(i, j), |rest, k| rest - times(lower[k * n + i], x[j * n + k]));
                x[j * n + i] = times(rest, reciprocal);
            }
        }
        for i in (0..n).rev() {
            let reciprocal = lower[i * n + i].recip();
            for j in 0..columns {
                let rest =
                    (i + 1..n).fold(x[j * n + i], |rest, k| rest - times(lower[i * n + k], x[j * n + k]));
                x[j * n + i] = times(rest, reciprocal);
            }
        }
    }
    #[cold]
    #[inline(never)]
    fn with_care(x: &mut [f64], shape: [usize; 2], lower: &[f64], right: &dyn Fn(usize, usize) -> f64) {
        substitute(x, shape, lower, right, scale);
    }
    substitute(unknowns, [n, columns], lower, right, |a, b| a * b);
    if has_nan(unknowns) {
        with_care(unknowns, [n, columns], lower, &{ right });
    }
}

/// From the adjoint of a symmetric matrix to that of the lower triangle that is stored for it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn fold_symmetric(adjoints: &mut [f64], n: usize) {
    for j in 0..n {
        for i in j + 1..n {
            adjoints[j * n + i] += std::mem::take(&mut adjoints[i * n + j]);
        }
    }
}
