//! Bundle adjustment: how far a camera's image of a point is from where it was seen.

use crate::case::{Case, Kind, Workload};
use autodiff_runtime::prelude::*;
use std::hint::black_box;
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
pub struct Vector {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

#[differentiable]
impl Vector {
    pub(super) fn dot(self, other: Vector) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    fn cross(self, other: Vector) -> Vector {
        Vector {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

#[differentiable]
impl Add for Vector {
    type Output = Vector;
    fn add(self, other: Vector) -> Vector {
        Vector { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

#[differentiable]
impl Sub for Vector {
    type Output = Vector;
    fn sub(self, other: Vector) -> Vector {
        Vector { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

#[differentiable]
impl Mul<f64> for Vector {
    type Output = Vector;
    fn mul(self, factor: f64) -> Vector {
        Vector { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
pub struct Camera {
    /// The axis, times the angle.
    rotation: Vector,
    centre: Vector,
    focal_length: f64,
    principal_point: [f64; 2],
    distortion: [f64; 2],
}

/// Rodrigues' formula.
#[differentiable]
pub(super) fn rotate(rotation: Vector, v: Vector) -> Vector {
    let squared_angle = rotation.dot(rotation);
    if squared_angle == 0.0 {
        return v + rotation.cross(v);
    }
    let angle = squared_angle.sqrt();
    let (sin, cos) = angle.sin_cos();
    let axis = rotation * (1.0 / angle);
    v * cos + axis.cross(v) * sin + axis * (axis.dot(v) * (1.0 - cos))
}

#[differentiable(wrt(camera, point, weight))]
fn residual(camera: &Camera, point: Vector, weight: f64, feature: [f64; 2]) -> [f64; 2] {
    let seen = rotate(camera.rotation, point - camera.centre);
    let (u, v) = (seen.x / seen.z, seen.y / seen.z);
    let radial = u * u + v * v;
    let stretch = 1.0 + camera.distortion[0] * radial + camera.distortion[1] * radial * radial;
    let scale = camera.focal_length * stretch;
    [
        weight * (scale * u + camera.principal_point[0] - feature[0]),
        weight * (scale * v + camera.principal_point[1] - feature[1]),
    ]
}

#[differentiable(wrt(camera, point, weight))]
fn squared_error(camera: &Camera, point: Vector, weight: f64, feature: [f64; 2]) -> f64 {
    let error = residual(camera, point, weight, feature);
    error[0] * error[0] + error[1] * error[1]
}

#[differentiable]
fn weight_error(weight: f64) -> f64 {
    1.0 - weight * weight
}

/// The camera, the point and the weight of one observation.
type Unknowns = (Camera, Vector, f64);

/// Observation `i` is of point `i mod m` by camera `i mod n`.
pub struct Scene {
    cameras: Vec<Camera>,
    points: Vec<Vector>,
    weights: Vec<f64>,
    features: Vec<[f64; 2]>,
}

/// A matrix in compressed-row form.
pub struct Sparse {
    pub offsets: Vec<usize>,
    pub columns: Vec<usize>,
    pub values: Vec<f64>,
}

impl Scene {
    /// `n` copies of a camera, `m` of a point and `p` of an observation.
    pub fn of_copies([n, m, p]: [usize; 3], (camera, point, weight): Unknowns, feature: [f64; 2]) -> Self {
        Self {
            cameras: vec![camera; n],
            points: vec![point; m],
            weights: vec![weight; p],
            features: vec![feature; p],
        }
    }

    /// Each observation's residual, and each weight's.
    pub fn errors(&self) -> (Vec<[f64; 2]>, Vec<f64>) {
        let (n, m) = (self.cameras.len(), self.points.len());
        let observed =
            |i: usize| residual(&self.cameras[i % n], self.points[i % m], self.weights[i], self.features[i]);
        (
            (0..self.weights.len()).map(observed).collect(),
            self.weights.iter().map(|&w| weight_error(w)).collect(),
        )
    }

    /// The Jacobian of the errors in the cameras, the points and the weights.
    pub fn jacobian(&self) -> Sparse {
        let rows = |camera: &Camera, point: Vector, weight: f64, feature: [f64; 2]| {
            let (_, pullback) = vjp!(residual, camera, point, weight, feature);
            [pullback([1.0, 0.0]), pullback([0.0, 1.0])]
        };
        self.assemble(rows, |weight| gradient!(weight_error, weight))
    }

    fn hand_jacobian(&self) -> Sparse {
        let rows = |camera: &Camera, point, weight, feature| {
            let (_, pullback) = hand_vjp(camera, point, weight, feature);
            [pullback([1.0, 0.0]), pullback([0.0, 1.0])]
        };
        self.assemble(rows, |weight| -2.0 * weight)
    }

    fn assemble(
        &self,
        rows: impl Fn(&Camera, Vector, f64, [f64; 2]) -> [Unknowns; 2],
        weight_slope: impl Fn(f64) -> f64,
    ) -> Sparse {
        let (n, m, p) = (self.cameras.len(), self.points.len(), self.weights.len());
        let (first_point, first_weight) = (11 * n, 11 * n + 3 * m);
        let mut offsets = Vec::with_capacity(3 * p + 1);
        let (mut columns, mut values) = (Vec::with_capacity(31 * p), Vec::with_capacity(31 * p));
        for i in 0..p {
            let (camera, point) = (i % n, i % m);
            for row in rows(&self.cameras[camera], self.points[point], self.weights[i], self.features[i]) {
                offsets.push(values.len());
                columns.extend(11 * camera..11 * (camera + 1));
                columns.extend(first_point + 3 * point..first_point + 3 * (point + 1));
                columns.push(first_weight + i);
                values.extend(row.0.to_array());
                values.extend([row.1.x, row.1.y, row.1.z, row.2]);
            }
        }
        offsets.extend(30 * p..=31 * p);
        columns.extend(first_weight..first_weight + p);
        values.extend(self.weights.iter().map(|&weight| weight_slope(weight)));
        Sparse { offsets, columns, values }
    }
}

impl Camera {
    /// The fields in order, which is also the order of the Jacobian's columns.
    pub fn from_array(numbers: [f64; 11]) -> Self {
        let vector = |i: usize| Vector { x: numbers[i], y: numbers[i + 1], z: numbers[i + 2] };
        let [.., focal_length, u, v, first, second] = numbers;
        Self {
            rotation: vector(0),
            centre: vector(3),
            focal_length,
            principal_point: [u, v],
            distortion: [first, second],
        }
    }

    fn to_array(self) -> [f64; 11] {
        let Self { rotation, centre, focal_length, principal_point: [u, v], distortion: [first, second] } =
            self;
        [rotation.x, rotation.y, rotation.z, centre.x, centre.y, centre.z, focal_length, u, v, first, second]
    }
}

/// `residual` and its pullback, by hand.
#[inline(always)]
fn hand_vjp(
    camera: &Camera,
    point: Vector,
    weight: f64,
    feature: [f64; 2],
) -> ([f64; 2], impl Fn([f64; 2]) -> Unknowns) {
    let Camera { rotation, centre, focal_length, principal_point, distortion } = *camera;
    let offset = point - centre;
    let angle = rotation.dot(rotation).sqrt();
    let (sin, cos) = angle.sin_cos();
    let inverse_angle = if angle == 0.0 { 0.0 } else { 1.0 / angle };
    let axis = rotation * inverse_angle;
    let (across, along) = (axis.cross(offset), axis.dot(offset));
    let seen = offset * cos + across * sin + axis * (along * (1.0 - cos));
    let inverse_depth = 1.0 / seen.z;
    let (u, v) = (seen.x * inverse_depth, seen.y * inverse_depth);
    let radial = u * u + v * v;
    let stretch = 1.0 + radial * (distortion[0] + distortion[1] * radial);
    let scale = focal_length * stretch;
    let miss = [scale * u + principal_point[0] - feature[0], scale * v + principal_point[1] - feature[1]];

    let pullback = move |cotangent: [f64; 2]| {
        let d_miss = [weight * cotangent[0], weight * cotangent[1]];
        let d_scale = d_miss[0] * u + d_miss[1] * v;
        let d_stretch = d_scale * focal_length;
        let d_radial = d_stretch * (distortion[0] + 2.0 * distortion[1] * radial);
        let (d_u, d_v) = (d_miss[0] * scale + 2.0 * d_radial * u, d_miss[1] * scale + 2.0 * d_radial * v);
        let d_seen = Vector { x: d_u, y: d_v, z: -(d_u * u + d_v * v) } * inverse_depth;
        let d_along = d_seen.dot(axis);
        let d_offset = d_seen * cos + d_seen.cross(axis) * sin + axis * (d_along * (1.0 - cos));
        let d_rotation = if angle == 0.0 {
            offset.cross(d_seen)
        } else {
            let d_axis = offset.cross(d_seen) * sin + (d_seen * along + offset * d_along) * (1.0 - cos);
            let d_angle = cos * d_seen.dot(across) + sin * (along * d_along - d_seen.dot(offset));
            d_axis * inverse_angle + axis * (d_angle - d_axis.dot(axis) * inverse_angle)
        };
        let d_camera = Camera {
            rotation: d_rotation,
            centre: d_offset * -1.0,
            focal_length: d_scale * stretch,
            principal_point: d_miss,
            distortion: [d_stretch * radial, d_stretch * radial * radial],
        };
        (d_camera, d_offset, cotangent[0] * miss[0] + cotangent[1] * miss[1])
    };
    ([weight * miss[0], weight * miss[1]], pullback)
}

const FEATURE: [f64; 2] = [31.0, -12.0];

/// The squared error of one observation.
pub struct Residual;

impl Workload for Residual {
    type Point = Unknowns;

    fn point(&self) -> Unknowns {
        let camera = Camera::from_array([0.3, -0.5, 0.2, 1.0, -2.0, -8.0, 400.0, 5.0, -7.0, 0.08, 0.003]);
        (camera, Vector { x: 7.0, y: 0.5, z: 3.0 }, 0.4)
    }

    fn plain(&self, (camera, point, weight): &Unknowns) -> f64 {
        squared_error(camera, *point, *weight, FEATURE)
    }

    fn gradient(&self, (camera, point, weight): &Unknowns) -> (f64, Unknowns) {
        value_and_gradient!(squared_error, camera, *point, *weight, FEATURE)
    }

    fn jvp(&self, (camera, point, weight): &Unknowns, direction: &Unknowns) -> (f64, f64) {
        jvp!(squared_error, camera => direction.0, *point => direction.1, *weight => direction.2, FEATURE)
    }

    fn hand(&self, (camera, point, weight): &Unknowns) -> (f64, Unknowns) {
        let ([first, second], pullback) = hand_vjp(camera, *point, *weight, FEATURE);
        (first * first + second * second, pullback([2.0 * first, 2.0 * second]))
    }
}

/// The whole Jacobian for `n` cameras, `m` points and `p` observations, assembly included.
pub fn jacobian_case(n: usize, m: usize, p: usize) -> Case {
    let scene = Arc::new(Scene::of_copies([n, m, p], Residual.point(), FEATURE));
    let (errors, entries) = (scene.errors().to_flat(), scene.hand_jacobian().values);
    let [plain, ours, hand] = [scene.clone(), scene.clone(), scene];
    let mut case = Case::default();
    case.add(Kind::Plain, errors, move || plain.errors());
    case.add(Kind::Gradient, entries.clone(), move || black_box(ours.jacobian()).values);
    case.add(Kind::Hand, entries, move || black_box(hand.hand_jacobian()).values);
    case
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, agree, assert_hand_matches_differences};

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Residual);
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Residual).build().check().unwrap();
        jacobian_case(2, 3, 4).check().unwrap();
    }

    #[test]
    fn the_gradients_agree_without_a_rotation() {
        let mut at = Residual.point();
        at.0.rotation = Vector { x: 0.0, y: 0.0, z: 0.0 };
        agree(&Residual.gradient(&at).to_flat(), &Residual.hand(&at).to_flat(), 1e-12).unwrap();
    }
}
