//! Solving, inverting and decomposing.
//!
//! A `Cholesky`, `LU` or `QR` has the shadow of the matrix that was decomposed. So solving with one takes the rule of
//! solving, and never that of the decomposition.

use super::Float;
use super::construct::kept;
use super::determinant::expanded;
use super::maps::{CholeskyLnDeterminant, CholeskySolution, Determinant, Inverse};
use super::matrices::{PLAIN, Square, Times, multiplying, widened};
use super::solve::{Factors, Reads, Stored};
use crate::interop::bulk::{Bending, Floats, Input, Kept, Operand, Step, Way};
use crate::interop::maps::{if_moderate, nothing};
use crate::rules::parts::join_option;
use crate::shadow::project::assemble;
use crate::shadow::tag::same_type;
use crate::shadow::{Dual, Place};
use crate::step::Invocation;
use crate::step::block::{blockwise, blockwise_lent};
use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    Cholesky, DefaultAllocator, Dim, DimMin, LU, Matrix, OMatrix, Owned, QR, Storage, StorageMut, U1, Vector,
};

#[inline]
pub(super) fn stored<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    matrix: &Matrix<F, R, C, S>,
    place: Place<Matrix<F, R, C, S>>,
    reads: Reads,
) -> Stored<R> {
    Stored { input: Input::at(matrix, place), size: matrix.shape_generic().0, reads }
}

/// A decomposition of `matrix`, which is copied if it is a view, so that it has the shadow of an owned one.
#[inline]
pub(super) fn decomposed<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>, T>(
    matrix: Dual<Matrix<F, R, C, S>>,
    decompose: impl FnOnce(OMatrix<F, R, C>) -> Option<T>,
) -> Option<Dual<T>>
where
    DefaultAllocator: Allocator<R, C>,
{
    let owned = match same_type::<S, Owned<F, R, C>>() {
        true => Dual { shadow: matrix.slot().place().field(0).load(), value: matrix.value.into_owned() },
        false => Input::of(&matrix).copied(matrix.value.into_owned()),
    };
    Some(assemble(decompose(owned.value)?, |place| place.field(0).store(owned.shadow)))
}

/// The decomposed matrix, as an operand. `shape` is any owned matrix of its shape, which says where its shadows are.
#[inline]
pub(super) fn original<T, F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    decomposition: &Dual<&T>,
    shape: &Matrix<F, R, C, S>,
    reads: Reads,
) -> Stored<R> {
    stored(shape, decomposition.place().field(0), reads)
}

/// The factor, with the shadow of the decomposed matrix.
#[inline]
fn packed<'a, F: Float, D: Dim>(cholesky: &Dual<&'a Cholesky<F, D>>) -> Dual<&'a OMatrix<F, D, D>>
where
    DefaultAllocator: Allocator<D, D>,
{
    cholesky.place().field(0).lend(cholesky.value.l_dirty())
}

#[inline]
fn cholesky_factors<F: Float, D: Dim>(cholesky: &Cholesky<F, D>) -> Factors<D>
where
    DefaultAllocator: Allocator<D, D>,
{
    let size = cholesky.l_dirty().shape_generic().0;
    Factors::cholesky(size, Reads::Lower.read(size, &cholesky.l_dirty().kept()))
}

#[inline]
fn lu_factors<F: Float, D: DimMin<D, Output = D>>(lu: &LU<F, D, D>) -> Factors<D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    Factors::pivoted(lu.lu_internal().shape_generic().0, lu.p(), lu.l().kept(), lu.u().kept())
}

#[inline]
fn qr_factors<F: Float, D: DimMin<D, Output = D>>(qr: &QR<F, D, D>) -> Factors<D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    lu_factors(&(qr.q().map(F::widen) * qr.r().map(F::widen)).lu())
}

