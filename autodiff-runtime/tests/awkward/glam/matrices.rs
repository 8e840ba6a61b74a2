//! Matrices and affine maps.

use super::oracle::{Matrix, Vector};
use super::*;
use std::array::from_fn;

/// Square matrices: of full rank at these sizes, and with one column or one row at each of them.
fn sized(size: usize, factors: &[f64]) -> Inputs {
    let with = |factor: f64, is_scaled: &dyn Fn(usize) -> bool| {
        let entry = |(i, x): (usize, f64)| {
            (x + 4.0 * f64::from(i % (size + 1) == 0)) * if is_scaled(i) { factor } else { 1.0 }
        };
        ordinary(size * size).into_iter().enumerate().map(entry).collect::<Vec<_>>()
    };
    at(factors
        .iter()
        .flat_map(|&k| [with(k, &|_| true), with(k, &|i| i < size), with(k, &|i| i % size == 0)]))
}

/// Square matrices of rank 0 and 1, and of one less than full but for rounding.
fn deficient(size: usize) -> Inputs {
    let mut dependent = ordinary(size * size);
    (0..size).for_each(|i| dependent[i] = 0.1 * dependent[size + i]);
    scaled(size * size, &[0.0]) + ties(size * size) + at([dependent])
}

fn few(count: usize) -> Inputs {
    scaled(count, &[0.0, 1.0, 1e150, 1e-150]) + holding(count, &[MARKED_NAN]).only(|p| p[0].is_nan())
}

/// A scale, a quaternion and a translation.
fn poses() -> Inputs {
    at([[1.5, 0.5, 2.0], [-1.0, 1.0, 1.0], [1e150; 3], [1e-150, 1.0, 1.0]])
        .by(at([0.0, 0.7, 3.0].map(turn)))
        .by(scaled(3, &[1.0]))
}

/// The affine maps of [`poses`], as twelve floats.
fn posed() -> Inputs {
    let map = |scale: [f64; 3], angle| {
        DAffine3::from_scale_rotation_translation(scale.into(), DQuat::from_slice(&turn(angle)), DVec3::ONE)
    };
    at([map([1.0; 3], 0.0), map([-1.5, 0.5, 2.0], 3.0), map([1e100; 3], 0.7), map([1e-100; 3], 0.7)]
        .map(|map| map.to_cols_array()))
}

macro_rules! square {
    ($mul_vec:ident, $mul_mat:ident, $($column:ident)*) => {
        typed_table! { square:
            |m: M| [M::from_cols($(m.$column),*), M::from_cols_array_2d(&m.to_cols_array_2d()).transpose(), M::from_diagonal(m.diagonal().into()).abs()]
                => [m, m.transpose(), M::diagonal(Vector(from_fn(|i| m.at(i, i).abs())))], holding(N * N, &[MARKED_NAN]).only(|p| p[0].is_nan());
            |m: M| (m.col(1), m.row(0), M::from_cols_slice(&m.to_cols_array()).row(1)) => (m.0[1], m.transpose().0[0], m.transpose().0[1]), few(N * N);
            |m: M, s: F| [(m * s + m.mul_scalar(s) - -m).col(0), (m / s).col(1), m.div_scalar(s).col(1)]
                => [m.0[0] * s * 2.0 + m.0[0], m.0[1] / s, m.0[1] / s], few(N * N + 1).entrywise();
            |m: M, v: V| [m * v, m.$mul_vec(v)] => [m.apply(v); 2], few(N * N + N);
            |m: M| [(m * m.transpose()).col(0), m.$mul_mat(&m).col(1), [m, m].iter().product::<M>().col(0), [m, m].iter().sum::<M>().col(0)]
                => [m.times(m.transpose()).0[0], m.times(m).0[1], m.times(m).0[0], m.0[0] * 2.0], few(N * N);
            |m: M| m.determinant(), sized(N, &[1.0, 1e60, 1e-60]) + deficient(N).against(0.01) + holding(N * N, &[NAN]);
            |m: M| m.inverse().col(0) => m.inverse().0[0], sized(N, &[1.0, 1e70, 1e-70]) + scaled(N * N, &[0.0]);
            |m: M| m.try_inverse().map(|inverse| inverse.row(1)) => (m.determinant() != 0.0).then(|| m.inverse().transpose().0[1]), sized(N, &[0.0, 1.0]);
            |m: M| if m.is_nan() || !m.is_finite() { m.row(1) } else { m.col(1) } => if m.determinant().is_nan() { m.transpose().0[1] } else { m.0[1] }, few(N * N);
        }
    };
}

