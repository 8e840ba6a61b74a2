//! Sparse Jacobians and Hessians, against the dense ones and against formulas.

use autodiff_runtime::{SparseMatrix, prelude::*, sparse_hessian, sparse_jacobian};

fn pair(x: &[f64]) -> [f64; 2] {
    [x[0] * x[1], x[1].exp()]
}

#[derivative(of = pair)]
fn pair_vjp(x: &[f64]) -> ([f64; 2], impl Fn([f64; 2]) -> Vec<f64>, impl Fn([f64; 2], Vec<f64>) -> Vec<f64>) {
    let (a, b) = (x[0], x[1]);
    (
        pair(x),
        move |[u, v]| vec![u * b, u * a + v * b.exp()],
        move |[u, v], d| vec![u * d[1], u * d[0] + v * b.exp() * d[1]],
    )
}

/// It shares values between rows, returns an input, a constant and one value twice, and computes one that it drops.
#[differentiable]
fn tangle(x: &[f64], k: f64) -> Vec<f64> {
    let fluxes: Vec<f64> = x.windows(2).map(|w| (w[1] / w[0]).sin() * k).collect();
    let (mut rows, [product, power]) = (vec![x[2], 4.0], pair(&x[3..5]));
    rows.extend(fluxes.windows(2).map(|w| w[1] - w[0] * w[0]));
    let state = x.iter().fold(0.1, |state, x| state * (1.0 - state) + x.hypot(k));
    let unused = [x[0] * x[5], product * power];
    rows.extend([state, state, unused[1]]);
    rows
}

#[track_caller]
fn assert_same(sparse: &SparseMatrix, dense: &DenseMatrix) {
    assert_eq!(sparse.shape(), dense.shape());
    for (found, expected) in sparse.to_dense().as_slice().iter().zip(dense.as_slice()) {
        assert!((found - expected).abs() <= 1e-12 * expected.abs().max(1.0), "{found} is not {expected}");
    }
}

const POINT: [f64; 6] = [0.3, 0.5, 0.2, 0.4, 0.1, 0.6];

#[test]
fn a_jacobian_is_the_dense_one() {
    let matrix = sparse_jacobian!(tangle, &POINT, 0.2);
    assert_same(&matrix, &jacobian!(tangle, &POINT, 0.2));
    let pattern = |row| Vec::from_iter(matrix.entries().filter(|entry| entry.0 == row).map(|entry| entry.1));
    assert_eq!([0, 1, 3, 8].map(pattern), [vec![2], vec![], vec![1, 2, 3, 6], vec![3, 4]]);
}

#[test]
fn a_hessian_is_the_dense_one() {
    for row in 0..9 {
        let matrix = sparse_hessian!(|x: &[f64], k: f64| tangle(x, k)[row], &POINT, 0.2);
        assert_same(&matrix, &hessian!(|x: &[f64], k: f64| tangle(x, k)[row], &POINT, 0.2));
        assert!(matrix.entries().all(|(row, column, value)| matrix[(column, row)] == value));
    }
}

#[test]
fn the_pattern_is_that_of_the_operations() {
    let first = sparse_jacobian!(|x: &[f64]| [x[0] * x[1], x[0].max(x[2])], &[1.0, 0.0, 5.0]);
    assert!(first.entries().eq([(0, 0, 0.0), (0, 1, 1.0), (1, 0, 0.0), (1, 2, 1.0)]));
    let second = sparse_hessian!(|x: &[f64]| x[0].powi(4) + x[1] / x[2], &[0.0, 0.0, 1.0]);
    assert!(second.entries().eq([(0, 0, 0.0), (1, 2, -1.0), (2, 1, -1.0), (2, 2, 0.0)]));
}

/// At this size a method whose cost is the square of it would not end.
const MANY: usize = 100_000;

#[test]
fn a_dense_row_and_a_dense_column_stay_cheap() {
    let x = vec![2.0; MANY];
    let arrow = sparse_hessian!(|x: &[f64]| x[0] * x[1..].iter().map(|x| x * x).sum::<f64>(), &x);
    assert_eq!((arrow.entries().count(), arrow[(0, 9)], arrow[(9, 9)]), (3 * (MANY - 1), 4.0, 4.0));
    let bordered = sparse_jacobian!(
        |x: &[f64]| {
            let mean = x.iter().sum::<f64>() / 4.0;
            (x[1..].iter().map(|y| x[0] * y).collect::<Vec<_>>(), x.iter().map(|y| y - mean).sum::<f64>())
        },
        &x
    );
    assert_eq!(
        (bordered.entries().count(), bordered[(MANY - 1, 7)]),
        (3 * MANY - 2, 1.0 - MANY as f64 / 4.0)
    );
}

