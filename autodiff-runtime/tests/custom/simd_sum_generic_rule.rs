//! A private, generic rule with a `where` clause serves a public method of a trait that knows nothing of derivatives.

use autodiff_runtime::prelude::*;

mod simd {
    pub trait Simd: Copy {
        type Scalar: Copy;
        fn splat(value: Self::Scalar) -> Self;
        fn sum(self) -> Self::Scalar;
    }
}

mod rules {
    use crate::simd_sum_generic_rule::simd::Simd;
    use autodiff_runtime::prelude::*;

    #[inline]
    #[derivative(of = Simd::sum)]
    fn sum_vjp<V>(lanes: V) -> (V::Scalar, impl Fn(V::Scalar) -> V)
    where
        V: Simd + Differentiable<Tangent = V>,
        V::Scalar: Differentiable<Tangent = V::Scalar>,
    {
        (lanes.sum(), |v| V::splat(v))
    }
}

use simd::Simd;

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct F32x4([f32; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct F64x2([f64; 2]);

impl Simd for F32x4 {
    type Scalar = f32;
    fn splat(value: f32) -> Self {
        Self([value; 4])
    }
    fn sum(self) -> f32 {
        self.0.iter().sum()
    }
}

impl Simd for F64x2 {
    type Scalar = f64;
    fn splat(value: f64) -> Self {
        Self([value; 2])
    }
    fn sum(self) -> f64 {
        self.0[0] + self.0[1]
    }
}

#[differentiable]
fn squared_total(lanes: F32x4) -> f32 {
    lanes.sum() * lanes.sum()
}

#[test]
fn has_its_derivatives() {
    let lanes = F32x4([1.0, 2.0, 3.0, 4.0]);
    assert_eq!(value_and_gradient!(squared_total, lanes), (100.0, F32x4::splat(20.0)));
    assert_eq!(jvp!(squared_total, lanes => F32x4([1.0, 0.0, 0.0, 0.5])), (100.0, 30.0));
    assert_eq!(gradient!(|v: F64x2| 3.0 * v.sum(), F64x2([5.0, 6.0])), F64x2::splat(3.0));
}
