//! Values whose adjoints are variables of the reverse code, and the ways in which they meet slots.

use crate::plane::{Vector, vector};
use autodiff_runtime::prelude::*;

#[differentiable]
fn slice_patterns(x: f64, y: f64) -> f64 {
    let a = [x, y, x * y, x - y, y * y];
    let [p, .., q] = a;
    let [_, mid @ .., _] = a;
    let [m0, rest @ ..] = mid;
    let [ref u, .., ref w] = a;
    p * q + m0 * rest[1] + rest[0] * u * w + a[1..3][1]
}

#[differentiable]
fn disjoint_captures(x: f64, y: f64) -> f64 {
    let mut p = (x * y, y);
    let g = |t: f64| t * p.0;
    p.1 = p.1 * x;
    let a = g(p.1);
    p.1 += a;
    let r = &p.0;
    p.1 *= r;
    for _ in 0..2 {
        p.1 = g(p.1).sin();
    }
    p.1 * r + a
}

#[derive(Differentiable, Clone, Copy)]
struct Mixed {
    a: f64,
    n: usize,
    #[no_derivative]
    k: f64,
    v: Vector,
}

#[differentiable]
fn fields_without_derivatives(x: f64, y: f64) -> f64 {
    let mut m = Mixed { a: x, n: 0, k: 2.0, v: vector(x, y) };
    for i in 0..3 {
        m.k += 1.0;
        m.n += i;
        m.a *= m.k;
        m.v += vector(m.a, y);
        m = Mixed { a: m.a.sin() * m.v.a, ..m };
        m.k = 0.5;
    }
    let Mixed { a, k, v: Vector { b, .. }, n } = m;
    a * k * b + n as f64 * x
}

#[differentiable]
fn order_of_evaluation(x: f64, y: f64) -> f64 {
    let mut a = x;
    let b = a * {
        a *= y;
        a
    } + a;
    let mut v = vector(x, y);
    let c = v.dot({
        v.a = b;
        v
    });
    let mut arr = [x, y];
    let mut i = 0;
    arr[{
        a *= x;
        i += 1;
        i
    }] = a * c;
    a += {
        a = a * y;
        a
    };
    let t = (
        a,
        {
            a = b;
            a
        },
        a,
    );
    arr[1]
        + t.0 * t.1
        + t.2
        + a.mul_add(
            {
                a *= a;
                a
            },
            a,
        )
}

#[differentiable]
fn recurse<T: Scalar>(p: (T, T), n: usize) -> (T, T) {
    if n == 0 {
        return p;
    }
    let (a, b) = recurse((p.1, p.0 * p.1), n - 1);
    if n % 2 == 0 {
        return recurse((a / (a + b), b), n / 2 - 1);
    }
    (a + b, b - a * b)
}

#[differentiable]
fn generic_recursion(x: f64, y: f64) -> f64 {
    let (a, b) = recurse((x, y), 5);
    a * b
}

#[differentiable]
fn a_marked_index(x: f64, y: f64) -> f64 {
    let mut v = Vector { a: x, b: y };
    v[0] *= y;
    let n = (x > 1.0) as usize;
    v[n] = v[0] * v[1];
    let u = vector(x, v[1]);
    let mut vs = [v, u];
    vs[n][0] += x;
    u[n] * vs[1][n] + vs[0][0]
}

#[differentiable]
fn destructuring_assignment(x: f64, y: f64) -> f64 {
    let (mut a, mut b) = (x, y);
    let mut p = [x, y];
    for _ in 0..3 {
        (a, b) = (b, a * b);
        [p[1], p[0]] = [p[0] * a, p[1]];
        Vector { a, b } = vector(b.sin(), a + p[0]);
    }
    a * b + p[1]
}

#[differentiable]
fn zero_times_infinity(x: f64, y: f64) -> f64 {
    let z = x - without_derivative(x);
    let mut s = x * y;
    for i in 0..3 {
        let r = (z * z).sqrt();
        let t = [r, s];
        let c = if i == 5 { 1.0 } else { 0.0 };
        s += c * t[0] + t[1] * y;
        let _u = (1.0 / z, s);
    }
    s + (z * z).sqrt().max(2.0)
}

#[differentiable]
fn reads_of_an_overwritten_lane(x: f64, y: f64) -> f64 {
    let mut v = vec![0.0; 200];
    for i in 0..200 {
        v[i] = x * i as f64 * 0.01;
    }
    let old = v[1];
    let o2 = Some(v[2]);
    v[1] = y * old;
    v[2] *= v[2];
    let t = v[3].mul_add(
        {
            v[3] = x * y;
            v[3]
        },
        v[3],
    );
    v.swap(1, 5);
    for e in v.iter_mut() {
        *e = *e * y + t;
    }
    *v.last_mut().unwrap() += old * t;
    let c = v.clone();
    v[5] -= c[5] * x;
    v[5] * v[2] + c[199] * o2.unwrap()
}

#[derive(Clone, Copy, Differentiable)]
struct Turn(f64, f64);

#[differentiable]
fn tuple_structs(x: f64, y: f64) -> f64 {
    let (sin, cos) = x.sin_cos();
    let Turn(c, s) = Turn(cos * y, sin);
    let turn = Turn(c - s, c * s);
    turn.0 * turn.1
}

#[derive(Clone, Copy, Differentiable)]
struct View<'v, T>(&'v T);

#[differentiable]
fn product<T: Scalar>(a: View<'_, T>, b: View<'_, T>) -> T {
    *a.0 * *b.0
}

#[differentiable]
fn parameters_with_two_lifetimes(x: f64, y: f64) -> f64 {
    product(View(&x), View(&y))
}

#[derive(Differentiable)]
struct Series {
    terms: Vec<f64>,
    gain: f64,
}

#[differentiable]
fn moved_from_a_base(x: f64, y: f64) -> f64 {
    let first = Series { terms: vec![x * y, y], gain: x };
    let second = Series { gain: first.gain.sin(), ..first };
    let third = Series { ..second };
    third.gain * third.terms[0] + third.terms[1] * first.gain
}

#[differentiable]
fn assigned_within_its_own_value(x: f64, mut y: f64) -> f64 {
    y = y * {
        y += x;
        y
    };
    y * x
}

#[differentiable]
#[allow(clippy::toplevel_ref_arg, reason = "this spelling is what is tested")]
fn a_constant_element_is_bound_by_ref_mut(x: f64, y: f64) -> f64 {
    let mut values = vec![1.0; 3];
    let ref mut middle = values[1];
    *middle += x * y;
    values[1] * values[2]
}

cases! {
    a_constant_element_is_bound_by_ref_mut
    assigned_within_its_own_value
    moved_from_a_base
    slice_patterns
    disjoint_captures
    fields_without_derivatives
    order_of_evaluation
    generic_recursion
    a_marked_index
    destructuring_assignment
    zero_times_infinity
    reads_of_an_overwritten_lane
    tuple_structs
    parameters_with_two_lifetimes
}
