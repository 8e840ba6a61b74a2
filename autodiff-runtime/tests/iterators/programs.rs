//! Whole programs, in which rules meet each other and rustc's inference.

use autodiff_runtime::prelude::*;
use std::iter::{self, Sum};

#[differentiable]
fn maximum_drawdown(returns: &[f64]) -> f64 {
    let wealth = returns.iter().scan(1.0, |wealth, r| {
        *wealth *= 1.0 + 0.1 * r;
        Some(*wealth)
    });
    let (_, worst) =
        wealth.fold((1.0_f64, 0.0_f64), |(peak, worst), w| (peak.max(w), worst.max(1.0 - w / peak)));
    worst
}

#[differentiable]
fn lennard_jones(coordinates: &[f64]) -> f64 {
    let atoms: Vec<[f64; 2]> = coordinates.chunks_exact(2).map(|c| [c[0], c[1]]).collect();
    atoms
        .iter()
        .enumerate()
        .flat_map(|(i, a)| atoms[i + 1..].iter().map(move |b| (a, b)))
        .map(|(a, b)| iter::zip(a, b).map(|(x, y)| (x - y).powi(2)).sum::<f64>())
        .map(|squared| squared.powi(-6) - squared.powi(-3))
        .sum()
}

#[differentiable]
fn inertia(p: &[f64]) -> f64 {
    let (centres, points) = p.split_at(2);
    let mut clusters = vec![Vec::new(); centres.len()];
    for &x in points {
        let distances = centres.iter().map(|c| (c - x).abs()).enumerate();
        let (nearest, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        clusters[nearest].push(distance);
    }
    clusters.iter().filter(|cluster| !cluster.is_empty()).flatten().map(|d| d * d).sum()
}

#[differentiable]
fn bezier(controls: &[f64], t: f64) -> f64 {
    iter::successors(Some(controls.to_vec()), |level| {
        (level.len() > 1).then(|| level.windows(2).map(|w| w[0] + t * (w[1] - w[0])).collect())
    })
    .last()
    .unwrap()[0]
}

#[differentiable]
fn dot<T: Scalar + Sum>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).map(|(&x, &y)| x * y).sum()
}

#[derive(Differentiable)]
struct Matrix {
    entries: Vec<f64>,
    width: usize,
}

#[differentiable]
impl Matrix {
    fn columns(&self) -> impl Iterator<Item = usize> {
        0..self.width
    }

    fn column(&self, j: usize) -> impl Iterator<Item = &f64> + Clone {
        self.entries.iter().skip(j).step_by(self.width)
    }

    fn spread(&self) -> f64 {
        let variance = |j| {
            let column = self.column(j);
            let mean = column.clone().sum::<f64>() / column.clone().count() as f64;
            column.map(|x| (x - mean).powi(2)).sum::<f64>()
        };
        self.columns().map(variance).product()
    }
}

cases! { values |p|
    drawdown: maximum_drawdown(p);
    pair_potential: lennard_jones(p);
    clustering: inertia(p);
    de_casteljau: bezier(&p[1..], p[0]);
    generic_dot_product: dot(&p[..3], &p[3..]);
    column_variances: Matrix { entries: p.to_vec(), width: 2 }.spread();
}
