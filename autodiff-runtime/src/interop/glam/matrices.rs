//! Matrices and affine maps.

use super::quaternions::from_matrix;
use super::{from_euler, rotation, shape, to_euler};
use crate::interop::model::linear::{Matrix, Vector, model_operators};
use crate::interop::model::rotation::Quaternion;
use crate::interop::model::{Real, Reals, modelled, modelled_conversions, totals};
use glam::{Affine2, Affine3, Affine3A, DAffine2, DAffine3, DMat2, DMat3, DMat4, Mat2, Mat3, Mat3A, Mat4};
use glam::{DQuat, DVec2, DVec3, DVec4, EulerRot, Quat, Vec2, Vec3, Vec3A, Vec4};

/// The model of `x -> linear * x + translation`.
#[derive(Clone, Copy)]
pub struct Affine<const N: usize> {
    linear: Matrix<N>,
    translation: Vector<N>,
}

impl<const N: usize> Affine<N> {
    fn new(linear: Matrix<N>, translation: Vector<N>) -> Self {
        Self { linear, translation }
    }

    fn linear(linear: Matrix<N>) -> Self {
        Self::new(linear, Vector::zero())
    }

    fn translation(translation: Vector<N>) -> Self {
        Self::new(Matrix::diagonal(Vector([Real::one(); N])), translation)
    }

    /// All but the last row of a homogeneous matrix.
    fn within<const M: usize>(matrix: Matrix<M>) -> Self {
        Self::new(matrix.resize(), matrix.0[N].truncate())
    }

    fn homogeneous<const M: usize>(self) -> Matrix<M> {
        self.linear.then_translate(self.translation)
    }

    fn apply(self, point: Vector<N>) -> Vector<N> {
        self.linear * point + self.translation
    }

    fn inverse(self) -> Self {
        let linear = self.linear.inverse();
        Self::new(linear, -(linear * self.translation))
    }
}

impl Affine<3> {
    /// The scale, the rotation and the translation. A reflection goes to the first axis.
    fn decomposed(self) -> (Vector<3>, (Quaternion, Vector<3>)) {
        let lengths = Vector(self.linear.0.map(Vector::length));
        let scale = lengths.with(0, lengths[0] * self.linear.determinant().value.signum());
        (scale, (from_matrix(self.linear * Matrix::diagonal(scale.map(Real::recip))), self.translation))
    }
}

impl<const N: usize> Reals for Affine<N> {
    const COUNT: usize = N * N + N;
    #[inline]
    fn nth(&self, index: usize) -> Real {
        (self.linear, self.translation).nth(index)
    }
}

model_operators! {
    [const N: usize] Mul mul |a: Affine<N>, b: Affine<N>| -> Affine<N> = Affine::new(a.linear * b.linear, a.apply(b.translation));
    [] Mul mul |a: Affine<3>, b: Matrix<4>| -> Matrix<4> = a.homogeneous() * b;
    [] Mul mul |a: Matrix<4>, b: Affine<3>| -> Matrix<4> = a * b.homogeneous::<4>();
}

fn about(axis: usize, angle: Real) -> Matrix<3> {
    Matrix::from_axis_angle(Vector::axis(axis), angle)
}

fn planar(angle: Real) -> Matrix<2> {
    Matrix::from_complex(Vector::from_angle(angle))
}

fn from_columns<const N: usize>(entry: impl Fn(usize) -> Real) -> Matrix<N> {
    Matrix::from_fn(|row, column| entry(column * N + row))
}

/// What matrices of every size have, and then the rules of this one.
macro_rules! matrix {
    (
        $Rules:ident for $M:ident { $($column:ident),* }: [$Column:ty; $N:literal] of $F:ty,
        $mul_vec:ident($V:ty), $mul_mat:ident, $this:ident { $($own:tt)* }
    ) => {
        shape!($M { $($column: $Column),* } as Matrix<$N> = Matrix([$($column),*]));
        totals!([] $M: Add sum, Mul product);

        modelled! {
            impl[] $Rules, for $M {
                fn from_cols($($column: $Column),*) -> Self = [$($column),*];
                fn from_cols_array(entries: &[$F; $N * $N]) -> Self = entries;
                fn from_cols_array_2d(columns: &[[$F; $N]; $N]) -> Self = columns;
                fn from_cols_slice(entries: &[$F]) -> Self = from_columns::<$N>(|i| entries.get(i));
                fn from_diagonal(diagonal: $V) -> Self = Matrix::diagonal(diagonal);
                fn to_cols_array($this: &Self) -> [$F; $N * $N] = $this;
                fn to_cols_array_2d($this: &Self) -> [[$F; $N]; $N] = $this;
                fn col($this: &Self, index: usize) -> $Column = $this.0[index];
                fn row($this: &Self, index: usize) -> $Column = $this.transpose().0[index];
                fn diagonal($this: &Self) -> $Column = Vector::<$N>::from_fn(|i| $this.0[i][i]);
                fn transpose($this: &Self) -> Self = $this.transpose();
                fn determinant($this: &Self) -> $F = $this.determinant();
                fn inverse($this: &Self) -> Self = $this.inverse();
                fn try_inverse($this: &Self) -> Option<Self> = $this.inverse();
                fn $mul_vec($this: &Self, vector: $V) -> $V = $this * vector;
                fn $mul_mat($this: &Self, other: &Self) -> Self = $this * other;
                fn mul_scalar($this: &Self, factor: $F) -> Self = $this * factor;
                fn div_scalar($this: &Self, divisor: $F) -> Self = $this / divisor;
                fn abs($this: &Self) -> Self = $this.0.map(|column| column.map(Real::abs));
                fn is_finite($this: &Self) -> bool;
                fn is_nan($this: &Self) -> bool;
                $($own)*
            }
        }
    };
}

