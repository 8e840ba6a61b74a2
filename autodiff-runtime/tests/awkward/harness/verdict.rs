//! The standard that an answer is held to.
//!
//! - The value has the bits of the plain call's. Arithmetic may give any NaN for a NaN, but [`MARKED_NAN`] is kept.
//! - A derivative is the oracle's, or is *loud*: a NaN, an infinity or a panic. Where the oracle has none, it is loud.
//! - It may not be loud where it exists and fits in a float, if the plain call itself gets the right finite value.
//! - At an infinite input the derivatives are limits. Second ones may be loud, and a zero may win over an infinity
//!   or a NaN that comes from an input.
//! - Where the plain call's value is NaN, that is loud already, and its derivatives are not looked at.

use super::{Big, Exact, MARKED_NAN, Point};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Order {
    First,
    Second,
}

/// What is known of one function at one point.
pub struct Truth<'a> {
    point: &'a Point,
    plain: &'a [f64],
    oracle: &'a [Exact],
    /// For each output, whether the plain call gets it right.
    is_sound: Vec<bool>,
    /// For each order, the size that errors are measured against, if that is larger than the entry's own.
    sizes: [Big; 2],
}

impl<'a> Truth<'a> {
    pub fn new(point: &'a Point, plain: &'a [f64], oracle: &'a [Exact]) -> Result<Self, String> {
        if plain.len() != oracle.len() {
            return Err(format!("the function has {} floats, and the oracle {}", plain.len(), oracle.len()));
        }
        let largest = |of: fn(Exact) -> Vec<Big>| {
            let entries =
                oracle.iter().zip(plain).filter(|(_, plain)| !plain.is_nan()).flat_map(|(x, _)| of(*x));
            let sizes =
                entries.filter(|entry| entry.is_finite() && !point.is_entrywise).map(|entry| entry.abs());
            sizes.fold(Big::of(point.least_size), |a, b| if b > a { b } else { a })
        };
        // Loosely, since this is to tell an overflow or a cancellation from rounding.
        let size = largest(|x| vec![x.value()]);
        let is_sound = |(&plain, exact): (&f64, &Exact)| {
            let (exact, bound) = (exact.value(), Big::of(1e-3));
            plain.is_finite()
                && (&Big::of(plain) - &exact).abs() <= &bound * &(&exact.abs() + &(&bound * &size))
        };
        let is_sound = plain.iter().zip(oracle).map(is_sound).collect();
        Ok(Self {
            point,
            plain,
            oracle,
            is_sound,
            sizes: [largest(Exact::slopes), largest(Exact::curvatures)],
        })
    }

    fn may_refuse(&self, order: Order) -> bool {
        self.point.may_refuse_from.is_some_and(|from| order >= from)
    }

    /// An operator's result, or `None` for a panic that is allowed.
    pub fn answer<R>(
        &self,
        operator: &str,
        order: Order,
        result: Result<R, String>,
    ) -> Result<Option<R>, String> {
        let lacks = |x: &Exact| {
            x.slopes().iter().any(|slope| !slope.is_finite())
                || order == Order::Second && x.curvatures().iter().any(|entry| !entry.is_finite())
        };
        match result {
            Ok(answer) => Ok(Some(answer)),
            Err(_) if self.may_refuse(order) || self.is_sound.contains(&false) => Ok(None),
            Err(_) if self.oracle.iter().any(lacks) => Ok(None),
            Err(message) => Err(format!("{operator} panics: {message}")),
        }
    }

    pub fn value(&self, operator: &str, got: &[f64]) -> Result<(), String> {
        let is_same = |(got, want): (&f64, &f64)| {
            got.to_bits() == want.to_bits()
                || got.is_nan() && want.is_nan() && want.to_bits() != MARKED_NAN.to_bits()
        };
        match got.len() == self.plain.len() && got.iter().zip(self.plain).all(is_same) {
            true => Ok(()),
            false => Err(format!("{operator} has the value {got:?}, and the plain call {:?}", self.plain)),
        }
    }

    pub fn slope(&self, operator: &str, output: usize, input: usize, got: f64) -> Result<(), String> {
        self.judge(Order::First, output, got, self.oracle[output].slope(input))
            .map_err(|fault| format!("{operator}: d[{output}]/d{input} {fault}"))
    }

    pub fn curvature(
        &self,
        operator: &str,
        output: usize,
        [i, j]: [usize; 2],
        got: f64,
    ) -> Result<(), String> {
        self.judge(Order::Second, output, got, self.oracle[output].curvature(i, j))
            .map_err(|fault| format!("{operator}: d²[{output}]/d{i}d{j} {fault}"))
    }

    /// `want` is `None` if the output is not made from those inputs.
    fn judge(&self, order: Order, output: usize, got: f64, want: Option<Big>) -> Result<(), String> {
        if self.plain[output].is_nan() || want.is_none() && got == 0.0 {
            return Ok(());
        }
        let (point, want) = (self.point, want.unwrap_or_else(|| Big::of(0.0)));
        let (least, greatest) = match point.is_single {
            true => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
            false => (f64::MIN_POSITIVE, f64::MAX),
        };
        let size = &want.abs() + &self.sizes[order as usize];
        let is_limit = point.floats.iter().any(|x| x.is_infinite());
        let is_right = if point.floats.iter().any(|x| !x.is_finite()) && got == 0.0 && !want.is_finite() {
            true
        } else if got.is_finite() {
            let bound = &(&size * &Big::of(point.tolerance)) + &Big::of(least);
            want.is_finite() && (&Big::of(got) - &want).abs() <= bound
        } else {
            let exists = size.to_f64() <= greatest && self.is_sound[output];
            !exists || self.may_refuse(order) || is_limit && order == Order::Second
        };
        if is_right { Ok(()) } else { Err(format!("is {got:?}, not {:?}", want.to_f64())) }
    }
}
