//! Iterator chains and `array::from_fn`, which become loops.

use crate::plane::{Vector, vector};
use autodiff_runtime::prelude::*;

#[differentiable]
fn nested_from_fn(x: f64, y: f64) -> f64 {
    let m: [[f64; 3]; 3] =
        std::array::from_fn(|i| std::array::from_fn(|j| if i == j { x } else { y * (i + 2 * j) as f64 }));
    let mut acc = x;
    let c: [Vector; 2] = std::array::from_fn(|mut i| {
        i += 1;
        acc *= m[i][i - 1];
        vector(acc, m[0][i])
    });
    let mut s = 0.0;
    for i in 0..3 {
        for j in 0..i {
            s += m[i][j] * m[(j + 2) % 3][2 - i] * c[j].a;
        }
    }
    s + c[1].b
}

#[differentiable]
fn every_consumer(x: f64, y: f64) -> f64 {
    let v = [x, y, x * y];
    let k = x + y;
    let (a, b) = v.iter().fold((x, 1.0), |(a, b), t| (b * t, a + k));
    let w = v.iter().enumerate().fold([0.0; 2], |mut acc, (i, t)| {
        acc[i % 2] += t * a;
        acc
    });
    let o: Option<Vec<f64>> = v.iter().map(|t| Some(t * k)).collect();
    let ps = [vector(x, y), vector(b, k)];
    let s: f64 = ps.iter().map(|p| &p.a).sum();
    let mut z = k;
    v.iter().for_each(|t| z *= t);
    w[0] * w[1] + o.unwrap()[2] * s + z
}

#[differentiable]
fn chains_within_chains(x: f64, y: f64) -> f64 {
    let rows = [[x, y], [x * y, 1.0]];
    let s: f64 = rows
        .iter()
        .map(|r| {
            let mut t = x;
            for e in r {
                if *e == 1.0 {
                    break;
                }
                t *= e;
            }
            'b: {
                if t > 2.0 {
                    break 'b t * y;
                }
                r.iter().fold(t, |m, e| m.max(*e) * y)
            }
        })
        .sum();
    let vs: Vec<Vector> = rows.iter().map(|&[a, b]| vector(a * s, b)).collect();
    let n: Vec<Vec<f64>> = vs.iter().map(|v| (0..2).map(|j| v.a * j as f64 + v.b).collect()).collect();
    n[1][1] * n[0][0]
}

#[derive(Differentiable, Clone, Copy)]
struct Single(f64);

#[differentiable]
impl Single {
    fn iter(&self) -> Single {
        *self
    }
    fn fold(self, i: f64, g: impl Fn(f64, f64) -> f64) -> f64 {
        g(i, self.0)
    }
}

#[differentiable]
fn a_fold_of_another_type(x: f64, y: f64) -> f64 {
    let w = Single(x);
    let mut t = y;
    let r = w.iter().fold(
        {
            t = t * x;
            t
        },
        |a, b| a * b,
    );
    r + t * y
}

#[differentiable]
fn each_map_has_its_own_names(x: f64, y: f64) -> f64 {
    let t = x * y;
    [x, y].iter().map(|t| t * y).map(|u| u * t).map(f64::sin).fold(0.0, f64::max)
}

#[differentiable]
fn sums_without_a_map(x: f64, y: f64) -> f64 {
    let mut v = vec![x, y];
    v[0] *= y;
    let first: f64 = v.iter().sum();
    v[1] = first;
    first * v.iter().copied().sum::<f64>()
}

#[differentiable]
fn sums_of_other_types(x: f64, y: f64) -> f64 {
    let all: Option<f64> = [x, y].iter().map(|&t| (t > 0.65).then_some(t * t)).sum();
    let count: usize = [x, y].iter().map(|&t| t as usize).sum();
    all.unwrap_or(x * y) * count as f64
}

cases! {
    nested_from_fn
    every_consumer
    chains_within_chains
    a_fold_of_another_type
    each_map_has_its_own_names
    sums_without_a_map
    sums_of_other_types
}