/// The constructors of a rotation of space, each of whose matrices `$wrap` turns into the type's model.
macro_rules! rotations {
    ($($Rules:ident for $Type:ty, $F:ty, $V3:ty, $Q:ty, by $wrap:expr;)*) => {$(
        modelled! {
            impl[] $Rules, for $Type {
                fn from_quat(quaternion: $Q) -> Self = $wrap(rotation(quaternion));
                fn from_axis_angle(axis: $V3, angle: $F) -> Self = $wrap(Matrix::from_axis_angle(axis, angle));
                fn from_rotation_x(angle: $F) -> Self = $wrap(about(0, angle));
                fn from_rotation_y(angle: $F) -> Self = $wrap(about(1, angle));
                fn from_rotation_z(angle: $F) -> Self = $wrap(about(2, angle));
            }
        }
    )*};
}

macro_rules! three_by_three {
    ($Rules:ident for $M:ident, $F:ty, $Column:ty, $V2:ty, $V3:ty, $M4:ty) => {
        matrix!($Rules for $M { x_axis, y_axis, z_axis }: [$Column; 3] of $F, mul_vec3($V3), mul_mat3, this {
            fn from_mat4(matrix: $M4) -> Self = matrix.resize::<3>();
            fn from_euler(order: EulerRot, a: $F, b: $F, c: $F) -> Self = rotation(from_euler(order, [a, b, c]));
            fn to_euler(this: &Self, order: EulerRot) -> ($F, $F, $F) = to_euler(order, this, <$F>::EPSILON.into());
            fn from_angle(angle: $F) -> Self = planar(angle).resize::<3>();
            fn from_scale(scale: $V2) -> Self = Matrix::diagonal(scale).resize::<3>();
            fn from_translation(translation: $V2) -> Self = Affine::translation(translation).homogeneous::<3>();
            fn from_scale_angle_translation(scale: $V2, angle: $F, translation: $V2) -> Self =
                (planar(angle) * Matrix::diagonal(scale)).then_translate::<3>(translation);
            fn transform_point2(this: &Self, point: $V2) -> $V2 = Affine::within(this).apply(point);
            fn transform_vector2(this: &Self, vector: $V2) -> $V2 = this.resize::<2>() * vector;
        });
    };
}

macro_rules! affine_of_space {
    ($Rules:ident for $A:ident, $F:ty, $Linear:ty, $Column:ty, $V3:ty, $Q:ty, $M3:ty, $M4:ty) => {
        shape!($A { matrix3: $Linear, translation: $Column } as Affine<3> = Affine::new(matrix3, translation));
        modelled_conversions!([] |map: $A| -> $M4 = map.homogeneous::<4>(););
        modelled! {
            impl[] $Rules, for $A {
                fn from_scale(scale: $V3) -> Self = Affine::linear(Matrix::diagonal(scale));
                fn from_translation(translation: $V3) -> Self = Affine::translation(translation);
                fn from_mat3(linear: $M3) -> Self = Affine::linear(linear);
                fn from_mat4(matrix: $M4) -> Self = Affine::<3>::within(matrix);
                fn from_mat3_translation(linear: $M3, translation: $V3) -> Self = (linear, translation);
                fn from_rotation_translation(turn: $Q, translation: $V3) -> Self = (rotation(turn), translation);
                fn from_scale_rotation_translation(scale: $V3, turn: $Q, translation: $V3) -> Self =
                    (rotation(turn) * Matrix::diagonal(scale), translation);
                fn to_scale_rotation_translation(this: &Self) -> ($V3, $Q, $V3) = this.decomposed();
                fn transform_point3(this: &Self, point: $V3) -> $V3 = this.apply(point);
                fn transform_vector3(this: &Self, vector: $V3) -> $V3 = this.linear * vector;
                fn inverse(this: &Self) -> Self = this.inverse();
            }
        }
    };
}

