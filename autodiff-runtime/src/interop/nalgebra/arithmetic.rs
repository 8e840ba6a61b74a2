//! Operators, products and reductions.

use super::Float;
use super::construct::diagonal;
use super::matrices::{Times, add_large};
use crate::Scalar;
use crate::interop::bulk::{
    Bending, Borrowed, Floats, Index, Input, Operand, Product, Reduction, Step, Way, Weights, along_gradient,
    array_operators, borrowed, each_entry, operate, operate_on, origin, queries, sparse,
};
use crate::interop::perform::{Perform, PerformOn};
use crate::real::Curvature;
use crate::real::partials;
use crate::rules::iterator::Total;
use crate::rules::operators::{Binary, op, real};
use crate::rules::parts::{join_pair, share};
use crate::shadow::Dual;
use autodiff_macros::rules;
use nalgebra::allocator::{Allocator, SameShapeAllocator};
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    Const, DMatrix, DefaultAllocator, Dim, DimMin, DimMul, DimProd, Dyn, Matrix, MatrixCross, MatrixSum,
    OMatrix, OVector, RowOVector, SMatrix, Storage, StorageMut, U1, VecStorage, Vector,
};

/// An operand of `*`, which is a product of matrices unless one side is a float.
pub trait Dense: Floats {
    /// The numbers of rows and columns, which a float does not have.
    fn dimensions(&self) -> Option<(usize, usize)>;
}

impl<F: Scalar> Dense for F {
    fn dimensions(&self) -> Option<(usize, usize)> {
        None
    }
}

impl<T: Dense> Dense for Borrowed<'_, T> {
    fn dimensions(&self) -> Option<(usize, usize)> {
        self.0.dimensions()
    }
}

impl<F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>> Dense for &Matrix<F, R, C, S> {
    fn dimensions(&self) -> Option<(usize, usize)> {
        Some(self.shape())
    }
}

impl<F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>> Dense for Matrix<F, R, C, S> {
    fn dimensions(&self) -> Option<(usize, usize)> {
        Some(self.shape())
    }
}

/// The step of `a * b`, or of `aᵀ * b`, if both are matrices.
fn product<A: Dense, B: Dense>(a: &Dual<A>, is_transposed: bool, b: &Dual<B>) -> Option<Step> {
    let ((rows, across), (inner, columns)) = a.value.dimensions().zip(b.value.dimensions())?;
    let (rows, is_by_rows) = (if is_transposed { across } else { rows }, [is_transposed, false, false]);
    Some(Product { rows, inner, columns, is_by_rows, add_large }.step(a, b))
}

#[track_caller]
fn multiply<A: Dense, B: Dense, Out: Floats>(a: Dual<A>, b: Dual<B>) -> Dual<Out>
where
    op::Mul: Perform<A, B, Output = Out>,
{
    match product(&a, false, &b) {
        Some(step) => step.finish(op::Mul::perform(a.value, b.value)),
        None => operate::<op::Mul, _, _, _>(a, b),
    }
}

#[track_caller]
fn multiply_on<A: Dense, B: Dense>(a: Dual<&mut A>, b: Dual<B>) -> Dual<()>
where
    op::Mul: PerformOn<A, B>,
{
    let Some(step) = product(&borrowed(&a), false, &b) else { return operate_on::<op::Mul, _, _>(a, b) };
    op::Mul::perform_on(a.value, b.value);
    step.finish_in(a)
}

/// A power by repeated squaring.
#[inline]
fn power(base: &Dual<DMatrix<f64>>, exponent: u32) -> Dual<DMatrix<f64>> {
    let times = |a: &Dual<DMatrix<f64>>, b: &Dual<DMatrix<f64>>| {
        product(a, false, b).expect("both are matrices").finish(a.value.times(&b.value))
    };
    let identity = Dual::constant(DMatrix::identity(base.value.nrows(), base.value.ncols()));
    (0..u32::BITS - exponent.leading_zeros()).rev().fold(identity, |so_far, bit| {
        let squared = times(&so_far, &so_far);
        if exponent >> bit & 1 == 1 { times(&squared, base) } else { squared }
    })
}

