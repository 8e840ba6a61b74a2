//! Arithmetic on vectors of floats. As in the chain rule, a zero wins over an infinity or a NaN.

use crate::real::scale;

#[inline]
pub fn is_zero(floats: &[f64]) -> bool {
    floats.iter().all(|&float| float == 0.0)
}

/// The largest size of a float that is not NaN.
pub fn largest<'a>(floats: impl IntoIterator<Item = &'a f64>) -> f64 {
    floats.into_iter().fold(0.0, |largest, float| float.abs().max(largest))
}

/// The power of two that is next below a size. Dividing by it is exact.
pub fn binade(size: f64) -> f64 {
    if size == 0.0 { 1.0 } else { f64::from_bits(size.to_bits() & 0x7ff << 52).max(f64::MIN_POSITIVE) }
}

#[inline]
pub fn over(numerator: f64, denominator: f64) -> f64 {
    if numerator == 0.0 { 0.0 } else { numerator / denominator }
}

/// Eight partial sums vectorise.
#[inline]
pub(super) fn plain_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a
        .iter()
        .zip(b)
        .fold([0.0; 8], |sums: [f64; 8], (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let plain = plain_dot(a, b);
    if plain.is_nan() { a.iter().zip(b).map(|(&a, &b)| scale(a, b)).sum() } else { plain }
}

/// `target += factor * floats`.
#[inline]
pub fn add_scaled(target: &mut [f64], factor: f64, floats: &[f64]) {
    if !factor.is_finite() {
        target.iter_mut().zip(floats).for_each(|(sum, &float)| *sum += scale(factor, float));
    } else if factor != 0.0 {
        target.iter_mut().zip(floats).for_each(|(sum, float)| *sum += factor * float);
    }
}

pub fn scale_all(floats: &mut [f64], factor: f64) {
    floats.iter_mut().for_each(|float| *float = scale(*float, factor));
}

/// Divides a vector by its length, unless it is zero, and returns that length. No square overflows or underflows.
pub fn normalize(floats: &mut [f64]) -> f64 {
    let squared = plain_dot(floats, floats);
    let (unit, squared) = if (1e-280..1e280).contains(&squared) {
        (1.0, squared)
    } else {
        let unit = binade(largest(&*floats));
        floats.iter_mut().for_each(|float| *float /= unit);
        (unit, plain_dot(floats, floats))
    };
    let length = squared.sqrt();
    if length != 0.0 {
        floats.iter_mut().for_each(|float| *float /= length);
    }
    unit * length
}

/// Makes `tangent` the change along it of `unit`, which is a vector over its `length`.
///
/// The Jacobian `(I - u uᵀ) / length` is symmetric, so this pulls back too.
pub fn turn(tangent: &mut [f64], unit: &[f64], length: f64) {
    add_scaled(tangent, -dot(unit, tangent), unit);
    tangent.iter_mut().for_each(|float| *float = over(*float, length));
}
