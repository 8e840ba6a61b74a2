//! Loops that pass over the iterations which change nothing.

use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::ops::{Add, Mul};

/// Enough values for a kernel, in no order.
#[differentiable]
fn scattered(x: f64, y: f64) -> Vec<f64> {
    (0..60).map(|i| (x * (i * i) as f64 / 7.0 + y).sin()).collect()
}

#[differentiable(twice)]
fn nearest(centres: &[f64], point: &[f64]) -> f64 {
    let mut least = f64::INFINITY;
    for j in 0..centres.len() / point.len() {
        let mut squared = 0.0;
        for axis in 0..point.len() {
            let offset = centres[j * point.len() + axis] - point[axis];
            squared += offset * offset;
        }
        if squared < least {
            least = squared;
        }
    }
    least
}

#[differentiable]
fn a_search(x: f64, y: f64) -> f64 {
    nearest(&scattered(x, y), &vec![x, y, x * y])
}

#[test]
fn a_search_has_the_curvature_of_its_winner() {
    let (centres, point) = (Vec::from_iter((0..20).map(|i| f64::from(i * 7 % 20))), [2.25]);
    let (of_centres, of_point) = hvp!(nearest, &centres => vec![1.0; 20], &point => vec![4.0]);
    assert_eq!(of_centres, Vec::from_iter(centres.iter().map(|&it| if it == 2.0 { -6.0 } else { 0.0 })));
    assert_eq!(of_point, [6.0]);
}

#[differentiable]
fn within(v: &[f64], #[no_derivative] cutoff: f64) -> f64 {
    let (mut energy, mut pairs) = (v[0], 1);
    for i in 0..v.len() {
        for j in 0..v.len() {
            if i != j {
                let distance = (v[i] - v[j]).abs();
                if distance < cutoff && v[j] > -0.5 {
                    energy += distance * v[j];
                    pairs += 1;
                }
            }
        }
    }
    energy / pairs as f64
}

#[test]
fn cutoffs_that_pass_none_few_and_most() {
    let v = scattered(1.3, 0.7);
    for cutoff in [-1.0, 0.05, 5.0] {
        let (mut want, mut pairs) = (vec![0.0; v.len()], 1.0);
        want[0] = 1.0;
        for (i, j) in (0..v.len()).flat_map(|i| (0..v.len()).map(move |j| (i, j))) {
            let offset = v[i] - v[j];
            if i != j && offset.abs() < cutoff && v[j] > -0.5 {
                want[i] += offset.signum() * v[j];
                want[j] += offset.abs() - offset.signum() * v[j];
                pairs += 1.0;
            }
        }
        let slopes = gradient!(within, &v, cutoff);
        assert!(slopes.iter().zip(&want).all(|(slope, want)| (slope - want / pairs).abs() < 1e-14));
        let (_, tangent) = jvp!(within, &v => v.clone(), cutoff);
        assert!((tangent - want.inner_product(&v) / pairs).abs() < 1e-14);
    }
}

#[differentiable]
fn both_extremes(x: f64, y: f64) -> f64 {
    let (mut low, mut high) = (x, -y);
    for (i, value) in scattered(x, y).iter().enumerate() {
        low = low.min(value * y);
        high = (value + 0.01 * i as f64).max(high);
    }
    low * high
}

#[differentiable]
fn an_extreme_that_is_never_beaten(x: f64, y: f64) -> f64 {
    let (v, mut high) = (scattered(x, y), 5.0 * x);
    for i in 3..v.len() {
        high = high.max(v[i] * v[i - 2]);
    }
    high * y
}

#[differentiable]
fn folds(x: f64, y: f64) -> f64 {
    let v = scattered(x, y);
    let fading = v.iter().fold(0.0_f64, |mut peak, value| {
        peak *= 0.9;
        peak.max(*value)
    });
    fading * v.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

#[differentiable]
fn stores_in_either_branch(x: f64, y: f64) -> f64 {
    let (mut v, mut excess) = (scattered(x, y), 0.0);
    for value in v.iter_mut() {
        if *value > 0.9 {
            *value = 0.9 * y;
        } else if *value < -0.9 {
            excess += *value * x;
        }
    }
    excess * v.iter().sum::<f64>()
}

#[test]
fn a_tie_is_still_shared() {
    let largest = gradient!(
        |v: &[f64]| v.iter().fold(0.0_f64, |a, b| a.max(*b)),
        &Vec::from_iter((0..12).map(|i| f64::from(i % 6)))
    );
    assert_eq!(largest, [0.0, 0.0, 0.0, 0.0, 0.0, 0.5].repeat(2));
}

fn counted(calls: &Cell<usize>) -> f64 {
    calls.set(calls.get() + 1);
    0.5
}

#[differentiable(wrt(v))]
fn with_effects(v: &[f64], calls: &Cell<usize>) -> f64 {
    let mut total = 0.0;
    for value in v {
        let bound = counted(calls);
        if *value > bound {
            total += value;
        }
    }
    for value in v {
        if *value > counted(calls) {
            total += value;
        }
    }
    total
}

#[test]
fn effects_happen_once() {
    let (v, calls) = ([1.0, 0.0, 0.0, 0.0].repeat(5), Cell::new(0));
    assert_eq!(gradient!(with_effects, &v, &calls), [2.0, 0.0, 0.0, 0.0].repeat(5));
    assert_eq!(calls.get(), 40);
}

/// It is not `Copy`, and its product has an effect.
struct Weight<'c>(&'c Cell<usize>);

