//! Making matrices, and copying or rearranging their entries.

use super::Float;
use super::maps::Transposition;
use crate::DenseMatrix;
use crate::interop::bulk::{
    Entries, Floats, Index, Input, Made, Step, Weights, keep, origin_mut, sparse, with_shadows,
};
use crate::interop::literal::{Listed, expect_listed};
use crate::interop::maps::nothing;
use crate::interop::model::linear::Vector as Model;
use crate::interop::model::{Lift, Real, lift_references, modelled, modelled_conversions};
use crate::rules::convert::FromRule;
use crate::rules::iterator::{Variation, items};
use crate::rules::matrix::flattened;
use crate::rules::parts::{again, apply_both};
use crate::shadow::parameter::Items;
use crate::shadow::strided::{Origin, Part};
use crate::shadow::{Dual, Place};
use crate::step::Invocation;
use crate::step::block::{Lent, blockwise_lent};
use autodiff_macros::rules;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    Const, DMatrix, DVector, DefaultAllocator, Dim, Dyn, Matrix, OMatrix, OVector, RawStorage, RawStorageMut,
    RowVector, SMatrix, SVector, Storage, U1, VecStorage, Vector,
};

/// The position by rows of the entry that is at this `position` by columns.
#[inline]
fn turned((rows, columns): (usize, usize), position: usize) -> usize {
    position % rows * columns + position / rows
}

/// For each position by columns, in a matrix of this shape, that entry's position by rows.
#[inline]
pub(super) fn by_rows(shape: (usize, usize)) -> impl Iterator<Item = usize> {
    (0..shape.0 * shape.1).map(move |position| turned(shape, position))
}

#[inline]
fn from_rows<F: Float, R: Dim, C: Dim, S: RawStorage<F, R, C>>(
    entries: Input,
    matrix: Matrix<F, R, C, S>,
) -> Dual<Matrix<F, R, C, S>> {
    let (rows, columns) = matrix.shape_generic();
    entries.gathered(matrix, move |position| turned((rows.value(), columns.value()), position))
}

/// The constructors of one kind of shape. They take the dimensions that are not static, and those that take all the
/// entries work the last of them out.
macro_rules! constructors {
    ($([$($generics:tt)*] $Rules:ident for $Matrix:ty, ($($size:ident),*), ($($given:ident),*);)*) => {$(
        #[rules(Sized)]
        impl<F: Float, $($generics)*> $Rules<F> for $Matrix {
            fn zeros($($size: usize),*) -> Self;
            fn identity($($size: usize),*) -> Self;

            fn repeat($($size: Dual<usize>,)* entry: Dual<F>) -> Dual<Self> {
                let value = Self::repeat($($size.value,)* entry.value);
                Step::spread(&entry, &value).finish(value)
            }

            fn from_element($($size: Dual<usize>,)* entry: Dual<F>) -> Dual<Self> {
                let value = Self::from_element($($size.value,)* entry.value);
                Step::spread(&entry, &value).finish(value)
            }

            fn from_diagonal_element($($size: Dual<usize>,)* entry: Dual<F>) -> Dual<Self> {
                let value = Self::from_diagonal_element($($size.value,)* entry.value);
                Step::new().moves(Input::of(&entry), || diagonal(value.shape()).map(|to| (to, 0))).finish(value)
            }

            fn from_fn<Function: FnMut(usize, usize) -> F>($($size: Dual<usize>,)* mut function: Dual<Function>) -> Dual<Self> {
                let mut results = Made::new();
                let value = Self::from_fn($($size.value,)* |row, column| {
                    results.keep(apply_both(again(&mut function), Dual::constant(row), Dual::constant(column)))
                });
                results.finish(value)
            }

            fn from_iterator<J: IntoIterator<Item = F>>(
                $($size: Dual<usize>,)*
                entries: Dual<J, Items<J, impl Variation<J>>>,
            ) -> Dual<Self> {
                let mut results = Made::new();
                let value = Self::from_iterator($($size.value,)* items(entries).map(|entry| results.keep(entry)));
                results.finish(value)
            }

            fn from_row_iterator<J: IntoIterator<Item = F>>(
                $($size: Dual<usize>,)*
                entries: Dual<J, Items<J, impl Variation<J>>>,
            ) -> Dual<Self> {
                let mut shadows = Vec::new();
                let value = Self::from_row_iterator($($size.value,)* items(entries).map(|entry| keep(&mut shadows, entry)));
                let shadows = by_rows(value.shape()).map(|position| shadows[position]).collect();
                with_shadows(value, shadows, Entries::runs)
            }

            fn from_row_slice($($given: Dual<usize>,)* entries: Dual<&[F]>) -> Dual<Self> {
                from_rows(Input::of(&entries), Self::from_row_slice($($given.value,)* entries.value))
            }

            fn from_column_slice($($given: Dual<usize>,)* entries: Dual<&[F]>) -> Dual<Self> {
                let value = Self::from_column_slice($($given.value,)* entries.value);
                // A longer slice is allowed, and its tail is not read.
                let len = value.len();
                Input::at(&entries.value[..len], entries.place().range(0..len)).copied(value)
            }

            fn from_vec($($given: Dual<usize>,)* entries: Dual<Vec<F>>) -> Dual<Self> {
                let input = Input::of(&entries);
                let value = Self::from_vec($($given.value,)* entries.value);
                input.copied(value)
            }
        }
    )*};
}
constructors! {
    [const R: usize, const C: usize] StaticRules for SMatrix<F, R, C>, (), ();
    [const C: usize] TallRules for Matrix<F, Dyn, Const<C>, VecStorage<F, Dyn, Const<C>>>, (rows), ();
    [const R: usize] WideRules for Matrix<F, Const<R>, Dyn, VecStorage<F, Const<R>, Dyn>>, (columns), ();
    [] DynamicRules for DMatrix<F>, (rows, columns), (rows, columns);
}

