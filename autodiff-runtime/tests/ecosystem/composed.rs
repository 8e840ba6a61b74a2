//! Operations on whole arrays under the sparse operators, and under nested ones.

use autodiff_runtime::{prelude::*, sparse_hessian, sparse_jacobian};
use nalgebra::{DMatrix, DVector, Vector2};
use ndarray::{Array1, Array2, s};

const MANY: usize = 20_000;

#[differentiable]
fn fluxes(u: &Array1<f64>) -> Array1<f64> {
    (&u.slice(s![1..]) - &u.slice(s![..-1])) * &u.slice(s![1..]).exp()
}

#[test]
fn a_stencil_of_slices_has_two_entries_in_each_row() {
    let matrix = sparse_jacobian!(fluxes, &Array1::zeros(MANY));
    assert_eq!((matrix.entries().count(), matrix[(7, 7)], matrix[(7, 8)]), (2 * (MANY - 1), -1.0, 1.0));
}

#[test]
fn an_energy_of_differences_is_tridiagonal() {
    let matrix = sparse_hessian!(
        |u: &Array1<f64>| {
            let steps = &u.slice(s![1..]) - &u.slice(s![..-1]);
            steps.dot(&steps) + u.pow2().sum()
        },
        &Array1::ones(MANY)
    );
    assert_eq!((matrix.entries().count(), matrix[(7, 7)], matrix[(7, 8)]), (3 * MANY - 2, 6.0, -2.0));
}

#[test]
fn a_squared_norm_is_diagonal() {
    let matrix =
        sparse_hessian!(|u: &DVector<f64>| (u * 3.0).norm_squared() + u.dot(u), &DVector::repeat(MANY, 1.0));
    assert_eq!((matrix.entries().count(), matrix[(7, 7)]), (MANY, 20.0));
}

#[differentiable]
fn swung(state: Vector2<f64>) -> Vector2<f64> {
    state + state.norm_squared() * Vector2::new(state[1], -state[0].sin())
}

#[test]
fn a_jacobian_of_vectors_has_second_derivatives() {
    // The entry is the slope of -a² sin a.
    let curvature = hessian!(|a: f64| jacobian!(swung, Vector2::new(a, 0.0))[(1, 0)], 0.5)[(0, 0)];
    let want = -(6.0 - 0.25) * 0.5_f64.cos() + 3.0 * 0.5_f64.sin();
    assert!((curvature - want).abs() < 1e-14, "got {curvature}, want {want}");
}

#[test]
fn an_inner_jacobian_converts_to_either_matrix() {
    let slope = gradient!(
        |a: f64| {
            let matrix = jacobian!(|x: f64, y: f64| [x + a * y, a * a * x], 1.0, 1.0);
            let (by_columns, by_rows): (DMatrix<f64>, Array2<f64>) = (matrix.clone().into(), matrix.into());
            by_columns[(0, 1)] + 10.0 * by_rows[[1, 0]]
        },
        3.0
    );
    assert_eq!(slope, 61.0);
}
