//! The sparse matrix of a graph of linear maps, in time that follows the graph and the matrix.
//!
//! A vertex all of whose uses lead to one *junction* belongs to that junction's region. One reverse pass gives every
//! junction its slopes in the junctions just before it. Only junctions get a sparse row, so a sum of `n` terms costs `n`.

use crate::SparseMatrix;
use crate::real::scale;
use std::ops::Range;

/// `target += weight * source`. Targets are greater than their sources.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) target: u32,
    pub(super) source: u32,
    pub(super) weight: f64,
}

/// Vertex 0 is a constant. As a region, it is that of whatever reaches no row.
const NONE: u32 = 0;

/// The derivatives of the vertices `rows` in the vertices `columns`. Every edge into a vertex comes before those out of it.
pub(super) fn eliminate(vertices: usize, edges: Vec<Edge>, rows: &[u32], columns: &[u32]) -> SparseMatrix {
    let crossings = crossings(vertices, edges, rows.iter().chain(columns).copied());
    let (mut entries, mut spans) = (Vec::new(), vec![0..0; vertices]);
    for (column, &vertex) in (0..).zip(columns) {
        spans[vertex as usize] = entries.len()..entries.len() + 1;
        entries.push((column, 1.0));
    }
    let (mut sources, mut row) = (Sum::of_zeros(vertices), Sum::of_zeros(columns.len()));
    for edges in crossings.chunk_by(|a, b| a.target == b.target) {
        edges.iter().for_each(|edge| sources.add(edge.source, edge.weight));
        for (source, weight) in sources.drain() {
            let span: Range<usize> = spans[source as usize].clone();
            entries[span].iter().for_each(|&(column, slope)| row.add(column, scale(weight, slope)));
        }
        let start = entries.len();
        row.touched.sort_unstable();
        entries.extend(row.drain());
        spans[edges[0].target as usize] = start..entries.len();
    }
    SparseMatrix::of_rows(columns.len(), rows.iter().map(|&row| &entries[spans[row as usize].clone()]))
}

/// The edges between junctions, by target. The `ends` are junctions.
fn crossings(vertices: usize, mut edges: Vec<Edge>, ends: impl Iterator<Item = u32>) -> Vec<Edge> {
    let mut regions = vec![NONE; vertices];
    ends.for_each(|end| regions[end as usize] = end);
    for &Edge { target, source, .. } in edges.iter().rev() {
        let (region, known) = (regions[target as usize], &mut regions[source as usize]);
        if region != NONE && region != *known {
            *known = if *known == NONE { region } else { source };
        }
    }
    // The slope of each junction in each other vertex of its region.
    let mut adjoints = vec![0.0; vertices];
    for edge in edges.iter_mut().rev() {
        let (region, source) = (regions[edge.target as usize], edge.source as usize);
        let share = if region == edge.target {
            edge.weight
        } else {
            scale(adjoints[edge.target as usize], edge.weight)
        };
        let is_crossing = regions[source] == edge.source;
        if region != NONE && !is_crossing {
            adjoints[source] += share;
        }
        (edge.target, edge.weight) = (if is_crossing { region } else { NONE }, share);
    }
    edges.retain(|edge| edge.target != NONE);
    edges.sort_by_key(|edge| edge.target);
    edges
}

/// A dense vector that knows which of its entries were added to.
struct Sum {
    values: Vec<Option<f64>>,
    touched: Vec<u32>,
}

impl Sum {
    fn of_zeros(len: usize) -> Self {
        Self { values: vec![None; len], touched: Vec::new() }
    }

    fn add(&mut self, position: u32, term: f64) {
        *self.values[position as usize].get_or_insert_with(|| {
            self.touched.push(position);
            0.0
        }) += term;
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        self.touched.drain(..).filter_map(|position| Some((position, self.values[position as usize].take()?)))
    }
}
