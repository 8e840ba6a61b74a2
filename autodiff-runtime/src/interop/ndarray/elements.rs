//! The methods that give each element to a closure. ndarray's own methods choose the order.

use super::Storage;
use crate::Differentiable;
use crate::interop::bulk::{keep, origin, origin_mut, with_shadows};
use crate::rules::clone::cloned;
use crate::rules::parts::{again, apply, apply_both, unit};
use crate::shadow::project::referent;
use crate::shadow::{Dual, Shadow, Slot};
use autodiff_macros::rules;
use ndarray::{Array, ArrayBase, ArrayRef, ArrayView1, Axis, DataMut, Dimension, RemoveAxis};

/// A new array whose elements were made in the order of its memory, with these shadows.
pub(super) fn made_in_order<S: Storage, D: Dimension>(
    array: ArrayBase<S, D>,
    shadows: Vec<Shadow<S::Elem>>,
) -> Dual<ArrayBase<S, D>> {
    with_shadows(array, shadows, |array, visit| {
        visit(array.as_slice_memory_order().expect("a new array has no gaps"))
    })
}

/// The array of these elements. Each carries its own shadow, for a method that makes them in an order of its own.
pub(super) fn from_duals<A, D: Dimension>(mut duals: Array<Option<Dual<A>>, D>) -> Dual<Array<A, D>> {
    let mut shadows = Vec::with_capacity(duals.len());
    let value = duals.map_mut(|dual| keep(&mut shadows, dual.take().expect("each is taken once")));
    made_in_order(value, shadows)
}

fn replace_each<A: Clone + Differentiable, D: Dimension>(
    array: Dual<&mut ArrayRef<A, D>>,
    mut function: Dual<impl FnMut(A) -> A>,
) {
    let origin = origin_mut(&array);
    array.value.map_inplace(|element| {
        let new = apply(again(&mut function), cloned(origin.lend(&*element)));
        origin.lend(element).set(new);
    });
}

#[rules]
impl<A, D: Dimension> ElementRules<A, D> for ArrayRef<A, D> {
    fn map<'a, B, F: FnMut(&'a A) -> B>(this: Dual<&'a Self>, mut function: Dual<F>) -> Dual<Array<B, D>>
    where
        A: 'a,
    {
        let (origin, mut shadows) = (origin(&this), Vec::with_capacity(this.value.len()));
        let value =
            this.value.map(|element| keep(&mut shadows, apply(again(&mut function), origin.lend(element))));
        made_in_order(value, shadows)
    }

    fn mapv<B, F: FnMut(A) -> B>(this: Dual<&Self>, mut function: Dual<F>) -> Dual<Array<B, D>>
    where
        A: Clone + Differentiable,
    {
        let (origin, mut shadows) = (origin(&this), Vec::with_capacity(this.value.len()));
        let value = this
            .value
            .map(|element| keep(&mut shadows, apply(again(&mut function), cloned(origin.lend(element)))));
        made_in_order(value, shadows)
    }

    fn map_axis<'a, B, F: FnMut(ArrayView1<'a, A>) -> B>(
        this: Dual<&'a Self>,
        axis: Dual<Axis>,
        mut function: Dual<F>,
    ) -> Dual<Array<B, D::Smaller>>
    where
        A: 'a,
        D: RemoveAxis,
    {
        let origin = origin(&this);
        from_duals(
            this.value.map_axis(axis.value, |lane| Some(apply(again(&mut function), origin.lend(lane)))),
        )
    }

    fn mapv_inplace<F: FnMut(A) -> A>(this: Dual<&mut Self>, function: Dual<F>) -> Dual<()>
    where
        A: Clone + Differentiable,
    {
        replace_each(this, function);
        unit()
    }

    fn map_inplace<'a, F: FnMut(&'a mut A)>(this: Dual<&'a mut Self>, mut function: Dual<F>) -> Dual<()>
    where
        A: 'a,
    {
        let origin = origin_mut(&this);
        this.value.map_inplace(|element| apply(again(&mut function), origin.lend(element)).value);
        unit()
    }

    fn for_each<'a, F: FnMut(&'a A)>(this: Dual<&'a Self>, mut function: Dual<F>) -> Dual<()>
    where
        A: 'a,
    {
        let origin = origin(&this);
        this.value.for_each(|element| apply(again(&mut function), origin.lend(element)).value);
        unit()
    }

    fn fold<'a, F: FnMut(B, &'a A) -> B, B>(
        this: Dual<&'a Self>,
        start: Dual<B>,
        mut function: Dual<F>,
    ) -> Dual<B>
    where
        A: 'a,
    {
        let origin = origin(&this);
        this.value
            .fold(start, |so_far, element| apply_both(again(&mut function), so_far, origin.lend(element)))
    }

    fn fold_axis<B: Clone + Differentiable, F: FnMut(&B, &A) -> B>(
        this: Dual<&Self>,
        axis: Dual<Axis>,
        start: Dual<B>,
        mut function: Dual<F>,
    ) -> Dual<Array<B, D::Smaller>>
    where
        D: RemoveAxis,
    {
        let (origin, first, mut shadows) = (origin(&this), start.slot(), Vec::new());
        let shape = this.value.raw_dim().remove_axis(axis.value);
        let mut value = Array::from_shape_simple_fn(shape, || {
            keep(&mut shadows, cloned(first.place().lend(&start.value)))
        });
        for slice in this.value.axis_iter(axis.value) {
            for ((so_far, shadow), element) in value.iter_mut().zip(&mut shadows).zip(slice) {
                let slot = Slot::new(shadow.duplicate());
                let next =
                    apply_both(again(&mut function), slot.place().lend(&*so_far), origin.lend(element));
                (*so_far, *shadow) = (next.value, next.shadow);
            }
        }
        made_in_order(value, shadows)
    }

    fn zip_mut_with<B, E: Dimension, F: FnMut(&mut A, &B)>(
        this: Dual<&mut Self>,
        other: Dual<&ArrayRef<B, E>>,
        mut function: Dual<F>,
    ) -> Dual<()> {
        let (left, right) = (origin_mut(&this), origin(&other));
        this.value.zip_mut_with(other.value, |a, b| {
            apply_both(again(&mut function), left.lend(a), right.lend(b)).value
        });
        unit()
    }
}

#[rules(Sized)]
impl<A: Clone + Differentiable, S: Storage<Elem = A> + DataMut, D: Dimension> OwnedElementRules<A>
    for ArrayBase<S, D>
{
    fn mapv_into<F: FnMut(A) -> A>(this: Dual<Self>, function: Dual<F>) -> Dual<Self> {
        let (mut value, slot) = this.split();
        replace_each(referent(slot.place_mut()).lend(&mut *value), function);
        slot.with(value)
    }
}

pub mod methods {
    pub use super::{ElementRules as _, OwnedElementRules as _};
}
