//! Output energy of a filter and a soft clipper, chained through a processor trait.

use autodiff_runtime::prelude::*;

#[differentiable]
trait Processor {
    type Output;
    fn tick(&mut self, input: f64) -> Self::Output;
}

#[derive(Default, Differentiable)]
struct LowPass {
    cutoff: f64,
    damping: f64,
    state: [f64; 2],
}

#[differentiable]
impl Processor for LowPass {
    type Output = f64;
    fn tick(&mut self, input: f64) -> f64 {
        let [low, band] = &mut self.state;
        *low += self.cutoff * *band;
        *band += self.cutoff * (input - *low - self.damping * *band);
        *low
    }
}

#[derive(Differentiable)]
struct Drive<P> {
    source: P,
    gain: f64,
    #[no_derivative]
    pan: f64,
}

#[differentiable]
impl<P: Processor<Output = f64>> Processor for Drive<P> {
    type Output = (f64, f64);
    fn tick(&mut self, input: f64) -> Self::Output {
        let y = (self.gain * self.source.tick(input)).atan();
        (y * self.pan.cos(), y * self.pan.sin())
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let filter = LowPass { cutoff: p[0], damping: p[1], ..LowPass::default() };
    let mut chain = Drive { source: filter, gain: p[2], pan: 0.6 };
    let mut energy = 0.0;
    for n in 0..32 {
        let (left, right) = chain.tick((n % 12) as f64 / 6.0 - 1.0);
        energy += left * left + right * right;
    }
    energy / 32.0
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.3, 0.7, 2.5]);
}
