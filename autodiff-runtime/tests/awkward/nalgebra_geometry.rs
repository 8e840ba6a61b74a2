//! Points, quaternions, rotations and isometries.

use crate::harness::*;
use crate::number::{length, squares};
use nalgebra::*;
use std::f64::consts::{FRAC_PI_2, PI};

/// Each type is flat as its coordinates are.
macro_rules! coordinates {
    ($($Type:ident, |$this:ident| $coordinates:expr;)*) => {$(
        #[differentiable]
        impl Flat for $Type<f64> {
            fn flat(self) -> Vec<f64> {
                let $this = self;
                $coordinates.flat()
            }
        }

        impl Exacts for $Type<Exact> {
            fn exacts(self) -> Vec<Exact> {
                let $this = self;
                $coordinates.exacts()
            }
        }
    )*};
}
coordinates! {
    Point2, |point| point.coords;
    Point3, |point| point.coords;
    Quaternion, |quaternion| quaternion.coords;
    UnitQuaternion, |unit| unit.into_inner();
    UnitComplex, |unit| (unit.re, unit.im);
    Rotation2, |rotation| rotation.into_inner();
    Rotation3, |rotation| rotation.into_inner();
    Isometry2, |pose| (pose.rotation, pose.translation.vector);
    Isometry3, |pose| (pose.rotation, pose.translation.vector);
}

/// For formulas that are polynomials.
fn sizes(count: usize) -> Inputs {
    scaled(count, &[1.0, 0.0, 1e100, 1e-100])
}

/// For formulas that are linear in the coordinates which these sizes are for.
fn places(count: usize) -> Inputs {
    scaled(count, &[1.0, 0.0, 1e150, 1e-150])
}

table! { points:
    |p| {
        let (a, b, v) = (Point2::new(p[0], p[1]), Point2::from_slice(&p[2..]), Vector2::new(p[3], p[0]));
        ([a + v, a - v, -a, center(&a, &b), Translation2::new(p[2], p[3]) * a], a - b, a.to_homogeneous())
    }, lists(4).entrywise();
    |p| {
        let a = Point3::new(p[0], p[1], p[2]);
        ((a.xy(), a.to_homogeneous()), [a * p[0], point![p[2], p[1], p[0]], Translation3::new(p[1], p[2], p[0]) * a])
    }, lists(3).entrywise();
    |p| Point2::new(p[0], p[1]) / p[2], lists(3).entrywise();
    |p| Point1::from([p[0]]).lerp(&Point1::from([p[1]]), p[2]).x => p[0] * (1.0 - p[2]) + p[1] * p[2], places(3) + ties(3);
    |p| distance(&Point2::from_slice(&p[..2]), &Point2::from_slice(&p[2..])) => length(&[p[0] - p[2], p[1] - p[3]]),
        places(4) + scaled(4, &[1e200, 1e-200]) + ties(4);
    |p| {
        let (a, b) = (Point2::from_slice(&p[..2]), Point2::from_slice(&p[2..]));
        [distance_squared(&a, &b), distance(&a, &b).powi(2)]
    } => [squares(&[p[0] - p[2], p[1] - p[3]]); 2], places(4) + ties(4);
    |p| {
        let v = Vector3::from_column_slice(p);
        (Unit::new_normalize(v).into_inner(), Unit::try_new(v, convert(0.0)).map(|unit| unit.into_inner()))
    }, places(3) + holding(3, &[0.0, NAN]);
}