impl<D: Dim> Stored<D> {
    /// `solution`, with its shadow.
    #[inline]
    #[track_caller]
    fn solved<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
        self,
        factors: impl FnOnce() -> Factors<D>,
        right: Input,
        solution: Matrix<F, R, C, S>,
    ) -> Dual<Matrix<F, R, C, S>> {
        self.solution(factors, right, (|| solution.kept(), solution.shape_generic().1)).finish(solution)
    }

    /// Follows `solve`, which overwrites the right side with the solution, or fails part of the way through.
    #[inline]
    #[track_caller]
    fn solve_in<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
        self,
        factors: impl FnOnce() -> Factors<D>,
        right: Dual<&mut Matrix<F, R, C, S>>,
        solve: impl FnOnce(&mut Matrix<F, R, C, S>) -> bool,
    ) -> Dual<bool> {
        let (before, is_solved) = (Input::behind(&right), solve(right.value));
        if is_solved {
            self.solution(factors, before, (|| right.value.kept(), right.value.shape_generic().1))
                .finish_in(right);
        } else {
            Step::new().unknown(self.input, |_| true).unknown(before, |_| true).finish_in(right);
        }
        Dual::constant(is_solved)
    }
}

macro_rules! triangular {
    ($($name:ident $name_mut:ident $unchecked:ident $unchecked_mut:ident reads $reads:ident, is_lower: $is_lower:literal;)*) => {
        #[rules]
        impl<F: Float, D: Dim, S: Storage<F, D, D>> TriangularRules<F, D> for Matrix<F, D, D, S> {$(
            fn $name<R: Dim, C: Dim, S2: Storage<F, R, C>>(
                this: Dual<&Self>,
                right: Dual<&Matrix<F, R, C, S2>>,
            ) -> Dual<Option<OMatrix<F, R, C>>>
            where
                DefaultAllocator: Allocator<R, C>,
                ShapeConstraint: SameNumberOfRows<R, D>,
            {
                let (operand, factors) = triangle(&this, Reads::$reads, $is_lower);
                join_option(this.value.$name(right.value).map(|value| operand.solved(factors, Input::of(&right), value)))
            }

            fn $unchecked<R: Dim, C: Dim, S2: Storage<F, R, C>>(
                this: Dual<&Self>,
                right: Dual<&Matrix<F, R, C, S2>>,
            ) -> Dual<OMatrix<F, R, C>>
            where
                DefaultAllocator: Allocator<R, C>,
                ShapeConstraint: SameNumberOfRows<R, D>,
            {
                let (operand, factors) = triangle(&this, Reads::$reads, $is_lower);
                operand.solved(factors, Input::of(&right), this.value.$unchecked(right.value))
            }

            fn $name_mut<R: Dim, C: Dim, S2: StorageMut<F, R, C>>(this: Dual<&Self>, right: Dual<&mut Matrix<F, R, C, S2>>) -> Dual<bool>
            where
                ShapeConstraint: SameNumberOfRows<R, D>,
            {
                let (operand, factors) = triangle(&this, Reads::$reads, $is_lower);
                operand.solve_in(factors, right, |right| this.value.$name_mut(right))
            }

            fn $unchecked_mut<R: Dim, C: Dim, S2: StorageMut<F, R, C>>(this: Dual<&Self>, right: Dual<&mut Matrix<F, R, C, S2>>) -> Dual<()>
            where
                ShapeConstraint: SameNumberOfRows<R, D>,
            {
                let (operand, factors) = triangle(&this, Reads::$reads, $is_lower);
                operand.solve_in(factors, right, |right| {
                    this.value.$unchecked_mut(right);
                    true
                });
                Dual::constant(())
            }
        )*}
    };
}
triangular! {
    solve_lower_triangular solve_lower_triangular_mut
    solve_lower_triangular_unchecked solve_lower_triangular_unchecked_mut reads Lower, is_lower: true;
    solve_upper_triangular solve_upper_triangular_mut
    solve_upper_triangular_unchecked solve_upper_triangular_unchecked_mut reads Upper, is_lower: false;
    tr_solve_lower_triangular tr_solve_lower_triangular_mut
    tr_solve_lower_triangular_unchecked tr_solve_lower_triangular_unchecked_mut reads LowerTransposed, is_lower: false;
    tr_solve_upper_triangular tr_solve_upper_triangular_mut
    tr_solve_upper_triangular_unchecked tr_solve_upper_triangular_unchecked_mut reads UpperTransposed, is_lower: true;
}