/// Dividing by a rotation is not entry by entry, so only a float may be the divisor.
macro_rules! operators {
    ($($Op:ident by $Rhs:ident: $operate:expr, $operate_on:expr;)*) => {
        array_operators! {
            for [F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>]
            $(
                binary [Rhs: $Rhs] op::$Op, Matrix<F, R, C, S>, Rhs => $operate;
                binary [Rhs: $Rhs] op::$Op, &'a Matrix<F, R, C, S>, Rhs => $operate;
                assigning [Rhs: $Rhs] op::$Op, Matrix<F, R, C, S>, Rhs => $operate_on;
            )*
            binary [] op::Mul, F, Matrix<F, R, C, S> => operate::<op::Mul, _, _, _>;
            binary [] op::Mul, F, &'a Matrix<F, R, C, S> => operate::<op::Mul, _, _, _>;
            negation [] Matrix<F, R, C, S>;
            negation [] &'a Matrix<F, R, C, S>;
        }
    };
}
operators! {
    Add by Dense: operate::<op::Add, _, _, _>, operate_on::<op::Add, _, _>;
    Sub by Dense: operate::<op::Sub, _, _, _>, operate_on::<op::Sub, _, _>;
    Mul by Dense: multiply, multiply_on;
    Div by Scalar: operate::<op::Div, _, _, _>, operate_on::<op::Div, _, _>;
}

crate::interop::model::totals!([F: Float, const R: usize, const C: usize] SMatrix<F, R, C>: Add sum);

/// A dynamic matrix has no zero of its own, so the sum starts from the first term.
#[diagnostic::do_not_recommend]
impl<F: Float, C: Dim> Total<op::Add, Self> for Matrix<F, Dyn, C, VecStorage<F, Dyn, C>>
where
    Self: Binary<op::Add, Self, Self> + std::iter::Sum,
{
    fn total(items: impl Iterator<Item = Dual<Self>>) -> Dual<Self> {
        items
            .reduce(real::<op::Add, Self>)
            .unwrap_or_else(|| Dual::constant(std::iter::empty::<Self>().sum()))
    }
}

/// The map of a bilinear operation along one operand. Each term is a position in the result, one in that operand,
/// and a weight.
fn weighted(terms: impl Iterator<Item = (usize, usize, f64)>) -> impl Fn(Way, &[f64], &mut [f64]) {
    let (results, (operands, weights)): (Vec<_>, (Vec<_>, Vec<_>)) =
        terms.map(|(to, from, weight)| (to, (from, weight))).unzip();
    sparse(results.len(), Index::table(results), Index::table(operands), Weights::Each(weights))
}

/// The terms of `sign * (x × other)`.
fn cross_terms(other: Vec<f64>, sign: f64) -> impl Iterator<Item = (usize, usize, f64)> {
    (0..3).flat_map(move |i| {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        [(i, j, sign * other[k]), (i, k, -sign * other[j])]
    })
}

fn entry_at<F: Float, D: Dim, S: Storage<F, D>>(
    vector: &Dual<&Vector<F, D, S>>,
    index: usize,
) -> Dual<(usize, F)> {
    join_pair(Dual::constant(index), origin(vector).lend(&vector.value[index]).copied())
}

/// The partials of `sup` or `inf`. Unlike `f64::max`, they return the second operand if either is NaN.
fn or_second(partials: fn([f64; 2], f64) -> [f64; 2]) -> impl Fn([f64; 2], f64) -> [f64; 2] {
    move |[x, y], z| if x.is_nan() || y.is_nan() { [0.0, 1.0] } else { partials([x, y], z) }
}

// The axes of the lanes, in the shape `[columns, rows]`.
const ALL: Option<usize> = None;
const EACH_ROW: Option<usize> = Some(0);
const EACH_COLUMN: Option<usize> = Some(1);

const VARIANCE: Reduction = Reduction::Variance { lost: 0.0 };

macro_rules! reductions {
    ($($name:ident -> $Result:ty, $how:expr, $axis:ident $(, where $Bound:path)?;)*) => {
        #[rules]
        impl<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>> ReductionRules<F, R, C> for Matrix<F, R, C, S> {$(
            fn $name(this: Dual<&Self>) -> Dual<$Result>
            $(where DefaultAllocator: $Bound)?
            {
                let shape = [this.value.ncols(), this.value.nrows()];
                Step::reduce(&this, $how, $axis.map(|axis| (&shape[..], axis))).finish(this.value.$name())
            }
        )*}
    };
}

