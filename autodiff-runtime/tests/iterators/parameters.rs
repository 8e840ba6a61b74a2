//! Iterators that are passed to and returned from the user's functions.

use autodiff_runtime::prelude::*;

#[differentiable]
fn horner(coefficients: impl Iterator<Item = f64>, x: f64) -> f64 {
    coefficients.fold(0.0, |sum, c| sum * x + c)
}

#[differentiable]
fn norm<'a, I: IntoIterator<Item = &'a f64>>(values: I) -> f64 {
    let mut total = 0.0;
    for x in values {
        total += x * x;
    }
    total.sqrt()
}

#[differentiable]
fn ends<I>(values: I) -> f64
where
    I: DoubleEndedIterator<Item = f64> + ExactSizeIterator + Clone,
{
    let n = values.len() as f64;
    values.clone().zip(values.rev()).map(|(a, b)| a * b.sin()).sum::<f64>() / n
}

#[differentiable]
fn take_two(values: &mut impl Iterator<Item = f64>) -> f64 {
    values.next().unwrap() * values.next().unwrap()
}

#[differentiable]
fn take_one(values: &mut std::slice::Iter<f64>) -> f64 {
    values.next().unwrap().exp()
}

#[differentiable]
fn differences(p: &[f64]) -> impl DoubleEndedIterator<Item = f64> {
    p.windows(2).map(|w| w[1] * w[1] - w[0])
}

#[differentiable]
fn scaled(values: impl Iterator<Item = f64>, k: f64) -> impl Iterator<Item = f64> {
    values.map(move |x| k * x)
}

#[differentiable]
fn rows(p: &[f64]) -> std::slice::Chunks<'_, f64> {
    p.chunks(2)
}

cases! { values |p|
    adaptor: horner(p.iter().map(|x| x * x), p[0]);
    constant: horner((1..4).map(f64::from), p[0]);
    collections: norm(p) * norm(&p[1..].to_vec()) * norm(&[p[0], 1.0]) * norm(p.iter().skip(3));
    further_bounds: ends(p.iter().map(|x| x * x));
    lent: { let mut squares = p.iter().map(|x| x * x); take_two(&mut squares) / take_two(&mut squares) };
    lent_under_its_own_type: { let mut rest = p.iter(); take_one(&mut rest) * take_one(&mut rest) };
    returned_and_passed_on: horner(scaled(differences(p), p[1]), p[0]);
}

cases! { items |p|
    returned: differences(p).rev();
    returned_to_flat_map: p.chunks(3).flat_map(|c| differences(c));
    returned_under_its_own_type: rows(p).map(|row| row[0] * row[1]);
}
