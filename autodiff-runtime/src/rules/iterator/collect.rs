//! The collections that varying items may be gathered into.

use crate::shadow::{Dual, Slot};

/// The derivative of [`FromIterator`].
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow varying items into `{Self}`",
    note = "collect them into a `Vec`, or wrap the iterator in `without_derivative(..)`"
)]
pub trait FromItems<A>: Sized {
    fn from_items(items: impl Iterator<Item = Dual<A>>) -> Dual<Self>;
}

/// The derivative of [`Extend`], which `extend`, `unzip` and `partition` use.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow varying items into `{Self}`",
    note = "extend a `Vec`, or wrap the iterator in `without_derivative(..)`"
)]
pub trait ExtendItems<A>: Sized {
    fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<A>>);

    /// An empty collection, extended with `items`: the usual body of [`FromItems::from_items`].
    #[inline(always)]
    fn extend_default(items: impl Iterator<Item = Dual<A>>) -> Dual<Self>
    where
        Self: Default,
    {
        let (mut value, slot) = (Self::default(), Slot::zero());
        Self::extend_items(slot.place_mut().lend(&mut value), items);
        Dual { value, shadow: slot.get() }
    }
}

impl<T> ExtendItems<T> for Vec<T> {
    #[inline]
    fn extend_items(this: Dual<&mut Self>, mut items: impl Iterator<Item = Dual<T>>) {
        let (place, vector) = (this.place(), this.value);
        // The shadow runs ahead of the primal by what the iterator promises, so that it grows rarely.
        let (mut buffer, mut shadow_len) = (place.buffer(), vector.len());
        vector.reserve(items.size_hint().0);
        while let Some(item) = items.next() {
            let index = vector.len();
            vector.push(item.value);
            if buffer.is_null() && item.shadow.is_zero() {
                continue;
            }
            if index >= shadow_len {
                shadow_len = index + 1 + items.size_hint().0;
                buffer = place.resize(index, shadow_len);
            }
            buffer.element(index).store(item.shadow);
        }
        if !buffer.is_null() && shadow_len != vector.len() {
            place.resize(shadow_len, vector.len());
        }
    }
}

impl<'a, T: Copy> ExtendItems<&'a T> for Vec<T> {
    #[inline]
    fn extend_items(this: Dual<&mut Self>, items: impl Iterator<Item = Dual<&'a T>>) {
        Self::extend_items(this, items.map(Dual::copied));
    }
}

impl<T> FromItems<T> for Vec<T> {
    #[inline]
    fn from_items(items: impl Iterator<Item = Dual<T>>) -> Dual<Self> {
        Self::extend_default(items)
    }
}
