//! The matrix rules of solving, inverting and decomposing.
//!
//! The first derivatives work on slices, and keep their size as a `Dim`. So for a static size they are unrolled.

use super::matrices::{Square, Times, factor, product, shaped};
use crate::interop::bulk::vectors::{add_scaled, dot, largest, over, scale_all};
use crate::interop::bulk::{Floats, Input, Kept, Map, Sparse, Step, Terms, Way, With};
use nalgebra::allocator::Allocator;
use nalgebra::{DMatrix, DefaultAllocator, Dim, Dyn, OVector, PermutationSequence, U1};

/// How an algorithm gets the matrix that it works on from the entries that are stored.
#[derive(Clone, Copy, PartialEq)]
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
    /// Shows `visit` the position of each entry that is read, and that of the one which is stored for it.
    #[inline]
    fn each(self, size: impl Dim, mut visit: impl FnMut(usize, usize)) {
        for j in 0..size.value() {
            for i in 0..size.value() {
                let (is_read, is_turned) = match self {
                    Self::All => (true, false),
                    Self::Lower => (i >= j, false),
                    Self::Upper => (i <= j, false),
                    Self::LowerTransposed => (i <= j, true),
                    Self::UpperTransposed => (i >= j, true),
                    Self::Symmetric => (true, i < j),
                };
                let (straight, turned) = (j * size.value() + i, i * size.value() + j);
                if is_read {
                    visit(straight, if is_turned { turned } else { straight });
                }
            }
        }
    }

    /// The matrix that is read. It is square, unless all of it is.
    #[inline]
    pub fn read(self, size: impl Dim, stored: &[f64]) -> Kept {
        Kept::floats(stored.len(), |read| match self {
            Self::All => read.copy_from_slice(stored),
            _ => self.each(size, |to, from| read[to] = stored[from]),
        })
    }

    /// The transpose of [`Self::read`], times `weight`.
    #[inline]
    pub(super) fn add_adjoint(self, size: impl Dim, target: &mut [f64], weight: f64, adjoint: &[f64]) {
        match self {
            Self::All => add_scaled(target, weight, adjoint),
            _ => self.each(size, |from, to| target[to] += weight * adjoint[from]),
        }
    }

    #[inline]
    pub(super) fn adjoint(self, size: impl Dim, adjoint: &[f64]) -> Kept {
        Kept::floats(adjoint.len(), |stored| self.add_adjoint(size, stored, 1.0, adjoint))
    }

    /// A second derivative in terms of the stored entries, from one in terms of the matrix that is read.
    #[inline]
    pub(super) fn bend(
        self,
        size: usize,
        bend: impl Fn(&[f64], Square) -> Square,
    ) -> impl Fn(&[f64], [Vec<f64>; 1]) -> [Vec<f64>; 1] {
        move |cotangent, [tangent]| {
            let changes = bend(cotangent, shaped(&self.read(Dyn(size), &tangent), size));
            [self.adjoint(Dyn(size), changes.as_slice()).to_vec()]
        }
    }
}

/// The lower triangle, with half the diagonal.
#[inline]
fn halve_diagonal(size: impl Dim, matrix: &[f64]) -> Kept {
    Kept::floats(matrix.len(), |lower| {
        Reads::Lower.each(size, |position, _| lower[position] = matrix[position]);
        (0..size.value()).for_each(|i| lower[i * size.value() + i] *= 0.5);
    })
}

#[inline]
fn transposed(size: impl Dim, matrix: &[f64]) -> Kept {
    let size = size.value();
    Kept::floats(size * size, |turned| {
        (0..size).for_each(|j| (0..size).for_each(|i| turned[j * size + i] = matrix[i * size + j]));
    })
}

/// An operand of `size` rows.
#[derive(Clone)]
pub struct Stored<D> {
    pub input: Input,
    pub size: D,
    pub reads: Reads,
}

/// `map`, times `sign`, takes the tangent of a matrix as it is read, or pulls back to that.
struct AsRead<D, M> {
    size: D,
    reads: Reads,
    sign: f64,
    map: M,
}

impl<D: Dim, M: Fn(Way, &[f64]) -> Kept + 'static> Map for AsRead<D, M> {
    #[inline]
    fn apply(&self, way: Way, source: &[f64], target: &mut [f64]) {
        let &Self { size, reads, sign, ref map } = self;
        match way {
            Way::Push => add_scaled(target, sign, &map(way, &reads.read(size, source))),
            Way::Pull => reads.add_adjoint(size, target, sign, &map(way, source)),
        }
    }
}

