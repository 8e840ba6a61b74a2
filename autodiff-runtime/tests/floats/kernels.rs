//! Paths of compiled loops that only some inputs take.

use autodiff_runtime::prelude::*;
use std::rc::Rc;

#[differentiable]
fn squared_norm(xs: &[f64]) -> f64 {
    xs.iter().map(|x| x * x).sum()
}

#[test]
fn a_long_input_is_copied_when_a_kernel_needs_it() {
    let xs: Vec<f64> = (0..40_000).map(f64::from).collect();
    let (_, pullback) = vjp!(|xs: &[f64]| squared_norm(&xs[30_000..]), &xs.clone());
    let want: Vec<f64> = xs.iter().map(|&x| if x < 30_000.0 { 0.0 } else { 2.0 * x }).collect();
    assert_eq!(pullback(1.0), want);
}

#[test]
fn a_running_maximum_shares_a_tie() {
    let largest =
        |xs: &[f64]| gradient!(|xs: &[f64]| xs.iter().fold(f64::NEG_INFINITY, |a, &x| a.max(x)), xs);
    assert_eq!(largest(&[1.0, 3.0, f64::NAN, 2.0]), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(largest(&[3.0, 1.0, 3.0]), [0.5, 0.0, 0.5]);
}

#[differentiable]
fn polynomial(coefficients: &[f64], t: f64) -> f64 {
    coefficients.iter().fold((0.0, 1.0), |(sum, power), c| (sum + c * power, power * t)).0
}

#[test]
fn a_fold_carries_a_tuple() {
    assert_eq!(gradient!(polynomial, &[1.0, 2.0, 3.0], 2.0), (vec![1.0, 2.0, 4.0], 14.0));
    assert_eq!(gradient!(|c: &[f64]| polynomial(c, 3.0), &[1.0, 2.0, 3.0]), [1.0, 3.0, 9.0]);
}

#[differentiable]
fn fourth_powers(shared: Rc<Vec<f64>>) -> f64 {
    let mut xs = Rc::into_inner(shared).unwrap();
    for x in &mut xs {
        *x *= *x;
    }
    squared_norm(&xs)
}

#[test]
fn an_unwrapped_input_can_be_overwritten() {
    assert_eq!(gradient!(fourth_powers, Rc::new(vec![1.0, 2.0])), [4.0, 32.0]);
}
