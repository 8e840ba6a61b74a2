//! The sparse matrix of a graph of linear maps, in time that follows the graph and the matrix.
//!
//! A vertex all of whose uses lead to one *junction* belongs to that junction's region. One reverse pass gives every
//! junction its slopes in the junctions just before it. Only junctions get a sparse row, so a sum of `n` terms costs `n`.

use crate::SparseMatrix;
use crate::real::scale;

/// `target += weight * source`. Targets are greater than their sources.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) target: u32,
    pub(super) source: u32,
    pub(super) weight: f64,
}

/// Vertex 0 is a constant. As a region, it is that of whatever reaches no row.
const NONE: u32 = 0;

/// Every edge into a vertex comes before those out of it.
pub(super) trait Graph {
    fn for_each_backwards(&self, visit: impl FnMut(Edge));
}

/// The derivatives of the vertices `rows` in the vertices `columns`.
pub(super) fn eliminate(vertices: usize, graph: &impl Graph, rows: &[u32], columns: &[u32]) -> SparseMatrix {
    let mut crossings = crossings(vertices, graph, rows.iter().chain(columns).copied());
    // Each junction's row is a run of `entries`, between two of the `ends`. The first run is empty.
    let (mut entries, mut ends, mut runs) =
        (Vec::with_capacity(crossings.len()), vec![0, 0], vec![0_u32; vertices]);
    let close = |runs: &mut [u32], ends: &mut Vec<usize>, vertex: u32, end: usize| {
        runs[vertex as usize] = ends.len() as u32 - 1;
        ends.push(end);
    };
    let span = |ends: &[usize], run: u32| ends[run as usize]..ends[run as usize + 1];
    for (column, &vertex) in (0..).zip(columns) {
        entries.push((column, 1.0));
        close(&mut runs, &mut ends, vertex, entries.len());
    }
    let mut row = Sum::of_zeros(columns.len());
    for edges in crossings.chunk_by_mut(|a, b| a.target == b.target) {
        edges.sort_unstable_by_key(|edge| edge.source);
        for parallel in edges.chunk_by(|a, b| a.source == b.source) {
            let weight = parallel.iter().map(|edge| edge.weight).sum();
            let source = &entries[span(&ends, runs[parallel[0].source as usize])];
            source.iter().for_each(|&(column, slope)| row.add(column, scale(weight, slope)));
        }
        row.touched.sort_unstable();
        entries.extend(row.drain());
        close(&mut runs, &mut ends, edges[0].target, entries.len());
    }
    drop(crossings);
    SparseMatrix::of_rows(columns.len(), rows.iter().map(|&row| &entries[span(&ends, runs[row as usize])]))
}

/// The edges between junctions, by target. The `ends` are junctions.
fn crossings(vertices: usize, graph: &impl Graph, ends: impl Iterator<Item = u32>) -> Vec<Edge> {
    let mut regions = vec![NONE; vertices];
    ends.for_each(|end| regions[end as usize] = end);
    graph.for_each_backwards(|Edge { target, source, .. }| {
        let (region, known) = (regions[target as usize], &mut regions[source as usize]);
        if region != NONE && region != *known {
            *known = if *known == NONE { region } else { source };
        }
    });
    // The slope of each junction in each other vertex of its region.
    let (mut adjoints, mut crossings) = (vec![0.0; vertices], Vec::new());
    graph.for_each_backwards(|Edge { target, source, weight }| {
        let region = regions[target as usize];
        let weight = if region == target { weight } else { scale(adjoints[target as usize], weight) };
        match regions[source as usize] == source {
            _ if region == NONE => {}
            true => crossings.push(Edge { target: region, source, weight }),
            false => adjoints[source as usize] += weight,
        }
    });
    crossings.reverse();
    crossings.sort_unstable_by_key(|edge| edge.target);
    crossings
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
