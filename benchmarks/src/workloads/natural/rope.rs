//! The energy of a rope that stretches, bends and hangs: a loop over vectors with operators.

use crate::case::Workload;
use crate::random::Random;
use crate::workloads::ba::Vector;
use autodiff_runtime::prelude::*;

const REST: f64 = 0.9;
const STIFFNESS: f64 = 0.2;
const WEIGHT: f64 = 0.05;

#[differentiable]
fn energy(knots: &[Vector]) -> f64 {
    let mut total = 0.0;
    for three in knots.windows(3) {
        let (link, next) = (three[1] - three[0], three[2] - three[1]);
        let (stretch, bend) = (link.dot(link).sqrt() - REST, next - link);
        total += stretch * stretch + STIFFNESS * bend.dot(bend) + WEIGHT * three[1].z;
    }
    total
}

pub struct Rope {
    pub knots: usize,
}

impl Workload for Rope {
    type Point = Vec<Vector>;

    fn point(&self) -> Vec<Vector> {
        let noise = Random::new(1).uniform(3 * self.knots);
        noise
            .chunks(3)
            .zip(0..)
            .map(|(it, i)| Vector { x: f64::from(i) + 0.3 * it[0], y: it[1], z: it[2] })
            .collect()
    }

    fn plain(&self, at: &Vec<Vector>) -> f64 {
        energy(at)
    }

    fn gradient(&self, at: &Vec<Vector>) -> (f64, Vec<Vector>) {
        value_and_gradient!(energy, at)
    }

    fn jvp(&self, at: &Vec<Vector>, direction: &Vec<Vector>) -> (f64, f64) {
        jvp!(energy, at => direction.clone())
    }

    fn hand(&self, at: &Vec<Vector>) -> (f64, Vec<Vector>) {
        let (mut total, mut gradient) = (0.0, at.zero_tangent());
        for (i, three) in at.windows(3).enumerate() {
            let (link, next) = (three[1] - three[0], three[2] - three[1]);
            let (length, bend) = (link.dot(link).sqrt(), next - link);
            total += (length - REST).powi(2) + STIFFNESS * bend.dot(bend) + WEIGHT * three[1].z;
            let of_next = bend * (2.0 * STIFFNESS);
            let of_link = link * (2.0 * (length - REST) / length) - of_next;
            gradient[i] = gradient[i] - of_link;
            gradient[i + 1] = gradient[i + 1] + of_link - of_next + Vector { x: 0.0, y: 0.0, z: WEIGHT };
            gradient[i + 2] = gradient[i + 2] + of_next;
        }
        (total, gradient)
    }
}
