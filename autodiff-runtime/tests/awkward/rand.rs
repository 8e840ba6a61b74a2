//! Draws with a fixed seed. An oracle takes its noise from the standard law, with the same seed.

use crate::harness::*;
use rand::prelude::*;
use rand_distr::*;

fn seeded() -> StdRng {
    StdRng::seed_from_u64(3)
}

fn noise(law: impl Distribution<f64>) -> Exact {
    law.sample(&mut seeded()).into()
}

/// A scale that is lost in the rounding of the location still has its slope.
fn positions() -> Inputs {
    at([[0.5, 2.0], [1e9, 1e-12], [0.0, 1e-150], [-1.0, 1e150]]).entrywise()
}

fn scales_and_shapes() -> Inputs {
    at([[2.0, 1.0], [1e-100, 0.1], [1e100, 1e9]]).entrywise()
}

table! { draws:
    |p| seeded().sample(Normal::new(p[0], p[1]).unwrap()) => p[0] + p[1] * noise(StandardNormal),
        positions() + at([[1.0, 0.0], [1.0, -2.0]]);
    |p| seeded().sample(LogNormal::new(p[0], p[1]).unwrap()) => (p[0] + p[1] * noise(StandardNormal)).exp(),
        at([[0.5, 0.0], [-600.0, 1e-12], [600.0, 2.0]]).entrywise();
    |p| LogNormal::from_mean_cv(p[0], p[1]).unwrap().from_zscore(2.0)
        => p[0] * (2.0 * p[1] - p[1] * p[1] / 2.0).exp(), at([[3.0, 0.0], [3.0, 1e-100]]);
    |p| seeded().sample(Cauchy::new(p[0], p[1]).unwrap()) => p[0] + p[1] * noise(Cauchy::new(0.0, 1.0).unwrap()), positions();
    |p| seeded().sample(Gumbel::new(p[0], p[1]).unwrap()) => p[0] - p[1] * (-noise(OpenClosed01).ln()).ln(), positions();
    |p| seeded().random_range(p[0]..=p[1]) => p[0] + (p[1] - p[0]) * noise(StandardUniform),
        at([[0.5, 2.0], [1e9, 1e9], [-1e150, 1e150]]).entrywise();
    |p| seeded().sample(Exp::new(p[0]).unwrap()) => noise(Exp1) / p[0], each_of(&[2.0, 1e-100, 1e100]).entrywise();
    |p| seeded().sample(Pareto::new(p[0], p[1]).unwrap()) => p[0] * noise(OpenClosed01).powf(-1.0 / p[1]), scales_and_shapes();
    |p| seeded().sample(Weibull::new(p[0], p[1]).unwrap()) => p[0] * (-noise(OpenClosed01).ln()).powf(1.0 / p[1]),
        scales_and_shapes();
    |p| seeded().sample(Frechet::new(0.0, p[0], p[1]).unwrap()) => p[0] * (-noise(OpenClosed01).ln()).powf(-1.0 / p[1]),
        scales_and_shapes();
    |p| seeded().sample(Triangular::new(p[0], p[1], p[2]).unwrap()) => match noise(StandardUniform) * (p[1] - p[0]) {
            below if below < p[2] - p[0] => p[0] + (below * (p[2] - p[0])).sqrt(),
            below => p[1] - ((p[1] - p[0] - below) * (p[1] - p[2])).sqrt(),
        },
        at([[1.0, 3.0, 1.0], [1.0, 3.0, 3.0], [0.0, 1e-100, 3e-101]]);
}
