//! The formulas that several laws or functions share.

use crate::interop::probability::incomplete;
use crate::interop::probability::term::{Derivatives, Product, Term};
use crate::real::{curvatures, special};
use statrs::consts::LN_SQRT_2PI;
use statrs::function::erf;
use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

/// From a density of `(x - location) / scale` to that of `x`.
#[inline]
pub fn stretched<D: Derivatives>(ln_density: Term<D>, scale: Term<D>) -> Product<D> {
    Product::exp(ln_density - scale.ln())
}

#[inline]
pub fn ln_normal<D: Derivatives>(z: Term<D>) -> Term<D> {
    -0.5 * z * z - LN_SQRT_2PI
}

#[inline]
pub fn normal_cdf<D: Derivatives>(z: Term<D>) -> Term<D> {
    let x = z * -FRAC_1_SQRT_2;
    0.5 * Term::primitive(erf::erfc(x.value), [x], special::erfc, &curvatures::erfc)
}

#[inline]
pub fn normal_quantile<D: Derivatives>(p: Term<D>) -> Term<D> {
    let x = 2.0 * p;
    -SQRT_2 * Term::primitive(erf::erfc_inv(x.value), [x], erfc_inv::slope, &erfc_inv::CURVATURE)
}

pub mod erfc_inv {
    use crate::real::{Curvature, Point};

    #[inline]
    pub fn slope(_: [f64; 1], z: f64) -> [f64; 1] {
        [-(z * z).exp() / std::f64::consts::FRAC_2_SQRT_PI]
    }

    /// It is that of `erf_inv` too.
    pub static CURVATURE: Curvature =
        Curvature::Factors(|&Point { z, p, .. }| [[2.0 * z * p, p], [0.0; 2], [0.0; 2]]);
}

#[inline]
pub fn ln_beta<D: Derivatives>(a: Term<D>, b: Term<D>) -> Term<D> {
    a.ln_gamma() + b.ln_gamma() - (a + b).ln_gamma()
}

#[inline]
pub fn gamma_density<D: Derivatives>(x: Term<D>, shape: Term<D>, rate: Term<D>) -> Product<D> {
    Product::exp(shape * rate.ln() - rate * x - shape.ln_gamma()).times_power(x, shape - 1.0)
}

/// `ln(1 + z²)`, without overflow.
#[inline]
pub fn ln_1p_square<D: Derivatives>(z: Term<D>) -> Term<D> {
    if z.value.abs() < 1e20 { (z * z).ln_1p() } else { 2.0 * z.abs().ln() }
}

/// The freedom from which statrs gives Student's t the normal density.
const AS_NORMAL: f64 = 1e8;

#[inline]
pub fn ln_student<D: Derivatives>(z: Term<D>, freedom: Term<D>) -> Term<D> {
    if freedom.value >= AS_NORMAL {
        return ln_normal(z);
    }
    let (half, t) = (0.5 * freedom, 2.0 / freedom);
    // `ln Γ(h + ½) - ln Γ(h) - ½ ln h`, whose terms cancel as `h` grows.
    let norm = match half.value < 100.0 {
        true => (half + 0.5).ln_gamma() - half.ln_gamma() - 0.5 * half.ln(),
        false => t * (t * t * (1.0 / 192.0 - t * t / 640.0) - 0.125),
    };
    norm - LN_SQRT_2PI - (half + 0.5) * ln_1p_square(z / freedom.sqrt())
}

/// An incomplete beta function of `z²`, whose weight is written as `z` times the density so that it is smooth at 0.
pub fn student_cdf<D: Derivatives>(z: Term<D>, freedom: Term<D>) -> Term<D> {
    if freedom.value >= AS_NORMAL {
        return normal_cdf(z);
    }
    let (weight, square, half) = (z * ln_student(z, freedom).exp(), z * z / freedom, Term::constant(0.5));
    if square.value < 3.0 / (freedom.value + 2.0) {
        return 0.5 + weight * incomplete::beta_ratio(half, half * freedom, square / (1.0 + square));
    }
    f64::from(z.value > 0.0)
        - weight / freedom * incomplete::beta_ratio(half * freedom, half, 1.0 / (1.0 + square))
}
