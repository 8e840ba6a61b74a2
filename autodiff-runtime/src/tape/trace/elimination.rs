//! The sparse matrix of a graph of linear maps, in time that follows the graph and the matrix.
//!
//! A vertex all of whose uses lead to one *junction* belongs to that junction's region. One reverse pass gives every
//! junction its slopes in the junctions just before it. Only junctions get a sparse row, so a sum of `n` terms costs `n`.

use crate::SparseMatrix;
use crate::real::scale;
use crate::tangent::sparse::{EntriesMut, RowMut};
use std::cmp::Reverse;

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
    /// Takes the sweep through its edges, from the last to the first.
    fn pull_back(&self, sweep: Sweep);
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

    /// Fills `matrix` with the derivatives of the vertices `rows` in the first `width` vertices after the constant.
    pub(super) fn eliminate(
        &mut self,
        vertices: usize,
        graph: &impl Graph,
        (rows, width): (&[u32], usize),
        matrix: &mut SparseMatrix,
    ) {
        assert!(
            u32::try_from(vertices + rows.len()).is_ok(),
            "a sparse matrix can track 2^32 values at most"
        );
        let numbering = Numbering { first_inner: width as u32 + 1, first_row: vertices as u32 };
        matrix.reset((rows.len(), width));
        self.find_crossings(graph, rows, numbering, matrix);
        if !self.crossings.is_empty() || matrix.is_blank() {
            let further = self.join_crossings((rows.len(), width), numbering, matrix);
            matrix.widen(further);
        }
    }

    /// A crossing from a column to a row goes straight to the matrix, if its pattern has that entry.
    #[inline(never)]
    fn find_crossings(
        &mut self,
        graph: &impl Graph,
        rows: &[u32],
        numbering: Numbering,
        matrix: &mut SparseMatrix,
    ) {
        let regions = refilled(&mut self.regions, numbering.inner(numbering.first_row));
        self.adjoints.resize(regions.len(), 0.0);
        self.crossings.clear();
        let (adjoints, crossings) = (&mut self.adjoints[..regions.len()], &mut self.crossings);
        let mut sweep = Sweep { regions, adjoints, crossings, entries: matrix.entries_mut(), numbering };
        for (position, &source) in rows.iter().enumerate().rev() {
            sweep.within(numbering.first_row + position as u32, 1.0).reach(source, 1.0);
        }
        graph.pull_back(sweep);
        self.crossings.sort_unstable_by_key(|edge| Reverse(edge.target));
    }

    /// Adds the crossings to the matrix, and returns the entries that it has no room for.
    fn join_crossings(
        &mut self,
        (height, width): (usize, usize),
        numbering: Numbering,
        matrix: &mut SparseMatrix,
    ) -> SparseMatrix {
        let room = if matrix.is_blank() { self.crossings.len() } else { 0 };
        let (mut further, mut row) = (SparseMatrix::with_room(height, width, room), Row::of(width));
        // Each junction's row is a run of `entries`, between two of the `bounds`. The first run is empty.
        let runs = refilled(&mut self.regions, numbering.inner(numbering.first_row));
        let (mut entries, mut bounds, mut inner) = (Vec::<(u32, f64)>::new(), vec![0, 0], Vec::new());
        let mut known = matrix.entries_mut();
        for edges in self.crossings.chunk_by(|a, b| a.target == b.target).rev() {
            for edge in edges.iter().rev() {
                match runs.get(numbering.inner(edge.source)) {
                    None => row.add(edge.source - 1, edge.weight),
                    Some(&run) => inner.push((run as usize, edge.weight)),
                }
            }
            inner.sort_unstable_by_key(|&(run, _)| run);
            for parallel in inner.chunk_by(|a, b| a.0 == b.0) {
                let (run, weight) = (parallel[0].0, parallel.iter().map(|&(_, weight)| weight).sum());
                entries[bounds[run]..bounds[run + 1]]
                    .iter()
                    .for_each(|&(column, slope)| row.add(column, scale(weight, slope)));
            }
            inner.clear();
            if let Some(position) = edges[0].target.checked_sub(numbering.first_row) {
                let mut known = known.row(position as usize);
                row.entries.retain(|&(column, slope)| !known.add(column, slope));
                row.entries.sort_unstable_by_key(|&(column, _)| column);
                further.set_row(position as usize, &row.entries);
            } else {
                runs[numbering.inner(edges[0].target)] = bounds.len() as u32 - 1;
                entries.extend(&row.entries);
                bounds.push(entries.len());
            }
            row.entries.clear();
        }
        further.finished(height)
    }
}

/// The columns come after the constant, and then the inner vertices. Each row has one more, which nothing uses.
#[derive(Clone, Copy)]
struct Numbering {
    first_inner: u32,
    first_row: u32,
}

impl Numbering {
    /// The position of a vertex among the inner ones. That of any other is past them all.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inner(self, vertex: u32) -> usize {
        vertex.wrapping_sub(self.first_inner) as usize
    }

    /// The same among the rows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn row(self, vertex: u32) -> usize {
        vertex.wrapping_sub(self.first_row) as usize
    }
}

/// The reverse pass, over the inner vertices. A junction is in its own region.
pub(super) struct Sweep<'s> {
    regions: &'s mut [u32],
    adjoints: &'s mut [f64],
    crossings: &'s mut Vec<Edge>,
    entries: EntriesMut<'s>,
    numbering: Numbering,
}

impl Sweep<'_> {
    /// The region of a vertex whose uses have all been met, if it reaches a row.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn at(&mut self, target: u32) -> Option<Region<'_>> {
        let position = self.numbering.inner(target);
        let junction = *self.regions.get(position).filter(|&&it| it != NONE)?;
        let adjoint = if junction == target { 1.0 } else { self.adjoints[position] };
        Some(self.within(junction, adjoint))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn within(&mut self, junction: u32, adjoint: f64) -> Region<'_> {
        let Self { regions, adjoints, crossings, entries, numbering } = self;
        let row = entries.row(numbering.row(junction));
        Region { junction, adjoint, row, regions, adjoints, crossings, numbering: *numbering }
    }
}

/// The reverse pass at one vertex, in which its region's junction has the slope `adjoint`.
pub(super) struct Region<'s> {
    junction: u32,
    adjoint: f64,
    /// It is empty unless the junction is a row.
    row: RowMut<'s>,
    regions: &'s mut [u32],
    adjoints: &'s mut [f64],
    crossings: &'s mut Vec<Edge>,
    numbering: Numbering,
}

impl Region<'_> {
    /// Follows an edge into that vertex.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn reach(&mut self, source: u32, weight: f64) {
        let (position, weight) = (self.numbering.inner(source), scale(self.adjoint, weight));
        let crossing = Edge { target: self.junction, source, weight };
        let Some(known) = self.regions.get_mut(position) else {
            if source != NONE && !self.row.add(source - 1, weight) {
                self.crossings.push(crossing);
            }
            return;
        };
        let adjoint = &mut self.adjoints[position];
        if *known == NONE {
            (*known, *adjoint) = (self.junction, weight);
        } else if *known == self.junction {
            *adjoint += weight;
        } else {
            // A second region makes it a junction.
            if *known != source {
                self.crossings.push(Edge {
                    target: std::mem::replace(known, source),
                    source,
                    weight: *adjoint,
                });
            }
            self.crossings.push(crossing);
        }
    }
}

fn refilled<T: Clone + Default>(memory: &mut Vec<T>, count: usize) -> &mut [T] {
    memory.clear();
    memory.resize(count, T::default());
    memory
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
