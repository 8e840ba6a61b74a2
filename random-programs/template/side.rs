// MODULES

/// Generic, so that its calls are not listed in the link-time table, which is slow to compile.
#[differentiable]
pub fn call<const UNUSED: usize>(
    program: usize, x: f64, y: f64, a: &[f64], b: &[f64], w: &[f64], m: &[Vec<f64>], out: &mut [f64],
    #[no_derivative] c: &[f64], n: usize, k: usize,
) -> f64 {
    match program {
        // ARMS
        _ => unreachable!(),
    }
}

pub struct These<const UNUSED: usize>;

#[differentiable]
impl<const UNUSED: usize> Programs for These<UNUSED> {
    fn call(
        &self, program: usize, x: f64, y: f64, a: &[f64], b: &[f64], w: &[f64], m: &[Vec<f64>], out: &mut [f64],
        #[no_derivative] c: &[f64], n: usize, k: usize,
    ) -> f64 {
        call::<UNUSED>(program, x, y, a, b, w, m, out, c, n, k)
    }
}

/// The same as `drive`, with no object in between.
#[differentiable]
pub fn drive_directly<const UNUSED: usize>(
    #[no_derivative] case: Case,
    rows: &[Vec<f64>],
    #[no_derivative] fixed: &[Vec<f64>],
) -> Vec<f64> {
    let (x, y, a, b, w, m, mut outputs) = arguments(case, rows, fixed);
    let result: f64 = call::<UNUSED>(case.program, x, y, a, b, w, m, &mut outputs, &fixed[5], case.n, case.k);
    outputs.push(result);
    outputs
}