/// The positions of the diagonal's entries.
pub(super) fn diagonal((rows, columns): (usize, usize)) -> impl Iterator<Item = usize> {
    (0..rows.min(columns)).map(move |i| i * rows + i)
}

/// The entries that `keep` wants by their row and column, each moved to where it was.
pub(super) fn kept(
    (rows, columns): (usize, usize),
    keep: fn(&usize, &usize) -> bool,
) -> impl Iterator<Item = (usize, usize)> {
    (0..rows * columns)
        .filter(move |position| keep(&(position % rows), &(position / rows)))
        .map(|position| (position, position))
}

/// `value`, whose `i`th row or column is `parts[i]`. `position` is that of a part's entry in it.
fn assembled<P: Floats, T: Floats>(
    parts: &Dual<&[P]>,
    value: T,
    position: impl Fn(usize, usize) -> usize,
) -> Dual<T> {
    let steps = parts.value.iter().enumerate().map(|(i, part)| {
        let input = Input::at(part, parts.place().element(i));
        let len = input.len();
        let position = &position;
        Step::new().moves(input, || (0..len).map(move |entry| (position(i, entry), entry)))
    });
    Step::sum(steps).finish(value)
}

/// The constructors that are the same for every shape.
macro_rules! assemblers {
    ($([$($generics:tt)*] $Rules:path, for $Matrix:ty, $R:ty, $C:ty;)*) => {$(
        #[rules(Sized)]
        impl<F: Float, $($generics)*> $Rules for $Matrix {
            fn from_columns<S: RawStorage<F, $R>>(columns: Dual<&[Vector<F, $R, S>]>) -> Dual<Self> {
                let value = Self::from_columns(columns.value);
                let rows = value.nrows();
                assembled(&columns, value, |column, row| column * rows + row)
            }

            fn from_rows<S: RawStorage<F, U1, $C>>(rows: Dual<&[RowVector<F, $C, S>]>) -> Dual<Self> {
                assembled(&rows, Self::from_rows(rows.value), |row, column| column * rows.value.len() + row)
            }
        }
    )*};
}
assemblers! {
    [const R: usize, const C: usize] StaticAssemblers<F, R, C>, for SMatrix<F, R, C>, Const<R>, Const<C>;
    [const C: usize] TallAssemblers<F, C>, for Matrix<F, Dyn, Const<C>, VecStorage<F, Dyn, Const<C>>>, Dyn, Const<C>;
    [const R: usize] WideAssemblers<F, R>, for Matrix<F, Const<R>, Dyn, VecStorage<F, Const<R>, Dyn>>, Const<R>, Dyn;
    [] DynamicAssemblers<F>, for DMatrix<F>, Dyn, Dyn;
}

