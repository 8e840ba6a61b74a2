//! Shapes, views and iterators. None of them moves a float, so none records anything.

use super::Storage;
use crate::interop::bulk::{Entries, origin, origin_mut, queries, shadows, sources};
use crate::rules::convert::FromRule;
use crate::rules::iterator::{Advance, Cursor, IntoSource, Tracked, track};
use crate::rules::parts::{join_option, join_pair, join_result};
use crate::shadow::project::referent;
use crate::shadow::strided::{Origin, Part};
use crate::shadow::{Dual, Shadow, Slot};
use autodiff_macros::rules;
use ndarray::iter::{
    AxisChunksIter, AxisIter, AxisIterMut, IndexedIter, IndexedIterMut, Iter, IterMut, Lanes, LanesMut,
    Windows,
};
use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, ArrayView1, ArrayViewMut, ArrayViewMut1, Axis, Data, DataMut,
    Dimension, IntoDimension, Ix1, Ix2, IxDyn, NdIndex, RemoveAxis, ShapeArg, ShapeError, Slice, SliceArg,
    StrideShape,
};

/// An array repeats these methods of its `ArrayRef`, and a rule must be found where its original is.
macro_rules! shapes {
    ($([$($generics:tt)*] $Rules:ident $Array:ty, $MatrixRules:ident $Matrix:ty;)*) => {$(
        queries! {
            impl[$($generics)*, D: Dimension] $Rules<D>, for $Array {
                len() -> usize;
                len_of(axis: Axis) -> usize;
                is_empty() -> bool;
                ndim() -> usize;
                dim() -> D::Pattern;
                raw_dim() -> D;
                shape() -> &[usize];
                is_standard_layout() -> bool;
            }
        }

        queries! {
            impl[$($generics)*] $MatrixRules, for $Matrix {
                nrows() -> usize;
                ncols() -> usize;
                is_square() -> bool;
            }
        }
    )*};
}
shapes! {
    [A] ShapeRules ArrayRef<A, D>, MatrixShapeRules ArrayRef<A, Ix2>;
    [S: Data] OwnShapeRules ArrayBase<S, D>, OwnMatrixShapeRules ArrayBase<S, Ix2>;
}

#[rules]
impl<S: Storage + DataMut, D: Dimension> OwnViewRules<S> for ArrayBase<S, D> {
    fn as_slice_mut(this: Dual<&mut Self>) -> Dual<Option<&mut [S::Elem]>> {
        let array = referent(this.place()).lend(&mut **this.value);
        let origin = origin_mut(&array);
        join_option(array.value.as_slice_mut().map(|part| origin.lend_slice(part)))
    }
}

/// Each line is a method of a `&` or a `&mut`, and what the origin does with its result.
macro_rules! parts {
    (impl[$($generics:tt)*] $Rules:path, for $Array:ty {$(
        $how:ident $name:ident[$($own:tt)*]([$($mutable:tt)?] $($argument:ident: $Argument:ty),*) -> $Part:ty
        $(where $Bounded:ident: $Bound:ident)?;
    )*}) => {
        #[rules]
        impl<$($generics)*> $Rules for $Array {$(
            fn $name<'a, $($own)*>(this: Dual<&'a $($mutable)? Self>, $($argument: Dual<$Argument>),*) -> Dual<$Part>
            $(where $Bounded: $Bound)?
            {
                let origin = Self::origin(this.value, this.place());
                parts!(@$how origin, this.value.$name($($argument.value),*))
            }
        )*}
    };
    (@view $origin:ident, $part:expr) => { $origin.lend($part) };
    (@iterator $origin:ident, $part:expr) => { $origin.iterate($part) };
    (@option $origin:ident, $part:expr) => { join_option($part.map(|part| $origin.lend(part))) };
    (@slice $origin:ident, $part:expr) => { join_option($part.map(|part| $origin.lend_slice(part))) };
}

