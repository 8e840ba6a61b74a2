//! Residual of a two-exponential fit, with linear terms removed by Gram-Schmidt.

use autodiff_runtime::prelude::*;
use std::ops::{Index, IndexMut};

const SAMPLES: [f64; 6] = [3.0, 1.9, 1.1, 0.9, 0.5, 0.45];

#[derive(Clone, Copy, Differentiable)]
struct Mat<const R: usize, const C: usize>([[f64; C]; R]);

#[differentiable]
impl<const R: usize, const C: usize> Index<(usize, usize)> for Mat<R, C> {
    type Output = f64;
    fn index(&self, at: (usize, usize)) -> &Self::Output {
        &self.0[at.0][at.1]
    }
}

#[differentiable]
impl<const R: usize, const C: usize> IndexMut<(usize, usize)> for Mat<R, C> {
    fn index_mut(&mut self, at: (usize, usize)) -> &mut Self::Output {
        &mut self.0[at.0][at.1]
    }
}

#[differentiable]
impl<const R: usize, const C: usize> Mat<R, C> {
    const ZERO: Self = Mat([[0.0; C]; R]);

    fn column_dot(&self, a: usize, b: usize) -> f64 {
        let mut sum = 0.0;
        for row in &self.0 {
            sum += row[a] * row[b];
        }
        sum
    }

    fn orthogonalised(mut self) -> Self {
        for j in 1..C {
            for k in 0..j {
                let overlap = self.column_dot(j, k) / self.column_dot(k, k);
                for i in 0..R {
                    self[(i, j)] -= overlap * self[(i, k)];
                }
            }
        }
        self
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut design = Mat::<6, 3>::ZERO;
    for i in 0..SAMPLES.len() {
        let t = 0.5 * i as f64;
        design[(i, 0)] = (-p[0] * t).exp();
        design[(i, 1)] = (-p[1] * t).exp();
        design[(i, 2)] = SAMPLES[i];
    }
    design.orthogonalised().column_dot(2, 2).ln()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.3, 2.4]);
}
