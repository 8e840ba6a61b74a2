//! Making arrays, and copying them.

use super::elements::made_in_order;
use super::{Owning, Storage};
use crate::interop::bulk::{Bending, Entries, Floats, Input, Operand, Step, Terms, keep, origin};
use crate::interop::literal::{Listed, expect_listed};
use crate::real::Curvature;
use crate::rules::convert::FromRule;
use crate::rules::functions::function_rules;
use crate::rules::iterator::FromItems;
use crate::rules::matrix::flattened;
use crate::rules::parts::{again, apply, join_pair, join_result, produce};
use crate::shadow::Dual;
use crate::{DenseMatrix, Scalar};
use autodiff_macros::rules;
use ndarray::{
    ArcArray, Array, Array1, Array2, ArrayBase, ArrayRef, ArrayView, ArrayView1, Axis, CowArray, Dimension,
    Ix1, Order, RemoveAxis, ShapeArg, ShapeBuilder, ShapeError, StrideShape,
};
use num_traits::{Float, One, Zero};

#[rules(Sized)]
impl<A, S: Storage<Elem = A> + Owning, D: Dimension> ConstructorRules<A, D> for ArrayBase<S, D, A> {
    fn zeros<Shape: ShapeBuilder<Dim = D>>(shape: Shape) -> Self
    where
        A: Clone + Zero;

    fn ones<Shape: ShapeBuilder<Dim = D>>(shape: Shape) -> Self
    where
        A: Clone + One;

    fn from_elem<Shape: ShapeBuilder<Dim = D>>(shape: Dual<Shape>, element: Dual<A>) -> Dual<Self>
    where
        A: Copy,
    {
        let value = Self::from_elem(shape.value, element.value);
        let shadows = vec![element.shadow; if element.shadow.is_zero() { 0 } else { value.len() }];
        made_in_order(value, shadows)
    }

    fn from_shape_vec<Shape: Into<StrideShape<D>>>(
        shape: Dual<Shape>,
        vector: Dual<Vec<A>>,
    ) -> Dual<Result<Self, ShapeError>> {
        // The array takes over the buffer, and so its shadow.
        let origin = vector.value.origin(vector.slot().place());
        let value = Self::from_shape_vec(shape.value, vector.value);
        join_result(value.map(|array| origin.lend(array)).map_err(Dual::constant))
    }

    fn from_shape_fn<Shape: ShapeBuilder<Dim = D>, F: FnMut(D::Pattern) -> A>(
        shape: Dual<Shape>,
        mut function: Dual<F>,
    ) -> Dual<Self> {
        let mut shadows = Vec::new();
        let element = |index| keep(&mut shadows, apply(again(&mut function), Dual::constant(index)));
        made_in_order(Self::from_shape_fn(shape.value, element), shadows)
    }

    fn from_shape_simple_fn<Shape: ShapeBuilder<Dim = D>, F: FnMut() -> A>(
        shape: Dual<Shape>,
        mut function: Dual<F>,
    ) -> Dual<Self> {
        let mut shadows = Vec::new();
        let element = || keep(&mut shadows, produce(again(&mut function)));
        made_in_order(Self::from_shape_simple_fn(shape.value, element), shadows)
    }
}

fn from_vec<S: Owning>(vector: Dual<Vec<S::Elem>>) -> Dual<ArrayBase<S, Ix1>> {
    let origin = vector.value.origin(vector.slot().place());
    origin.lend(ArrayBase::from_vec(vector.value))
}

#[rules(Sized)]
impl<A, S: Storage<Elem = A> + Owning> VectorConstructorRules<A> for ArrayBase<S, Ix1, A> {
    fn from_vec(vector: Dual<Vec<A>>) -> Dual<Self> {
        from_vec(vector)
    }

    fn linspace(start: Dual<A>, end: Dual<A>, count: Dual<usize>) -> Dual<Self>
    where
        A: Scalar + Float,
    {
        let shares: Dual<Array1<f64>> = Dual::constant(Array1::linspace(0.0, 1.0, count.value));
        let value = Self::linspace(start.value, end.value, count.value);
        let operands = [Operand::of(&start), Operand::of(&end), Operand::of(&shares)];
        Step::entrywise(
            operands,
            &value,
            |[_, _, share], _| [1.0 - share, share, 0.0],
            Bending::Tabled(&Curvature::Zero),
        )
        .finish(value)
    }
}

