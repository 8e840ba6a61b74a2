//! Quaternions. Like glam's own functions, the formulas do not normalise their arguments.

use super::{from_euler, rotation, shape, to_euler};
use crate::interop::model::linear::{Matrix, Vector};
use crate::interop::model::rotation::Quaternion;
use crate::interop::model::{Real, modelled, modelled_conversions, totals};
use glam::{DMat3, DMat4, DQuat, DVec3, DVec4, EulerRot, Mat3, Mat4, Quat, Vec3, Vec4};

/// The quaternion of a rotation matrix, found from its largest part as glam does, which fixes its sign.
pub(super) fn from_matrix(Matrix([x, y, z]): Matrix<3>) -> Quaternion {
    let (largest, parts) = match (z[2].value <= 0.0, y[1].value <= x[0].value, y[1].value <= -x[0].value) {
        (true, true, _) => (0, [1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]]),
        (true, false, _) => (1, [x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]]),
        (false, _, true) => (2, [x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]]),
        (false, _, false) => (3, [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]]),
    };
    Quaternion(Vector(parts) * (0.5 / parts[largest].sqrt()))
}

/// glam's `to_axis_angle` returns constants if the imaginary part is shorter than this.
const NO_ROTATION: f64 = 1e-8;

/// At no rotation the axis jumps while the angle is zero, so no slopes of the two could give that of their product.
fn to_axis_angle(quaternion: Quaternion, has_axis: bool) -> (Vector<3>, Real) {
    let imaginary = quaternion.imaginary();
    if has_axis {
        return (imaginary.normalize(), quaternion.angle());
    }
    assert!(
        imaginary.0.iter().all(|part| part.is_constant()),
        "`to_axis_angle` has no derivative at no rotation, where any axis would do. Use `to_scaled_axis`, whose length \
         is the angle"
    );
    (Vector::zero(), Real::zero())
}

/// glam's `2 acos |a · b|`, which is constant beyond 1. Within `rounding` of 1 its slope is noise or infinite,
/// while unit quaternions have an angle whose square is smooth.
fn angle_between(a: Quaternion, b: Quaternion, rounding: f64) -> Real {
    let cosine = a.0.dot(b.0).abs();
    let is_one = |real: Real| (real.value - 1.0).abs() <= 4.0 * rounding;
    if is_one(cosine) && is_one(a.0.dot(a.0)) && is_one(b.0.dot(b.0)) {
        return 2.0 * a.0.angle_between(b.beside(a).0, rounding);
    }
    if cosine.value > 1.0 { Real::zero() } else { 2.0 * cosine.acos() }
}

/// Formulas ask glam which branch it takes, since its rounding is not the model's.
trait Plain<Q> {
    fn plain(self) -> Q;
}

