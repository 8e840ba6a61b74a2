//! `Box`, `Rc` and `Arc`.

use super::clone::cloned;
use super::parts::{join_option, join_result, split_result};
use crate::Differentiable;
use crate::shadow::place::Holding;
use crate::shadow::project::{Pointer, referent};
use crate::shadow::{Dual, Place, Shadow};
use crate::tape::run::is_task;
use autodiff_macros::rules;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

/// Moves a value to the heap, behind the pointer that `new` makes.
#[inline]
pub fn boxed<T, P: Deref<Target = T>>(content: Dual<T>, new: impl FnOnce(T) -> P) -> Dual<P> {
    let pointer = new(content.value);
    if content.shadow.is_zero() {
        return Dual::constant(pointer);
    }
    let place = Place::allocate(&*pointer);
    place.store(content.shadow);
    place.lend(pointer)
}

/// Gives what one pointer owns to another. Its shadow stays where it is.
#[inline]
pub fn rehouse<P, Q>(owner: Dual<P>) -> Dual<Q>
where
    P: Pointer,
    Q: From<P> + Deref<Target = P::Referent>,
{
    Dual { shadow: referent(owner.slot().place()).pointer(), value: owner.value.into() }
}

/// The shadow of a clone of what `pointer` shares, which its new owner is free to write.
fn unshared<T: Clone + Differentiable, P>(pointer: &Dual<P>) -> Dual<T>
where
    P: Pointer<Referent = T> + Deref<Target = T>,
{
    cloned(referent(pointer.slot().place()).lend(&*pointer.value))
}

#[rules(Sized)]
impl<T> BoxRules<T> for Box<T> {
    fn new(content: Dual<T>) -> Dual<Self> {
        boxed(content, Self::new)
    }
}

#[rules(Sized)]
impl<T> BoxedSliceRules<T> for Box<[T]> {
    fn into_vec(this: Dual<Self>) -> Dual<Vec<T>> {
        super::vec::vec_from_box(this)
    }
}

macro_rules! shared_pointers {
    ($($Pointer:ident $Rules:ident $CountRules:ident,)*) => {$(
        #[rules(Sized)]
        impl<T> $Rules<T> for $Pointer<T> {
            fn new(content: Dual<T>) -> Dual<Self> {
                boxed(content, Self::new)
            }

            fn unwrap_or_clone(pointer: Dual<Self>) -> Dual<T>
            where
                T: Clone + Differentiable,
            {
                Dual { shadow: unshared(&pointer).shadow, value: Self::unwrap_or_clone(pointer.value) }
            }

            fn make_mut(pointer: Dual<&mut Self>) -> Dual<&mut T>
            where
                T: Clone + Differentiable,
            {
                let (place, pointer) = (pointer.place(), pointer.value);
                // Another task may have read the slots of a pointer that it has since dropped, and is swept in any order.
                if Self::strong_count(pointer) > 1 || is_task() {
                    let copy = boxed(cloned(referent(place).lend(&**pointer)), Self::new);
                    place.store(copy.shadow);
                    if Self::strong_count(pointer) > 1 {
                        *pointer = copy.value;
                    }
                }
                place.referent(Holding::Owned).lend(Self::make_mut(pointer))
            }

            fn get_mut(pointer: Dual<&mut Self>) -> Dual<Option<&mut T>> {
                let place = pointer.place();
                assert!(
                    !is_task() || place.is_constant(pointer.value),
                    "in parallel code, a derivative cannot follow `get_mut` of a shared pointer; use `make_mut`"
                );
                join_option(Self::get_mut(pointer.value).map(|unique| place.referent(Holding::Owned).lend(unique)))
            }

            fn try_unwrap(pointer: Dual<Self>) -> Dual<Result<T, Self>>
            where
                T: Clone + Differentiable,
            {
                // In a task, another owner may go at any moment.
                let may_succeed = Self::strong_count(&pointer.value) == 1 || is_task();
                let shadow = if may_succeed { unshared(&pointer).shadow } else { Shadow::zero() };
                join_result(match Self::try_unwrap(pointer.value) {
                    Ok(value) => Ok(Dual { value, shadow }),
                    Err(value) => Err(Dual { value, shadow: pointer.shadow }),
                })
            }

            fn into_inner(pointer: Dual<Self>) -> Dual<Option<T>>
            where
                T: Clone + Differentiable,
            {
                join_option(split_result(Self::autodiff_path_derivative_of_try_unwrap(pointer)).ok())
            }
        }

        #[rules]
        impl<T: ?Sized> $CountRules for $Pointer<T> {
            fn ptr_eq(a: &Self, b: &Self) -> bool;
            fn strong_count(pointer: &Self) -> usize;
        }
    )*};
}
shared_pointers! {
    Rc RcRules RcCountRules,
    Arc ArcRules ArcCountRules,
}

#[rules(Deref)]
impl<P: Deref> DerefRules for P {
    fn deref(this: Dual<&Self>) -> Dual<&Self::Target>
    where
        Self: Pointer<Referent = Self::Target>,
    {
        referent(this.place()).lend(&**this.value)
    }
}

#[rules(DerefMut)]
impl<P: DerefMut> DerefMutRules for P {
    fn deref_mut(this: Dual<&mut Self>) -> Dual<&mut Self::Target>
    where
        Self: Pointer<Referent = Self::Target>,
    {
        referent(this.place()).lend(&mut **this.value)
    }
}
