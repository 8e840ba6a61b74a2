// MODULES

pub struct These;

#[differentiable]
impl Programs for These {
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
