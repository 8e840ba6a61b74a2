//! How the parts of a [`Spectrum`], and the functions that are defined through it, change with the matrix.
//!
//! A gap that is too small to divide by is NaN. It reaches only what depends on the vectors of the two values.

use super::matrices::{Square, Times, column, is_finite};
use super::spectrum::Spectrum;
use crate::interop::bulk::Way;
use crate::interop::bulk::vectors::{add_scaled, dot, largest, over, scale_all};
use crate::real::scale;
use nalgebra::DMatrix;

/// Which of the two sets of singular vectors.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

/// The part of each column that is outside the span of the orthonormal `basis`, unless that spans everything.
#[inline]
fn outside(basis: &DMatrix<f64>, columns: impl FnOnce() -> DMatrix<f64>) -> Option<DMatrix<f64>> {
    let columns = (!basis.is_square()).then(columns)?;
    Some(&columns - basis.times(&basis.tr_times(&columns)))
}

impl Spectrum {
    /// The `i`th value has the tangent `uᵢᵀ dA vᵢ`.
    #[inline]
    pub fn of_values(&self, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        if way == Way::Pull {
            return self.left.map_with_location(|_, i, entry| scale(entry, source[i])).times_tr(&self.right);
        }
        let images = source.times(&self.right);
        DMatrix::from_fn(self.values.len(), 1, |i, _| dot(column(&self.left, i), column(&images, i)))
    }

    /// [`Self::of_values`], for a caller who has the vectors too.
    ///
    /// The NaN of two tied vectors is lost if they are multiplied by zero, as they are in the logarithm of the identity.
    /// Cotangents that tell the two values apart show such a use, and have no slope in what couples them.
    #[inline]
    pub fn of_values_with_vectors(&self, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        let count = self.values.len();
        let is_split = |i: usize, j: usize| {
            self.returned[i] == self.returned[j] && (source[i] - source[j]).abs() > 1e-4 * source[i].abs()
        };
        if way == Way::Push || !(0..count).any(|i| (0..count).any(|j| is_split(i, j))) {
            return self.of_values(way, source);
        }
        let couplings = Square::from_fn(count, count, |i, j| if is_split(i, j) { f64::NAN } else { 0.0 });
        self.left.times(&couplings).times_tr(&self.right) + self.of_values(way, source)
    }

    /// The same for singular values. A zero whose vectors are not unique is at the tip of a cone, and hides their NaN
    /// in `U S Vᵀ`, so it has a NaN of its own.
    #[inline]
    pub fn of_singular_values_with_vectors(&self, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        let zeros = self.returned.iter().filter(|&&value| value == 0.0).count();
        let are_free = zeros > 1 || self.left.nrows() != self.right.nrows();
        let is_tip = |i: usize| are_free && self.returned[i] == 0.0;
        match way {
            Way::Push => {
                self.of_values(way, source).map_with_location(|i, _, x| if is_tip(i) { f64::NAN } else { x })
            }
            Way::Pull => {
                let source =
                    source.map_with_location(|i, _, x| if is_tip(i) { scale(x, f64::NAN) } else { x });
                self.of_values_with_vectors(way, source)
            }
        }
    }

    /// Singular values are sizes in order, so they have the kinks of `abs` and `max`: one that is zero has no slope,
    /// and those that are equal share theirs. Each vector of a tie is arbitrary, but that share is not.
    #[inline]
    pub fn of_ordered_values(&self, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        let shared = |mut slopes: DMatrix<f64>| {
            let mut first = 0;
            for end in
                (1..=slopes.len()).filter(|&end| end == self.values.len() || !self.are_equal(end - 1, end))
            {
                let tie = &mut slopes.as_mut_slice()[first..end];
                let mean = tie.iter().sum::<f64>() / tie.len() as f64;
                tie.fill(if self.is_zero(end - 1) { 0.0 } else { mean });
                first = end;
            }
            slopes
        };
        if way == Way::Push {
            shared(self.of_values(way, source))
        } else {
            self.of_values(way, shared(source))
        }
    }

    /// `dV = V (G ∘ (Vᵀ dA V))`, where `G` holds the reciprocals of the gaps between the eigenvalues.
    #[inline]
    pub fn of_eigenvectors(&self, way: Way, source: Square) -> Square {
        let over_gaps = |matrix: Square| {
            matrix.map_with_location(|i, j, x| if i == j { 0.0 } else { over(x, self.gap(i, j)) })
        };
        let (vectors, turned) = (&self.left, self.left.tr_times(&source));
        match way {
            Way::Push => vectors.times(&over_gaps(turned.times(vectors))),
            Way::Pull => vectors.times(&over_gaps(turned)).times_tr(vectors),
        }
    }

