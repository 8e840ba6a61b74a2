//! Effort along a recorded run, by iterator chains over its track points.

use autodiff_runtime::prelude::*;
use std::iter;

const TRACK: [[f64; 2]; 7] =
    [[0.0, 10.0], [1.0, 10.4], [2.1, 11.5], [2.9, 11.1], [4.2, 9.0], [5.0, 9.3], [6.4, 10.9]];

#[differentiable]
fn smoothed(values: &[f64], weight: f64) -> impl Iterator<Item = f64> + '_ {
    values.iter().scan(None, move |state: &mut Option<f64>, &x| {
        let next = state.map_or(x, |s| s + weight * (x - s));
        *state = Some(next);
        Some(next)
    })
}

#[differentiable]
fn median(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values[values.len() / 2]
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (distance, height): (Vec<f64>, Vec<f64>) = TRACK.iter().map(|&[d, h]| (d * p[0], h)).unzip();
    let points: Vec<(f64, f64)> = iter::zip(distance, smoothed(&height, p[1])).collect();
    let (up, down): (Vec<f64>, Vec<f64>) = points
        .windows(2)
        .map(|w| (w[1].1 - w[0].1) / (w[1].0 - w[0].0))
        .partition(|grade| grade.is_sign_positive());
    let fatigue = iter::successors(Some(1.0), |f| Some(f * (1.0 + p[2])));
    let climbing: f64 = up.iter().zip(fatigue).map(|(grade, f)| grade * f).sum();
    let steepest = down.iter().map(|g| g.abs()).max_by(|a, b| a.partial_cmp(b).unwrap()).unwrap_or(0.0);
    let mut grades = [up, down].concat();
    grades.extend(points.iter().skip(1).step_by(2).flat_map(|&(d, h)| [d / h, -h / d]));
    let splits: [f64; 3] = std::array::from_fn(|i| grades[i] * p[i]);
    let tail = {
        let scaled: Vec<f64> = splits.iter().map(|s| 1.0 + s).collect();
        scaled.iter().product::<f64>()
    };
    climbing + steepest + median(grades) + tail
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.1, 0.6, 0.15]);
}
