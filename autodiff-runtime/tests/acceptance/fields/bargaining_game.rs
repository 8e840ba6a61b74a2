//! Value of a bargaining game between two soft-maximising players, by mutual recursion.

use autodiff_runtime::prelude::*;
use std::collections::HashMap;

type Memo = HashMap<(u8, bool), f64>;

#[differentiable]
fn soft_best<I>(values: I, sharpness: f64) -> f64
where
    I: IntoIterator<Item = f64>,
{
    values.into_iter().map(|v| (sharpness * v).exp()).reduce(|a, b| a + b).map_or(0.0, f64::ln) / sharpness
}

#[differentiable]
fn seller(rounds: u8, p: &[f64], payoff: &dyn Fn(f64) -> f64, memo: &mut Memo) -> f64 {
    if let Some(&known) = memo.get(&(rounds, true)) {
        return known;
    }
    let options: Vec<f64> = (1..=rounds.min(2))
        .map(|wait| p[0].powi(wait.into()) * buyer(rounds - wait, p, payoff, memo))
        .collect();
    let value = soft_best(options.into_iter().chain(std::iter::once(payoff(p[1]))), p[2]);
    memo.insert((rounds, true), value);
    value
}

#[differentiable]
fn buyer(rounds: u8, p: &[f64], payoff: &dyn Fn(f64) -> f64, memo: &mut Memo) -> f64 {
    let Some(left) = rounds.checked_sub(1) else { return payoff(0.5) };
    let counter = (left > 0).then(|| -seller(left, p, payoff, memo));
    -soft_best([Some(-payoff(1.0 - p[1])), counter].into_iter().flatten(), p[2])
}

#[differentiable]
fn apply_twice(f: fn(f64) -> f64, x: f64) -> f64 {
    f(f(x))
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let utility = |share: f64| share.powf(p[3]);
    apply_twice(f64::sin, seller(5, p, &utility, &mut Memo::new()))
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.9, 0.6, 3.0, 0.7]);
}