#[test]
fn the_curvature_of_a_length_of_zero_is_not_a_plausible_zero() {
    assert!(sparse_hessian!(|x: f64, y: f64| x.hypot(y).powi(2), 0.0, 0.0)[(0, 0)].is_nan());
    assert!(sparse_hessian!(|x: f64| (x * x).sqrt().powi(2), 0.0)[(0, 0)].is_nan());
    assert_eq!(sparse_hessian!(|x: f64| x.abs() + x * x, 0.0)[(0, 0)], 2.0);
}

#[test]
#[should_panic(expected = "Use `sparse_jacobian!`")]
fn a_dense_matrix_that_cannot_be_allocated_points_here() {
    jacobian!(|x: &[f64]| x.to_vec(), &vec![0.0; 50 * MANY]);
}

#[test]
#[should_panic(expected = "has no sparse matrix")]
fn a_hook_is_not_taken_for_a_linear_map() {
    sparse_jacobian!(|x: f64| 100.0 * with_derivative(x, |tangent| tangent.clamp(-1.0, 1.0)), 1.0);
}

#[test]
fn a_row_may_be_constant_an_input_or_a_part_of_another() {
    #[differentiable]
    fn rows(x: &[f64]) -> [f64; 6] {
        let product = x[0] * x[2];
        [1.0, product + x[1], x[2], product, product, 0.0]
    }
    let entries = Vec::from_iter(sparse_jacobian!(rows, &[2.0, 3.0, 5.0]).entries());
    let of_product = |row| [(row, 0, 5.0), (row, 2, 2.0)];
    let first = [(1, 0, 5.0), (1, 1, 1.0), (1, 2, 2.0), (2, 2, 1.0)];
    assert_eq!(entries, [&first[..], &of_product(3), &of_product(4)].concat());
}

#[test]
fn a_matrix_that_is_filled_again_has_the_new_values() {
    let (mut jacobian, mut hessian) = (SparseMatrix::default(), SparseMatrix::default());
    for (k, row) in [(0.2, 6), (0.7, 3), (-0.4, 8), (0.3, 3)] {
        sparse_jacobian!(tangle => &mut jacobian, &POINT, k);
        assert_same(&jacobian, &jacobian!(tangle, &POINT, k));
        sparse_hessian!(|x: &[f64], k: f64| tangle(x, k)[row] => &mut hessian, &POINT, k);
        assert_same(&hessian, &hessian!(|x: &[f64], k: f64| tangle(x, k)[row], &POINT, k));
    }
}

/// Each row looks upwind. The second is shared with the last, so it does not go straight to the matrix.
#[differentiable]
fn upwind(u: &[f64]) -> Vec<f64> {
    let flux = |i: usize| if u[i] > 0.0 { u[i] * u[i - 1] } else { u[i] * u[i + 1] };
    let (first, second) = (flux(1), flux(2));
    vec![first, second, 2.0 * second]
}

#[test]
fn a_pattern_is_kept_and_grows() {
    let mut matrix = sparse_jacobian!(upwind, &[1.0, 2.0, 3.0, 4.0]);
    sparse_jacobian!(upwind => &mut matrix, &[1.0, -2.0, -3.0, 4.0]);
    let values = [0.0, -3.0, -2.0, 0.0, 4.0, -3.0, 0.0, 8.0, -6.0];
    assert_eq!(matrix.as_csr(), (&[0, 3, 6, 9][..], &[0, 1, 2, 1, 2, 3, 1, 2, 3][..], &values[..]));
}

#[test]
fn a_matrix_of_another_shape_is_replaced() {
    let matrix = &mut sparse_jacobian!(upwind, &[1.0, 2.0, 3.0, 4.0]);
    sparse_jacobian!(upwind => matrix, &[1.0, -2.0, -3.0, 4.0, 5.0]);
    assert_eq!((matrix.shape(), matrix.entries().count()), ((3, 5), 6));
    sparse_jacobian!(|_x: f64| [1.0, 2.0] => matrix, 3.0);
    assert_eq!((matrix.shape(), matrix.entries().count()), ((2, 1), 0));
}
