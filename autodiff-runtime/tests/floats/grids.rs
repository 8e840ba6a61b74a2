//! Compiled loops over a matrix behind an `Index` impl, and impls that only look like one.

use autodiff_runtime::check::derivatives;
use autodiff_runtime::prelude::*;
use std::ops::{Index, IndexMut};

#[derive(Clone, Differentiable)]
struct Matrix<T> {
    width: usize,
    cells: Vec<T>,
}

#[differentiable]
impl<T> Index<(usize, usize)> for Matrix<T> {
    type Output = T;
    fn index(&self, (row, column): (usize, usize)) -> &T {
        assert!(column < self.width, "there is no column {column}");
        &self.cells[row * self.width + column]
    }
}

#[differentiable]
impl<T> IndexMut<(usize, usize)> for Matrix<T> {
    fn index_mut(&mut self, at: (usize, usize)) -> &mut T {
        &mut self.cells[at.1 + self.width * at.0]
    }
}

/// It reads by rows, and writes by columns.
#[differentiable]
impl<T> Index<[usize; 2]> for Matrix<T> {
    type Output = T;
    fn index(&self, at: [usize; 2]) -> &T {
        let [row, column] = at;
        &self.cells[row * self.width + column]
    }
}

#[differentiable]
impl<T> IndexMut<[usize; 2]> for Matrix<T> {
    fn index_mut(&mut self, [row, column]: [usize; 2]) -> &mut T {
        &mut self.cells[column * self.width + row]
    }
}

#[differentiable]
impl<T> Index<(i32, i32)> for Matrix<T> {
    type Output = T;
    fn index(&self, (row, column): (i32, i32)) -> &T {
        &self.cells[(row * row + column) as usize]
    }
}

fn matrix(width: usize, phase: f64) -> Matrix<f64> {
    let entry = |i: usize| (phase + i as f64).sin() + if i.is_multiple_of(width + 1) { 4.0 } else { 0.0 };
    Matrix { width, cells: (0..width * width).map(entry).collect() }
}

#[differentiable(twice)]
fn product(a: &Matrix<f64>, b: &Matrix<f64>) -> Matrix<f64> {
    let n = a.width;
    let mut c = Matrix { width: n, cells: vec![0.0; n * n] };
    for i in 0..n {
        for k in 0..n {
            for j in 0..n {
                c[(i, j)] += a[(i, k)] * b[(k, j)] * b[(j, k)];
            }
        }
    }
    c
}

#[differentiable(twice)]
fn log_determinant(mut a: Matrix<f64>) -> f64 {
    let n = a.width;
    for k in 0..n {
        for i in k + 1..n {
            let factor = a[(i, k)] / a[(k, k)];
            for j in k + 1..n {
                a[(i, j)] -= factor * a[(k, j)];
            }
        }
    }
    (0..n).map(|i| a[(i, i)].ln()).sum()
}

#[test]
fn a_grid_is_read_and_written() {
    let (a, b) = (matrix(4, 0.0), matrix(4, 1.0));
    derivatives!(product, &a, &b).unwrap();
    derivatives!(|a: &Matrix<f64>| log_determinant(product(a, &b)), &a).unwrap();
}

#[test]
fn a_grid_has_second_derivatives() {
    // Along the first diagonal entry, the log of the determinant of a diagonal matrix bends by -1 / 2².
    let diagonal = Matrix { width: 2, cells: vec![2.0, 0.0, 0.0, 4.0] };
    let direction = MatrixTangent { cells: vec![1.0, 1.0, 0.0, 0.0], ..diagonal.zero_tangent() };
    assert_eq!(hvp!(log_determinant, diagonal => direction).cells, [-0.25, 0.0, -0.125, 0.0]);
}

#[differentiable]
fn written_elsewhere(mut a: Matrix<f64>) -> Matrix<f64> {
    for i in 0..3 {
        for j in 0..2 {
            a[[i, j]] *= a[[j, j]];
        }
    }
    a
}

#[differentiable]
fn indexed_otherwise(a: &Matrix<f64>) -> f64 {
    let mut total = 0.0;
    for i in 0..3_i32 {
        for j in 0..3_i32 {
            total += a[(i, j)] * a[(j, i)].sin();
        }
    }
    total
}

#[differentiable]
fn under_two_names(mut a: Matrix<f64>) -> Matrix<f64> {
    let n = a.width;
    for i in 0..n {
        for j in 0..n {
            a[(i, j)] *= a.cells[j];
        }
    }
    a
}

#[derive(Clone, Differentiable)]
struct Image(Vec<f64>);

const HEIGHT: usize = 3;

#[differentiable]
impl Index<(usize, usize)> for Image {
    type Output = f64;
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.0[column * HEIGHT + row]
    }
}

#[differentiable]
fn down_and_across(image: &Image) -> [f64; 2] {
    let (mut down, mut across) = (0.0, 0.0);
    for a in 0..2 {
        for b in 0..3 {
            down += image[(b, a)] * image[(a, a + 1)];
        }
    }
    for a in 0..2 {
        for b in 0..3 {
            across += image[(a, b)] * image[(b, 0)];
        }
    }
    [down, across]
}

#[test]
fn a_grid_may_be_stored_by_columns() {
    derivatives!(down_and_across, &Image(matrix(3, 0.0).cells)).unwrap();
}

#[test]
fn what_only_looks_like_a_grid_is_followed_as_written() {
    derivatives!(written_elsewhere, matrix(3, 0.0)).unwrap();
    derivatives!(indexed_otherwise, &matrix(3, 0.0)).unwrap();
    derivatives!(under_two_names, matrix(3, 0.0)).unwrap();
}
