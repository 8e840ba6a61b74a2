//! Operators and conversions of types that are known by a trait, an associated type or a custom rule.

use autodiff_runtime::prelude::*;
use std::ops::{AddAssign, Mul, Neg};

trait Number: Copy + From<f32> + Mul<Output = Self> + Neg<Output = Self> + AddAssign {}
impl<T: Copy + From<f32> + Mul<Output = T> + Neg<Output = T> + AddAssign> Number for T {}

/// `2 - k x²`.
#[differentiable]
fn parabola<T: Number>(x: T, k: f32) -> T {
    let mut height = T::from(2.0);
    height += -(x * x) * T::from(k);
    height
}

/// Its product has a custom rule, and its other operations are marked.
#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct Level(f64);

#[differentiable]
impl From<f32> for Level {
    fn from(value: f32) -> Self {
        Self(value.into())
    }
}

#[differentiable]
impl Neg for Level {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[differentiable]
impl AddAssign for Level {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Mul for Level {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

#[derivative(of = <Level as Mul>::mul)]
fn mul_vjp(a: Level, b: Level) -> (Level, impl Fn(Level) -> (Level, Level)) {
    (a * b, move |v| (v * b, v * a))
}

#[test]
fn by_an_unmarked_trait() {
    assert_eq!(gradient!(parabola, 3.0_f64, 0.5), (-3.0, -9.0));
    assert_eq!(jvp!(parabola, 3.0_f32 => 1.0, 0.5), (-2.5, -3.0));
    assert_eq!(gradient!(|x: f64, k: f32| parabola(Level(x), k).0, 3.0, 0.5), (-3.0, -9.0));
}

#[differentiable]
fn cube<T: Copy + Mul<Output = T>>(x: T) -> T {
    x * x * x
}

#[derive(Differentiable)]
struct Gain<T>(T);

#[differentiable]
impl<T: Copy + Mul<Output = T>> Gain<T> {
    fn amplify(&self, x: T) -> T {
        self.0 * cube::<T>(x)
    }
}

#[test]
fn a_custom_rule_meets_an_operator_bound() {
    assert_eq!(gradient!(|k: f64, x: f64| Gain(Level(k)).amplify(Level(x)).0, 5.0, 2.0), (8.0, 60.0));
    assert_eq!(gradient!(|k: f64, x: f64| Gain(k).amplify(x), 5.0, 2.0), (8.0, 60.0));
}

#[differentiable]
trait Sensor {
    type Reading: Copy + From<f32> + Mul<Output = Self::Reading>;

    fn read(&self, signal: f32) -> Self::Reading {
        let reading: Self::Reading = signal.into();
        reading * Self::Reading::from(signal)
    }
}

#[derive(Differentiable)]
struct Photodiode;

#[differentiable]
impl Sensor for Photodiode {
    type Reading = Level;
}

#[differentiable]
fn power<S: Sensor>(sensor: &S, signal: f32) -> S::Reading {
    sensor.read(signal) * S::Reading::from(signal)
}

#[test]
fn by_an_associated_type() {
    assert_eq!(gradient!(|signal: f32| power(&Photodiode, signal).0, 2.0), 12.0);
}

#[derive(Clone, Copy, Differentiable)]
struct Unmarked(f64);

impl From<f64> for Unmarked {
    fn from(value: f64) -> Self {
        Self(value)
    }
}

#[differentiable]
fn lifted<T: From<f64>>(x: f64) -> (T, T) {
    (T::from(1.0), x.into())
}

#[test]
#[should_panic(expected = "no derivative of it")]
fn an_unmarked_conversion_is_refused() {
    gradient!(|x: f64| lifted::<Unmarked>(x).1.0, 2.0);
}
