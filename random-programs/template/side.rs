// MODULES

/// Generic, so that its calls are not listed in the link-time table, which is slow to compile.
pub struct These<const UNUSED: usize>;

#[differentiable]
impl<const UNUSED: usize> Programs for These<UNUSED> {
    fn call(
        &self, program: usize, x: f64, y: f64, a: &[f64], b: &[f64], w: &[f64], m: &[Vec<f64>], out: &mut [f64],
        #[no_derivative] c: &[f64], n: usize, k: usize,
    ) -> f64 {
        match program {
            // ARMS
            _ => unreachable!(),
        }
    }
}
