//! `jacobian!`.

use super::hessians::cube;
use super::{assert_near, assert_panics, differences, rows};
use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::collections::BTreeMap;

#[differentiable]
fn waves(x: &[f64], count: usize) -> Vec<f64> {
    let mut waves = vec![0.0; count];
    for (i, wave) in waves.iter_mut().enumerate() {
        for j in 0..x.len() {
            *wave += (x[j] * (i + 1) as f64 / 4.0 + x[0]).sin();
        }
    }
    waves
}

#[test]
fn every_shape_agrees_with_differences() {
    for (rows, columns) in [(0, 2), (2, 0), (1, 1), (1, 6), (6, 1), (4, 4), (5, 9), (9, 5)] {
        let x: Vec<f64> = (0..columns).map(|j| 0.3 * j as f64 - 0.5).collect();
        let matrix = jacobian!(waves, &x, rows);
        assert_eq!(matrix.shape(), (rows, columns));
        assert_near(matrix.as_slice(), &differences(&|x| waves(x, rows), &x), 1e-9);
    }
}

#[derive(Differentiable)]
struct Pair {
    first: f32,
    rest: BTreeMap<u8, f64>,
}

#[differentiable(wrt(pair, scale))]
fn mixed(pair: &Pair, offset: f64, scratch: &mut Vec<f64>, scale: f64) -> (Option<f64>, usize, [f64; 3]) {
    scratch.push(scale * pair.rest[&9]);
    (Some(f64::from(pair.first) * offset), 7, [scratch[0], offset, pair.rest[&2]])
}

#[test]
fn rows_and_columns_are_in_flat_order() {
    let pair = Pair { first: 1.0, rest: BTreeMap::from([(9, 3.0), (2, 4.0)]) };
    let want = [[5.0, 0.0, 0.0, 0.0], [0.0, 0.0, 6.0, 3.0], [0.0; 4], [0.0, 1.0, 0.0, 0.0]];
    assert_eq!(rows(jacobian!(mixed, &pair, 5.0, &mut Vec::new(), 6.0)), want);
}

#[test]
fn a_zero_wins_over_an_infinite_slope_in_both_directions() {
    const INFINITY: f64 = f64::INFINITY;
    assert_eq!(rows(jacobian!(|x: f64, y: f64| [x.sqrt(), y], 0.0, 1.0)), [[INFINITY, 0.0], [0.0, 1.0]]);
    assert_eq!(rows(jacobian!(|x: f64, y: f64| vec![x.sqrt(), y], 0.0, 1.0)), [[INFINITY, 0.0], [0.0, 1.0]]);
    let tall = jacobian!(|x: f64, y: f64| vec![x.sqrt(), y, y], 0.0, 1.0);
    assert_eq!(rows(tall), [[INFINITY, 0.0], [0.0, 1.0], [0.0, 1.0]]);
}

/// It has dead work, slopes of zero, an unused input, a rule, and rows that repeat, are inputs or are constant.
#[differentiable]
fn patchwork(x: &[f64], extra: usize) -> Vec<f64> {
    let (shared, dead) = (x[0] * x[1], cube(x[2].exp()));
    let mut rows = vec![shared, x[3], 2.0, shared, 0.0 * (x[4] - 0.5).cbrt() + x[2]];
    for i in 0..extra {
        rows.push(if dead > 0.0 { cube(rows[i] + x[i % 5]).sin() * shared } else { 0.0 });
    }
    rows
}

#[test]
fn many_sweeps_visit_all_that_matters() {
    let x = [0.3, -0.7, 0.2, 0.9, 0.5, 1.1, 0.4];
    for extra in [0, 2, 9] {
        let matrix = jacobian!(patchwork, &x, extra);
        assert_near(matrix.as_slice(), &differences(&|x| patchwork(x, extra), &x), 1e-8);
    }
}

#[test]
fn a_few_rows_are_pulled_back_through_compiled_code() {
    /// Its loop is long enough to be fused with its reverse.
    #[differentiable]
    fn summary(x: &[f64]) -> ([f64; 5], f64) {
        let rows = patchwork(x, 3);
        let mean: f64 = (0..20_000).map(|i| (x[i % 7] * rows[6]).cos() / 2e4).sum();
        ([rows[0], rows[1], rows[2], rows[3], rows[7]], mean)
    }
    let x = [0.3, -0.7, 0.2, 0.9, 0.5, 1.1, 0.4];
    let want = differences(&|x| summary(x).to_flat(), &x);
    assert_near(jacobian!(summary, &x).as_slice(), &want, 1e-7);
    assert_near(jacobian!(|x: &[f64]| summary(x).0, &x).as_slice(), &want[..35], 1e-7);
}

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static SWEEPS: Cell<usize> = const { Cell::new(0) };
}

fn counted(x: f64) -> f64 {
    x
}

#[derivative(of = counted)]
fn counted_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    CALLS.set(CALLS.get() + 1);
    (counted(x), |v| {
        SWEEPS.set(SWEEPS.get() + 1);
        v
    })
}

#[test]
fn it_runs_once_and_sweeps_along_the_shorter_side() {
    for (rows, columns) in [(3, 40), (40, 3)] {
        let matrix = jacobian!(|x: &[f64]| vec![counted(x.iter().sum()); rows], &vec![1.0; columns]);
        assert_eq!(matrix.as_slice(), [1.0; 120]);
        assert_eq!((CALLS.take(), SWEEPS.take()), (1, 3));
    }
}

#[test]
fn an_index_is_checked_on_both_sides() {
    let matrix = jacobian!(|x: f64, y: f64| [x, y], 1.0, 2.0);
    assert_panics("(0, 2) is outside a 2 by 2 matrix", || matrix[(0, 2)]);
    assert_panics("no row 2", || matrix.row(2).len());
}

#[differentiable(wrt(x))]
fn write_residuals(x: &[f64], out: &mut [f64]) -> usize {
    out[0] = x[0] * x[1];
    out[1] = x[1] - x[0];
    out.len()
}

#[test]
fn a_result_that_can_have_no_floats_is_refused_with_the_way_out() {
    assert_panics("`&mut` buffer", || jacobian!(write_residuals, &[2.0, 3.0], &mut [0.0; 2]));
    assert_panics("`&mut` buffer", || jacobian!(|x: &mut f64| *x *= 2.0, &mut 1.0));
    let checked = |x: &mut f64| {
        jacobian!(
            |x: &mut f64| -> Result<(), String> {
                *x *= 2.0;
                Ok(())
            },
            x
        )
    };
    assert_panics("`&mut` buffer", || checked(&mut 1.0));

    let matrix = jacobian!(
        |x: &[f64]| {
            let mut out = vec![0.0; 2];
            write_residuals(x, &mut out);
            out
        },
        &[2.0, 3.0]
    );
    assert_eq!(rows(matrix), [[3.0, 2.0], [-1.0, 1.0]]);
    assert_eq!(jacobian!(|x: f64| [x; 0], 1.0).shape(), (0, 1));
}
