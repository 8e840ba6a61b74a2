//! Principal stresses by cyclic Jacobi rotations, combined into a failure index.

use autodiff_runtime::prelude::*;

#[differentiable]
fn rotate(a: &mut [[f64; 3]; 3], i: usize, j: usize) {
    let angle = 0.5 * (2.0 * a[i][j] / (a[j][j] - a[i][i])).atan();
    let (s, c) = angle.sin_cos();
    for k in 0..3 {
        (a[k][i], a[k][j]) = (c * a[k][i] - s * a[k][j], s * a[k][i] + c * a[k][j]);
    }
    for k in 0..3 {
        let (x, y) = (a[i][k], a[j][k]);
        a[i][k] = c * x - s * y;
        a[j][k] = s * x + c * y;
    }
}

#[differentiable]
fn eigenvalues(mut a: [[f64; 3]; 3]) -> [f64; 3] {
    'sweeps: for _ in 0..20 {
        for i in 0..2 {
            for j in i + 1..3 {
                if a[0][1].abs() + a[0][2].abs() + a[1][2].abs() < 1e-14 {
                    break 'sweeps;
                }
                rotate(&mut a, i, j);
            }
        }
    }
    [a[0][0], a[1][1], a[2][2]]
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let [s1, s2, s3] = eigenvalues([[p[0], p[3], p[4]], [p[3], p[1], p[5]], [p[4], p[5], p[2]]]);
    let tension = s1.max(s2).max(s3);
    let compression = s1.min(s2).min(s3);
    let strength;
    if tension + compression > 0.0 {
        strength = 4.0 + 0.1 * (s1 * s2 * s3).cbrt();
    } else {
        strength = 9.0;
    }
    (tension - compression) / strength
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[3.0, -1.0, 0.5, 0.8, -0.6, 0.4]);
}
