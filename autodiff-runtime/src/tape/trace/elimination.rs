//! The sparse matrix of a graph of linear maps, in time that follows the graph and the matrix.
//!
//! A vertex all of whose uses lead to one *junction* belongs to that junction's region. One reverse pass gives every
//! junction its slopes in the junctions just before it. Only junctions get a sparse row, so a sum of `n` terms costs `n`.

use crate::SparseMatrix;
use crate::real::scale;
use std::cmp::Reverse;
use std::iter::zip;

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

/// Memory that a thread keeps, since the first use of a page takes longer than the work on it.
#[derive(Default)]
pub(super) struct Scratch {
    regions: Vec<u32>,
    /// The edges between junctions, by descending target.
    crossings: Vec<Edge>,
    /// The slope of each junction in each other vertex of its region.
    adjoints: Vec<f64>,
}

impl Scratch {
    pub(super) fn capacity_bytes(&self) -> usize {
        self.regions.capacity() * size_of::<u32>()
            + self.crossings.capacity() * size_of::<Edge>()
            + self.adjoints.capacity() * size_of::<f64>()
    }

    /// So many zeros.
    pub(super) fn labels(&mut self, count: usize) -> &mut [u32] {
        refilled(&mut self.regions, count)
    }

    /// The derivatives of the vertices `rows` in the vertices `columns`.
    pub(super) fn eliminate(
        &mut self,
        vertices: usize,
        graph: &impl Graph,
        rows: &[u32],
        columns: &[u32],
    ) -> SparseMatrix {
        assert!(
            u32::try_from(vertices + rows.len()).is_ok(),
            "a sparse matrix can track 2^32 values at most"
        );
        let first_row = vertices as u32;
        self.find_crossings(&WithRows { graph, rows, first_row }, columns);
        let (mut matrix, mut row) = (
            SparseMatrix::with_room(rows.len(), columns.len(), self.crossings.len()),
            Row::of(columns.len()),
        );
        // A junction's meaning is 0 if its row is empty, one more than its column if it is an input, and otherwise
        // past those by the number of its run of `entries`. Each run lies between two of the `ends`.
        let (meanings, width) = (refilled(&mut self.regions, vertices), columns.len() as u32);
        zip(columns, 1..).for_each(|(&vertex, meaning)| meanings[vertex as usize] = meaning);
        let (mut entries, mut ends, mut inner) = (Vec::<(u32, f64)>::new(), vec![0], Vec::new());
        for edges in self.crossings.chunk_by(|a, b| a.target == b.target).rev() {
            for edge in edges.iter().rev() {
                match meanings[edge.source as usize] {
                    0 => {}
                    meaning if meaning <= width => row.add(meaning - 1, edge.weight),
                    meaning => inner.push(((meaning - width - 1) as usize, edge.weight)),
                }
            }
            inner.sort_unstable_by_key(|&(run, _)| run);
            for parallel in inner.chunk_by(|a, b| a.0 == b.0) {
                let (run, weight) = (parallel[0].0, parallel.iter().map(|&(_, weight)| weight).sum());
                entries[ends[run]..ends[run + 1]]
                    .iter()
                    .for_each(|&(column, slope)| row.add(column, scale(weight, slope)));
            }
            inner.clear();
            if let Some(position) = edges[0].target.checked_sub(first_row) {
                row.entries.sort_unstable_by_key(|&(column, _)| column);
                matrix.set_row(position as usize, &row.entries);
            } else {
                meanings[edges[0].target as usize] = width + ends.len() as u32;
                entries.extend(&row.entries);
                ends.push(entries.len());
            }
            row.entries.clear();
        }
        matrix.finished(rows.len())
    }

    fn find_crossings(&mut self, graph: &WithRows<impl Graph>, columns: &[u32]) {
        let vertices = graph.first_row as usize + graph.rows.len();
        let regions = refilled(&mut self.regions, vertices);
        self.adjoints.resize(vertices, 0.0);
        let (adjoints, mut crossings) = (&mut self.adjoints[..], std::mem::take(&mut self.crossings));
        crossings.clear();
        for end in columns.iter().copied().chain(graph.first_row..vertices as u32) {
            regions[end as usize] = end;
        }
        graph.for_each_backwards(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |Edge { target, source, weight }| {
                let region = regions[target as usize];
                if region == NONE {
                    return;
                }
                let weight = if region == target { weight } else { scale(adjoints[target as usize], weight) };
                let (known, adjoint) = (&mut regions[source as usize], &mut adjoints[source as usize]);
                if *known == NONE {
                    (*known, *adjoint) = (region, weight);
                } else if *known == region {
                    *adjoint += weight;
                } else {
                    // A second region makes it a junction.
                    if *known != source {
                        crossings.push(Edge {
                            target: std::mem::replace(known, source),
                            source,
                            weight: *adjoint,
                        });
                    }
                    crossings.push(Edge { target: region, source, weight });
                }
            },
        );
        crossings.sort_unstable_by_key(|edge| Reverse(edge.target));
        self.crossings = crossings;
    }
}

fn refilled<T: Clone + Default>(memory: &mut Vec<T>, count: usize) -> &mut [T] {
    memory.clear();
    memory.resize(count, T::default());
    memory
}

/// A graph with one more vertex for each row, which nothing uses. So rows are finished last, and in order.
struct WithRows<'g, G> {
    graph: &'g G,
    rows: &'g [u32],
    first_row: u32,
}

impl<G: Graph> Graph for WithRows<'_, G> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn for_each_backwards(&self, mut visit: impl FnMut(Edge)) {
        for (position, &source) in self.rows.iter().enumerate().rev().filter(|(_, source)| **source != NONE) {
            visit(Edge { target: self.first_row + position as u32, source, weight: 1.0 });
        }
        self.graph.for_each_backwards(visit);
    }
}

/// A sparse row that is being added up.
struct Row {
    entries: Vec<(u32, f64)>,
    /// Where each column is among them, if it is there.
    positions: Vec<u32>,
}

impl Row {
    fn of(width: usize) -> Self {
        Self { entries: Vec::new(), positions: vec![0; width] }
    }

    #[inline]
    fn add(&mut self, column: u32, term: f64) {
        let position = &mut self.positions[column as usize];
        match self.entries.get_mut(*position as usize) {
            Some((found, sum)) if *found == column => *sum += term,
            _ => {
                *position = self.entries.len() as u32;
                // Adding zero turns -0.0 into 0.0, which a dense matrix has there.
                self.entries.push((column, term + 0.0));
            }
        }
    }
}
