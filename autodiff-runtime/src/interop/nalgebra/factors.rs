//! The factors of `P A = L U` and of `A = Q R`, for a matrix of any shape.
//!
//! They have no derivatives where a pivot that they divide by is zero, and get NaNs if it is zero but for rounding.

use super::Float;
use super::decompose::{decomposed, original};
use super::matrices::{LEFT_TRANSPOSED, Square, Times, column, multiplying, widened};
use super::solve::{Factors, Reads};
use crate::interop::bulk::vectors::largest;
use crate::interop::bulk::{Floats, Input, Operand, Source, Step, Way, borrowed};
use crate::real::scale;
use crate::rules::parts::join_pair;
use crate::shadow::Dual;
use crate::shadow::project::assemble;
use autodiff_macros::rules;
use nalgebra::allocator::{Allocator, Reallocator};
use nalgebra::{
    DMatrix, DVector, DefaultAllocator, Dim, DimMin, DimMinimum, Dyn, LU, Matrix, OMatrix,
    PermutationSequence, QR, Storage, StorageMut,
};
use std::mem::offset_of;

/// The entries that `keep` wants by their row and column, and zeros for the others.
#[inline]
fn part(matrix: &DMatrix<f64>, keep: fn(&usize, &usize) -> bool) -> DMatrix<f64> {
    matrix.map_with_location(|i, j, entry| if keep(&i, &j) { entry } else { 0.0 })
}

/// The inverse of the leading square of an upper trapezoid, over rows of zeros for its other columns. `size` is what
/// the rounding error of a pivot is in proportion to.
#[inline]
fn right_inverse(upper: &DMatrix<f64>, rounding: f64, size: impl Fn(usize) -> f64) -> DMatrix<f64> {
    let (rank, columns) = upper.shape();
    let is_regular = (0..rank).all(|i| upper[(i, i)].abs() > 16.0 * rounding * size(i));
    let triangle = Factors::triangle(Dyn(rank), upper.as_slice()[..rank * rank].kept(), false);
    let inverse = triangle.solve(Way::Push, Square::identity(rank, rank));
    DMatrix::from_fn(columns, rank, |i, j| match i < rank {
        _ if !is_regular => f64::NAN,
        true => inverse[(i, j)],
        false => 0.0,
    })
}

/// With `E = P dA` and the rates `F = L⁻¹ E U⁻¹`, `dL = E U⁻¹ - L upper(F)` and `dU = L⁻¹ E - below(F) U`.
struct Elimination {
    /// For each row of `P A`, the row of `A` that it is.
    rows: Vec<usize>,
    lower: DMatrix<f64>,
    upper: DMatrix<f64>,
    left_inverse: DMatrix<f64>,
    right_inverse: DMatrix<f64>,
}

impl Elimination {
    #[inline]
    fn of<F: Float, R: DimMin<C>, C: Dim>(lu: &LU<F, R, C>) -> Self
    where
        DefaultAllocator: Allocator<R, C> + Allocator<DimMinimum<R, C>>,
    {
        let (height, width) = lu.lu_internal().shape();
        let (both, rank) = (widened(lu.lu_internal(), height), height.min(width));
        let lower =
            DMatrix::from_fn(height, rank, |i, j| if i > j { both[(i, j)] } else { f64::from(i == j) });
        let upper = DMatrix::from_fn(rank, width, |i, j| if i <= j { both[(i, j)] } else { 0.0 });
        let size = |i: usize| (0..=i).map(|k| (lower[(i, k)] * upper[(k, i)]).abs()).sum::<f64>();
        let mut rows = DVector::from_vec(Vec::from_iter(0..height));
        lu.p().permute_rows(&mut rows);
        // Nothing is divided by a pivot in the last row.
        let mut divisors = upper.clone();
        if rank == height {
            divisors[(rank - 1, rank - 1)] = 1.0 + size(rank - 1);
        }
        Self {
            rows: rows.data.into(),
            left_inverse: right_inverse(&lower.transpose(), 0.0, |_| 0.0).transpose(),
            right_inverse: right_inverse(&divisors, F::rounding(), size),
            lower,
            upper,
        }
    }

