//! Local closures that are written out at their calls, and those that would mean something else there.

use autodiff_runtime::prelude::*;

#[differentiable]
fn called_in_arguments_and_loops(x: f64, y: f64) -> f64 {
    let lerp = |a: f64, b: f64| a + x * (b - a);
    let bump = |(a, b): (f64, f64), heights: &[f64]| -> f64 { lerp(b, a) * heights[1] };
    let (first, heights) = (lerp(y, 2.0), [x, y * y]);
    let slice = &heights[..];
    lerp(lerp(first, y), lerp(1.0, first)) + heights.iter().map(|&h| bump((h, first), slice)).sum::<f64>()
}

#[differentiable]
fn arguments_named_like_parameters(a: f64, b: f64) -> f64 {
    let ratio = |a: f64, b: f64| a / b;
    ratio(b, a) + ratio(a * b, a + b)
}

#[differentiable]
fn capture_is_shadowed(x: f64, y: f64) -> f64 {
    let scaled = |t: f64| t * x;
    let x = y.sin();
    scaled(x)
}

#[differentiable]
fn capture_is_pointed_elsewhere(x: f64, y: f64) -> f64 {
    let pair = [x, y];
    let mut rest = &pair[..];
    let head = |t: f64| t * rest[0];
    rest = &rest[1..];
    head(y) * rest[0]
}

#[differentiable]
fn closure_is_shadowed(x: f64, y: f64) -> f64 {
    let f = |t: f64| t * x;
    let first = f(y);
    let f = |t: f64| t.sin() + y;
    f(first)
}

#[differentiable]
fn type_comes_from_one_call(x: f64, y: f64) -> f64 {
    let share = |is_whole: bool| if is_whole { 1.0 } else { 0.1 };
    let shifted = |n: u32| 1 << n;
    let (narrow, wide): (f32, u64) = (share(true), shifted(1));
    x * y * share(false) as f64 * (shifted(33) as f64).ln() * f64::from(narrow) * wide as f64
}

#[differentiable]
fn returns_and_moves(x: f64, y: f64) -> f64 {
    let clipped = |t: f64| -> f64 {
        if t > 1.0 {
            return t.sqrt();
        }
        t * y
    };
    let owned = vec![x, y];
    let consumed = |t: f64| -> f64 { owned.into_iter().sum::<f64>() * t };
    consumed(clipped(x))
}

cases! {
    called_in_arguments_and_loops
    arguments_named_like_parameters
    capture_is_shadowed
    capture_is_pointed_elsewhere
    closure_is_shadowed
    type_comes_from_one_call
    returns_and_moves
}
