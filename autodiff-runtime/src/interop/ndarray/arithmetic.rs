//! Arithmetic with broadcasting, elementary functions, reductions and products.

use super::Storage;
use super::construct::positions;
use crate::Scalar;
use crate::interop::bulk::{
    Bending, Factor, Floats, Index, Input, Operand, Product, Reduction, Source, Step, Update, Weights,
    array_operators, each_entry, operate, operate_on, queries, sparse,
};
use crate::interop::perform::{Arithmetic, Perform};
use crate::real::{curvatures, partials};
use crate::rules::functions::function_rules;
use crate::rules::operators::Binary;
use crate::rules::parts::{join_option, share};
use crate::shadow::Dual;
use autodiff_macros::rules;
use ndarray::linalg::{Dot, general_mat_mul, general_mat_vec_mul};
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, ArrayView2, ArrayViewMut2, Axis, Dimension, Ix1, Ix2,
    LinalgScalar, RemoveAxis, ShapeBuilder,
};
use num_traits::{Float, FromPrimitive};

array_operators! {
    for [Op: Arithmetic, F: Scalar, D: Dimension]
    binary [S: Storage<Elem = F>, Rhs: Floats] Op, ArrayBase<S, D, F>, Rhs => operate::<Op, _, _, _>;
    binary [S: Storage<Elem = F>] Op, &'a ArrayBase<S, D, F>, F => operate::<Op, _, _, _>;
    binary [] Op, &'a ArrayRef<F, D>, F => operate::<Op, _, _, _>;
    binary [S: Storage<Elem = F>, T: Storage<Elem = F>, E: Dimension] Op, &'a ArrayBase<S, D, F>, ArrayBase<T, E, F> => operate::<Op, _, _, _>;
    binary [T: Storage<Elem = F>, E: Dimension] Op, &'a ArrayRef<F, D>, ArrayBase<T, E, F> => operate::<Op, _, _, _>;
    binary [S: Storage<Elem = F>] Op, F, ArrayBase<S, D, F> => operate::<Op, _, _, _>;
    binary [S: Storage<Elem = F>] Op, F, &'a ArrayBase<S, D, F> => operate::<Op, _, _, _>;
    binary [] Op, F, &'a ArrayRef<F, D> => operate::<Op, _, _, _>;
    assigning [S: Storage<Elem = F>, Rhs: Floats] Op, ArrayBase<S, D, F>, Rhs => operate_on::<Op, _, _>;
}

array_operators! {
    for [F: Scalar, D: Dimension]
    negation [S: Storage<Elem = F>] ArrayBase<S, D, F>;
    negation [S: Storage<Elem = F>] &'a ArrayBase<S, D, F>;
    negation [] &'a ArrayRef<F, D>;
}

/// ndarray gives two references one lifetime. A `Dual` is invariant, so they are borrowed again here to meet that.
macro_rules! operators_of_references {
    ($([$($generics:tt)*] $Left:ty, $Right:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Op, F: Scalar, Out: Floats, D: Dimension, E: Dimension, $($generics)*> Binary<Op, &$Right, Out> for &$Left
        where
            Op: Arithmetic + for<'both> Perform<&'both $Left, &'both $Right, Output = Out>,
        {
            #[inline]
            fn binary(this: Dual<Self>, rhs: Dual<&$Right>) -> Dual<Out> {
                operate::<Op, &$Left, &$Right, Out>(this.place().lend(this.value), rhs.place().lend(rhs.value))
            }
        }
    )*};
}
operators_of_references! {
    [S: Storage<Elem = F>, T: Storage<Elem = F>] ArrayBase<S, D, F>, ArrayBase<T, E, F>;
    [] ArrayRef<F, D>, ArrayRef<F, E>;
}

/// `value`, which reduces all of `array`, or its lanes along an axis.
fn reduced<F: Scalar, D: Dimension, T: Floats>(
    array: &Dual<&ArrayRef<F, D>>,
    axis: Option<Axis>,
    how: Reduction,
    value: T,
) -> Dual<T> {
    Step::reduce(array, how, axis.map(|axis| (array.value.shape(), axis.index()))).finish(value)
}

/// The degrees of freedom that a variance loses, which are a count although their type is a float.
#[track_caller]
fn lost<F: Scalar>(degrees: Dual<F>) -> f64 {
    crate::shadow::parameter::expect_constant(degrees.shadow.is_zero(), "ddof", "var");
    degrees.value.widen()
}

fn add_large(target: &mut [f64], a: Factor, b: Factor) {
    fn view(factor: Factor<'_>) -> ArrayView2<'_, f64> {
        let shape = (factor.rows, factor.columns).set_f(!factor.is_by_rows);
        ArrayView2::from_shape(shape, factor.floats).expect("a factor has its shape")
    }
    let mut target =
        ArrayViewMut2::from_shape((a.rows, b.columns).f(), target).expect("a product has its shape");
    general_mat_mul(1.0, &view(a), &view(b), 1.0, &mut target);
}

/// A factor of a product, as a view whose flat order is that of its memory if it is a transposed matrix.
fn factor<'a, F: Scalar, D: Dimension>(
    array: &Dual<&'a ArrayRef<F, D>>,
) -> (Dual<ArrayView<'a, F, D>>, bool) {
    let is_by_rows = array.value.is_standard_layout() || !array.value.t().is_standard_layout();
    let view = if is_by_rows { array.value.view() } else { array.value.t() };
    (crate::interop::bulk::origin(array).lend(view), is_by_rows)
}