    /// The map of `dA`, from that of `E`.
    #[inline]
    fn reordered(
        &self,
        way: Way,
        source: DMatrix<f64>,
        map: impl Fn(DMatrix<f64>) -> DMatrix<f64>,
    ) -> DMatrix<f64> {
        if way == Way::Push {
            return map(source.select_rows(&self.rows));
        }
        let image = map(source);
        let mut adjoint = image.clone();
        self.rows.iter().enumerate().for_each(|(from, &to)| adjoint.set_row(to, &image.row(from)));
        adjoint
    }

    #[inline]
    fn of_lower(&self, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        let Self { lower, left_inverse, right_inverse, .. } = self;
        self.reordered(way, source, |source| {
            if way == Way::Push {
                let image = source.times(right_inverse);
                return part(
                    &(&image - lower.times(&part(&left_inverse.times(&image), usize::le))),
                    usize::gt,
                );
            }
            let source = part(&source, usize::gt);
            (&source - left_inverse.tr_times(&part(&lower.tr_times(&source), usize::le)))
                .times_tr(right_inverse)
        })
    }

    #[inline]
    fn of_upper(&self, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        let Self { upper, left_inverse, right_inverse, .. } = self;
        self.reordered(way, source, |source| {
            if way == Way::Push {
                let image = left_inverse.times(&source);
                return part(
                    &(&image - part(&image.times(right_inverse), usize::gt).times(upper)),
                    usize::le,
                );
            }
            let source = part(&source, usize::le);
            left_inverse
                .tr_times(&(&source - part(&source.times_tr(upper), usize::gt).times_tr(right_inverse)))
        })
    }
}

/// With `B = Qᵀ dA R⁻¹`, and `Ω` the skew matrix that agrees with it below the diagonal, `dQ = dA R⁻¹ + Q (Ω - B)` and
/// `dR = Qᵀ dA - Ω R`.
struct Orthogonalisation {
    q: DMatrix<f64>,
    r: DMatrix<f64>,
    inverse: DMatrix<f64>,
}

/// The map from `B` to `Ω`.
#[inline]
fn skew(way: Way, source: &Square) -> Square {
    let difference = |matrix: &Square| matrix - matrix.transpose();
    if way == Way::Push { difference(&part(source, usize::gt)) } else { part(&difference(source), usize::gt) }
}

impl Orthogonalisation {
    #[inline]
    fn of<F: Float, R: DimMin<C>, C: Dim>(qr: &QR<F, R, C>) -> Self
    where
        DefaultAllocator: Allocator<R, C>
            + Allocator<R>
            + Allocator<DimMinimum<R, C>>
            + Allocator<R, DimMinimum<R, C>>
            + Allocator<DimMinimum<R, C>, C>,
    {
        let (q, r) = (qr.q(), qr.r());
        let (q, r) = (widened(&q, q.nrows()), widened(&r, r.nrows()));
        Self { inverse: right_inverse(&r, F::rounding(), |i| largest(column(&r, i))), q, r }
    }

    #[inline]
    fn of_q(&self, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        let source = if way == Way::Push { source.times(&self.inverse) } else { source };
        let rates = self.q.tr_times(&source);
        let image = source + self.q.times(&(skew(way, &rates) - rates));
        if way == Way::Push { image } else { image.times_tr(&self.inverse) }
    }

    #[inline]
    fn of_r(&self, way: Way, source: DMatrix<f64>) -> DMatrix<f64> {
        let Self { q, r, inverse } = self;
        // A pivot is a length, so one that is zero has a kink even where nothing is divided by it.
        let source =
            if inverse.iter().any(|x| x.is_nan()) { source.map(|x| scale(x, f64::NAN)) } else { source };
        if way == Way::Push {
            let image = q.tr_times(&source);
            return part(&(&image - skew(way, &image.times(inverse)).times(r)), usize::le);
        }
        let source = part(&source, usize::le);
        q.times(&(&source - skew(way, &source.times_tr(r)).times_tr(inverse)))
    }
}

