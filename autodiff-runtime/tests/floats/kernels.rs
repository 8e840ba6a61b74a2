//! Paths of compiled loops that only some inputs take.

use autodiff_runtime::prelude::*;
use std::rc::Rc;

#[differentiable]
fn squared_norm(xs: &[f64]) -> f64 {
    xs.iter().map(|x| x * x).sum()
}

#[test]
fn a_long_input_is_copied_when_a_kernel_needs_it() {
    let xs: Vec<f64> = (0..40_000).map(f64::from).collect();
    let (_, pullback) = vjp!(|xs: &[f64]| squared_norm(&xs[30_000..]), &xs.clone());
    let want: Vec<f64> = xs.iter().map(|&x| if x < 30_000.0 { 0.0 } else { 2.0 * x }).collect();
    assert_eq!(pullback(1.0), want);
}

#[test]
fn a_running_maximum_shares_a_tie() {
    let largest =
        |xs: &[f64]| gradient!(|xs: &[f64]| xs.iter().fold(f64::NEG_INFINITY, |a, &x| a.max(x)), xs);
    assert_eq!(largest(&[1.0, 3.0, f64::NAN, 2.0]), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(largest(&[3.0, 1.0, 3.0]), [0.5, 0.0, 0.5]);
}

#[differentiable]
fn polynomial(coefficients: &[f64], t: f64) -> f64 {
    coefficients.iter().fold((0.0, 1.0), |(sum, power), c| (sum + c * power, power * t)).0
}

#[test]
fn a_fold_carries_a_tuple() {
    assert_eq!(gradient!(polynomial, &[1.0, 2.0, 3.0], 2.0), (vec![1.0, 2.0, 4.0], 14.0));
    assert_eq!(gradient!(|c: &[f64]| polynomial(c, 3.0), &[1.0, 2.0, 3.0]), [1.0, 3.0, 9.0]);
}

#[differentiable]
fn fourth_powers(shared: Rc<Vec<f64>>) -> f64 {
    let mut xs = Rc::into_inner(shared).unwrap();
    for x in &mut xs {
        *x *= *x;
    }
    squared_norm(&xs)
}

#[test]
fn an_unwrapped_input_can_be_overwritten() {
    assert_eq!(gradient!(fourth_powers, Rc::new(vec![1.0, 2.0])), [4.0, 32.0]);
}

#[derive(Clone, Differentiable)]
struct Grid {
    width: usize,
    cells: Vec<f64>,
}

#[differentiable]
impl Grid {
    fn offset(&self, row: usize, column: usize) -> usize {
        row * self.width + column
    }

    fn get(&self, row: usize, column: usize) -> f64 {
        self.cells[self.offset(row, column)]
    }

    fn set(&mut self, row: usize, column: usize, value: f64) {
        let row = self.offset(row, column);
        self.cells[row] = value;
    }

    fn cell(&mut self, row: usize, column: usize) -> &mut f64 {
        &mut self.cells[row * self.width + column]
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..(row + 1) * self.width]
    }

    fn gap(&self, row: usize) -> f64 {
        self.cells[row] - self.cells[0]
    }

    /// Its variables have the names of the accessors' parameters, the other way round.
    fn smooth(&mut self) -> f64 {
        for column in 1..self.width {
            for row in 0..self.width - 1 {
                self.set(column, row + 1, self.get(column - 1, row) * self.get(column, row).sin());
                *self.cell(row + 1, 0) -= self.gap(column) * self.row(column)[row];
            }
        }
        (0..self.width).map(|i| self.get(i, self.width - 1 - i) * self.gap(i)).sum::<f64>().exp()
    }
}

#[test]
fn accessors_in_a_loop_mean_what_they_say() {
    let grid = Grid { width: 3, cells: (1..10).map(|i| 0.1 * f64::from(i * i % 7)).collect() };
    autodiff_runtime::check::derivatives!(|mut grid: Grid| grid.smooth(), grid).unwrap();
}

#[differentiable]
fn weighted_roots(xs: &[f64], weights: &[f32], out: &mut [f64]) -> (f32, Vec<f32>) {
    for i in 0..xs.len() {
        out[i] = xs[i].sqrt() * weights[i] as f64;
    }
    (weights.iter().map(|w| w * w).sum(), weights.iter().map(|w| 3.0 * w).collect())
}

