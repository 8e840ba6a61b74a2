//! Second derivatives of smooth functions that are spelled with `max`, `min` or `abs`, at their kinks.

use super::assert_near;
use autodiff_runtime::{prelude::*, sparse_hessian};

#[differentiable]
fn log_add_exp(a: f64, b: f64) -> f64 {
    let (high, low) = (a.max(b), a.min(b));
    high + (low - high).exp().ln_1p()
}

/// Its Hessian at the origin is `Σ x xᵀ / 4`.
#[differentiable]
fn logistic_loss(w: &[f64]) -> f64 {
    [[1.0, 2.0], [3.0, -1.0]].iter().map(|x| log_add_exp(0.0, x[0] * w[0] + x[1] * w[1])).sum()
}

#[test]
fn every_operator_has_the_curvature_of_a_logistic_loss_at_the_origin() {
    let (origin, want) = (&[0.0; 2][..], [2.5, -0.25, -0.25, 1.25]);
    assert_near(hessian!(logistic_loss, origin).as_slice(), &want, 1e-15);
    assert_near(sparse_hessian!(logistic_loss, origin).to_dense().as_slice(), &want, 1e-15);
    assert_near(&hvp!(logistic_loss, origin => vec![1.0, -2.0]), &[3.0, -2.75], 1e-15);
    assert_near(jacobian!(|w: &[f64]| gradient!(logistic_loss, w), origin).as_slice(), &want, 1e-15);
    assert_near(&gradient!(|w: &[f64]| gradient!(logistic_loss, w)[0], origin), &want[..2], 1e-15);
}

/// It is `Σ r² / 2`.
#[differentiable(twice)]
fn split_squares(residuals: &[f64]) -> f64 {
    let mut total = 0.0;
    for r in residuals {
        total += 0.5 * (r.max(0.0).powi(2) + r.min(0.0).powi(2));
    }
    total
}

#[test]
fn a_compiled_loop_has_it_too() {
    let (residuals, direction) = (vec![0.0; 40], Vec::from_iter((0..40).map(|i| f64::from(i - 20))));
    assert_eq!(hvp!(split_squares, &residuals => direction.clone()), direction);
}

#[test]
fn a_sparse_hessian_has_it_through_abs() {
    let softplus = sparse_hessian!(|z: f64| z.max(0.0) + (-z.abs()).exp().ln_1p(), 0.0);
    assert_eq!(softplus[(0, 0)], 0.25);
    let chain = sparse_hessian!(
        |x: &[f64]| x.windows(2).map(|it| (it[1] - it[0]).abs().powi(2)).sum::<f64>(),
        &[1.0; 3]
    );
    assert_eq!(chain.to_dense().as_slice(), [2.0, -2.0, 0.0, -2.0, 4.0, -2.0, 0.0, -2.0, 2.0]);
}

#[test]
fn a_true_kink_has_the_mean_of_its_sides() {
    assert_eq!(hessian!(|x: f64| x.max(0.0).powi(2), 0.0)[(0, 0)], 1.0);
    assert_eq!(sparse_hessian!(|x: f64| x.max(0.0).powi(2), 0.0)[(0, 0)], 1.0);
    assert_eq!(hessian!(|x: f64, y: f64| x.max(y), 1.0, 1.0).as_slice(), [0.0; 4]);
}

#[test]
fn values_that_are_clamped_alike_do_not_spoil_it() {
    let matrix = sparse_hessian!(|x: f64, y: f64| (x.max(0.0).max(y.max(0.0)) + x).powi(2), -1.0, -2.0);
    assert_eq!(matrix.to_dense().as_slice(), [2.0, 0.0, 0.0, 0.0]);
}

/// Where `x` and `y` are negative, it is `4 z³`.
#[differentiable]
fn slope_of_pooled(x: f64, y: f64, z: f64) -> f64 {
    gradient!(|x: f64, y: f64, z: f64| (x.max(0.0).max(y.max(0.0)) + z).powi(4), x, y, z).2
}

#[test]
fn nor_do_they_stop_a_third_derivative() {
    assert_eq!(hessian!(slope_of_pooled, -1.0, -2.0, 0.5)[(2, 2)], 12.0);
}