macro_rules! two_by_two {
    () => {
        typed_table! { two_by_two:
            |angle: F| M::from_angle(angle) => M::about(2, angle), angles();
            |scale: V, angle: F| M::from_scale_angle(scale, angle) => M::about(2, angle).scale_columns(scale), few(2).by(angles());
            |m: M| m.inverse(), sized(2, &[1e150, 1e-150]).only(|p| p[0].abs().log2().abs() > 9.0 && p[3].abs().log2().abs() > 9.0);
        }
    };
}

/// The constructors of a rotation of space. `$shaped` makes the type's oracle of a matrix.
macro_rules! rotations {
    ($shaped:expr) => {
        typed_table! { rotations:
            |q: Q| M::from_quat(q) => $shaped(q.matrix()), few(4) + at([0.0, 3.0].map(turn));
            |axis: V3, angle: F| M::from_axis_angle(axis, angle) => $shaped(Matrix::from_axis_angle(axis, angle)), scaled(3, &[0.0, 0.5]).by(angles());
            |angle: F| [M::from_rotation_x(angle), M::from_rotation_y(angle), M::from_rotation_z(angle)] => [0, 1, 2].map(|i| $shaped(Matrix::<3>::about(i, angle))), angles().only(|p| !p[0].is_nan());
        }
    };
}

macro_rules! three_by_three {
    ($M4:ty) => {
        typed_table! { three_by_three:
            |m: M| M::from_mat4(<$M4>::from_mat3(m)) => m, few(9);
            |a: F, b: F, c: F| M::from_euler(EulerRot::YXZ, a, b, c) => Q::from_euler([1, 0, 2], [a, b, c]).matrix(), each_of(&[0.3]).by(angles().only(|p| !p[0].is_nan())).by(each_of(&[0.0]));
            |m: M| m.to_euler(EulerRot::ZYX) => m.zyx(), at([0.0, 0.7, 3.0].map(|angle| DMat3::from_quat(DQuat::from_slice(&turn(angle))).to_cols_array())) + scaled(9, &[1e150]);
            |m: M| m.to_euler(EulerRot::ZYX) => [m.exacts().iter().sum::<F>().singular(); 3], at([DMat3::from_rotation_y(90_f64.to_radians()).to_cols_array()]);
            |scale: V2, angle: F, shift: V2| [M::from_angle(angle), M::from_scale(scale), M::from_translation(shift), M::from_scale_angle_translation(scale, angle, shift)]
                => [M::about(2, angle), Matrix::diagonal(scale).resize(), Matrix::identity().homogeneous(shift), Matrix::about(2, angle).scale_columns(scale).homogeneous(shift)], few(5);
            |m: M, v: V2| [m.transform_point2(v), m.transform_vector2(v)] => [m.resize().apply(v) + m.0[2].resize::<2>(0.0), m.resize().apply(v)], few(11);
        }
    };
}

macro_rules! four_by_four {
    () => {
        typed_table! { four_by_four:
            |m: M3, v: V3| [M::from_mat3(m).row(0), M::from_mat3_translation(m, v).row(1), M::from_scale(v).row(2), M::from_translation(v).col(3)]
                => [m.resize::<4>().transpose().0[0], m.homogeneous::<4>(v).transpose().0[1], Matrix::diagonal(v).resize::<4>().0[2], v.resize(1.0)], few(12);
            |a: F, b: F, c: F| M::from_euler(EulerRot::ZXZ, a, b, c) => Q::from_euler([2, 0, 2], [a, b, c]).matrix().resize::<4>(), scaled(3, &[0.0, 1.0]);
            |scale: V3, q: Q, shift: V3| [M::from_rotation_translation(q, shift).row(0), M::from_scale_rotation_translation(scale, q, shift).row(1)]
                => [q.matrix().homogeneous::<4>(shift).transpose().0[0], q.matrix().scale_columns(scale).homogeneous::<4>(shift).transpose().0[1]], poses();
            |m: M3, shift: V3| M::from_mat3_translation(m, shift).to_scale_rotation_translation().1 => m.decomposed().1, posed();
            |m: M, v: V3| [m.transform_point3(v), m.transform_vector3(v)] => [m.apply(v.resize(1.0)).xyz(), m.resize().apply(v)], few(19);
            |m: M, v: V3| m.project_point3(v) => { let image = m.apply(v.resize(1.0)); image.xyz() / image[3] }, scaled(16, &[0.0, 1.0, 1e150, 1e-150]).by(scaled(3, &[1.0]));
        }
    };
}