impl Mul<f64> for Weight<'_> {
    type Output = f64;
    fn mul(self, factor: f64) -> f64 {
        counted(self.0) * factor
    }
}

#[differentiable(wrt(v))]
fn weighted(v: &[f64], weights: Vec<Weight>) -> f64 {
    let mut total = 0.0;
    for (value, weight) in v.iter().zip(weights) {
        let bound = weight * 1.5;
        if *value > bound {
            total += value;
        }
    }
    total
}

#[test]
fn an_item_is_moved_once() {
    let (v, calls) = ([1.0, 0.0, 0.0, 0.0].repeat(5), Cell::new(0));
    assert_eq!(gradient!(weighted, &v, Vec::from_iter(v.iter().map(|_| Weight(&calls)))), v);
    assert_eq!(calls.get(), 20);
}

/// Only the branch says what types the literals have.
#[differentiable]
fn flagged(v: &[f64]) -> f64 {
    let (mut total, mut seen, mut used) = (0.0, 0_u64, 0.0_f32);
    for i in 0..v.len() {
        let bit = 1 << i;
        let cut = 0.1;
        if v[i] < 0.0 {
            seen |= bit;
        } else if v[i] <= cut as f64 {
            used += cut;
            total += v[i] * v[i];
        }
    }
    total + f64::from(used) * seen as f64
}

#[test]
fn a_probe_has_the_types_of_the_body() {
    let (mut v, mut want) = (vec![1.0; 40], vec![0.0; 40]);
    (v[35], want[35]) = (0.1_f32.into(), 2.0 * f64::from(0.1_f32));
    assert_eq!(value_and_gradient!(flagged, &v), (v[35] * v[35], want));
}

#[derive(Clone, Differentiable)]
struct Tally(f64);

#[differentiable]
impl Add<f64> for Tally {
    type Output = Self;
    fn add(self, term: f64) -> Self {
        Self(self.0 + term)
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Gate(u8, f64);

#[differentiable]
fn moves_and_packed_fields(x: f64, y: f64) -> f64 {
    let (v, gate, mut tally, mut total) = (scattered(x, y), Gate(0, 0.9), Tally(x), y);
    for i in 0..v.len() {
        if v[i] > 0.9 {
            tally = tally + v[i];
        }
    }
    for value in &v {
        if *value > gate.1 {
            total += value * value;
        }
    }
    tally.0 * total
}

#[differentiable]
fn a_function_pointer_that_is_replaced(x: f64, y: f64) -> f64 {
    let (v, mut total) = (scattered(x, y), y);
    let mut partner: fn(usize) -> usize = |i| i;
    for i in 0..v.len() {
        total += v[i] * v[partner(i)];
        partner = |i| i / 2;
    }
    total
}

#[derive(Clone, PartialEq, Differentiable)]
enum Kind {
    Square,
    Negated,
}

#[derive(Clone, Differentiable)]
struct Model {
    kind: Kind,
    kinds: Vec<Kind>,
    weights: Vec<f64>,
}

#[differentiable]
fn fields_that_are_not_copy(x: f64, y: f64) -> f64 {
    let weights = scattered(x, y);
    let model = Model { kind: Kind::Square, kinds: vec![Kind::Square; weights.len()], weights };
    let mut total = 0.0;
    for i in 0..model.weights.len() {
        if model.kind == Kind::Square {
            total += model.weights[i] * model.weights[i];
        }
    }
    for i in 0..model.weights.len() {
        if model.kinds[i] == model.kind {
            total += model.weights[i];
        }
    }
    if model.kind == Kind::Negated { -total } else { total }
}

thread_local!(static DROPS: Cell<usize> = const { Cell::new(0) });

struct Tick;

impl Drop for Tick {
    fn drop(&mut self) {
        DROPS.set(DROPS.get() + 1);
    }
}

const GATE: (f64, Tick) = (0.5, Tick);

#[differentiable]
fn ticking(v: &[f64]) -> f64 {
    let mut total = 0.0;
    for value in v {
        let _tick = Tick;
        if *value > 0.5 {
            total += value;
        }
    }
    for value in v {
        let _tick = &Tick;
        if *value > 0.5 {
            total += value;
        }
    }
    for value in v {
        if *value > GATE.0 {
            total -= value;
        }
    }
    total
}

#[test]
fn a_constant_is_dropped_once() {
    let v = [1.0, 0.0, 0.0, 0.0].repeat(5);
    assert_eq!((gradient!(ticking, &v), DROPS.get()), (v, 60));
}

cases! {
    moves_and_packed_fields
    a_function_pointer_that_is_replaced
    fields_that_are_not_copy
    a_search
    both_extremes
    an_extreme_that_is_never_beaten
    folds
    stores_in_either_branch
}
