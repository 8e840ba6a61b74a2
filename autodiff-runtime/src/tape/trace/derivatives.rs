//! Jacobians and Hessians, from as many sweeps as they need of one trace.

use super::sweeps::{Sweeps, scatter};
use super::{Call, FlatRule, Pass};
use crate::DenseMatrix;
use crate::real::Curve;
use crate::tape::Tape;
use crate::tape::apex;
use crate::tape::nodes::{Bend, Node};
use std::cell::Cell;
use std::rc::Rc;

/// How many rows or columns share a sweep.
const WIDTH: usize = 4;

/// Some slots, and a float for each.
type Weighted<'w> = (&'w [u32], &'w [f64]);

/// A trace, and the memory of its sweeps.
struct Sweeper<'t> {
    sweeps: Sweeps<'t>,
    memory: &'t mut Vec<f64>,
}

impl Tape {
    /// The nodes before `first` are left out.
    fn with_sweeper<R>(&self, first: usize, use_it: impl FnOnce(&mut Sweeper) -> R) -> R {
        let mut memory = self.adjoints.take();
        let result = self.with_sweeps(|mut sweeps| {
            sweeps.nodes = &sweeps.nodes[first..];
            use_it(&mut Sweeper { sweeps, memory: &mut memory })
        });
        self.adjoints.set(memory);
        result
    }

    /// The derivatives of the values in the slots `rows` with respect to those in `columns`. It uses up the trace.
    pub(crate) fn jacobian(&self, rows: &mut [u32], columns: &mut [u32]) -> DenseMatrix {
        let mut matrix = DenseMatrix::zeros(rows.len(), columns.len());
        let has_sites = self.trace.borrow().detail.is_some_and(|detail| detail.sites);
        let is_compacted = rows.len().min(columns.len()) > WIDTH && !has_sites;
        self.with_sweeper(if is_compacted { self.compact(rows, columns) } else { 0 }, |sweeper| {
            let has_hook = sweeper.sweeps.calls.iter().any(|call| call.is_hook);
            match rows.len().min(columns.len()) {
                _ if has_hook => sweeper.jacobian::<1>(true, rows, columns, &mut matrix),
                0 => {}
                1 => sweeper.jacobian::<1>(rows.len() == 1, rows, columns, &mut matrix),
                _ => sweeper.jacobian::<WIDTH>(rows.len() <= columns.len(), rows, columns, &mut matrix),
            }
            if has_sites
                && let Some(row) =
                    (0..rows.len()).find(|&row| matrix.row(row).iter().any(|entry| entry.is_nan()))
            {
                let adjoints = &mut vec![0.0; sweeper.sweeps.slots];
                adjoints[rows[row] as usize] = 1.0;
                self.find_nan(adjoints, columns.iter().map(|&slot| slot as usize));
            }
        });
        matrix
    }

    /// The Hessian of the value in the slot `result` with respect to `columns`.
    pub(crate) fn hessian(&self, result: u32, columns: &[u32]) -> DenseMatrix {
        let mut matrix = DenseMatrix::zeros(columns.len(), columns.len());
        self.evaluate_curves();
        self.with_sweeper(0, |sweeper| {
            let cotangents = (&[result][..], &[1.0][..]);
            sweeper.probe(cotangents, columns);
            for (block, seeds) in columns.chunks(WIDTH).enumerate() {
                let products =
                    sweeper.hessian_products::<WIDTH>(cotangents, columns, &|tangents| seed(tangents, seeds));
                for (row, product) in products.iter().enumerate() {
                    (0..seeds.len()).for_each(|which| matrix[(row, block * WIDTH + which)] = product[which]);
                }
            }
        });
        matrix.symmetrised()
    }

    fn evaluate_curves(&self) {
        let nodes = self.nodes.borrow();
        let curved = nodes.iter().filter(|node| node.bend != Bend::NONE && node.bend != Bend::PRODUCT);
        for (curve, node) in self.trace.borrow_mut().curves.iter_mut().zip(curved) {
            *curve = curve.evaluated(node.sources.map(|source| source != 0));
        }
    }
}

/// Gives each of `slots` a 1, in a vector of its own.
fn seed<const W: usize>(values: &mut [[f64; W]], slots: &[u32]) {
    for (which, &slot) in slots.iter().enumerate().filter(|(_, slot)| **slot != 0) {
        values[slot as usize][which] = 1.0;
    }
}

