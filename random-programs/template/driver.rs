use random_programs::compare::Case;

#[differentiable]
pub fn run(#[no_derivative] case: Case, rows: &[Vec<f64>], #[no_derivative] fixed: &[Vec<f64>]) -> Vec<f64> {
    let (n, k, c) = (case.n, case.k, &fixed[5][..]);
    let x: f64 = if case.constants & 1 == 0 { rows[0][0] } else { fixed[0][0] };
    let y: f64 = if case.constants & 2 == 0 { rows[0][1] } else { fixed[0][1] };
    let a: &[f64] = if case.constants & 4 == 0 { &rows[1] } else { &fixed[1] };
    let b: &[f64] = if case.constants & 8 == 0 { &rows[2] } else { &fixed[2] };
    let w: &[f64] = if case.constants & 16 == 0 { &rows[3] } else { &fixed[3] };
    let m: &[Vec<f64>] = if case.constants & 32 == 0 { &rows[6..] } else { &fixed[6..] };
    let mut outputs = if case.constants & 64 == 0 { rows[4].clone() } else { fixed[4].clone() };
    let b: &[f64] = [b, a, &w[1..n + 1]][case.sharing];
    let out: &mut [f64] = &mut outputs;
    let result: f64 = match case.program {
        // One arm for each program.
        _ => unreachable!(),
    };
    outputs.push(result);
    outputs
}

/// A sum in which each element has a weight of its own.
#[differentiable]
fn digest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |total: f64, value| total * 0.97 + value)
}

#[differentiable]
fn digest_rows(rows: &[Vec<f64>]) -> f64 {
    rows.iter().fold(0.0, |total: f64, row| total * 0.7 + digest(row))
}
