//! Trains a small network to read handwritten digits: `cargo run --release -p examples --bin digits`.
//!
//! The images are from the UCI data set "Optical Recognition of Handwritten Digits", as smartcore ships it.

mod adam;
mod network;

use adam::Adam;
use autodiff_runtime::prelude::*;
use fastrand::Rng;
use indicatif::{ProgressBar, ProgressStyle};
use network::{CLASSES, HIDDEN, Network, PARAMETERS, PIXELS, Sample, classify, loss};
use std::hint::black_box;
use std::time::{Duration, Instant};

const SEED: u64 = 1;
const EPOCHS: u64 = 60;
const BATCH: usize = 32;
const LEARNING_RATE: f64 = 0.01;

fn main() {
    let mut random = Rng::with_seed(SEED);
    let (mut training, held_out) = split_digits(&mut random);
    println!(
        "Training a {PIXELS}-{HIDDEN}-{CLASSES} network ({PARAMETERS} parameters) on {} images.",
        training.len()
    );

    let style =
        ProgressStyle::with_template("epoch {pos}/{len} {bar:40} {msg}").expect("the template is valid");
    let progress = ProgressBar::new(EPOCHS).with_style(style);
    let start = Instant::now();
    let network = train(&mut training, EPOCHS, &mut random, &progress);
    progress.finish();
    println!(
        "{EPOCHS} epochs took {:.2?}; the training loss is {:.4}.",
        start.elapsed(),
        loss(&network, &training)
    );

    let (correct, total) = (count_correct(&network, &held_out), held_out.len());
    println!("Held-out accuracy: {:.1}% ({correct} of {total}).", 100.0 * correct as f64 / total as f64);

    let (function, gradient) = time_loss_and_gradient(&network, &training[..BATCH]);
    println!(
        "On a batch of {BATCH}, the loss takes {function:.1?} and its gradient {gradient:.1?}: {:.2} times as long.",
        gradient.div_duration_f64(function)
    );
}

/// A random four fifths of the images to train on, and the rest, which training never sees.
fn split_digits(random: &mut Rng) -> (Vec<Sample>, Vec<Sample>) {
    let digits = smartcore::dataset::digits::load_dataset();
    let sample = |(pixels, &digit): (&[f32], &f32)| Sample {
        pixels: pixels.iter().map(|&ink| f64::from(ink) / 16.0).collect(),
        digit: digit as usize,
    };
    let mut training: Vec<Sample> = digits.data.chunks(PIXELS).zip(&digits.target).map(sample).collect();
    random.shuffle(&mut training);
    let held_out = training.split_off(training.len() * 4 / 5);
    (training, held_out)
}

fn train(samples: &mut [Sample], epochs: u64, random: &mut Rng, progress: &ProgressBar) -> Network {
    let mut network = Network::new(|| 0.4 * (random.f64() - 0.5));
    let mut adam = Adam::new(&network, LEARNING_RATE);
    for _ in 0..epochs {
        random.shuffle(samples);
        let mut total = 0.0;
        for batch in samples.chunks(BATCH) {
            let (value, gradient) = value_and_gradient!(loss, &network, batch);
            total += value * batch.len() as f64;
            adam.update(&mut network, gradient);
        }
        progress.set_message(format!("loss {:.4}", total / samples.len() as f64));
        progress.inc(1);
    }
    network
}

fn count_correct(network: &Network, samples: &[Sample]) -> usize {
    samples.iter().filter(|sample| classify(network, &sample.pixels) == sample.digit).count()
}

/// The least time of each, over alternating calls.
fn time_loss_and_gradient(network: &Network, batch: &[Sample]) -> (Duration, Duration) {
    let (mut function, mut gradient) = (Duration::MAX, Duration::MAX);
    for _ in 0..500 {
        function = function.min(time(|| loss(black_box(network), batch)));
        gradient = gradient.min(time(|| gradient!(loss, black_box(network), batch)));
    }
    (function, gradient)
}

fn time<R>(call: impl FnOnce() -> R) -> Duration {
    let start = Instant::now();
    black_box(call());
    start.elapsed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_epoch_learns_most_held_out_digits() {
        let mut random = Rng::with_seed(SEED);
        let (mut training, held_out) = split_digits(&mut random);
        let network = train(&mut training, 1, &mut random, &ProgressBar::hidden());
        assert_eq!((training.len(), held_out.len()), (1437, 360));
        assert!(count_correct(&network, &held_out) >= 270, "fewer than three in four are right");
    }

    #[test]
    fn the_gradient_matches_differences() {
        let mut random = Rng::with_seed(SEED);
        let batch = &split_digits(&mut random).0[..3];
        let network = Network::new(|| random.f64() - 0.5);
        let gradient = gradient!(loss, &network, batch).to_flat();
        for i in (0..PARAMETERS).step_by(7) {
            let loss_at = |offset: f64| {
                let (mut moved, mut step, mut flat) =
                    (network.clone(), network.zero_tangent(), [0.0; PARAMETERS]);
                flat[i] = offset;
                step.copy_from_flat(&flat);
                moved.move_by(&step);
                loss(&moved, batch)
            };
            assert!((gradient[i] - (loss_at(1e-5) - loss_at(-1e-5)) / 2e-5).abs() < 1e-8, "parameter {i}");
        }
    }
}
