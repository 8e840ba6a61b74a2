//! The gradient checker passes right derivatives, and says where wrong ones are wrong.

use autodiff_runtime::check::derivatives;
use autodiff_runtime::prelude::*;

#[derive(Clone, Differentiable)]
struct Spring {
    stiffness: f64,
    rest: Vec<f32>,
    coils: u32,
}

#[differentiable]
fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

#[differentiable]
fn drain(levels: &mut [f64], rate: f64) -> f64 {
    levels[0] *= rate;
    levels[0] * levels[1]
}

#[test]
fn right_derivatives_pass_for_every_form_of_argument() {
    derivatives!(polar, 2.0, 0.7).unwrap();
    derivatives!(drain, &mut [1.0, 2.0][..], 0.5).unwrap();
    let spring = Spring { stiffness: 3.0, rest: vec![0.5, 1.5], coils: 4 };
    derivatives!(|s: &Spring, x: f64| s.stiffness * (x - s.rest[1] as f64).powi(2), &spring, 0.25).unwrap();
    let (scale, slice) = (3.0, &[1.0, -2.0][..]);
    derivatives!(|x: &[f64]| (scale * x[0], Some(x[1].exp())), slice).unwrap();
}

#[test]
fn the_step_suits_the_point() {
    for x in [0.0, -0.0, 1e-30, 1e-9, 1e-3, 1.0, 1e4] {
        derivatives!(|x: f64| 1.0 + x.sin(), x).unwrap();
        derivatives!(|x: f64| x.powi(5), x).unwrap();
        derivatives!(|x: f64| 1.0 + x.sin() + 1e-3 * without_derivative(x), x).unwrap_err();
    }
    for x in [1e-100, 1e-9, 1.0, 1e100] {
        derivatives!(|x: f64| (x.ln(), 1.0 / x, x.sqrt()), x).unwrap();
    }
    for x in [0.0_f32, 0.01, 0.7, 20.0] {
        derivatives!(|x: f32| x.sin() + 2.0, x).unwrap();
        derivatives!(|x: f32| x.sin() + 0.1 * without_derivative(x), x).unwrap_err();
    }
    derivatives!(|x: f64| (-1e8 * (x - 1.0).powi(2)).exp(), 1.0001).unwrap();
    derivatives!(|x: f64| x.abs().max(0.999), 1.0).unwrap();
    derivatives!(|x: f64| (x as f32).exp() as f64, 0.3).unwrap();
}

#[test]
fn the_report_names_the_float_and_the_gap() {
    let weights = vec![1.0, 4.0];
    let report =
        derivatives!(|k: f64, w: &Vec<f64>| k * w[0] + w[1] * without_derivative(w[1]), 2.0, &weights);
    assert_eq!(
        report.unwrap_err().to_string(),
        "the derivatives failed their check\n  argument 1 (`&weights`), float 1, result float 0: forward mode \
         gives 4.0 and reverse mode 4.0, but finite differences give 8.000000e0 (off by 4.0e0)"
    );
}

#[test]
fn a_small_error_is_found_beside_a_large_slope() {
    let report = derivatives!(|x: f64, y: f64| 1e3 * x + y + 1e-5 * without_derivative(y), 1.0, 1.0);
    assert_eq!(report.unwrap_err().arguments(), [1]);
}

#[test]
fn a_point_that_cannot_be_checked_does_not_pass() {
    assert!(derivatives!(|x: f64| x.floor(), 2.0).unwrap_err().to_string().contains("do not settle"));
    assert!(derivatives!(|x: f64| x.sqrt(), 0.0).unwrap_err().to_string().contains("do not settle"));
    assert!(derivatives!(|x: f64| x.ln(), -1.0).unwrap_err().to_string().contains("is NaN"));
}
