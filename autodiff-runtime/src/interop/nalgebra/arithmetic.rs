//! Operators, products and reductions.

use super::Float;
use super::construct::diagonal;
use super::maps::Product;
use super::matrices::{LEFT_TRANSPOSED, PLAIN, Times, multiplying};
use crate::Scalar;
use crate::interop::bulk::{
    Bending, Floats, Index, Input, Kept, Operand, Reduction, Shape, Sparse, Step, Weights, along_gradient,
    borrowed, each_entry, negate, operate, operate_on, origin, queries, sparse,
};
use crate::interop::maps::{Cross, Dot, Entrywise, Negation, nothing};
use crate::interop::perform::{Perform, PerformOn};
use crate::real::{curvatures, partials};
use crate::rules::iterator::Total;
use crate::rules::operators::{Assigning, Binary, Unary, op, real};
use crate::rules::parts::join_pair;
use crate::shadow::Dual;
use crate::step::Invocation;
use crate::step::block::{Block, blockwise, blockwise_in_place, blockwise_lent};
use autodiff_macros::rules;
use nalgebra::allocator::{Allocator, SameShapeAllocator};
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    Const, DMatrix, DefaultAllocator, Dim, DimMin, DimMul, DimProd, Dyn, Matrix, MatrixCross, MatrixSum,
    OMatrix, OVector, RowOVector, SMatrix, Storage, StorageMut, U1, VecStorage, Vector,
};

/// An operand of `*`, which is a product of matrices unless one side is a float.
pub trait Dense: Floats + Block {
    type Rows: Dim;
    type Columns: Dim;
    /// The numbers of rows and columns, which a float does not have.
    fn dimensions(&self) -> Option<(Self::Rows, Self::Columns)>;
}

macro_rules! dense {
    ($([$($generics:tt)*] $Type:ty: $Rows:ty, $Columns:ty, |$this:pat_param| $dimensions:expr;)*) => {$(
        impl<$($generics)*> Dense for $Type {
            type Rows = $Rows;
            type Columns = $Columns;
            #[inline]
            fn dimensions(&self) -> Option<($Rows, $Columns)> {
                let $this = self;
                $dimensions
            }
        }
    )*};
}
pub(super) use dense;

dense! {
    [F: Scalar] F: U1, U1, |_| None;
    [F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>] Matrix<F, R, C, S>: R, C, |matrix| Some(matrix.shape_generic());
    [F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>] &Matrix<F, R, C, S>: R, C, |matrix| Some(matrix.shape_generic());
}

/// The shape of `a * b`, if both are matrices.
#[inline]
fn shape_of<A: Dense, B: Dense>(a: &A, b: &B) -> Option<impl Shape + use<A, B>> {
    let ((rows, inner), (_, columns)) = a.dimensions().zip(b.dimensions())?;
    Some(multiplying::<PLAIN>(rows, inner, columns))
}

#[inline(never)]
#[track_caller]
fn multiply<A: Dense, B: Dense, Out: Floats>(a: Dual<A>, b: Dual<B>) -> Dual<Out>
where
    op::Mul: Perform<A, B, Output = Out>,
{
    match shape_of(&a.value, &b.value) {
        Some(shape) => Step::product(shape, &a, &b).finish(op::Mul::perform(a.value, b.value)),
        None => operate::<op::Mul, _, _, _>(a, b),
    }
}

#[inline]
#[track_caller]
fn multiply_on<A: Dense, B: Dense>(a: Dual<&mut A>, b: Dual<B>) -> Dual<()>
where
    op::Mul: PerformOn<A, B>,
{
    let Some(shape) = shape_of(&*a.value, &b.value) else { return operate_on::<op::Mul, _, _>(a, b) };
    let step = Step::product(shape, &Operand::of(&borrowed(&a)), &b);
    op::Mul::perform_on(a.value, b.value);
    step.finish_in(a)
}

/// A power by repeated squaring.
#[inline]
fn power(base: &Dual<DMatrix<f64>>, exponent: u32) -> Dual<DMatrix<f64>> {
    let times = |a: &Dual<DMatrix<f64>>, b: &Dual<DMatrix<f64>>| {
        Step::product(shape_of(&a.value, &b.value).expect("both are matrices"), a, b)
            .finish(a.value.times(&b.value))
    };
    let identity = Dual::constant(DMatrix::identity(base.value.nrows(), base.value.ncols()));
    (0..u32::BITS - exponent.leading_zeros()).rev().fold(identity, |so_far, bit| {
        let squared = times(&so_far, &so_far);
        if exponent >> bit & 1 == 1 { times(&squared, base) } else { squared }
    })
}

