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

#[derive(Differentiable)]
struct Series<T>(Vec<T>);

#[differentiable]
impl<'a, T: Scalar> IntoIterator for &'a Series<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0[1..].iter()
    }
}

#[differentiable]
impl<'a> IntoIterator for &'a mut Series<f64> {
    type Item = &'a mut f64;
    type IntoIter = std::slice::IterMut<'a, f64>;

    fn into_iter(self) -> std::slice::IterMut<'a, f64> {
        self.0[0] *= self.0[1];
        self.0.iter_mut()
    }
}

#[differentiable]
impl IntoIterator for Squares {
    type Item = f64;
    type IntoIter = Logistic;

    fn into_iter(self) -> Logistic {
        Logistic { x: 0.3, rate: self.0.sin() }
    }
}

cases! { items |p|
    into_iterator: Squares(p[0]).into_iter().take(3);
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
    borrowed_collection: {
        let (mut series, mut total) = (Series(p.to_vec()), 0.0);
        for term in &mut series {
            *term *= p[1];
        }
        for term in &series {
            total += term * term;
        }
        total * p.iter().zip(&series).map(|(a, b)| a * b).sum::<f64>() + (&series).into_iter().rev().next().unwrap()
    };
    sum: p.iter().copied().sum::<Squares>().0;
    collect: p.iter().copied().collect::<Squares>().0;
    borrowed_object: first_two(&mut p.iter().map(|x| x * x));
}

#[derive(Differentiable)]
struct Cubes<'a> {
    rest: &'a [f64],
}

#[differentiable]
impl Iterator for Cubes<'_> {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        let first = *self.rest.first()?;
        self.rest = &self.rest[1..];
        Some(first.powi(3))
    }
}

#[test]
fn an_iterator_may_elide_its_lifetime() {
    assert_eq!(gradient!(|rest: &[f64]| Cubes { rest }.sum::<f64>(), &[1.0, 2.0]), [3.0, 12.0]);
}

#[derive(Differentiable)]
struct Gain<I> {
    source: I,
    factor: f64,
}

#[differentiable]
impl<I: Iterator<Item = f64>> Gain<I> {
    fn new(source: I, factor: f64) -> Self {
        Self { source, factor }
    }
}

#[differentiable]
impl<I: Iterator<Item = f64>> Iterator for Gain<I> {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        Some(self.factor * self.source.next()?)
    }
}

#[test]
fn an_adaptor_holds_any_iterator_that_can_be_followed() {
    #[differentiable]
    fn of_slice(x: &[f64], factor: f64) -> f64 {
        Gain::new(Gain::new(x.iter().map(|x| x * x), factor), factor).sum()
    }
    assert_eq!(gradient!(of_slice, &[1.0, 2.0], 3.0), (vec![18.0, 36.0], 30.0));

    #[differentiable]
    fn second(items: &mut impl Iterator<Item = f64>) -> f64 {
        items.nth(1).unwrap()
    }
    #[differentiable]
    fn of_own(rate: f64) -> f64 {
        let mut map = Logistic { x: 0.5, rate };
        let first = Gain::new(&mut map, 4.0).next().unwrap();
        first + second(&mut Gain::new(Logistic { x: 0.5, rate }, 1.0)) + map.x
    }
    // The first two items are `r / 4` and `r² (4 - r) / 16`.
    assert_eq!(gradient!(of_own, 2.0), 1.0 + 0.25 + 0.25);
    assert_eq!(jvp!(of_own, 2.0 => 1.0).1, 1.5);
}

#[differentiable]
impl Extend<f64> for Squares {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, terms: I) {
        for term in terms {
            self.0 += term * term;
        }
    }
}

#[test]
fn a_marked_extend_is_followed() {
    #[differentiable]
    fn f(x: f64) -> f64 {
        let mut total = Squares(0.0);
        total.extend([x, 2.0 * x]);
        total.0
    }
    assert_eq!(gradient!(f, 3.0), 30.0);
}
