//! The shadow of a `Vec` that is dropped is used again, and that of one which was moved is not.

use crate::heap::peak_bytes;
use autodiff_runtime::prelude::*;

#[differentiable]
fn scaled(values: &[f64], factor: f64) -> Vec<f64> {
    values.iter().map(|value| value * factor).collect()
}

#[derive(Differentiable)]
struct Field {
    values: Vec<f64>,
}

#[differentiable]
impl Field {
    fn grow(&mut self, rate: f64) {
        let mut pairs = Vec::new();
        for value in &self.values {
            pairs.push((*value, rate));
        }
        self.values = pairs.iter().map(|(value, rate)| value * rate).collect();
    }
}

/// `rate` to the power of four times `steps`.
#[differentiable]
fn growth(rate: f64, steps: usize) -> f64 {
    let mut state = vec![1.0; 100];
    for _ in 0..steps {
        let mut next = vec![0.0; 100];
        for i in 0..100 {
            next[i] = state[i] * rate;
        }
        state = next;
        state = scaled(&scaled(&state, rate), rate);
    }
    let mut field = Field { values: state };
    for _ in 0..steps {
        field.grow(rate);
    }
    field.values[99]
}

#[test]
fn forward_mode_keeps_only_what_is_live() {
    let bytes = peak_bytes(|| assert_eq!(jvp!(growth, 1.0 => 1.0, 300), (1.0, 1200.0)));
    assert!(bytes < 50_000, "{bytes} bytes");
}

#[differentiable]
trait Keep {
    fn iter_kept(self) -> Vec<f64>;
}

#[differentiable]
impl Keep for Vec<f64> {
    fn iter_kept(self) -> Vec<f64> {
        self
    }
}

/// Each way of moving a `Vec` adds `x` once more.
#[differentiable]
fn moves(x: f64) -> f64 {
    let (mut kept, mut state): (Vec<Vec<f64>>, _) = (Vec::new(), vec![x; 2]);
    for round in 0..3 {
        let (first, second) = (vec![x; 2], vec![x; 2]);
        let by_method = vec![first[0]; 2];
        kept.push(by_method.iter_kept());
        let by_pattern = vec![second[0]; 2];
        match by_pattern {
            whole if round < 5 => kept.push(whole),
            _ => {}
        }
        let by_closure = vec![x; 2];
        let mut keep = Some(|| by_closure);
        kept.push(keep.take().unwrap()());
        let mut by_swap = vec![x; 2];
        kept.push(std::mem::take(&mut by_swap));
        let mut before = vec![x; 2];
        let old = before;
        before = vec![7.0 * x; 2];
        kept.push(old);
        kept.push(std::mem::replace(&mut state, scaled(&before, 1.0 / 7.0)));
    }
    kept.iter().map(|it| it[1]).sum()
}

#[test]
fn what_was_moved_keeps_its_tangents() {
    assert_eq!(jvp!(moves, 2.0 => 1.0), (36.0, 18.0));
}
