//! Gaussian-process marginal likelihood through a Cholesky factorisation.

use autodiff_runtime::prelude::*;

const X: &[f64] = &[-1.5, -0.6, 0.1, 0.9, 1.7];
const Y: &[f64] = &[-0.8, -0.5, 0.3, 0.7, 1.1];

/// Overwrites the lower triangle with its factor; false if not positive definite.
#[differentiable]
fn cholesky(a: &mut Vec<Vec<f64>>) -> bool {
    for i in 0..a.len() {
        for j in 0..=i {
            let mut s = a[i][j];
            for k in 0..j {
                s -= a[i][k] * a[j][k];
            }
            if i != j {
                a[i][j] = s / a[j][j];
            } else if s > 0.0 {
                a[i][i] = s.sqrt();
            } else {
                return false;
            }
        }
    }
    true
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (variance, length, noise) = (p[0].exp(), p[1].exp(), p[2].exp());
    let n = X.len();
    let mut k = vec![vec![0.0; n]; n];
    for i in 0..n {
        for j in 0..n {
            k[i][j] = variance * (-0.5 * ((X[i] - X[j]) / length).powi(2)).exp();
        }
        k[i][i] += noise;
    }
    if !cholesky(&mut k) {
        return f64::INFINITY;
    }
    let mut z = vec![0.0; n];
    let mut nll = 0.0;
    for i in 0..n {
        z[i] = Y[i] - p[3];
        for j in 0..i {
            z[i] -= k[i][j] * z[j];
        }
        z[i] /= k[i][i];
        nll += 0.5 * z[i] * z[i] + k[i][i].ln();
    }
    nll
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.2, -0.3, -1.2, 0.4]);
}
