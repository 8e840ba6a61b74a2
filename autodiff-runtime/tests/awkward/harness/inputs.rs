//! The awkward inputs, and what may be asked at each. Sets of them are joined with `+`.

use super::verdict::Order;
use std::ops::Add;

pub const NAN: f64 = f64::NAN;
pub const INFINITY: f64 = f64::INFINITY;
/// A NaN with a payload, which moving it must keep.
pub const MARKED_NAN: f64 = f64::from_bits(0x7ffc_5a5a_0000_0000);

#[derive(Clone)]
pub struct Point {
    pub floats: Vec<f64>,
    pub(super) is_single: bool,
    pub(super) is_entrywise: bool,
    pub(super) tolerance: f64,
    pub(super) least_size: f64,
    pub(super) may_refuse_from: Option<Order>,
}

/// By default, an error is measured against the largest derivative of its order at that point.
#[derive(Clone)]
pub struct Inputs {
    pub(super) points: Vec<Point>,
}

impl Add for Inputs {
    type Output = Self;
    fn add(mut self, other: Self) -> Self {
        self.points.extend(other.points);
        self
    }
}

impl Inputs {
    fn each(mut self, change: impl Fn(&mut Point)) -> Self {
        self.points.iter_mut().for_each(change);
        self
    }

    /// Only the points that pass `test`.
    pub fn only(mut self, test: impl Fn(&[f64]) -> bool) -> Self {
        self.points.retain(|point| test(&point.floats));
        self
    }

    /// Each point, with each of `others` after it.
    pub fn by(self, others: Self) -> Self {
        let joined =
            |a: &Point, b: &Point| Point { floats: [&a.floats[..], &b.floats].concat(), ..a.clone() };
        let points = self.points.iter().flat_map(|a| others.points.iter().map(|b| joined(a, b)));
        Self { points: points.collect() }
    }

    /// For a function that computes in `f32`. Extreme sizes shrink in proportion to its range: 1e150 to about 1e18.
    pub fn single(self) -> Self {
        self.each(|point| {
            for float in point.floats.iter_mut().filter(|float| float.is_normal()) {
                let exponent = float.abs().log2().floor();
                if exponent.abs() > 100.0 {
                    *float = *float / exponent.exp2() * (exponent / 8.3).round().exp2();
                }
                *float = f64::from(*float as f32);
            }
            (point.is_single, point.tolerance) = (true, point.tolerance.max(1e-4));
        })
    }

    /// Each derivative must be right to its own size, however small.
    pub fn entrywise(self) -> Self {
        self.each(|point| point.is_entrywise = true)
    }

    /// Errors are measured against at least `size`: that of terms which cancel.
    pub fn against(self, size: f64) -> Self {
        self.each(|point| point.least_size = size)
    }

    pub fn within(self, tolerance: f64) -> Self {
        self.each(|point| point.tolerance = tolerance)
    }

    /// A derivative may be loud even where it exists. It still may not be wrong.
    pub fn may_refuse(self) -> Self {
        self.each(|point| point.may_refuse_from = Some(Order::First))
    }

    /// The same, of second derivatives alone.
    pub fn may_refuse_second(self) -> Self {
        self.each(|point| point.may_refuse_from = point.may_refuse_from.or(Some(Order::Second)))
    }
}

/// These points.
pub fn at<P: AsRef<[f64]>>(points: impl IntoIterator<Item = P>) -> Inputs {
    let point = |floats: P| Point {
        floats: floats.as_ref().to_vec(),
        is_single: false,
        is_entrywise: false,
        tolerance: 1e-11,
        least_size: 0.0,
        may_refuse_from: None,
    };
    Inputs { points: points.into_iter().map(point).collect() }
}

/// A point of one float for each of these.
pub fn each_of(floats: &[f64]) -> Inputs {
    at(floats.chunks(1))
}

/// Every combination of `count` awkward floats, for a function of one to three scalars.
pub fn reals(count: usize) -> Inputs {
    const FOR_THREE: &[f64] = &[0.0, 1.0, -2.5, 1e150, INFINITY, NAN];
    const FOR_TWO: &[f64] = &[-0.0, 2.0, 0.3, 1.0 + f64::EPSILON, 1e-150, 1e200, 1e-200, -INFINITY];
    const FOR_ONE: &[f64] = &[
        -1.0,
        0.5,
        3.0,
        1.0 - f64::EPSILON,
        -1e150,
        -1e-150,
        1e300,
        1e-300,
        1e-9,
        20.0,
        -40.0,
        700.0,
        -700.0,
    ];
    let floats = each_of(&[FOR_THREE, FOR_TWO, FOR_ONE][..4 - count].concat()).entrywise();
    (1..count).fold(floats.clone(), |points, _| points.by(floats.clone()))
}

/// `count` floats that are exact in `f32`, no two of the same size.
pub fn ordinary(count: usize) -> Vec<f64> {
    (0..count).map(|i| ((i * 29 + 17) % 67 + 8) as f64 / if i % 3 == 1 { -32.0 } else { 32.0 }).collect()
}

/// An ordinary point of `count` floats, times each of `factors`.
pub fn scaled(count: usize, factors: &[f64]) -> Inputs {
    at(factors.iter().map(|factor| ordinary(count).iter().map(|x| x * factor).collect::<Vec<_>>()))
}

/// An ordinary point with each of `entries` in its first place, in a middle one, and in its last.
pub fn holding(count: usize, entries: &[f64]) -> Inputs {
    let mut places = vec![0, count / 2, count - 1];
    places.dedup();
    let with = |place: usize, entry: f64| {
        let mut floats = ordinary(count);
        floats[place] = entry;
        floats
    };
    at(places.into_iter().flat_map(|place| entries.iter().map(move |&entry| with(place, entry))))
}

/// All `count` floats equal, and equal but for the last bit in either precision.
pub fn ties(count: usize) -> Inputs {
    let apart = |gap: f64| (0..count).map(|i| 0.1 * (1.0 + gap * (i % 2) as f64)).collect::<Vec<_>>();
    at([0.0, f64::EPSILON, f32::EPSILON.into()].map(apart))
}

/// What applies to any list of `count` floats: zeros, ties, extreme sizes, a NaN and infinities.
pub fn lists(count: usize) -> Inputs {
    scaled(count, &[1.0, 0.0, 1e150, 1e-150]) + ties(count) + holding(count, &[0.0, MARKED_NAN, INFINITY])
}

/// [`lists`] for operands of these lengths, and each operand in turn at zero and at extreme sizes.
pub fn operands(lengths: &[usize]) -> Inputs {
    let count = lengths.iter().sum();
    let resized = |which: usize, factor: f64| {
        let mut floats = ordinary(count);
        floats[lengths[..which].iter().sum()..][..lengths[which]].iter_mut().for_each(|x| *x *= factor);
        floats
    };
    lists(count) + at((0..lengths.len()).flat_map(|which| [0.0, 1e150, 1e-150].map(|k| resized(which, k))))
}

/// Two vectors of `count` floats that are parallel or opposite: exactly, and but for rounding.
pub fn parallel(count: usize) -> Inputs {
    let first: Vec<_> = ordinary(count).iter().map(|x| x / 3.0).collect();
    at([1.0, 2.0, -4.0, 3.0, -0.7].map(|k| [first.clone(), first.iter().map(|x| k * x).collect()].concat()))
}

/// The point of no floats.
pub fn empty() -> Inputs {
    at([[]])
}
