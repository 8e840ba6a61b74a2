//! Sharpe ratio of a moving-average strategy, using running statistics.

use autodiff_runtime::prelude::*;

const PRICES: [f64; 9] = [10.0, 10.3, 10.2, 10.7, 11.1, 10.8, 10.4, 10.6, 11.0];

#[derive(Default, Differentiable)]
struct Running {
    count: u32,
    mean: f64,
    m2: f64,
}

#[differentiable]
impl Running {
    fn push(&mut self, x: f64) {
        self.count += 1;
        let delta = x - self.mean;
        self.mean += delta / self.count as f64;
        self.m2 += delta * (x - self.mean);
    }

    fn std_dev(&self) -> f64 {
        (self.m2 / (self.count - 1) as f64).sqrt()
    }

    #[no_derivative]
    fn summary(&self) -> String {
        format!("{} days, mean {:.4}", self.count, self.mean)
    }
}

#[derive(Differentiable)]
struct Ema {
    alpha: f64,
    level: f64,
}

#[differentiable]
impl Ema {
    fn next(&mut self, x: f64) -> f64 {
        let Self { alpha, level } = self;
        *level += *alpha * (x - *level);
        *level
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (alpha, level) = (p[0], PRICES[0]);
    let mut fast = Ema { alpha, level };
    let mut slow = Ema { alpha: p[1], ..fast };
    let mut returns = Running::default();
    let mut held = 0.0;
    for t in 1..PRICES.len() - 1 {
        let target = (0.2 * p[2] * (fast.next(PRICES[t]) - slow.next(PRICES[t]))).tanh();
        let cost = p[3] * (target - held).abs();
        returns.push(target * (PRICES[t + 1] / PRICES[t] - 1.0) - cost);
        held = target;
    }
    println!("{}", returns.summary());
    returns.mean / returns.std_dev()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.6, 0.2, 8.0, 0.002]);
}
