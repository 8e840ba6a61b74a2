//! Solving, inverting and decomposing.
//!
//! A `Cholesky`, `LU` or `QR` has the shadow of the matrix that was decomposed. So solving with one takes the rule of
//! solving, and never that of the decomposition.

use super::Float;
use super::determinant::expanded;
use super::matrices::{Square, Times, widened};
use super::solve::{Factors, Reads, Stored};
use crate::interop::bulk::{Input, Step, Way};
use crate::rules::parts::join_option;
use crate::shadow::project::assemble;
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{Cholesky, DefaultAllocator, Dim, DimMin, LU, Matrix, OMatrix, QR, Storage};

pub(super) fn stored<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    matrix: &Matrix<F, R, C, S>,
    place: Place<Matrix<F, R, C, S>>,
    reads: Reads,
) -> Stored {
    Stored { input: Input::at(matrix, place), size: matrix.nrows(), reads }
}

/// A decomposition of `matrix`, which is copied so that it has the shadow of an owned one.
fn decomposed<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>, T>(
    matrix: Dual<Matrix<F, R, C, S>>,
    decompose: impl FnOnce(OMatrix<F, R, C>) -> Option<T>,
) -> Option<Dual<T>>
where
    DefaultAllocator: Allocator<R, C>,
{
    let owned = Step::new().copy(Input::of(&matrix)).finish(matrix.value.into_owned());
    Some(assemble(decompose(owned.value)?, |place| place.field(0).store(owned.shadow)))
}

/// The decomposed matrix, as an operand. `factor` is any owned matrix of its shape, which says where its shadows are.
fn original<T, F: Float, D: Dim>(decomposition: &Dual<&T>, factor: &OMatrix<F, D, D>, reads: Reads) -> Stored
where
    DefaultAllocator: Allocator<D, D>,
{
    stored(factor, decomposition.place().field(0), reads)
}

fn cholesky_factors<F: Float, D: Dim>(cholesky: &Cholesky<F, D>) -> Factors
where
    DefaultAllocator: Allocator<D, D>,
{
    Factors::cholesky(widened(&cholesky.l(), cholesky.l_dirty().nrows()))
}

fn lu_factors<F: Float, D: DimMin<D, Output = D>>(lu: &LU<F, D, D>) -> Factors
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let size = lu.lu_internal().nrows();
    Factors::pivoted(lu.p(), widened(&lu.l(), size), widened(&lu.u(), size))
}

macro_rules! triangular {
    ($($name:ident reads $reads:ident, is_lower: $is_lower:literal;)*) => {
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
                let factors = || Factors::triangle(Reads::$reads.apply(widened(this.value, this.value.nrows())), $is_lower);
                join_option(this.value.$name(right.value).map(|value| {
                    stored(this.value, this.place(), Reads::$reads).solution(factors, Input::of(&right), &value).finish(value)
                }))
            }
        )*}
    };
}
triangular! {
    solve_lower_triangular reads Lower, is_lower: true;
    solve_upper_triangular reads Upper, is_lower: false;
    tr_solve_lower_triangular reads LowerTransposed, is_lower: false;
    tr_solve_upper_triangular reads UpperTransposed, is_lower: true;
}

