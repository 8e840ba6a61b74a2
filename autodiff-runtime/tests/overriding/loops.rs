//! A rule wins where a call would otherwise be inlined.

use autodiff_runtime::prelude::*;

#[differentiable]
fn replaced(x: f64) -> f64 {
    x * x
}

#[derivative(of = replaced)]
fn replaced_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (x * x, |v| 100.0 * v)
}

#[differentiable]
fn calls_replaced(x: f64) -> f64 {
    3.0 * replaced(x)
}

#[differentiable]
fn calls_replaced_in_a_loop(xs: &[f64]) -> f64 {
    xs.iter().map(|x| calls_replaced(*x)).sum()
}

#[test]
fn a_rule_wins_however_deep_the_call() {
    assert_eq!(gradient!(calls_replaced, 2.0), 300.0);
    assert_eq!(gradient!(calls_replaced_in_a_loop, &[1.0, 2.0]), [300.0, 300.0]);
}

#[derive(Differentiable)]
struct Row(Vec<f64>);

#[differentiable]
impl Row {
    fn get(&self, position: usize) -> f64 {
        self.0[position]
    }

    fn sealed(&self, position: usize) -> f64 {
        self.0[position]
    }

    fn total(&self) -> f64 {
        (0..self.0.len()).map(|i| self.sealed(i) + self.get(i)).sum()
    }
}

#[derivative(of = Row::sealed)]
fn sealed_vjp(row: &Row, position: usize) -> (f64, impl Fn(f64) -> RowTangent + use<>) {
    let zero = row.zero_tangent();
    (row.sealed(position), move |_| zero.clone())
}

#[test]
fn a_rule_wins_over_an_accessor_in_a_loop() {
    assert_eq!(gradient!(Row::total, &Row(vec![0.5; 40])).0, [1.0; 40]);
}
