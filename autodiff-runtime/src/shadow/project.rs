//! From a place to its parts: referents, fields and elements.
//!
//! Each trait passes through pointers, as field access, indexing and patterns do.

use super::adjust::Follow;
use super::place::{Holding, Place};
use super::storage::{Dual, Shadow, Slot};
use super::tag::Callee;
use std::mem::offset_of;
use std::ops::{ControlFlow, Range, RangeBounds};
use std::rc::Rc;
use std::sync::Arc;

/// Stands for any type, in a place known to be constant: a `#[no_derivative]` field, a field of a type
/// that derives nothing, and all their parts.
pub enum Unknown {}

/// The key of a field or variant: FNV-1a of its name or position, as the macros compute it.
pub const fn key(name: &str) -> u64 {
    let (mut hash, mut i) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while i < name.len() {
        hash = (hash ^ name.as_bytes()[i] as u64).wrapping_mul(0x0100_0000_01b3);
        i += 1;
    }
    hash
}

#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow the dereferencing of `{Self}`",
    note = "mark its `Deref` impl `#[differentiable]` if that only lends a field, reach the value by a field or a marked \
            method, or wrap it in `without_derivative(..)`"
)]
pub trait Pointer {
    type Referent: ?Sized;
    fn referent(place: Place<Self>) -> Place<Self::Referent>;
}

/// A type whose fields have shadows.
pub trait Structured {
    /// Whether `function` is the name of this tuple struct, or of one of its variants.
    #[inline]
    fn is_constructor(_function: Callee) -> bool {
        false
    }
}

/// Implements [`Structured`] for a type with these constructors.
macro_rules! structured {
    ([$($generics:tt)*] $ty:ty: $($constructor:path),*) => {
        impl<$($generics)*> $crate::shadow::project::Structured for $ty {
            #[inline]
            fn is_constructor(function: $crate::shadow::tag::Callee) -> bool {
                $(function.id == $crate::shadow::tag::Callee::of(&$constructor).id)||*
            }
        }
    };
}
pub(crate) use structured;

/// The field `NAME` of the variant `VARIANT`, which a struct or tuple ignores.
///
/// Its type is a parameter, so that a public struct may have a field of a private type.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow this field of `{Self}`",
    label = "this field has no tangent",
    note = "add `#[derive(Differentiable)]` to the type, name the field on the type that declares it, or wrap \
            the value in `without_derivative(..)`"
)]
pub trait Field<const VARIANT: u64, const NAME: u64, F> {
    /// Where it is in the primal, if that is a struct or tuple and not a pointer to one.
    const OFFSET: Option<usize> = None;

    const SCOPE: Scope = Scope::ALL;

    fn field(place: Place<Self>) -> Place<F>;
}

/// The modules in which a field's name certainly means that field, and not one behind a `Deref`.
#[derive(Clone, Copy)]
pub struct Scope(Option<(&'static str, usize)>);

impl Scope {
    pub const ALL: Self = Self(None);

    /// The module that is this many `levels` above `module`, or its crate, with all that is inside.
    pub const fn around(module: &'static str, levels: usize) -> Self {
        Self(Some((module, levels)))
    }

    pub(crate) const fn is_all(self) -> bool {
        self.0.is_none()
    }

    #[track_caller]
    fn expect_within(self, user: &str, owner: &str) {
        let Some((module, levels)) = self.0 else { return };
        let depth = module.split("::").count().saturating_sub(levels).max(1);
        assert!(
            module.split("::").take(depth).eq(user.split("::").take(depth)),
            "this field is behind the `Deref` of `{owner}`, which a derivative cannot follow. Name the field or the \
             method that leads to it, or wrap the value in `without_derivative(..)`"
        );
    }
}

/// A slice, or something that holds one.
pub trait Elements {
    type Element;
    fn elements(place: Place<Self>) -> Place<[Self::Element]>;
}

/// Indexing. `Primal` is `Self`, unless that is [`Unknown`].
#[autodiff_macros::naming_features]
#[diagnostic::on_unimplemented(
    message = "indexing `{Self}` has no derivative",
    label = "not `#[differentiable]`",
    note = "mark its `Index` or `Deref` impl `#[differentiable]`, or wrap it in `without_derivative(..)`"
)]
pub trait Subscript<Primal: ?Sized, I> {
    type Output: ?Sized;
    #[track_caller]
    fn subscript(place: Place<Self>, primal: &Primal, index: &I) -> Place<Self::Output>;

    /// The same place, where `IndexMut` is what reaches the primal.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn subscript_mut(place: Place<Self>, primal: &mut Primal, index: &I) -> Place<Self::Output> {
        Self::subscript(place, primal, index)
    }
}

