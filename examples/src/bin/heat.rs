//! Heats a plate that conducts better as it warms: `cargo run --release -p examples --bin heat`.
//!
//! The temperature solves -∇·((1 + βu) ∇u) = q on the unit square, and is zero on its edge. Newton's method finds it
//! from `sparse_jacobian!`, and `at_root` differentiates it in β without looking into the solver.

use autodiff_runtime::{at_root, prelude::*, sparse_jacobian};
use rsparse::data::Sprs;
use std::f64::consts::PI;

const POWER: f64 = 40.0;

/// The heat that cell `i` of `side`² receives, where q = POWER sin(πx) sin(πy).
fn source(i: usize, side: usize) -> f64 {
    let h = 1.0 / (side + 1) as f64;
    let wave = |index: usize| (PI * h * (index + 1) as f64).sin();
    POWER * wave(i / side) * wave(i % side) * h * h
}

/// The heat that each cell loses to its four neighbours, less what it receives.
#[differentiable]
fn imbalance(u: &[f64], beta: f64, side: usize) -> Vec<f64> {
    let of_cell = |i: usize| {
        let (row, column) = (i / side, i % side);
        let neighbours = [
            if row > 0 { u[i - side] } else { 0.0 },
            if row + 1 < side { u[i + side] } else { 0.0 },
            if column > 0 { u[i - 1] } else { 0.0 },
            if column + 1 < side { u[i + 1] } else { 0.0 },
        ];
        let lost: f64 = neighbours.iter().map(|v| (1.0 + beta * (u[i] + v) / 2.0) * (u[i] - v)).sum();
        lost - source(i, side)
    };
    (0..u.len()).map(of_cell).collect()
}

fn newton(beta: f64, side: usize) -> Vec<f64> {
    let n = side * side;
    let mut u = vec![0.0; n];
    for _ in 0..50 {
        let (offsets, i, x) = sparse_jacobian!(|u: &[f64]| imbalance(u, beta, side), &u).into_csr();
        // rsparse stores columns, so it takes these rows for those of the transpose.
        let p = offsets.into_iter().map(|offset| offset as isize).collect();
        let jacobian = rsparse::transpose(&Sprs { nzmax: x.len(), m: n, n, p, i, x });
        let mut step = imbalance(&u, beta, side);
        // The pattern is symmetric, which is what ordering 0 is for.
        rsparse::lusol(&jacobian, &mut step, 0, 0.1).expect("the Jacobian is singular");
        u.add_scaled(-1.0, &step);
        if step.iter().all(|change| change.abs() < 1e-10) {
            return u;
        }
    }
    panic!("Newton's method did not converge")
}

/// The temperature in the middle. `side` is odd, so that a cell lies there.
#[differentiable]
fn peak(beta: f64, side: usize) -> f64 {
    let u = at_root(newton(without_derivative(beta), side), |u| imbalance(u, beta, side));
    u[u.len() / 2]
}

fn main() {
    println!("   β    peak  d peak / dβ");
    for beta in [0.0, 0.5, 1.0, 2.0] {
        let (value, slope) = value_and_gradient!(peak, beta, 49);
        println!("{beta:4.1} {value:7.4} {slope:12.4}");
    }
}

/// Each flow is a difference of θ = u + βu²/2, so θ solves the linear problem, and does not depend on β.
/// The source is an eigenvector of that problem's matrix, with the eigenvalue 8 sin²(πh/2).
#[test]
fn the_peak_and_its_slope_are_those_of_kirchhoffs_transform() {
    let (beta, side, h) = (0.5, 7, 0.125);
    let theta = POWER * h * h / (8.0 * (PI * h / 2.0).sin().powi(2));
    let u = ((1.0 + 2.0 * beta * theta).sqrt() - 1.0) / beta;
    let (value, slope) = value_and_gradient!(peak, beta, side);
    assert!((value - u).abs() < 1e-12, "{value} is not {u}");
    assert!((slope + u * u / (2.0 * (1.0 + beta * u))).abs() < 1e-12, "{slope}");
}
