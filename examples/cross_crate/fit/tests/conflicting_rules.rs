//! A program whose rules contradict each other, or cannot reach every call.

use autodiff_runtime::prelude::*;
use normal_rules as _;

unsafe extern "C" {
    safe fn normal_log_cdf(x: f64) -> f64;
}

/// A second VJP for a symbol, by another declaration and in another crate.
#[derivative(of = normal_log_cdf)]
fn second_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (normal_log_cdf(x), |v| v)
}

/// The other mode is no duplicate.
#[derivative(of = normal::log_density, jvp)]
fn log_density_jvp(sample: &[f64]) -> (f64, impl Fn(Vec<f64>) -> f64) {
    let kept = sample.to_vec();
    (normal::log_density(sample), move |direction| -kept.inner_product(&direction))
}

#[derivative(of = skew_model::log_likelihood, wrt(shape))]
fn foreign_vjp(location: f64, log_scale: f64, shape: f64, sample: &[f64]) -> (f64, impl Fn(f64) -> f64) {
    (skew_model::log_likelihood(location, log_scale, shape, sample), |v| v)
}

#[derivative(of = skew_model::score, wrt(x))]
fn generic_vjp<T: Scalar>(x: T, location: T, scale: T) -> (T, impl Fn(T) -> T) {
    (skew_model::score(x, location, scale), move |v| v / scale)
}

#[derivative(of = f64::round)]
fn method_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (x.round(), |v| v)
}

#[derivative(of = <f32 as std::ops::Rem>::rem)]
fn operator_vjp(x: f32, y: f32) -> (f32, impl Fn(f32) -> (f32, f32)) {
    (x % y, |v| (v, v))
}

fn problem_with(function: &str) -> String {
    let error = autodiff_runtime::verify().unwrap_err();
    assert_eq!(error.problems().len(), 5, "{error}");
    error
        .problems()
        .iter()
        .find(|problem| problem.function().ends_with(function))
        .expect(function)
        .to_string()
}

#[test]
fn a_duplicate_names_both_rules() {
    let problem = problem_with("log_cdf");
    assert!(problem.contains("has 2 VJP rules"), "{problem}");
    assert!(problem.contains("in `normal_rules`") && problem.contains("in `conflicting_rules`"), "{problem}");
}

#[test]
fn a_rule_for_another_crates_marked_function_is_refused() {
    let problem = problem_with("log_likelihood");
    assert!(problem.contains("`#[differentiable]` in another crate, `skew_model`"), "{problem}");
    assert!(problem_with("skew_model::score").contains("in another crate"));
}

#[test]
fn a_rule_for_a_primitive_is_refused() {
    assert!(problem_with("round").contains("compiled into its callers"));
    assert!(problem_with("rem").contains("compiled into its callers"));
}

#[test]
#[should_panic(expected = "has 2 VJP rules")]
fn any_derivative_is_refused() {
    gradient!(|x: f64| x * x, 1.0);
}
