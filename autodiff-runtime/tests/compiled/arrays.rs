//! The calls that fill an array or multiply items, for which loops stand.

use autodiff_runtime::prelude::*;
use std::array::from_fn;

#[differentiable]
fn filled_by_an_imported_function(x: f64, y: f64) -> f64 {
    let powers: [f64; 4] = from_fn(|i| x.powi(i as i32) * y);
    powers[1] * powers[3]
}

#[differentiable]
fn mapped_while_its_source_changes(x: f64, y: f64) -> f64 {
    let (mut source, mut total) = ([x, y, x * y], 0.0);
    let mapped = source.map(|value| {
        source[2] = value * x;
        total += source[2];
        value * total
    });
    mapped[0] + mapped[2] * source[2]
}

#[differentiable]
fn mapped_to_other_types(x: f64, y: f64) -> f64 {
    let rows = [[x, 2.0], [y, x * y]].map(|[first, second]| vec![first * second, y]);
    let [(low, _), (high, is_large)] = [0.5, 2.0].map(|knot: f64| (knot * x, knot * y > 2.0));
    rows[0][0] * rows[1][0] + if is_large { low } else { high * rows[1][1] }
}

#[differentiable]
fn mapped_beyond_registers(x: f64, y: f64) -> f64 {
    let values: [f64; 70] = from_fn(|i| x + i as f64 * y);
    values.map(|value| value.sin() * x).iter().sum()
}

#[differentiable]
fn multiplied_through_a_zero(x: f64, y: f64) -> f64 {
    let factors = vec![x - 1.3, y, x * y];
    factors.iter().product::<f64>() + factors.iter().map(|factor| factor + y).product::<f64>()
}

#[differentiable]
fn folded_by_named_methods(x: f64, y: f64) -> f64 {
    let values = [x, y * y, x * y];
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
        * values.iter().copied().map(f64::sqrt).sum::<f64>()
}

#[differentiable]
fn softened(value: f64) -> f64 {
    (value * value + 0.01).sqrt()
}

#[differentiable]
fn mapped_by_named_functions(x: f64, y: f64) -> f64 {
    let rows = vec![vec![x, y], vec![x * y]];
    let first: f64 = rows.iter().flatten().map(|value| value - y).map(softened).sum();
    let mut calls = 0.0;
    let counted = |value: f64| {
        calls += value;
        calls
    };
    first * rows.into_iter().flatten().map(counted).sum::<f64>()
}

#[differentiable]
fn chains_over_constant_ranges(x: f64, y: f64) -> f64 {
    let a = [[x, y, 1.0], [x * y, 2.0, y], [x, x + y, y * y]];
    let square: [[f64; 3]; 3] = from_fn(|i| from_fn(|j| (0..3).map(|k| a[i][k] * a[k][j]).sum()));
    let lower: f64 =
        (1..=2).map(|i| (0..i).map(|j| square[i][j]).product::<f64>()).map(|term| term.sin()).sum();
    (0..3).fold(lower, |total, i| total * y + square[2 - i][i])
}

#[differentiable]
fn correlated(taps: &[[f64; 3]], signal: &[f64]) -> f64 {
    let mut output = vec![0.0; signal.len() - 2];
    for row in taps {
        for (sum, window) in output.iter_mut().zip(signal.windows(3)) {
            *sum += row.iter().zip(window).map(|(tap, sample)| tap * sample).sum::<f64>();
        }
    }
    output.iter().map(|it| it.sin()).sum()
}

/// Only the first row has consecutive slots, and so can serve a kernel.
#[differentiable]
fn rows_that_are_not_on_the_heap(x: f64, y: f64) -> f64 {
    let signal: Vec<f64> = (0..40).map(|i| (x + y * i as f64).cos()).collect();
    let mut taps = vec![[x * y, x + y, x - y], [x, 0.5, y], [y; 3], [x, y, x * x]];
    taps[3].reverse();
    correlated(&taps, &signal)
}

#[test]
fn the_rows_of_an_argument() {
    let (taps, signal) =
        ([[0.3, -0.2, 0.1], [0.5, 0.1, 0.4]], Vec::from_iter((0..40).map(|i| f64::from(i).sin())));
    autodiff_runtime::check::derivatives!(correlated, &taps[..], &signal[..]).unwrap();
}

/// In registers, the shadow of `doubled` may look like that of `a`.
#[differentiable]
fn doubled_norm(a: [f64; 12]) -> f64 {
    let (doubled, mut sum) = (a.map(|it| 2.0 * it), 0.0);
    for i in 0..doubled.len() {
        sum += doubled[i] * doubled[i];
    }
    sum
}

#[test]
fn an_array_in_registers_has_no_slots() {
    assert_eq!(gradient!(doubled_norm, [1.5; 12]), [12.0; 12]);
}

#[differentiable]
fn cubes(v: &[f64]) -> f64 {
    v.iter().map(|it| it * it * it).sum()
}

#[differentiable]
fn assigned_after_a_loan(x: f64, y: f64) -> f64 {
    let mut a = [x, y, x * y, x - y, x + y, 2.0 * x, 2.0 * y, x * x];
    let mut total = cubes(&a);
    a[3] *= 2.0;
    for i in 0..std::hint::black_box(8) {
        total += a[i] * a[i] * a[i];
    }
    total
}

cases! {
    assigned_after_a_loan
    rows_that_are_not_on_the_heap
    chains_over_constant_ranges
    mapped_by_named_functions
    filled_by_an_imported_function mapped_while_its_source_changes mapped_to_other_types mapped_beyond_registers
    multiplied_through_a_zero folded_by_named_methods
}
