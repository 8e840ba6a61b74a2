//! `check::find_nan`.

use super::{assert_panics, panic_message};
use autodiff_runtime::check::find_nan;
use autodiff_runtime::prelude::*;

/// Asserts that the search blames the line of this file that ends in the comment `mark`, in these `words`.
#[track_caller]
fn assert_blames<R>(mark: &str, words: &str, derive: impl FnOnce() -> R) {
    let is_marked = |line: &str| line.ends_with(&format!("// {mark}"));
    let line = 1 + include_str!("nan.rs").lines().position(is_marked).expect("a line has the mark");
    let (message, place) = (panic_message(|| find_nan(derive)), format!(" at {}:{line}:", file!()));
    assert!(
        message.contains(&place) && message.contains(words),
        "got {message:?}, want {place:?} and {words:?}"
    );
}

#[differentiable]
fn log_squares(xs: &[f64]) -> f64 {
    let mut logs = vec![0.0; xs.len()];
    for i in 0..xs.len() {
        logs[i] = xs[i].ln(); // logarithm
    }
    let copy = logs.clone();
    copy.iter().map(|log| (log + 1.0) * log).sum()
}

#[differentiable]
fn distance(x: f64) -> f64 {
    let difference = x.abs() - x;
    let length = difference.sqrt(); // root
    2.0 * length
}

#[differentiable]
fn ratio(x: f64, y: f64) -> f64 {
    let mut quotient = 2.0 * x;
    quotient /= y; // assignment
    let other = y.sin();
    quotient.sin() + other
}

#[differentiable]
fn spread(xs: [f64; 2]) -> f64 {
    let first = xs[0].cos();
    let quotient = xs[0] / xs[1]; // quotient
    first * quotient
}

#[test]
fn a_value_is_followed_to_where_it_became_nan() {
    assert_blames("logarithm", "has the value NaN", || gradient!(log_squares, &[2.0, -1.0]));
    assert_blames("logarithm", "has the value NaN", || vjp!(log_squares, &[-1.0]).1(1.0));
    assert_blames("assignment", "has the value NaN", || value_and_gradient!(ratio, 0.0, 0.0));
    assert_blames("quotient", "has the value NaN", || jacobian!(spread, [0.0, 0.0]));
    assert_blames("quotient", "has the value NaN", || jacobian!(|xs: [f64; 2]| vec![spread(xs)], [0.0, 0.0]));
}

#[test]
fn opposite_infinities_are_followed_to_the_infinite_slope() {
    assert_blames("root", "has the slope inf", || gradient!(distance, 1.0));
}

fn faulty(x: f64) -> f64 {
    x
}

#[derivative(of = faulty)]
fn faulty_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (faulty(x), |_| f64::NAN)
}

unsafe extern "C" {
    safe fn acos(x: f64) -> f64;
}

#[differentiable]
fn by_rules(x: f64) -> f64 {
    let doubled = 2.0 * x;
    if x > 0.0 {
        return 3.0 * faulty(doubled); // rule
    }
    acos(doubled) // library
}

#[test]
fn rules_are_blamed_where_they_are_called() {
    assert_blames("rule", "the rule or hook", || gradient!(by_rules, 1.0));
    assert_blames("library", "has the value NaN", || gradient!(by_rules, -1.0));
    assert_panics("was given a cotangent", || find_nan(|| vjp!(|x: f64| x * x, 1.0).1(f64::NAN)));
}

#[test]
fn only_a_nan_in_the_derivative_panics_and_only_inside() {
    assert_eq!(find_nan(|| gradient!(log_squares, &[1.0, 1.0])), [1.0, 1.0]);
    assert_eq!(find_nan(|| gradient!(|x: f64| [(-x).sqrt(), x][1], 1.0)), 1.0);
    assert_eq!(find_nan(|| gradient!(|x: f64| x.sqrt(), 0.0)), f64::INFINITY);
    assert_panics("NaN", || find_nan(|| gradient!(distance, 1.0)));
    assert!(gradient!(distance, 1.0).is_nan());
}
