//! Revenue of a progressive tax, with let chains, slice patterns and an error type.

use autodiff_runtime::prelude::*;

#[derive(Debug)]
enum Invalid {
    Empty,
    Rate(usize),
}

const HOUSEHOLDS: [(f64, Option<u8>); 4] = [(18.0, None), (35.0, Some(2)), (61.0, Some(0)), (140.0, Some(1))];

#[differentiable]
fn due(income: f64, schedule: &[(f64, f64)]) -> Result<f64, Invalid> {
    match schedule {
        [] => Err(Invalid::Empty),
        [(_, rate), rest @ ..] if !(0.0..1.0).contains(rate) => Err(Invalid::Rate(rest.len())),
        [(floor, rate)] => Ok(rate * (income - floor).max(0.0)),
        [lower @ .., (floor, rate)] => Ok(rate * (income - floor).max(0.0) + due(income.min(*floor), lower)?),
    }
}

#[differentiable]
fn revenue(p: &[f64]) -> Result<f64, Invalid> {
    let (credit, brackets) = p.split_last().ok_or(Invalid::Empty)?;
    let (floors, rates) = brackets.split_at(brackets.len() / 2);
    let schedule: Vec<_> = floors.iter().copied().zip(rates.iter().cloned()).collect();
    let bills = HOUSEHOLDS
        .iter()
        .map(|&(income, children)| {
            let mut bill = due(income, &schedule)?;
            if let Some(n) = children
                && n > 0
                && let relief = credit * n as f64
                && relief < bill
            {
                bill -= relief;
            }
            Ok(bill)
        })
        .collect::<Result<Vec<_>, Invalid>>()?;
    Ok(bills.iter().rev().enumerate().map(|(rank, bill)| bill / (1 + rank) as f64).sum())
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    match revenue(p) {
        Ok(total) => total.ln(),
        Err(Invalid::Rate(above)) => panic!("bad rate with {above} brackets above it"),
        Err(error) => panic!("{error:?}"),
    }
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[10.0, 30.0, 80.0, 0.1, 0.25, 0.4, 0.6]);
}
