//! Functions without loops, whose values stay in registers where their types allow.

use crate::heap::allocations;
use autodiff_runtime::{check, prelude::*};
use std::ops::{Add, Mul, Neg};

/// Checks both modes against differences, and that a gradient allocates nothing once the thread has its workspace.
macro_rules! case {
    ($function:path $(, $argument:expr)*) => {
        check::derivatives!($function $(, $argument)*).unwrap();
        let gradient = || _ = gradient!($function $(, $argument)*);
        gradient();
        assert_eq!(allocations(gradient), 0, "{}", stringify!($function));
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

const P: Point = Point { x: 0.7, y: -1.3 };
const Q: Point = Point { x: 0.4, y: 2.1 };

#[differentiable]
impl Point {
    const UNIT: Self = Self { x: 1.0, y: 0.0 };

    fn new(x: f64, y: f64) -> Self {
        Self { y, x }
    }

    fn dot(&self, other: &Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// Not the method of floats.
    fn abs(self) -> f64 {
        self.dot(&self).sqrt() + self.dot(&Self::UNIT)
    }
}

#[differentiable]
impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self::Output {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

/// It differs from the sum of values, so that taking one for the other shows.
#[differentiable]
impl<'a> Add<&'a Point> for &Point {
    type Output = Point;
    fn add(self, other: &'a Point) -> Point {
        Point { x: (self.x + other.x).sin(), ..*other }
    }
}

#[differentiable]
impl Mul<Point> for f64 {
    type Output = Point;
    fn mul(self, Point { x, y }: Point) -> Point {
        Point::new(self * x, self * y)
    }
}

#[differentiable]
impl Neg for Point {
    type Output = Point;
    fn neg(self) -> Point {
        -1.0 * self
    }
}

#[differentiable]
fn operators(p: Point, q: &Point, k: f64) -> f64 {
    (p + *q).abs() * (&p + q).abs() + (k * -p).dot(q) + Point::abs(p)
}

#[test]
fn operators_and_methods_go_by_type() {
    case!(operators, P, &Q, 1.5);
}

#[differentiable]
fn branches(x: f64, y: f64) -> f64 {
    let (mut low, mut high) = (x, y);
    if low > high {
        (low, high) = (high, low);
    }
    if high < 0.0 || (low > 1.0 && !(high > 5.0 || low > 4.0)) {
        return low * high;
    }
    let sign = if low < 0.0 { -1.0 } else { high.sin() };
    low *= sign;
    low + high.powi(3)
}

#[differentiable]
fn early_returns(x: f64, y: f64) -> f64 {
    let mut z = x * y;
    if x > 0.0 {
        z += y.exp();
        if y > 0.0 {
            return z * z;
        }
        z -= x.ln();
    } else if y < -1.0 && x < -1.0 {
        z = 2.0;
    }
    z.atan2(x)
}

#[test]
fn every_branch_is_followed() {
    for (x, y) in [(0.5, 2.0), (2.0, 0.5), (-1.5, -2.0), (2.0, 3.0), (-1.0, 7.0), (2.0, -3.0)] {
        check::derivatives!(branches, x, y).unwrap();
        check::derivatives!(early_returns, x, y).unwrap();
    }
    case!(early_returns, 0.5, -2.0);
}

#[derive(Clone, Differentiable)]
struct Mixed {
    is_on: bool,
    weights: [f64; 3],
    power: i32,
    pair: (u8, Point),
    count: usize,
}

#[differentiable]
fn parts(mut mixed: Mixed, k: f64) -> (Mixed, [f64; 2]) {
    let [first, _, last] = mixed.weights;
    mixed.weights[1] *= k.powi(mixed.power);
    mixed.pair.1.x = if mixed.is_on { first * last } else { 0.0 };
    let (sin, cos) = (k / mixed.count as f64).sin_cos();
    (mixed, [sin * without_derivative(2.0), cos * last])
}

#[differentiable]
fn total_of_parts(mixed: Mixed, k: f64) -> f64 {
    let (mixed, [a, b]) = parts(mixed, k);
    mixed.weights[1] * mixed.pair.1.abs() + a * b
}

const MIXED: Mixed = Mixed { is_on: true, weights: [0.3, 1.1, -0.8], power: 3, pair: (7, Q), count: 4 };

#[test]
fn fields_of_any_size_are_read_and_written() {
    check::derivatives!(parts, MIXED, 1.2).unwrap();
    case!(total_of_parts, MIXED, 1.2);
}

#[differentiable]
fn norm(x: f64, y: f64) -> f64 {
    let _unused = (x - 1.0).ln();
    0.0 * x.sqrt() + without_derivative(y) * y
}

#[test]
fn a_zero_still_wins_over_an_infinity() {
    assert_eq!(gradient!(norm, 0.0, 3.0), (0.0, 3.0));
    assert_eq!(vjp!(norm, 0.0, 3.0).1(2.0), (0.0, 6.0));
    assert_eq!(jvp!(norm, 0.0 => 1.0, 3.0 => 1.0), (9.0, 3.0));
}

#[differentiable]
fn is_even(x: f64) -> f64 {
    if x < 1.0 { x } else { 2.0 * is_odd(x - 1.0) }
}

#[differentiable]
fn is_odd(x: f64) -> f64 {
    if x < 1.0 { x * x } else { is_even(x - 1.0).sin() }
}

#[differentiable]
trait Consumed {
    fn size(self) -> f64;
}

#[differentiable]
impl Consumed for Point {
    fn size(self) -> f64 {
        self.x * self.y
    }
}

#[differentiable]
impl Point {
    fn size(&self) -> f64 {
        self.x + self.y
    }
}

#[differentiable]
fn sizes(p: Point, q: &Point) -> f64 {
    p.size() * q.size()
}

#[test]
fn a_traits_method_that_autoderef_reaches_first_is_the_one() {
    check::derivatives!(sizes, P, &Q).unwrap();
}

type Single = f32;
type Floats = [f64];
type Borrowed<'a> = &'a f64;

#[derive(Clone, Differentiable)]
struct Frozen {
    free: f64,
    #[no_derivative]
    fixed: f64,
}

#[derive(Clone, Differentiable)]
struct Heap {
    scale: f64,
    entries: Vec<f64>,
}

#[differentiable]
fn single(x: Single) -> Single {
    x * x * 0.1
}

#[differentiable]
fn unsized_alias(x: &Floats) -> f64 {
    x[0] * x[1]
}

#[differentiable]
#[allow(elided_lifetimes_in_paths)]
fn hidden_reference(x: Borrowed, y: f64) -> f64 {
    x * y
}

#[differentiable]
fn freezes(mut frozen: Frozen) -> f64 {
    frozen.fixed = frozen.free;
    frozen.free * frozen.fixed
}

#[differentiable]
fn on_the_heap(heap: &Heap) -> f64 {
    heap.scale * heap.entries[0]
}

#[test]
fn other_types_have_slots() {
    case!(is_even, 20.5);
    case!(single, 1.5);
    check::derivatives!(unsized_alias, &[2.0, 3.0][..]).unwrap();
    case!(hidden_reference, &2.0, 3.0);
    check::derivatives!(on_the_heap, &Heap { scale: 2.0, entries: vec![3.0] }).unwrap();
    assert_eq!(gradient!(freezes, Frozen { free: 3.0, fixed: 1.0 }).free, 3.0);
}

mod shadowed {
    use autodiff_runtime::prelude::*;

    mod marked {
        #[autodiff_runtime::differentiable]
        pub fn gain(x: f64) -> f64 {
            2.0 * x
        }
    }
    #[allow(unused_imports)]
    use marked::*;

    fn gain(x: f64) -> f64 {
        5.0 * x
    }

    #[differentiable]
    fn amplified(x: f64) -> f64 {
        gain(1.0) * x
    }

    #[test]
    fn a_namesake_is_not_taken_for_the_function() {
        assert_eq!(value_and_gradient!(amplified, 3.0), (15.0, 5.0));
        assert_eq!(gradient!(marked::gain, 3.0), 2.0);
    }
}

#[differentiable]
fn calls_in_a_loop(xs: &[f64], k: f64) -> f64 {
    let mut total = 0.0;
    for &x in xs {
        total += early_returns(x, k) * is_odd(x);
    }
    total + xs.iter().map(|&x| early_returns(k * x, 0.5)).sum::<f64>()
}

#[test]
fn loops_call_them() {
    check::derivatives!(calls_in_a_loop, &[0.5, -2.0, 1.5][..], -1.2).unwrap();
}

#[differentiable(wrt(p, q))]
fn attraction(p: &Point, q: Point, softening: f64) -> (Point, f64) {
    let apart = *p + -q;
    let distance = (apart.dot(&apart) + softening).sqrt();
    (distance.powi(-3) * (apart.abs() * apart), softening * 2.0)
}

#[differentiable]
fn forces(points: &[Point]) -> f64 {
    let mut total = Point::UNIT;
    for pair in points.windows(2) {
        let (force, constant) = attraction(&pair[0], pair[1], 0.1);
        total = total + attraction(&P, force, constant).0;
    }
    total.abs()
}

#[test]
fn general_code_calls_them() {
    check::derivatives!(forces, &[P, Q, Point::UNIT][..]).unwrap();
}
