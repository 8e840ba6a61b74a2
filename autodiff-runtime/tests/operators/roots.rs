//! `at_root`.

use autodiff_runtime::{at_root, check, prelude::*};

#[differentiable]
fn fifth_root(a: f64) -> f64 {
    at_root(without_derivative(a).powf(0.2), |x| x.powi(5) - a)
}

#[test]
fn a_root_has_derivatives_of_any_order() {
    let close = |found: f64, expected: f64| {
        assert!((found / expected - 1.0).abs() < 1e-13, "{found} is not {expected}")
    };
    close(gradient!(fifth_root, 32.0), 0.2 / 16.0);
    close(jvp!(fifth_root, 32.0 => 1.0).1, 0.2 / 16.0);
    close(hessian!(fifth_root, 32.0)[(0, 0)], -0.16 / 512.0);
    close(hvp!(fifth_root, 32.0 => 1.0), -0.16 / 512.0);
    close(hessian!(|a: f64| gradient!(fifth_root, a), 32.0)[(0, 0)], 0.288 / 16384.0);
}

/// A chain of unknowns of very different sizes, whose Jacobian is not symmetric and has zeros on its diagonal.
#[differentiable]
fn chain(x: &[f64], p: &[f64]) -> Vec<f64> {
    let size = |i: usize| 1e3_f64.powi(i as i32 % 5);
    let at = |i: usize| x[i % x.len()] / size(i % x.len());
    (0..x.len())
        .map(|i| (at(i + 1) - p[0] * at(i + 2).sin() - p[1] * (i as f64).cos()) / size(i + 2))
        .collect()
}

fn relax(n: usize, p: &[f64]) -> Vec<f64> {
    let mut x = vec![0.0_f64; n];
    for i in (0..200 * n).map(|sweep| sweep % n) {
        x[(i + 1) % n] = p[0] * x[(i + 2) % n].sin() + p[1] * (i as f64).cos();
    }
    x.iter().zip(0..).map(|(x, i)| x * 1e3_f64.powi(i % 5)).collect()
}

#[differentiable]
fn solved(n: usize, p: &[f64]) -> Vec<f64> {
    at_root(relax(n, without_derivative(p)), |x| chain(x, p))
}

#[test]
fn a_system_is_differentiated_whatever_its_size_and_units() {
    for n in [3, 40] {
        check::derivatives!(|p: &[f64]| solved(n, p), &[0.6, 1.3][..]).unwrap();
    }
}

#[test]
fn a_minimum_is_the_root_of_a_gradient() {
    // exp(x) - a x is least at ln(a).
    let slope = gradient!(
        |a: f64| at_root(without_derivative(a).ln(), |&x| gradient!(|x: f64| x.exp() - a * x, x)),
        4.0
    );
    assert!((slope - 0.25).abs() < 1e-15);
}

#[test]
#[should_panic(expected = "the residual has the size 5e0")]
fn a_point_that_is_no_root_is_refused() {
    gradient!(|a: f64| at_root(3.0, |x| x * x - a), 4.0);
}

#[test]
#[should_panic(expected = "is singular")]
fn so_is_a_jacobian_that_is_singular_but_for_rounding() {
    gradient!(
        |a: f64| at_root([0.0, 0.0], |x: &[f64; 2]| [0.1 * x[0] + 0.3 * x[1] - a, 0.7 * x[0] + 2.1 * x[1]])
            [0],
        0.0
    );
}

#[test]
#[should_panic(expected = "was not given a root")]
fn a_large_unknown_excuses_no_other() {
    gradient!(|k: f64| at_root([1e5, 0.9], |x: &[f64; 2]| [x[0] - 1e5, x[1] * x[1] - k])[1], 1e-4);
}

#[test]
fn the_jacobian_must_not_change_within_the_error() {
    let tiny = || gradient!(|k: f64| at_root(1e-10, |x| x * x - k), 1e-24);
    let triple = || gradient!(|k: f64| at_root(1.00001, |x: &f64| (x - 1.0).powi(3) - k), 0.0);
    assert!(std::panic::catch_unwind(tiny).is_err() && std::panic::catch_unwind(triple).is_err());
}

#[test]
fn a_single_precision_root_may_be_zero_but_for_rounding() {
    assert_eq!(gradient!(|k: f32| at_root(0.0, |x: &f32| x.exp() - k), 1.0 + f32::EPSILON), 1.0);
}

#[test]
#[should_panic(expected = "write its closure in place")]
fn a_closure_in_a_variable_is_refused() {
    gradient!(
        |a: f64| {
            let residual = |x: &f64| x - a;
            at_root(2.0, residual)
        },
        2.0
    );
}

mod namesake {
    use autodiff_runtime::prelude::*;

    #[differentiable]
    fn at_root(x: f64, f: impl Fn(&f64) -> f64) -> f64 {
        f(&x.sqrt())
    }

    #[test]
    fn a_marked_function_of_that_name_keeps_its_own_derivative() {
        assert_eq!(gradient!(|x: f64| at_root(x, |root| 3.0 * root), 4.0), 0.75);
    }
}
