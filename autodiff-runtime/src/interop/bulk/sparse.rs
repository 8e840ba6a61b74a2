//! Sparse linear maps, and the operations that only move floats.

use super::step::Term;
use super::vectors::{add_scaled, is_zero};
use super::{Input, Kept, Map, Step, Terms, Way, With};
use crate::real::scale;

/// The position, in an array, of each of a map's terms.
#[derive(Clone)]
pub enum Index {
    /// The term's own position.
    Same,
    /// The array has one float.
    Only,
    Table(Kept<u32>),
}

#[inline]
fn narrow(position: usize) -> u32 {
    u32::try_from(position).expect("an array has at most 2^32 floats")
}

impl Index {
    #[inline]
    pub fn table(positions: impl IntoIterator<Item = usize>) -> Self {
        Self::Table(positions.into_iter().map(narrow).collect())
    }

    /// For each position in an array of shape `to`, the position that is broadcast there from one of shape `from`.
    pub fn broadcast(from: &[usize], to: &[usize]) -> Self {
        let mut table = vec![0];
        let (mut lengths, mut stride) = (from.iter().rev(), 1);
        for &len in to.iter().rev() {
            let own = lengths.next().copied().unwrap_or(1);
            let step = if own == 1 { 0 } else { stride };
            table = (0..len).flat_map(|i| table.iter().map(move |position| position + i * step)).collect();
            stride *= own;
        }
        Self::table(table)
    }

    #[inline]
    pub(super) fn at(&self, term: usize) -> usize {
        match self {
            Self::Same => term,
            Self::Only => 0,
            Self::Table(table) => table[term] as usize,
        }
    }
}

pub enum Weights {
    All(f64),
    Each(Kept),
}

/// The map `result[results[t]] += weights[t] * operand[operands[t]]`, over `count` terms `t`.
pub struct Sparse {
    count: usize,
    results: Index,
    operands: Index,
    weights: Weights,
}

/// A step of `N` operands, each with a sparse map.
pub type Sparsely<const N: usize> = Step<[Option<Term<Sparse>>; N]>;

#[inline]
pub fn sparse(count: usize, results: Index, operands: Index, weights: Weights) -> Sparse {
    Sparse { count, results, operands, weights }
}

impl Sparse {
    /// The result, the operand and the weight of each term.
    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.count).map(|t| {
            let weight = match &self.weights {
                Weights::All(weight) => *weight,
                Weights::Each(weights) => weights[t],
            };
            (self.results.at(t), self.operands.at(t), weight)
        })
    }
}

impl Map for Sparse {
    fn as_sparse(&self) -> Option<&Sparse> {
        Some(self)
    }

    fn apply(&self, way: Way, source: &[f64], target: &mut [f64]) {
        let (count, results, operands) = (self.count, &self.results, &self.operands);
        let (from, to) = if way == Way::Push { (operands, results) } else { (results, operands) };
        match (from, to, &self.weights) {
            (Index::Same, Index::Same, &Weights::All(weight)) if weight.is_finite() => {
                add_scaled(target, weight, source)
            }
            (Index::Same, Index::Same, Weights::Each(weights)) => {
                target.iter_mut().zip(source).zip(&**weights).for_each(|((sum, &x), &w)| *sum += scale(x, w));
            }
            (Index::Only, Index::Same, &Weights::All(weight)) => {
                let term = scale(source[0], weight);
                target.iter_mut().for_each(|sum| *sum += term);
            }
            (Index::Only, Index::Same, Weights::Each(weights)) => {
                target.iter_mut().zip(&**weights).for_each(|(sum, &w)| *sum += scale(source[0], w));
            }
            (.., &Weights::All(w)) => {
                (0..count).for_each(|t| target[to.at(t)] += scale(source[from.at(t)], w))
            }
            (.., Weights::Each(w)) => {
                (0..count).for_each(|t| target[to.at(t)] += scale(source[from.at(t)], w[t]))
            }
        }
    }
}

/// The map of a function whose result is one float.
#[inline]
pub fn along_gradient(gradient: Kept) -> Sparse {
    sparse(gradient.len(), Index::Only, Index::Same, Weights::Each(gradient))
}

impl<T: Terms> Step<T> {
    /// The result has the operand's floats, in the same order.
    #[inline]
    pub fn copy(self, input: Input) -> With<T, Sparse> {
        let count = input.len();
        self.term(input, || sparse(count, Index::Same, Index::Same, Weights::All(1.0))).linear()
    }

    /// The result has some of the operand's floats: `moves` gives each position in it, and the one copied there.
    #[inline]
    pub fn moves<I: IntoIterator<Item = (usize, usize)>>(
        self,
        input: Input,
        moves: impl Fn() -> I,
    ) -> With<T, Sparse> {
        self.term(input, || {
            let to: Kept<_> = moves().into_iter().map(|(to, _)| narrow(to)).collect();
            let from = Index::table(moves().into_iter().map(|(_, from)| from));
            sparse(to.len(), Index::Table(to), from, Weights::All(1.0))
        })
        .linear()
    }

    /// Each float of the result is the operand's at the position that `sources` gives.
    #[inline]
    pub fn gather<I: IntoIterator<Item = usize>>(
        self,
        input: Input,
        sources: impl FnOnce() -> I,
    ) -> With<T, Sparse> {
        self.term(input, || {
            let from: Kept<_> = sources().into_iter().map(narrow).collect();
            sparse(from.len(), Index::Same, Index::Table(from), Weights::All(1.0))
        })
        .linear()
    }

    /// The result is one float, which has this gradient.
    #[inline]
    pub fn gradient<G: Into<Kept>>(self, input: Input, gradient: impl FnOnce() -> G) -> With<T, Sparse> {
        self.term(input, || along_gradient(gradient().into()))
    }

    /// The floats of the result whose positions pass `test` depend on the operand in a way that is not known. So they
    /// get NaNs.
    pub fn unknown<Test: Fn(usize) -> bool + 'static>(self, input: Input, test: Test) -> With<T, impl Map> {
        self.term(input, || {
            move |way: Way, source: &[f64], target: &mut [f64]| match way {
                Way::Push if !is_zero(source) => {
                    (0..target.len()).filter(|&i| test(i)).for_each(|i| target[i] = f64::NAN)
                }
                Way::Pull if (0..source.len()).any(|i| test(i) && source[i] != 0.0) => target.fill(f64::NAN),
                _ => {}
            }
        })
    }
}
