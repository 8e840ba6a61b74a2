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

/// The value is a shared reference to a `T`, which is in registers if it holds all its floats itself, in so many words.
///
/// Each of those costs a record if it is in memory, whether the callee reads it or not.
pub struct Referent<T, const WORDS: usize = 1>(PhantomData<T>);

impl<T: Differentiable, const WORDS: usize> Kind for Referent<T, WORDS> {
    type Primal = T;
    type Extent = [f64; WORDS];

    const FLOATS: Option<u64> = match size_of::<T>() {
        size if size < size_of::<f32>() || size > size_of::<[f64; WORDS]>() => None,
        _ => T::__LAYOUT.floats(),
    };
    const IS_REFERENCE: bool = true;
}

/// A type that derives `Differentiable`, and whose only parameters are constants.
pub trait Concrete {}

/// `(&&&tag).__kind_of_referent()` is as [`FlatKind`](super::FlatKind), from the tag of a referent. The other bounds rule
/// out a map: that is `Differentiable` only if its keys borrow nothing, and rustc would choose it before it looked at them.
macro_rules! referent_kinds {
    ($($name:ident for $receiver:ty where T: $bound:ident;)*) => {$(
        pub trait $name<T>: Sized {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __kind_of_referent<const WORDS: usize>(self) -> Tag<Referent<T, WORDS>> {
                Tag
            }
        }
        impl<T: $bound + Differentiable> $name<T> for $receiver {}
    )*};
}
referent_kinds! {
    CopiedReferentKind for &&&Tag<T> where T: Copy;
    ConcreteReferentKind for &&Tag<T> where T: Concrete;
}

/// The place of the referent of a value of the kind `K`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn behind<K: Kind, T>(reference: &Shadow<T>) -> Place<K::Primal> {
    assert!(size_of::<T>() == size_of::<&K::Primal>());
    referent(Slot::new(reference.duplicate()).place().cast::<&K::Primal>())
}

/// The callee's copy of the shadow behind a parameter.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn copy_referent<T: ?Sized, K: Kind>(parameter: &Slot<&T>, copy: &Slot<K::Extent>, _: Tag<K>, way: Way) {
    if const { K::FLOATS.is_some() } {
        let access = if way.is_dynamic() { Access::Read } else { Access::Peek };
        let own = copy.place_mut().cast::<K::Primal>();
        own.write(behind::<K, &T>(&parameter.get()).with_access(access).load());
        parameter.set(own.cast::<T>().pointer());
    }
}

/// The place that such a parameter points to. That of the copy needs no test, and so can stay in registers.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn own_referent<T: ?Sized, K: Kind>(parameter: Place<&T>, copy: &Slot<K::Extent>, _: Tag<K>) -> Place<T> {
    if const { K::FLOATS.is_some() } { copy.place().cast() } else { referent(parameter) }
}
