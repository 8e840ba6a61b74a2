//! How much a second thread speeds up two parallel programs, and their gradients.

use autodiff_runtime::prelude::*;
use benchmarks::random::Random;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use std::hint::black_box;
use std::time::Instant;

const FEATURES: usize = 16;

/// The logistic loss of a linear model. A row ends with its label.
#[differentiable(wrt(weights))]
fn loss(weights: &[f64], rows: &[f64]) -> f64 {
    rows.par_chunks(FEATURES + 1)
        .map(|row| {
            let score: f64 = row.iter().zip(weights).map(|(x, w)| x * w).sum();
            (-row[FEATURES].signum() * score).exp().ln_1p()
        })
        .sum()
}

/// Steps of nonlinear diffusion on a ring.
#[differentiable]
fn stencil(start: &[f64]) -> f64 {
    let (n, mut field) = (start.len(), start.to_vec());
    let mut next = vec![0.0; n];
    for _ in 0..10 {
        next.par_iter_mut().enumerate().for_each(|(i, target)| {
            let (left, right) = (field[(i + n - 1) % n], field[(i + 1) % n]);
            *target = field[i] + 0.2 * (left + right - 2.0 * field[i]).tanh();
        });
        std::mem::swap(&mut field, &mut next);
    }
    field.par_iter().map(|u| u * u).sum()
}

/// The least time of several runs, on one thread and on two.
fn seconds<R>(run: impl Fn() -> R + Sync) -> [f64; 2] {
    let once = |_| {
        let clock = Instant::now();
        black_box(run());
        clock.elapsed().as_secs_f64()
    };
    [1, 2].map(|threads| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
        pool.install(|| (0..20).map(once).fold(f64::INFINITY, f64::min))
    })
}

fn report(name: &str, function: [f64; 2], gradient: [f64; 2]) {
    let [of_function, of_gradient] = [function, gradient].map(|[one, two]| one / two);
    let (share, cost) = (of_gradient / of_function, gradient[1] / function[1]);
    println!("| {name} | {of_function:.2} | {of_gradient:.2} | {share:.2} | {cost:.1} |");
}

fn main() {
    let mut random = Random::new(1);
    let (weights, rows) = (random.normal(FEATURES), random.normal(200_000 * (FEATURES + 1)));
    let start = random.normal(100_000);
    println!("| Program | Function's speed-up | Gradient's speed-up | Their ratio | Gradient / function |");
    println!("|---|--:|--:|--:|--:|");
    report("loss", seconds(|| loss(&weights, &rows)), seconds(|| gradient!(loss, &weights, &rows)));
    report("stencil", seconds(|| stencil(&start)), seconds(|| gradient!(stencil, &start)));
}
