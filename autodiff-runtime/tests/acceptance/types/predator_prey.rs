//! Lotka-Volterra populations, integrated by a solver generic over the system.

use autodiff_runtime::prelude::*;

#[differentiable]
trait System<const N: usize> {
    fn rhs(&self, y: &[f64; N]) -> [f64; N];

    fn heun_step(&self, y: &mut [f64; N], h: f64) {
        let first = self.rhs(y);
        let mut trial = *y;
        for i in 0..N {
            trial[i] += h * first[i];
        }
        let second = self.rhs(&trial);
        for i in 0..N {
            y[i] += 0.5 * h * (first[i] + second[i]);
        }
    }
}

#[derive(Differentiable)]
struct Species {
    rate: f64,
    coupling: f64,
}

#[derive(Differentiable)]
struct LotkaVolterra {
    prey: Species,
    predator: Species,
}

#[differentiable]
impl System<2> for LotkaVolterra {
    fn rhs(&self, &[hares, lynx]: &[f64; 2]) -> [f64; 2] {
        let Self { prey, predator } = self;
        [hares * (prey.rate - prey.coupling * lynx), lynx * (predator.coupling * hares - predator.rate)]
    }
}

#[differentiable]
fn integrate<S, const N: usize>(system: &S, mut y: [f64; N], t: f64, steps: usize) -> [f64; N]
where
    S: System<N>,
{
    for _ in 0..steps {
        system.heun_step(&mut y, t / steps as f64);
    }
    y
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (rate, coupling) = (p[0], p[1]);
    let prey = Species { rate, coupling };
    let (rate, coupling) = (p[2], p[3]);
    let predator = Species { rate, coupling };
    let model = LotkaVolterra { prey, predator };
    let [hares, lynx] = integrate(&model, [p[4], p[5]], 4.0, 40);
    (hares / 3.0).ln().powi(2) + (lynx / 2.5).ln().powi(2)
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.1, 0.4, 0.6, 0.2, 4.0, 2.0]);
}