impl<D: Dim> Stored<D> {
    /// Adds this operand to `step`; see [`AsRead`].
    #[inline]
    fn term<T: Terms, M: Fn(Way, &[f64]) -> Kept + 'static>(
        self,
        step: Step<T>,
        sign: f64,
        map: impl FnOnce() -> M,
    ) -> With<T, AsRead<D, M>> {
        step.term(self.input, || AsRead { size: self.size, reads: self.reads, sign, map: map() })
    }

    /// The step of an operation that has only a first derivative, as a map of matrices. The result has `rows` rows.
    #[inline]
    pub(super) fn first_order<M: Fn(Way, DMatrix<f64>) -> DMatrix<f64> + 'static>(
        self,
        name: &'static str,
        rows: usize,
        map: impl FnOnce() -> M,
    ) -> Step<impl Terms> {
        let size = self.size.value();
        let step = self.term(Step::new(), 1.0, || {
            let map = map();
            move |way, source: &[f64]| {
                Vec::from(map(way, shaped(source, if way == Way::Push { size } else { rows })).data).into()
            }
        });
        step.first_order(name)
    }

    /// `X = A⁻¹ B`, so `dX = A⁻¹ (dB - dA X)`.
    #[inline]
    pub fn solution(
        self,
        factors: impl FnOnce() -> Factors<D>,
        right: Input,
        (solution, columns): (impl FnOnce() -> Kept, impl Dim),
    ) -> Step<impl Terms> {
        let (size, reads, varies) = (self.size, self.reads, self.input.varies());
        let factors = if varies || right.varies() { factors() } else { Factors::identity(size) };
        let solution = varies.then(solution).unwrap_or_default();
        let step = Step::new().term(right, || {
            let factors = factors.clone();
            move |way: Way, source: &[f64], target: &mut [f64]| {
                add_scaled(target, 1.0, &factors.solved(way, source, columns));
            }
        });
        let step = self.term(step, -1.0, || {
            let (factors, solution) = (factors.clone(), solution.clone());
            move |way, source: &[f64]| {
                let solution = factor(&solution, size, columns);
                match way {
                    Way::Push => factors.solved(way, &product(factor(source, size, size), solution), columns),
                    Way::Pull => product(
                        factor(&factors.solved(way, source, columns), size, columns),
                        solution.transposed(),
                    ),
                }
            }
        });
        if !varies {
            return step.linear();
        }
        step.bend(|| bend_of_solution(factors.dynamic(), reads, shaped(&solution, size.value())))
    }

    /// `Y = A⁻¹`, so `dY = -Y dA Y`.
    #[inline]
    pub fn inverse(self, inverse: Kept) -> Step<impl Terms> {
        let (size, reads) = (self.size, self.reads);
        let step = self.term(Step::new(), -1.0, || {
            let inverse = inverse.clone();
            move |way, source: &[f64]| {
                let between =
                    |side| product(factor(&product(side, factor(source, size, size)), size, size), side);
                let inverse = factor(&inverse, size, size);
                if way == Way::Push { between(inverse) } else { between(inverse.transposed()) }
            }
        });
        step.bend(|| bend_of_inverse(reads, shaped(&inverse, size.value()).transpose()))
    }

    /// The gradient of `ln det A` is `A⁻ᵀ`.
    #[inline]
    pub fn ln_determinant(self, factors: impl FnOnce() -> Factors<D>) -> With<(), Sparse> {
        let Self { input, size, reads } = self;
        let inverse = if input.varies() { factors().transposed_inverse() } else { Kept::default() };
        let step = Step::new().gradient(input, || reads.adjoint(size, &inverse));
        step.bend(|| bend_of_ln_determinant(reads, shaped(&inverse, size.value())))
    }

    /// `A = L Lᵀ`, so `dL = L Φ(L⁻¹ dA L⁻ᵀ)`, where `Φ` is [`halve_diagonal`].
    #[inline]
    pub fn cholesky_factor(self, lower: Kept) -> Step<impl Terms> {
        let (size, reads) = (self.size, self.reads);
        let step = self.term(Step::new(), 1.0, || {
            let (lower, factors) = (lower.clone(), Factors::triangle(size, lower.clone(), true));
            move |way, source: &[f64]| {
                let lower = factor(&lower, size, size);
                if way == Way::Push {
                    let rate = halve_diagonal(size, &factors.solved_on_both_sides(way, source));
                    return product(lower, factor(&rate, size, size));
                }
                let pulled = product(lower.transposed(), factor(source, size, size));
                factors.solved_on_both_sides(way, &halve_diagonal(size, &pulled))
            }
        });
        step.bend(|| bend_of_cholesky_factor(reads, shaped(&lower, size.value())))
    }
}