macro_rules! diagonals {
    ($([$($generics:tt)*] $Rules:path, for $Matrix:ty, $D:ty;)*) => {$(
        #[rules(Sized)]
        impl<F: Float, $($generics)*> $Rules for $Matrix {
            fn from_diagonal<S: RawStorage<F, $D>>(entries: Dual<&Vector<F, $D, S>>) -> Dual<Self> {
                let value = Self::from_diagonal(entries.value);
                Step::new().moves(Input::of(&entries), || diagonal(value.shape()).zip(0..)).finish(value)
            }
        }
    )*};
}
diagonals! {
    [const D: usize] StaticDiagonalRules<F, D>, for SMatrix<F, D, D>, Const<D>;
    [] DynamicDiagonalRules<F>, for DMatrix<F>, Dyn;
}

/// `new`, which takes the entries row by row.
macro_rules! listed {
    ($($Rules:ident $R:literal x $C:literal: $($entry:ident)*;)*) => {
        $(modelled! {
            impl[F: Float] $Rules<F>, for SMatrix<F, $R, $C> {
                fn new($($entry: F),*) -> Self = {
                    let entries = [$($entry),*];
                    let mut positions = by_rows(($R, $C));
                    entries.map(|_| entries[positions.next().expect("there is one for each entry")])
                };
            }
        })*

        pub mod listed {
            $(pub use super::$Rules as _;)*
        }
    };
}
listed! {
    Vector1Rules 1 x 1: a;
    Vector2Rules 2 x 1: a b;
    Vector3Rules 3 x 1: a b c;
    Vector4Rules 4 x 1: a b c d;
    Vector5Rules 5 x 1: a b c d e;
    Vector6Rules 6 x 1: a b c d e f;
    RowVector2Rules 1 x 2: a b;
    RowVector3Rules 1 x 3: a b c;
    RowVector4Rules 1 x 4: a b c d;
    Matrix2Rules 2 x 2: a b c d;
    Matrix2x3Rules 2 x 3: a b c d e f;
    Matrix2x4Rules 2 x 4: a b c d e f g h;
    Matrix3x2Rules 3 x 2: a b c d e f;
    Matrix3Rules 3 x 3: a b c d e f g h i;
    Matrix3x4Rules 3 x 4: a b c d e f g h i j k l;
    Matrix4x2Rules 4 x 2: a b c d e f g h;
    Matrix4x3Rules 4 x 3: a b c d e f g h i j k l;
    Matrix4Rules 4 x 4: a b c d e f g h i j k l m n o p;
}

impl<F: Float, const N: usize, S: RawStorage<F, Const<N>>> Lift for Vector<F, Const<N>, S> {
    type Model = Model<N>;
    #[inline]
    fn lift(&self, place: Place<Self>) -> Model<N> {
        let origin = self.origin(place);
        Model::from_fn(|i| self[i].lift(origin.locate(&self[i])))
    }
}
lift_references!([F: Float, const N: usize, S: RawStorage<F, Const<N>>] Vector<F, Const<N>, S>;);

modelled_conversions! {
    [F: Float, const N: usize] |entries: [F; N]| -> SVector<F, N> = entries;
    [F: Float, const N: usize] |vector: SVector<F, N>| -> [F; N] = vector;
    [F: Float, const R: usize, const C: usize] |columns: [[F; R]; C]| -> SMatrix<F, R, C> = columns;
}