#[rules(Sized)]
impl<F: Float, R: DimMin<C>, C: Dim, S: Storage<F, R, C>> FactorisingRules<F, R, C> for Matrix<F, R, C, S> {
    fn lu(this: Dual<Self>) -> Dual<LU<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C> + Allocator<DimMinimum<R, C>>,
    {
        decomposed(this, |matrix| Some(LU::new(matrix))).expect("it cannot fail")
    }

    fn qr(this: Dual<Self>) -> Dual<QR<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<DimMinimum<R, C>>,
    {
        decomposed(this, |matrix| Some(QR::new(matrix))).expect("it cannot fail")
    }
}

/// `value`, which is a factor of a decomposition. `shape` is as in [`original`].
#[track_caller]
fn with_shadow<T, P: 'static, F: Float, R: Dim, C: Dim, R2: Dim, C2: Dim, S: Storage<F, R2, C2>>(
    (decomposition, shape): (&Dual<&T>, &Matrix<F, R, C, impl Storage<F, R, C>>),
    parts: impl FnOnce(&T) -> P,
    map: fn(&P, Way, DMatrix<f64>) -> DMatrix<f64>,
    value: Matrix<F, R2, C2, S>,
) -> Dual<Matrix<F, R2, C2, S>> {
    let step = original(decomposition, shape, Reads::All).first_order(
        "a factor of `lu` or `qr`",
        value.nrows(),
        || {
            let parts = parts(decomposition.value);
            move |way, source| map(&parts, way, source)
        },
    );
    step.finish(value)
}

#[rules(Sized)]
impl<F: Float, R: DimMin<C>, C: Dim> LuFactorRules<F, R, C> for LU<F, R, C>
where
    DefaultAllocator: Allocator<R, C> + Allocator<DimMinimum<R, C>>,
{
    fn new(matrix: Dual<OMatrix<F, R, C>>) -> Dual<Self>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        decomposed(matrix, |matrix| Some(Self::new(matrix))).expect("it cannot fail")
    }

    fn p(&self) -> &PermutationSequence<DimMinimum<R, C>>
    where
        DefaultAllocator: Allocator<DimMinimum<R, C>>;

    fn l(this: Dual<&Self>) -> Dual<OMatrix<F, R, DimMinimum<R, C>>>
    where
        DefaultAllocator: Allocator<R, DimMinimum<R, C>>,
    {
        with_shadow((&this, this.value.lu_internal()), Elimination::of, Elimination::of_lower, this.value.l())
    }

    fn u(this: Dual<&Self>) -> Dual<OMatrix<F, DimMinimum<R, C>, C>>
    where
        DefaultAllocator: Allocator<DimMinimum<R, C>, C>,
    {
        with_shadow((&this, this.value.lu_internal()), Elimination::of, Elimination::of_upper, this.value.u())
    }

    fn unpack(
        this: Dual<Self>,
    ) -> Dual<(
        PermutationSequence<DimMinimum<R, C>>,
        OMatrix<F, R, DimMinimum<R, C>>,
        OMatrix<F, DimMinimum<R, C>, C>,
    )>
    where
        DefaultAllocator: Allocator<DimMinimum<R, C>>
            + Allocator<R, DimMinimum<R, C>>
            + Allocator<DimMinimum<R, C>, C>
            + Reallocator<F, R, C, R, DimMinimum<R, C>>,
    {
        let slot = this.slot();
        let l = Self::autodiff_path_derivative_of_l(slot.place().lend(&this.value));
        let u = Self::autodiff_path_derivative_of_u(slot.place().lend(&this.value));
        after_constant(this.value.p().clone(), l, u)
    }
}

fn after_constant<P, A, B>(constant: P, a: Dual<A>, b: Dual<B>) -> Dual<(P, A, B)> {
    assemble((constant, a.value, b.value), |all| {
        all.field(offset_of!((P, A, B), 1)).store(a.shadow);
        all.field(offset_of!((P, A, B), 2)).store(b.shadow);
    })
}

