//! The Jacobian of a `Vec` records a whole tree of operators at once, whatever stands at its leaves.

use super::{assert_near, differences};
use autodiff_runtime::{prelude::*, sparse_jacobian};
use std::ops::{Mul, Sub};

#[derive(Clone, Copy, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[differentiable]
impl Mul<f64> for Point {
    type Output = Point;
    fn mul(self, k: f64) -> Point {
        Point { x: self.x * k, y: self.y * k }
    }
}

#[differentiable]
impl Mul for Point {
    type Output = f64;
    fn mul(self, other: Point) -> f64 {
        self.x * other.x + self.y * other.y
    }
}

#[differentiable]
impl Sub<Point> for f64 {
    type Output = f64;
    fn sub(self, point: Point) -> f64 {
        self * self - point.x * point.y
    }
}

#[differentiable]
fn between_operators_of_a_struct(v: &[f64]) -> Vec<f64> {
    let p = Point { x: v[0], y: v[1] };
    vec![(p * (p.x * p.y + v[2])) * p + p.y * v[2], (p.x * v[2] - p.y) - p, p.x * p.y * (p * p) - v[2]]
}

#[differentiable]
fn around_other_formulas(v: &[f64]) -> Vec<f64> {
    let (a, b, c) = (v[0], v[1], v[2]);
    let mut out = vec![a * b + if c * a - b > 0.0 { c * c - a * b } else { b / c + a }, c];
    out[((a * c - b).abs() > 100.0) as usize] *= a * b - (0..3).map(|i| v[i] * a + c * b).sum::<f64>();
    out[1] -=
        (a * b).mul_add(b - c, (c * c).powi((a * 3.0) as i32 + 2)) + between_operators_of_a_struct(v)[0] * a;
    out
}

#[differentiable]
fn longer_than_the_room(v: &[f64]) -> Vec<f64> {
    let (a, b, c) = (v[0], v[1], v[2]);
    let left = a * b + b * c + c * a + a / b + b / c + c / a + a * a + b * b + c * c + (a - b) * (b - c);
    vec![
        left,
        a * (b + c * (a + b * (c + a * (b + c * (a + b * (c + a * (b + c * (a + b * (c + a * b))))))))).sin(),
    ]
}

#[differentiable]
fn left_early(v: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    for i in 0..3 {
        out.push(v[0] * v[1] + v[2] * if i == 1 { continue } else { v[i] - v[0] * v[2] });
    }
    out
}

#[differentiable]
fn through_references(v: &[f64]) -> Vec<f64> {
    v.iter().zip(v.iter().rev()).map(|(a, b)| -a * b + (a - b * 2.0) / b).collect()
}

#[test]
fn each_agrees_with_differences() {
    macro_rules! check {
        ($($function:ident)*) => {$(
            let point = [0.7, -0.4, 1.3];
            let want = differences(&$function, &point);
            assert_near(jacobian!($function, &point).as_slice(), &want, 1e-8);
            assert_near(sparse_jacobian!(|v: &[f64]| $function(v), &point).to_dense().as_slice(), &want, 1e-8);
        )*};
    }
    check!(between_operators_of_a_struct around_other_formulas longer_than_the_room left_early through_references);
}

#[test]
fn many_rows_and_columns_share_their_cells() {
    #[differentiable]
    fn smoothed(v: &[f64]) -> Vec<f64> {
        let mut v = v.to_vec();
        for i in (2..v.len() - 2).cycle().take(20) {
            v[i] = v[i - 2] * v[i - 1] - v[i] + 0.5 * v[i + 1] * v[i + 2];
        }
        v
    }
    let point = Vec::from_iter((0..9).map(|i| f64::from(i).sin() / 2.0));
    let want = differences(&smoothed, &point);
    assert_near(jacobian!(smoothed, &point).as_slice(), &want, 1e-8);
    assert_near(jacobian!(|v: &[f64]| smoothed(v)[..8].to_vec(), &point).as_slice(), &want[..72], 1e-8);
}

#[test]
fn a_zero_wins_over_an_infinity_and_stays_in_the_pattern() {
    #[differentiable]
    fn damped(x: f32, y: f32, z: f32) -> Vec<f32> {
        vec![0.0 * (x.sqrt() + y) + (y * y).sqrt() + 2.0 * z]
    }
    assert_eq!(jacobian!(damped, 0.0, 0.0, 1.0).as_slice(), [0.0, 0.0, 2.0]);
    assert!(sparse_jacobian!(damped, 0.0, 0.0, 1.0).entries().eq([(0, 0, 0.0), (0, 1, 0.0), (0, 2, 2.0)]));
}

#[test]
fn terms_cancel_before_they_meet_an_infinite_slope() {
    let distance = || jacobian!(|a: f64, b: f64| vec![((a - b) - (a - b)).sqrt() + a, a, b], 1.0, 2.0);
    assert_eq!(distance().as_slice(), [1.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
    assert_eq!(autodiff_runtime::check::find_nan(distance), distance());
}

#[test]
fn extreme_slopes_are_not_multiplied_together() {
    #[differentiable]
    fn rescaled(x: f64, up: f64) -> Vec<f64> {
        let small = x / up;
        let large = small * up * up;
        vec![large / up]
    }
    for up in [2.0_f64.powi(600), 2.0_f64.powi(-600)] {
        assert_eq!(jacobian!(|x: f64| rescaled(x, up), 1.0).as_slice(), [1.0]);
        assert!(sparse_jacobian!(|x: f64| rescaled(x, up), 1.0).entries().eq([(0, 0, 1.0)]));
    }
}

#[test]
fn a_hook_sees_a_value_whose_slopes_are_zero() {
    let seen = std::rc::Rc::new(std::cell::Cell::new(0.0));
    let copy = seen.clone();
    let matrix =
        jacobian!(|x: f64| vec![3.0 * with_derivative(x * x, move |cotangent| copy.replace(cotangent))], 0.0);
    assert_eq!((matrix.as_slice(), seen.get()), (&[0.0][..], 3.0));
}