/// A triangle of a matrix, as an operand and as its own factor.
#[inline]
fn triangle<F: Float, D: Dim, S: Storage<F, D, D>>(
    matrix: &Dual<&Matrix<F, D, D, S>>,
    reads: Reads,
    is_lower: bool,
) -> (Stored<D>, impl FnOnce() -> Factors<D>) {
    let size = matrix.value.shape_generic().0;
    let factors = move || {
        assert!(matrix.value.is_square(), "a derivative can only solve with a triangle that is square");
        Factors::triangle(size, reads.read(size, &matrix.value.kept()), is_lower)
    };
    (stored(matrix.value, matrix.place(), reads), factors)
}

/// nalgebra divides a small matrix's cofactors by its determinant, which leaves zeros if that overflows.
#[inline]
fn is_lost<F: Float, D: Dim, S: Storage<F, D, D>>(inverse: &Matrix<F, D, D, S>) -> bool {
    inverse.iter().all(|entry| entry.widen() == 0.0)
}

/// The inverse of `matrix`, for which nalgebra found `inverse`.
#[inline]
fn true_inverse<F: Float, D: Dim, S: Storage<F, D, D>>(
    matrix: &impl Floats,
    inverse: &Matrix<F, D, D, S>,
) -> Kept {
    if !is_lost(inverse) {
        return inverse.kept();
    }
    let size = inverse.nrows();
    Factors::of(widened(matrix, size)).solve(Way::Push, Square::identity(size, size)).kept()
}

#[rules(Sized)]
impl<F: Float, D: Dim, S: Storage<F, D, D>> SquareRules<F, D, S> for Matrix<F, D, D, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_inverse(this: Dual<Self>) -> impl Invocation<Out = Option<OMatrix<F, D, D>>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        // One that is lost goes round the map, which would take its zeros for the inverse.
        let (inverse, lost) = match this.value.clone_owned().try_inverse() {
            Some(zeros) if is_lost(&zeros) => (None, Some(zeros)),
            inverse => (inverse, None),
        };
        blockwise::<Inverse, _, _, _>(
            (this, Dual::constant(inverse)),
            |_, inverse| inverse,
            |this, inverse| {
                join_option(inverse.value.or(lost).map(|value| {
                    let operand = stored(&this.value, this.slot().place(), Reads::All);
                    operand.inverse(true_inverse(&this.value, &value)).finish(value)
                }))
            },
        )
    }

    fn try_inverse_mut(this: Dual<&mut Self>) -> Dual<bool>
    where
        S: StorageMut<F, D, D>,
        DefaultAllocator: Allocator<D, D>,
    {
        let (operand, before) = (stored(this.value, this.place(), Reads::All), this.value.clone_owned());
        let is_inverted = this.value.try_inverse_mut();
        if is_inverted {
            operand.inverse(true_inverse(&before, &*this.value)).finish_in(this);
        } else if before.nrows() > 3 {
            // nalgebra may have written to one of this size before it failed.
            Step::new().unknown(operand.input, |_| true).finish_in(this);
        }
        Dual::constant(is_inverted)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn determinant(this: Lent<Self>) -> impl Invocation<Out = F>
    where
        D: DimMin<D, Output = D>,
        DefaultAllocator: Allocator<D, D> + Allocator<D>,
    {
        let value = this.value.determinant();
        // nalgebra expands these sizes too, and each slope is then as exact as a product of entries.
        let general = move |this: Dual<&Self>, _| match this.value.nrows() {
            1 => expanded::<1, _, _, _>(&this, value),
            2 => expanded::<2, _, _, _>(&this, value),
            3 => expanded::<3, _, _, _>(&this, value),
            size => stored(this.value, this.place(), Reads::All)
                .determinant(|| lu_factors(&this.value.map(F::widen).lu()), || widened(this.value, size))
                .finish(value),
        };
        blockwise_lent::<Determinant, _, _, _>((this, if_moderate(value)), move |_, _| value, general)
    }

    fn cholesky(this: Dual<Self>) -> Dual<Option<Cholesky<F, D>>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        join_option(decomposed(this, Cholesky::new))
    }
}