parts! {
    impl[A, D: Dimension] ViewRules<A, D>, for ArrayRef<A, D> {
        view view[]([]) -> ArrayView<'a, A, D>;
        view view_mut[]([mut]) -> ArrayViewMut<'a, A, D>;
        view t[]([]) -> ArrayView<'a, A, D>;
        view slice[I: SliceArg<D>]([] info: I) -> ArrayView<'a, A, I::OutDim>;
        view slice_mut[I: SliceArg<D>]([mut] info: I) -> ArrayViewMut<'a, A, I::OutDim>;
        view slice_axis[]([] axis: Axis, indices: Slice) -> ArrayView<'a, A, D>;
        view slice_axis_mut[]([mut] axis: Axis, indices: Slice) -> ArrayViewMut<'a, A, D>;
        view index_axis[]([] axis: Axis, index: usize) -> ArrayView<'a, A, D::Smaller> where D: RemoveAxis;
        view index_axis_mut[]([mut] axis: Axis, index: usize) -> ArrayViewMut<'a, A, D::Smaller> where D: RemoveAxis;
        view diag[]([]) -> ArrayView1<'a, A>;
        view diag_mut[]([mut]) -> ArrayViewMut1<'a, A>;

        option broadcast[E: IntoDimension]([] shape: E) -> Option<ArrayView<'a, A, E::Dim>>;
        option get[I: NdIndex<D>]([] index: I) -> Option<&'a A>;
        option get_mut[I: NdIndex<D>]([mut] index: I) -> Option<&'a mut A>;
        option first[]([]) -> Option<&'a A>;
        option last[]([]) -> Option<&'a A>;
        slice as_slice[]([]) -> Option<&'a [A]>;
        slice as_slice_mut[]([mut]) -> Option<&'a mut [A]>;
        slice as_slice_memory_order[]([]) -> Option<&'a [A]>;

        iterator iter[]([]) -> Iter<'a, A, D>;
        iterator iter_mut[]([mut]) -> IterMut<'a, A, D>;
        iterator rows[]([]) -> Lanes<'a, A, D::Smaller>;
        iterator rows_mut[]([mut]) -> LanesMut<'a, A, D::Smaller>;
        iterator columns[]([]) -> Lanes<'a, A, D::Smaller>;
        iterator columns_mut[]([mut]) -> LanesMut<'a, A, D::Smaller>;
        iterator lanes[]([] axis: Axis) -> Lanes<'a, A, D::Smaller>;
        iterator lanes_mut[]([mut] axis: Axis) -> LanesMut<'a, A, D::Smaller>;
        iterator outer_iter[]([]) -> AxisIter<'a, A, D::Smaller> where D: RemoveAxis;
        iterator outer_iter_mut[]([mut]) -> AxisIterMut<'a, A, D::Smaller> where D: RemoveAxis;
        iterator axis_iter[]([] axis: Axis) -> AxisIter<'a, A, D::Smaller> where D: RemoveAxis;
        iterator axis_iter_mut[]([mut] axis: Axis) -> AxisIterMut<'a, A, D::Smaller> where D: RemoveAxis;
        iterator axis_chunks_iter[]([] axis: Axis, size: usize) -> AxisChunksIter<'a, A, D>;
        iterator windows[E: IntoDimension<Dim = D>]([] shape: E) -> Windows<'a, A, D>;
    }
}

parts! {
    impl[A] MatrixViewRules<A>, for ArrayRef<A, Ix2> {
        view row[]([] index: usize) -> ArrayView1<'a, A>;
        view row_mut[]([mut] index: usize) -> ArrayViewMut1<'a, A>;
        view column[]([] index: usize) -> ArrayView1<'a, A>;
        view column_mut[]([mut] index: usize) -> ArrayViewMut1<'a, A>;
    }
}

/// The items of `indexed_iter`, with their shadows.
pub struct Indexed<I, A>(I, Origin<A>);