#[rules(Sized)]
impl<A: Clone + Zero + One> MatrixConstructorRules<A> for Array2<A> {
    fn eye(size: usize) -> Self;

    fn from_diag<S: Storage<Elem = A>>(diagonal: Dual<&ArrayBase<S, Ix1>>) -> Dual<Self>
    where
        A: Scalar,
    {
        let size = diagonal.value.len();
        let step = Step::new().moves(Input::of(&diagonal), || (0..size).map(|i| (i * size + i, i)));
        step.finish(Self::from_diag(diagonal.value))
    }
}

impl FromRule<DenseMatrix> for Array2<f64> {
    fn from_dual(matrix: Dual<DenseMatrix>) -> Dual<Self> {
        Input::of(&flattened(&matrix)).copied(matrix.value.into())
    }
}

#[diagnostic::do_not_recommend]
impl<A, S: Storage<Elem = A> + Owning> FromRule<Vec<A>> for ArrayBase<S, Ix1, A> {
    fn from_dual(vector: Dual<Vec<A>>) -> Dual<Self> {
        from_vec(vector)
    }
}

#[diagnostic::do_not_recommend]
impl<A, S: Storage<Elem = A> + Owning> FromItems<A> for ArrayBase<S, Ix1, A> {
    fn from_items(items: impl Iterator<Item = Dual<A>>) -> Dual<Self> {
        from_vec(Vec::from_items(items))
    }
}

impl<F: Scalar, D: Dimension> Listed<F> for Array<F, D> {
    fn with_entries(self, entries: Dual<&[F]>) -> Dual<Self> {
        expect_listed(&self.floats(), &entries.value.floats());
        copy_of(&entries, self)
    }
}

/// `copy`, which has the floats of `original` in the same flat order.
fn copy_of<T: Floats, Copied: Floats>(original: &Dual<T>, copy: Copied) -> Dual<Copied> {
    Input::of(original).copied(copy)
}

/// A `CowArray` with elements of its own, which a write therefore never moves.
fn unshared<'a, F: Scalar, D: Dimension>(
    step: Step<impl Terms>,
    array: CowArray<'a, F, D>,
) -> Dual<CowArray<'a, F, D>> {
    let is_dense = array.as_slice_memory_order().is_some();
    let owned = step.finish(if is_dense { array.into_owned() } else { with_gaps(&array) });
    let origin = owned.value.origin(owned.slot().place());
    origin.lend(CowArray::from(owned.value))
}

/// A copy that has a gap wherever `array` is not contiguous, since ndarray chooses the order of a sum by the strides.
/// Each gap is one element, and the strides keep their order and signs.
fn with_gaps<F: Scalar, D: Dimension>(array: &ArrayRef<F, D>) -> Array<F, D> {
    let stride = |axis: usize| array.strides()[axis].unsigned_abs();
    let mut axes: Vec<_> = (0..array.ndim()).rev().collect();
    axes.sort_by_key(|&axis| stride(axis));
    // The strides that an axis would have if it followed the earlier ones with no gap, in the array and in the copy.
    let (mut strides, mut adjacent, mut span) = (array.raw_dim(), 1, 1);
    for axis in axes {
        let len = array.len_of(Axis(axis));
        strides[axis] = span + usize::from(stride(axis) != adjacent);
        if len > 1 {
            (adjacent, span) = (stride(axis) * len, strides[axis] * len);
        } else if stride(axis) == 0 {
            strides[axis] = 0;
        }
    }
    let mut copy = Array::from_shape_vec(array.raw_dim().strides(strides), vec![F::default(); span])
        .expect("each stride passes the axes before it");
    (0..array.ndim()).filter(|&axis| array.strides()[axis] < 0).for_each(|axis| copy.invert_axis(Axis(axis)));
    copy.assign(array);
    copy
}

