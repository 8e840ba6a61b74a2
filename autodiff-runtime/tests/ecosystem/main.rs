//! The rules for other crates' types, each compared with finite differences in both modes.

#![allow(dead_code, unused_macros, reason = "every case is behind a feature")]
#![allow(clippy::op_ref, reason = "each form of an operator has a rule of its own")]

/// Its entries are exact in `f32`, and no two have the same size.
const POINT: [f64; 12] = [0.75, -1.25, 2.5, 0.375, -0.5, 1.75, 1.125, -2.125, 0.625, 1.5, -0.875, 0.25];

/// Each case is a function of the slice [`POINT`]. Every float of its result is checked, so no error can cancel.
///
/// Its second derivatives are compared with differences of its gradient, unless it is marked `[first_order]`.
macro_rules! cases {
    ($($([$first_order:ident])? $name:ident($p:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[differentiable]
            fn case($p: &[f64]) -> impl Differentiable + use<> $body

            autodiff_runtime::check::derivatives!(case, &$crate::POINT[..]).unwrap();
            if [$(stringify!($first_order),)? ""].len() == 1 {
                #[differentiable]
                fn total(p: &[f64]) -> f64 {
                    $crate::second::weigh(case(p))
                }
                $crate::second::check(|p| gradient!(total, p), |p| jacobian!(|p: &[f64]| vec![total(p)], p), |p| hessian!(total, p));
            }
        }
    )*};
}

#[cfg(feature = "num-complex")]
mod complex;
#[cfg(all(feature = "nalgebra", feature = "ndarray"))]
mod composed;
#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "nalgebra")]
mod nalgebra_geometry;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "rand")]
mod rand;
#[cfg(feature = "rayon")]
mod rayon;
mod second;
#[cfg(all(feature = "arrayvec", feature = "smallvec"))]
mod small_vectors;
#[cfg(feature = "statrs")]
mod statrs;
#[cfg(feature = "wide")]
mod wide;