#[rules(Sized)]
impl<F: Float, R: DimMin<C>, C: Dim> QrFactorRules<F, R, C> for QR<F, R, C>
where
    DefaultAllocator: Allocator<R, C>
        + Allocator<R>
        + Allocator<DimMinimum<R, C>>
        + Allocator<R, DimMinimum<R, C>>
        + Allocator<DimMinimum<R, C>, C>,
{
    fn new(matrix: Dual<OMatrix<F, R, C>>) -> Dual<Self>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        decomposed(matrix, |matrix| Some(Self::new(matrix))).expect("it cannot fail")
    }

    fn q(this: Dual<&Self>) -> Dual<OMatrix<F, R, DimMinimum<R, C>>>
    where
        DefaultAllocator: Allocator<R, DimMinimum<R, C>>,
    {
        with_shadow(
            (&this, this.value.qr_internal()),
            Orthogonalisation::of,
            Orthogonalisation::of_q,
            this.value.q(),
        )
    }

    fn r(this: Dual<&Self>) -> Dual<OMatrix<F, DimMinimum<R, C>, C>>
    where
        DefaultAllocator: Allocator<DimMinimum<R, C>, C>,
    {
        with_shadow(
            (&this, this.value.qr_internal()),
            Orthogonalisation::of,
            Orthogonalisation::of_r,
            this.value.r(),
        )
    }

    fn unpack_r(this: Dual<Self>) -> Dual<OMatrix<F, DimMinimum<R, C>, C>>
    where
        DefaultAllocator: Allocator<DimMinimum<R, C>, C>,
    {
        Self::autodiff_path_derivative_of_r(this.slot().place().lend(&this.value))
    }

    fn unpack(this: Dual<Self>) -> Dual<(OMatrix<F, R, DimMinimum<R, C>>, OMatrix<F, DimMinimum<R, C>, C>)>
    where
        DefaultAllocator: Allocator<R, DimMinimum<R, C>> + Allocator<DimMinimum<R, C>, C>,
    {
        let q = Self::autodiff_path_derivative_of_q(this.slot().place().lend(&this.value));
        join_pair(q, Self::autodiff_path_derivative_of_unpack_r(this))
    }

    /// The rows below those of `R` are in a basis that only the algorithm defines.
    fn q_tr_mul<R2: Dim, C2: Dim, S2: StorageMut<F, R2, C2>>(
        this: Dual<&Self>,
        right: Dual<&mut Matrix<F, R2, C2, S2>>,
    ) -> Dual<()> {
        let (before, q) =
            (Operand::of(&borrowed(&right)), Self::autodiff_path_derivative_of_q(Dual { ..this }));
        this.value.q_tr_mul(right.value);
        let ((rows, rank), columns) = (q.value.shape(), right.value.ncols());
        let shape = multiplying::<LEFT_TRANSPOSED>(Dyn(rank), Dyn(rows), Dyn(columns));
        let head = Operand::product(shape, &q, &before, false).input();
        let is_below = move |position| position % rows >= rank;
        let step = Step::new().unknown(Input::of(&q), is_below).unknown(before.input(), is_below);
        step.moves(head, || (0..rank * columns).map(|from| (from / rank * rows + from % rank, from)))
            .finish_in(right)
    }
}

macro_rules! permutations {
    ($($name:ident)*) => {
        #[rules]
        impl<D: Dim> PermutationRules for PermutationSequence<D>
        where
            DefaultAllocator: Allocator<D>,
        {$(
            fn $name<F: Float, R: Dim, C: Dim, S: StorageMut<F, R, C>>(this: Dual<&Self>, matrix: Dual<&mut Matrix<F, R, C, S>>) -> Dual<()> {
                this.value.$name(matrix.value);
                let (rows, columns) = matrix.value.shape();
                let step = Step::new().gather(Input::behind(&matrix), || {
                    let mut positions = DMatrix::from_iterator(rows, columns, 0..rows * columns);
                    this.value.$name(&mut positions);
                    Vec::from(positions.data)
                });
                step.finish_in(matrix)
            }
        )*}
    };
}
permutations!(permute_rows inv_permute_rows permute_columns inv_permute_columns);

pub mod methods {
    pub use super::{FactorisingRules as _, LuFactorRules as _, PermutationRules as _, QrFactorRules as _};
}
