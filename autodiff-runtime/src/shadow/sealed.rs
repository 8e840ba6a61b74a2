//! Errors that hold a varying value, though their type derives nothing.
//!
//! Such a value is *sealed*. Its shadow is not zero, so whatever has no derivative for it refuses it. A field of such a
//! type is otherwise a constant, so once a run has sealed a value, it refuses to read one.

use super::place::Place;
use super::storage::Shadow;
use crate::tape::run;
use std::cell::Cell;

/// Whether a value that is being assembled has a varying field with no shadow.
#[derive(Default)]
pub struct Hiding(Cell<bool>);

impl Hiding {
    /// Where to store the shadow of a field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unless_shadowed<A: ?Sized, T>(&self, field: Place<A>, shadow: &Shadow<T>) -> Place<A> {
        if !field.is_null() || field.is_discarded() || shadow.is_zero() {
            return field;
        }
        self.0.set(true);
        Place::discard()
    }

    /// Seals the value if it has such a field, and says whether it did.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn seal<T>(self, whole: Place<T>) -> bool {
        if self.0.get() {
            whole.store(Shadow::zero().with_word(0, 1_u32));
            run::note_sealed();
        }
        self.0.get()
    }
}

/// Refuses to take a field of the value at this place for a constant, if it may be sealed.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(super) fn expect_unsealed<T: ?Sized>(place: Place<T>) {
    if run::has_sealed() && !place.is_null() {
        read_after_sealing(std::any::type_name::<T>());
    }
}

#[cold]
#[track_caller]
fn read_after_sealing(owner: &str) -> ! {
    panic!(
        "a field of `{owner}` is read after a varying value was put in an error that is not `Differentiable`, and may \
         be that value. Add `#[derive(Differentiable)]` to the error, or wrap its contents in `without_derivative(..)`"
    )
}
