//! Electrostatic field energy on a grid, relaxed to convergence by red-black SOR.

use autodiff_runtime::prelude::*;

const N: usize = 6;
const OMEGA: f64 = 1.25;

#[differentiable]
fn relax(phi: &mut [[f64; N]; N], rho: &[[f64; N]; N]) -> usize {
    let mut sweeps = 0;
    'solve: loop {
        let mut largest: f64 = 0.0;
        for colour in 0..2 {
            for i in 1..N - 1 {
                for j in (1 + (i + colour) % 2..N - 1).step_by(2) {
                    let around = phi[i - 1][j] + phi[i + 1][j] + phi[i][j - 1] + phi[i][j + 1];
                    let change = 0.25 * (around + rho[i][j]) - phi[i][j];
                    if !change.is_finite() {
                        break 'solve usize::MAX;
                    }
                    phi[i][j] += OMEGA * change;
                    largest = largest.max(change.abs());
                }
            }
        }
        sweeps += 1;
        if largest < 1e-14 {
            break sweeps;
        }
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut phi = [[0.0; N]; N];
    let mut rho = [[0.0; N]; N];
    phi[0] = [p[0]; N];
    phi[N - 1] = [p[1]; N];
    rho[2][2] = p[2];
    rho[3][4] = -p[2] * p[3];
    let sweeps = relax(&mut phi, &rho);
    assert!(sweeps < 500, "relaxation took {sweeps} sweeps");
    let mut energy = 0.0;
    for i in 0..N - 1 {
        for j in 0..N - 1 {
            energy += (phi[i + 1][j] - phi[i][j]).powi(2) + (phi[i][j + 1] - phi[i][j]).powi(2);
        }
    }
    0.5 * energy
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.0, -0.5, 2.0, 0.4]);
}