table! { quaternions:
    |p| {
        let (q, v) = (Quaternion::new(p[0], p[1], p[2], p[3]), Vector3::from_column_slice(p));
        ([Quaternion::from_imag(v), Quaternion::from_parts(p[3], v), q.conjugate(), q + q.conjugate()], q.imag(), q.scalar())
    }, lists(4).entrywise();
    |p| {
        let (q, r) = (Quaternion::new(p[0], p[1], p[2], p[3]), Quaternion::new(p[3], p[0], p[4], p[1]));
        ([q * r, q * p[4]], q.dot(&r), q.norm_squared())
    }, places(5);
    |p| Quaternion::new(p[0], p[1], p[2], p[3]).norm() => length(p), places(4) + scaled(4, &[1e200, 1e-200]);
    |p| { let q = Quaternion::new(p[0], p[1], p[2], p[3]); (q.normalize(), UnitQuaternion::from_quaternion(q)) }, places(4);
    // Off the sphere too, the formulas must be nalgebra's.
    |p| {
        let q = UnitQuaternion::new_unchecked(Quaternion::new(p[0], p[1], p[2], p[3]));
        let r = UnitQuaternion::new_unchecked(Quaternion::new(p[3], p[0], p[1], p[1]));
        ([q * r, q / r, q.rotation_to(&r)], q.to_rotation_matrix(), q.to_homogeneous().m23)
    }, sizes(4);
    |p| {
        let q = UnitQuaternion::new_unchecked(Quaternion::new(p[0], p[1], p[2], p[3]));
        let (v, a) = (Vector3::new(p[1], p[3], p[0]), Point3::new(p[2], p[0], p[1]));
        ([q.conjugate(), q.inverse()], [q.transform_vector(&v), q.inverse_transform_vector(&v)], (q.inverse_transform_point(&a), q.quaternion().w))
    }, sizes(4);
}

/// Scaled axes: small ones on both sides of where a series takes over, nearly a half turn, and more than one.
fn turns() -> Inputs {
    scaled(3, &[1.0, 1e-3, 2e-4, 1e-5, 1e-9])
        + at([[0.0, 3.0, 0.0], [4.0, 0.0, 3.0], [0.0, 0.0, 2.0 * PI - 0.1]])
}

fn at_rest() -> Inputs {
    scaled(3, &[0.0, 1e-150, 1e-200])
}

/// The exponential map to second order, which nalgebra makes a constant near zero.
fn small_turn(p: &[Exact]) -> UnitQuaternion<Exact> {
    UnitQuaternion::new_unchecked(Quaternion::new(1.0 - squares(p) / 8.0, p[0] / 2.0, p[1] / 2.0, p[2] / 2.0))
}

table! { exponential_maps:
    |p| {
        let v = Vector3::from_column_slice(p);
        ([UnitQuaternion::new(v), UnitQuaternion::from_scaled_axis(v), Isometry3::rotation(v).rotation], Rotation3::new(v))
    }, turns().within(1e-7);
    |p| {
        let v = Vector3::from_column_slice(p);
        (UnitQuaternion::new(v), Rotation3::from_scaled_axis(v), Matrix4::new_rotation(v).m21)
    } => { let matrix = small_turn(p).to_rotation_matrix(); (small_turn(p), matrix, matrix[(1, 0)]) }, at_rest();
    |p| UnitQuaternion::new(Vector3::from_column_slice(p)).scaled_axis(), turns().within(1e-7).against(1.0);
    |p| UnitQuaternion::new(Vector3::from_column_slice(p)).scaled_axis() => p, at_rest().against(1.0);
}

table! { angles:
    |p| {
        let v = Vector3::from_column_slice(p);
        [UnitQuaternion::new(v).angle(), UnitQuaternion::identity().angle_to(&UnitQuaternion::new(v)), Rotation3::new(v).angle()]
    }, turns().within(1e-7);
    |p| {
        let v = Vector3::from_column_slice(p);
        [UnitQuaternion::new(v).angle().powi(2), Rotation3::new(v).angle().powi(2)]
    } => [squares(p); 2], scaled(3, &[0.0]);
    // The same rotation twice is at the tip of a cone, and rounding does not choose a side of it.
    |p| {
        let (v, w) = (Vector3::from_column_slice(p), Vector3::from_column_slice(p) * 3.0);
        UnitQuaternion::new(v).angle_to(&UnitQuaternion::from_axis_angle(&Unit::new_normalize(w), v.norm() + p[3]))
    } => p[3].abs(), scaled(3, &[1.0, 0.7, 0.1]).by(each_of(&[0.0, 0.5])).against(1.0);
    |p| Rotation3::from_matrix_unchecked(Matrix3::from_diagonal(&Vector3::from_column_slice(p))).angle(), at([[0.5, 0.25, 1.0]]);
    |p| {
        let (q, r) = (UnitQuaternion::from_euler_angles(p[0], p[1], p[2]), Rotation3::from_euler_angles(p[0], p[1], p[2]));
        [q.euler_angles(), r.euler_angles()]
    } => [p, p], (scaled(3, &[0.5, 0.0, 1e-150]) + at([[0.3, FRAC_PI_2 - 1e-3, 0.4]]).within(1e-6)).against(1.0)
        + at([[0.3, FRAC_PI_2, 0.4], [0.3, -FRAC_PI_2, 0.4], [0.3, FRAC_PI_2 - 1e-9, 0.4]]).may_refuse();
    |p| UnitQuaternion::from_euler_angles(p[0], p[1], p[2]).euler_angles().1 => p[1], at([[0.3, FRAC_PI_2 - 1e-6, 0.4]]).within(1e-3).against(1.0);
    |p| {
        let (turn, flat) = (UnitComplex::new(p[0]), Rotation2::new(p[0]));
        (
            [turn * UnitComplex::from_angle(p[0]), turn.inverse(), Isometry2::rotation(p[0]).rotation],
            [turn.to_rotation_matrix(), flat.transpose(), flat.inverse()],
            ([turn.angle(), flat.angle()], flat.to_homogeneous().m12, flat.matrix().m21),
        )
    }, each_of(&[0.0, 1e-150, 0.7, -3.0, 40.0]);
}

