//! The methods that arrays have beside those of slices.

use super::parts::{again, apply, join_array};
use crate::shadow::{Dual, Place};
use autodiff_macros::rules;
use std::ops::Deref;

/// References to each element of the array at `place`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn each<T, R: Deref<Target = T>, const N: usize>(place: Place<[T; N]>, references: [R; N]) -> Dual<[R; N]> {
    let mut references = references.into_iter();
    join_array(|i| place.unsize().element(i).lend(references.next().expect("there are `N`")))
}

#[rules(Sized)]
impl<T, const N: usize> ArrayRules<T, N> for [T; N] {
    #[autodiff_macros::flattened]
    fn map<F: FnMut(T) -> U, U>(this: Dual<Self>, mut f: Dual<F>) -> Dual<[U; N]> {
        let (slot, mut values) = (this.slot(), this.value.into_iter());
        join_array(|i| {
            let value = values.next().expect("there are `N`");
            apply(again(&mut f), Dual { value, shadow: slot.place().unsize().element(i).load() })
        })
    }

    fn each_ref(this: Dual<&Self>) -> Dual<[&T; N]> {
        each(this.place(), this.value.each_ref())
    }

    fn each_mut(this: Dual<&mut Self>) -> Dual<[&mut T; N]> {
        each(this.place(), this.value.each_mut())
    }

    fn as_slice(this: Dual<&Self>) -> Dual<&[T]> {
        this.place().unsize().lend(this.value.as_slice())
    }

    fn as_mut_slice(this: Dual<&mut Self>) -> Dual<&mut [T]> {
        this.place().unsize().lend(this.value.as_mut_slice())
    }
}