/// The position in flat order of each element of an array of this shape.
pub(super) fn positions<D: Dimension>(shape: D) -> Array<usize, D> {
    Array::from_shape_vec(shape.clone(), (0..shape.size()).collect()).expect("there is one for each element")
}

#[rules]
impl<F: Scalar, D: Dimension> CopyRules<F, D> for ArrayRef<F, D> {
    fn to_owned(this: Dual<&Self>) -> Dual<Array<F, D>> {
        copy_of(&this, ArrayRef::to_owned(this.value))
    }

    fn flatten(this: Dual<&Self>) -> Dual<CowArray<'_, F, Ix1>> {
        unshared(Step::new().copy(Input::of(&this)), this.value.flatten())
    }

    fn as_standard_layout(this: Dual<&Self>) -> Dual<CowArray<'_, F, D>> {
        unshared(Step::new().copy(Input::of(&this)), this.value.as_standard_layout())
    }

    fn to_shape<E: ShapeArg>(
        this: Dual<&Self>,
        shape: Dual<E>,
    ) -> Dual<Result<CowArray<'_, F, E::Dim>, ShapeError>> {
        let shape = shape.value.into_shape_and_order();
        let shape = (shape.0, shape.1.unwrap_or(Order::RowMajor));
        let reshaped = this.value.to_shape(shape.clone()).map(|value| {
            let sources = || positions(this.value.raw_dim()).to_shape(shape).expect("it fits").into_owned();
            unshared(Step::new().gather(Input::of(&this), sources), value)
        });
        join_result(reshaped.map_err(Dual::constant))
    }

    fn select(this: Dual<&Self>, axis: Dual<Axis>, indices: Dual<&[usize]>) -> Dual<Array<F, D>>
    where
        D: RemoveAxis,
    {
        let value = this.value.select(axis.value, indices.value);
        let sources = || positions(this.value.raw_dim()).select(axis.value, indices.value);
        Step::new().gather(Input::of(&this), sources).finish(value)
    }

    fn assign<E: Dimension>(this: Dual<&mut Self>, source: Dual<&ArrayRef<F, E>>) -> Dual<()> {
        this.value.assign(source.value);
        Step::spread(&source, &*this.value).finish_in(this)
    }

    fn fill(this: Dual<&mut Self>, element: Dual<F>) -> Dual<()> {
        this.value.fill(element.value);
        Step::spread(&element, &*this.value).finish_in(this)
    }
}

#[rules]
impl<F: Scalar> VectorCopyRules<F> for ArrayRef<F, Ix1> {
    fn to_vec(this: Dual<&Self>) -> Dual<Vec<F>> {
        copy_of(&this, this.value.to_vec())
    }
}

#[rules(Sized)]
impl<F: Scalar, S: Storage<Elem = F>, D: Dimension> IntoOwnedRules<F, D> for ArrayBase<S, D> {
    fn into_owned(this: Dual<Self>) -> Dual<Array<F, D>> {
        Input::of(&this).copied(this.value.into_writable().into_owned())
    }

    fn to_shared(this: Dual<&Self>) -> Dual<ArcArray<F, D>> {
        copy_of(&this, this.value.to_shared())
    }
}

#[rules(Sized)]
impl<A: Clone, S: Storage<Elem = A> + Owning, D: Dimension> SharingRules<A, D> for ArrayBase<S, D, A> {
    fn into_shared(this: Dual<Self>) -> Dual<ArcArray<A, D>> {
        this.value.origin(this.slot().place()).lend(this.value.into_shared())
    }
}

#[diagnostic::do_not_recommend]
impl<A, D: Dimension> FromRule<Array<A, D>> for ArcArray<A, D> {
    fn from_dual(array: Dual<Array<A, D>>) -> Dual<Self> {
        array.value.origin(array.slot().place()).lend(array.value.into())
    }
}