#[rules(Sized)]
impl<F: Float, D: Dim> CholeskyRules<F, D> for Cholesky<F, D>
where
    DefaultAllocator: Allocator<D, D>,
{
    fn new(matrix: Dual<OMatrix<F, D, D>>) -> Dual<Option<Self>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        join_option(decomposed(matrix, Self::new))
    }

    fn l(this: Dual<&Self>) -> Dual<OMatrix<F, D, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let value = this.value.l();
        original(&this, &value, Reads::Symmetric).cholesky_factor(value.kept()).finish(value)
    }

    /// Above the diagonal it still has the entries of the matrix.
    fn l_dirty(this: Dual<&Self>) -> Dual<&OMatrix<F, D, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let (value, lower) = (this.value.l_dirty(), Self::autodiff_path_derivative_of_l(Dual { ..this }));
        let step = Step::new().moves(Input::of(&lower), || kept(value.shape(), usize::ge));
        let place = Place::allocate(value);
        step.moves(original(&this, value, Reads::All).input, || kept(value.shape(), usize::lt))
            .finish_at(value, place);
        place.lend(value)
    }

    fn unpack(this: Dual<Self>) -> Dual<OMatrix<F, D, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let slot = this.slot();
        Self::autodiff_path_derivative_of_l(slot.place().lend(&this.value))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn solve<R: Dim, C: Dim, S: Storage<F, R, C>>(
        this: Dual<&Self>,
        right: Dual<&Matrix<F, R, C, S>>,
    ) -> impl Invocation<Out = OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
        ShapeConstraint: SameNumberOfRows<R, D>,
    {
        let (factor, cholesky) = (packed(&this), this.value);
        blockwise::<CholeskySolution, _, _, _>(
            (factor, right),
            move |_, right| cholesky.solve(right),
            move |_, right| {
                let (value, operand) =
                    (cholesky.solve(right.value), original(&this, cholesky.l_dirty(), Reads::Symmetric));
                operand.solved(|| cholesky_factors(cholesky), Input::of(&right), value)
            },
        )
    }

    fn solve_mut<R: Dim, C: Dim, S: StorageMut<F, R, C>>(
        this: Dual<&Self>,
        right: Dual<&mut Matrix<F, R, C, S>>,
    ) -> Dual<()>
    where
        ShapeConstraint: SameNumberOfRows<R, D>,
    {
        let operand = original(&this, this.value.l_dirty(), Reads::Symmetric);
        operand.solve_in(
            || cholesky_factors(this.value),
            right,
            |right| {
                this.value.solve_mut(right);
                true
            },
        );
        Dual::constant(())
    }

    /// It becomes the decomposition of `A + sigma x xᵀ`.
    fn rank_one_update<R: Dim, S: Storage<F, R>>(
        this: Dual<&mut Self>,
        x: Dual<&Vector<F, R, S>>,
        sigma: Dual<F>,
    ) -> Dual<()>
    where
        DefaultAllocator: Allocator<R>,
        ShapeConstraint: SameNumberOfRows<R, D>,
    {
        this.value.rank_one_update(x.value, sigma.value);
        let (value, place, size) = (this.value.l_dirty(), this.place().field(0), x.value.shape_generic().0);
        let outer = Operand::product(multiplying::<PLAIN>(size, U1, size), &x, &x, true);
        let change =
            Step::entrywise([Operand::of(&sigma), outer], value, |[a, b], _| [b, a], Bending::Quadratic);
        let step = Step::new().moves(change.result(value.len()), || kept(value.shape(), usize::ge));
        step.copy(Input::at(value, place)).finish_at(value, place);
        Dual::constant(())
    }

    fn inverse(this: Dual<&Self>) -> Dual<OMatrix<F, D, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let value = this.value.inverse();
        original(&this, &value, Reads::Symmetric).inverse(value.kept()).finish(value)
    }

    fn determinant(this: Dual<&Self>) -> Dual<F> {
        let operand = original(&this, this.value.l_dirty(), Reads::Symmetric);
        let matrix = || {
            let lower = widened(&this.value.l(), this.value.l_dirty().nrows());
            lower.times_tr(&lower)
        };
        operand.determinant(|| cholesky_factors(this.value), matrix).finish(this.value.determinant())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ln_determinant(this: Dual<&Self>) -> impl Invocation<Out = F> {
        let (factor, value) = (packed(&this), this.value.ln_determinant());
        blockwise::<CholeskyLnDeterminant, _, _, _>(
            (factor, nothing()),
            move |_, _| value,
            move |_, _| {
                let operand = original(&this, this.value.l_dirty(), Reads::Symmetric);
                operand.ln_determinant(|| cholesky_factors(this.value)).finish(value)
            },
        )
    }
}

