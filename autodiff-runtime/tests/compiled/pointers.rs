//! Functions and closures that Rust coerces to function pointers.

use autodiff_runtime::prelude::*;

#[differentiable]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiable]
fn cube(x: f64) -> f64 {
    x * x * x
}

#[differentiable]
fn table_of_functions(x: f64, y: f64) -> f64 {
    let mut sum = vec![square, cube, square][1](y);
    for function in [f64::sin, cube, f64::cos] {
        sum += function(x) * y;
    }
    sum
}

#[differentiable]
fn chosen_function(x: f64, y: f64) -> f64 {
    let first = if x > 1.0 { square } else { cube };
    let second = match (2.0 * y) as usize {
        0 => f64::exp,
        1 if x > 1.0 => f64::ln,
        _ if x > 5.0 => return x,
        _ => square,
    };
    first(y) * second(x)
}

#[differentiable]
fn table_of_closures(x: f64, y: f64) -> f64 {
    let basis: [fn(f64) -> f64; 3] = [|_| 1.0, |t| t, |t| (0..3).map(|i| t.powi(i)).sum()];
    let readers: Vec<fn(&[f64]) -> f64> = vec![|v| v[0] * v[1], |v| v.iter().map(|t| t.sin()).sum()];
    basis.iter().map(|f| f(x * y)).sum::<f64>() * readers.iter().map(|f| f(&[x, y])).product::<f64>()
}

#[differentiable]
fn chosen_closure(x: f64, y: f64) -> f64 {
    let activation = if x > 1.0 { |t: f64| t / (1.0 + t.abs()) } else { f64::tanh };
    let [first, second] = [|v: &[f64]| v[0] / v[1], |v: &[f64]| v[1].exp()];
    activation(x * y) + first(&[x, y]) * second(&[y, x])
}

#[differentiable]
fn cast_to_pointer(x: f64, y: f64) -> f64 {
    let (function, closure) = (square as fn(f64) -> f64, (|a, b| a / b) as fn(f64, f64) -> f64);
    closure(function(x), y) + [cube as fn(_) -> _, square].iter().map(|f| f(y)).sum::<f64>()
}

#[differentiable]
fn link(x: f64) -> fn(f64) -> f64 {
    if x > 1.0 { |t| t } else { |t| t.exp() }
}

#[differentiable]
fn returned_pointer(x: f64, y: f64) -> f64 {
    link(x)(x * y)
}

cases!(table_of_functions chosen_function table_of_closures chosen_closure cast_to_pointer returned_pointer);
