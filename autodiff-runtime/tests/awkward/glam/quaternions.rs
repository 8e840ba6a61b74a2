//! Quaternions.

use super::oracle::{Matrix, Vector, squared_angle};
use super::*;
use std::f64::consts::PI;

/// Unit quaternions: near no turn, near a half turn, and near a whole one.
fn turns() -> Inputs {
    at([1e-7, 1e-4, 0.7, PI - 1e-3, PI, 4.0, 2.0 * PI - 1e-3].map(turn))
}

fn no_turn() -> Inputs {
    at([0.0, 1e-150, 1e-9].map(turn))
}

/// Two unit quaternions that are these angles apart, and the same with the second negated.
fn apart(gaps: &[f64]) -> Inputs {
    let pair = |gap: f64, sign: f64| [turn(0.7), turn(0.7 + gap).iter().map(|x| sign * x).collect()].concat();
    at(gaps.iter().flat_map(|&gap| [pair(gap, 1.0), pair(gap, -1.0)]))
}

/// Orthogonal quaternions, whose dot products are zeros of either sign.
fn orthogonal() -> Inputs {
    at([[1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0, -0.0, -1.0, -0.0, -0.0]])
}

/// Matrices of rotations, at the ties between the four ways to a quaternion.
fn rotations() -> Inputs {
    let axes = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE.normalize()];
    at(axes.into_iter().flat_map(|axis| {
        [0.0, PI / 2.0, 2.0 * PI / 3.0, PI].map(|angle| DMat3::from_axis_angle(axis, angle).to_cols_array())
    }))
}

fn singular<const N: usize>(operands: &[Exact]) -> [Exact; N] {
    [operands.iter().sum::<Exact>().singular(); N]
}

