//! Hessian-vector products: reverse mode, with the derivative of everything in it along one direction.
//!
//! A *paired* run follows its nodes with the tangent of each slot, and keeps with each slope that slope's tangent. Its
//! sweep then carries a [`Pair`] for each adjoint. Unlike a trace it can have lanes, and so can enter the kernels that
//! were compiled for it.

pub mod pair;

use super::nodes::Node;
use super::sweep::has_nan;
use super::trace::{FlatRule, Pass};
use super::{Sweep, Tape, apex, defer, next_slot, with_tape};
use crate::real::{Curve, dot};
use pair::{Pair, Paired, times};
use std::cell::Cell;
use std::iter::once;
use std::rc::Rc;

/// What follows the direction, for one [`Pass`].
#[derive(Clone, Default)]
struct Followed {
    /// That of the present value in each slot. It is only lengthened when a slot's is needed.
    tangents: Vec<f64>,
    /// Those of the partials of each node.
    bends: Vec<[f64; 2]>,
}

impl Followed {
    #[inline]
    fn tangents(&mut self) -> &mut Vec<f64> {
        if self.tangents.len() < next_slot() {
            self.tangents.resize(next_slot() + 1024, 0.0);
        }
        &mut self.tangents
    }

    fn follow(&mut self, nodes: &[Node], curves: &[Curve]) {
        self.tangents();
        let tangents = &mut self.tangents[..];
        self.bends.extend(nodes.iter().map(|node| {
            let along = [tangents[node.sources[0] as usize], tangents[node.sources[1] as usize]];
            tangents[node.target as usize] = dot(along, node.partials);
            let Curve { point, curvature } = node.curve(curves);
            curvature.along(point, along)
        }));
    }
}

#[derive(Default)]
pub(super) struct Along {
    ahead: Followed,
    /// Each other pass begins where the run meets the point that needs it.
    others: Vec<(Pass, Followed)>,
    /// The one that is being swept, for the calls to see.
    pass: Rc<Cell<Pass>>,
}

impl Along {
    fn other(&self, pass: Pass) -> Option<&Followed> {
        self.others.iter().find(|(other, _)| *other == pass).map(|(_, followed)| followed)
    }

    fn all(&mut self) -> impl Iterator<Item = (Pass, &mut Followed)> {
        once((Pass::Ahead, &mut self.ahead)).chain(self.others.iter_mut().map(|(pass, it)| (*pass, it)))
    }

    /// Begins the passes that `rule` needs.
    fn branch(&mut self, rule: &dyn FlatRule, inputs: &[u32]) {
        let tangents = self.ahead.tangents();
        let turns = rule.has_sides()
            && rule.turns(&Vec::from_iter(inputs.iter().map(|&slot| tangents[slot as usize])));
        if turns && self.other(Pass::Behind).is_none() {
            self.others.push((Pass::Behind, self.ahead.clone()));
        }
        if rule.is_probed() && self.other(Pass::EvenProbe).is_none() {
            let still = Followed { tangents: Vec::new(), bends: vec![[0.0; 2]; self.ahead.bends.len()] };
            self.others.extend(Pass::PROBES.map(|probe| (probe, still.clone())));
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.ahead.tangents.clear();
        self.ahead.bends.clear();
        self.others.clear();
    }

    #[inline]
    pub(super) fn capacity_bytes(&self) -> usize {
        (self.ahead.tangents.capacity() + 2 * self.ahead.bends.capacity()) * size_of::<f64>()
    }
}

/// Follows the nodes that have been recorded since it last did.
pub(crate) fn catch_up() {
    with_tape(|tape| {
        tape.commit();
        let (mut along, curves) = (tape.along.borrow_mut(), &tape.trace.borrow().curves);
        let nodes = &tape.nodes.borrow()[along.ahead.bends.len()..];
        along.all().for_each(|(_, followed)| followed.follow(nodes, curves));
    });
}

#[inline]
fn with_along<R>(use_it: impl FnOnce(&mut Along) -> R) -> R {
    with_tape(|tape| {
        if tape.along.borrow().ahead.bends.len() < tape.node_count() {
            catch_up();
        }
        use_it(&mut tape.along.borrow_mut())
    })
}

#[inline]
pub(crate) fn has_one_pass() -> bool {
    with_tape(|tape| tape.along.borrow().others.is_empty())
}

/// For kernels, which run only while there is one pass.
pub(crate) fn slot_tangents() -> *mut [f64] {
    with_along(|along| std::ptr::from_mut(along.ahead.tangents().as_mut_slice()))
}

#[inline]
fn change_tangents(change: impl Fn(&mut Vec<f64>)) {
    with_along(|along| {
        change(along.ahead.tangents());
        along.others.iter_mut().for_each(|(_, followed)| change(followed.tangents()));
    });
}

/// Gives the slots from `first` on these tangents.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn set_tangents(first: usize, new: &[f64]) {
    if !new.is_empty() {
        change_tangents(|tangents| tangents[first..][..new.len()].copy_from_slice(new));
    }
}

/// Follows a copy of `count` floats to a lane, from another or from constants.
pub(super) fn copy_tangents(target: usize, source: Option<usize>, count: usize) {
    change_tangents(|tangents| match source {
        Some(source) => tangents.copy_within(source..source + count, target),
        None => tangents[target..][..count].fill(0.0),
    });
}

