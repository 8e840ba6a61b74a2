//! Arc length of a catenary by recursive adaptive Simpson integration.

use autodiff_runtime::prelude::*;

#[differentiable]
fn simpson<F: Fn(f64) -> f64>(f: &F, a: f64, b: f64) -> f64 {
    (b - a) / 6.0 * (f(a) + 4.0 * f((a + b) / 2.0) + f(b))
}

#[differentiable]
fn refine<F>(f: &F, a: f64, b: f64, whole: f64, tolerance: f64, depth: u32) -> Option<f64>
where
    F: Fn(f64) -> f64,
{
    let mid = a.midpoint(b);
    let (left, right) = (simpson(f, a, mid), simpson(f, mid, b));
    let correction = (left + right - whole) / 15.0;
    if correction.abs() < tolerance {
        return Some(left + right + correction);
    }
    let depth = depth.checked_sub(1)?;
    let first = refine(f, a, mid, left, tolerance / 2.0, depth)?;
    Some(first + refine(f, mid, b, right, tolerance / 2.0, depth)?)
}

#[differentiable]
fn integrate(f: impl Fn(f64) -> f64, a: f64, b: f64) -> Option<f64> {
    refine(&f, a, b, simpson(&f, a, b), 1e-10, 20)
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (scale, centre) = (p[0], p[1]);
    let slope = move |x: f64| ((x - centre) / scale).sinh();
    integrate(|x| slope(x).hypot(1.0), p[2], p[3]).expect("quadrature did not converge")
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.9, 0.2, -1.0, 1.6]);
}
