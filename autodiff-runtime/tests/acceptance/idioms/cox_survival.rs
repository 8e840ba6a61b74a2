//! Cox partial likelihood over patients sorted by follow-up time.

use autodiff_runtime::prelude::*;

#[derive(Clone)]
struct Patient {
    time: f64,
    died: bool,
    covariates: [f64; 2],
}

fn cohort() -> Vec<Patient> {
    let rows = [
        (5.0, true, [0.6, 1.0]),
        (8.5, false, [-0.2, 0.0]),
        (2.1, true, [1.4, 0.0]),
        (6.3, true, [-0.9, 1.0]),
        (3.7, false, [0.1, 1.0]),
    ];
    rows.map(|(time, died, covariates)| Patient { time, died, covariates }).to_vec()
}

#[differentiable(wrt(beta))]
fn partial_likelihood(beta: &[f64], patients: &[Patient]) -> f64 {
    let mut scored: Vec<(&Patient, f64)> =
        patients.iter().map(|pt| (pt, pt.covariates.iter().zip(beta).map(|(x, b)| x * b).sum())).collect();
    scored.sort_by(|a, b| a.0.time.partial_cmp(&b.0.time).unwrap());
    scored
        .into_iter()
        .rev()
        .scan(0.0, |at_risk: &mut f64, (patient, score)| {
            *at_risk += score.exp();
            Some((patient.died, score - at_risk.ln()))
        })
        .filter(|&(died, _)| died)
        .map(|(_, term)| term)
        .sum()
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    -partial_likelihood(p, &cohort())
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.4, -0.7]);
}
