//! Temporaries at the end of a block or arm, which may borrow its variables or outlive it.

use autodiff_runtime::prelude::*;

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let kept = { &vec![p[0] * p[1], p[1]] };
    let part = if p[0] > 0.0 { &p.to_vec()[1..] } else { p };
    let a = match Some(p.to_vec()) {
        Some(v) => v.iter().collect::<Vec<_>>()[1] * kept[0],
        None => 0.0,
    };
    let v = vec![a, part[0]];
    v.iter().rev().collect::<Vec<_>>()[1].sin() * v.iter().map(|x| (x, Box::new(x))).next().unwrap().0
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.7, 1.3]);
}
