//! The surface area of a map of heights, which is read through an `Index` impl.

use crate::case::Workload;
use crate::random::Random;
use autodiff_runtime::prelude::*;
use std::ops::Index;

#[derive(Differentiable)]
struct Heights<'a> {
    side: usize,
    cells: &'a [f64],
}

#[differentiable]
impl Index<(usize, usize)> for Heights<'_> {
    type Output = f64;
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.cells[row * self.side + column]
    }
}

#[differentiable]
fn area(cells: &[f64], side: usize) -> f64 {
    let (heights, mut total) = (Heights { side, cells }, 0.0);
    for row in 1..side {
        for column in 1..side {
            let here = heights[(row, column)];
            let (south, east) = (here - heights[(row - 1, column)], here - heights[(row, column - 1)]);
            total += (1.0 + south * south + east * east).sqrt();
        }
    }
    total
}

pub struct Terrain {
    pub side: usize,
}

impl Workload for Terrain {
    type Point = Vec<f64>;

    fn point(&self) -> Vec<f64> {
        Random::new(1).uniform(self.side * self.side)
    }

    fn plain(&self, at: &Vec<f64>) -> f64 {
        area(at, self.side)
    }

    fn gradient(&self, at: &Vec<f64>) -> (f64, Vec<f64>) {
        value_and_gradient!(area, at, self.side)
    }

    fn jvp(&self, at: &Vec<f64>, direction: &Vec<f64>) -> (f64, f64) {
        jvp!(area, at => direction.clone(), self.side)
    }

    fn hand(&self, at: &Vec<f64>) -> (f64, Vec<f64>) {
        let (side, mut total, mut gradient) = (self.side, 0.0, vec![0.0; at.len()]);
        for row in 1..side {
            for i in row * side + 1..(row + 1) * side {
                let (south, east) = (at[i] - at[i - side], at[i] - at[i - 1]);
                let patch = (1.0 + south * south + east * east).sqrt();
                let (of_south, of_east) = (south / patch, east / patch);
                total += patch;
                gradient[i] += of_south + of_east;
                gradient[i - side] -= of_south;
                gradient[i - 1] -= of_east;
            }
        }
        (total, gradient)
    }
}