macro_rules! solvers {
    ($($Rules:ident for $Decomposition:ident, by $internal:ident and $factors:ident;)*) => {$(
        #[rules(Sized)]
        impl<F: Float, D: DimMin<D, Output = D>> $Rules<F, D> for $Decomposition<F, D, D>
        where
            DefaultAllocator: Allocator<D, D> + Allocator<D>,
        {
            fn solve<R: Dim, C: Dim, S: Storage<F, R, C>>(
                this: Dual<&Self>,
                right: Dual<&Matrix<F, R, C, S>>,
            ) -> Dual<Option<OMatrix<F, R, C>>>
            where
                DefaultAllocator: Allocator<R, C>,
                ShapeConstraint: SameNumberOfRows<R, D>,
            {
                let operand = original(&this, this.value.$internal(), Reads::All);
                let with_shadow = |value| operand.solved(|| $factors(this.value), Input::of(&right), value);
                join_option(this.value.solve(right.value).map(with_shadow))
            }

            fn solve_mut<R: Dim, C: Dim, S: StorageMut<F, R, C>>(this: Dual<&Self>, right: Dual<&mut Matrix<F, R, C, S>>) -> Dual<bool>
            where
                ShapeConstraint: SameNumberOfRows<R, D>,
            {
                let operand = original(&this, this.value.$internal(), Reads::All);
                operand.solve_in(|| $factors(this.value), right, |right| this.value.solve_mut(right))
            }

            fn try_inverse(this: Dual<&Self>) -> Dual<Option<OMatrix<F, D, D>>>
            where
                DefaultAllocator: Allocator<D, D>,
            {
                let with_shadow = |value: OMatrix<F, D, D>| original(&this, &value, Reads::All).inverse(value.kept()).finish(value);
                join_option(this.value.try_inverse().map(with_shadow))
            }

            fn is_invertible(&self) -> bool;
        }
    )*};
}
solvers! {
    LuRules for LU, by lu_internal and lu_factors;
    QrRules for QR, by qr_internal and qr_factors;
}

#[rules]
impl<F: Float, D: DimMin<D, Output = D>> LuDeterminantRules<F> for LU<F, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn determinant(this: Dual<&Self>) -> Dual<F> {
        let operand = original(&this, this.value.lu_internal(), Reads::All);
        let size = operand.size.value();
        let matrix = || {
            let mut matrix = widened(&this.value.l(), size).times(&widened(&this.value.u(), size));
            this.value.p().inv_permute_rows(&mut matrix);
            matrix
        };
        operand.determinant(|| lu_factors(this.value), matrix).finish(this.value.determinant())
    }
}

pub mod methods {
    pub use super::{CholeskyRules as _, LuDeterminantRules as _, LuRules as _, QrRules as _};
    pub use super::{SquareRules as _, TriangularRules as _};
}
