//! The partial derivatives of every real function, stated once.
//!
//! Each takes the arguments and the result, and serves both modes and both precisions. The forms avoid
//! needless overflow and cancellation, and the convention at each kink stands beside it.

use super::{rarely, scale};
use std::f64::consts::{LN_2, LN_10, PI};

macro_rules! table {
    ($($(#[$doc:meta])* $name:ident($($argument:pat),*) = $result:pat => [$($partial:expr),*];)*) => {$(
        $(#[$doc])*
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name(
            [$($argument),*]: [f64; table!(@count $($argument),*)],
            $result: f64,
        ) -> [f64; table!(@count $($argument),*)] {
            [$($partial),*]
        }
    )*};
    (@count $($argument:pat),*) => { [$(stringify!($argument)),*].len() };
}

table! {
    neg(_) = _ => [-1.0];
    add(_, _) = _ => [1.0, 1.0];
    sub(_, _) = _ => [1.0, -1.0];
    mul(x, y) = _ => [y, x];
    /// `-x / y²` would overflow in `y²`.
    div(_, y) = z => [1.0 / y, -z / y];
    rem(x, y) = z => [1.0, -quotient(x, y, z)];
    rem_euclid(x, y) = z => [1.0, -quotient(x, y, z)];
    div_euclid(_, _) = _ => [0.0, 0.0];
    mul_add(x, y, _) = _ => [y, x, 1.0];
    midpoint(_, _) = _ => [0.5, 0.5];
    recip(_) = z => [-z * z];
    to_degrees(_) = _ => [180.0 / PI];
    to_radians(_) = _ => [PI / 180.0];

    // Steps have slope 0, at the jumps too.
    floor(_) = _ => [0.0];
    ceil(_) = _ => [0.0];
    round(_) = _ => [0.0];
    round_ties_even(_) = _ => [0.0];
    trunc(_) = _ => [0.0];
    signum(_) = _ => [0.0];
    fract(_) = _ => [1.0];
    next_up(_) = _ => [1.0];
    next_down(_) = _ => [1.0];

    abs(x) = _ => [sign(x)];
    copysign(x, _) = z => [sign(x) * sign(z), 0.0];
    abs_sub(x, y) = _ => [step(x > y), -step(x > y)];
    max(x, y) = _ => [share(x > y, x, y), share(y > x, y, x)];
    min(x, y) = _ => [share(x < y, x, y), share(y < x, y, x)];
    /// On a bound, all goes to `x`.
    clamp(x, low, high) = _ => [step(!(x < low || x > high)), step(x < low), step(x > high)];

    /// The absolute value keeps `sqrt(-0.0)` from having a slope of minus infinity.
    sqrt(_) = z => [0.5 / z.abs()];
    cbrt(_) = z => [1.0 / (3.0 * z * z)];
    hypot(x, y) = z => [direction(x, y, z), direction(y, x, z)];
    powf(x, y) = z => [power_slope(x, y, z), if x == 0.0 && y > 0.0 { 0.0 } else { z * x.ln() }];

    exp(_) = z => [z];
    exp2(_) = z => [z * LN_2];
    /// `z + 1` would cancel for negative `x`.
    exp_m1(x) = _ => [x.exp()];
    ln(x) = _ => [1.0 / x];
    ln_1p(x) = _ => [1.0 / (1.0 + x)];
    log2(x) = _ => [1.0 / x / LN_2];
    log10(x) = _ => [1.0 / x / LN_10];
    log(x, base) = z => [1.0 / x / base.ln(), -z / base / base.ln()];

    /// The zero keeps the two in one place, where the optimiser makes them one call.
    sin(x) = z => [x.cos() + 0.0 * z];
    cos(x) = z => [0.0 * z - x.sin()];
    tan(_) = z => [1.0 + z * z];
    asin(x) = _ => [1.0 / ((1.0 - x) * (1.0 + x)).sqrt()];
    acos(x) = _ => [-1.0 / ((1.0 - x) * (1.0 + x)).sqrt()];
    atan(x) = _ => [if x.abs() < 1e150 { 1.0 / (1.0 + x * x) } else { 1.0 / x / x }];
    atan2(y, x) = _ => [over_squared_length(x, y), -over_squared_length(y, x)];

    sinh(x) = _ => [x.cosh()];
    cosh(x) = _ => [x.sinh()];
    /// `1 - z²` cancels as `z` nears 1.
    tanh(x) = z => [if x.abs() < 2.0 { (1.0 - z) * (1.0 + z) } else { sech_squared(x) }];
    asinh(x) = _ => [1.0 / x.hypot(1.0)];
    acosh(x) = _ => [1.0 / (x - 1.0).sqrt() / (x + 1.0).sqrt()];
    atanh(x) = _ => [1.0 / ((1.0 - x) * (1.0 + x))];
}

/// The slope of `x.powi(n)`, which is `z`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn powi(x: f64, n: i32, z: f64) -> f64 {
    match n {
        0 => 0.0,
        1 => 1.0,
        2 => 2.0 * x,
        3..=16 => f64::from(n) * x.powi(n - 1),
        _ => power_slope(x, n.into(), z),
    }
}

/// `y * x^(y - 1)`. It reuses `z = x^y`, unless that has overflowed or lost digits.
#[cfg_attr(not(debug_assertions), inline(always))]
fn power_slope(x: f64, y: f64, z: f64) -> f64 {
    // These bounds hold in both precisions.
    if (1e-30..1e30).contains(&z.abs()) && y != 0.0 {
        y * (z / x)
    } else if y == 0.0 {
        0.0
    } else {
        scale(y, x.powf(y - 1.0))
    }
}

/// The whole number `q` for which `x = q * y + remainder`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn quotient(x: f64, y: f64, remainder: f64) -> f64 {
    ((x - remainder) / y).round()
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn step(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

/// 0 at zero, where `signum` is not.
#[cfg_attr(not(debug_assertions), inline(always))]
fn sign(x: f64) -> f64 {
    if x.is_nan() { x } else { step(x > 0.0) - step(x < 0.0) }
}

/// The share of `this` in a `max` or `min`: half at a tie, and all if only the other side is NaN.
#[cfg_attr(not(debug_assertions), inline(always))]
fn share(wins: bool, this: f64, other: f64) -> f64 {
    if this != other && !this.is_nan() && !other.is_nan() {
        return step(wins);
    }
    rarely();
    if this == other { 0.5 } else { step(!this.is_nan()) }
}

/// `x / length`, where `length = hypot(x, y)` may have overflowed; 0 at the origin.
#[cfg_attr(not(debug_assertions), inline(always))]
fn direction(x: f64, y: f64, length: f64) -> f64 {
    if length == 0.0 {
        0.0
    } else if length.is_infinite() {
        (0.5 * x) / (0.5 * x).hypot(0.5 * y)
    } else {
        x / length
    }
}

/// `x / (x² + y²)`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn over_squared_length(x: f64, y: f64) -> f64 {
    let squared = x * x + y * y;
    if squared.is_normal() {
        return x / squared;
    }
    let length = x.hypot(y);
    if length.is_infinite() { 0.0 } else { x / length / length }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn sech_squared(x: f64) -> f64 {
    let decay = (-2.0 * x.abs()).exp();
    4.0 * decay / ((1.0 + decay) * (1.0 + decay))
}
