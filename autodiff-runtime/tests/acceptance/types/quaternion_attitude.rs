//! Attitude error after integrating biased gyroscope readings with quaternions.

use autodiff_runtime::prelude::*;
use std::ops::Mul;

const GYRO: [[f64; 3]; 3] = [[0.4, -0.2, 0.9], [0.5, 0.1, 0.7], [-0.3, 0.6, 0.2]];

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct Quat {
    w: f64,
    x: f64,
    y: f64,
    z: f64,
}

#[differentiable]
impl Quat {
    const IDENTITY: Self = Self::new(1.0, 0.0, 0.0, 0.0);

    const fn new(w: f64, x: f64, y: f64, z: f64) -> Self {
        Self { w, x, y, z }
    }

    fn from_rotation_vector(x: f64, y: f64, z: f64) -> Self {
        let angle = (x * x + y * y + z * z).sqrt();
        if angle < 1e-12 {
            return Self::IDENTITY;
        }
        let k = (angle / 2.0).sin() / angle;
        Quat::new((angle / 2.0).cos(), k * x, k * y, k * z)
    }

    fn conjugate(self) -> Self {
        let Self { w, x, y, z } = self;
        Self::new(w, -x, -y, -z)
    }
}

#[differentiable]
impl Mul for Quat {
    type Output = Quat;
    fn mul(self, r: Quat) -> Quat {
        Quat {
            w: self.w * r.w - self.x * r.x - self.y * r.y - self.z * r.z,
            x: self.w * r.x + self.x * r.w + self.y * r.z - self.z * r.y,
            y: self.w * r.y - self.x * r.z + self.y * r.w + self.z * r.x,
            z: self.w * r.z + self.x * r.y - self.y * r.x + self.z * r.w,
        }
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let dt = 0.5 * p[3];
    let mut q = Quat::IDENTITY;
    for [x, y, z] in &GYRO {
        q = q * Quat::from_rotation_vector((x - p[0]) * dt, (y - p[1]) * dt, (z - p[2]) * dt);
    }
    2.0 * (Quat::new(0.8, 0.0, 0.0, 0.6).conjugate() * q).w.acos()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.05, -0.1, 0.08, 1.1]);
}
