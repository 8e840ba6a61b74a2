//! Soft dynamic time warping between two series, keeping two rows of the table.

use autodiff_runtime::prelude::*;

#[differentiable]
fn soft_min(values: &[f64], gamma: f64) -> f64 {
    let reachable = || values.iter().filter(|v| v.is_finite());
    let least = without_derivative(reachable().fold(f64::INFINITY, |a, &b| a.min(b)));
    least - gamma * reachable().map(|v| ((least - v) / gamma).exp()).sum::<f64>().ln()
}

#[differentiable]
fn warp(a: &[f64], b: &[f64], gamma: f64, cost: &dyn Fn(f64, f64) -> f64) -> f64 {
    let mut above = vec![f64::INFINITY; b.len() + 1];
    let mut row = above.clone();
    above[0] = 0.0;
    for &x in a {
        row[0] = f64::INFINITY;
        for (j, &y) in b.iter().enumerate() {
            row[j + 1] = cost(x, y) + soft_min(&[above[j], above[j + 1], row[j]], gamma);
        }
        std::mem::swap(&mut above, &mut row);
    }
    *above.last().unwrap()
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let [series @ .., gamma] = p else { return 0.0 };
    let template = [0.0, 0.5, 1.2, 1.0, 0.1, -0.8];
    warp(series, &template, *gamma, &|x, y| (x - y).cosh().ln())
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.1, 0.9, 1.4, 0.3, -0.5, 0.6]);
}
