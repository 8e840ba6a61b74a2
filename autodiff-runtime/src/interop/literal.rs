//! The macros of array crates.
//!
//! One that lists entries, as `array!` and `matrix!` do, is run on constants, and its result is then handed the same entries with their shadows.
//! `smallvec!` is run on the entries themselves, in a closure.

use crate::Differentiable;
use crate::rules::vector::{Vector, from_array, repeated};
use crate::shadow::project::Unknown;
use crate::shadow::tag::downcast;
use crate::shadow::{Dual, Place};

/// What a listing macro makes.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow varying values into the macro that makes this `{Self}`",
    note = "the macros of ndarray and nalgebra need the features of those names; for any other, write the code out"
)]
pub trait Listed<T>: Sized {
    /// `self`, with the shadows of its entries, which are given row by row.
    #[track_caller]
    fn with_entries(self, entries: Dual<&[T]>) -> Dual<Self>;
}

/// Refuses a namesake that makes an array of something other than its arguments.
#[track_caller]
pub(super) fn expect_listed(made: &[f64], listed: &[f64]) {
    expect_same(made.iter().map(|float| float.to_bits()).eq(listed.iter().map(|float| float.to_bits())));
}

#[track_caller]
fn expect_same(is_same: bool) {
    assert!(
        is_same,
        "this macro is named like one that lists an array's entries, but does something else, which a derivative \
         cannot follow. Write the code out, or define the `macro_rules!` in the function"
    );
}

/// What `azip!` makes of its first part.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow a varying `{Part}` into `azip!`",
    note = "it needs the feature `ndarray`, and takes arrays, views and their lanes"
)]
pub trait Zipping<Part>: Sized {
    #[track_caller]
    fn start(first: Dual<Part>) -> Dual<Self>;
}

/// The bits of an entry, if it is a float.
#[inline]
fn bits<T>(entry: &T) -> Option<u64> {
    downcast(entry).or(downcast::<T, f32>(entry).map(f64::from)).map(f64::to_bits)
}

#[allow(non_snake_case, reason = "a derivative's name ends in that of its original")]
pub trait Literal: Sized {
    #[inline]
    fn __listing<Entries>(self, _: Entries) -> Self {
        self
    }

    #[inline]
    #[track_caller]
    fn autodiff_derivative_of___listing<T, const N: usize>(
        self,
        _: Place<Unknown>,
        entries: Dual<[T; N]>,
    ) -> Dual<Self>
    where
        Self: Listed<T>,
    {
        let slot = entries.slot();
        self.with_entries(slot.place().unsize().lend(entries.value.as_slice()))
    }

    #[inline]
    fn __listing_of<T, const N: usize, V>(self, entries: [T; N]) -> V
    where
        Self: FnOnce([T; N]) -> V,
    {
        self(entries)
    }

    #[inline]
    #[track_caller]
    fn autodiff_derivative_of___listing_of<T, const N: usize, V: Vector<T>>(
        self,
        _: Place<Unknown>,
        entries: Dual<[T; N]>,
    ) -> Dual<V>
    where
        Self: FnOnce([T; N]) -> V,
    {
        let listed = entries.value.each_ref().map(bits);
        let made = from_array(entries, self);
        expect_same(made.value.iter().map(bits).eq(listed));
        made
    }

    #[inline]
    fn __listing_repeated<T, V>(self, entry: T, count: usize) -> V
    where
        Self: FnOnce((T, usize)) -> V,
    {
        self((entry, count))
    }

    #[inline]
    #[track_caller]
    fn autodiff_derivative_of___listing_repeated<T: Clone + Differentiable, V: Vector<T>>(
        self,
        _: Place<Unknown>,
        entry: Dual<T>,
        count: Dual<usize>,
    ) -> Dual<V>
    where
        Self: FnOnce((T, usize)) -> V,
    {
        repeated(entry, |entry| self((entry, count.value)))
    }

    /// The `Zip` that an `azip!` starts with. The receiver makes it, since generated code cannot name that type.
    #[inline]
    fn __zip<Part, Zip>(self, first: Part) -> Zip
    where
        Self: FnOnce(Part) -> Zip,
    {
        self(first)
    }

    #[inline]
    #[track_caller]
    fn autodiff_derivative_of___zip<Part, Zip: Zipping<Part>>(
        self,
        _: Place<Unknown>,
        first: Dual<Part>,
    ) -> Dual<Zip>
    where
        Self: FnOnce(Part) -> Zip,
    {
        Zip::start(first)
    }
}

impl<T> Literal for T {}

/// What ndarray's `s!` makes.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow varying values into the macro that makes this `{Self}`",
    note = "ndarray's `s!` needs the feature `ndarray`; for any other, bind `without_derivative(..)` to a variable first"
)]
pub trait Slicing {}

/// Checks the result of an `s!` that mentions a varying variable, such as the length of an array.
#[inline]
pub fn slicing<T: Slicing>(indices: T) -> T {
    indices
}