#[diagnostic::do_not_recommend]
impl<F: Float> FromRule<Vec<F>> for DVector<F> {
    fn from_dual(entries: Dual<Vec<F>>) -> Dual<Self> {
        Input::of(&entries).copied(Self::from(entries.value))
    }
}

impl FromRule<DenseMatrix> for DMatrix<f64> {
    fn from_dual(matrix: Dual<DenseMatrix>) -> Dual<Self> {
        from_rows(Input::of(&flattened(&matrix)), matrix.value.into())
    }
}

impl<F: Float, R: Dim, C: Dim, S: RawStorage<F, R, C>> Listed<F> for Matrix<F, R, C, S> {
    fn with_entries(self, entries: Dual<&[F]>) -> Dual<Self> {
        let (made, mut listed) = (self.kept(), entries.value.kept());
        if made.len() == listed.len() {
            listed = by_rows(self.shape()).map(|position| listed[position]).collect();
        }
        expect_listed(&made, &listed);
        from_rows(Input::of(&entries), self)
    }
}

/// Follows a copy of `source` to a part of a matrix.
#[track_caller]
fn copied_to<T: Floats, P: Floats + Part<Element = F>, F>(
    source: &Dual<T>,
    origin: Origin<F>,
    part: P,
) -> Dual<()> {
    let (mut part, slot) = origin.lend(part).split();
    Step::new().copy(Input::of(source)).finish_in(slot.place_mut().lend(&mut part))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn transposed<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>>(
    matrix: Lent<Matrix<F, R, C, S>>,
) -> impl Invocation<Out = OMatrix<F, C, R>>
where
    DefaultAllocator: Allocator<C, R>,
{
    blockwise_lent::<Transposition, _, _, _>(
        (matrix, nothing()),
        |matrix, _| matrix.transpose(),
        |matrix, _| from_rows(Input::of(&matrix), matrix.value.transpose()),
    )
}

#[rules(Sized)]
impl<F: Float, R: Dim, C: Dim, S: Storage<F, R, C>> CopyRules<F, R, C, S> for Matrix<F, R, C, S> {
    fn into_owned(this: Dual<Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        Input::of(&this).copied(this.value.into_owned())
    }

    fn clone_owned(this: Dual<&Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        Input::of(&this).copied(this.value.clone_owned())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn transpose(this: Lent<Self>) -> impl Invocation<Out = OMatrix<F, C, R>>
    where
        DefaultAllocator: Allocator<C, R>,
    {
        transposed(this)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn adjoint(this: Lent<Self>) -> impl Invocation<Out = OMatrix<F, C, R>>
    where
        DefaultAllocator: Allocator<C, R>,
    {
        transposed(this)
    }

    fn lower_triangle(this: Dual<&Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        Step::new()
            .moves(Input::of(&this), || kept(this.value.shape(), usize::ge))
            .finish(this.value.lower_triangle())
    }

    fn upper_triangle(this: Dual<&Self>) -> Dual<OMatrix<F, R, C>>
    where
        DefaultAllocator: Allocator<R, C>,
    {
        Step::new()
            .moves(Input::of(&this), || kept(this.value.shape(), usize::le))
            .finish(this.value.upper_triangle())
    }

    fn fill(this: Dual<&mut Self>, entry: Dual<F>) -> Dual<()>
    where
        S: RawStorageMut<F, R, C>,
    {
        this.value.fill(entry.value);
        Step::spread(&entry, &*this.value).finish_in(this)
    }

    fn copy_from<R2: Dim, C2: Dim, S2: RawStorage<F, R2, C2>>(
        this: Dual<&mut Self>,
        source: Dual<&Matrix<F, R2, C2, S2>>,
    ) -> Dual<()>
    where
        S: RawStorageMut<F, R, C>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>,
    {
        this.value.copy_from(source.value);
        Step::new().copy(Input::of(&source)).finish_in(this)
    }

    fn copy_from_slice(this: Dual<&mut Self>, source: Dual<&[F]>) -> Dual<()>
    where
        S: RawStorageMut<F, R, C>,
    {
        this.value.copy_from_slice(source.value);
        Step::new().copy(Input::of(&source)).finish_in(this)
    }

    fn set_column<R2: Dim, S2: RawStorage<F, R2>>(
        this: Dual<&mut Self>,
        index: Dual<usize>,
        source: Dual<&Vector<F, R2, S2>>,
    ) -> Dual<()>
    where
        S: RawStorageMut<F, R, C>,
        ShapeConstraint: SameNumberOfRows<R, R2>,
    {
        this.value.set_column(index.value, source.value);
        copied_to(&source, origin_mut(&this), this.value.column_mut(index.value))
    }

    fn set_row<C2: Dim, S2: RawStorage<F, U1, C2>>(
        this: Dual<&mut Self>,
        index: Dual<usize>,
        source: Dual<&RowVector<F, C2, S2>>,
    ) -> Dual<()>
    where
        S: RawStorageMut<F, R, C>,
        ShapeConstraint: SameNumberOfColumns<C, C2>,
    {
        this.value.set_row(index.value, source.value);
        copied_to(&source, origin_mut(&this), this.value.row_mut(index.value))
    }
}

#[rules]
impl<F: Float, D: Dim, S: Storage<F, D, D>> SquareCopyRules<F, D> for Matrix<F, D, D, S> {
    fn diagonal(this: Dual<&Self>) -> Dual<OVector<F, D>>
    where
        DefaultAllocator: Allocator<D>,
    {
        Input::of(&this).gathered(this.value.diagonal(), |i| i * this.value.nrows() + i)
    }

    fn symmetric_part(this: Dual<&Self>) -> Dual<OMatrix<F, D, D>>
    where
        DefaultAllocator: Allocator<D, D>,
    {
        let (input, shape, len) = (Input::of(&this), this.value.shape(), this.value.len());
        let half = |sources| sparse(len, Index::Same, sources, Weights::All(0.5));
        let step = Step::new()
            .term(input.clone(), || half(Index::Same))
            .term(input, || half(Index::table(by_rows(shape))));
        step.linear().finish(this.value.symmetric_part())
    }
}

macro_rules! swizzles {
    ($($Rules:ident for $N:literal { $($rules:tt)* })*) => {$(
        modelled! {
            impl[F: Float, S: Storage<F, Const<$N>>] $Rules<F>, for Vector<F, Const<$N>, S> { $($rules)* }
        }
    )*};
}
swizzles! {
    SingleRules for 1 {
        fn to_scalar(this: &Self) -> F = this;
    }
    PlanarRules for 2 {
        fn push(this: &Self, entry: F) -> SVector<F, 3> = (this, entry);
        fn to_homogeneous(this: &Self) -> SVector<F, 3> = (this, Real::zero());
    }
    SpatialRules for 3 {
        fn push(this: &Self, entry: F) -> SVector<F, 4> = (this, entry);
        fn to_homogeneous(this: &Self) -> SVector<F, 4> = (this, Real::zero());
        fn xy(this: &Self) -> SVector<F, 2> = this;
        fn xz(this: &Self) -> SVector<F, 2> = [this[0], this[2]];
        fn yz(this: &Self) -> SVector<F, 2> = [this[1], this[2]];
        fn cross_matrix(this: &Self) -> SMatrix<F, 3, 3> = [0, 1, 2].map(|axis| this.cross(Model::axis(axis)));
    }
    HomogeneousRules for 4 {
        fn xy(this: &Self) -> SVector<F, 2> = this;
        fn xyz(this: &Self) -> SVector<F, 3> = this;
    }
}

pub mod methods {
    pub use super::listed::*;
    pub use super::{
        CopyRules as _, DynamicDiagonalRules as _, SquareCopyRules as _, StaticDiagonalRules as _,
    };
    pub use super::{
        DynamicAssemblers as _, StaticAssemblers as _, TallAssemblers as _, WideAssemblers as _,
    };
    pub use super::{DynamicRules as _, StaticRules as _, TallRules as _, WideRules as _};
    pub use super::{HomogeneousRules as _, PlanarRules as _, SingleRules as _, SpatialRules as _};
}