/// The shape of `a b`, and its factors. A vector is a row on the left, and a column on the right.
fn factors<'a, 'b, F: Scalar, D: Dimension, E: Dimension>(
    a: &Dual<&'a ArrayRef<F, D>>,
    b: &Dual<&'b ArrayRef<F, E>>,
) -> (Product, impl Source + use<'a, F, D, E>, impl Source + use<'b, F, D, E>) {
    let rows = if a.value.ndim() == 2 { a.value.shape()[0] } else { 1 };
    let (inner, columns) = (b.value.shape()[0], b.value.shape().get(1).copied().unwrap_or(1));
    let ((left, left_order), (right, right_order)) = (factor(a), factor(b));
    let is_by_rows = [left_order, right_order, true];
    (Product { rows, inner, columns, is_by_rows, is_small: false, add_large }, left, right)
}

/// The right side of `dot`.
pub trait Dereferences<F> {
    type Dim: Dimension;
    fn array(this: Dual<&Self>) -> Dual<&ArrayRef<F, Self::Dim>>;
}

impl<F, D: Dimension> Dereferences<F> for ArrayRef<F, D> {
    type Dim = D;
    fn array(this: Dual<&Self>) -> Dual<&Self> {
        this
    }
}

impl<F, S: Storage<Elem = F>, D: Dimension> Dereferences<F> for ArrayBase<S, D, F> {
    type Dim = D;
    fn array(this: Dual<&Self>) -> Dual<&ArrayRef<F, D>> {
        crate::shadow::project::referent(this.place()).lend(&**this.value)
    }
}

macro_rules! float_rules {
    ($($name:ident($($operand:ident),*))*) => {
        #[rules]
        impl<F: Scalar + Float, D: Dimension> FunctionRules<F, D> for ArrayRef<F, D> {$(
            fn $name(this: Dual<&Self>, $($operand: Dual<F>),*) -> Dual<Array<F, D>> {
                each_entry!($name(this $(, $operand)*) = this.value.$name($($operand.value),*))
            }
        )*}
    };
}
float_rules! {
    abs() acos() acosh() asin() asinh() atan() atanh() cbrt() ceil() clamp(low, high) cos() cosh() exp() exp2() exp_m1()
    floor() fract() hypot(other) ln() ln_1p() log(base) log10() log2() powf(exponent) recip() round() signum() sin()
    sinh() sqrt() tan() tanh() to_degrees() to_radians() trunc()
}

queries! {
    impl[F: Scalar + Float, D: Dimension] FloatQueries, for ArrayRef<F, D> {
        is_any_nan() -> bool;
        is_any_infinite() -> bool;
    }
}

#[rules]
impl<F: Scalar + Float + FromPrimitive, D: Dimension> ArithmeticRules<F, D> for ArrayRef<F, D> {
    fn powi(this: Dual<&Self>, exponent: Dual<i32>) -> Dual<Array<F, D>> {
        let (n, value) = (exponent.value, this.value.powi(exponent.value));
        Step::entrywise(
            [Operand::of(&this)],
            &value,
            move |[x], z| [partials::powi(x, n, z)],
            Bending::OfOrder(&curvatures::powi, n),
        )
        .finish(value)
    }

    fn pow2(this: Dual<&Self>) -> Dual<Array<F, D>> {
        let value = this.value.pow2();
        Step::entrywise([Operand::of(&this)], &value, |[x], _| [2.0 * x], Bending::Quadratic).finish(value)
    }

    fn scaled_add<E: Dimension>(
        this: Dual<&mut Self>,
        factor: Dual<F>,
        other: Dual<&ArrayRef<F, E>>,
    ) -> Dual<()> {
        let operands = [Operand::of(&factor), Operand::of(&other), Operand::of(&share(&this))];
        this.value.scaled_add(factor.value, other.value);
        Step::entrywise(operands, &*this.value, partials::mul_add, Bending::Quadratic).finish_in(this)
    }

    fn diff(this: Dual<&Self>, order: Dual<usize>, axis: Dual<Axis>) -> Dual<Array<F, D>> {
        let (value, input, order) = (this.value.diff(order.value, axis.value), Input::of(&this), order.value);
        // The result is a sum of shifted slices, with binomial weights.
        let mut weight = 1.0;
        let steps = (0..=order).rev().map(|shift| {
            let sources = || {
                positions(this.value.raw_dim())
                    .slice_axis_move(axis.value, (shift..shift + value.len_of(axis.value)).into())
            };
            let step = Step::new().term(input.clone(), || {
                sparse(value.len(), Index::Same, Index::table(sources()), Weights::All(weight))
            });
            weight *= -(shift as f64) / (order - shift + 1) as f64;
            step
        });
        Step::sum(steps).finish(value)
    }

