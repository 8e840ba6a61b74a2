//! A trace that has curvatures, read as a list of operations.

use super::{Call, Sweeps};
use crate::real::{Curvature, Curve, Point};

/// The slot `target` is a function of the slots `sources`, in which 0 stands for a constant.
///
/// The point has only the partials of a linear operation, and those and the factors of a product.
#[derive(Clone, Copy)]
pub(crate) struct Arithmetic {
    pub(crate) target: usize,
    pub(crate) sources: [usize; 2],
    pub(crate) point: Point,
    pub(crate) curvature: &'static Curvature,
}

#[derive(Clone, Copy)]
pub(crate) enum Event<'t> {
    Arithmetic(Arithmetic),
    Call(&'t Call),
}

impl<'t> Sweeps<'t> {
    /// In the order in which they ran.
    pub(crate) fn events(self) -> impl DoubleEndedIterator<Item = Event<'t>> {
        self.runs().flat_map(move |(run, call)| {
            let operations = self.nodes[run].iter().map(move |node| {
                let (Curve { point, curvature }, [a, b]) = (node.curve(self.curves), node.sources);
                let (target, sources) = (node.target as usize, [a as usize, b as usize]);
                Event::Arithmetic(Arithmetic { target, sources, point, curvature })
            });
            operations.chain(call.map(Event::Call))
        })
    }

    /// Whether each slot depends on one of these.
    pub(crate) fn dependents(self, slots: &[u32]) -> Vec<bool> {
        let mut depends = vec![false; self.slots];
        slots.iter().for_each(|&slot| depends[slot as usize] = true);
        self.events().for_each(|event| match event {
            Event::Arithmetic(Arithmetic { target, sources: [a, b], .. }) => {
                depends[target] = depends[a] || depends[b];
            }
            Event::Call(call) if call.reads_any(&depends) => {
                call.outputs.iter().for_each(|&slot| depends[slot as usize] = true);
            }
            Event::Call(_) => {}
        });
        depends
    }

    /// Panics if a rule with no second derivative is given both what depends on the slots `own` and on the `varying` ones.
    pub(crate) fn expect_curvatures(self, own: &[u32], varying: impl Iterator<Item = u32>) {
        if self.calls.iter().all(|call| call.rule.refusal().is_none()) {
            return;
        }
        let depends = [own, &Vec::from_iter(varying)].map(|slots| self.dependents(slots));
        let mut bent = self.calls.iter().filter(|call| depends.iter().all(|slots| call.reads_any(slots)));
        if let Some(refusal) = bent.find_map(|call| call.rule.refusal()) {
            panic!("{refusal}");
        }
    }

    /// Whether a length of zero lies on the way from the slots `inputs` to the slots `results`.
    pub(crate) fn is_singular(self, inputs: &[u32], results: impl Iterator<Item = u32>) -> bool {
        if !self.calls.iter().any(Call::is_singular) {
            return false;
        }
        let (depends, mut is_used) = (self.dependents(inputs), vec![false; self.slots]);
        results.for_each(|slot| is_used[slot as usize] = true);
        self.events().rev().any(|event| match event {
            Event::Arithmetic(operation) if is_used[operation.target] => {
                operation.sources.into_iter().for_each(|slot| is_used[slot] = true);
                false
            }
            Event::Call(call) if call.outputs.iter().any(|&slot| is_used[slot as usize]) => {
                call.inputs.iter().for_each(|&slot| is_used[slot as usize] = true);
                call.is_singular() && call.reads_any(&depends)
            }
            _ => false,
        })
    }
}

impl Call {
    /// Whether one of its inputs is among these slots.
    pub(crate) fn reads_any(&self, slots: &[bool]) -> bool {
        self.inputs.iter().any(|&slot| slots[slot as usize])
    }
}