#[test]
fn forward_mode_has_both_precisions_and_keeps_its_zeros() {
    let total = |xs: &[f64], dxs: Vec<f64>| {
        let roots =
            |out: &mut [f64]| jvp!(weighted_roots, xs => dxs.clone(), &[2.0, 4.0] => vec![1.0, 0.5], out).1;
        assert_eq!(roots(&mut [0.0; 2]), (8.0, vec![3.0, 1.5]));
        let sum = jvp!(
            |xs: &[f64]| {
                let mut out = [0.0; 2];
                weighted_roots(xs, &[2.0, 4.0], &mut out);
                out[0] + out[1]
            },
            xs => dxs
        );
        sum.1
    };
    assert_eq!(total(&[0.0, 4.0], vec![0.0, 1.0]), 1.0);
}

#[differentiable]
fn pairs(xs: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 1..xs.len() {
        let (a, mut b) = (xs[i - 1], xs[i].sin());
        b *= a;
        let (a, b) = (b, a);
        total += a - 2.0 * b;
    }
    for i in 1..xs.len() {
        let (a, b) = (xs[i - 1], xs[i] * 2.0);
        total += a * b;
    }
    total
}

#[test]
fn a_tuple_binds_its_names_together() {
    autodiff_runtime::check::derivatives!(pairs, &[0.3, 1.1, -0.7][..]).unwrap();
}

#[differentiable]
fn nearest(centres: &[f64], point: &[f64]) -> f64 {
    let mut least = f64::INFINITY;
    for centre in centres.chunks_exact(point.len()) {
        let mut distance = 0.0;
        for (c, p) in centre.iter().zip(point) {
            let gap = c - p;
            distance += gap * gap + (p + c).powi(2) * 0.25 + (c * c).sqrt() * 0.0;
        }
        least = least.min(distance);
    }
    least
}

#[test]
fn only_the_winner_of_a_minimum_has_a_slope() {
    // The slope in a centre is 2 (c - p) + (c + p) / 2. The last loser has an infinite one, times zero.
    let (centres, point) = ([9.0, 9.0, 1.0, 2.0, 0.0, 9.0], [3.0, 2.0]);
    assert_eq!(gradient!(nearest, &centres, &point), (vec![0.0, 0.0, -2.0, 2.0, 0.0, 0.0], vec![6.0, 2.0]));
}

#[differentiable(twice)]
fn spread(rows: &[f64], centre: &[f64]) -> f64 {
    rows.chunks_exact(2)
        .map(|row| row.iter().zip(centre).map(|(x, c)| (x - c).powi(2)).sum::<f64>().powi(2))
        .sum()
}

#[test]
fn a_sum_with_a_zero_adjoint_may_still_bend() {
    // The squared distances are 0 and 1, and then (d²)² has the second derivative 12 d² along the first axis.
    let bent = hvp!(spread, &[1.0, 2.0, 2.0, 2.0][..] => vec![1.0, 0.0, 1.0, 0.0], &[1.0, 2.0][..]);
    assert_eq!(bent, (vec![0.0, 0.0, 12.0, 0.0], vec![-12.0, 0.0]));
    let scaled =
        |k: f64, rows: &[f64]| hvp!(|k: f64, rows: &[f64]| k * spread(rows, &[0.0, 0.0]), k => 1.0, rows);
    assert_eq!(scaled(0.0, &[1.0, 0.0]).1, [4.0, 0.0]);
}

#[differentiable]
fn rewritten_between_reads(mut xs: Vec<f64>) -> f64 {
    let mut total = 0.0;
    for round in 0..8 {
        total += squared_norm(&xs[..13 + round / 2]).ln();
        if round % 3 == 2 {
            xs[round] = xs[round].cos();
        }
    }
    total
}

#[test]
fn a_copy_is_shared_only_while_it_is_true() {
    let xs: Vec<f64> = (0..16).map(|i| f64::from(i).sin()).collect();
    autodiff_runtime::check::derivatives!(rewritten_between_reads, xs).unwrap();
}

#[differentiable]
fn steered_by_a_sum(x: f64, xs: &[f64]) -> f64 {
    let mut y = x;
    for i in 0..xs.len() {
        if x < xs.iter().map(|other| other * xs[i]).sum::<f64>().max(0.0) {
            y *= x;
        }
    }
    y
}

#[test]
fn a_closure_in_a_condition_borrows_the_variable_of_the_loop() {
    assert_eq!(gradient!(steered_by_a_sum, 2.0, &[3.0, 0.1, 1.0]), (12.0, vec![0.0; 3]));
}

