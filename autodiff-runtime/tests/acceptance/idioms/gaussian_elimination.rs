//! Node voltages of a resistor bridge by Gaussian elimination returning Result.

use autodiff_runtime::prelude::*;

#[derive(Debug)]
enum SolveError {
    Empty,
    Singular,
}

#[differentiable]
fn solve(mut rows: Vec<Vec<f64>>) -> Result<Vec<f64>, SolveError> {
    let n = rows.len();
    for col in 0..n {
        let pivot = (col..n)
            .max_by(|&a, &b| rows[a][col].abs().total_cmp(&rows[b][col].abs()))
            .ok_or(SolveError::Empty)?;
        rows.swap(col, pivot);
        let (done, below) = rows.split_at_mut(col + 1);
        let top = &done[col];
        if top[col].abs() < 1e-12 {
            return Err(SolveError::Singular);
        }
        for row in below.iter_mut() {
            let factor = row[col] / top[col];
            for (x, t) in row.iter_mut().zip(top).skip(col) {
                *x -= factor * t;
            }
        }
    }
    let mut x = vec![0.0; n];
    for (i, row) in rows.iter().enumerate().rev() {
        let known: f64 = (i + 1..n).map(|j| row[j] * x[j]).sum();
        x[i] = (row[n] - known) / row[i];
    }
    Ok(x)
}

#[differentiable]
fn bridge_voltage(ohms: [f64; 5], supply: f64) -> Result<f64, SolveError> {
    let [a, b, c, d, e] = ohms.map(f64::recip);
    let v =
        solve(vec![vec![-b, -e, b + d + e, 0.0], vec![-a, a + c + e, -e, 0.0], vec![1.0, 0.0, 0.0, supply]])?;
    Ok(v[1] - v[2])
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    match bridge_voltage(p[..5].try_into().unwrap(), p[5]) {
        Ok(volts) => volts,
        Err(error) => panic!("{error:?}"),
    }
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.0, 2.2, 1.5, 0.8, 3.3, 5.0]);
}
