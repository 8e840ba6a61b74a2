//! The sparse Jacobian of a five-point stencil: the residual of -Δu + u³ = 1 on a square grid with a zero border.

use crate::case::{Case, Kind, Program};
use crate::random::Random;
use autodiff_runtime::{SparseMatrix, prelude::*, sparse_jacobian};
use std::hint::black_box;
use std::sync::{Arc, Mutex};

#[differentiable]
fn residual(u: &[f64], side: usize) -> Vec<f64> {
    let mut residual = vec![0.0; u.len()];
    for row in 0..side {
        for column in 0..side {
            let i = row * side + column;
            let above = if row > 0 { u[i - side] } else { 0.0 };
            let left = if column > 0 { u[i - 1] } else { 0.0 };
            let right = if column + 1 < side { u[i + 1] } else { 0.0 };
            let below = if row + 1 < side { u[i + side] } else { 0.0 };
            residual[i] = 4.0 * u[i] - above - left - right - below + u[i].powi(3) - 1.0;
        }
    }
    residual
}

/// Cell `i` and its neighbours, in order.
fn pattern(i: usize, side: usize) -> impl Iterator<Item = usize> {
    let is_adjacent = move |&j: &usize| (i / side).abs_diff(j / side) + (i % side).abs_diff(j % side) <= 1;
    [i.wrapping_sub(side), i.wrapping_sub(1), i, i + 1, i + side]
        .into_iter()
        .filter(move |&j| j < side * side)
        .filter(is_adjacent)
}

struct Refilled {
    u: Arc<[f64]>,
    side: usize,
    matrix: Mutex<SparseMatrix>,
}

impl Program for Refilled {
    fn repeat(&self, count: u64) {
        let matrix = &mut *self.matrix.lock().unwrap();
        (0..count)
            .for_each(|_| sparse_jacobian!(residual => matrix, black_box(&self.u), black_box(self.side)));
    }

    fn output(&self) -> Vec<f64> {
        self.repeat(1);
        self.matrix.lock().unwrap().as_csr().2.to_vec()
    }
}

/// With `is_known`, each call fills the matrix of an earlier one.
///
/// # Panics
///
/// If the Jacobian has the wrong pattern, since a case compares only its values.
pub fn case(side: usize, is_known: bool) -> Case {
    let u: Arc<[f64]> = Random::new(1).uniform(side * side).into();
    let positions = || (0..u.len()).flat_map(|i| pattern(i, side).map(move |j| (i, j)));
    let found = sparse_jacobian!(residual, &u, side);
    assert!(found.entries().map(|(i, j, _)| (i, j)).eq(positions()), "the pattern is not the stencil's");
    let slopes = positions().map(|(i, j)| if i == j { 4.0 + 3.0 * u[i] * u[i] } else { -1.0 }).collect();
    let value = |i: usize| 5.0 * u[i] - pattern(i, side).map(|j| u[j]).sum::<f64>() + u[i].powi(3) - 1.0;

    let (mut case, copy) = (Case::default(), u.clone());
    case.add(Kind::Plain, (0..u.len()).map(value).collect(), move || residual(&copy, side));
    if is_known {
        case.add(Kind::Gradient, slopes, Refilled { u, side, matrix: Mutex::new(found) });
    } else {
        case.add(Kind::Gradient, slopes, move || sparse_jacobian!(residual, &u, side).into_csr().2);
    }
    case
}

#[test]
fn the_jacobian_is_that_of_the_formula() {
    for is_known in [false, true] {
        case(4, is_known).check().unwrap();
    }
}