#[rules(Sized)]
impl<F: Scalar, D: Dimension> BufferRules<F> for Array<F, D> {
    fn into_raw_vec_and_offset(this: Dual<Self>) -> Dual<(Vec<F>, Option<usize>)> {
        let (input, first) = (Input::of(&this), this.value.as_ptr().addr());
        // The distance of each element from the first, in memory.
        let steps: Vec<_> =
            this.value.iter().map(|element| std::ptr::from_ref(element).addr().wrapping_sub(first)).collect();
        let (buffer, offset) = this.value.into_raw_vec_and_offset();
        assert!(
            buffer.len() == steps.len() || !input.varies(),
            "a derivative cannot follow the elements that were sliced off this array. Call `to_owned` on it first"
        );
        let position =
            |step: &usize| (offset.unwrap_or(0) * size_of::<F>()).wrapping_add(*step) / size_of::<F>();
        join_pair(
            Step::new().moves(input, || steps.iter().map(position).zip(0..)).finish(buffer),
            Dual::constant(offset),
        )
    }
}

/// These take `self`, so that they are found before the `to_owned` that is a clone of the view.
macro_rules! owned_copies {
    ($($Rules:ident for $View:ident),*) => {$(
        #[rules(Sized)]
        impl<F: Scalar, D: Dimension> $Rules<F, D> for $View<'_, F, D> {
            fn to_owned(this: Dual<Self>) -> Dual<Array<F, D>> {
                copy_of(&this, ArrayRef::to_owned(&this.value))
            }
        }
    )*};
}
owned_copies!(ViewCopyRules for ArrayView, CowCopyRules for CowArray);

/// The arrays lie one after another along `axis` of the result.
fn joined<F: Scalar, D: Dimension, E: Dimension>(
    axis: Axis,
    arrays: &Dual<&[ArrayView<F, D>]>,
    value: Array<F, E>,
) -> Dual<Array<F, E>> {
    let outer: usize = value.shape()[..axis.index()].iter().product();
    let (row, mut start) = (value.len() / outer.max(1), 0);
    let steps = arrays.value.iter().enumerate().map(|(i, array)| {
        let (width, before) = (array.len() / outer.max(1), start);
        start += width;
        let moves = || (0..array.len()).map(move |from| (from / width * row + before + from % width, from));
        Step::new().moves(Input::at(array, arrays.place().element(i)), moves)
    });
    Step::sum(steps).finish(value)
}

function_rules! {
    ['a, 'b, F: Scalar, D: RemoveAxis] concatenate = ndarray::concatenate::<F, D>,
    |axis: Axis, arrays: &'a [ArrayView<'b, F, D>]| -> Result<Array<F, D>, ShapeError> {
        let value = ndarray::concatenate(axis.value, arrays.value);
        join_result(value.map(|value| joined(axis.value, &arrays, value)).map_err(Dual::constant))
    }

    ['a, 'b, F: Scalar, D: Dimension<Larger = E>, E: RemoveAxis] stack = ndarray::stack::<F, D>,
    |axis: Axis, arrays: &'a [ArrayView<'b, F, D>]| -> Result<Array<F, E>, ShapeError> {
        let value = ndarray::stack(axis.value, arrays.value);
        join_result(value.map(|value| joined(axis.value, &arrays, value)).map_err(Dual::constant))
    }

    ['a, F: Scalar] arr1 = ndarray::arr1::<F>, |entries: &'a [F]| -> Array1<F> {
        copy_of(&entries, ndarray::arr1(entries.value))
    }

    ['a, F: Scalar, const N: usize] arr2 = ndarray::arr2::<F, N>, |rows: &'a [[F; N]]| -> Array2<F> {
        let entries = rows.place().cast::<[F]>().lend(rows.value.as_flattened());
        copy_of(&entries, ndarray::arr2(rows.value))
    }

    ['a, F: Scalar] aview1 = ndarray::aview1::<F>, |entries: &'a [F]| -> ArrayView1<'a, F> {
        origin(&entries).lend(ndarray::aview1(entries.value))
    }
}

pub mod methods {
    pub use super::{
        BufferRules as _, ConstructorRules as _, MatrixConstructorRules as _, VectorConstructorRules as _,
    };
    pub use super::{
        CopyRules as _, CowCopyRules as _, IntoOwnedRules as _, SharingRules as _, VectorCopyRules as _,
        ViewCopyRules as _,
    };
}
