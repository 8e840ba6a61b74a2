//! Contrast of a photograph after a pipeline of boxed tone curves.

use autodiff_runtime::prelude::*;

const PIXELS: [u8; 8] = [12, 40, 77, 90, 128, 170, 201, 240];

type Curve<'a> = Box<dyn Fn(f64) -> f64 + 'a>;

#[differentiable]
fn smoothstep(x: f64) -> f64 {
    x * x * (3.0 - 2.0 * x)
}

#[differentiable]
fn gamma(exponent: f64) -> impl Fn(f64) -> f64 {
    move |x| x.powf(exponent)
}

#[differentiable]
fn compose(f: impl Fn(f64) -> f64, g: impl Fn(f64) -> f64) -> impl Fn(f64) -> f64 {
    move |x| g(f(x))
}

#[differentiable]
fn variance(values: impl AsRef<[f64]>) -> f64 {
    let values = values.as_ref();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / values.len() as f64
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let curves: Vec<Curve> =
        vec![Box::new(|x| x * p[0] + p[1]), Box::new(compose(gamma(p[2]), smoothstep)), Box::new(f64::sqrt)];
    let toned: Vec<f64> = PIXELS
        .iter()
        .map(|&level| f64::from(level) / 255.0)
        .map(|x| curves.iter().fold(x, |x, curve| curve(x)))
        .collect();
    variance(&toned) + variance(toned.chunks_exact(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.8, 0.05, 1.4]);
}
