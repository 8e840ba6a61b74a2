//! Operands are evaluated, and temporaries dropped, in Rust's order.

use autodiff_runtime::prelude::*;
use std::cell::Cell;
use std::ops::{Index, SubAssign};
use std::sync::{Mutex, MutexGuard};

struct Tickets {
    upcoming: usize,
}

impl Tickets {
    fn draw(&mut self) -> usize {
        self.upcoming += 1;
        self.upcoming - 1
    }
}

#[derive(Clone, Copy, Differentiable)]
struct Tank(f64);

#[differentiable]
impl Tank {
    fn share(&self, parts: f64) -> f64 {
        self.0 / parts
    }
}

#[differentiable]
impl SubAssign for Tank {
    fn sub_assign(&mut self, drained: Tank) {
        self.0 -= drained.0;
    }
}

#[test]
fn a_receiver_comes_before_its_arguments() {
    #[differentiable]
    fn ration(x: f64) -> f64 {
        let (tanks, crews) = ([Tank(12.0), Tank(100.0)], [x, 1.0]);
        let mut tickets = Tickets { upcoming: 0 };
        tanks[tickets.upcoming].share(crews[tickets.draw()])
    }
    // 12 / x
    assert_slope!(ration(2.0), -3.0);
}

#[test]
fn an_overloaded_assignment_starts_on_the_left() {
    #[differentiable]
    fn left_over(x: f64) -> f64 {
        let (mut tanks, leaks) = ([Tank(9.0); 2], [x, x * x]);
        let mut tickets = Tickets { upcoming: 0 };
        tanks[tickets.draw()] -= Tank(leaks[tickets.draw()]);
        tanks[0].0 + 2.0 * tanks[1].0
    }
    // 27 - x²
    assert_slope!(left_over(4.0), -8.0);
}

#[test]
fn an_assignment_of_floats_starts_on_the_right() {
    #[differentiable]
    fn left_over(x: f64) -> f64 {
        let (mut tanks, leaks) = ([9.0_f64; 2], [x, x * x]);
        let mut tickets = Tickets { upcoming: 0 };
        tanks[tickets.draw()] -= leaks[tickets.draw()];
        tanks[0] + 2.0 * tanks[1]
    }
    // 27 - 2x
    assert_slope!(left_over(4.0), -2.0);
}

#[derive(Differentiable)]
struct Histogram {
    bins: Vec<f64>,
}

#[differentiable]
impl Histogram {
    fn bump(&mut self, bin: usize, weight: f64) {
        self.bins[bin] += weight;
    }

    fn fill(&mut self, x: f64) {
        let mut tickets = Tickets { upcoming: 1 };
        for _ in 0..3 {
            self.bump(tickets.upcoming, x / tickets.draw() as f64);
        }
    }
}

#[test]
fn a_setters_arguments_go_from_left_to_right() {
    #[differentiable]
    fn middle_bin(x: f64) -> f64 {
        let mut histogram = Histogram { bins: vec![0.0; 5] };
        histogram.fill(x);
        histogram.bins[2]
    }
    assert_slope!(middle_bin(7.0), 0.5);
}

#[derive(Differentiable)]
struct Quote<'a> {
    total: f64,
    #[no_derivative]
    _hold: MutexGuard<'a, f64>,
}

#[differentiable(wrt(amount))]
fn quote<'a>(tariff: &'a Mutex<f64>, amount: f64) -> Quote<'a> {
    let hold = tariff.try_lock().expect("the last quote was dropped");
    Quote { total: amount * amount + *hold, _hold: hold }
}

#[test]
fn a_temporary_ends_with_its_statement() {
    #[differentiable]
    fn resold(x: f64) -> f64 {
        let tariff = Mutex::new(1.0);
        let wholesale = quote(&tariff, x).total;
        let retail = quote(&tariff, wholesale).total;
        retail - x
    }
    // (x² + 1)² + 1 - x
    assert_slope!(resold(2.0), 39.0);
}

/// Raises a level for as long as it lives.
struct Raised<'a>(&'a Cell<u8>);

impl<'a> Raised<'a> {
    fn new(level: &'a Cell<u8>) -> Self {
        level.set(level.get() + 1);
        Self(level)
    }

    fn parts(&self) -> f64 {
        2.0
    }
}

impl Drop for Raised<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}

#[differentiable]
fn divided(x: f64, parts: f64) -> f64 {
    x / parts
}

#[test]
fn an_arguments_temporary_outlives_its_call() {
    #[differentiable]
    fn weighted(x: f64) -> f64 {
        let (level, tanks, halve) = (Cell::new(0), [Tank(x)], |y: f64, parts: f64| y / parts);
        divided(x, Raised::new(&level).parts()) * f64::from(level.get())
            + tanks[0].share(Raised::new(&level).parts()) * f64::from(level.get())
            + halve(x, Raised::new(&level).parts()) * f64::from(level.get())
    }
    // (1 + 2 + 3) x / 2
    assert_slope!(weighted(5.0), 3.0);
}

#[test]
fn what_a_parameter_leaves_unbound_lives_through_the_body() {
    #[differentiable]
    fn weighted(x: f64) -> f64 {
        let level = Cell::new(0);
        let scaled = |_: Raised<'_>, y: f64| y * f64::from(level.get());
        scaled(Raised::new(&level), x)
    }
    assert_slope!(weighted(5.0), 1.0);
}

/// Its first tank is whichever has its turn.
struct Rota {
    tanks: [Tank; 2],
    turn: Cell<usize>,
}

impl Rota {
    fn pass_on(&self) -> f64 {
        self.turn.set(1 - self.turn.get());
        1.0
    }
}

impl Index<usize> for Rota {
    type Output = Tank;

    fn index(&self, offset: usize) -> &Tank {
        &self.tanks[(self.turn.get() + offset) % 2]
    }
}

#[test]
fn a_receivers_own_index_comes_before_the_arguments() {
    #[differentiable]
    fn ration(x: f64) -> f64 {
        let rota = Rota { tanks: [Tank(12.0), Tank(100.0)], turn: Cell::new(0) };
        rota[0].share(x * rota.pass_on())
    }
    // 12 / x
    assert_slope!(ration(2.0), -3.0);
}
