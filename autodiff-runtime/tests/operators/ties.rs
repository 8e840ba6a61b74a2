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

/// Holds the second derivatives of a closure over a slice to `want`, by every operator that is not sparse.
macro_rules! assert_hessian {
    (|$x:ident| $body:expr, $at:expr, $want:expr) => {{
        #[differentiable]
        fn f($x: &[f64]) -> f64 {
            $body
        }
        let (at, want): (&[f64], &[f64]) = (&$at, &$want);
        assert_near(hessian!(f, at).as_slice(), want, 1e-14);
        assert_near(jacobian!(|x: &[f64]| gradient!(f, x), at).as_slice(), want, 1e-14);
        for (i, row) in want.chunks(at.len()).enumerate() {
            let axis = Vec::from_iter((0..at.len()).map(|j| f64::from(i == j)));
            assert_near(&hvp!(f, at => axis.clone()), row, 1e-14);
            assert_near(&jvp!(|x: &[f64]| gradient!(f, x), at => axis).1, row, 1e-14);
            assert_near(&gradient!(|x: &[f64]| gradient!(f, x)[i], at), row, 1e-14);
        }
        sparse_hessian!(f, at).to_dense()
    }};
}

#[test]
fn a_function_that_only_touches_a_kink_keeps_its_curvature() {
    assert_eq!(assert_hessian!(|x| (x[0] * x[0]).max(0.0), [0.0], [2.0])[(0, 0)], 2.0);
    assert_eq!(assert_hessian!(|x| (x[0] * x[0]).min(0.0), [0.0], [0.0])[(0, 0)], 0.0);
    assert_eq!(assert_hessian!(|x| (x[0].cos() - 1.0).abs(), [0.0], [1.0])[(0, 0)], 1.0);
    assert_eq!(assert_hessian!(|x| (x[0] * x[0]).hypot(0.0).max(0.0).abs(), [0.0], [2.0])[(0, 0)], 2.0);
    assert_eq!(assert_hessian!(|x| x[0].abs().powi(2).max(0.0), [0.0], [2.0])[(0, 0)], 2.0);
    assert_hessian!(|x| (x[0] * x[0]).sqrt().powi(2).abs(), [0.0], [2.0]);
}

#[test]
fn a_variance_that_is_kept_from_rounding_below_zero_keeps_it_too() {
    let want = Vec::from_iter((0..9).map(|i| if i % 4 == 0 { 4.0 / 9.0 } else { -2.0 / 9.0 }));
    let sparse = assert_hessian!(
        |x| (x.iter().map(|x| x * x).sum::<f64>() / 3.0 - (x.iter().sum::<f64>() / 3.0).powi(2)).max(0.0),
        [3.0; 3],
        want
    );
    assert_near(sparse.as_slice(), &want, 1e-14);
}

#[test]
fn a_touch_from_two_sides_is_not_a_number() {
    assert!(hessian!(|x: f64| (x * x.abs()).abs(), 0.0)[(0, 0)].is_nan());
}

#[test]
fn the_square_of_an_angle_has_its_curvature_where_the_slope_is_infinite() {
    use std::f64::consts::{FRAC_PI_2, PI};
    assert_hessian!(|x| x[0].cos().acos().powi(2), [0.0], [2.0]);
    assert_hessian!(|x| (x[0].cos() * x[1].cos()).min(1.0).acos().powi(2), [0.0; 2], [2.0, 0.0, 0.0, 2.0]);
    assert_hessian!(|x| (PI - (-x[0].cos()).clamp(-1.0, 1.0).acos()).powi(2), [0.0], [2.0]);
    assert_hessian!(|x| (FRAC_PI_2 - x[0].cos().asin()).powi(2), [0.0], [2.0]);
    assert_hessian!(|x| x[0].cosh().acosh().powi(2), [0.0], [2.0]);
    assert_hessian!(|x| (x[0] * x[0] + x[1] * x[1]).powf(0.5).cos(), [0.0; 2], [-1.0, 0.0, 0.0, -1.0]);
}

#[test]
fn copysign_has_the_kink_of_abs() {
    assert_eq!(assert_hessian!(|x| x[0].copysign(-1.0).powi(2), [0.0], [2.0])[(0, 0)], 2.0);
    assert_eq!(assert_hessian!(|x| x[0].copysign(-1.0) * x[0].abs(), [0.0], [-2.0])[(0, 0)], -2.0);
    assert_eq!(assert_hessian!(|x| (x[0] * x[0]).copysign(-1.0), [0.0], [-2.0])[(0, 0)], -2.0);
    assert_eq!(assert_hessian!(|x| x[0].abs().copysign(x[0]) * x[0], [0.0], [2.0])[(0, 0)], 2.0);
    assert_eq!(assert_hessian!(|x| (x[0] * x[0]).copysign(x[0]), [0.0], [0.0])[(0, 0)], 0.0);
}

#[differentiable(twice)]
fn squared_peak(x: &[f64]) -> f64 {
    let mut peak = f64::NEG_INFINITY;
    for value in x {
        peak = peak.max(*value);
    }
    peak * peak
}

#[differentiable(twice)]
#[allow(clippy::needless_range_loop, reason = "a loop over indices is under test")]
fn squared_lengths(x: &[f64]) -> f64 {
    let mut total = 1.0;
    for i in 0..x.len() {
        total += (x[i] * x[i]).sqrt().powi(2) + x[i].abs().powi(2);
    }
    total
}

#[test]
fn a_compiled_loop_gives_way_to_the_tape_at_a_kink() {
    let product = hvp!(|x: f64| squared_peak(&Vec::from_iter((0..40).map(|i| [x, -x][i % 2]))), 0.0 => 3.0);
    assert_eq!(product, 6.0);
    for first in [0.0, 2.0] {
        let x = Vec::from_iter((0..40).map(|i| if i == 0 { first } else { 1.0 }));
        let (gradient, product) = autodiff_runtime::gradient_and_hvp!(squared_lengths, &x => vec![1.0; 40]);
        assert_eq!((gradient, product), (x.iter().map(|x| 4.0 * x).collect(), vec![4.0; 40]));
    }
}

#[cfg(all(feature = "glam", feature = "nalgebra"))]
#[test]
fn the_ties_of_other_crates_have_sides_too() {
    use glam::DVec3;
    use nalgebra::Vector3;
    assert_eq!(assert_hessian!(|x| Vector3::new(x[0], 0.0, -x[0]).max().powi(2), [0.0], [2.0])[(0, 0)], 2.0);
    assert_hessian!(|x| Vector3::new(x[0], -2.0 * x[0], 1.0).amin().powi(2), [0.0], [2.0]);
    assert_hessian!(|x| Vector3::new(x[0], -2.0 * x[0], 0.0).amax().powi(2), [0.0], [8.0]);
    assert_hessian!(|x| (Vector3::new(x[0] - 1.0, 1.0 + x[0], 0.5).amax() - 1.0).powi(2), [0.0], [2.0]);
    assert_hessian!(|x| DVec3::new(x[0], 0.0, -x[0]).min_element().powi(2), [0.0], [2.0]);
    assert_hessian!(|x| DVec3::splat(x[0]).max(DVec3::splat(-x[0])).length_squared(), [0.0], [6.0]);
}
