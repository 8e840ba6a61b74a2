//! Yield of an irrigated field, on a generic grid with `Index` and borrowing accessors.

use autodiff_runtime::prelude::*;
use std::ops::{Index, IndexMut};

type Cell = (usize, usize);

#[derive(Clone, Differentiable)]
struct Grid<T, const W: usize> {
    cells: Vec<T>,
    #[no_derivative]
    pitch: f64,
}

#[differentiable]
impl<T: Clone, const W: usize> Grid<T, W> {
    fn filled(rows: usize, value: T) -> Self {
        Self { cells: vec![value; rows * W], pitch: 0.5 }
    }
    fn rows(&self) -> usize {
        self.cells.len() / W
    }
    fn row(&self, r: usize) -> &[T] {
        &self.cells[r * W..][..W]
    }
    fn get_mut(&mut self, (r, c): Cell) -> Option<&mut T> {
        if c < W { self.cells.get_mut(r * W + c) } else { None }
    }
    fn iter(&self) -> impl Iterator<Item = &T> {
        self.cells.iter()
    }
    #[no_derivative]
    fn area(&self) -> f64 {
        self.pitch * self.pitch
    }
}

#[differentiable]
impl<T, const W: usize> Index<Cell> for Grid<T, W> {
    type Output = T;
    fn index(&self, (r, c): Cell) -> &T {
        &self.cells[r * W + c]
    }
}

#[differentiable]
impl<T, const W: usize> IndexMut<Cell> for Grid<T, W> {
    fn index_mut(&mut self, (r, c): Cell) -> &mut T {
        &mut self.cells[r * W + c]
    }
}

#[derive(Clone, Differentiable)]
struct Plot {
    water: f64,
    biomass: f64,
}

fn driest(row: &[Plot]) -> usize {
    (0..row.len()).min_by(|&a, &b| row[a].water.total_cmp(&row[b].water)).unwrap()
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let mut field: Grid<Plot, 3> = Grid::filled(2, Plot { water: p[0], biomass: 0.1 });
    field[(0, 1)].water *= 0.7;
    field[(1, 2)].water *= 0.6;
    for _ in 0..2 {
        let before = field.clone();
        for r in 0..field.rows() {
            let c = driest(before.row(r));
            field[(r, c)].water += 0.1 * p[1];
            if let Some(Plot { water, biomass }) = field.get_mut((r, c + 1)) {
                *water += 0.05 * p[1];
                *biomass *= 1.0 + p[2] * before[(r, c)].water;
            }
        }
    }
    field.area() * field.iter().map(|plot| plot.biomass * plot.water.sqrt()).sum::<f64>()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.8, 0.5, 0.3]);
}