macro_rules! pointers {
    ($($pointer:ty: $holding:ident $($subscript_mut:ident)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> Pointer for $pointer {
            type Referent = T;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn referent(place: Place<Self>) -> Place<T> {
                place.referent(Holding::$holding)
            }
        }

        impl<T: ?Sized + Structured> Structured for $pointer {}

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized + Field<V, N, F>, const V: u64, const N: u64, F> Field<V, N, F> for $pointer {
            const SCOPE: Scope = T::SCOPE;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn field(place: Place<Self>) -> Place<F> {
                T::field(referent(place))
            }
        }

        impl<T: ?Sized + Elements> Elements for $pointer {
            type Element = T::Element;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn elements(place: Place<Self>) -> Place<[T::Element]> {
                T::elements(referent(place))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized + Subscript<T, I>, I> Subscript<Self, I> for $pointer {
            type Output = T::Output;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn subscript(place: Place<Self>, primal: &Self, index: &I) -> Place<T::Output> {
                T::subscript(referent(place), primal, index)
            }
            $(
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn $subscript_mut(place: Place<Self>, primal: &mut Self, index: &I) -> Place<T::Output> {
                    T::$subscript_mut(referent(place), primal, index)
                }
            )?
        }
    )*};
}
pointers!(&T: Shared, &mut T: Exclusive subscript_mut, Box<T>: Owned subscript_mut, Rc<T>: Counted, Arc<T>: Counted);

#[diagnostic::do_not_recommend]
impl<T> Pointer for Vec<T> {
    type Referent = [T];
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn referent(place: Place<Self>) -> Place<[T]> {
        place.buffer()
    }
}

#[diagnostic::do_not_recommend]
impl Pointer for String {
    type Referent = str;
    fn referent(_: Place<Self>) -> Place<str> {
        Place::discard()
    }
}

#[diagnostic::do_not_recommend]
impl Pointer for Unknown {
    type Referent = Unknown;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn referent(place: Place<Self>) -> Place<Self> {
        place
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn referent<P: ?Sized + Pointer>(place: Place<P>) -> Place<P::Referent> {
    P::referent(place)
}

/// A field access that has yet to find out whether its base has shadows.
///
/// `(&&&Member(place)).project()` takes the first of the three traits below that applies.
pub struct Member<T: ?Sized, const VARIANT: u64, const NAME: u64>(pub Place<T>);

pub trait ProjectStructured<T: ?Sized, const V: u64, const N: u64>: Sized {
    fn project<F>(self) -> Place<F>
    where
        T: Field<V, N, F>;

    /// The same in a value that is being built.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build<F>(self) -> Place<F>
    where
        T: Field<V, N, F>,
    {
        self.project()
    }

    /// The same for `base.field` in `module`, which unlike a pattern or a constructor may go through a `Deref`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn access<F>(self, module: &str) -> Place<F>
    where
        T: Field<V, N, F>,
    {
        if const { !T::SCOPE.is_all() } {
            T::SCOPE.expect_within(module, std::any::type_name::<T>());
        }
        self.project()
    }
}

impl<T: ?Sized + Structured, const V: u64, const N: u64> ProjectStructured<T, V, N> for &&&Member<T, V, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn project<F>(self) -> Place<F>
    where
        T: Field<V, N, F>,
    {
        T::field(self.0)
    }
}

/// A differentiable type without shadowed fields must be refused, and not taken for a constant.
pub trait ProjectOpaque<T: ?Sized, const V: u64, const N: u64>: Sized {
    fn project<F>(self) -> Place<F>
    where
        T: Field<V, N, F>;

    fn build<F>(self) -> Place<F>
    where
        T: Field<V, N, F>,
    {
        self.project()
    }

    fn access<F>(self, _module: &str) -> Place<F>
    where
        T: Field<V, N, F>,
    {
        self.project()
    }
}

pub trait ProjectUnknown: Sized {
    #[track_caller]
    fn project(self) -> Place<Unknown>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build(self) -> Place<Unknown> {
        Place::null()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn access(self, _module: &str) -> Place<Unknown> {
        self.project()
    }
}

impl<T: ?Sized, const V: u64, const N: u64> ProjectUnknown for &Member<T, V, N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn project(self) -> Place<Unknown> {
        super::sealed::expect_unsealed(self.0);
        Place::null()
    }
}

impl Structured for Unknown {}

#[diagnostic::do_not_recommend]
impl<const V: u64, const N: u64> Field<V, N, Unknown> for Unknown {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field(place: Place<Self>) -> Place<Self> {
        place
    }
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => {$(
        impl<$($name),*> Structured for ($($name,)*) {}
        tuples!(@fields [$($name)*] $($name $position)*);
    )*};
    (@fields $all:tt $($name:ident $position:tt)*) => { $(tuples!(@field $all $name $position);)* };
    (@field [$($all:ident)*] $name:ident $position:tt) => {
        #[diagnostic::do_not_recommend]
        impl<$($all,)* const V: u64> Field<V, { key(stringify!($position)) }, $name> for ($($all,)*) {
            const OFFSET: Option<usize> = Some(offset_of!(Self, $position));

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn field(place: Place<Self>) -> Place<$name> {
                place.field(offset_of!(Self, $position))
            }
        }
    };
}
crate::for_tuples!(tuples);

/// The variants of an enum overlap, each with its fields packed from offset 0.
macro_rules! payloads {
    ($(impl<$($parameter:ident),*> $enum:ty { $variant:ident($payload:ty) })*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameter),*> Field<{ key(stringify!($variant)) }, { key("0") }, $payload> for $enum {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn field(place: Place<Self>) -> Place<$payload> {
                place.field(0)
            }
        }
    )*};
}
payloads! {
    impl<T> Option<T> { Some(T) }
    impl<T, E> Result<T, E> { Ok(T) }
    impl<T, E> Result<T, E> { Err(E) }
    impl<B, C> ControlFlow<B, C> { Break(B) }
    impl<B, C> ControlFlow<B, C> { Continue(C) }
}
structured!([T] Option<T>: Self::Some);
structured!([T, E] Result<T, E>: Self::Ok, Self::Err);
structured!([B, C] ControlFlow<B, C>: Self::Break, Self::Continue);

/// The places of the start and the end of a range, which are the first two `T`s of its shadow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn ends<R: RangeBounds<T>, T>(range: Place<R>) -> [Place<T>; 2] {
    [range.field(0), range.field(size_of::<T>())]
}