impl<I: Iterator<Item = (Position, Element)>, Position, Element: Part<Element = A>, A> Iterator
    for Indexed<I, A>
{
    type Item = Dual<I::Item>;
    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(position, element)| join_pair(Dual::constant(position), self.1.lend(element)))
    }
}

#[rules]
impl<A, D: Dimension> IndexedRules<A, D> for ArrayRef<A, D> {
    fn indexed_iter(this: Dual<&Self>) -> Dual<Tracked<Indexed<IndexedIter<'_, A, D>, A>>> {
        track(Indexed(this.value.indexed_iter(), origin(&this)))
    }

    fn indexed_iter_mut(this: Dual<&mut Self>) -> Dual<Tracked<Indexed<IndexedIterMut<'_, A, D>, A>>> {
        let origin = origin_mut(&this);
        track(Indexed(this.value.indexed_iter_mut(), origin))
    }
}

/// The origin of an array that is about to be consumed. Its shadow is a pointer, which outlives the slot.
fn origin_of<S: Storage, D: Dimension>(array: &Dual<ArrayBase<S, D>>) -> Origin<S::Elem> {
    array.value.origin(array.slot().place())
}

/// The methods that consume an array, and return the same memory under another layout.
macro_rules! layouts {
    ($($how:ident $name:ident[$($own:tt)*]($($argument:ident: $Argument:ty),*) -> $Result:ty $(where $Bounded:ident: $Bound:ident)?;)*) => {
        #[rules(Sized)]
        impl<S: Storage, D: Dimension> LayoutRules<S, D> for ArrayBase<S, D> {$(
            fn $name<$($own)*>(this: Dual<Self>, $($argument: Dual<$Argument>),*) -> Dual<$Result>
            $(where $Bounded: $Bound)?
            {
                let origin = origin_of(&this);
                layouts!(@$how origin, this.value.$name($($argument.value),*))
            }
        )*}
    };
    (@array $origin:ident, $array:expr) => { $origin.lend($array) };
    (@result $origin:ident, $array:expr) => {
        join_result($array.map(|array| $origin.lend(array)).map_err(Dual::constant))
    };
}

layouts! {
    array insert_axis[](axis: Axis) -> ArrayBase<S, D::Larger>;
    array remove_axis[](axis: Axis) -> ArrayBase<S, D::Smaller> where D: RemoveAxis;
    array index_axis_move[](axis: Axis, index: usize) -> ArrayBase<S, D::Smaller> where D: RemoveAxis;
    array slice_move[I: SliceArg<D>](info: I) -> ArrayBase<S, I::OutDim>;
    array reversed_axes[]() -> ArrayBase<S, D>;
    array permuted_axes[T: IntoDimension<Dim = D>](axes: T) -> ArrayBase<S, D>;
    array into_diag[]() -> ArrayBase<S, Ix1>;
    array into_dyn[]() -> ArrayBase<S, IxDyn>;
    result into_dimensionality[E: Dimension]() -> Result<ArrayBase<S, E>, ShapeError>;
    result into_shape_with_order[E: ShapeArg](shape: E) -> Result<ArrayBase<S, E::Dim>, ShapeError>;
}

#[rules(Sized)]
impl<'a, A, D: Dimension> SliceViewRules<'a, A, D> for ArrayView<'a, A, D> {
    fn from_shape<Shape: Into<StrideShape<D>>>(
        shape: Dual<Shape>,
        slice: Dual<&'a [A]>,
    ) -> Dual<Result<Self, ShapeError>> {
        let origin = origin(&slice);
        join_result(
            Self::from_shape(shape.value, slice.value).map(|view| origin.lend(view)).map_err(Dual::constant),
        )
    }

    fn split_at(this: Dual<Self>, axis: Dual<Axis>, index: Dual<usize>) -> Dual<(Self, Self)> {
        let origin = origin_of(&this);
        let (head, tail) = this.value.split_at(axis.value, index.value);
        join_pair(origin.lend(head), origin.lend(tail))
    }
}

