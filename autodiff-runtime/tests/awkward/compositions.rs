//! Smooth functions whose parts are singular or out of range. The oracle is a formula that has no such parts.

#![allow(clippy::needless_range_loop, clippy::useless_vec, reason = "they are what makes a kernel")]

use crate::harness::*;

#[differentiable]
fn repeated(factor: f64, count: usize) -> f64 {
    (0..count).map(|_| factor).product()
}

table! { curvatures_whose_parts_are_out_of_range:
    |p| repeated(p[0], 600).ln() => 600.0 * p[0].ln(), each_of(&[0.5, 2.0]);
    |p| (p[0].exp() + p[1].exp()).ln(), at([[400.0, 401.0], [-400.0, -401.0]]);
    |p| [p[0].exp().log2(), p[0].exp().log10(), p[0].exp().log(3.0)], each_of(&[500.0, -500.0]).against(1.0);
    |p| [p[0].exp().ln_1p(), p[0].exp().asinh(), p[0].exp().acosh()], each_of(&[500.0]).against(1.0);
    |p| p[0].exp().sqrt(), each_of(&[600.0, -600.0]);
    |p| p[0].exp().cbrt(), each_of(&[600.0, -600.0]);
    |p| p[0].exp().powf(0.125), each_of(&[600.0, -600.0]);
    |p| [p[0].exp().recip(), p[0].exp().powi(-1)], each_of(&[300.0, -300.0]);
    |p| p[0].exp().atan(), each_of(&[300.0]);
    |p| p[0].exp() / (p[0].exp() + p[1].exp()), at([[400.0, 401.0], [-400.0, -401.0]]);
    |p| p[0].exp().atan2(p[1].exp()), at([[400.0, 401.0], [-400.0, -401.0]]);
    |p| p[0].exp().hypot(p[1].exp()).ln(), at([[400.0, 401.0], [-400.0, -401.0]]);
    |p| p[0].exp().log(p[1].exp()), at([[400.0, 401.0], [-400.0, -401.0]]);
}

fn origin(count: usize) -> Inputs {
    scaled(count, &[0.0, 1.0])
}

table! { smooth_functions_of_a_zero_length:
    |p| p[0].hypot(p[1]).powi(2) => p[0] * p[0] + p[1] * p[1], origin(2);
    |p| p[0].hypot(p[1]).hypot(p[2]).powi(2) => p[0] * p[0] + p[1] * p[1] + p[2] * p[2], origin(3);
    |p| p[0].hypot(p[1]).hypot(p[2]) => p[0].hypot(p[2]).hypot(p[1]), at([[0.0, 0.0, 2.0]]);
    |p| (p[0] - 2.0 * p[1]).abs().cos() * p[2].exp() => (p[0] - 2.0 * p[1]).cos() * p[2].exp(), at([[1.0, 0.5, 0.25]]);
    |p| p[0].abs() * p[0].abs() + p[1].abs().powf(2.0) => p[0] * p[0] + p[1] * p[1], origin(2);
    |p| p[0].max(0.0) + (-p[0].abs()).exp().ln_1p() => p[0].exp().ln_1p(), origin(1);
    |p| (p[0] * p[0] + p[1] * p[1]).sqrt().powi(2) => p[0] * p[0] + p[1] * p[1], origin(2);
    |p| { let r = (p[0] * p[0] + p[1] * p[1]).sqrt(); (-r * r).exp() * p[2] } => (-p[0] * p[0] - p[1] * p[1]).exp() * p[2], at([[0.0, 0.0, 3.0]]);
    |p| ((p[0] * p[0]).sqrt().hypot(p[1]).powi(2) + p[2] * p[2]).sqrt().cos() => 1.0 - (p[0] * p[0] + p[1] * p[1] + p[2] * p[2]) / 2.0, at([[0.0; 3]]);
    |p| (p[0] * p[0]).sqrt() * (4.0 * p[0] * p[0]).sqrt() => 2.0 * p[0] * p[0], origin(1).may_refuse_second();
    // The distance of a point from itself.
    |p| { let r = (p[0] - p[0]).powi(2).sqrt(); (1.0 + r) * (-r).exp() * p[1] * p[1] } => p[1] * p[1], origin(2);
    // At a true kink, the two sides cancel.
    |p| [p[0].abs() * p[1], p[0].abs() * p[0], p[0].hypot(p[2]) + p[1]], at([[0.0, 3.0, 0.0]]);
}

#[differentiable(twice)]
fn sum_of_squares(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        sum += x[i] * x[i];
    }
    sum
}

#[differentiable(twice)]
fn springs(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 1..x.len() {
        sum += x[i - 1].hypot(x[i]).powi(2);
    }
    sum
}

#[differentiable(twice)]
fn bells(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        let distance = (x[i] * x[i]).sqrt();
        sum += (-distance * distance).exp() + x[i].abs().powi(2);
    }
    sum
}

#[differentiable(twice)]
fn log_sum(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        sum += (x[i].exp() + 1e-200).ln() * x[i].exp().cbrt().log2();
    }
    sum
}

table! { loops_that_are_compiled_twice:
    |p| sum_of_squares(&vec![p[0].hypot(p[1]), p[2]]) => p[0] * p[0] + p[1] * p[1] + p[2] * p[2], origin(3);
    |p| sum_of_squares(&vec![sum_of_squares(&p[..2]).sqrt(), p[2]]) => p[0] * p[0] + p[1] * p[1] + p[2] * p[2], origin(3);
    |p| springs(p) => p[0] * p[0] + p[1] * p[1], origin(2);
    |p| bells(p) => (-p[0] * p[0]).exp() + (-p[1] * p[1]).exp() + p[0] * p[0] + p[1] * p[1], origin(2);
    |p| log_sum(p) => (p[0].exp() + 1e-200).ln() * p[0].exp().cbrt().log2(), each_of(&[600.0, -600.0, -400.0]).against(1.0);
}
