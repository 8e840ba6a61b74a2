//! A loss on the forces between atoms, which are themselves the gradient of a Morse potential.

use crate::case::{Case, Kind};
use crate::random::Random;
use autodiff_runtime::prelude::*;
use std::sync::Arc;

/// The depth of the well, its steepness, and the distance at which it lies.
type Morse = [f64; 3];

/// `x` has three coordinates for each atom.
#[differentiable]
fn energy(morse: Morse, x: &[f64]) -> f64 {
    let [depth, steepness, rest] = morse;
    let mut total = 0.0;
    for i in 0..x.len() / 3 {
        for j in 0..i {
            let mut square = 0.0;
            for axis in 0..3 {
                square += (x[3 * i + axis] - x[3 * j + axis]).powi(2);
            }
            total += depth * (1.0 - (steepness * (rest - square.sqrt())).exp()).powi(2);
        }
    }
    total
}

#[differentiable(wrt(morse))]
fn forces(morse: Morse, x: &[f64]) -> Vec<f64> {
    gradient!(|x: &[f64]| -energy(morse, x), x)
}

#[differentiable(wrt(morse))]
fn loss(morse: Morse, x: &[f64], targets: &[f64]) -> f64 {
    forces(morse, x).iter().zip(targets).map(|(force, target)| (force - target).powi(2)).sum()
}

fn forces_by_hand([depth, steepness, rest]: Morse, x: &[f64]) -> Vec<f64> {
    let mut forces = vec![0.0; x.len()];
    for (i, j) in (0..x.len() / 3).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let offset = [0, 1, 2].map(|axis| x[3 * i + axis] - x[3 * j + axis]);
        let distance = offset.inner_product(&offset).sqrt();
        let decay = (steepness * (rest - distance)).exp();
        let pull = 2.0 * depth * steepness * decay * (1.0 - decay) / distance;
        for axis in 0..3 {
            forces[3 * i + axis] -= pull * offset[axis];
            forces[3 * j + axis] += pull * offset[axis];
        }
    }
    forces
}

/// A shaken cube of `side`³ atoms. The gradient is held to central differences of the loss by hand.
pub fn case(side: usize) -> Case {
    const STEP: f64 = 1e-5;
    let lattice = (0..side.pow(3)).flat_map(|i| [i % side, i / side % side, i / side / side]);
    let noise = Random::new(1).uniform(3 * side.pow(3));
    let x: Arc<[f64]> = lattice.zip(noise).map(|(site, noise)| site as f64 + 0.2 * noise).collect();
    let (morse, targets) = ([0.8, 1.5, 1.2], forces_by_hand([1.0, 2.0, 1.1], &x));
    let moved = |parameter: usize, step: f64| -> f64 {
        let mut morse = morse;
        morse[parameter] += step;
        forces_by_hand(morse, &x).iter().zip(&targets).map(|(force, target)| (force - target).powi(2)).sum()
    };
    let differences = (0..3).map(|i| (moved(i, STEP) - moved(i, -STEP)) / (2.0 * STEP)).collect();

    let (mut case, copy) = (Case::default(), x.clone());
    case.add(Kind::Plain, forces_by_hand(morse, &x), move || forces(morse, &copy));
    case.add(Kind::Gradient, differences, move || gradient!(loss, morse, &x, &targets));
    case
}

#[test]
fn the_gradient_matches_differences() {
    case(2).check().unwrap();
}
