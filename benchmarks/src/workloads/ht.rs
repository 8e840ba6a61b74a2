//! Hand tracking: how far measured points are from the skin of a posed hand.
//!
//! `theta` has the hand's rotation, its translation, and four angles for each finger. As in GradBench's own
//! program, every vertex is posed and every weight is visited, though few are used and most are zero.

use super::ba::{Vector, rotate};
use crate::case::{Case, Kind};
use crate::random::Random;
use autodiff_runtime::prelude::*;
use serde::Deserialize;
use std::array;
use std::sync::Arc;

pub const BONES: usize = 22;
pub const PARAMETERS: usize = 26;

/// It acts on columns of homogeneous coordinates.
type Transform = [[f64; 4]; 4];

#[derive(Deserialize)]
pub struct Model {
    /// An earlier bone, or -1 for the root.
    pub parents: [isize; BONES],
    /// From each bone at rest to its parent.
    pub base_relatives: [Transform; BONES],
    /// From the resting hand to each bone.
    pub inverse_base_absolutes: [Transform; BONES],
    pub base_positions: Vec<[f64; 4]>,
    /// How much each vertex follows each bone.
    pub weights: Vec<[f64; BONES]>,
    pub triangles: Vec<[usize; 3]>,
    pub is_mirrored: bool,
}

#[derive(Deserialize)]
pub struct Data {
    pub model: Model,
    /// The triangle that each point belongs to, or its vertex if there are no `us`.
    pub correspondences: Vec<usize>,
    pub points: Vec<[f64; 3]>,
}

#[differentiable]
fn product(a: &Transform, b: &Transform) -> Transform {
    let mut product = [[0.0; 4]; 4];
    for i in 0..4 {
        for j in 0..4 {
            for k in 0..4 {
                product[i][j] += a[i][k] * b[k][j];
            }
        }
    }
    product
}

/// The turns of a bone about the x axis and then the z axis. A finger has four bones, of which the first is fixed.
#[differentiable]
fn angles(theta: &[f64], bone: usize) -> (f64, f64) {
    match bone {
        2..=20 if bone % 4 == 2 => (theta[bone + 4], theta[bone + 5]),
        2..=20 if bone % 4 != 1 => (theta[bone + 5], 0.0),
        _ => (0.0, 0.0),
    }
}

/// For each bone, the transform from the resting hand to the posed one.
#[differentiable(wrt(theta))]
fn pose_bones(theta: &[f64], model: &Model) -> Vec<Transform> {
    let mut absolutes: Vec<Transform> = Vec::with_capacity(BONES);
    for bone in 0..BONES {
        let (alpha, beta) = angles(theta, bone);
        let ((sin_a, cos_a), (sin_b, cos_b)) = (alpha.sin_cos(), beta.sin_cos());
        let turn = [
            [cos_b, -sin_b * cos_a, sin_b * sin_a, 0.0],
            [sin_b, cos_b * cos_a, -cos_b * sin_a, 0.0],
            [0.0, sin_a, cos_a, 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ];
        let (relative, parent) = (product(&model.base_relatives[bone], &turn), model.parents[bone]);
        let absolute = if parent < 0 { relative } else { product(&absolutes[parent as usize], &relative) };
        absolutes.push(absolute);
    }
    (0..BONES).map(|bone| product(&absolutes[bone], &model.inverse_base_absolutes[bone])).collect()
}

#[differentiable(wrt(theta))]
fn pose_vertices(theta: &[f64], model: &Model) -> Vec<Vector> {
    let bones = pose_bones(theta, model);
    let rotation = Vector { x: theta[0], y: theta[1], z: theta[2] };
    let translation = Vector { x: theta[3], y: theta[4], z: theta[5] };
    let is_rotated = rotation.dot(rotation).sqrt() >= 1e-4;
    let mut vertices = Vec::with_capacity(model.weights.len());
    for (rest, weights) in model.base_positions.iter().zip(&model.weights) {
        let mut sum = [0.0; 3];
        for bone in 0..BONES {
            for i in 0..3 {
                let row = bones[bone][i];
                sum[i] += weights[bone]
                    * (row[0] * rest[0] + row[1] * rest[1] + row[2] * rest[2] + row[3] * rest[3]);
            }
        }
        let skin = Vector { x: if model.is_mirrored { -sum[0] } else { sum[0] }, y: sum[1], z: sum[2] };
        vertices.push(if is_rotated { rotate(rotation, skin) } else { skin } + translation);
    }
    vertices
}

/// Three reals for each point. `us` has two barycentric coordinates for each, or is empty.
#[differentiable(wrt(theta, us))]
pub fn residuals(theta: &[f64], us: &[[f64; 2]], data: &Data) -> Vec<f64> {
    let vertices = pose_vertices(theta, &data.model);
    let mut residuals = Vec::with_capacity(3 * data.points.len());
    for i in 0..data.points.len() {
        let skin = if us.is_empty() {
            vertices[data.correspondences[i]]
        } else {
            let ([a, b, c], [u, v]) = (data.model.triangles[data.correspondences[i]], us[i]);
            vertices[a] * u + vertices[b] * v + vertices[c] * (1.0 - u - v)
        };
        let [x, y, z] = data.points[i];
        residuals.extend([x - skin.x, y - skin.y, z - skin.z]);
    }
    residuals
}

/// Each row has the derivatives in its own point's `us`, if there are any, and then those in `theta`.
pub fn jacobian(theta: &[f64], us: &[[f64; 2]], data: &Data) -> DenseMatrix {
    // A point depends on no other's coordinates, so one shift of them all gives each its two columns.
    let no_shift = vec![0.0; if us.is_empty() { 0 } else { 2 }];
    jacobian!(
        |shift: &[f64], theta: &[f64]| {
            let shifted: Vec<[f64; 2]> = us.iter().map(|u| [u[0] + shift[0], u[1] + shift[1]]).collect();
            residuals(theta, &shifted, data)
        },
        &no_shift,
        theta
    )
}

/// A vertex posed another way: it is carried from each of its bones to the root, a joint at a time.
fn vertex_by_hand(theta: &[f64], model: &Model, vertex: usize) -> Vector {
    let apply = |transform: &Transform, v: [f64; 4]| transform.map(|row| row.inner_product(&v));
    let turn =
        |angle: f64, a: f64, b: f64| (a * angle.cos() - b * angle.sin(), a * angle.sin() + b * angle.cos());
    let mut skin = Vector { x: 0.0, y: 0.0, z: 0.0 };
    for (bone, &weight) in model.weights[vertex].iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
        let mut v = apply(&model.inverse_base_absolutes[bone], model.base_positions[vertex]);
        for joint in std::iter::successors(Some(bone), |&joint| model.parents[joint].try_into().ok()) {
            let (alpha, beta) = angles(theta, joint);
            (v[1], v[2]) = turn(alpha, v[1], v[2]);
            (v[0], v[1]) = turn(beta, v[0], v[1]);
            v = apply(&model.base_relatives[joint], v);
        }
        skin = skin + Vector { x: v[0], y: v[1], z: v[2] } * weight;
    }
    let triple = |i: usize| Vector { x: theta[i], y: theta[i + 1], z: theta[i + 2] };
    rotate(triple(0), skin) + triple(3)
}

