//! Fit of an oral one-compartment drug model with repeated doses and a Hill effect.

use autodiff_runtime::prelude::*;

const DOSES: [(f64, f64); 3] = [(0.0, 10.0), (8.0, 10.0), (16.0, 5.0)];
const EFFECTS: [[f64; 3]; 2] = [[0.45, 0.3, 0.55], [0.35, 0.2, 0.4]];
const TIMES: [f64; 3] = [2.0, 7.0, 18.0];

#[differentiable]
fn concentration(t: f64, absorption: f64, elimination: f64, volume: f64) -> f64 {
    let gap = absorption - elimination;
    let mut total = 0.0;
    for dose in 0..DOSES.len() {
        let (given, amount) = DOSES[dose];
        if given >= t {
            break;
        }
        let age = t - given;
        let shape = if gap.abs() < 1e-9 { age } else { -(-gap * age).exp_m1() / gap };
        total += amount * absorption / volume * shape * (-elimination * age).exp();
    }
    total
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut loss = 0.0;
    'patients: for patient in 0..EFFECTS.len() {
        let size: f64 = match patient {
            0 => 1.0,
            _ => 1.4,
        };
        for k in 0..TIMES.len() {
            let c = concentration(TIMES[k], p[0], p[1] * size.powf(-0.25), p[2] * size);
            // The assay stops at the first sample below the limit of quantification.
            if c < 0.95 {
                continue 'patients;
            }
            let c = (c / p[3]).powf(p[4]);
            let residual = (c / (1.0 + c) - EFFECTS[patient][k]) / 0.1;
            loss += (residual * residual).ln_1p();
        }
    }
    loss
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.2, 0.18, 3.0, 2.5, 1.6]);
}
