//! Final energy of a driven pendulum, with RK4 taking the dynamics as a closure.

use autodiff_runtime::prelude::*;
use std::array;

#[differentiable]
fn rk4<const N: usize>(f: &impl Fn(f64, [f64; N]) -> [f64; N], t: f64, y: [f64; N], h: f64) -> [f64; N] {
    let along = |k: [f64; N], s: f64| array::from_fn(|i| y[i] + s * k[i]);
    let k1 = f(t, y);
    let k2 = f(t + h / 2.0, along(k1, h / 2.0));
    let k3 = f(t + h / 2.0, along(k2, h / 2.0));
    let k4 = f(t + h, along(k3, h));
    array::from_fn(|i| y[i] + h / 6.0 * (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]))
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let &[length, damping, drive, frequency, start] = p else {
        panic!("expected five parameters, got {}", p.len());
    };
    let stiffness = 9.81 / length;
    let pendulum = |t: f64, [angle, speed]: [f64; 2]| {
        let torque = drive * (frequency * t).cos();
        [speed, torque - damping * speed - stiffness * angle.sin()]
    };
    let h = 0.1;
    let [angle, speed] = (0..30).fold([start, 0.0], |y, n| rk4(&pendulum, n as f64 * h, y, h));
    0.5 * speed * speed + stiffness * (1.0 - angle.cos())
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.3, 0.2, 0.8, 1.7, 0.6]);
}
