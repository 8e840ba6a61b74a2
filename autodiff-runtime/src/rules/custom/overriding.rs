//! How a generated derivative gives way to a user's rule. It asks only if
//! [`is_flagged`](crate::resolve::witness::table::is_flagged) says that one may exist.

use super::Custom;
use crate::resolve::witness::link::Entry;
use crate::shadow::closure::Arguments;
use crate::shadow::tag::{Callee, Tag};

/// The rules under `Key` for this signature: `(&&Candidates(..)).generic_rule(..)` finds one if there is one.
pub struct Candidates<Key, A, R>(pub Tag<Key>, pub Tag<A>, pub Tag<R>);

pub trait ProbeRule<Marker, A: Arguments, R> {
    fn generic_rule(&self, callee: Callee) -> Option<Entry<A, R>>;
}

impl<Key: Custom<Marker, A, R>, Marker, A: Arguments, R> ProbeRule<Marker, A, R> for &Candidates<Key, A, R> {
    fn generic_rule(&self, callee: Callee) -> Option<Entry<A, R>> {
        (Key::original().0.id == callee.id).then_some(Key::run)
    }
}

pub trait ProbeNoRule<A: Arguments, R> {
    fn generic_rule(&self, _: Callee) -> Option<Entry<A, R>> {
        None
    }
}

impl<Key, A: Arguments, R> ProbeNoRule<A, R> for Candidates<Key, A, R> {}
