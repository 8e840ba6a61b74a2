//! The user's own iterators, whose `next` has a derivative.
//!
//! Their shadows change as they run, so they are not [`Source`](super::Source)s. A marked `impl Iterator`
//! implements [`Generator`], and with the two cursors here, [`IntoSource`](super::IntoSource) and [`Borrowed`](super::Borrowed).

use super::cursor::{Advance, Cursor, expect_shareable};
use crate::rules::parts::split_option;
use crate::shadow::project::referent;
use crate::shadow::{Dual, Place, Shadow, Slot};

/// The derivative of [`Iterator::next`].
pub trait Generator: Iterator + Sized {
    fn generate(this: Dual<&mut Self>) -> Dual<Option<Self::Item>>;
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn generate<G: Generator>(generator: &mut G, place: Place<G>, advance: Advance) -> Option<Dual<G::Item>> {
    let Advance::Front(skipped) = advance else {
        panic!(
            "a varying `{}` has no derivative from its back. Collect it into a `Vec` first",
            std::any::type_name::<G>()
        )
    };
    std::iter::from_fn(|| split_option(G::generate(place.lend(&mut *generator)))).nth(skipped)
}

/// The cursor of a generator that was passed by value.
pub struct OwnedState<G>(Slot<G>);

impl<G> From<Shadow<G>> for OwnedState<G> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(shadow: Shadow<G>) -> Self {
        Self(Slot::new(shadow))
    }
}

impl<G> Clone for OwnedState<G> {
    fn clone(&self) -> Self {
        expect_shareable::<G>(self.0.get().is_zero());
        self.0.get().into()
    }
}

impl<G: Generator> Cursor<G> for OwnedState<G> {
    fn shadow(&mut self, _: &G, _: &G::Item, _: Advance) -> Shadow<G::Item> {
        unreachable!("the derivative of `next` gives each item its shadow")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(
        &mut self,
        generator: &mut G,
        advance: Advance,
        _: impl FnOnce(&mut G) -> Option<G::Item>,
    ) -> Option<Dual<G::Item>> {
        generate(generator, self.0.place_mut(), advance)
    }
}

/// The cursor of a `&mut` to a generator.
pub struct BorrowedState<G>(Place<G>);

impl<G> From<Shadow<&mut G>> for BorrowedState<G> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from(shadow: Shadow<&mut G>) -> Self {
        Self(referent(Slot::new(shadow).place_mut()))
    }
}

impl<G> Clone for BorrowedState<G> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<'a, G: Generator> Cursor<&'a mut G> for BorrowedState<G> {
    const GENERATES: bool = true;

    fn shadow(&mut self, _: &&'a mut G, _: &G::Item, _: Advance) -> Shadow<G::Item> {
        panic!(
            "a varying `{}` cannot be a `dyn Iterator`. Collect it into a `Vec` first",
            std::any::type_name::<G>()
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take(
        &mut self,
        generator: &mut &'a mut G,
        advance: Advance,
        _: impl FnOnce(&mut &'a mut G) -> Option<G::Item>,
    ) -> Option<Dual<G::Item>> {
        generate(*generator, self.0, advance)
    }
}