/// Each line has an operator, its right operand, its map, and the rules for any shape of it and of its assigning form.
macro_rules! operators {
    ($($Op:ident by $Rhs:ident: $Map:ty, $operate:expr, $operate_on:expr;)*) => {$(
        operators!(@binary [] [Rhs: $Rhs] $Op, Matrix<F, R, C, S>, Rhs, $Map, $operate);
        operators!(@binary ['a] [Rhs: $Rhs] $Op, &'a Matrix<F, R, C, S>, Rhs, $Map, $operate);

        #[diagnostic::do_not_recommend]
        impl<F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>, Rhs: $Rhs> Assigning<op::$Op, Rhs> for Matrix<F, R, C, S>
        where
            op::$Op: PerformOn<Self, Rhs>,
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn assigning(this: Dual<&mut Self>, rhs: Dual<Rhs>) -> impl Invocation<Out = ()> {
                blockwise_in_place::<$Map, _, _>((this, rhs), op::$Op::perform_on, $operate_on)
            }
        }
    )*};
    (@binary [$($lifetime:lifetime)?] [$($generics:tt)*] $Op:ident, $Left:ty, $Right:ty, $Map:ty, $operate:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($lifetime,)? F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>, Out: Dense, $($generics)*> Binary<op::$Op, $Right, Out> for $Left
        where
            op::$Op: Perform<Self, $Right, Output = Out>,
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn binary(this: Dual<Self>, rhs: Dual<$Right>) -> impl Invocation<Out = Out> {
                blockwise::<$Map, _, _, _>((this, rhs), op::$Op::perform, $operate)
            }
        }
    };
    (@operand [$($lifetime:lifetime)?] $Matrix:ty) => {
        operators!(@binary [$($lifetime)?] [] Mul, F, $Matrix, Product, multiply);

        #[diagnostic::do_not_recommend]
        impl<$($lifetime,)? F: Scalar, R: Dim, C: Dim, S: Storage<F, R, C>, Out: Dense> Unary<op::Neg, Out> for $Matrix
        where
            Self: std::ops::Neg<Output = Out>,
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unary(this: Dual<Self>) -> impl Invocation<Out = Out> {
                blockwise::<Negation, _, _, _>((this, nothing()), |a, _| -a, |a, _| negate(a))
            }
        }
    };
}
operators! {
    Add by Dense: Entrywise<op::Add>, operate::<op::Add, _, _, _>, operate_on::<op::Add, _, _>;
    Sub by Dense: Entrywise<op::Sub>, operate::<op::Sub, _, _, _>, operate_on::<op::Sub, _, _>;
    Mul by Dense: Product, multiply, multiply_on;
    // Dividing by a rotation is not entry by entry.
    Div by Scalar: Entrywise<op::Div>, operate::<op::Div, _, _, _>, operate_on::<op::Div, _, _>;
}
operators!(@operand [] Matrix<F, R, C, S>);
operators!(@operand ['a] &'a Matrix<F, R, C, S>);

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
#[inline]
fn weighted(count: usize, term: impl Fn(usize) -> (usize, usize, f64)) -> Sparse {
    let terms = || (0..count).map(&term);
    let (results, operands) = (Index::table(terms().map(|it| it.0)), Index::table(terms().map(|it| it.1)));
    sparse(count, results, operands, Weights::Each(terms().map(|it| it.2).collect()))
}

/// The map of `sign * (x × other)`.
#[inline]
fn along_cross(other: Kept, sign: f64) -> Sparse {
    weighted(6, |term| {
        let (i, j, k) = (term % 3, (term + 1) % 3, (term + 2) % 3);
        if term < 3 { (i, j, sign * other[k]) } else { (i, k, -sign * other[j]) }
    })
}

fn entry_at<F: Float, D: Dim, S: Storage<F, D>>(
    vector: &Dual<&Vector<F, D, S>>,
    index: usize,
) -> Dual<(usize, F)> {
    join_pair(Dual::constant(index), origin(vector).lend(&vector.value[index]).copied())
}

/// The partials of `sup` or `inf`. Unlike `f64::max`, they return the second operand if either is NaN.
fn or_second(partials: fn([f64; 2], f64) -> [f64; 2]) -> impl Clone + Fn([f64; 2], f64) -> [f64; 2] {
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
        Step::entrywise(operands, &value, or_second(partials::max), Bending::Tabled(&curvatures::max))
            .finish(value)
    }

    fn inf(this: Dual<&Self>, other: Dual<&Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        let (operands, value) = ([Operand::of(&this), Operand::of(&other)], this.value.inf(other.value));
        Step::entrywise(operands, &value, or_second(partials::min), Bending::Tabled(&curvatures::min))
            .finish(value)
    }

    fn abs(this: Dual<&Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        each_entry!(abs(this) = this.value.abs())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn dot<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Lent<Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> impl Invocation<Out = F>
    where
        ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>,
    {
        blockwise_lent::<Dot, _, _, _>((this, other), Self::dot, |this, other| {
            let value = this.value.dot(other.value);
            let step = Step::bilinear((&this, along_gradient), (&other, along_gradient));
            step.of_inner_product(|| [this.value.kept(), other.value.kept()]).finish(value)
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cross<R2: Dim, C2: Dim, S2: Storage<F, R2, C2>>(
        this: Lent<Self>,
        other: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> impl Invocation<Out = MatrixCross<F, R, C, R2, C2>>
    where
        DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        blockwise_lent::<Cross, _, _, _>((this, other), Self::cross, |this, other| {
            let (value, along) =
                (this.value.cross(other.value), |sign| move |other| along_cross(other, sign));
            Step::bilinear((&this, along(1.0)), (&other, along(-1.0))).finish(value)
        })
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
        let along = |sign: f64| {
            move |other: Kept| along_gradient(Kept::from_iter([sign * other[1], -sign * other[0]]))
        };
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
        let ((inner, rows), columns) = (this.value.shape_generic(), other.value.shape_generic().1);
        Step::product(multiplying::<LEFT_TRANSPOSED>(rows, inner, columns), &this, &other)
            .finish(this.value.tr_mul(other.value))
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
            move |other: Kept| weighted(len, |to| (to, factors(to)[own], other[factors(to)[1 - own]]))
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