#[inline]
fn bend_of_solution(
    factors: Factors<Dyn>,
    reads: Reads,
    solution: DMatrix<f64>,
) -> impl Fn(&[f64], [Vec<f64>; 2]) -> [Vec<f64>; 2] {
    move |cotangent, [mut right, matrix]| {
        let size = solution.nrows();
        right.resize(solution.len(), 0.0);
        let matrix = shaped(&reads.read(Dyn(size), &matrix), size);
        let adjoint = factors.solve(Way::Pull, shaped(cotangent, size));
        let moved = factors.solve(Way::Push, shaped(&right, size) - matrix.times(&solution));
        let of_right = -factors.solve(Way::Pull, matrix.tr_times(&adjoint));
        let of_matrix = -(of_right.times_tr(&solution) + adjoint.times_tr(&moved));
        [of_right.data.into(), reads.adjoint(Dyn(size), of_matrix.as_slice()).to_vec()]
    }
}

/// `side` is `A⁻ᵀ`.
#[inline]
fn bend_of_inverse(reads: Reads, side: Square) -> impl Fn(&[f64], [Vec<f64>; 1]) -> [Vec<f64>; 1] {
    reads.bend(side.nrows(), move |cotangent, tangent| {
        let (cotangent, fall) = (shaped(cotangent, side.nrows()), side.times_tr(&tangent).times(&side));
        fall.times(&cotangent).times(&side) + side.times(&cotangent).times(&fall)
    })
}

/// `side` is `A⁻ᵀ`.
#[inline]
fn bend_of_ln_determinant(reads: Reads, side: Square) -> impl Fn(&[f64], [Vec<f64>; 1]) -> [Vec<f64>; 1] {
    reads.bend(side.nrows(), move |cotangent, tangent| {
        let mut changes = side.times_tr(&tangent).times(&side);
        scale_all(changes.as_mut_slice(), -cotangent[0]);
        changes
    })
}

#[inline]
fn bend_of_cholesky_factor(reads: Reads, lower: Square) -> impl Fn(&[f64], [Vec<f64>; 1]) -> [Vec<f64>; 1] {
    let size = lower.nrows();
    let factors = Factors::triangle(Dyn(size), lower.kept(), true);
    reads.bend(size, move |cotangent, tangent| {
        let halved = |matrix: &[f64]| shaped(&halve_diagonal(Dyn(size), matrix), size);
        // `dL = L rate`, and the adjoint is `L⁻ᵀ Φ(pulled) L⁻¹`.
        let rate = halved(&factors.solved_on_both_sides(Way::Push, tangent.as_slice()));
        let pulled = lower.tr_times(&shaped(cotangent, size));
        let (of_middle, middle) = (halved(rate.tr_times(&pulled).as_slice()), halved(pulled.as_slice()));
        let change = of_middle - rate.tr_times(&middle) - middle.times(&rate);
        shaped(&factors.solved_on_both_sides(Way::Pull, change.as_slice()), size)
    })
}

/// `A` as a product of triangles, up to an order of its rows. A missing triangle is the identity.
#[derive(Clone)]
pub struct Factors<D> {
    size: D,
    /// For each row of the product, the row of `A` that it is; and the determinant of that order.
    rows: Option<(Kept<u32>, f64)>,
    lower: Option<Kept>,
    upper: Option<Kept>,
}

impl<D: Dim> Factors<D> {
    #[inline]
    fn identity(size: D) -> Self {
        Self { size, rows: None, lower: None, upper: None }
    }

    #[inline]
    pub fn triangle(size: D, triangle: Kept, is_lower: bool) -> Self {
        let (lower, upper) = if is_lower { (Some(triangle), None) } else { (None, Some(triangle)) };
        Self { size, rows: None, lower, upper }
    }

    #[inline]
    pub fn cholesky(size: D, lower: Kept) -> Self {
        Self { size, rows: None, upper: Some(transposed(size, &lower)), lower: Some(lower) }
    }

    #[inline]
    pub fn pivoted(size: D, order: &PermutationSequence<D>, lower: Kept, upper: Kept) -> Self
    where
        DefaultAllocator: Allocator<D>,
    {
        let mut rows = OVector::<u32, D>::from_fn_generic(size, U1, |row, _| row as u32);
        order.permute_rows(&mut rows);
        let rows = Some((rows.as_slice().iter().copied().collect(), order.determinant()));
        Self { size, rows, lower: Some(lower), upper: Some(upper) }
    }

    fn dynamic(self) -> Factors<Dyn> {
        Factors { size: Dyn(self.size.value()), rows: self.rows, lower: self.lower, upper: self.upper }
    }

