//! Methods that need no derivative, on each kind of receiver, beside marked ones that take it in each way.

use autodiff_runtime::prelude::*;
use std::rc::Rc;

type Level = usize;

#[derive(Clone, Copy, Differentiable)]
enum Rounding {
    Down,
    Up,
}

impl Rounding {
    fn offset(self) -> f64 {
        match self {
            Self::Down => 0.25,
            Self::Up => 0.75,
        }
    }
}

struct Counter(u32);

impl Counter {
    fn next(&mut self) -> f64 {
        self.0 += 1;
        f64::from(self.0)
    }

    fn weight(&self, level: Level) -> f64 {
        level as f64 + 0.5
    }
}

#[derive(Differentiable)]
struct Grid {
    knots: Vec<f64>,
    rounding: Rounding,
    #[no_derivative]
    counter: Counter,
}

impl Grid {
    fn len(&self) -> usize {
        self.knots.len()
    }

    fn locate(&self, x: f64) -> Option<usize> {
        self.knots.iter().position(|&knot| knot > x)
    }

    fn is_sorted(&self) -> bool {
        self.knots.is_sorted()
    }
}

#[differentiable]
impl Grid {
    fn new(knots: &[f64], rounding: Rounding) -> Self {
        Self { knots: knots.to_vec(), rounding, counter: Counter(0) }
    }

    fn knots(&self) -> &[f64] {
        &self.knots
    }

    fn stretch(&mut self, factor: f64) -> bool {
        assert!(self.is_sorted());
        for knot in &mut self.knots {
            *knot = *knot * factor + self.rounding.offset() * self.counter.next();
        }
        factor > 1.0
    }

    fn stretched(&mut self, factor: f64) -> &[f64] {
        self.stretch(factor);
        self.knots()
    }

    fn last_as<T: From<f64>>(&self) -> T {
        T::from(self.knots[0])
    }

    fn total(self) -> f64 {
        self.knots.into_iter().sum()
    }
}

#[differentiable]
fn owned(p: &[f64]) -> f64 {
    let mut grid = Grid::new(p, Rounding::Up);
    let cell = grid.locate(p[1] + 0.1).unwrap();
    let mut sum = p[cell] * cell as f64;
    if grid.stretch(p[2]) && grid.len() > 1 {
        sum += grid.stretched(p[0])[1] * grid.len() as f64;
    }
    sum += p.iter().map(|x| x * x / grid.len() as f64).sum::<f64>();
    sum * grid.total()
}

#[test]
fn on_a_variable() {
    acceptance::check!(owned, &[0.7, 1.3, 2.1]);
}

#[differentiable]
fn held(p: &[f64]) -> f64 {
    let mut grids = vec![Box::new(Grid::new(p, Rounding::Down)), Box::new(Grid::new(&p[1..], Rounding::Up))];
    grids[0].stretch(p[0]);
    assert!(grids[1].is_sorted());
    let mut views = Vec::new();
    for grid in &mut grids {
        views.push(grid.knots());
    }
    let sum = views[0][2] * views[1][0];
    let shared = Rc::new(Grid::new(p, Rounding::Down));
    let cells =
        grids.last().unwrap().len() + shared.locate(p[0] + 0.1).unwrap() + Grid::new(p, Rounding::Up).len();
    sum * shared.knots()[1] * cells as f64
}

#[test]
fn through_pointers_elements_and_temporaries() {
    acceptance::check!(held, &[0.7, 1.3, 2.1]);
}

fn doubled(level: Level) -> f64 {
    2.0 * level as f64
}

#[differentiable]
fn aliased(x: f64, level: Level) -> f64 {
    let counter = Counter(0);
    x * doubled(level) * counter.weight(level)
}

#[test]
fn an_alias_of_an_integer_is_discrete() {
    assert_eq!(gradient!(aliased, 1.0, 3).0, 21.0);
}

#[differentiable]
fn inferred(p: &[f64]) -> f64 {
    let grid = Grid::new(p, Rounding::Up);
    let first: f64 = grid.last_as();
    first * p[1]
}

#[test]
fn a_result_may_be_inferred_later() {
    assert_eq!(gradient!(inferred, &[2.0, 3.0]), [3.0, 2.0]);
}
