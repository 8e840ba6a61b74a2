//! Methods without derivatives, called where nothing varying can come out of them.

use autodiff_runtime::prelude::*;

struct Counter(u32);

impl Counter {
    fn draw(&mut self) -> f64 {
        self.0 += 1;
        self.0.into()
    }
}

struct Table([f64; 2]);

impl Table {
    fn entry_at(&self, i: usize) -> f64 {
        self.0[i]
    }
}

#[derive(Differentiable)]
struct Model {
    weights: Vec<f64>,
    #[no_derivative]
    table: Table,
}

impl Model {
    fn size(&self) -> usize {
        self.weights.len()
    }
}

#[differentiable(wrt(x))]
fn jitter(x: f64, counter: &mut Counter) -> f64 {
    x * counter.draw()
}

#[differentiable]
fn score(model: &Model) -> f64 {
    let mut counter = Counter(0);
    let size = model.size();
    let first = jitter(model.weights[0], &mut counter);
    (first + model.weights[1] * counter.draw() * model.table.entry_at(1)) / size as f64
}

#[test]
fn has_its_derivatives() {
    // (a + 2 * 7 b) / 2.
    let model = Model { weights: vec![4.0, 1.0], table: Table([5.0, 7.0]) };
    let (value, gradient) = value_and_gradient!(score, &model);
    assert_eq!((value, gradient.weights), (9.0, vec![0.5, 7.0]));
}
