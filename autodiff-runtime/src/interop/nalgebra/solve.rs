//! The matrix rules of solving, inverting and decomposing.

use super::matrices::{Square, Times, add, column, shaped, widened};
use crate::interop::bulk::vectors::{add_scaled, dot, over, scale_all};
use crate::interop::bulk::{Floats, Input, Step, Way};
use nalgebra::allocator::Allocator;
use nalgebra::{DMatrix, DVector, DefaultAllocator, Dim, PermutationSequence};
use std::rc::Rc;

/// How an algorithm gets the matrix that it works on from the entries that are stored.
#[derive(Clone, Copy)]
pub enum Reads {
    All,
    Lower,
    Upper,
    LowerTransposed,
    UpperTransposed,
    /// The lower triangle, mirrored.
    Symmetric,
}

impl Reads {
    #[inline]
    pub fn apply(self, stored: Square) -> Square {
        match self {
            Self::All => stored,
            Self::Lower => stored.lower_triangle(),
            Self::Upper => stored.upper_triangle(),
            Self::LowerTransposed => stored.lower_triangle().transpose(),
            Self::UpperTransposed => stored.upper_triangle().transpose(),
            Self::Symmetric => {
                stored.map_with_location(|row, column, _| stored[(row.max(column), row.min(column))])
            }
        }
    }

    #[inline]
    pub(super) fn transposed(self, adjoint: Square) -> Square {
        match self {
            Self::All | Self::Lower | Self::Upper => self.apply(adjoint),
            Self::LowerTransposed => adjoint.transpose().lower_triangle(),
            Self::UpperTransposed => adjoint.transpose().upper_triangle(),
            Self::Symmetric => halve_diagonal(&adjoint + adjoint.transpose()),
        }
    }

    /// A second derivative in terms of the stored entries, from one in terms of the matrix that is read.
    #[inline]
    pub(super) fn bend(
        self,
        size: usize,
        bend: impl Fn(&[f64], Square) -> Square,
    ) -> impl Fn(&[f64], [Vec<f64>; 1]) -> [Vec<f64>; 1] {
        move |cotangent, [tangent]| {
            [self.transposed(bend(cotangent, self.apply(shaped(&tangent, size)))).data.into()]
        }
    }
}

/// The lower triangle, with half the diagonal.
#[inline]
fn halve_diagonal(matrix: Square) -> Square {
    let mut lower = matrix.lower_triangle();
    (0..lower.nrows()).for_each(|i| lower[(i, i)] *= 0.5);
    lower
}

/// An operand of `size` rows.
#[derive(Clone)]
pub struct Stored {
    pub input: Input,
    pub size: usize,
    pub reads: Reads,
}

