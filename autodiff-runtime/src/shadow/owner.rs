//! Gives the shadow of a `Vec`'s buffer back to the arena when the `Vec` is dropped.
//!
//! A shadow cannot tell a move from a copy. So the macro gives an owner only to a variable or a temporary all of
//! whose moves it sees.

use super::adjust::Follow;
use super::word::Address;
use super::{Dual, Place, Slot, arena};
use std::cell::Cell;

/// No bound can be asked of `T`, and a `Vec` that is missed only keeps its memory.
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_vec<T>() -> bool {
    let is_alike = const { size_of::<T>() == size_of::<Vec<u8>>() && std::mem::needs_drop::<T>() };
    is_alike && std::any::type_name::<T>().starts_with("alloc::vec::Vec<")
}

/// Follows the drop of the `Vec` at this place.
#[inline]
fn release(vector: Place<Vec<u8>>) {
    let shadow = vector.read();
    if let Some(memory) = Address::of_stored(shadow.word(0)).memory() {
        arena::release(memory, shadow.word::<usize>(1) + shadow.word::<usize>(super::block::SPARE));
    }
}

/// It has no type, since it would otherwise ask the variable's borrows to last until its own drop.
pub struct Owner {
    vector: Place<Vec<u8>>,
    is_vec: bool,
    has_value: Cell<bool>,
}

impl Owner {
    /// It must be declared after the slot.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<T>(slot: &Slot<T>) -> Self {
        Self { vector: slot.place().cast(), is_vec: is_vec::<T>(), has_value: Cell::new(true) }
    }

    /// Says that the value has been moved, to `moved`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn gives<T>(&self, moved: T) -> T {
        self.gives_if(true);
        moved
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn gives_if(&self, is_moved: bool) {
        self.has_value.set(self.has_value.get() && !is_moved);
    }

    /// Says that the variable is about to be assigned `next`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn takes<T>(&self, next: T) -> T {
        self.drop_value();
        self.has_value.set(true);
        next
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop_value(&self) {
        if self.is_vec && self.has_value.get() {
            release(self.vector);
        }
    }
}

impl Drop for Owner {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        self.drop_value();
    }
}

/// Says that `next` is about to be assigned to a place behind a reference, from which nothing can have been moved.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn overwriting<T, A: ?Sized + Follow<T, Via>, Via>(place: Place<A>, next: Dual<T>) -> Dual<T> {
    if is_vec::<T>() {
        release(A::follow(place).cast());
    }
    next
}
