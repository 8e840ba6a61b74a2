//! Jacobians and Hessians, from as many sweeps as they need of one trace.

use super::Pass;
use super::sweeps::Sweeps;
use crate::DenseMatrix;
use crate::tape::Tape;
use crate::tape::apex;
use std::cell::Cell;

/// How many rows or columns share a sweep.
const WIDTH: usize = 4;

/// A trace, and the memory of its sweeps.
struct Sweeper<'t> {
    sweeps: Sweeps<'t>,
    slots: usize,
    memory: &'t mut Vec<f64>,
    /// As for a gradient: products are plain until a result is NaN, unless that would run a user's rule twice.
    is_careful: bool,
}

impl Tape {
    fn with_sweeper<R>(&self, use_it: impl FnOnce(&mut Sweeper) -> R) -> R {
        let (trace, nodes, mut memory) = (self.trace.borrow(), self.nodes.borrow(), self.adjoints.take());
        let (sweeps, is_careful) =
            (Sweeps { trace: &trace, nodes: &nodes, pass: Pass::Ahead }, !trace.calls.is_empty());
        let result =
            use_it(&mut Sweeper { sweeps, slots: self.slot_count(), memory: &mut memory, is_careful });
        self.adjoints.set(memory);
        result
    }

    /// The derivatives of the values in the slots `rows` with respect to those in `columns`. It uses up the trace.
    pub(crate) fn jacobian(&self, rows: &mut [u32], columns: &mut [u32]) -> DenseMatrix {
        let mut matrix = DenseMatrix::zeros(rows.len(), columns.len());
        let has_sites = self.trace.borrow().detail.is_some_and(|detail| detail.sites);
        if rows.len().min(columns.len()) > WIDTH && !has_sites {
            self.compact(rows, columns);
        }
        self.with_sweeper(|sweeper| {
            let has_hook = sweeper.sweeps.trace.calls.iter().any(|call| call.is_hook);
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
                let adjoints = zeros(sweeper.memory, sweeper.slots);
                adjoints[rows[row] as usize] = 1.0;
                sweeper.sweeps.find_nan(adjoints, columns.iter().map(|&slot| slot as usize));
            }
        });
        matrix
    }

    /// The Hessian of the value in the slot `result` with respect to `columns`.
    pub(crate) fn hessian(&self, result: u32, columns: &[u32]) -> DenseMatrix {
        let mut matrix = DenseMatrix::zeros(columns.len(), columns.len());
        self.with_sweeper(|sweeper| {
            if sweeper.sweeps.trace.calls.iter().any(|call| call.rule.is_probed()) {
                for probe in Pass::PROBES {
                    sweeper.hessian_products::<1>(probe, result, &[], &[]);
                }
            }
            for (block, seeds) in columns.chunks(WIDTH).enumerate() {
                let mut on = |pass| sweeper.hessian_products::<WIDTH>(pass, result, columns, seeds);
                let (mut products, has_sides) = on(Pass::Ahead);
                if has_sides {
                    apex::average(products.as_flattened_mut(), on(Pass::Behind).0.as_flattened());
                }
                for (row, product) in products.iter().enumerate() {
                    (0..seeds.len()).for_each(|which| matrix[(row, block * WIDTH + which)] = product[which]);
                }
            }
        });
        matrix.symmetrised()
    }
}

fn zeros(memory: &mut Vec<f64>, count: usize) -> &mut [f64] {
    memory.clear();
    memory.resize(count, 0.0);
    memory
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
        sweep: impl Fn(&mut [f64], bool),
    ) -> Vec<[f64; W]> {
        loop {
            let memory = zeros(self.memory, self.slots * floats);
            sweep(memory, self.is_careful);
            let results: Vec<_> = slots.iter().map(|&slot| memory.as_chunks().0[slot as usize]).collect();
            if self.is_careful || !results.as_flattened().iter().any(|float| float.is_nan()) {
                return results;
            }
            self.is_careful = true;
        }
    }

    fn jacobian<const W: usize>(
        &mut self,
        is_reverse: bool,
        rows: &[u32],
        columns: &[u32],
        matrix: &mut DenseMatrix,
    ) {
        let (sweeps, (from, to)) = (self.sweeps, if is_reverse { (rows, columns) } else { (columns, rows) });
        for (block, seeds) in from.chunks(W).enumerate() {
            let results = self.read_after::<W>(W, to, |memory, is_careful| {
                let values = memory.as_chunks_mut().0;
                seed(values, seeds);
                match (is_reverse, is_careful) {
                    (true, true) => sweeps.pull_back::<W, true>(values),
                    (true, false) => sweeps.pull_back::<W, false>(values),
                    (false, true) => _ = sweeps.push_forward::<W, true>(values),
                    (false, false) => _ = sweeps.push_forward::<W, false>(values),
                }
            });
            for (j, result) in results.iter().enumerate() {
                for (i, &entry) in (block * W..).zip(&result[..seeds.len()]) {
                    matrix[if is_reverse { (i, j) } else { (j, i) }] = entry;
                }
            }
        }
    }

    /// The Hessian's columns for `seeds`, and whether they would differ on the other side of an apex.
    fn hessian_products<const W: usize>(
        &mut self,
        pass: Pass,
        result: u32,
        columns: &[u32],
        seeds: &[u32],
    ) -> (Vec<[f64; W]>, bool) {
        let (sweeps, slots, has_sides) = (Sweeps { pass, ..self.sweeps }, self.slots, Cell::new(false));
        let products = self.read_after(2 * W + 1, columns, |memory, is_careful| {
            let (wide, adjoints) = memory.split_at_mut(2 * W * slots);
            let ((changes, tangents), adjoints) =
                (wide.as_chunks_mut().0.split_at_mut(slots), adjoints.as_chunks_mut().0);
            seed(tangents, seeds);
            seed(adjoints, &[result]);
            has_sides.set(match is_careful {
                true => sweeps.pull_back_along::<W, true>(tangents, adjoints, changes),
                false => sweeps.pull_back_along::<W, false>(tangents, adjoints, changes),
            });
        });
        (products, has_sides.get())
    }
}