impl Stored {
    /// Adds to `step` the term whose map takes the tangent of the matrix as it is read, or pulls back to that.
    /// The result has `rows` rows.
    #[inline]
    pub(super) fn term<M: Fn(Way, DMatrix<f64>) -> DMatrix<f64> + 'static>(
        self,
        step: Step,
        rows: usize,
        map: impl FnOnce() -> M,
    ) -> Step {
        let Self { input, size, reads } = self;
        step.term(input, || {
            let map = map();
            move |way: Way, source: &[f64], target: &mut [f64]| match way {
                Way::Push => add(target, &map(way, reads.apply(shaped(source, size)))),
                Way::Pull => add(target, &reads.transposed(map(way, shaped(source, rows)))),
            }
        })
    }

    /// `X = A⁻¹ B`, so `dX = A⁻¹ (dB - dA X)`.
    #[inline]
    pub fn solution(self, factors: impl FnOnce() -> Factors, right: Input, solution: &impl Floats) -> Step {
        if !self.input.varies() && !right.varies() {
            return Step::new();
        }
        let (factors, size) = (Rc::new(factors()), self.size);
        let (reads, kept) = (self.reads, Rc::clone(&factors));
        let step = Step::new().term(right, || {
            let factors = Rc::clone(&factors);
            move |way: Way, source: &[f64], target: &mut [f64]| {
                add(target, &factors.solve(way, shaped(source, size)))
            }
        });
        if !self.input.varies() {
            return step.linear();
        }
        let step = self.term(step, size, || {
            let solution = widened(solution, size);
            move |way, source: DMatrix<f64>| match way {
                Way::Push => -factors.solve(way, source.times(&solution)),
                Way::Pull => -factors.solve(way, source).times_tr(&solution),
            }
        });
        step.bend(|| {
            let (factors, solution) = (kept, widened(solution, size));
            move |cotangent: &[f64], [mut right, matrix]: [Vec<f64>; 2]| {
                right.resize(solution.len(), 0.0);
                let (matrix, adjoint) =
                    (reads.apply(shaped(&matrix, size)), factors.solve(Way::Pull, shaped(cotangent, size)));
                let moved = factors.solve(Way::Push, shaped(&right, size) - matrix.times(&solution));
                let of_right = -factors.solve(Way::Pull, matrix.tr_times(&adjoint));
                let of_matrix = -(of_right.times_tr(&solution) + adjoint.times_tr(&moved));
                [of_right.data.into(), reads.transposed(of_matrix).data.into()]
            }
        })
    }

    /// `Y = A⁻¹`, so `dY = -Y dA Y`.
    #[inline]
    pub fn inverse(self, inverse: &impl Floats) -> Step {
        let (size, reads) = (self.size, self.reads);
        let step = self.term(Step::new(), size, || {
            let inverse = widened(inverse, size);
            move |way, source: Square| match way {
                Way::Push => -inverse.times(&source).times(&inverse),
                Way::Pull => -inverse.tr_times(&source).times_tr(&inverse),
            }
        });
        step.bend(|| {
            let side = widened(inverse, size).transpose();
            reads.bend(size, move |cotangent, tangent| {
                let (cotangent, fall) = (shaped(cotangent, size), side.times_tr(&tangent).times(&side));
                fall.times(&cotangent).times(&side) + side.times(&cotangent).times(&fall)
            })
        })
    }

    /// The gradient of `ln det A` is `A⁻ᵀ`.
    #[inline]
    pub fn ln_determinant(self, factors: impl FnOnce() -> Factors) -> Step {
        let Self { input, size, reads } = self;
        if !input.varies() {
            return Step::new();
        }
        let inverse = factors().solve(Way::Pull, Square::identity(size, size));
        Step::new().gradient(input, || reads.transposed(inverse.clone()).data.into()).bend(|| {
            reads.bend(size, move |cotangent, tangent| {
                let mut changes = inverse.times_tr(&tangent).times(&inverse);
                scale_all(changes.as_mut_slice(), -cotangent[0]);
                changes
            })
        })
    }

    /// `A = L Lᵀ`, so `dL = L Φ(L⁻¹ dA L⁻ᵀ)`, where `Φ` is [`halve_diagonal`].
    #[inline]
    pub fn cholesky_factor(self, lower: &impl Floats) -> Step {
        let (size, reads) = (self.size, self.reads);
        let parts = || (widened(lower, size), Factors::triangle(widened(lower, size), true));
        let step = self.term(Step::new(), size, || {
            let (lower, factors) = parts();
            move |way, source: Square| match way {
                Way::Push => lower.times(&halve_diagonal(factors.solve_both_sides(way, source))),
                Way::Pull => factors.solve_both_sides(way, halve_diagonal(lower.tr_times(&source))),
            }
        });
        step.bend(|| {
            let (lower, factors) = parts();
            reads.bend(size, move |cotangent, tangent| {
                // `dL = L rate`, and the adjoint is `L⁻ᵀ Φ(pulled) L⁻¹`.
                let rate = halve_diagonal(factors.solve_both_sides(Way::Push, tangent));
                let pulled = lower.tr_times(&shaped(cotangent, size));
                let (of_middle, middle) = (halve_diagonal(rate.tr_times(&pulled)), halve_diagonal(pulled));
                factors.solve_both_sides(Way::Pull, of_middle - rate.tr_times(&middle) - middle.times(&rate))
            })
        })
    }
}

