//! Local closures that are written out at their calls, and those that would mean something else there.

use autodiff_runtime::prelude::*;

#[differentiable]
fn called_in_arguments_and_loops(x: f64, y: f64) -> f64 {
    let half = 0.5;
    let lerp = |a: f64, b: f64| a + x * (b - a) * half;
    let (first, heights) = (half.powi(2) * lerp(y, 2.0), [x, y * y]);
    lerp(lerp(first, y), lerp(1.0, first)) + heights.iter().map(|&h| lerp(h, first)).sum::<f64>()
}

#[derive(Differentiable)]
struct Cursor<'a> {
    at: &'a (f64, f64),
}

#[differentiable]
fn field_is_pointed_elsewhere(x: f64, y: f64) -> f64 {
    let (first, second) = ((x, y), (y * y, x));
    let cursor = &mut Cursor { at: &first };
    let (typed, untyped) = (|t: f64| t * cursor.at.0, |t| t * cursor.at.1);
    let alone = |t: f64| t * cursor.at.0;
    cursor.at = &second;
    typed(x) * untyped(y) + alone(cursor.at.0)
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

#[differentiable]
fn steps_and_branches(x: f64, y: f64) -> f64 {
    let ramp = |t: f64| {
        let x = t * x;
        let t: f64 = x + y;
        if t > 1.5 { x * t } else { t.sin() }
    };
    ramp(ramp(y)) * x
}

#[test]
fn literals_in_branches_have_one_type() {
    #[differentiable]
    fn stepped(x: f64) -> f64 {
        let step = |t: f64| if t > 0.0 { 0.1 } else { 0.3 };
        let _narrow: f32 = step(x);
        x * step(x) as f64
    }
    assert_eq!(gradient!(stepped, 1.0), f64::from(0.1_f32));
}

cases! {
    steps_and_branches
    called_in_arguments_and_loops
    arguments_named_like_parameters
    capture_is_shadowed
    field_is_pointed_elsewhere
    capture_is_pointed_elsewhere
    closure_is_shadowed
    type_comes_from_one_call
    returns_and_moves
}