macro_rules! views_from {
    ($([$($generics:tt)*] $From:ty => $D:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, A, $($generics)*> FromRule<&'a $From> for ArrayView<'a, A, $D> {
            #[inline]
            fn from_dual(source: Dual<&'a $From>) -> Dual<Self> {
                origin(&source).lend(Self::from(source.value))
            }
        }
    )*};
}
views_from! {
    [] [A] => Ix1;
    [] Vec<A> => Ix1;
    [S: Storage<Elem = A>, D: Dimension] ArrayBase<S, D> => D;
}

sources! {
    [A, D: Dimension] Iter<'_, A, D>;
    [A, D: Dimension] IterMut<'_, A, D>;
    [A, D: Dimension] AxisIter<'_, A, D>;
    [A, D: Dimension] AxisIterMut<'_, A, D>;
    [A, D: Dimension] AxisChunksIter<'_, A, D>;
}

/// What is not an iterator, but turns into one.
macro_rules! into_sources {
    ($([$($generics:tt)*] $Source:ty, |$this:pat_param, $shadow:ident| $origin:expr;)*) => {$(
        impl<A, D: Dimension, $($generics)*> IntoSource for $Source {
            type Cursor = Origin<A>;
            #[inline]
            fn cursor(&self, $shadow: Shadow<Self>) -> Origin<A> {
                let $this = self;
                $origin
            }
        }
    )*};
}
into_sources! {
    [] Lanes<'_, A, D>, |_, shadow| Origin::kept(&shadow, 0);
    [] LanesMut<'_, A, D>, |_, shadow| Origin::kept(&shadow, 0);
    [] Windows<'_, A, D>, |_, shadow| Origin::kept(&shadow, 0);
    [] ArrayView<'_, A, D>, |view, shadow| view.origin(Slot::new(shadow).place());
    [] ArrayViewMut<'_, A, D>, |view, shadow| view.origin(Slot::new(shadow).place());
    [] &ArrayRef<A, D>, |array, shadow| Entries::origin(array, Slot::new(shadow).place());
    [] &mut ArrayRef<A, D>, |array, shadow| ArrayRef::origin(array, referent(Slot::new(shadow).place_mut()));
    [S: Storage<Elem = A>] &ArrayBase<S, D>, |array, shadow| Entries::origin(array, Slot::new(shadow).place());
    [S: Storage<Elem = A> + DataMut] &mut ArrayBase<S, D>,
        |array, shadow| {
            assert!(
                !S::is_shared(array),
                "a derivative cannot follow a `&mut` to an `ArcArray` that shares its elements. Pass its `view_mut()`"
            );
            ArrayBase::origin(array, referent(Slot::new(shadow).place_mut()))
        };
}

/// The cursor of an array that gives up its elements, which it does in flat order.
#[derive(Clone)]
pub struct Taken<F: Copy>(std::vec::IntoIter<Shadow<F>>);

impl<I: Iterator<Item = F>, F: Copy> Cursor<I> for Taken<F> {
    #[inline]
    fn shadow(&mut self, _: &I, _: &F, advance: Advance) -> Shadow<F> {
        let shadow = match advance {
            Advance::Front(skipped) => self.0.nth(skipped),
            Advance::Back(skipped) => self.0.nth_back(skipped),
        };
        shadow.expect("an iterator is no longer than its array")
    }
}

impl<F: Copy, D: Dimension> IntoSource for Array<F, D> {
    type Cursor = Taken<F>;
    fn cursor(&self, shadow: Shadow<Self>) -> Taken<F> {
        let slot = Slot::new(shadow);
        Taken(shadows(&slot.place().lend(self)).into_iter())
    }
}

pub mod methods {
    pub use super::{IndexedRules as _, LayoutRules as _, MatrixShapeRules as _, MatrixViewRules as _};
    pub use super::{OwnMatrixShapeRules as _, OwnShapeRules as _, OwnViewRules as _};
    pub use super::{ShapeRules as _, SliceViewRules as _, ViewRules as _};
}
