//! `glam`: vectors, quaternions, matrices and affine maps, in both precisions. Each is its own tangent.

mod compiled;
mod matrices;
mod quaternions;
mod vectors;

pub mod methods {
    pub use super::compiled::methods::*;
    pub use super::matrices::methods::*;
    pub use super::quaternions::methods::*;
    pub use super::vectors::methods::*;
}

use super::model::linear::{Matrix, Vector};
use super::model::rotation::Quaternion;
use super::model::{Real, lift_discrete};
use glam::EulerRot;

lift_discrete!(EulerRot);

/// Makes a type differentiable, and gives it the model that `$formula` makes of its fields' models. Without `@model`
/// it gets the operators of that model too.
macro_rules! shape {
    ($Type:ty { $($field:ident: $Field:ty),* } as $Model:ty = $formula:expr) => {
        shape!(@model $Type { $($field: $Field),* } as $Model = $formula);
        $crate::interop::model::modelled_operators!([] $Type);
    };
    (@model $Type:ty { $($field:ident: $Field:ty),* } as $Model:ty = $formula:expr $(, $layout:expr)?) => {
        $crate::interop::record::record!([] $Type { $($field: $Field),* } $(, $layout)?);

        impl $crate::interop::model::Lift for $Type {
            type Model = $Model;
            #[inline]
            fn lift(&self, place: $crate::shadow::Place<Self>) -> $Model {
                use $crate::shadow::project::{field, key};
                $(let $field = self.$field.lift(field::<0, { key(stringify!($field)) }, _, $Field>(place));)*
                $formula
            }
        }
    };
}
use shape;

/// The axes that `order` names, and whether they stay fixed in space.
fn axes(order: EulerRot) -> ([usize; 3], bool) {
    macro_rules! orders {
        ($($intrinsic:ident $extrinsic:ident $axes:expr),*) => {
            match order {
                $(EulerRot::$intrinsic => ($axes, false), EulerRot::$extrinsic => ($axes, true),)*
            }
        };
    }
    orders! {
        XYZ XYZEx [0, 1, 2], XZY XZYEx [0, 2, 1], YXZ YXZEx [1, 0, 2], YZX YZXEx [1, 2, 0],
        ZXY ZXYEx [2, 0, 1], ZYX ZYXEx [2, 1, 0], XYX XYXEx [0, 1, 0], XZX XZXEx [0, 2, 0],
        YXY YXYEx [1, 0, 1], YZY YZYEx [1, 2, 1], ZXZ ZXZEx [2, 0, 2], ZYZ ZYZEx [2, 1, 2]
    }
}

fn from_euler(order: EulerRot, angles: [Real; 3]) -> Quaternion {
    let (axes, is_extrinsic) = axes(order);
    let [a, b, c] = std::array::from_fn(|i| Quaternion::about(axes[i], angles[i]));
    if is_extrinsic { c * b * a } else { a * b * c }
}

/// The angles have no derivatives in gimbal lock, which glam tells by 16 times the `epsilon` of its precision.
fn to_euler(order: EulerRot, Matrix(columns): Matrix<3>, epsilon: f64) -> [Real; 3] {
    let (axes, is_extrinsic) = axes(order);
    let (i, j) = (axes[if is_extrinsic { 2 } else { 0 }], axes[1]);
    let (k, sign) = (3 - i - j, if j == (i + 1) % 3 { -1.0 } else { 1.0 });
    let at = |row: usize, column: usize| columns[column][row];
    let unlocked = if axes[0] == axes[2] { [at(j, i), at(k, i)] } else { [at(i, i), at(i, j)] };
    // The margin is for a matrix that glam has rounded and the model has not.
    if Vector(unlocked).size() <= 20.0 * epsilon {
        return [Real::singular(columns.map(|column| column.0).as_flattened()); 3];
    }
    let [a, b, c] = match axes[0] == axes[2] {
        true => {
            [at(j, i).atan2(at(k, i)), at(j, i).hypot(at(k, i)).atan2(at(i, i)), at(i, j).atan2(-at(i, k))]
        }
        false => {
            [at(j, k).atan2(at(k, k)), (-at(i, k)).atan2(at(i, i).hypot(at(i, j))), at(i, j).atan2(at(i, i))]
        }
    }
    .map(|angle| angle * sign);
    if is_extrinsic { [c, b, a] } else { [a, b, c] }
}

/// The matrix of a quaternion, by the formula that assumes a unit length.
fn rotation(quaternion: Quaternion) -> Matrix<3> {
    quaternion.matrix_of(Quaternion::rotate)
}
