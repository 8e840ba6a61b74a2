//! A five-point stencil: a population diffuses and grows on a square grid with a hostile border.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;

const DIFFUSION: f64 = 0.2;
const GROWTH: f64 = 0.01;

/// One explicit step of the Fisher-KPP equation, on the interior of a grid that is `width` wide.
#[differentiable]
fn step(now: &[f64], next: &mut [f64], width: usize) {
    for row in 1..width - 1 {
        for column in 1..width - 1 {
            let i = row * width + column;
            let laplacian = now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4.0 * now[i];
            next[i] = now[i] + DIFFUSION * laplacian + GROWTH * now[i] * (1.0 - now[i]);
        }
    }
}

#[differentiable]
fn final_energy(initial: &[f64], side: usize, steps: usize) -> f64 {
    let width = side + 2;
    let mut now = vec![0.0; width * width];
    let mut next = vec![0.0; width * width];
    for row in 0..side {
        for column in 0..side {
            now[(row + 1) * width + column + 1] = initial[row * side + column];
        }
    }
    for _ in 0..steps {
        step(&now, &mut next, width);
        std::mem::swap(&mut now, &mut next);
    }
    let mut energy = 0.0;
    for i in 0..now.len() {
        energy += now[i] * now[i];
    }
    energy
}

pub struct Stencil {
    pub side: usize,
    pub steps: usize,
}

/// Sets each interior cell of `target` from its position, its value in `grid` and the sum of its neighbours.
#[inline]
fn sweep(grid: &[f64], target: &mut [f64], width: usize, update: impl Fn(usize, f64, f64) -> f64) {
    let side = width - 2;
    for start in (1..=side).map(|row| row * width + 1) {
        let [left, centre, right, above, below] =
            [start - 1, start, start + 1, start - width, start + width].map(|from| &grid[from..][..side]);
        let target = &mut target[start..][..side];
        for i in 0..side {
            target[i] = update(start + i, centre[i], left[i] + right[i] + above[i] + below[i]);
        }
    }
}

impl Workload for Stencil {
    type Point = Vec<f64>;

    fn point(&self) -> Vec<f64> {
        Random::new(1).uniform(self.side * self.side)
    }

    fn plain(&self, initial: &Vec<f64>) -> f64 {
        final_energy(initial, self.side, self.steps)
    }

    fn gradient(&self, initial: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(final_energy, initial, self.side, self.steps)
    }

    fn jvp(&self, initial: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(final_energy, initial => direction.clone(), self.side, self.steps)
    }

    /// Keeps every grid. The Laplacian is symmetric, so the adjoint gathers by the same stencil.
    fn hand(&self, initial: &Vec<f64>) -> (f64, Vec<f64>) {
        const KEPT: f64 = 1.0 - 4.0 * DIFFUSION + GROWTH;
        let (side, width) = (self.side, self.side + 2);
        let area = width * width;
        let mut grids = vec![0.0; (self.steps + 1) * area];
        for (target, row) in grids[width + 1..].chunks_mut(width).zip(initial.chunks_exact(side)) {
            target[..side].copy_from_slice(row);
        }
        for time in 0..self.steps {
            let (now, next) = grids[time * area..].split_at_mut(area);
            sweep(now, next, width, |_, here, around| here * (KEPT - GROWTH * here) + DIFFUSION * around);
        }

        let (history, last) = grids.split_at(self.steps * area);
        let mut adjoint: Vec<f64> = last.iter().map(|density| 2.0 * density).collect();
        let mut earlier = vec![0.0; area];
        for grid in history.chunks_exact(area).rev() {
            sweep(&adjoint, &mut earlier, width, |i, here, around| {
                here * (KEPT - 2.0 * GROWTH * grid[i]) + DIFFUSION * around
            });
            std::mem::swap(&mut adjoint, &mut earlier);
        }
        let rows: Vec<_> = adjoint[width + 1..].chunks(width).take(side).map(|row| &row[..side]).collect();
        (last.iter().map(|density| density * density).sum(), rows.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Builder, assert_hand_matches_differences};

    #[test]
    fn the_hand_gradient_matches_differences() {
        assert_hand_matches_differences(&Stencil { side: 4, steps: 3 });
    }

    #[test]
    fn every_program_agrees_with_the_hand_gradient() {
        Builder::new(Stencil { side: 4, steps: 3 }).build().check().unwrap();
    }
}
