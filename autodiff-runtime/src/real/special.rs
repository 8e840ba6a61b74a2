//! The partial derivatives of the functions that math libraries have and floats lack.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

#[inline]
pub fn erf([x]: [f64; 1], _: f64) -> [f64; 1] {
    [FRAC_2_SQRT_PI * (-x * x).exp()]
}

#[inline]
pub fn erfc(x: [f64; 1], z: f64) -> [f64; 1] {
    [-erf(x, z)[0]]
}

#[inline]
pub fn lgamma([x]: [f64; 1], _: f64) -> [f64; 1] {
    [digamma(x)]
}

#[inline]
pub fn tgamma([x]: [f64; 1], z: f64) -> [f64; 1] {
    [z * digamma(x)]
}

/// The slope of the Bessel function `family(order, x)`, of either kind: `(C₍ₙ₋₁₎ - C₍ₙ₊₁₎) / 2`, which needs no
/// division by `x`.
#[inline]
pub fn bessel(family: impl Fn(i32, f64) -> f64, order: i32, x: f64) -> f64 {
    if order == 0 {
        return -family(1, x);
    }
    let (below, above) = (family(order.saturating_sub(1), x), family(order.saturating_add(1), x));
    // Near zero, both of the second kind overflow, and the one of higher degree dominates.
    match below.is_infinite() && above.is_infinite() {
        true if order > 0 => -above,
        true => below,
        false => 0.5 * below - 0.5 * above,
    }
}

/// `ψ(x)`, the slope of `ln |Γ(x)|`. It is NaN at the negative integers, where the two sides disagree.
pub fn digamma(x: f64) -> f64 {
    if x < 0.0 {
        // Reflection. The cotangent has period 1, and reducing first is exact where `π x` is not.
        let offset = x - x.round();
        return if offset == 0.0 { f64::NAN } else { digamma(1.0 - x) - PI / (PI * offset).tan() };
    }
    // `ψ(x) = ψ(x + 1) - 1 / x` reaches the range where the asymptotic series is exact to rounding.
    let (mut x, mut steps) = (x, 0.0);
    while x < 10.0 {
        steps += 1.0 / x;
        x += 1.0;
    }
    /// `B₂ₖ / 2k`, for the Bernoulli numbers `B`.
    const SERIES: [f64; 7] =
        [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0, -691.0 / 32760.0, 1.0 / 12.0];
    let inverse_square = 1.0 / x / x;
    let tail = SERIES.iter().rev().fold(0.0, |sum, coefficient| (sum + coefficient) * inverse_square);
    x.ln() - 0.5 / x - tail - steps
}

/// `ψ'(x)`. It is infinite at zero and the negative integers.
pub fn trigamma(x: f64) -> f64 {
    if x < 0.0 {
        // Reflection, reduced as in `digamma`.
        return (PI / (PI * (x - x.round())).sin()).powi(2) - trigamma(1.0 - x);
    }
    let (mut x, mut steps) = (x, 0.0);
    while x < 12.0 {
        steps += 1.0 / x / x;
        x += 1.0;
    }
    /// The Bernoulli numbers `B₂ₖ`.
    const SERIES: [f64; 7] =
        [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0];
    let inverse_square = 1.0 / x / x;
    let tail = SERIES.iter().rev().fold(0.0, |sum, coefficient| (sum + coefficient) * inverse_square);
    (1.0 + 0.5 / x + tail) / x + steps
}

/// The second derivative of `family(order, x)`: the recurrence of [`bessel`], applied to the slopes.
pub fn bessel_curvature(family: impl Fn(i32, f64) -> f64, order: i32, x: f64) -> [f64; 3] {
    [bessel(|order, x| bessel(&family, order, x), order, x), 0.0, 0.0]
}
