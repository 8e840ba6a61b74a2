//! Pollutant at the mouth of a river, with shared reaches, boxed decay laws and a visitor.

use autodiff_runtime::prelude::*;
use std::rc::Rc;

#[derive(Differentiable)]
struct Reach {
    load: f64,
    length: f64,
    upstream: Vec<Rc<Reach>>,
    bypass: Option<Box<Reach>>,
}

#[differentiable]
fn reach(load: f64, length: f64, upstream: &[&Rc<Reach>]) -> Reach {
    Reach { load, length, upstream: upstream.iter().map(|&r| Rc::clone(r)).collect(), bypass: None }
}

#[differentiable]
fn visit<F: FnMut(&Reach, f64)>(reach: &Reach, below: f64, visitor: &mut F) {
    let distance = below + reach.length;
    visitor(reach, distance);
    for tributary in reach.upstream.iter().map(Rc::as_ref).chain(reach.bypass.as_deref()) {
        visit(tributary, distance, visitor);
    }
}

#[differentiable]
fn decay(kind: &str, rate: f64) -> Box<dyn Fn(f64) -> f64> {
    match kind {
        "first order" => Box::new(move |x| (-rate * x).exp()),
        _ => Box::new(move |x| (1.0 + rate * x).recip()),
    }
}

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    fn weight(index: usize) -> f64 {
        1.0 / (1 + index) as f64
    }
    let spring = Rc::new(reach(p[0], 2.0, &[]));
    let farm = Rc::new(reach(p[1], p[2], &[&spring]));
    let mut mouth = reach(0.1, 1.0, &[&farm, &spring]);
    mouth.bypass.get_or_insert_with(|| Box::new(reach(p[0], 0.5, &[]))).load *= p[1];
    ["first order", "second order"]
        .into_iter()
        .enumerate()
        .map(|(index, kind)| {
            let (survival, mut total) = (decay(kind, p[3]), 0.0);
            visit(&mouth, 0.0, &mut |reach, distance| total += reach.load * survival(distance));
            weight(index) * total
        })
        .sum()
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[0.5, 1.2, 3.0, 0.2]);
}