#[rules(Sized)]
impl<F: Float, D: Dim, S: Storage<F, D, D>> SquareRules<F, D> for Matrix<F, D, D, S> {
    fn try_inverse(this: Dual<Self>) -> Dual<Option<OMatrix<F, D, D>>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let operand = stored(&this.value, this.slot().place(), Reads::All);
        join_option(this.value.clone_owned().try_inverse().map(|value| {
            // nalgebra divides a small matrix's cofactors by its determinant, which leaves zeros if that overflows.
            if value.iter().any(|entry| entry.widen() != 0.0) {
                return operand.inverse(&value).finish(value);
            }
            let size = operand.size;
            let inverse =
                Factors::of(widened(&this.value, size)).solve(Way::Push, Square::identity(size, size));
            operand.inverse(&inverse).finish(value)
        }))
    }

    fn determinant(this: Dual<&Self>) -> Dual<F>
    where
        D: DimMin<D, Output = D>,
        DefaultAllocator: Allocator<D, D> + Allocator<D>,
    {
        // nalgebra expands these sizes too, and each slope is then as exact as a product of entries.
        match (this.value.determinant(), this.value.nrows()) {
            (value, 1) => expanded::<1, _, _, _>(&this, value),
            (value, 2) => expanded::<2, _, _, _>(&this, value),
            (value, 3) => expanded::<3, _, _, _>(&this, value),
            (value, size) => stored(this.value, this.place(), Reads::All)
                .determinant(|| widened(this.value, size))
                .finish(value),
        }
    }

    fn cholesky(this: Dual<Self>) -> Dual<Option<Cholesky<F, D>>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        join_option(decomposed(this, Cholesky::new))
    }

    fn lu(this: Dual<Self>) -> Dual<LU<F, D, D>>
    where
        D: DimMin<D, Output = D>,
        DefaultAllocator: Allocator<D, D> + Allocator<D>,
    {
        decomposed(this, |matrix| Some(LU::new(matrix))).expect("it cannot fail")
    }

    fn qr(this: Dual<Self>) -> Dual<QR<F, D, D>>
    where
        D: DimMin<D, Output = D>,
        DefaultAllocator: Allocator<D, D> + Allocator<D>,
    {
        decomposed(this, |matrix| Some(QR::new(matrix))).expect("it cannot fail")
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
        original(&this, &value, Reads::Symmetric).cholesky_factor(&value).finish(value)
    }

    fn unpack(this: Dual<Self>) -> Dual<OMatrix<F, D, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let slot = this.slot();
        Self::__path_derivative_of_l(slot.place().lend(&this.value))
    }

    fn solve<R: Dim, C: Dim, S: Storage<F, R, C>>(
        this: Dual<&Self>,
        right: Dual<&Matrix<F, R, C, S>>,
    ) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
        ShapeConstraint: SameNumberOfRows<R, D>,
    {
        let (value, operand) = (
            this.value.solve(right.value),
            original::<_, F, D>(&this, this.value.l_dirty(), Reads::Symmetric),
        );
        operand.solution(|| cholesky_factors(this.value), Input::of(&right), &value).finish(value)
    }

    fn inverse(this: Dual<&Self>) -> Dual<OMatrix<F, D, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let value = this.value.inverse();
        original(&this, &value, Reads::Symmetric).inverse(&value).finish(value)
    }

    fn determinant(this: Dual<&Self>) -> Dual<F> {
        let operand = original(&this, this.value.l_dirty(), Reads::Symmetric);
        let matrix = || {
            let lower = widened(&this.value.l(), this.value.l_dirty().nrows());
            lower.times_tr(&lower)
        };
        operand.determinant(matrix).finish(this.value.determinant())
    }

    fn ln_determinant(this: Dual<&Self>) -> Dual<F> {
        let operand = original(&this, this.value.l_dirty(), Reads::Symmetric);
        operand.ln_determinant(|| cholesky_factors(this.value)).finish(this.value.ln_determinant())
    }
}

macro_rules! solvers {
    ($($Rules:ident for $Decomposition:ident, by $internal:ident, |$this:ident| $factors:expr;)*) => {$(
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
                let ($this, operand) = (this.value, original::<_, F, D>(&this, this.value.$internal(), Reads::All));
                let with_shadow = |value| operand.solution(|| $factors, Input::of(&right), &value).finish(value);
                join_option($this.solve(right.value).map(with_shadow))
            }

            fn try_inverse(this: Dual<&Self>) -> Dual<Option<OMatrix<F, D, D>>>
            where
                DefaultAllocator: Allocator<D, D>,
            {
                let with_shadow = |value| original(&this, &value, Reads::All).inverse(&value).finish(value);
                join_option(this.value.try_inverse().map(with_shadow))
            }

            fn is_invertible(&self) -> bool;
        }
    )*};
}
solvers! {
    LuRules for LU, by lu_internal, |lu| lu_factors(lu);
    QrRules for QR, by qr_internal, |qr| qr_factors(qr);
}

fn qr_factors<F: Float, D: DimMin<D, Output = D>>(qr: &QR<F, D, D>) -> Factors
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let size = qr.qr_internal().nrows();
    Factors::of(widened(&qr.q(), size).times(&widened(&qr.r(), size)))
}

#[rules]
impl<F: Float, D: DimMin<D, Output = D>> LuDeterminantRules<F> for LU<F, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn determinant(this: Dual<&Self>) -> Dual<F> {
        let operand = original(&this, this.value.lu_internal(), Reads::All);
        let size = operand.size;
        let matrix = || {
            let mut matrix = widened(&this.value.l(), size).times(&widened(&this.value.u(), size));
            this.value.p().inv_permute_rows(&mut matrix);
            matrix
        };
        operand.determinant(matrix).finish(this.value.determinant())
    }
}

pub mod methods {
    pub use super::{CholeskyRules as _, LuDeterminantRules as _, LuRules as _, QrRules as _};
    pub use super::{SquareRules as _, TriangularRules as _};
}
