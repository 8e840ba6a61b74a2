//! With a fixed seed, a draw is a function of its parameters, and so can be compared with finite differences.

#![allow(clippy::needless_borrows_for_generic_args, reason = "a borrowed law is found in its own way")]

use autodiff_runtime::prelude::*;
use rand::distr::weighted::WeightedIndex;
use rand::prelude::*;
use rand_distr::*;

fn seeded() -> StdRng {
    StdRng::seed_from_u64(5)
}

#[derive(Clone, Differentiable)]
struct Queue {
    service: LogNormal<f64>,
    arrivals: Exp<f64>,
    seed: u64,
}

#[differentiable]
fn jittered(x: f64, law: &impl Distribution<f64>, rng: &mut impl Rng) -> f64 {
    let z: f64 = rng.sample(StandardNormal);
    x * (z + rng.random::<f64>() + rng.random_range(0..3) as f64) + law.sample(rng)
}

#[differentiable]
fn waiting(queue: &Queue) -> f64 {
    let mut rng = StdRng::seed_from_u64(queue.seed);
    jittered(rng.sample(queue.arrivals), &queue.service, &mut rng)
}

cases! {
    location_and_scale(p) {
        let mut rng = seeded();
        let normal = Normal::new(p[1], p[0]).unwrap();
        let (log_normal, skewed) = (LogNormal::from_mean_cv(p[2], p[3]).unwrap(), SkewNormal::new(p[4], p[5], 2.0).unwrap());
        [
            normal.sample(&mut rng),
            rng.sample(&normal),
            normal.from_zscore(p[2]) * normal.mean() + normal.std_dev(),
            rng.sample(Normal::from_mean_cv(p[2], p[3]).unwrap()),
            rng.sample(log_normal) + log_normal.from_zscore(p[1]),
            rng.sample(skewed) * skewed.location() + skewed.scale(),
            rng.sample(Cauchy::new(p[1], p[0]).unwrap()),
            rng.sample(Gumbel::new(p[1], p[0]).unwrap()),
            rng.sample(Uniform::new(p[1], p[0]).unwrap()),
            rng.sample(Uniform::new_inclusive(&p[1], 3.0).unwrap()),
            rng.random_range(p[1]..p[0]),
            rng.random_range(0.0..=p[0]),
            normal.sample_iter(&mut rng).take(3).sum(),
        ]
    }
    shapes(p) {
        let mut rng = seeded();
        let triangular = Triangular::new(p[1], p[2], p[0]).unwrap();
        [
            rng.sample(Exp::new(p[0]).unwrap()),
            rng.sample(Pareto::new(p[0], p[2]).unwrap()),
            rng.sample(Weibull::new(p[0], p[2]).unwrap()),
            rng.sample(Frechet::new(p[1], p[0], p[2]).unwrap()),
            rng.sample(Gamma::new(0.5, p[0]).unwrap()),
            rng.sample(Gamma::new(1.0, p[0]).unwrap()),
            rng.sample(Gamma::new(4.0, p[0]).unwrap()),
            rng.sample_iter(triangular).take(12).sum(),
        ]
    }
    discrete_draws(p) {
        let mut rng = seeded();
        let (coin, poisson) = (Bernoulli::new(p[0]).unwrap(), Poisson::new(p[2]).unwrap());
        [
            if coin.sample(&mut rng) { coin.p() } else { 1.0 - coin.p() },
            if rng.random_bool(p[3]) { p[0] } else { p[1] },
            p[WeightedIndex::new(&p[2..4]).unwrap().sample(&mut rng)],
            p[0] * rng.sample(Binomial::new(9, p[3]).unwrap()) as f64,
            p[1] * rng.sample(&poisson),
        ]
    }
    sequences(p) {
        let (mut rng, mut all) = (seeded(), p.to_vec());
        all.shuffle(&mut rng);
        *all.choose_mut(&mut rng).unwrap() *= p[0];
        let (some, others) = all.partial_shuffle(&mut rng, 4);
        some[0] *= others[1];
        all.push(*p.choose(&mut rng).unwrap());
        all.push(*p.choose_weighted(&mut rng, |x| x * x).unwrap());
        all.push(*p.iter().choose(&mut rng).unwrap());
        all.extend(p.sample(&mut rng, 3));
        all
    }
    in_structs_and_helpers(p) {
        let queue = Queue { service: LogNormal::new(p[1], p[0]).unwrap(), arrivals: Exp::new(p[2]).unwrap(), seed: 1 };
        waiting(&queue.clone())
    }
}

#[test]
fn a_law_is_an_argument_whose_tangent_has_its_parameters() {
    let mut queue =
        Queue { service: LogNormal::new(0.5, 0.25).unwrap(), arrivals: Exp::new(2.0).unwrap(), seed: 1 };
    autodiff_runtime::check::derivatives!(waiting, &queue).unwrap();
    queue.move_by(&QueueTangent { service: [0.5, 0.25], arrivals: [2.0], seed: NoTangent });
    assert_eq!((queue.service, queue.arrivals), (LogNormal::new(1.0, 0.5).unwrap(), Exp::new(4.0).unwrap()));
}

