//! Sparse linear maps, and the operations that only move floats.

use super::{Input, Step, Way};
use crate::real::scale;

/// The position, in an array, of each of a map's terms.
#[derive(Clone)]
pub enum Index {
    /// The term's own position.
    Same,
    /// The array has one float.
    Only,
    Table(Vec<u32>),
}

impl Index {
    pub fn table(positions: impl IntoIterator<Item = usize>) -> Self {
        let narrow = |position| u32::try_from(position).expect("an array has at most 2^32 floats");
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
    Each(Vec<f64>),
}

/// The map `result[results[t]] += weights[t] * operand[operands[t]]`, over `count` terms `t`.
pub fn sparse(
    count: usize,
    results: Index,
    operands: Index,
    weights: Weights,
) -> impl Fn(Way, &[f64], &mut [f64]) {
    move |way, source, target| {
        let (from, to) = if way == Way::Push { (&operands, &results) } else { (&results, &operands) };
        match (from, to, &weights) {
            (Index::Same, Index::Same, &Weights::All(weight)) => {
                target.iter_mut().zip(source).for_each(|(sum, &x)| *sum += scale(x, weight));
            }
            (Index::Same, Index::Same, Weights::Each(weights)) => {
                target.iter_mut().zip(source).zip(weights).for_each(|((sum, &x), &w)| *sum += scale(x, w));
            }
            (Index::Only, Index::Same, &Weights::All(weight)) => {
                let term = scale(source[0], weight);
                target.iter_mut().for_each(|sum| *sum += term);
            }
            (Index::Only, Index::Same, Weights::Each(weights)) => {
                target.iter_mut().zip(weights).for_each(|(sum, &w)| *sum += scale(source[0], w));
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
pub fn along_gradient(gradient: Vec<f64>) -> impl Fn(Way, &[f64], &mut [f64]) {
    sparse(gradient.len(), Index::Only, Index::Same, Weights::Each(gradient))
}

impl Step {
    /// The result has the operand's floats, in the same order.
    pub fn copy(self, input: Input) -> Self {
        let count = input.len();
        self.term(input, || sparse(count, Index::Same, Index::Same, Weights::All(1.0))).linear()
    }

    /// The result has some of the operand's floats: `moves` gives each position in it, and the one copied there.
    pub fn moves<I: IntoIterator<Item = (usize, usize)>>(
        self,
        input: Input,
        moves: impl FnOnce() -> I,
    ) -> Self {
        self.term(input, || {
            let (to, from): (Vec<_>, Vec<_>) = moves().into_iter().unzip();
            sparse(to.len(), Index::table(to), Index::table(from), Weights::All(1.0))
        })
        .linear()
    }

    /// Each float of the result is the operand's at the position that `sources` gives.
    pub fn gather<I: IntoIterator<Item = usize>>(self, input: Input, sources: impl FnOnce() -> I) -> Self {
        self.moves(input, || sources().into_iter().enumerate())
    }

    /// The result is one float, which has this gradient.
    pub fn gradient(self, input: Input, gradient: impl FnOnce() -> Vec<f64>) -> Self {
        self.term(input, || along_gradient(gradient()))
    }
}