macro_rules! tables {
    ($module:ident: $Q:ty, $F:ty, $V3:ty, $V4:ty, $M3:ty, $M4:ty, $cast:ident) => {
        mod $module {
            use super::*;
            type F = $F;
            type Q = $Q;
            type V = $V3;
            type M = $M3;
            mod mirror {
                pub type F = super::Exact;
                pub type Q = super::Vector<4>;
                pub type V = super::Vector<3>;
                pub type M = super::Matrix<3>;
            }

            typed_table! { algebra:
                |q: Q| ([Q::from_xyzw(q.x, q.y, q.z, q.w), Q::from_vec4(<$V4>::from(q)), Q::from_slice(&<[F; 4]>::from(q)), q.conjugate(), q.inverse()], q.xyz(), q.$cast())
                    => ([q, q, q, q.conjugate(), q.conjugate()], q.xyz(), q), lists(4).single();
                |q: Q, r: Q| [q + r, q - r, -q, [q, r].iter().sum()] => [q + r, q - r, -q, q + r], lists(8);
                |q: Q, s: F| [q * s, q / s], operands(&[4, 1]).entrywise();
                |q: Q, r: Q| [q * r, q.mul_quat(r), [q, r].into_iter().product()] => [q.then(r); 3], finite(operands(&[4, 4]));
                |q: Q, v: V| [q * v, q.mul_vec3(v)] => [q.rotate(v); 2], finite(operands(&[4, 3]));
                |q: Q, r: Q| (q.dot(r), q.length_squared()), operands(&[4, 4]).entrywise();
                |q: Q| q.length(), lists(4);
                |q: Q| q.length_recip() => q.length().recip(), lists(4);
                |q: Q| q.normalize(), lists(4);
                |q: Q| if q.is_nan() || !q.is_finite() || q.is_normalized() { q.x } else { q.y } => if q.length() > 2.0 { q[1] } else { q[0] }, holding(4, &[3.0, NAN]) + no_turn();
            }

            typed_table! { axes_and_angles:
                |axis: V, angle: F| Q::from_axis_angle(axis, angle) => axis.turn(angle), scaled(3, &[0.0, 1.0, 1e150]).by(angles());
                |angle: F| [Q::from_rotation_x(angle), Q::from_rotation_y(angle), Q::from_rotation_z(angle)] => [0, 1, 2].map(|i| V::axis(i).turn(angle)), angles();
                |v: V| Q::from_scaled_axis(v) => v.exp(), scaled(3, &[0.0, 1e-200, 1e-150, 1e-9, 4e-5, 1e-4, 1.0, 4.0]) + holding(3, &[NAN]);
                |q: Q| q.to_scaled_axis() => q.ln(), turns() + no_turn() + scaled(4, &[1.0, 1e150]);
                |q: Q| q.to_scaled_axis() => singular::<3>(&q.0), at([[0.0, 0.0, 0.0, -1.0], [1e-16, 0.0, 0.0, -1.0]]);
                |q: Q| q.to_axis_angle().0 => q.xyz().normalize(), turns() + scaled(4, &[1.0, 1e150]);
                |q: Q| q.to_axis_angle().1 => q.angle(), turns() + scaled(4, &[1.0, 1e150]);
                |v: V| { let (axis, angle) = Q::from_scaled_axis(v).to_axis_angle(); axis * angle } => v, scaled(3, &[0.0, 1e-9]).may_refuse() + scaled(3, &[1.0]).against(1.0);
                |v: V| Q::from_scaled_axis(v).to_scaled_axis().length().powi(2) => v.length_squared(), scaled(3, &[0.0, 1.0]);
                |a: V, b: V| Q::from_rotation_arc(a.normalize(), b.normalize()) => a.normalize().cross(b.normalize()).resize::<4>(1.0 + a.cosine(b)).normalize(),
                    scaled(6, &[1.0, 1e150, 1e-150]) + parallel(3).only(|p| p[0] * p[3] > 0.0);
                |a: V, b: V| Q::from_rotation_arc(a, b) => singular::<4>(&[a.0, b.0].concat()), at([[0.6, 0.8, 0.0, -0.6, -0.8, 0.0], [0.0, 0.0, 1.0, 1e-17, 0.0, -1.0]]);
                |m: M| [Q::from_mat3(&m), Q::from_mat4(&<$M4>::from_mat3(m))] => [m.quaternion(); 2], rotations() + scaled(9, &[0.0, 1.0, 1e150]);
                |a: F, b: F, c: F| [Q::from_euler(EulerRot::ZYX, a, b, c), Q::from_euler(EulerRot::XZXEx, a, b, c)]
                    => [Q::from_euler([2, 1, 0], [a, b, c]), Q::from_euler([0, 2, 0], [c, b, a])], each_of(&[0.0, 0.3]).by(angles()).by(each_of(&[0.0, -1.1]));
                |q: Q| q.to_euler(EulerRot::ZYX) => q.matrix().zyx(), turns() + no_turn();
                |a: F, b: F, c: F| Q::from_euler(EulerRot::YXY, a, b, c).to_euler(EulerRot::YXY) => [a, b, c], at([[0.3, 0.7, -1.1]]).against(1.0);
                |q: Q| q.to_euler(EulerRot::YXY) => singular::<3>(&q.0), at([[0.0, 0.6, 0.0, 0.8], [1e-17, 0.6, 0.0, 0.8]]);
                |q: Q| q.to_euler(EulerRot::ZYX) => singular::<3>(&q.0), at([DQuat::from_euler(EulerRot::ZYX, 0.3, PI / 2.0, 0.5).to_array()]);
            }

            typed_table! { between_two:
                |q: Q, r: Q| q.angle_between(r) => 2.0 * q.dot(r).abs().clamp(0.0.into(), 1.0.into()).acos(), apart(&[0.1, 2.0]) + scaled(8, &[0.25, 1e-150]);
                |q: Q, r: Q| q.angle_between(r) => returned(0), apart(&[0.0, 1e-16]) + at([[2.0; 8]]);
                |q: Q, r: Q| q.normalize().angle_between(r.normalize()).powi(2) => 4.0 * squared_angle(q.cosine(r).abs()), apart(&[0.0, 0.5]).against(1.0).within(1e-6);
                |q: Q, r: Q, s: F| q.lerp(r, s) => q.lerp(r.beside(q), s).normalize(), (apart(&[0.0, 1e-9, 2.0]) + scaled(8, &[1e150, 1e-150])).by(each_of(&[0.0, 0.25]));
                |q: Q, r: Q, s: F| q.lerp(r, s) => q.lerp(r * (r[1] * returned(1)).signum(), s).normalize(), orthogonal().by(each_of(&[0.25]));
                |q: Q, r: Q, s: F| q.slerp(r, s), (apart(&[3e-3, 0.05, 0.1, 2.0]) + orthogonal()).by(each_of(&[0.0, 0.25, 1.0, 3.0])).against(1.0).within(1e-9);
                // Off the unit sphere, the two formulas that glam chooses between have different slopes.
                |q: Q, r: Q, s: F| q.normalize().slerp(r.normalize(), s) => q.normalize().slerp(r.normalize(), s), apart(&[0.0, 1e-16, 1e-7, 1e-6, 1e-4]).by(each_of(&[0.0, 0.25])).against(1.0).within(1e-7);
            }
        }
    };
}

tables!(double: DQuat, f64, DVec3, DVec4, DMat3, DMat4, as_quat);
tables!(single: Quat, f32, Vec3, Vec4, Mat3, Mat4, as_dquat);

#[test]
#[should_panic(expected = "`to_scaled_axis`")]
fn the_axis_of_no_rotation_is_refused_with_the_way_out() {
    gradient!(
        |q: DQuat| {
            let (axis, angle) = q.to_axis_angle();
            axis.z * angle
        },
        DQuat::IDENTITY
    );
}
