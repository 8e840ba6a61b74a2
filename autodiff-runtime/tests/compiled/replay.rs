//! Ranges and indices that the reverse code computes again.

use crate::plane::{Vector, vector};
use autodiff_runtime::prelude::*;

#[differentiable]
fn a_constant_index_of_a_result(x: f64, y: f64) -> f64 {
    let v = vector(x, y);
    v[0] * v[1]
}

#[differentiable]
fn a_constant_index_of_a_temporary(x: f64, y: f64) -> f64 {
    let (p, q) = (Vector { a: x, b: y }, Vector { a: y, b: x * x });
    let mut s = x;
    for i in 0..2 {
        s += (p + q)[i] * y;
    }
    s
}

#[differentiable]
fn arrays_at_the_limit_of_registers(x: f64, y: f64) -> f64 {
    let mut a: [f64; 64] = std::array::from_fn(|i| x * i as f64);
    let mut b = [y; 65];
    let e: [f64; 0] = [];
    for i in 1..64 {
        a[i] += a[i - 1] * 0.1 * y;
        b[i + 1] = b[i].sin() + a[i] * 0.01;
    }
    a[63] * b[64] + e.iter().map(|t| t * x).sum::<f64>()
}

#[differentiable]
fn repeated(n: usize, x: f64) -> Vec<f64> {
    vec![x; n]
}

#[differentiable]
fn an_index_past_32_bits(x: f64, y: f64) -> f64 {
    let w = repeated(7, x);
    let mut s = y;
    for i in 0..5 {
        s *= w[i * 1000 * 1000 * 1000 % 7];
    }
    s
}
const N: usize = 3;

#[differentiable]
fn folded<const K: usize>(a: [f64; K]) -> f64 {
    let mut s = a[0];
    for i in 1..K {
        for j in i..=K - 1 {
            if j == i {
                continue;
            }
            s += a[j - i] * a[K - 1 - j] * s;
        }
    }
    s
}

#[differentiable]
fn shadowed_constants_and_variables(x: f64, y: f64) -> f64 {
    let a = [x, y, x * y, 0.3];
    let mut s = folded(a);
    for i in 0..N {
        const N: usize = 1;
        s *= a[i + N];
    }
    for mut i in 0..2 {
        i += 1;
        s += a[i] * s;
    }
    for i in 0..2 {
        let i = 3 - i;
        s += a[i] * x;
    }
    s
}

cases! {
    a_constant_index_of_a_result
    a_constant_index_of_a_temporary
    arrays_at_the_limit_of_registers
    an_index_past_32_bits
    shadowed_constants_and_variables
}