table! { rotations:
    |p| {
        let axis = Unit::new_unchecked(Vector3::from_column_slice(p));
        (UnitQuaternion::from_axis_angle(&axis, p[3]), Rotation3::from_axis_angle(&axis, p[3]))
    }, scaled(3, &[1.0, 0.0]).by(each_of(&[1e-150, 1e-9, 0.7, PI]));
    |p| {
        let r = Rotation3::from_euler_angles(p[0], p[1], p[2]);
        ((r * r.transpose().inverse()).to_homogeneous().m13, r * Vector3::from_column_slice(p), Matrix4::from_euler_angles(p[0], p[1], p[2]).m32)
    }, scaled(3, &[1.0, 0.0]) + at([[0.3, FRAC_PI_2, 0.4]]);
    |p| UnitQuaternion::from_euler_angles(p[0], p[1], p[0]).slerp(&UnitQuaternion::from_euler_angles(p[1], p[0], p[1]), p[2]),
        at([[0.3, 1.2], [0.3, -3.0], [0.3, 0.3 + 1e-3], [0.3, 0.3 + 1e-6], [0.3, 0.3 + 1e-12]]).by(each_of(&[0.0, 0.25])).within(1e-7);
    // Between a rotation and itself, where nalgebra returns the first, the way is still straight.
    |p| UnitQuaternion::from_euler_angles(p[0], 0.0, 0.0).slerp(&UnitQuaternion::from_euler_angles(p[1], 0.0, 0.0), p[2])
        => UnitQuaternion::from_euler_angles(p[0] + (p[1] - p[0]) * p[2], 0.0.into(), 0.0.into()), at([[0.0, 0.0, 0.25], [0.3, 0.3, 0.25]]).within(1e-7);
}

table! { motions:
    |p| {
        let (v, a) = (Vector3::from_column_slice(p), Point3::new(p[2], p[0], p[1]));
        let mut m = Matrix4::new_translation(&v) * Matrix4::new_nonuniform_scaling(&v);
        m.m41 = p[3];
        m.transform_point(&a)
    }, scaled(4, &[1.0, 0.0, 1e50, 1e-150]);
    |p| {
        let (v, a) = (Vector3::from_column_slice(p), Point3::new(p[2], p[0], p[1]));
        let turn = Vector3::new(p[3], p[3] * p[3], -p[3]);
        let (m, n) = (Isometry3::new(v, turn), Isometry3::translation(p[1], p[2], p[0]));
        let other = Isometry3::from_parts(Translation3::from(v), m.rotation.inverse());
        ([m * n, m.inv_mul(&other)], [m.transform_point(&a), m.inverse() * a], m.to_homogeneous().m24)
    }, places(3).by(each_of(&[0.7]));
    |p| {
        let (v, a) = (Vector2::from_column_slice(p), Point2::new(p[1], p[0]));
        let (m, n) = (Isometry2::new(v, p[2]), Isometry2::from_parts(Translation2::new(p[1], p[1]), UnitComplex::new(-p[2])));
        ([m * Isometry2::translation(p[1], p[0]), m.inv_mul(&n)], (m.inverse_transform_point(&a), m.inverse_transform_vector(&v)), m.to_homogeneous().m13)
    }, places(2).by(each_of(&[0.0, 0.7]));
}
