//! The 20 sensitivities of a Monte Carlo price: their time over that of the price, and their peak memory.
//!
//! `cargo run --release --package benchmarks --features monte-carlo --bin monte_carlo`

#[path = "benchmarks/heap.rs"]
mod heap;

use autodiff_runtime::prelude::*;
use rand::prelude::*;
use rand_distr::Normal;
use std::hint::black_box;
use std::time::{Duration, Instant};

const ASSETS: usize = 9;
const MONTHS: usize = 12;
const RUNS: usize = 15;

#[derive(Differentiable)]
struct Market {
    spots: [f64; ASSETS],
    volatilities: [f64; ASSETS],
    rate: f64,
    strike: f64,
}

/// A call for one year on the monthly average of a basket.
#[differentiable(wrt(market))]
fn price(market: &Market, paths: usize, rng: &mut StdRng) -> f64 {
    let dt = 1.0 / MONTHS as f64;
    let mut total = 0.0;
    for _ in 0..paths {
        let mut sum = 0.0;
        for asset in 0..ASSETS {
            let (mut spot, volatility) = (market.spots[asset], market.volatilities[asset]);
            let drift = (market.rate - 0.5 * volatility * volatility) * dt;
            let log_return = Normal::new(drift, volatility * dt.sqrt()).unwrap();
            for _ in 0..MONTHS {
                spot *= log_return.sample(rng).exp();
                sum += spot;
            }
        }
        total += (sum / (ASSETS * MONTHS) as f64 - market.strike).max(0.0);
    }
    (-market.rate).exp() * total / paths as f64
}

fn sensitivities(market: &Market, paths: usize) -> MarketTangent {
    gradient!(price, market, paths, &mut StdRng::seed_from_u64(1))
}

fn time<R>(call: impl Fn() -> R) -> Duration {
    let start = Instant::now();
    black_box(call());
    start.elapsed()
}

fn main() {
    let at = |rate| Market {
        spots: std::array::from_fn(|i| 80.0 + 5.0 * i as f64),
        volatilities: std::array::from_fn(|i| 0.15 + 0.02 * i as f64),
        rate,
        strike: 100.0,
    };
    let (market, plain) =
        (at(0.03), |market: &Market, paths| price(market, paths, &mut StdRng::seed_from_u64(1)));

    let slope = sensitivities(&market, 1000).rate;
    let difference = (plain(&at(0.03 + 1e-7), 1000) - plain(&at(0.03 - 1e-7), 1000)) / 2e-7;
    assert!(
        (slope / difference - 1.0).abs() < 1e-6,
        "the slope is {slope}, but differences give {difference}"
    );

    println!("| paths | price | sensitivities | ratio | peak memory |\n|--:|--:|--:|--:|--:|");
    for paths in [2_000, 20_000, 200_000] {
        let (plain, gradient) =
            (|| plain(black_box(&market), paths), || sensitivities(black_box(&market), paths));
        // The two take turns, so that both meet the same load on the machine.
        let best = |(a, b): (Duration, Duration), _| (a.min(time(plain)), b.min(time(gradient)));
        let (alone, with) = (0..RUNS).fold((Duration::MAX, Duration::MAX), best);
        let (ratio, kilobytes) = (with.div_duration_f64(alone), heap::peak_bytes(&gradient) / 1000);
        println!("| {paths} | {alone:.2?} | {with:.2?} | {ratio:.2} | {kilobytes} kB |");
    }
}
