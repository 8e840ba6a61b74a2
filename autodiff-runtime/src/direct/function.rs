//! Marked functions: their records, and the keys by which calls find them.

use super::{Bits, Depth, Direct, Linear, Record};
use crate::differentiable::layout::MOST_WORDS;
use crate::resolve::call::Key;
use crate::resolve::witness::table::is_contested;
use crate::shadow::tag::{Tag, tag};
use std::marker::PhantomData;

/// `Spelled<fn(&'static ()) -> T>` is `T`, in which any lifetime that a path hides is `'static`.
pub type Spelled<F> = <F as Returns>::Output;

pub trait Returns {
    type Output: ?Sized;
}

impl<T: ?Sized> Returns for fn(&'static ()) -> T {
    type Output = T;
}

/// The record of a function whose name has the key `NAME`: those of its operations, and the code that chains them.
struct Function<const NAME: u64, Records, Pull, Push, Signature> {
    records: Records,
    pull: Pull,
    push: Push,
    signature: PhantomData<Signature>,
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn function<const NAME: u64, A, O, Records: Record>(
    records: Records,
    pull: impl Fn(&Records, bool, Bits<O>) -> A,
    push: impl Fn(&Records, bool, A) -> Bits<O>,
) -> impl Linear<A, O> {
    Function::<NAME, _, _, _, (A, Bits<O>)> { records, pull, push, signature: PhantomData }
}

impl<const NAME: u64, R: Record, Pull, Push, Signature> Record for Function<NAME, R, Pull, Push, Signature> {
    const OPERATIONS: usize = if Bits::<Signature>::WORDS <= MOST_WORDS { R::OPERATIONS } else { usize::MAX };

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_valid() -> bool {
        !is_contested(NAME) && R::is_valid()
    }
}

impl<const NAME: u64, R: Record, Pull, Push, A, O> Linear<A, O>
    for Function<NAME, R, Pull, Push, (A, Bits<O>)>
where
    Pull: Fn(&R, bool, Bits<O>) -> A,
    Push: Fn(&R, bool, A) -> Bits<O>,
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&self, is_careful: bool, adjoint: Bits<O>) -> A {
        (self.pull)(&self.records, is_careful, adjoint)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&self, is_careful: bool, tangents: A) -> Bits<O> {
        (self.push)(&self.records, is_careful, tangents)
    }
}

/// The inherent function of `Owner` whose name has this key. Unless `BY_PATH`, it must have a receiver.
pub struct Member<const NAME: u64, Owner, const BY_PATH: bool>(PhantomData<Owner>);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn member<const NAME: u64, Owner>(_receiver: &Bits<Owner>) -> Tag<Member<NAME, Owner, false>> {
    tag()
}

/// A call of the free function `F`, whose companion gave the key `K`.
pub struct Called<K, F>(PhantomData<(K, F)>);

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn called<K, F>(_: Tag<K>, _: &F) -> Tag<Called<K, F>> {
    tag()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn key_of<const HASH: u64>() -> Tag<Key<HASH>> {
    tag()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_item<F, Item>(_: &Item) -> bool {
    typeid::of::<F>() == typeid::of::<Item>()
}

impl<K: Direct<M, A, O>, F, M, A, O> Direct<M, A, O> for Called<K, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn forward<D: Depth>(operands: A) -> (Bits<O>, impl Linear<A, O>) {
        let (value, record) = K::forward::<D>(operands);
        (value, OfItem::<_, K, F, M, A, O>(record, PhantomData))
    }
}

/// A record that holds only if `K` is the key of `F`.
struct OfItem<R, K, F, M, A, O>(R, PhantomData<(K, F, M, A, O)>);

impl<R: Record, K: Direct<M, A, O>, F, M, A, O> Record for OfItem<R, K, F, M, A, O> {
    const OPERATIONS: usize = R::OPERATIONS;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_valid() -> bool {
        K::is_item::<F>() && R::is_valid()
    }
}

impl<R: Linear<A, O>, K: Direct<M, A, O>, F, M, A, O> Linear<A, O> for OfItem<R, K, F, M, A, O> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&self, is_careful: bool, adjoint: Bits<O>) -> A {
        self.0.pull(is_careful, adjoint)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&self, is_careful: bool, tangents: A) -> Bits<O> {
        self.0.push(is_careful, tangents)
    }
}