macro_rules! quaternions {
    ($($Rules:ident for $Q:ident [$F:ty], $V3:ty, $V4:ty, $M3:ty, $M4:ty, $cast:ident -> $Other:ty;)*) => {$(
        shape!($Q { x: $F, y: $F, z: $F, w: $F } as Quaternion = Quaternion(Vector([x, y, z, w])));
        totals!([] $Q: Add sum, Mul product);

        impl Plain<$Q> for Quaternion {
            fn plain(self) -> $Q {
                $Q::from_array(self.0.plain())
            }
        }

        modelled! {
            impl[] $Rules, for $Q {
                fn from_xyzw(x: $F, y: $F, z: $F, w: $F) -> Self = [x, y, z, w];
                fn from_array(parts: [$F; 4]) -> Self = parts;
                fn from_vec4(parts: $V4) -> Self = parts;
                fn from_slice(parts: &[$F]) -> Self = Vector::<4>::from_fn(|i| parts.get(i));
                fn from_axis_angle(axis: $V3, angle: $F) -> Self = Quaternion::from_axis_angle(axis, angle);
                fn from_scaled_axis(turn: $V3) -> Self = Quaternion::from_scaled_axis(turn);
                fn from_rotation_x(angle: $F) -> Self = Quaternion::about(0, angle);
                fn from_rotation_y(angle: $F) -> Self = Quaternion::about(1, angle);
                fn from_rotation_z(angle: $F) -> Self = Quaternion::about(2, angle);
                fn from_euler(order: EulerRot, a: $F, b: $F, c: $F) -> Self = from_euler(order, [a, b, c]);
                fn from_rotation_arc(from: $V3, to: $V3) -> Self = {
                    // Between opposite vectors glam picks an axis, and the least turn of either picks another.
                    match <$V3>::from_array(from.plain()).dot(<$V3>::from_array(to.plain())) < 2.0 * <$F>::EPSILON - 1.0 {
                        true => Vector([Real::singular([from.0, to.0].as_flattened()); 4]),
                        false => Quaternion::from_parts(from.cross(to), 1.0 + from.dot(to)).0.normalize(),
                    }
                };
                fn from_mat3(matrix: &$M3) -> Self = from_matrix(matrix);
                fn from_mat4(matrix: &$M4) -> Self = from_matrix(matrix.resize());

                fn to_array(this: &Self) -> [$F; 4] = this;
                fn xyz(this: Self) -> $V3 = this;
                fn $cast(this: Self) -> $Other = this;
                fn to_axis_angle(this: Self) -> ($V3, $F) =
                    to_axis_angle(this, Plain::<$Q>::plain(this).xyz().length() >= NO_ROTATION as $F);
                fn to_euler(this: Self, order: EulerRot) -> ($F, $F, $F) = to_euler(order, rotation(this), <$F>::EPSILON.into());
                fn to_scaled_axis(this: Self) -> $V3 = {
                    // A whole turn has no axis either, and an angle that is not zero.
                    match this.real().value <= 0.0 && Plain::<$Q>::plain(this).xyz().length() < NO_ROTATION as $F {
                        true => Vector([Real::singular(&this.0.0); 3]),
                        false => this.to_scaled_axis(),
                    }
                };

                fn conjugate(this: Self) -> Self = this.conjugate();
                fn inverse(this: Self) -> Self = this.conjugate();
                fn normalize(this: Self) -> Self = this.0.normalize();
                fn dot(this: Self, other: Self) -> $F = this.0.dot(other.0);
                fn length(this: Self) -> $F = this.0.length();
                fn length_squared(this: Self) -> $F = this.0.dot(this.0);
                fn length_recip(this: Self) -> $F = this.0.length().recip();
                fn angle_between(this: Self, other: Self) -> $F = angle_between(this, other, 4.0 * f64::from(<$F>::EPSILON));
                fn lerp(this: Self, end: Self, share: $F) -> Self = {
                    let [from, to]: [$Q; 2] = [this.plain(), end.plain()];
                    // Some backends go by the sign of a zero.
                    let side = if from.dot(to) == 0.0 { from.lerp(to, 1.0) } else { from }.dot(to);
                    this.0.lerp(if side < 0.0 { -end.0 } else { end.0 }, share).normalize()
                };
                fn slerp(this: Self, end: Self, share: $F) -> Self = {
                    let cosine = $Q::dot(this.plain(), end.plain());
                    let end = if cosine < 0.0 { -end } else { end };
                    match cosine.abs() > 1.0 - <$F>::EPSILON {
                        true => this.0.lerp(end.0, share).normalize(),
                        false => this.along_arc(end, share).0,
                    }
                };
                fn mul_vec3(this: Self, vector: $V3) -> $V3 = this * vector;
                fn mul_quat(this: Self, other: Self) -> Self = this * other;

                fn is_finite(this: Self) -> bool;
                fn is_nan(this: Self) -> bool;
                fn is_normalized(this: Self) -> bool;
            }
        }

        modelled_conversions! {
            [] |quaternion: $Q| -> $V4 = quaternion;
            [] |quaternion: $Q| -> [$F; 4] = quaternion;
        }
    )*};
}

quaternions! {
    QuatRules for Quat [f32], Vec3, Vec4, Mat3, Mat4, as_dquat -> DQuat;
    DQuatRules for DQuat [f64], DVec3, DVec4, DMat3, DMat4, as_quat -> Quat;
}

pub mod methods {
    pub use super::{DQuatRules as _, QuatRules as _};
}
