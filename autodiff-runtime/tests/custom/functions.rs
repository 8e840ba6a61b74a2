//! Rules for free functions.

#![forbid(unsafe_code)]

use crate::panic_message;
use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::rc::Rc;

fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

#[derivative(of = polar)]
fn polar_vjp(radius: f64, angle: f64) -> ([f64; 2], impl Fn([f64; 2]) -> (f64, f64)) {
    let (sin, cos) = angle.sin_cos();
    (polar(radius, angle), move |[u, v]| (u * cos + v * sin, radius * (v * cos - u * sin)))
}

#[test]
fn a_vjp_serves_both_modes() {
    assert_eq!(vjp!(polar, 2.0, 0.0).1([3.0, 5.0]), (3.0, 10.0));
    assert_eq!(jvp!(polar, 2.0 => 3.0, 0.0 => 5.0), ([2.0, 0.0], [3.0, 10.0]));
}

#[derive(Clone)]
struct Triangle([f64; 3]);

/// Solves `[[a, 0], [b, c]] x = rhs`.
fn solve(matrix: &Triangle, rhs: &[f64]) -> Vec<f64> {
    let [a, b, c] = matrix.0;
    vec![rhs[0] / a, (rhs[1] - b * rhs[0] / a) / c]
}

#[derivative(of = solve, wrt(rhs), jvp)]
fn solve_jvp(matrix: &Triangle, rhs: &[f64]) -> (Vec<f64>, impl Fn(Vec<f64>) -> Vec<f64>) {
    let kept = matrix.clone();
    (solve(matrix, rhs), move |direction| solve(&kept, &direction))
}

#[test]
fn a_jvp_serves_both_modes() {
    let matrix = Triangle([2.0, 1.0, 4.0]);
    assert_eq!(
        jvp!(|b: &[f64]| solve(&matrix, b), &[2.0, 5.0] => vec![2.0, 0.0]),
        (vec![1.0, 1.0], vec![1.0, -0.25])
    );
    assert_eq!(gradient!(|b: &[f64]| solve(&matrix, b)[1], &[2.0, 5.0]), [-0.125, 0.25]);
}

// The slopes of the next rules are not the true ones, so that each shows which rule ran.

fn paired(x: f64) -> f64 {
    x
}

#[derivative(of = paired)]
fn paired_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (x, |v| 2.0 * v)
}

mod forward {
    use autodiff_runtime::prelude::*;

    #[derivative(of = super::paired, jvp)]
    fn paired_jvp(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (x, |dx| 3.0 * dx)
    }
}

fn generic<T>(x: T) -> T {
    x
}

#[derivative(of = generic)]
fn generic_vjp<T: Differentiable>(x: T) -> (T, impl Fn(T::Tangent) -> T::Tangent) {
    (x, |mut v| {
        v.scale_by(2.0);
        v
    })
}

#[derivative(of = generic, jvp)]
fn generic_jvp<T: Differentiable>(x: T) -> (T, impl Fn(T::Tangent) -> T::Tangent) {
    (x, |mut dx| {
        dx.scale_by(3.0);
        dx
    })
}

#[test]
fn each_of_a_pair_serves_its_own_mode() {
    assert_eq!((gradient!(paired, 1.0), jvp!(paired, 1.0 => 1.0).1), (2.0, 3.0));
    assert_eq!(gradient!(|x: f32| generic(x), 1.0), 2.0);
    assert_eq!(jvp!(|x: Vec<f64>| generic(x), vec![1.0] => vec![1.0]).1, [3.0]);
}

fn product<T: Copy + std::ops::Mul<Output = T>, const N: usize>(factors: [T; N]) -> T {
    factors.into_iter().reduce(|product, factor| product * factor).unwrap()
}

#[derivative(of = product)]
fn product_vjp<T, const N: usize>(factors: [T; N]) -> (T, impl Fn(T) -> [T; N])
where
    T: Copy + std::ops::Mul<Output = T> + std::ops::Div<Output = T> + Differentiable<Tangent = T>,
{
    let value = product(factors);
    (value, move |v| factors.map(|factor| v * value / factor))
}

#[test]
fn a_generic_rule_may_capture_its_arguments() {
    assert_eq!(gradient!(|x: [f32; 3]| product(x), [2.0, 3.0, 4.0]), [12.0, 8.0, 6.0]);
    assert_eq!(jvp!(|x: f64| product([x, x]), 3.0 => 1.0), (9.0, 6.0));
}

mod namesakes {
    use autodiff_runtime::prelude::*;

    pub mod left {
        pub fn twin(x: f64) -> f64 {
            x
        }
    }

    pub mod right {
        pub fn twin(x: f64) -> f64 {
            x
        }
    }

    #[derivative(of = left::twin)]
    fn left_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (x, |v| 10.0 * v)
    }

    #[derivative(of = right::twin)]
    fn right_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (x, |v| 200.0 * v)
    }

    use super::polar as renamed;

    #[differentiable(linked(left::twin, right::twin, renamed))]
    pub fn all_three(x: f64) -> f64 {
        left::twin(x) + right::twin(x) + renamed(x, 0.0)[0]
    }

    pub fn paired(x: f64) -> f64 {
        x
    }
}

#[test]
fn linked_callees_are_told_apart() {
    assert_eq!(gradient!(namesakes::all_three, 1.0), 211.0);
}

#[test]
fn a_namesake_does_not_take_the_rule() {
    let message = panic_message(|| gradient!(namesakes::paired, 1.0));
    assert!(
        message.contains("`custom::functions::namesakes::paired`") && message.contains("no derivative"),
        "{message}"
    );
}

