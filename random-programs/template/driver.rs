pub use random_programs::harness::Case;
pub use std::cell::{Cell, OnceCell, RefCell};
pub use std::collections::{BTreeMap, HashMap};
pub use std::sync::{Mutex, RwLock};

/// A batch is an object of this trait, so that no operator is instantiated for it.
#[differentiable]
pub trait Programs {
    fn call(
        &self, program: usize, x: f64, y: f64, a: &[f64], b: &[f64], w: &[f64], m: &[Vec<f64>], out: &mut [f64],
        #[no_derivative] c: &[f64], n: usize, k: usize,
    ) -> f64;
}

#[differentiable]
pub fn drive(
    #[no_derivative] programs: &dyn Programs,
    #[no_derivative] case: Case,
    rows: &[Vec<f64>],
    #[no_derivative] fixed: &[Vec<f64>],
) -> Vec<f64> {
    let (x, y, a, b, w, m, mut outputs) = arguments(case, rows, fixed);
    let result: f64 = programs.call(case.program, x, y, a, b, w, m, &mut outputs, &fixed[5], case.n, case.k);
    outputs.push(result);
    outputs
}

#[differentiable]
pub fn arguments<'r>(
    #[no_derivative] case: Case,
    rows: &'r [Vec<f64>],
    #[no_derivative] fixed: &'r [Vec<f64>],
) -> (f64, f64, &'r [f64], &'r [f64], &'r [f64], &'r [Vec<f64>], Vec<f64>) {
    let x: f64 = if case.constants & 1 == 0 { rows[0][0] } else { fixed[0][0] };
    let y: f64 = if case.constants & 2 == 0 { rows[0][1] } else { fixed[0][1] };
    let a: &[f64] = if case.constants & 4 == 0 { &rows[1] } else { &fixed[1] };
    let b: &[f64] = if case.constants & 8 == 0 { &rows[2] } else { &fixed[2] };
    let w: &[f64] = if case.constants & 16 == 0 { &rows[3] } else { &fixed[3] };
    let m: &[Vec<f64>] = if case.constants & 32 == 0 { &rows[6..] } else { &fixed[6..] };
    let outputs = if case.constants & 64 == 0 { rows[4].clone() } else { fixed[4].clone() };
    (x, y, a, [b, a, &w[1..case.n + 1]][case.sharing], w, m, outputs)
}

/// A sum in which each element has a weight of its own.
#[differentiable]
pub fn digest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |total: f64, value| total * 0.97 + value)
}

#[differentiable]
pub fn digest_rows(rows: &[Vec<f64>]) -> f64 {
    rows.iter().fold(0.0, |total: f64, row| total * 0.7 + digest(row))
}

#[differentiable]
pub fn digest_vectors(vectors: &[V2]) -> f64 {
    vectors.iter().fold(0.0, |total: f64, v| total * 0.9 + v.x * 0.3 - v.y)
}