/// Records a call of a custom rule. Its `outputs` are new slots.
pub(super) fn call(inputs: Vec<u32>, outputs: Vec<u32>, rule: Rc<dyn FlatRule>) {
    let is_zero = |floats: &[f64]| floats.iter().all(|&float| float == 0.0);
    let (pass, alongs) = with_along(|along| {
        along.branch(&*rule, &inputs);
        let read = |tangents: &[f64]| inputs.iter().map(|&slot| tangents[slot as usize]).collect();
        let alongs: Vec<(Pass, Vec<f64>)> =
            along.all().map(|(pass, it)| (pass, read(it.tangents()))).collect();
        (along.pass.clone(), alongs)
    });
    for (which, (pass, along)) in alongs.iter().enumerate() {
        if rule.is_probed() || !is_zero(along) {
            let pushed = rule.push_forward_on(*pass, along);
            with_along(|along| {
                let tangents = along.all().nth(which).expect("it was just read").1.tangents();
                outputs.iter().zip(pushed).for_each(|(&slot, it)| tangents[slot as usize] = it)
            });
        }
    }
    defer(move |sweep| {
        let (_, along) = alongs.iter().find(|(other, _)| *other == pass.get()).unwrap_or(&alongs[0]);
        let sweep = Paired(**sweep);
        let taken = outputs.iter().map(|&slot| sweep.take(slot as usize));
        let (cotangents, changes): (Vec<_>, Vec<_>) = taken.map(|pair| (pair.value, pair.change)).unzip();
        let add = |shares: Vec<f64>, as_pair: fn(f64) -> Pair| {
            inputs.iter().zip(shares).for_each(|(&slot, share)| sweep.add(slot as usize, as_pair(share)));
        };
        if rule.is_probed() || !is_zero(&changes) {
            add(rule.pull_back_on(pass.get(), along, &changes), Pair::of_change);
        }
        if rule.is_probed() || !is_zero(&cotangents) {
            add(rule.pull_back(&cotangents), Pair::of_value);
        }
        if !is_zero(&cotangents) && !is_zero(along) {
            add(rule.bend(&cotangents, along).unwrap_or_default(), Pair::of_change);
        }
    });
}

impl Tape {
    /// Shows the adjoints of the first `inputs` slots, and then their derivative along the direction.
    ///
    /// As in [`Tape::pull_back`], a sweep that ends in a NaN is run again with care.
    pub(crate) fn hessian_product<G, P>(
        &self,
        result: u32,
        inputs: usize,
        read_gradient: impl FnOnce(&[f64]) -> G,
        read_product: impl FnOnce(&[f64]) -> P,
    ) -> (G, P) {
        let (mut memory, slots) = (self.adjoints.take(), self.slot_count());
        let is_careful = !self.deferred.borrow().is_empty();
        let along = self.along.borrow();
        let sweep = |memory: &mut Vec<f64>, pass, followed, is_careful| {
            along.pass.set(pass);
            self.sweep_pairs(memory, followed, result, is_careful);
        };
        sweep(&mut memory, Pass::Ahead, &along.ahead, is_careful);
        if !is_careful && (has_nan(&memory[1..inputs]) || has_nan(&memory[slots..][1..inputs])) {
            sweep(&mut memory, Pass::Ahead, &along.ahead, true);
        }
        // So far, an apex or a root has the slopes that it has in any gradient.
        let gradient = read_gradient(&memory[..inputs]);
        let mut has_changed =
            self.with_sweeps(|trace| trace.settle(inputs - 1)).iter().any(|side| side.touches);
        if let [Some(even), Some(uneven)] = Pass::PROBES.map(|probe| along.other(probe)) {
            sweep(&mut memory, Pass::EvenProbe, even, true);
            sweep(&mut memory, Pass::UnevenProbe, uneven, true);
            has_changed = true;
        }
        if has_changed {
            sweep(&mut memory, Pass::Ahead, &along.ahead, true);
        }
        if let Some(behind) = along.other(Pass::Behind) {
            let ahead = memory[slots..][..inputs].to_vec();
            sweep(&mut memory, Pass::Behind, behind, true);
            apex::average(&mut memory[slots..], &ahead);
        }
        let product = read_product(&memory[slots..][..inputs]);
        self.adjoints.set(memory);
        (gradient, product)
    }

    fn sweep_pairs(&self, memory: &mut Vec<f64>, along: &Followed, result: u32, is_careful: bool) {
        memory.clear();
        memory.resize(2 * self.slot_count(), 0.0);
        let nodes = self.nodes.borrow();
        self.with_sweep(super::sweep::as_cells(memory), &along.tangents, is_careful, |sweep| {
            sweep.add(result as usize, 1.0);
            sweep.run_down_to(Default::default(), |sweep, run| match is_careful {
                true => run_nodes::<true>(sweep, &nodes[run.clone()], &along.bends[run]),
                false => run_nodes::<false>(sweep, &nodes[run.clone()], &along.bends[run]),
            });
        });
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn run_nodes<const CAREFUL: bool>(sweep: &Sweep, nodes: &[Node], bends: &[[f64; 2]]) {
    let sweep = Paired(**sweep);
    for (node, bends) in nodes.iter().zip(bends).rev() {
        let adjoint = sweep.take(node.target as usize);
        for ((source, value), change) in node.sources.into_iter().zip(node.partials).zip(*bends) {
            if source != 0 {
                sweep.add(source as usize, times::<CAREFUL>(adjoint, Pair { value, change }));
            }
        }
    }
}
