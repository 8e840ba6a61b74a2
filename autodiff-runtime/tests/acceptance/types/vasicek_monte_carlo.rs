//! Zero-coupon bond under Vasicek short rates, with a seeded generator struct.

use autodiff_runtime::prelude::*;

struct Lcg(u64);

impl Lcg {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        ((self.0 >> 40) as f64 + 0.5) / 16_777_216.0
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).sin()
    }
}

struct Settings {
    paths: u32,
    steps: u32,
    horizon: f64,
}

#[derive(Differentiable)]
struct Vasicek {
    speed: f64,
    mean: f64,
    vol: f64,
}

#[differentiable]
impl Vasicek {
    #[differentiable(wrt(self, r))]
    fn step(&self, r: f64, dt: f64, rng: &mut Lcg) -> f64 {
        r + self.speed * (self.mean - r) * dt + self.vol * dt.sqrt() * rng.normal()
    }

    #[differentiable(wrt(self, r0))]
    fn bond(&self, r0: f64, settings: &Settings, rng: &mut Lcg) -> f64 {
        let dt = settings.horizon / settings.steps as f64;
        let mut sum = 0.0;
        for _ in 0..settings.paths {
            let (mut r, mut accrued) = (r0, 0.0);
            for _ in 0..settings.steps {
                r = self.step(r, dt, rng);
                accrued += r * dt;
            }
            sum += f64::exp(-accrued);
        }
        sum / settings.paths as f64
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let settings = Settings { paths: 16, steps: 10, horizon: 2.0 };
    let (speed, mean, vol) = (p[1], p[2], p[3]);
    let model = Vasicek { speed, mean, vol };
    model.bond(p[0], &settings, &mut Lcg(2024))
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.03, 0.6, 0.05, 0.08]);
}