    /// `A⁻¹ middle A⁻ᵀ` for a push, and `A⁻ᵀ middle A⁻¹` for a pull.
    #[inline]
    fn solved_on_both_sides(&self, way: Way, middle: &[f64]) -> Kept {
        let half = |middle: &[f64]| transposed(self.size, &self.solved(way, middle, self.size));
        half(&half(middle))
    }

    #[inline]
    fn transposed_inverse(&self) -> Kept {
        let size = self.size.value();
        let identity = Kept::floats(size * size, |floats| (0..size).for_each(|i| floats[i * size + i] = 1.0));
        self.solved(Way::Pull, &identity, self.size)
    }

    /// `det(A) A⁻ᵀ`, if `A` is far enough from singular and from the ends of the range for that to be accurate.
    #[inline]
    pub fn cofactors(&self) -> Option<Kept> {
        let (size, inverse) = (self.size.value(), self.transposed_inverse());
        let (mut determinant, mut condition) =
            (self.rows.as_ref().map_or(1.0, |rows| rows.1), largest(&*inverse));
        for triangle in self.lower.iter().chain(&self.upper) {
            determinant *= (0..size).map(|i| triangle[i * size + i]).product::<f64>();
            condition *= largest(&**triangle);
        }
        let is_accurate = condition < 1e6 && (1e-100..1e100).contains(&determinant.abs());
        is_accurate.then(|| inverse.iter().map(|entry| entry * determinant).collect())
    }

    /// `A⁻¹ right` for a push, and `A⁻ᵀ right` for a pull.
    #[inline]
    fn solved(&self, way: Way, right: &[f64], columns: impl Dim) -> Kept {
        let (size, len) = (self.size.value(), self.size.value() * columns.value());
        let reorder = |target: &mut [f64], source: &[f64], rows: &[u32]| {
            for start in (0..columns.value()).map(|column| column * size) {
                for (new, &old) in rows.iter().enumerate() {
                    let (to, from) = if way == Way::Push { (new, old as usize) } else { (old as usize, new) };
                    target[start + to] = source[start + from];
                }
            }
        };
        let shape = (self.size, columns);
        let unknowns = Kept::floats(len, |unknowns| {
            match &self.rows {
                Some((rows, _)) if way == Way::Push => reorder(unknowns, right, rows),
                _ => unknowns.copy_from_slice(right),
            }
            if way == Way::Push {
                self.lower.iter().for_each(|lower| substitute::<true, true>(lower, shape, unknowns));
                self.upper.iter().for_each(|upper| substitute::<false, true>(upper, shape, unknowns));
            } else {
                self.upper.iter().for_each(|upper| substitute::<false, false>(upper, shape, unknowns));
                self.lower.iter().for_each(|lower| substitute::<true, false>(lower, shape, unknowns));
            }
        });
        match &self.rows {
            Some((rows, _)) if way == Way::Pull => {
                Kept::floats(len, |target| reorder(target, &unknowns, rows))
            }
            _ => unknowns,
        }
    }
}

impl Factors<Dyn> {
    #[inline]
    pub fn of(matrix: Square) -> Self {
        let (order, lower, upper) = matrix.lu().unpack();
        Self::pivoted(Dyn(lower.nrows()), &order, lower.kept(), upper.kept())
    }

    /// [`Self::solved`], for a matrix.
    #[inline]
    pub fn solve(&self, way: Way, right: DMatrix<f64>) -> DMatrix<f64> {
        let solved = self.solved(way, right.as_slice(), Dyn(right.ncols()));
        DMatrix::from_vec(right.nrows(), right.ncols(), solved.to_vec())
    }
}

/// Solves with a triangle for a push, and with its transpose for a pull. Unlike nalgebra's substitution, this keeps an
/// infinity from the unknowns that zeros part it from. The columns take turns, so that their divisions overlap.
#[inline]
fn substitute<const IS_LOWER: bool, const IS_PUSH: bool>(
    triangle: &[f64],
    (size, columns): (impl Dim, impl Dim),
    right: &mut [f64],
) {
    let size = size.value();
    let (triangle, right) = (&triangle[..size * size], &mut right[..size * columns.value()]);
    for step in 0..size {
        let i = if IS_LOWER == IS_PUSH { step } else { size - 1 - step };
        let (column, others) = (&triangle[i * size..][..size], if IS_LOWER { i + 1..size } else { 0..i });
        let (pivot, entries) = (column[i], &column[others.clone()]);
        for unknowns in right.chunks_exact_mut(size) {
            if IS_PUSH {
                let unknown = over(unknowns[i], pivot);
                unknowns[i] = unknown;
                add_scaled(&mut unknowns[others.clone()], -unknown, entries);
            } else {
                unknowns[i] = over(unknowns[i] - dot(entries, &unknowns[others.clone()]), pivot);
            }
        }
    }
}
