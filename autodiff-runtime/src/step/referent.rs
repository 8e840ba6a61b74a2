//! Parameters that are shared references to small values. These keep their adjoints in registers, as copies would.
//!
//! The caller's pointer leads to a shadow that only tells which floats vary. The callee makes a copy of that, points its
//! parameter there, and treats the copy as a variable. The macro makes sure that no borrow of it outlives the call.

use super::Way;
use super::kind::Kind;
use crate::Differentiable;
use crate::shadow::place::Access;
use crate::shadow::project::referent;
use crate::shadow::tag::Tag;
use crate::shadow::{Place, Shadow, Slot};
use std::marker::PhantomData;

/// As large as the largest referent. Each of its floats costs a record if it is in memory, whether the callee reads it or not.
pub type Room = [f64; 9];

/// The value is a shared reference to a `T`, which is in registers if it is small and holds all its floats itself.
pub struct Referent<T>(PhantomData<T>);

impl<T: Differentiable> Kind for Referent<T> {
    type Primal = T;
    type Extent = Room;

    const FLOATS: Option<u64> = match size_of::<T>() {
        size if size < size_of::<f64>() || size > size_of::<Room>() => None,
        _ => T::__LAYOUT.floats(),
    };
    const IS_REFERENCE: bool = true;
}

/// As [`FlatKind`](super::FlatKind), from the tag of a referent. It asks for `Copy` too, which rules out a map: that is
/// `Differentiable` only if its keys borrow nothing, and rustc would choose this before it looked at them.
pub trait ReferentKind<T>: Sized {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __kind_of_referent(self) -> Tag<Referent<T>> {
        Tag
    }
}
impl<T: Copy + Differentiable> ReferentKind<T> for &&Tag<T> {}

/// The place of the referent of a value of the kind `K`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn behind<K: Kind, T>(reference: &Shadow<T>) -> Place<K::Primal> {
    assert!(size_of::<T>() == size_of::<&K::Primal>());
    referent(Slot::new(reference.duplicate()).place().cast::<&K::Primal>())
}

/// The callee's copy of the shadow behind a parameter.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn copy_referent<T: ?Sized, K: Kind>(parameter: &Slot<&T>, copy: &Slot<Room>, _: Tag<K>, way: Way) {
    if const { K::FLOATS.is_some() } {
        let access = if way.is_dynamic() { Access::Read } else { Access::Peek };
        let own = copy.place_mut().cast::<K::Primal>();
        own.write(behind::<K, &T>(&parameter.get()).with_access(access).load());
        parameter.set(own.cast::<T>().pointer());
    }
}

/// The place that such a parameter points to. That of the copy needs no test, and so can stay in registers.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn own_referent<T: ?Sized, K: Kind>(parameter: Place<&T>, copy: &Slot<Room>, _: Tag<K>) -> Place<T> {
    if const { K::FLOATS.is_some() } { copy.place().cast() } else { referent(parameter) }
}