/// `start..end` or `start..=end`, which `make` builds.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn range<T, R: RangeBounds<T>>(start: Dual<T>, end: Dual<T>, make: impl FnOnce(T, T) -> R) -> Dual<R> {
    assemble(make(start.value, end.value), |range| {
        let [first, second] = ends(range);
        first.store(start.shadow);
        second.store(end.shadow);
    })
}

impl<T> Structured for Range<T> {}

macro_rules! range_ends {
    ($($name:ident $position:literal),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, const V: u64> Field<V, { key(stringify!($name)) }, T> for Range<T> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn field(place: Place<Self>) -> Place<T> {
                ends(place)[$position]
            }
        }
    )*};
}
range_ends!(start 0, end 1);

/// The room that a field takes in the shadow of an enum's variant.
pub const fn packed_size<F>() -> usize {
    if super::place::has_shadow::<F>() { size_of::<F>() } else { 0 }
}

impl<T> Elements for [T] {
    type Element = T;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements(place: Place<Self>) -> Place<[T]> {
        place
    }
}

impl<T, const N: usize> Elements for [T; N] {
    type Element = T;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements(place: Place<Self>) -> Place<[T]> {
        place.unsize()
    }
}

impl<T> Elements for Vec<T> {
    type Element = T;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements(place: Place<Self>) -> Place<[T]> {
        place.buffer()
    }
}

impl Elements for Unknown {
    type Element = Unknown;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn elements(place: Place<Self>) -> Place<[Unknown]> {
        place.cast()
    }
}

/// In a slice pattern, the element that has `before` others in front of it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn from_start<S: ?Sized + Elements>(place: Place<S>, before: usize) -> Place<S::Element> {
    S::elements(place).element(before)
}

/// In a slice pattern, the element that has `after` others behind it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn from_end<S: ?Sized + Elements>(place: Place<S>, after: usize) -> Place<S::Element> {
    let elements = S::elements(place);
    elements.element(elements.known_len().map_or(0, |len| len - after - 1))
}

/// In a slice pattern, what `..` stands for.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn between<S: ?Sized + Elements>(place: Place<S>, before: usize, after: usize) -> Place<[S::Element]> {
    let elements = S::elements(place);
    elements.range(before..elements.known_len().map_or(before, |len| len - after))
}

/// A field of a type that is known to have shadowed fields.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn field<const VARIANT: u64, const NAME: u64, T, F>(place: Place<T>) -> Place<F>
where
    T: ?Sized + Field<VARIANT, NAME, F>,
{
    T::field(place)
}

/// The place of any constant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn constant_place() -> Place<Unknown> {
    Place::null()
}

/// `[element; N]`, which `repeat` makes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn array_repeat<T, const N: usize>(element: Dual<T>, repeat: impl FnOnce(T) -> [T; N]) -> Dual<[T; N]> {
    assemble(repeat(element.value), |array| array.unsize().fill(&element.shadow, N))
}

/// The `..base` of a struct, for [`assemble`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn put_from<T, A: ?Sized + Follow<T, Via>, Via>(whole: Place<T>, base: Place<A>) {
    whole.store(A::follow(base).load());
}

/// A struct, variant, tuple or array, with the shadow that `fill` stores part by part.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn assemble<T>(value: T, fill: impl FnOnce(Place<T>)) -> Dual<T> {
    let slot = Slot::zero();
    fill(slot.place_mut());
    Dual { value, shadow: slot.get() }
}

/// Stores one part for [`assemble`].
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn put<A: ?Sized + Follow<T, Via>, T, Via>(place: Place<A>, shadow: Shadow<T>) {
    A::follow(place).store(shadow);
}