fn scaled(xs: &[f64], factor: f64, repeats: usize) -> f64 {
    xs.iter().sum::<f64>() * factor * repeats as f64
}

#[derivative(of = scaled)]
fn scaled_vjp(#[no_derivative] xs: &[f64], factor: f64, repeats: usize) -> (f64, impl Fn(f64) -> f64) {
    let slope = scaled(xs, 1.0, repeats);
    (scaled(xs, factor, repeats), move |v| v * slope)
}

/// Hides from the macro that its result varies, which would be a compile error.
#[differentiable]
fn same(xs: &[f64]) -> &[f64] {
    xs
}

#[test]
fn a_varying_argument_outside_wrt_is_refused() {
    assert_eq!(gradient!(|k: f64| scaled(&[1.0, 2.0], k, 2), 5.0), 6.0);
    assert_eq!(jvp!(scaled, &[1.0, 2.0], 5.0 => 1.0, 2), (30.0, 6.0));
    for message in [
        panic_message(|| gradient!(|xs: &[f64]| scaled(same(xs), 1.0, 2), &[5.0])),
        panic_message(|| jvp!(|xs: &[f64]| scaled(same(xs), 1.0, 2), &[5.0] => vec![1.0])),
    ] {
        assert!(message.contains("`scaled_vjp` has no derivative with respect to `xs`"), "{message}");
    }
}

#[test]
fn an_operator_reports_the_rules_wrt() {
    let matrix = Triangle([2.0, 1.0, 4.0]);
    assert_eq!(gradient!(scaled, &[1.0, 2.0], 5.0, 2), 6.0);
    assert_eq!(vjp!(solve, &matrix, &[2.0, 5.0]).1(vec![0.0, 1.0]), [-0.125, 0.25]);
}

fn total(xs: &[f64]) -> f64 {
    xs.iter().sum()
}

#[derivative(of = total)]
fn short_vjp(xs: &[f64]) -> (f64, impl Fn(f64) -> Vec<f64>) {
    (total(xs), |v| vec![v; 2])
}

#[test]
fn a_tangent_of_the_wrong_shape_names_both_shapes() {
    assert_eq!(gradient!(total, &[1.0, 2.0]), [1.0, 1.0]);
    for message in [
        panic_message(|| gradient!(total, &[1.0, 2.0, 3.0])),
        panic_message(|| jvp!(total, &[1.0, 2.0, 3.0] => vec![1.0; 3])),
    ] {
        assert!(
            message.contains("`short_vjp`") && message.contains('3') && message.contains('2'),
            "{message}"
        );
    }
}

fn root(x: f64) -> f64 {
    x.sqrt()
}

thread_local! {
    static PULLBACKS: Rc<Cell<usize>> = Rc::default();
}

#[derivative(of = root)]
fn root_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    let calls = PULLBACKS.with(Rc::clone);
    (root(x), move |v| {
        calls.set(calls.get() + 1);
        v / (2.0 * x.sqrt())
    })
}

#[differentiable]
fn guarded(x: f64) -> f64 {
    let candidate = root(x);
    if x > 0.0 { candidate } else { x }
}

#[test]
fn a_zero_cotangent_skips_the_pullback() {
    assert_eq!(gradient!(guarded, 0.0), 1.0);
    assert_eq!(PULLBACKS.with(|calls| calls.get()), 0);
}

#[test]
fn a_pullback_lives_as_long_as_the_outer_one() {
    let owners = || PULLBACKS.with(Rc::strong_count);
    let (_, pullback) = vjp!(|x: f64| root(root(x)), 16.0);
    assert_eq!((pullback(1.0), pullback(2.0), owners()), (1.0 / 32.0, 1.0 / 16.0, 3));
    drop(pullback);
    assert_eq!(owners(), 1);
}

/// The `x` between 0 and 10 at which `rising(x)` is `level`.
fn invert<F: Fn(f64) -> f64>(rising: F, level: f64) -> f64 {
    let bisect = |(low, high): (f64, f64), _| {
        let middle = f64::midpoint(low, high);
        if rising(middle) < level { (middle, high) } else { (low, middle) }
    };
    (0..60).fold((0.0, 10.0), bisect).1
}

#[derivative(of = invert)]
fn invert_vjp<F: Fn(f64) -> f64>(rising: F, level: f64) -> (f64, impl Fn(f64) -> f64) {
    let x = invert(&rising, level);
    let slope = rising(x + 0.5) - rising(x - 0.5);
    (x, move |v| v / slope)
}

#[test]
fn a_closure_argument_must_be_constant() {
    assert_eq!(value_and_gradient!(|y: f64| invert(|x: f64| x * x, y), 4.0), (2.0, 0.25));
    let message = panic_message(|| gradient!(|y: f64| invert(|x: f64| x * y, y), 4.0));
    assert!(message.contains("with respect to `rising`"), "{message}");
}

fn doubled(xs: &[f64]) -> Rc<[f64]> {
    xs.iter().map(|x| 2.0 * x).collect()
}

#[derivative(of = doubled)]
fn doubled_vjp(xs: &[f64]) -> (Rc<[f64]>, impl Fn(Vec<f64>) -> Vec<f64>) {
    (doubled(xs), |v| doubled(&v).to_vec())
}

#[differentiable]
fn sum_of_doubled_squares(xs: &[f64]) -> f64 {
    let shared = doubled(xs);
    let mut sum = 0.0;
    for i in 0..shared.len() {
        sum += shared[i] * shared[i];
    }
    sum
}

#[test]
fn a_result_may_be_behind_a_shared_pointer() {
    assert_eq!(gradient!(sum_of_doubled_squares, &[1.0, -3.0]), [8.0, -24.0]);
}
