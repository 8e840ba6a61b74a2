//! How a derivative learns that its original does not compile, so that one mistake gives one error.
//!
//! A copy of the body returns an `impl Sized` that is not `Send`. If the copy has a type or borrow error, rustc takes
//! that opaque type to be `Send`, like any erroneous one. The verdict is then of no known type; so are the
//! parameters that pass through it; and rustc says nothing about code that uses those.

use crate::shadow::tag::Tag;

/// The result of the copy, whose body is this closure.
pub fn unsendable<R>(_: impl FnOnce() -> R) -> *const () {
    std::ptr::null()
}

/// `(&&tag).validity()` takes the first of this and [`IsValid`] that applies.
pub trait IsInvalid: Sized {
    fn validity<Unknown>(self) -> Unknown {
        unreachable!("a program with an error does not run")
    }
}

impl<T: Send> IsInvalid for &&Tag<T> {}

pub trait IsValid: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn validity(self) -> Valid {
        Valid
    }
}

impl<T> IsValid for &Tag<T> {}

pub struct Valid;

impl Valid {
    pub fn pass<T>(&self, value: T) -> T {
        value
    }
}
