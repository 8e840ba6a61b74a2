//! Types as values, and questions about a type that need no bound on it.
//!
//! The answers are constants once a function is monomorphised, so the optimiser drops the other branch.

use super::parameter::FromShadow;
use super::storage::Dual;
use std::any::TypeId;
use std::convert::Infallible;
use std::marker::PhantomData;

/// Carries a type from one expression to another, for inference. It is invariant, so the type is exact.
///
/// As with `PhantomData`, its name is also its only value. rustc takes far longer over a call that makes one.
pub enum Tag<T: ?Sized> {
    Tag,
    Never(Infallible, PhantomData<fn(*mut T)>),
}
pub use Tag::*;

impl<T: ?Sized> Copy for Tag<T> {}

impl<T: ?Sized> Clone for Tag<T> {
    fn clone(&self) -> Self {
        *self
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tag_of<T: ?Sized>(_: &T) -> Tag<T> {
    Tag
}

impl<T: ?Sized> Tag<T> {
    /// Fixes this type to be that of `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn note(self, _value: &T) {}

    /// As [`Self::note`], for a field that may be packed.
    pub fn note_field(self, _field: *const T) {}
}

impl<T> Tag<T> {
    /// A value of this type, in code that is type-checked and never run.
    pub fn conjure(self) -> T {
        unreachable!("only code that never runs conjures values")
    }

    /// As [`Self::conjure`]. Where a `Dual` is expected, the bound makes the tag exactly its primal's type,
    /// which a coercion alone would leave open.
    pub fn conjure_dual<S: FromShadow<T>>(self) -> Dual<T, S> {
        unreachable!("only code that never runs conjures values")
    }

    /// `value`, written where this type is expected.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn given(self, value: T) -> T {
        value
    }

    /// Makes this type the expected type of an expression, so that it is inferred and coerced to it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect<S>(self, dual: Dual<T, S>) -> Dual<T, S> {
        dual
    }
}

/// `&To` or `&mut To`.
pub trait Refers {
    type To: ?Sized;
}

impl<T: ?Sized> Refers for &T {
    type To = T;
}

impl<T: ?Sized> Refers for &mut T {
    type To = T;
}

/// A tuple of tags.
pub trait Tags {
    type Tuple;
}

/// The tag of the tuple of these types.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tags<T: Tags>(_: T) -> Tag<T::Tuple> {
    Tag
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        impl<$($name),*> Tags for ($(Tag<$name>,)*) {
            type Tuple = ($($name,)*);
        }
    )*};
}
crate::for_arguments!(tuples);

/// Whether `A` and `B` are one type, lifetimes apart.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn same_type<A: ?Sized, B: ?Sized + 'static>() -> bool {
    typeid::of::<A>() == TypeId::of::<B>()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_float<T>() -> bool {
    same_type::<T, f64>() || same_type::<T, f32>()
}

/// `value`, if it is a `B`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn downcast<A, B: Primitive>(value: &A) -> Option<B> {
    // SAFETY: `B` has no lifetimes, so equal ids mean that `A` is `B`, which is `Copy`.
    same_type::<A, B>().then(|| unsafe { std::mem::transmute_copy(value) })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn downcast_mut<A, B: Primitive>(value: &mut A) -> Option<&mut B> {
    // SAFETY: as in `downcast`.
    same_type::<A, B>().then(|| unsafe { &mut *std::ptr::from_mut(value).cast() })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn downcast_slice<A, B: Primitive>(values: &[A]) -> Option<&[B]> {
    // SAFETY: as in `downcast`.
    same_type::<A, B>().then(|| unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) })
}

/// `value`, if `A` is its type.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn upcast<A, B: Primitive>(value: B) -> Option<A> {
    // SAFETY: as in `downcast`.
    same_type::<A, B>().then(|| unsafe { std::mem::transmute_copy(&value) })
}

/// What `value` points to, if it is a `&B` or a `&mut B`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn downcast_reference<A, B: Primitive>(value: &A) -> Option<B> {
    // SAFETY: equal ids mean that `A` is a reference to a `B`, which is live while `value` is borrowed.
    (same_type::<A, &B>() || same_type::<A, &mut B>())
        .then(|| unsafe { *std::mem::transmute_copy::<A, &B>(value) })
}

/// A number type.
pub trait Primitive: Copy + 'static + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! primitives {
    ($($number:ty)*) => {$(
        impl sealed::Sealed for $number {}
        impl Primitive for $number {}
    )*};
}
primitives!(f32 f64 u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// The identity of a function item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    pub id: TypeId,
    pub name: &'static str,
    /// What a C function is known by, or 0.
    pub address: usize,
}

impl Callee {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<F>(_: &F) -> Self {
        Self { id: typeid::of::<F>(), name: std::any::type_name::<F>(), address: 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(self, address: *const ()) -> Self {
        Self { address: address.addr(), ..self }
    }

    /// Names only find a derivative, and may lie: a local function can shadow a glob-imported one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn must_be<F>(self, original: &F) {
        if self.id != typeid::of::<F>() {
            namesake(self.name, Self::of(original).name);
        }
    }
}

#[cold]
#[track_caller]
fn namesake(called: &str, found: &str) -> ! {
    panic!(
        "`{called}` has no derivative; the one in scope is that of `{found}`. Mark it `#[differentiable]`, \
         or wrap its arguments in `without_derivative(..)`"
    )
}

/// `!`, which stable Rust lets a program spell only as a function's result.
pub type Never = <fn() -> ! as Returns>::Output;

pub trait Returns {
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}
