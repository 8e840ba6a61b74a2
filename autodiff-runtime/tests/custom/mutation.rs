//! Rules with `&mut` parameters, which are results too.

#![forbid(unsafe_code)]

use crate::panic_message;
use autodiff_runtime::prelude::*;

/// Scales `xs`, and returns their sum from before.
fn rescale(xs: &mut [f64], factor: f64) -> f64 {
    let sum = xs.iter().sum();
    xs.iter_mut().for_each(|x| *x *= factor);
    sum
}

#[derivative(of = rescale)]
fn rescale_vjp(xs: &mut [f64], factor: f64) -> (f64, impl Fn(f64, Vec<f64>) -> (Vec<f64>, f64)) {
    let before = xs.to_vec();
    (rescale(xs, factor), move |v, after| {
        (after.iter().map(|w| v + w * factor).collect(), before.inner_product(&after))
    })
}

#[differentiable]
fn twice_rescaled(a: f64, k: f64) -> f64 {
    let mut xs = vec![a, 2.0, a * a];
    let first = rescale(&mut xs, k);
    xs[1] = a;
    first + rescale(&mut xs[1..], k) + xs[0] + xs[2]
}

#[test]
fn a_slice_is_input_and_output() {
    // 2 + 2a + a² + a²k + ak + a²k².
    assert_eq!(value_and_gradient!(twice_rescaled, 2.0, 3.0), (64.0, (57.0, 30.0)));
    assert_eq!(jvp!(twice_rescaled, 2.0 => 1.0, 3.0 => 10.0), (64.0, 357.0));
}

fn append_sum(xs: &mut Vec<f64>) {
    xs.push(xs.iter().sum());
}

#[derivative(of = append_sum, jvp)]
fn append_sum_jvp(xs: &mut Vec<f64>) -> ((), impl Fn(Vec<f64>) -> Vec<f64>) {
    (append_sum(xs), |mut direction| {
        append_sum(&mut direction);
        direction
    })
}

#[differentiable]
fn grown(a: f64) -> f64 {
    let mut xs = vec![a, 1.0];
    append_sum(&mut xs);
    append_sum(&mut xs);
    xs.push(a);
    xs[3] * xs[4]
}

#[test]
fn a_vector_may_change_its_length() {
    // 2a(a + 1).
    assert_eq!(value_and_gradient!(grown, 3.0), (24.0, 14.0));
    assert_eq!(jvp!(grown, 3.0 => 1.0), (24.0, 14.0));
}

struct Counter(u32);

fn powers(x: f64, out: &mut [f64; 2], counter: &mut Counter) {
    *out = [x, x * x];
    counter.0 += 1;
}

#[derivative(of = powers, wrt(x))]
fn powers_vjp(x: f64, out: &mut [f64; 2], counter: &mut Counter) -> ((), impl Fn([f64; 2]) -> f64) {
    (powers(x, out, counter), move |[u, v]| u + 2.0 * x * v)
}

#[differentiable]
fn cube(x: f64) -> f64 {
    let (mut out, mut counter) = ([0.0; 2], Counter(0));
    powers(x, &mut out, &mut counter);
    out[0] * out[1] * f64::from(counter.0)
}

#[test]
fn a_buffer_outside_wrt_is_still_a_result() {
    assert_eq!(value_and_gradient!(cube, 2.0), (8.0, 12.0));
    assert_eq!(jvp!(cube, 2.0 => 1.0), (8.0, 12.0));
}

#[derive(Differentiable)]
struct Memory(f64);

fn remember(x: f64, memory: &mut Memory) -> f64 {
    memory.0 = x;
    x
}

#[derivative(of = remember, wrt(x))]
fn remember_vjp(x: f64, memory: &mut Memory) -> (f64, impl Fn(f64) -> f64) {
    (remember(x, memory), |v| v)
}

#[differentiable]
fn remembered(x: f64) -> f64 {
    let mut memory = Memory(0.0);
    remember(x, &mut memory) + memory.0
}

#[test]
fn floats_that_the_closure_leaves_out_are_refused() {
    let message = panic_message(|| gradient!(remembered, 1.0));
    assert!(message.contains("can write floats through `memory`"), "{message}");
}

fn clear(target: Option<&mut f64>) -> f64 {
    target.map_or(0.0, std::mem::take)
}

#[derivative(of = clear)]
fn clear_vjp(target: Option<&mut f64>) -> (f64, impl Fn(f64) -> Option<f64>) {
    (clear(target), Some)
}

#[differentiable]
fn cleared(mut x: f64) -> f64 {
    clear(Some(&mut x)) + x
}

#[test]
fn a_mutable_reference_inside_an_argument_is_refused() {
    let message = panic_message(|| gradient!(cleared, 1.0));
    assert!(message.contains("holds a `&mut f64`"), "{message}");
}
