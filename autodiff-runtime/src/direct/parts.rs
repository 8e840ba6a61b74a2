//! Operations that only move data: they do to a tangent what they do to a value.

use super::{Bits, Depth, Direct, Linear, Record};
use crate::differentiable::layout::MOST_WORDS;
use crate::shadow::project::Field;
use std::marker::PhantomData;

/// A part of a `Whole`, of type `F`.
pub trait Part<Whole, F> {
    /// `None` unless it lies within the whole, at a fixed place.
    const OFFSET: Option<usize>;
}

/// The field whose name has this key.
pub enum Named<const NAME: u64> {}

/// An element of an array.
pub enum At<const INDEX: usize> {}

impl<const NAME: u64, Whole: Field<0, NAME, F>, F> Part<Whole, F> for Named<NAME> {
    const OFFSET: Option<usize> = if Whole::SCOPE.is_all() { Whole::OFFSET } else { None };
}

impl<const INDEX: usize, F, const N: usize> Part<[F; N], F> for At<INDEX> {
    const OFFSET: Option<usize> = if INDEX < N { Some(INDEX * size_of::<F>()) } else { None };
}

/// `whole.part`.
pub struct Get<P>(P);

/// `whole.part = value`, as a function of the two.
pub struct Put<P>(P);

struct Moved<const IS_PUT: bool, P, Whole, F>(PhantomData<(P, Whole, F)>);

impl<const IS_PUT: bool, P: Part<Whole, F>, Whole, F> Moved<IS_PUT, P, Whole, F> {
    const OFFSET: usize = if let Some(offset) = P::OFFSET { offset } else { 0 };
}

impl<const IS_PUT: bool, P: Part<Whole, F>, Whole, F> Record for Moved<IS_PUT, P, Whole, F> {
    // The floats of a packed struct are not words, and a value that is made here is never dropped.
    const OPERATIONS: usize = if P::OFFSET.is_some()
        && Bits::<Whole>::WORDS <= MOST_WORDS
        && align_of::<F>() <= align_of::<Whole>()
        && !(IS_PUT && std::mem::needs_drop::<Whole>())
    {
        0
    } else {
        usize::MAX
    };
}

impl<P: Part<Whole, F>, Whole, F> Direct<(), (Bits<Whole>,), F> for Get<P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn forward<D: Depth>(operands: (Bits<Whole>,)) -> (Bits<F>, impl Linear<(Bits<Whole>,), F>) {
        let moved = Moved::<false, P, Whole, F>(PhantomData);
        (moved.push(false, operands), moved)
    }
}

impl<P: Part<Whole, F>, Whole, F> Linear<(Bits<Whole>,), F> for Moved<false, P, Whole, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&self, _: bool, adjoint: Bits<F>) -> (Bits<Whole>,) {
        (Bits::zero().with_part(Self::OFFSET, &adjoint),)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&self, _: bool, (whole,): (Bits<Whole>,)) -> Bits<F> {
        whole.part(Self::OFFSET)
    }
}

impl<P: Part<Whole, F>, Whole, F> Direct<(), (Bits<Whole>, Bits<F>), Whole> for Put<P> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn forward<D: Depth>(
        operands: (Bits<Whole>, Bits<F>),
    ) -> (Bits<Whole>, impl Linear<(Bits<Whole>, Bits<F>), Whole>) {
        let moved = Moved::<true, P, Whole, F>(PhantomData);
        (moved.push(false, operands), moved)
    }
}

impl<P: Part<Whole, F>, Whole, F> Linear<(Bits<Whole>, Bits<F>), Whole> for Moved<true, P, Whole, F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&self, _: bool, adjoint: Bits<Whole>) -> (Bits<Whole>, Bits<F>) {
        let part = adjoint.part(Self::OFFSET);
        (adjoint.with_part(Self::OFFSET, &Bits::<F>::zero()), part)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&self, _: bool, (whole, part): (Bits<Whole>, Bits<F>)) -> Bits<Whole> {
        whole.with_part(Self::OFFSET, &part)
    }
}

/// An array for elements like this one to be [`Put`] in.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn blank_array<F, const N: usize>(_: &Bits<F>) -> Bits<[F; N]> {
    Bits::zero()
}

/// A tuple for these fields to be [`Put`] in.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn blank_tuple<Fields: Unwrapped>(_: Fields) -> Bits<Fields::Tuple> {
    Bits::zero()
}

pub trait Unwrapped {
    type Tuple;
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {
        $(impl<$($name),*> Unwrapped for ($(Bits<$name>,)*) { type Tuple = ($($name,)*); })*
    };
}
crate::for_tuples!(tuples);

/// A value where a `B` is expected. If it is not one, the macro guessed a literal's type or missed a coercion.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn convert<A, B>(operands: (Bits<A>,)) -> (Bits<B>, impl Linear<(Bits<A>,), B>) {
    let same = Same::<true, A, B>(PhantomData);
    (same.push(false, operands), same)
}

/// `without_derivative(value)`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn detach<A>((value,): (Bits<A>,)) -> (Bits<A>, impl Linear<(Bits<A>,), A>) {
    (value, Same::<false, A, A>(PhantomData))
}

struct Same<const VARIES: bool, A, B>(PhantomData<(A, B)>);

impl<const VARIES: bool, A, B> Record for Same<VARIES, A, B> {
    const OPERATIONS: usize = 0;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_valid() -> bool {
        typeid::of::<A>() == typeid::of::<B>()
    }
}

impl<const VARIES: bool, A, B> Linear<(Bits<A>,), B> for Same<VARIES, A, B> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&self, _: bool, adjoint: Bits<B>) -> (Bits<A>,) {
        (if VARIES { adjoint.cast().expect("an invalid record is never run") } else { Bits::zero() },)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&self, _: bool, (tangent,): (Bits<A>,)) -> Bits<B> {
        if VARIES { tangent.cast().expect("an invalid record is never run") } else { Bits::zero() }
    }
}
