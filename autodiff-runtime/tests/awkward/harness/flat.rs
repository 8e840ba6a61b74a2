//! A row's result and its oracle's, as lists of numbers in the same order.

use super::Exact;
use autodiff_runtime::prelude::*;

/// A result of a row. A table implements it for the types of its own crate.
#[differentiable]
pub trait Flat: Sized {
    fn flat(self) -> Vec<f64>;
}

#[differentiable]
impl Flat for f64 {
    fn flat(self) -> Vec<f64> {
        vec![self]
    }
}

#[differentiable]
impl Flat for f32 {
    fn flat(self) -> Vec<f64> {
        vec![self as f64]
    }
}

#[differentiable]
impl<T: Flat> Flat for Vec<T> {
    fn flat(self) -> Vec<f64> {
        let mut floats = Vec::new();
        for part in self {
            floats.append(&mut part.flat());
        }
        floats
    }
}

#[differentiable]
impl<T: Flat, const N: usize> Flat for [T; N] {
    fn flat(self) -> Vec<f64> {
        Vec::from(self).flat()
    }
}

#[differentiable]
impl<T: Flat> Flat for Option<T> {
    fn flat(self) -> Vec<f64> {
        match self {
            Some(part) => part.flat(),
            None => Vec::new(),
        }
    }
}

#[differentiable]
impl<A: Flat, B: Flat> Flat for (A, B) {
    fn flat(self) -> Vec<f64> {
        let (first, second) = self;
        let mut floats = first.flat();
        floats.append(&mut second.flat());
        floats
    }
}

#[differentiable]
impl<A: Flat, B: Flat, C: Flat> Flat for (A, B, C) {
    fn flat(self) -> Vec<f64> {
        let (first, second, third) = self;
        (first, (second, third)).flat()
    }
}

/// A result of an oracle.
pub trait Exacts {
    fn exacts(self) -> Vec<Exact>;
}

impl Exacts for Exact {
    fn exacts(self) -> Vec<Exact> {
        vec![self]
    }
}

impl Exacts for f64 {
    fn exacts(self) -> Vec<Exact> {
        vec![self.into()]
    }
}

impl Exacts for &[Exact] {
    fn exacts(self) -> Vec<Exact> {
        self.to_vec()
    }
}

impl<T: Exacts> Exacts for Vec<T> {
    fn exacts(self) -> Vec<Exact> {
        self.into_iter().flat_map(T::exacts).collect()
    }
}

impl<T: Exacts, const N: usize> Exacts for [T; N] {
    fn exacts(self) -> Vec<Exact> {
        Vec::from(self).exacts()
    }
}

impl<T: Exacts> Exacts for Option<T> {
    fn exacts(self) -> Vec<Exact> {
        self.map_or(Vec::new(), T::exacts)
    }
}

impl<A: Exacts, B: Exacts> Exacts for (A, B) {
    fn exacts(self) -> Vec<Exact> {
        [self.0.exacts(), self.1.exacts()].concat()
    }
}

impl<A: Exacts, B: Exacts, C: Exacts> Exacts for (A, B, C) {
    fn exacts(self) -> Vec<Exact> {
        (self.0, (self.1, self.2)).exacts()
    }
}
