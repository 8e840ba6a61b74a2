//! Fits a skew-normal distribution to the sepal lengths of Fisher's irises, by maximum likelihood.

#![forbid(unsafe_code)]

// No item of this crate is used, so without this line it would not be linked.
use normal_rules as _;

use autodiff_runtime::prelude::*;
use autodiff_runtime::witness::{self, Origin, Witnesses};
use skew_model::log_likelihood;

/// Gradient ascent with Barzilai–Borwein steps, halved until they gain. Returns the maximum and its place.
fn maximise(mut point: [f64; 3], objective: impl Fn([f64; 3]) -> (f64, [f64; 3])) -> (f64, [f64; 3]) {
    let (mut value, mut slope) = objective(point);
    let mut step = 1e-3;
    while slope.inner_product(&slope).sqrt() > 1e-5 && step > 1e-12 {
        let mut trial = point;
        trial.add_scaled(step, &slope);
        let (trial_value, trial_slope) = objective(trial);
        if trial_value > value {
            let squared = slope.inner_product(&slope);
            step *= (squared / (squared - slope.inner_product(&trial_slope))).abs().min(1e6);
            (point, value, slope) = (trial, trial_value, trial_slope);
        } else {
            step /= 2.0;
        }
    }
    (value, point)
}

fn main() -> Result<(), witness::VerifyError> {
    autodiff_runtime::verify()?;
    let used: Witnesses =
        witness::all().into_iter().filter(|witness| witness.origin() != Origin::BuiltIn).collect();
    println!("{used}");

    let lengths: Vec<f64> = irisdata::IRIS_DATA.iter().map(|iris| iris.sepal_length.into()).collect();
    let (maximum, [location, log_scale, shape]) =
        maximise([5.0, 0.0, 1.0], |[location, log_scale, shape]| {
            let (value, slope) = value_and_gradient!(log_likelihood, location, log_scale, shape, &lengths);
            (value, slope.into())
        });
    println!("location {location:.3} cm, scale {:.3} cm, shape {shape:.3}", log_scale.exp());
    println!("log likelihood {maximum:.4} for {} irises", lengths.len());
    Ok(())
}
