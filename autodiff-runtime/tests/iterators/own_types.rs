//! The user's own iterators, sums and collections, and trait objects.

use autodiff_runtime::prelude::*;
use std::iter::Sum;

#[derive(Differentiable)]
struct Logistic {
    x: f64,
    rate: f64,
}

#[differentiable]
impl Iterator for Logistic {
    type Item = f64;

    fn next(&mut self) -> Option<Self::Item> {
        self.x *= self.rate * (1.0 - self.x);
        Some(self.x)
    }
}

#[derive(Differentiable)]
struct Squares(f64);

#[differentiable]
impl Sum<f64> for Squares {
    fn sum<I: Iterator<Item = f64>>(terms: I) -> Self {
        Squares(terms.map(|x| x * x).sum())
    }
}

#[differentiable]
impl FromIterator<f64> for Squares {
    fn from_iter<I: IntoIterator<Item = f64>>(terms: I) -> Self {
        terms.into_iter().sum()
    }
}

#[differentiable]
fn first_two(values: &mut dyn Iterator<Item = f64>) -> f64 {
    values.next().unwrap() * values.next().unwrap()
}

cases! { items |p|
    iterator: Logistic { x: p[0], rate: p[2] }.skip(1).take(3);
    iterator_by_reference: {
        let mut orbit = Logistic { x: p[0], rate: p[2] };
        orbit.next();
        orbit.by_ref().take(2).count();
        orbit.take(2)
    };
    boxed_object: {
        let chosen: Box<dyn Iterator<Item = &f64>> =
            if p[0] > 0.0 { Box::new(p.iter().rev()) } else { Box::new(p.iter()) };
        chosen.map(|x| x * x)
    };
}

cases! { values |p|
    sum: p.iter().copied().sum::<Squares>().0;
    collect: p.iter().copied().collect::<Squares>().0;
    borrowed_object: first_two(&mut p.iter().map(|x| x * x));
}
