//! `glam`. Its `f32` types of four lanes have SIMD backends, whose choices and roundings differ from the others'.

mod matrices;
mod oracle;
mod quaternions;
mod vectors;

use crate::harness::*;
use glam::*;

/// Each line gives a type's floats as an array, and makes it of one.
macro_rules! shapes {
    ($($Type:ty: [$F:ty; $N:literal], |$this:ident| $floats:expr, |$array:ident| $made:expr;)*) => {$(
        #[differentiable]
        impl Flat for $Type {
            fn flat(self) -> Vec<f64> {
                let $this = self;
                $floats.flat()
            }
        }

        #[differentiable]
        impl Operand for $Type {
            fn read(p: &[f64], next: &mut usize) -> Self {
                let $array = <[$F; $N]>::read(p, next);
                $made
            }
        }
    )*};
    (vectors $($Type:ty: [$F:ty; $N:literal]),*) => {
        shapes!($($Type: [$F; $N], |vector| vector.to_array(), |array| Self::from_array(array);)*);
    };
    (matrices $($Type:ty: [$F:ty; $N:literal]),*) => {
        shapes!($($Type: [$F; $N], |matrix| matrix.to_cols_array(), |array| Self::from_cols_array(&array);)*);
    };
}

shapes!(vectors Vec2: [f32; 2], Vec3: [f32; 3], Vec3A: [f32; 3], Vec4: [f32; 4], Quat: [f32; 4]);
shapes!(vectors DVec2: [f64; 2], DVec3: [f64; 3], DVec4: [f64; 4], DQuat: [f64; 4]);
shapes!(matrices Mat2: [f32; 4], Mat3: [f32; 9], Mat3A: [f32; 9], Mat4: [f32; 16]);
shapes!(matrices DMat2: [f64; 4], DMat3: [f64; 9], DMat4: [f64; 16]);
shapes! {
    DAffine2: [f64; 6], |map| (map.matrix2, map.translation),
        |array| Self::from_mat2_translation(DMat2::from_cols_slice(&array), DVec2::from_slice(&array[4..]));
    DAffine3: [f64; 12], |map| (map.matrix3, map.translation),
        |array| Self::from_mat3_translation(DMat3::from_cols_slice(&array), DVec3::from_slice(&array[9..]));
    Affine3A: [f32; 12], |map| (map.matrix3, map.translation),
        |array| Self::from_mat3_translation(Mat3::from_cols_slice(&array), Vec3::from_slice(&array[9..]));
}

fn finite(inputs: Inputs) -> Inputs {
    inputs.only(|p| p.iter().all(|x| x.is_finite()))
}

fn angles() -> Inputs {
    use std::f64::consts::PI;
    each_of(&[0.0, 1e-150, 1e-5, 0.7, PI / 2.0, -PI, 2.0 * PI, 1e150, NAN])
}

/// The parts of a unit quaternion that turns by `angle` about an axis that has no zeros.
fn turn(angle: f64) -> Vec<f64> {
    DQuat::from_axis_angle(DVec3::new(2.0, -3.0, 6.0) / 7.0, angle).to_array().to_vec()
}

#[test]
fn every_rule_has_a_row() {
    expect_rows(&["interop/glam/vectors.rs"], &[include_str!("vectors.rs"), include_str!("mod.rs")]);
    expect_rows(&["interop/glam/quaternions.rs"], &[include_str!("quaternions.rs"), include_str!("mod.rs")]);
    expect_rows(&["interop/glam/matrices.rs"], &[include_str!("matrices.rs"), include_str!("mod.rs")]);
}