macro_rules! affine {
    ($transform_point:ident, $transform_vector:ident) => {
        typed_table! { affine:
            |map: M, v: V| [map.$transform_point(v), map.$transform_vector(v)] => [map.0.apply(v) + map.1, map.0.apply(v)], few(N * N + 2 * N);
            |map: M| map * map => (map.0.times(map.0), map.0.apply(map.1) + map.1), few(N * N + N);
            |map: M| map.inverse() => (map.0.inverse(), -map.0.inverse().apply(map.1)), sized(N, &[1.0, 1e70]).by(scaled(N, &[1.0]));
            |v: V| [M::from_scale(v), M::from_translation(v)] => [(Matrix::diagonal(v), V::from(0.0)), (Matrix::identity(), v)], few(N);
        }
    };
}

macro_rules! affine_of_the_plane {
    () => {
        typed_table! { plane:
            |scale: V, angle: F, shift: V| [M::from_angle(angle), M::from_angle_translation(angle, shift), M::from_scale_angle_translation(scale, angle, shift)]
                => { let turn = Matrix::<2>::about(2, angle); [(turn, V::from(0.0)), (turn, shift), (turn.scale_columns(scale), shift)] }, few(5);
        }
    };
}

macro_rules! affine_of_space {
    ($M4:ty) => {
        typed_table! { space:
            |m: M3, shift: V| M::from_mat4(<$M4>::from(M::from_translation(shift) * M::from_mat3(m))) => (m, shift), finite(few(12));
            |map: M| ((map * <$M4>::from(map)).row(0), (<$M4>::from(map) * map).row(1))
                => { let m = map.0.homogeneous::<4>(map.1); let rows = m.times(m).transpose().0; (rows[0], rows[1]) }, finite(few(12));
            |scale: V, q: Q, shift: V| [M::from_rotation_translation(q, shift), M::from_scale_rotation_translation(scale, q, shift)]
                => [(q.matrix(), shift), (q.matrix().scale_columns(scale), shift)], poses();
            |map: M| map.to_scale_rotation_translation() => (map.0.decomposed(), map.1), posed();
        }
    };
}

macro_rules! types {
    ($($module:ident: $M:ty as $Mirror:ty, [$F:ident; $N:literal] $V:ty: $($tables:ident $arguments:tt)*;)*) => {$(
        mod $module {
            use super::{$F::*, *};
            const N: usize = $N;
            type M = $M;
            type V = $V;
            mod mirror {
                pub use super::super::exact::*;
                use super::{Matrix, Vector};
                pub type M = $Mirror;
                pub type V = Vector<$N>;
            }
            $($tables! $arguments;)*
        }
    )*};
}

mod double {
    pub use glam::{DMat3 as M3, DQuat as Q, DVec2 as V2, DVec3 as V3};
    pub type F = f64;
}

mod single {
    pub use glam::{Mat3 as M3, Quat as Q, Vec2 as V2, Vec3 as V3};
    pub type F = f32;
}

mod exact {
    pub type F = super::Exact;
    pub type M3 = super::Matrix<3>;
    pub type Q = super::Vector<4>;
    pub type V2 = super::Vector<2>;
    pub type V3 = super::Vector<3>;
}

// One text declares the rules of both precisions, so each is tried in one or the other.
types! {
    double_2: DMat2 as Matrix<2>, [double; 2] DVec2: square(mul_vec2, mul_mat2, x_axis y_axis) two_by_two();
    single_2: Mat2 as Matrix<2>, [single; 2] Vec2: two_by_two();
    double_3: DMat3 as Matrix<3>, [double; 3] DVec3: square(mul_vec3, mul_mat3, x_axis y_axis z_axis) three_by_three(DMat4) rotations(|m| m);
    double_4: DMat4 as Matrix<4>, [double; 4] DVec4: four_by_four() rotations(Matrix::resize::<4>);
    single_4: Mat4 as Matrix<4>, [single; 4] Vec4: square(mul_vec4, mul_mat4, x_axis y_axis z_axis w_axis);
    double_plane: DAffine2 as (Matrix<2>, Vector<2>), [double; 2] DVec2: affine(transform_point2, transform_vector2) affine_of_the_plane();
    double_space: DAffine3 as (Matrix<3>, Vector<3>), [double; 3] DVec3: affine(transform_point3, transform_vector3);
    aligned_space: Affine3A as (Matrix<3>, Vector<3>), [single; 3] Vec3: affine_of_space(Mat4);
}