/// The residuals of [`synthetic`] data. `at` is a shift of all the `us`, and then `theta`.
fn residuals_by_hand(at: &[f64], us: &[[f64; 2]], data: &Data) -> Vec<f64> {
    let residual = |i: usize| {
        let corners = data.model.triangles[data.correspondences[i]];
        let [a, b, c] = corners.map(|vertex| vertex_by_hand(&at[2..], &data.model, vertex));
        let [x, y, z] = data.points[i];
        (Vector { x, y, z } - c - (a - c) * (us[i][0] + at[0]) - (b - c) * (us[i][1] + at[1])).to_flat()
    };
    (0..us.len()).flat_map(residual).collect()
}

/// A root with five fingers and a forearm. Each vertex follows two bones, and point `i` is on triangle `i`.
fn synthetic(vertices: usize, points: usize, random: &mut Random) -> Data {
    let mut near_identity = |_| -> Transform {
        let noise = random.normal(12);
        array::from_fn(|i| array::from_fn(|j| f64::from(i == j) + 0.1 * noise.get(4 * i + j).unwrap_or(&0.0)))
    };
    let weights_of = |vertex: usize| {
        let mut weights = [0.0; BONES];
        (weights[vertex % BONES], weights[(vertex + 1) % BONES]) = (0.7, 0.3);
        weights
    };
    let model = Model {
        parents: array::from_fn(|bone| if bone % 4 == 1 { 0 } else { bone as isize - 1 }),
        base_relatives: array::from_fn(&mut near_identity),
        inverse_base_absolutes: array::from_fn(&mut near_identity),
        base_positions: random.normal(3 * vertices).chunks(3).map(|v| [v[0], v[1], v[2], 1.0]).collect(),
        weights: (0..vertices).map(weights_of).collect(),
        triangles: (0..points).map(|i| array::from_fn(|corner| (3 * i + corner) % vertices)).collect(),
        is_mirrored: false,
    };
    let measured = random.normal(3 * points).chunks(3).map(|v| [v[0], v[1], v[2]]).collect();
    Data { model, correspondences: (0..points).collect(), points: measured }
}

/// The Jacobian is held to central differences of the residuals by hand.
pub fn case(vertices: usize, points: usize) -> Case {
    const STEP: f64 = 1e-5;
    let mut random = Random::new(1);
    let (data, theta) = (synthetic(vertices, points, &mut random), random.normal(PARAMETERS));
    let us: Vec<_> = random.uniform(2 * points).chunks(2).map(|u| [u[0] / 2.0, u[1] / 2.0]).collect();
    let moved = |column: usize, step: f64| {
        let mut at = [&[0.0; 2], &theta[..]].concat();
        at[column] += step;
        residuals_by_hand(&at, &us, &data)
    };
    let sides: Vec<_> =
        (0..2 + PARAMETERS).map(|column| (moved(column, STEP), moved(column, -STEP))).collect();
    let row = |i: usize| sides.iter().map(move |(ahead, behind)| (ahead[i] - behind[i]) / (2.0 * STEP));
    let (values, differences) = (moved(0, 0.0), (0..3 * points).flat_map(row).collect());

    let (mut case, input) = (Case::default(), Arc::new((theta, us, data)));
    let copy = input.clone();
    case.add(Kind::Plain, values, move || residuals(&copy.0, &copy.1, &copy.2));
    case.add(Kind::Gradient, differences, move || jacobian(&input.0, &input.1, &input.2).into_vec());
    case
}

#[test]
fn the_jacobian_matches_differences() {
    case(BONES, 7).check().unwrap();
}