reductions! {
    sum -> F, Reduction::Sum, ALL;
    mean -> F, Reduction::Mean, ALL;
    product -> F, Reduction::Product, ALL;
    variance -> F, VARIANCE, ALL;
    row_sum -> RowOVector<F, C>, Reduction::Sum, EACH_COLUMN, where Allocator<U1, C>;
    row_mean -> RowOVector<F, C>, Reduction::Mean, EACH_COLUMN, where Allocator<U1, C>;
    row_variance -> RowOVector<F, C>, VARIANCE, EACH_COLUMN, where Allocator<U1, C>;
    row_sum_tr -> OVector<F, C>, Reduction::Sum, EACH_COLUMN, where Allocator<C>;
    row_mean_tr -> OVector<F, C>, Reduction::Mean, EACH_COLUMN, where Allocator<C>;
    column_sum -> OVector<F, R>, Reduction::Sum, EACH_ROW, where Allocator<R>;
    column_mean -> OVector<F, R>, Reduction::Mean, EACH_ROW, where Allocator<R>;
    column_variance -> OVector<F, R>, VARIANCE, EACH_ROW, where Allocator<R>;
}

/// The methods that work entry by entry with a float, and their forms that write in place.
macro_rules! with_floats {
    ($($name:ident $name_mut:ident by $partials:ident),*) => {
        #[rules]
        impl<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>> ScalarRules<F, R, C, S> for Matrix<F, R, C, S> {$(
            fn $name(this: Dual<&Self>, float: Dual<F>) -> Dual<OMatrix<F, R, C>>
            where
                DefaultAllocator: Allocator<R, C>,
            {
                each_entry!($partials(this, float) = this.value.$name(float.value))
            }

            fn $name_mut(this: Dual<&mut Self>, float: Dual<F>) -> Dual<()>
            where
                S: StorageMut<F, R, C>,
            {
                each_entry!($partials(in this, float) = this.value.$name_mut(float.value))
            }
        )*}
    };
}
with_floats!(scale scale_mut by mul, unscale unscale_mut by div, add_scalar add_scalar_mut by add);

macro_rules! with_matrices {
    ($($name:ident $name_mut:ident by $partials:ident),*) => {
        #[rules]
        impl<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>> ComponentRules<F, R, C, S> for Matrix<F, R, C, S> {$(
            fn $name<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
                this: Dual<&Self>,
                other: Dual<&Matrix<F, R2, C2, S2>>,
            ) -> Dual<MatrixSum<F, R, C, R2, C2>>
            where
                DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
                ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
            {
                each_entry!($partials(this, other) = this.value.$name(other.value))
            }

            fn $name_mut<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(this: Dual<&mut Self>, other: Dual<&Matrix<F, R2, C2, S2>>) -> Dual<()>
            where
                S: StorageMut<F, R, C>,
                ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
            {
                each_entry!($partials(in this, other) = this.value.$name_mut(other.value))
            }
        )*}
    };
}
with_matrices!(component_mul component_mul_assign by mul, component_div component_div_assign by div);

#[rules]
impl<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>> ArithmeticRules<F, R, C, S> for Matrix<F, R, C, S> {
    fn sup(this: Dual<&Self>, other: Dual<&Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (operands, value) = ([Operand::of(&this), Operand::of(&other)], this.value.sup(other.value));
        Step::entrywise(operands, &value, or_second(partials::max), Bending::Tabled(&Curvature::Zero))
            .finish(value)
    }

    fn inf(this: Dual<&Self>, other: Dual<&Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (operands, value) = ([Operand::of(&this), Operand::of(&other)], this.value.inf(other.value));
        Step::entrywise(operands, &value, or_second(partials::min), Bending::Tabled(&Curvature::Zero))
            .finish(value)
    }

    fn abs(this: Dual<&Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        each_entry!(abs(this) = this.value.abs())
    }

    fn dot<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<F>
    where
        ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>,
    {
        let value = this.value.dot(other.value);
        Step::bilinear((&this, along_gradient), (&other, along_gradient)).finish(value)
    }

