//! Functions and closures as values: pointers, objects, and the items of collections.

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

#[differentiable]
fn spelled_pointer(x: f64, y: f64) -> f64 {
    type Function = fn(f64) -> f64;
    let halve: fn(f64) -> f64 = |t| t / 2.0;
    let (scale, maybe): (f64, Option<fn(f64) -> f64>) = (y, Some(|t| t * t));
    let aliased: [Function; 2] = [|t| t.cos(), |t| t.sin()];
    halve(x) * scale + maybe.map_or(0.0, |f| f(x)) + aliased[1](y)
}

#[differentiable]
fn taken_out_of_collections(x: f64, y: f64) -> f64 {
    let mut stack: Vec<Box<dyn Fn(f64) -> f64>> = vec![Box::new(|t| t.sin()), Box::new(|t| t * t)];
    let last = stack.pop().unwrap();
    let table = [square, cube];
    let reversed: Vec<_> = table.iter().rev().copied().collect();
    let terms = [x, y].into_iter().zip(&reversed).map(|(value, function)| function(value));
    last(x) * stack.first().expect("one is left")(y) + terms.sum::<f64>()
}

#[differentiable]
fn collected_closures(x: f64, y: f64) -> f64 {
    let monomials: Vec<_> = (0..3).map(|degree| move |t: f64| t.powi(degree)).collect();
    let pullback = Box::new(vjp!(cube, 2.0).1);
    monomials.iter().map(|f| f(x)).sum::<f64>() * pullback(y)
}

#[differentiable]
fn collected_iterators(x: f64, y: f64) -> f64 {
    let rows = [[x, y], [y * y, x]];
    let lazy: Vec<_> = rows.iter().map(|row| row.iter().map(|entry| entry * x)).collect();
    let lines: [_; 2] = std::array::from_fn(|i| move |t: f64| rows[i][0] * t);
    lazy.into_iter().map(|row| row.product::<f64>()).sum::<f64>() + lines[1](x)
}

#[differentiable]
fn borrowed_where_written(x: f64, y: f64) -> f64 {
    let mut sum = 0.0;
    let scaled = &|t: f64| t * x;
    let wave: &dyn Fn(f64) -> f64 = &|t| t.sin() * y;
    let add: &mut dyn FnMut(f64) = &mut |t| sum += wave(t);
    add(x);
    add(scaled(y));
    sum
}

fn at_a_half(function: impl Fn(f64) -> f64) -> f64 {
    function(0.5)
}

#[differentiable]
fn constant_beside_a_float(x: f64, y: f64) -> f64 {
    let terms = vec![(|t: f64| t * t, 2.0)];
    let (shape, power) = *terms.first().unwrap();
    at_a_half(shape) * x.powf(power) * y
}

#[differentiable]
fn closure_beside_a_pointer(x: f64, y: f64) -> f64 {
    let (closure, mut pointer): (_, fn(f64) -> f64) = (|t: f64| t * t, |t| t.cos());
    let mut chosen: fn(f64) -> f64 = f64::sin;
    if x > 1.0 {
        chosen = |t| t * t * t;
        pointer = chosen;
    }
    closure(x) * pointer(y) + chosen(x)
}

#[differentiable]
fn handed_on_from_a_table(x: f64, y: f64) -> f64 {
    #[differentiable]
    fn apply(function: fn(f64) -> f64, x: f64) -> f64 {
        function(x)
    }
    let table = [square, f64::sin];
    apply(*table.last().unwrap(), x) * y
}

cases!(handed_on_from_a_table constant_beside_a_float closure_beside_a_pointer borrowed_where_written collected_iterators collected_closures taken_out_of_collections spelled_pointer table_of_functions chosen_function table_of_closures chosen_closure cast_to_pointer returned_pointer);