macro_rules! precision {
    ($module:ident: $F:ty, $V2:ty, $V3:ty, $V4:ty, $Q:ty, $M2:ident, $M3:ident, $M4:ident, $A2:ident, $A3:ident) => {
        mod $module {
            use super::*;

            matrix!(Mat2Rules for $M2 { x_axis, y_axis }: [$V2; 2] of $F, mul_vec2($V2), mul_mat2, this {
                fn from_angle(angle: $F) -> Self = planar(angle);
                fn from_scale_angle(scale: $V2, angle: $F) -> Self = planar(angle) * Matrix::diagonal(scale);
            });

            three_by_three!(Mat3Rules for $M3, $F, $V3, $V2, $V3, $M4);

            matrix!(Mat4Rules for $M4 { x_axis, y_axis, z_axis, w_axis }: [$V4; 4] of $F, mul_vec4($V4), mul_mat4, this {
                fn from_mat3(linear: $M3) -> Self = linear.resize::<4>();
                fn from_mat3_translation(linear: $M3, translation: $V3) -> Self = linear.then_translate::<4>(translation);
                fn from_euler(order: EulerRot, a: $F, b: $F, c: $F) -> Self =
                    rotation(from_euler(order, [a, b, c])).resize::<4>();
                fn from_scale(scale: $V3) -> Self = Matrix::diagonal(scale).resize::<4>();
                fn from_translation(translation: $V3) -> Self = Affine::translation(translation).homogeneous::<4>();
                fn from_rotation_translation(turn: $Q, translation: $V3) -> Self =
                    rotation(turn).then_translate::<4>(translation);
                fn from_scale_rotation_translation(scale: $V3, turn: $Q, translation: $V3) -> Self =
                    (rotation(turn) * Matrix::diagonal(scale)).then_translate::<4>(translation);
                fn to_scale_rotation_translation(this: &Self) -> ($V3, $Q, $V3) = Affine::within(this).decomposed();
                fn transform_point3(this: &Self, point: $V3) -> $V3 = Affine::within(this).apply(point);
                fn transform_vector3(this: &Self, vector: $V3) -> $V3 = this.resize::<3>() * vector;
                fn project_point3(this: &Self, point: $V3) -> $V3 = {
                    let image = this * point.resize::<4>(Real::one());
                    image / image[3]
                };
            });

            shape!($A2 { matrix2: $M2, translation: $V2 } as Affine<2> = Affine::new(matrix2, translation));
            modelled! {
                impl[] Affine2Rules, for $A2 {
                    fn from_angle(angle: $F) -> Self = Affine::linear(planar(angle));
                    fn from_scale(scale: $V2) -> Self = Affine::linear(Matrix::diagonal(scale));
                    fn from_translation(translation: $V2) -> Self = Affine::translation(translation);
                    fn from_mat2_translation(linear: $M2, translation: $V2) -> Self = (linear, translation);
                    fn from_angle_translation(angle: $F, translation: $V2) -> Self = (planar(angle), translation);
                    fn from_scale_angle_translation(scale: $V2, angle: $F, translation: $V2) -> Self =
                        (planar(angle) * Matrix::diagonal(scale), translation);
                    fn transform_point2(this: &Self, point: $V2) -> $V2 = this.apply(point);
                    fn transform_vector2(this: &Self, vector: $V2) -> $V2 = this.linear * vector;
                    fn inverse(this: &Self) -> Self = this.inverse();
                }
            }

            affine_of_space!(Affine3Rules for $A3, $F, $M3, $V3, $V3, $Q, $M3, $M4);

            rotations! {
                Mat3Rotations for $M3, $F, $V3, $Q, by Matrix::resize::<3>;
                Mat4Rotations for $M4, $F, $V3, $Q, by Matrix::resize::<4>;
                Affine3Rotations for $A3, $F, $V3, $Q, by Affine::linear;
            }

            pub mod methods {
                pub use super::{Affine2Rules as _, Affine3Rotations as _, Affine3Rules as _, Mat2Rules as _};
                pub use super::{Mat3Rotations as _, Mat3Rules as _, Mat4Rotations as _, Mat4Rules as _};
            }
        }
    };
}

precision!(single: f32, Vec2, Vec3, Vec4, Quat, Mat2, Mat3, Mat4, Affine2, Affine3);
precision!(double: f64, DVec2, DVec3, DVec4, DQuat, DMat2, DMat3, DMat4, DAffine2, DAffine3);

three_by_three!(Mat3ARules for Mat3A, f32, Vec3A, Vec2, Vec3, Mat4);
affine_of_space!(Affine3ARules for Affine3A, f32, Mat3A, Vec3A, Vec3, Quat, Mat3, Mat4);
rotations! {
    Mat3ARotations for Mat3A, f32, Vec3, Quat, by Matrix::resize::<3>;
    Affine3ARotations for Affine3A, f32, Vec3, Quat, by Affine::linear;
}

pub mod methods {
    pub use super::double::methods::*;
    pub use super::single::methods::*;
    pub use super::{Affine3ARotations as _, Affine3ARules as _, Mat3ARotations as _, Mat3ARules as _};
}
