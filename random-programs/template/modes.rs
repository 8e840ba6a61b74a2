use autodiff_runtime::prelude::*;
pub use random_programs::harness::main;
pub use random_programs::harness::Case;
pub use random_programs::harness::FLOAT::compare::{Entry, Modes, Rows, judge};
use random_programs::harness::FLOAT::dual::Dual;

pub mod subject {
    pub use autodiff_runtime::prelude::*;
    // SUBJECT
}

pub mod oracle {
    pub use random_programs::harness::FLOAT::dual::*;
    // ORACLE
}

#[differentiable(wrt(rows))]
fn weighted(programs: &dyn subject::Programs, case: Case, rows: &[Vec<f64>], fixed: &[Vec<f64>], weights: &[f64]) -> f64 {
    let outputs = subject::drive(programs, case, rows, fixed);
    outputs.iter().zip(weights).map(|(output, weight)| output * weight).sum::<f64>()
}

pub struct Sides<'p>(pub &'p dyn subject::Programs, pub &'p dyn oracle::Programs, pub fn(Case, &Rows) -> Vec<Entry>);

impl Modes for Sides<'_> {
    fn oracle(&self, case: Case, point: &Rows<Dual>, fixed: &Rows<Dual>) -> Vec<Dual> {
        oracle::drive(self.1, case, point, fixed)
    }

    fn plain(&self, case: Case, point: &Rows) -> Vec<f64> {
        subject::drive(self.0, case, point, point)
    }

    fn forward(&self, case: Case, point: &Rows, direction: Rows) -> (Vec<f64>, Vec<f64>) {
        jvp!(subject::drive, self.0, case, &point[..] => direction, &point[..])
    }

    fn reverse(&self, case: Case, point: &Rows, cotangents: &[Vec<f64>]) -> (Vec<f64>, Vec<Rows>) {
        let (value, pullback) = vjp!(subject::drive, self.0, case, &point[..], &point[..]);
        (value, cotangents.iter().map(|cotangent| pullback(cotangent.clone())).collect())
    }

    fn jacobian(&self, case: Case, point: &Rows) -> Vec<Entry> {
        match case.k {
            0 => self.2(case, point),
            _ => jacobian!(subject::drive, self.0, case, &point[..], &point[..]).into_vec(),
        }
    }

    fn hvp(&self, case: Case, point: &Rows, weights: &[f64], direction: Rows) -> Rows {
        let programs = self.0;
        hvp!(|rows: &[Vec<f64>]| weighted(programs, case, rows, point, weights), &point[..] => direction)
    }

    fn nested(&self, case: Case, point: &Rows, weights: &[f64], direction: Rows, is_forward: bool) -> Rows {
        let programs = self.0;
        match is_forward {
            true => jvp!(|rows: &[Vec<f64>]| gradient!(|rows: &[Vec<f64>]| weighted(programs, case, rows, point, weights), rows), &point[..] => direction).1,
            false => gradient!(
                |rows: &[Vec<f64>]| jvp!(|rows: &[Vec<f64>]| weighted(programs, case, rows, point, weights), rows => direction.clone()).1,
                &point[..]
            ),
        }
    }
}