/// `A` as a product of triangles, up to an order of its rows. A missing triangle is the identity.
pub struct Factors {
    /// For each row of the product, the row of `A` that it is.
    rows: Option<Vec<usize>>,
    lower: Option<Square>,
    upper: Option<Square>,
}

impl Factors {
    #[inline]
    pub fn triangle(triangle: Square, is_lower: bool) -> Self {
        let (lower, upper) = if is_lower { (Some(triangle), None) } else { (None, Some(triangle)) };
        Self { rows: None, lower, upper }
    }

    #[inline]
    pub fn cholesky(lower: Square) -> Self {
        Self { rows: None, upper: Some(lower.transpose()), lower: Some(lower) }
    }

    #[inline]
    pub fn pivoted<D: Dim>(order: &PermutationSequence<D>, lower: Square, upper: Square) -> Self
    where
        DefaultAllocator: Allocator<D>,
    {
        let mut rows = DVector::from_fn(lower.nrows(), |row, _| row);
        order.permute_rows(&mut rows);
        Self { rows: Some(rows.data.into()), lower: Some(lower), upper: Some(upper) }
    }

    #[inline]
    pub fn of(matrix: Square) -> Self {
        let (order, lower, upper) = matrix.lu().unpack();
        Self::pivoted(&order, lower, upper)
    }

    /// `A⁻¹ middle A⁻ᵀ` for a push, and `A⁻ᵀ middle A⁻¹` for a pull.
    #[inline]
    fn solve_both_sides(&self, way: Way, middle: Square) -> Square {
        self.solve(way, self.solve(way, middle).transpose()).transpose()
    }

    /// `A⁻¹ right` for a push, and `A⁻ᵀ right` for a pull.
    #[inline]
    pub fn solve(&self, way: Way, mut right: DMatrix<f64>) -> DMatrix<f64> {
        if way == Way::Push {
            self.rows.iter().for_each(|rows| right = right.select_rows(rows));
            self.lower.iter().for_each(|lower| substitute(lower, true, way, &mut right));
            self.upper.iter().for_each(|upper| substitute(upper, false, way, &mut right));
            return right;
        }
        self.upper.iter().for_each(|upper| substitute(upper, false, way, &mut right));
        self.lower.iter().for_each(|lower| substitute(lower, true, way, &mut right));
        if let Some(rows) = &self.rows {
            let permuted = right.clone();
            rows.iter().enumerate().for_each(|(from, &to)| right.set_row(to, &permuted.row(from)));
        }
        right
    }
}

/// Solves with a triangle for a push, and with its transpose for a pull. Unlike nalgebra's substitution, this keeps an
/// infinity from the unknowns that zeros part it from.
#[inline]
fn substitute(triangle: &Square, is_lower: bool, way: Way, right: &mut DMatrix<f64>) {
    let size = triangle.nrows();
    for unknowns in right.as_mut_slice().chunks_exact_mut(size.max(1)) {
        for step in 0..size {
            let i = if is_lower == (way == Way::Push) { step } else { size - 1 - step };
            let others = if is_lower { i + 1..size } else { 0..i };
            let (pivot, entries) = (column(triangle, i)[i], &column(triangle, i)[others.clone()]);
            if way == Way::Push {
                let unknown = over(unknowns[i], pivot);
                unknowns[i] = unknown;
                add_scaled(&mut unknowns[others], -unknown, entries);
            } else {
                unknowns[i] = over(unknowns[i] - dot(entries, &unknowns[others]), pivot);
            }
        }
    }
}
