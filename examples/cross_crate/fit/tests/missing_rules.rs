//! A program that depends on the rules' crate and never names it, so that the linker drops it.

use autodiff_runtime::prelude::*;

#[test]
fn verify_lists_both_calls() {
    let error = autodiff_runtime::verify().unwrap_err();
    let callees: Vec<_> = error.problems().iter().map(|problem| problem.function()).collect();
    assert_eq!(callees, ["normal::log_cdf", "normal::log_density"]);
    for problem in error.problems().iter().map(ToString::to_string) {
        assert!(problem.contains("`skew_model::log_likelihood`"), "{problem}");
        assert!(problem.contains("skew-model") && problem.contains("lib.rs:"), "{problem}");
        assert!(problem.contains("`use that_crate as _;`"), "{problem}");
    }
}

#[test]
#[should_panic(expected = "`skew_model::log_likelihood` passes a varying value to `normal::log_cdf` at ")]
fn the_caller_panics_on_entry() {
    // An empty sample never reaches `log_cdf`.
    gradient!(skew_model::log_likelihood, 0.0, 0.0, 1.0, &[]);
}

#[test]
fn the_plain_function_still_runs() {
    let expected = -0.5 * std::f64::consts::TAU.ln();
    assert!((skew_model::log_likelihood(0.0, 0.0, 1.0, &[0.0]) - expected).abs() < 1e-15);
}