#[differentiable]
fn by_rejection(which: usize, a: f64, b: f64, rng: &mut StdRng) -> f64 {
    match which {
        0 => Gamma::new(a, b).unwrap().sample(rng),
        1 => Beta::new(a, b).unwrap().sample(rng),
        2 => ChiSquared::new(a).unwrap().sample(rng),
        _ => StudentT::new(a).unwrap().sample(rng).powi(2),
    }
}

/// The mean slope of a draw is the slope of its mean.
#[test]
fn implicit_derivatives_are_unbiased() {
    const DRAWS: usize = 500;
    let of_beta = |a: f64, b: f64| [b, -a].map(|it| it / (a + b).powi(2));
    for (which, [a, b], want) in [
        (0, [0.3, 2.0], [2.0, 0.3]),
        (0, [1.0, 2.0], [2.0, 1.0]),
        (0, [7.0, 0.5], [0.5, 7.0]),
        (1, [0.5, 0.8], of_beta(0.5, 0.8)),
        (1, [0.8, 0.5], of_beta(0.8, 0.5)),
        (1, [2.0, 5.0], of_beta(2.0, 5.0)),
        (1, [5.0, 2.0], of_beta(5.0, 2.0)),
        (2, [1.0, 0.0], [1.0, 0.0]),
        (2, [4.5, 0.0], [1.0, 0.0]),
        (3, [12.0, 0.0], [-2.0 / 100.0, 0.0]),
    ] {
        let (mut rng, mut plain) = (seeded(), seeded());
        let slopes = [(); DRAWS].map(|()| {
            let (value, (in_a, in_b, _)) = value_and_gradient!(by_rejection, which, a, b, &mut rng);
            assert_eq!(value, by_rejection(which, a, b, &mut plain));
            [in_a, in_b]
        });
        for (i, want) in want.into_iter().enumerate() {
            let mean = slopes.iter().map(|it| it[i]).sum::<f64>() / DRAWS as f64;
            let error = slopes.iter().map(|it| (it[i] - mean).powi(2)).sum::<f64>().sqrt() / DRAWS as f64;
            assert!(
                (mean - want).abs() <= 4.0 * error,
                "law {which} at {a}, {b}: {mean} ± {error}, not {want}"
            );
        }
    }
}

/// `Beta(a, 1)` has the quantile `u^(1 / a)`.
#[test]
fn an_implicit_derivative_is_that_of_the_quantile() {
    let mut rng = seeded();
    for a in [0.05, 1.0, 3.0, 200.0].repeat(10) {
        let (x, (slope, ..)) = value_and_gradient!(by_rejection, 1, a, 1.0, &mut rng);
        assert!((slope / (-x * x.ln() / a) - 1.0).abs() < 1e-9, "{slope} at {x}, for the shape {a}");
    }
}

#[test]
#[should_panic = "no second derivative in its shape"]
fn an_implicit_derivative_is_of_the_first_order() {
    hessian!(|a: f64| by_rejection(0, a, 1.0, &mut seeded()), 2.0);
}

#[test]
#[should_panic = "no derivative in its shape"]
fn a_varying_skew_is_refused() {
    gradient!(|a: f64| SkewNormal::new(0.0, 1.0, a).unwrap().sample(&mut seeded()), 2.0);
}

#[test]
#[should_panic = "a draw from a varying"]
fn a_varying_law_with_no_formula_is_refused() {
    #[derive(Differentiable)]
    struct Always(f64);
    impl Distribution<f64> for Always {
        fn sample<R: Rng + ?Sized>(&self, _: &mut R) -> f64 {
            self.0
        }
    }
    gradient!(|law: &Always| law.sample(&mut seeded()), &Always(1.0));
}

#[test]
fn a_generator_may_be_lent_to_an_unmarked_function() {
    fn noise(rng: &mut StdRng) -> f64 {
        rng.random()
    }
    let (slope, _) = gradient!(|x: f64, rng: &mut StdRng| x * noise(rng), 2.0, &mut seeded());
    assert_eq!(slope, noise(&mut seeded()));
}

#[test]
fn single_precision() {
    #[differentiable]
    fn draws(x: f32) -> [f32; 3] {
        let mut rng = seeded();
        [
            rng.sample(Normal::new(0.0, x).unwrap()),
            rng.sample(Weibull::new(x, 2.0).unwrap()),
            rng.random_range(0.0..x),
        ]
    }
    // Each is in proportion to `x`.
    let (value, slopes) = jvp!(draws, 2.0 => 2.0);
    assert_eq!(value, draws(2.0));
    assert!(value.iter().zip(slopes).all(|(value, slope)| (slope / value - 1.0).abs() < 1e-6));
}

fn unmarked_noise(rng: &mut impl Rng) -> f64 {
    rng.random()
}

#[differentiable]
fn shaken(x: f64, rng: &mut StdRng) -> f64 {
    x + rng.random::<f64>()
}

#[differentiable]
fn with_both_helpers(x: f64) -> f64 {
    let mut rng = StdRng::seed_from_u64(1);
    shaken(x * x, &mut rng) + unmarked_noise(&mut rng)
}

#[test]
fn a_generator_goes_to_marked_and_unmarked_helpers_alike() {
    assert_eq!(value_and_gradient!(with_both_helpers, 3.0), (with_both_helpers(3.0), 6.0));
}
