//! Rules for methods and operators, of types that know nothing of them.

#![forbid(unsafe_code)]

use autodiff_runtime::prelude::*;
use std::ops::{Add, AddAssign, Mul, Neg};

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct Vector {
    x: f64,
    y: f64,
}

const fn vector(x: f64, y: f64) -> Vector {
    Vector { x, y }
}

impl Vector {
    fn splat(value: f64) -> Self {
        vector(value, value)
    }

    fn length(&self) -> f64 {
        self.x.hypot(self.y)
    }

    fn swap(&mut self) {
        std::mem::swap(&mut self.x, &mut self.y);
    }

    /// Not an operator, for all its name.
    fn div(self, other: Self) -> f64 {
        self.x / other.x
    }
}

impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        vector(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign<&Vector> for Vector {
    fn add_assign(&mut self, other: &Self) {
        *self = *self + *other;
    }
}

impl Mul<Vector> for f64 {
    type Output = Vector;
    fn mul(self, other: Vector) -> Vector {
        vector(self * other.x, self * other.y)
    }
}

impl Neg for &Vector {
    type Output = Vector;
    fn neg(self) -> Vector {
        -1.0 * *self
    }
}

#[derivative(of = Vector::splat)]
fn splat_vjp(value: f64) -> (Vector, impl Fn(Vector) -> f64) {
    (Vector::splat(value), |v| v.x + v.y)
}

#[derivative(of = Vector::length)]
fn length_vjp(this: &Vector) -> (f64, impl Fn(f64) -> Vector) {
    let (this, length) = (*this, this.length());
    (length, move |v| v / length * this)
}

#[derivative(of = Vector::swap)]
fn swap_vjp(this: &mut Vector) -> ((), impl Fn(Vector) -> Vector) {
    (this.swap(), |v| vector(v.y, v.x))
}

#[derivative(of = Vector::div)]
fn div_vjp(a: Vector, b: Vector) -> (f64, impl Fn(f64) -> (Vector, Vector)) {
    (a.div(b), move |v| (vector(v / b.x, 0.0), vector(-v * a.x / (b.x * b.x), 0.0)))
}

#[derivative(of = Vector::add)]
fn add_vjp(a: Vector, b: Vector) -> (Vector, impl Fn(Vector) -> (Vector, Vector)) {
    (a + b, |v| (v, v))
}

#[derivative(of = AddAssign::add_assign, jvp)]
fn add_assign_jvp(a: &mut Vector, b: &Vector) -> ((), impl Fn(Vector, Vector) -> Vector) {
    (*a += b, |da, db| da + db)
}

#[derivative(of = <f64 as Mul<Vector>>::mul)]
fn mul_vjp(k: f64, a: Vector) -> (Vector, impl Fn(Vector) -> (f64, Vector)) {
    (k * a, move |v| (v.inner_product(&a), k * v))
}

#[derivative(of = Neg::neg)]
fn neg_vjp(a: &Vector) -> (Vector, impl Fn(Vector) -> Vector) {
    (-a, |v| -&v)
}

#[differentiable]
fn by_methods(a: Vector, k: f64) -> f64 {
    let mut boxed = Box::new(a);
    boxed.swap();
    boxed.length() + Vector::length(&a) + Vector::splat(k).div(*boxed)
}

#[test]
fn methods_of_every_receiver() {
    // 2|a| + k / a.y.
    assert_eq!(value_and_gradient!(by_methods, vector(0.0, 4.0), 2.0), (8.5, (vector(0.0, 1.875), 0.25)));
    assert_eq!(jvp!(by_methods, vector(0.0, 4.0) => vector(1.0, 1.0), 2.0 => 1.0).1, 2.125);
    assert_eq!(gradient!(Vector::length, &vector(0.0, 4.0)), vector(0.0, 1.0));
}

#[differentiable]
fn by_operators(a: Vector, k: f64) -> Vector {
    let mut sum = k * a + a.add(a);
    sum += &-&a;
    sum
}

#[test]
fn operators_of_every_kind() {
    // (k + 1) a.
    let (value, pullback) = vjp!(by_operators, vector(1.0, 2.0), 3.0);
    assert_eq!((value, pullback(vector(1.0, 10.0))), (vector(4.0, 8.0), (vector(4.0, 40.0), 21.0)));
    assert_eq!(jvp!(by_operators, vector(1.0, 2.0) => vector(1.0, 0.0), 3.0 => 1.0).1, vector(5.0, 2.0));
}

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
struct Pair<T>(T, T);

impl<T: Copy + Mul<Output = T>> Mul<T> for Pair<T> {
    type Output = Self;
    fn mul(self, k: T) -> Self {
        Self(self.0 * k, self.1 * k)
    }
}

impl<T: Copy + Mul<Output = T>> Pair<T> {
    fn area(&self) -> T {
        self.0 * self.1
    }
}

#[derivative(of = Mul::mul)]
fn pair_mul_vjp<T: Scalar>(a: Pair<T>, k: T) -> (Pair<T>, impl Fn(PairTangent<T>) -> (PairTangent<T>, T)) {
    (a * k, move |v| (PairTangent(v.0 * k, v.1 * k), v.0 * a.0 + v.1 * a.1))
}

#[derivative(of = Pair::area)]
fn area_vjp<T: Scalar>(a: &Pair<T>) -> (T, impl Fn(T) -> PairTangent<T>) {
    let a = *a;
    (a.area(), move |v| PairTangent(v * a.1, v * a.0))
}

#[differentiable]
fn scaled_area<T: Scalar>(a: Pair<T>, k: T) -> T {
    (a * k).area()
}

#[test]
fn generic_methods_and_operators() {
    assert_eq!(gradient!(scaled_area, Pair(2.0_f32, 3.0), 2.0), (PairTangent(12.0, 8.0), 24.0));
    assert_eq!(jvp!(scaled_area, Pair(2.0_f64, 3.0), 2.0 => 1.0), (24.0, 24.0));
}

trait Lanes: Copy {
    fn splat(value: f64) -> Self;
    fn total(self) -> f64;
}

impl Lanes for Vector {
    fn splat(value: f64) -> Self {
        vector(value, value)
    }

    fn total(self) -> f64 {
        self.x + self.y
    }
}

#[derivative(of = Lanes::total)]
fn total_vjp<V: Lanes + Differentiable<Tangent = V>>(lanes: V) -> (f64, impl Fn(f64) -> V) {
    (lanes.total(), |v| V::splat(v))
}

#[differentiable]
fn squared_total<V: Lanes + Differentiable<Tangent = V>>(lanes: V) -> f64 {
    lanes.total() * V::total(lanes)
}

#[test]
fn one_rule_serves_every_impl_of_a_trait() {
    assert_eq!(gradient!(squared_total, vector(1.0, 2.0)), vector(6.0, 6.0));
}

trait Softplus {
    fn softplus(self) -> Self;
}

impl Softplus for f64 {
    fn softplus(self) -> f64 {
        self.exp().ln_1p()
    }
}

#[derivative(of = <f64 as Softplus>::softplus)]
fn softplus_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (x.softplus(), move |v| v / (1.0 + (-x).exp()))
}

#[test]
fn a_traits_method_on_a_foreign_type() {
    assert_eq!(gradient!(|x: f64| (2.0 * x).softplus(), 0.0), 1.0);
}