    fn sum(this: Dual<&Self>) -> Dual<F> {
        reduced(&this, None, Reduction::Sum, this.value.sum())
    }

    fn product(this: Dual<&Self>) -> Dual<F> {
        reduced(&this, None, Reduction::Product, this.value.product())
    }

    fn mean(this: Dual<&Self>) -> Dual<Option<F>> {
        join_option(this.value.mean().map(|mean| reduced(&this, None, Reduction::Mean, mean)))
    }

    fn var(this: Dual<&Self>, ddof: Dual<F>) -> Dual<F> {
        let value = this.value.var(ddof.value);
        reduced(&this, None, Reduction::Variance { lost: lost(ddof) }, value)
    }

    fn std(this: Dual<&Self>, ddof: Dual<F>) -> Dual<F> {
        let value = this.value.std(ddof.value);
        reduced(&this, None, Reduction::Deviation { lost: lost(ddof) }, value)
    }

    fn sum_axis(this: Dual<&Self>, axis: Dual<Axis>) -> Dual<Array<F, D::Smaller>>
    where
        D: RemoveAxis,
    {
        reduced(&this, Some(axis.value), Reduction::Sum, this.value.sum_axis(axis.value))
    }

    fn product_axis(this: Dual<&Self>, axis: Dual<Axis>) -> Dual<Array<F, D::Smaller>>
    where
        D: RemoveAxis,
    {
        reduced(&this, Some(axis.value), Reduction::Product, this.value.product_axis(axis.value))
    }

    fn mean_axis(this: Dual<&Self>, axis: Dual<Axis>) -> Dual<Option<Array<F, D::Smaller>>>
    where
        D: RemoveAxis,
    {
        join_option(
            this.value
                .mean_axis(axis.value)
                .map(|means| reduced(&this, Some(axis.value), Reduction::Mean, means)),
        )
    }

    fn var_axis(this: Dual<&Self>, axis: Dual<Axis>, ddof: Dual<F>) -> Dual<Array<F, D::Smaller>>
    where
        D: RemoveAxis,
    {
        let value = this.value.var_axis(axis.value, ddof.value);
        reduced(&this, Some(axis.value), Reduction::Variance { lost: lost(ddof) }, value)
    }

    fn std_axis(this: Dual<&Self>, axis: Dual<Axis>, ddof: Dual<F>) -> Dual<Array<F, D::Smaller>>
    where
        D: RemoveAxis,
    {
        let value = this.value.std_axis(axis.value, ddof.value);
        reduced(&this, Some(axis.value), Reduction::Deviation { lost: lost(ddof) }, value)
    }

    fn dot<Rhs: ?Sized + Dereferences<F>>(
        this: Dual<&Self>,
        rhs: Dual<&Rhs>,
    ) -> Dual<<Self as Dot<Rhs>>::Output>
    where
        Self: Dot<Rhs, Output: Floats>,
    {
        let value = Dot::dot(this.value, rhs.value);
        let (shape, left, right) = factors(&this, &Rhs::array(rhs));
        Step::product(move || shape, &left, &right).finish(value)
    }
}

/// `c = alpha a b + beta c`, which `original` computes.
#[track_caller]
fn add_to_multiple<F: Scalar, D: Dimension>(
    (alpha, beta): (Dual<F>, Dual<F>),
    a: Dual<&ArrayRef<F, Ix2>>,
    b: Dual<&ArrayRef<F, D>>,
    c: Dual<&mut ArrayRef<F, D>>,
    original: impl FnOnce(F, &ArrayRef<F, Ix2>, &ArrayRef<F, D>, F, &mut ArrayRef<F, D>),
) -> Dual<()> {
    let update = Update::of(&alpha, &beta, &c);
    original(alpha.value, a.value, b.value, beta.value, c.value);
    let (shape, left, right) = factors(&a, &b);
    let product = Operand::product(move || shape, &left, &right, update.needs_floats());
    update.step(product, &*c.value).finish_in(c)
}

function_rules! {
    ['a, 'b, 'c, F: Scalar + LinalgScalar] general_mat_mul = general_mat_mul::<F>,
    |alpha: F, a: &'a ArrayRef<F, Ix2>, b: &'b ArrayRef<F, Ix2>, beta: F, c: &'c mut ArrayRef<F, Ix2>| -> () {
        add_to_multiple((alpha, beta), a, b, c, general_mat_mul)
    }

    ['a, 'b, 'c, F: Scalar + LinalgScalar] general_mat_vec_mul = general_mat_vec_mul::<F>,
    |alpha: F, a: &'a ArrayRef<F, Ix2>, x: &'b ArrayRef<F, Ix1>, beta: F, y: &'c mut ArrayRef<F, Ix1>| -> () {
        add_to_multiple((alpha, beta), a, x, y, general_mat_vec_mul)
    }
}

pub mod methods {
    pub use super::{ArithmeticRules as _, FloatQueries as _, FunctionRules as _};
}