#[differentiable]
fn weighted_sum_of_roots(xs: &[f64], start: f64) -> (f64, f64) {
    let mut total = start;
    for x in xs {
        total += x.sqrt() * x;
    }
    (total, xs.iter().map(|x| 2.0 * x.sqrt()).sum())
}

#[test]
fn a_loop_that_meets_an_infinite_slope_starts_again() {
    let (mut xs, mut dxs) = (vec![4.0; 16], vec![1.0; 16]);
    (xs[7], dxs[7]) = (0.0, 0.0);
    let found = jvp!(weighted_sum_of_roots, &xs => dxs, 100.0 => 1000.0);
    assert_eq!(found, ((220.0, 60.0), (1045.0, 7.5)));
}

#[test]
fn products_in_single_precision_may_cancel_beyond_its_range() {
    let dot = |a: &[f32], da: Vec<f32>, b: &[f32], db: Vec<f32>| {
        jvp!(|a: &[f32], b: &[f32]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f32>(), a => da, b => db).1
    };
    let large = 2.0_f32.powi(60);
    assert_eq!(dot(&[large; 16], vec![1024.0 * large; 16], &[large; 16], vec![-1024.0 * large; 16]), 0.0);
}

#[differentiable]
fn counted(xs: &[f64], visits: &std::cell::Cell<u32>) -> f64 {
    let mut total = 0.0;
    for x in xs {
        total += x.sqrt() * f64::from(visits.replace(visits.get() + 1));
    }
    total
}

#[test]
fn a_loop_with_an_effect_runs_once() {
    let visits = std::cell::Cell::new(0);
    assert_eq!(jvp!(|xs: &[f64]| counted(xs, &visits), &[0.0; 16] => vec![0.0; 16]), (0.0, 0.0));
    assert_eq!(visits.get(), 16);
}

/// A loop borrows the arrays that it indexes. None of these borrows may clash with the function's own.
#[differentiable]
#[allow(clippy::needless_range_loop, clippy::assign_op_pattern, reason = "these are the shapes under test")]
fn borrowing(grid: &mut Grid, boxed: &mut Box<Grid>, xs: &[f64]) -> f64 {
    let (width, mut label, mut last) = (&grid.width, String::new(), &0);
    let (mut sums, mut latest);
    sums = vec![0.0; xs.len()];
    for i in 0..xs.len() {
        grid.cells[i] = xs[i] * *width as f64;
        sums[i] += grid.cells[i] * xs[i];
    }
    for i in 0..xs.len() {
        latest = i;
        label = label + "i";
        last = &grid.width;
        sums[latest] += xs[i];
    }
    for i in 0..xs.len() {
        boxed.cells[i * boxed.width] = sums[i] + boxed.cells[i * boxed.width];
    }
    boxed.cells.iter().sum::<f64>() * label.len() as f64 + (*last - *width) as f64
}

#[test]
fn a_loop_borrows_no_more_than_its_source_does() {
    let slopes = gradient!(
        |xs: &[f64]| {
            let mut grid = Grid { width: 3, cells: vec![0.0; 16] };
            borrowing(&mut grid, &mut Box::new(Grid { width: 1, cells: vec![1.0; 16] }), xs)
        },
        &[0.5; 16]
    );
    // 16 (3 x² + x + 1)
    assert_eq!(slopes, [64.0; 16]);
}

struct Unloaded;

impl std::ops::Deref for Unloaded {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        panic!("it is not loaded")
    }
}

#[differentiable(wrt(xs))]
fn outliving(xs: &[f64], settings: &Unloaded, is_loaded: bool) -> f64 {
    let (weights, step, mut products) = (Vec::from([2.0; 16]), 1, vec![0.0; 16]);
    let (mut seen, mut later) = (Vec::new(), Vec::<Box<dyn Fn() -> usize + '_>>::new());
    for i in 0..xs.len() {
        products[i] = weights[i] * xs[i];
        seen.push(&weights[i]);
    }
    for i in 0..xs.len() {
        products[i] *= xs[i * step];
        later.push(Box::new(|| step * 2));
    }
    for i in 0..xs.len() {
        if is_loaded {
            products[i] += xs[i * settings.width];
        }
    }
    products.iter().sum::<f64>() * (seen.len() + later.len()) as f64
}

#[test]
fn a_loop_takes_nothing_ahead_that_would_show() {
    assert_eq!(gradient!(|xs: &[f64]| outliving(xs, &Unloaded, false), &[0.5; 16]), [64.0; 16]);
}