impl Sweeper<'_> {
    /// What `sweep` leaves in these slots. It is given `floats` zeros for each slot, and leaves its result first.
    fn read_after<const W: usize>(
        &mut self,
        floats: usize,
        slots: &[u32],
        sweep: impl Fn(Sweeps, &mut [f64]),
    ) -> Vec<[f64; W]> {
        let mut results = Vec::new();
        self.sweeps.until_sure(self.memory, floats, |sweeps, memory| {
            sweep(sweeps, memory);
            results = slots.iter().map(|&slot| memory.as_chunks().0[slot as usize]).collect();
            results.as_flattened().iter().any(|float| float.is_nan())
        });
        results
    }

    fn jacobian<const W: usize>(
        &mut self,
        is_reverse: bool,
        rows: &[u32],
        columns: &[u32],
        matrix: &mut DenseMatrix,
    ) {
        let (from, to) = if is_reverse { (rows, columns) } else { (columns, rows) };
        for (block, seeds) in from.chunks(W).enumerate() {
            let results = self.read_after::<W>(W, to, |sweeps, memory| {
                let values = memory.as_chunks_mut().0;
                seed(values, seeds);
                if is_reverse { sweeps.pull_back::<W>(values) } else { _ = sweeps.push_forward(values) }
            });
            for (j, result) in results.iter().enumerate() {
                for (i, &entry) in (block * W..).zip(&result[..seeds.len()]) {
                    matrix[if is_reverse { (i, j) } else { (j, i) }] = entry;
                }
            }
        }
    }

    /// Lets each apex find its side and each root its curvature, for the sum of some slots with these weights.
    fn probe(&mut self, cotangents: Weighted, inputs: &[u32]) {
        self.sweeps.settle(inputs.last().map_or(0, |&slot| slot as usize));
        if self.sweeps.calls.iter().any(|call| call.rule.is_probed()) {
            for probe in Pass::PROBES {
                self.hessian_products_on::<1>(probe, cotangents, &[], &|_| {});
            }
        }
    }

    /// The products of that sum's Hessian with the tangents that `seed` gives.
    fn hessian_products<const W: usize>(
        &mut self,
        cotangents: Weighted,
        columns: &[u32],
        seed: &dyn Fn(&mut [[f64; W]]),
    ) -> Vec<[f64; W]> {
        let (mut products, has_sides) = self.hessian_products_on(Pass::Ahead, cotangents, columns, seed);
        if has_sides {
            let behind = self.hessian_products_on(Pass::Behind, cotangents, columns, seed).0;
            apex::average(products.as_flattened_mut(), behind.as_flattened());
        }
        products
    }

    /// Those of one pass, and whether they would differ on the other side of an apex.
    fn hessian_products_on<const W: usize>(
        &mut self,
        pass: Pass,
        (results, weights): Weighted,
        columns: &[u32],
        seed: &dyn Fn(&mut [[f64; W]]),
    ) -> (Vec<[f64; W]>, bool) {
        let (slots, has_sides) = (self.sweeps.slots, Cell::new(false));
        self.sweeps.pass = Some(pass);
        let products = self.read_after::<W>(2 * W + 1, columns, |sweeps, memory| {
            let (wide, adjoints) = memory.split_at_mut(2 * W * slots);
            let ((changes, tangents), adjoints) =
                (wide.as_chunks_mut().0.split_at_mut(slots), adjoints.as_chunks_mut().0);
            seed(tangents);
            scatter(adjoints, results, 0, weights);
            has_sides.set(sweeps.pull_back_along::<W>(tangents, adjoints, changes));
        });
        (products, has_sides.get())
    }
}

impl Sweeps<'_> {
    /// A copy of this trace, as a rule from its first so many slots to the slots `outputs`.
    pub(crate) fn as_rule(self, inputs: u32, outputs: Vec<u32>) -> Rc<dyn FlatRule> {
        let Self { nodes, curves, calls, slots, .. } = self;
        let inputs = Vec::from_iter(1..=inputs);
        Rc::new(Copied {
            nodes: nodes.into(),
            curves: curves.into(),
            calls: calls.into(),
            slots,
            inputs,
            outputs,
        })
    }
}

struct Copied {
    nodes: Vec<Node>,
    curves: Vec<Curve>,
    calls: Vec<Call>,
    slots: usize,
    inputs: Vec<u32>,
    outputs: Vec<u32>,
}

impl Copied {
    fn swept(&self, sweep: impl FnOnce(&mut Sweeper) -> Vec<[f64; 1]>) -> Vec<f64> {
        let sweeps = Sweeps::of(&self.nodes, &self.curves, &self.calls, self.slots);
        sweep(&mut Sweeper { sweeps, memory: &mut Vec::new() }).into_flattened()
    }

    fn image(&self, (from, vector): Weighted, to: &[u32], sweep: fn(Sweeps, &mut [[f64; 1]])) -> Vec<f64> {
        self.swept(|sweeper| {
            sweeper.read_after(1, to, |sweeps, memory| {
                scatter::<1>(memory.as_chunks_mut().0, from, 0, vector);
                sweep(sweeps, memory.as_chunks_mut().0);
            })
        })
    }
}

impl FlatRule for Copied {
    fn push_forward(&self, tangents: &[f64]) -> Vec<f64> {
        self.image((&self.inputs, tangents), &self.outputs, |sweeps, values| _ = sweeps.push_forward(values))
    }

    fn pull_back(&self, cotangents: &[f64]) -> Vec<f64> {
        self.image((&self.outputs, cotangents), &self.inputs, |sweeps, values| sweeps.pull_back(values))
    }

    fn bend(&self, cotangents: &[f64], tangents: &[f64]) -> Option<Vec<f64>> {
        Some(self.swept(|sweeper| {
            let seed = |values: &mut [[f64; 1]]| scatter(values, &self.inputs, 0, tangents);
            sweeper.probe((&self.outputs, cotangents), &self.inputs);
            sweeper.hessian_products((&self.outputs, cotangents), &self.inputs, &seed)
        }))
    }
}