    /// The map from `dA` to `dU` for the left side, and from `dAᵀ` to `dV` for the right.
    #[inline]
    pub fn of_singular_vectors(&self, side: Side, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        let (u, v) = if side == Side::Left { (&self.left, &self.right) } else { (&self.right, &self.left) };
        let s = &self.values;
        // `x sₖ / (sⱼ² - sᵢ²)`, without the squares.
        let weigh = |x: f64, k: usize, i: usize, j: usize| match i == j {
            true => 0.0,
            false => scale(x, s[k] / (s[i] + s[j]) / self.gap(i, j)),
        };
        let over_values = |m: DMatrix<f64>| m.map_with_location(|_, j, x| over(x, self.divisor(j)));
        let source = if way == Way::Push { source.times(v) } else { source };
        let p = u.tr_times(&source);
        let rates = p.map_with_location(|i, j, x| match way {
            Way::Push => weigh(x, j, i, j) + weigh(p[(j, i)], i, i, j),
            Way::Pull => weigh(x, j, i, j) - weigh(p[(j, i)], j, i, j),
        });
        let image = outside(u, || source).into_iter().fold(u.times(&rates), |sum, m| sum + over_values(m));
        if way == Way::Push { image } else { image.times_tr(v) }
    }

    /// The map to the tangent of `V G Uᵀ`, where `G` inverts the values that are kept and has zeros for the others.
    #[inline]
    pub fn of_pseudo_inverse(&self, is_kept: &[bool], way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        // The pull is the push for the transposed matrix.
        let (u, v) = if way == Way::Push { (&self.left, &self.right) } else { (&self.right, &self.left) };
        let invert = |x: f64, i: usize| if is_kept[i] { over(x, self.divisor(i)) } else { 0.0 };
        let images = source.times(v);
        let p = u.tr_times(&images);
        let core = p.map_with_location(|i, j, x| {
            if is_kept[i] == is_kept[j] {
                return -invert(invert(x, i), j);
            }
            // The vectors of a value that is kept turn towards those of one that is cut off.
            let (kept, cut) = if is_kept[i] { (i, j) } else { (j, i) };
            let (s, c) = (self.divisor(kept), self.values[cut]);
            over(over(p[(j, i)] + scale(x, c / s), s + c), self.gap(cut, kept))
        });
        let invert_twice = |m: DMatrix<f64>| m.map_with_location(|_, i, x| invert(invert(x, i), i));
        let off_range = outside(u, || images).map(|m| v.times_tr(&invert_twice(m)));
        let off_domain = outside(v, || source.tr_times(u)).map(|m| invert_twice(m).times_tr(u));
        off_range.into_iter().chain(off_domain).fold(v.times(&core).times_tr(u), |sum, term| sum + term)
    }
}

/// The exponential of `[[A, dA], [0, A]]` has the tangent of `exp A` as its top right block.
///
/// nalgebra's algorithm need not end for entries that are not finite, so it is given none.
#[inline]
pub fn of_exponential(a: &Square, way: Way, source: Square) -> Square {
    let size = a.nrows();
    if size == 1 || !is_finite(a) {
        let slope = if size == 1 { a[0].exp() } else { f64::NAN };
        return Square::repeat(size, size, source.iter().map(|&x| scale(x, slope)).sum());
    }
    let along = |direction: Square| {
        // The block is linear in `dA`, whose size would otherwise choose how often the algorithm squares.
        let unit = largest(direction.as_slice()).max(f64::MIN_POSITIVE);
        let mut block =
            Square::identity(2, 2).kronecker(&if way == Way::Push { a.clone() } else { a.transpose() });
        block.view_mut((0, size), (size, size)).copy_from(&(direction / unit));
        let mut image = block.exp().view((0, size), (size, size)).into_owned();
        scale_all(image.as_mut_slice(), unit);
        image
    };
    let mut image = along(source.map(|x| if x.is_finite() { x } else { 0.0 }));
    for (position, &x) in source.iter().enumerate().filter(|(_, x)| !x.is_finite()) {
        if image.iter().any(|entry| !entry.is_nan()) {
            let slopes = along(Square::from_fn(size, size, |i, j| f64::from(j * size + i == position)));
            add_scaled(image.as_mut_slice(), x, slopes.as_slice());
        }
    }
    image
}