    fn cross<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<MatrixCross<F, R, C, R2, C2>>
    where
        DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        let value = this.value.cross(other.value);
        let along = |sign| move |other| weighted(cross_terms(other, sign));
        Step::bilinear((&this, along(1.0)), (&other, along(-1.0))).finish(value)
    }

    fn perp<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<F>
    where
        ShapeConstraint: SameNumberOfRows<R, Const<2>>
            + SameNumberOfColumns<C, U1>
            + SameNumberOfRows<R2, Const<2>>
            + SameNumberOfColumns<C2, U1>,
    {
        let value = this.value.perp(other.value);
        let along =
            |sign: f64| move |other: Vec<f64>| along_gradient(vec![sign * other[1], -sign * other[0]]);
        Step::bilinear((&this, along(1.0)), (&other, along(-1.0))).finish(value)
    }

    fn tr_mul<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<OMatrix<F, C, C2>>
    where
        DefaultAllocator: Allocator<C, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2>,
    {
        product(&this, true, &other).expect("both are matrices").finish(this.value.tr_mul(other.value))
    }

    fn kronecker<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Dual<&Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<OMatrix<F, DimProd<R, R2>, DimProd<C, C2>>>
    where
        R: DimMul<R2>,
        C: DimMul<C2>,
        DefaultAllocator: Allocator<DimProd<R, R2>, DimProd<C, C2>>,
    {
        let value = this.value.kronecker(other.value);
        let (outer, (rows, columns), height, len) =
            (this.value.nrows(), other.value.shape(), value.nrows(), value.len());
        let factors = move |to: usize| {
            let (row, column) = (to % height, to / height);
            [column / columns * outer + row / rows, column % columns * rows + row % rows]
        };
        let along = |own: usize| {
            move |other: Vec<f64>| {
                weighted((0..len).map(move |to| (to, factors(to)[own], other[factors(to)[1 - own]])))
            }
        };
        Step::bilinear((&this, along(0)), (&other, along(1))).finish(value)
    }
}

#[rules]
impl<F: Float, D: Dim, S: Storage<F, D, D>> SquareArithmeticRules<F, D, S> for Matrix<F, D, D, S> {
    fn pow(this: Dual<&Self>, exponent: Dual<u32>) -> Dual<OMatrix<F, D, D>>
    where
        D: DimMin<D, Output = D>,
        S: StorageMut<F, D, D>,
        DefaultAllocator: Allocator<D, D> + Allocator<D>,
    {
        let (value, size) = (this.value.pow(exponent.value), this.value.nrows());
        let base =
            Step::new().copy(Input::of(&this)).finish(DMatrix::from_vec(size, size, this.value.floats()));
        Step::new().copy(Input::of(&power(&base, exponent.value))).finish(value)
    }

    fn trace(this: Dual<&Self>) -> Dual<F> {
        let moves = || diagonal(this.value.shape()).map(|from| (0, from));
        Step::new().moves(Input::of(&this), moves).finish(this.value.trace())
    }
}

#[rules]
impl<F: Float, D: Dim, S: Storage<F, D>> VectorRules<F, D, S> for Vector<F, D, S> {
    fn lerp<S2: Storage<F, D>>(
        this: Dual<&Self>,
        other: Dual<&Vector<F, D, S2>>,
        share: Dual<F>,
    ) -> Dual<OVector<F, D>>
    where
        DefaultAllocator: Allocator<D>,
    {
        let value = this.value.lerp(other.value, share.value);
        let operands = [Operand::of(&this), Operand::of(&other), Operand::of(&share)];
        Step::entrywise(operands, &value, |[a, b, share], _| [1.0 - share, share, b - a], Bending::Quadratic)
            .finish(value)
    }

    fn argmax(this: Dual<&Self>) -> Dual<(usize, F)> {
        entry_at(&this, this.value.argmax().0)
    }

    fn argmin(this: Dual<&Self>) -> Dual<(usize, F)> {
        entry_at(&this, this.value.argmin().0)
    }

    fn axpy<D2: Dim, S2: Storage<F, D2>>(
        this: Dual<&mut Self>,
        a: Dual<F>,
        x: Dual<&Vector<F, D2, S2>>,
        b: Dual<F>,
    ) -> Dual<()>
    where
        S: StorageMut<F, D>,
        ShapeConstraint: DimEq<D, D2>,
    {
        let operands = [Operand::of(&a), Operand::of(&x), Operand::of(&b), Operand::of(&share(&this))];
        this.value.axpy(a.value, x.value, b.value);
        Step::entrywise(operands, &*this.value, |[a, x, b, y], _| [x, a, y, b], Bending::Quadratic)
            .finish_in(this)
    }
}

queries! {
    impl[F: Float, D: Dim, S: Storage<F, D>] PositionRules, for Vector<F, D, S> {
        imax() -> usize;
        imin() -> usize;
        iamax() -> usize;
    }
}

pub mod methods {
    pub use super::{ArithmeticRules as _, ComponentRules as _, PositionRules as _, ReductionRules as _};
    pub use super::{ScalarRules as _, SquareArithmeticRules as _, VectorRules as _};
}
