//! Errors that report a varying value, and derive nothing.

use autodiff_runtime::prelude::*;

enum Fault {
    TooHot { kelvin: f64 },
    Negative(f64),
}

#[differentiable]
fn viscosity(kelvin: f64) -> Result<f64, Fault> {
    if kelvin > 1.0 {
        return Err(Fault::TooHot { kelvin });
    }
    (kelvin > 0.0).then_some(kelvin.exp()).ok_or(Fault::Negative(kelvin))
}

#[differentiable]
fn with_a_default(x: f64, y: f64) -> f64 {
    viscosity(x).unwrap_or(y) * y
}

cases!(with_a_default);

#[differentiable]
fn reads_the_fault(x: f64) -> f64 {
    match viscosity(x) {
        Ok(value) => value,
        Err(Fault::TooHot { kelvin }) => kelvin,
        Err(Fault::Negative(kelvin)) => -kelvin,
    }
}

#[test]
#[should_panic(expected = "an error that is not `Differentiable`")]
fn the_reported_value_is_not_taken_for_a_constant() {
    gradient!(reads_the_fault, 2.0);
}
