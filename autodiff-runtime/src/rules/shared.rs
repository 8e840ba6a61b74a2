//! Cells, locks, atomics, channels, threads and raw pointers, where no shadow can follow.
//!
//! A varying value is refused on its way in. So whatever comes out is a constant, and a varying struct may
//! keep a counter or a cache.

use super::functions::Std;
use super::parts::produce;
use crate::differentiable::discrete::Discrete;
use crate::resolve::call::{Function, Rule};
use crate::shadow::adjust::{Beyond, Constant};
use crate::shadow::parameter::{Carries, FromShadow, Zero};
use crate::shadow::project::{Pointer, Subscript, Unknown, key};
use crate::shadow::tag::Callee;
use crate::shadow::{Dual, Place, Shadow};
use autodiff_macros::rules;
use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicI64, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{SendError, Sender, SyncSender};
use std::sync::{LockResult, Mutex, MutexGuard, OnceLock, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::thread::JoinHandle;

/// A type whose values lose nothing by losing their shadows.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow a varying `{Self}` into a cell, lock, channel or thread",
    label = "its derivative would be lost",
    note = "keep it in a variable or pass it by `&mut`, or wrap it in `without_derivative(..)`"
)]
pub trait Shareable {}

#[diagnostic::do_not_recommend]
impl<T: Discrete> Shareable for T {}

/// The shadow of an argument that must be a constant or discrete.
pub struct Shared;

impl Zero for Shared {
    fn zero() -> Self {
        Self
    }
}

impl<T: Shareable> FromShadow<T> for Shared {
    fn from_shadow(_: &T, _: Shadow<T>) -> Self {
        Self
    }
}

#[diagnostic::do_not_recommend]
impl Carries for Shared {}

/// Declares rules whose one argument goes in, and whose result is a constant.
macro_rules! stores {
    ($($Rules:ident for $Owner:ident {
        $(fn $constructor:ident(T);)*
        $(&self: $name:ident(T) -> $result:ty;)*
    })*) => {$(
        #[rules(Sized)]
        impl<T> $Rules<T> for $Owner<T> {
            $(fn $constructor(content: Dual<T, Shared>) -> Dual<Self> {
                Dual::constant(Self::$constructor(content.value))
            })*

            $(fn $name(this: Dual<&Self>, content: Dual<T, Shared>) -> Dual<$result> {
                Dual::constant(this.value.$name(content.value))
            })*
        }
    )*};
}

stores! {
    CellStoreRules for Cell { fn new(T); &self: set(T) -> (); &self: replace(T) -> T; }
    RefCellStoreRules for RefCell { fn new(T); &self: replace(T) -> T; }
    OnceCellStoreRules for OnceCell { &self: set(T) -> Result<(), T>; }
    OnceLockStoreRules for OnceLock { &self: set(T) -> Result<(), T>; }
    MutexStoreRules for Mutex { fn new(T); }
    RwLockStoreRules for RwLock { fn new(T); }
    SenderRules for Sender { &self: send(T) -> Result<(), SendError<T>>; }
    SyncSenderRules for SyncSender { &self: send(T) -> Result<(), SendError<T>>; }
}

#[rules(Sized)]
impl<T> CellRules<T> for Cell<T> {
    fn into_inner(self) -> T;
    fn get_mut(&mut self) -> &mut T;
    fn get(&self) -> T
    where
        T: Copy;
    fn take(&self) -> T
    where
        T: Default;
    fn update(&self, f: impl FnOnce(T) -> T)
    where
        T: Copy + Shareable;
}

#[rules(Sized)]
impl<T> RefCellRules<T> for RefCell<T> {
    fn into_inner(self) -> T;
    fn get_mut(&mut self) -> &mut T;
    fn borrow(&self) -> Ref<'_, T>;
    fn borrow_mut(&self) -> RefMut<'_, T>;
    fn take(&self) -> T
    where
        T: Default;
}

macro_rules! once_rules {
    ($($Rules:ident for $Once:ident),*) => {$(
        #[rules]
        impl<T> $Rules<T> for $Once<T> {
            fn get(&self) -> Option<&T>;

            /// A closure argument is differentiated whatever it returns, so this refusal is made at run time.
            fn get_or_init<F: FnOnce() -> T>(this: Dual<&Self>, initial: Dual<F>) -> Dual<&T> {
                Dual::constant(this.value.get_or_init(|| {
                    let content = produce(initial);
                    Place::null().store(content.shadow);
                    content.value
                }))
            }
        }
    )*};
}
once_rules!(OnceCellRules for OnceCell, OnceLockRules for OnceLock);

#[rules(Sized)]
impl<T> MutexRules<T> for Mutex<T> {
    fn into_inner(self) -> LockResult<T>;
    fn lock(&self) -> LockResult<MutexGuard<'_, T>>;
}

#[rules(Sized)]
impl<T> RwLockRules<T> for RwLock<T> {
    fn into_inner(self) -> LockResult<T>;
    fn read(&self) -> LockResult<RwLockReadGuard<'_, T>>;
    fn write(&self) -> LockResult<RwLockWriteGuard<'_, T>>;
}

/// What a guard leads to is a constant, and storing a varying value there panics.
macro_rules! guards {
    ($($Guard:ident)*) => {$(
        impl<T: ?Sized> crate::assumptions::lending::Guard for $Guard<'_, T> {}

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> Pointer for $Guard<'_, T> {
            type Referent = T;
            fn referent(_: Place<Self>) -> Place<T> {
                Place::null()
            }
        }

        impl<T: ?Sized, To: ?Sized> Beyond<To, Constant> for $Guard<'_, T> {
            fn step(_: Place<Self>) -> Place<To> {
                Place::null()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized, I> Subscript<Self, I> for $Guard<'_, T> {
            type Output = Unknown;
            fn subscript(_: Place<Self>, _: &Self, _: &I) -> Place<Unknown> {
                Place::null()
            }
        }
    )*};
}
guards!(Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard);

/// No varying value gets behind a raw pointer, so the same holds there.
macro_rules! raw_pointers {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> Pointer for $pointer {
            type Referent = T;
            fn referent(_: Place<Self>) -> Place<T> {
                Place::null()
            }
        }
    )*};
}
raw_pointers!(*const T, *mut T);

#[rules(Sized)]
impl<T> JoinHandleRules<T> for JoinHandle<T> {
    fn join(self) -> std::thread::Result<T>;
}

/// Bits are discrete, so a float that is made of them is a constant.
macro_rules! bit_rules {
    ($($Rules:ident for $float:ident($bits:ty, $bytes:literal)),*) => {$(
        #[rules(Sized)]
        impl $Rules for $float {
            fn from_bits(bits: $bits) -> Self;
            fn from_be_bytes(bytes: [u8; $bytes]) -> Self;
            fn from_le_bytes(bytes: [u8; $bytes]) -> Self;
            fn from_ne_bytes(bytes: [u8; $bytes]) -> Self;
        }
    )*};
}
bit_rules!(F32BitRules for f32(u32, 4), F64BitRules for f64(u64, 8));

/// A float reaches an atomic only by `to_bits`, which is refused.
macro_rules! atomic_rules {
    ($($Rules:ident for $Atomic:ident($content:ty): $($update:ident)*;)*) => {$(
        #[rules(Sized)]
        impl $Rules for $Atomic {
            fn new(content: $content) -> Self;
            fn load(&self, order: Ordering) -> $content;
            fn store(&self, content: $content, order: Ordering);
            $(fn $update(&self, operand: $content, order: Ordering) -> $content;)*
        }
    )*};
}

atomic_rules! {
    AtomicBoolRules for AtomicBool(bool): swap fetch_and fetch_or;
    AtomicI32Rules for AtomicI32(i32): swap fetch_add fetch_sub fetch_max fetch_min;
    AtomicI64Rules for AtomicI64(i64): swap fetch_add fetch_sub fetch_max fetch_min;
    AtomicU32Rules for AtomicU32(u32): swap fetch_add fetch_sub fetch_max fetch_min;
    AtomicU64Rules for AtomicU64(u64): swap fetch_add fetch_sub fetch_max fetch_min;
    AtomicUsizeRules for AtomicUsize(usize): swap fetch_add fetch_sub fetch_max fetch_min;
}

/// Nothing implements this. `Never` defers the check to each call.
#[diagnostic::on_unimplemented(
    message = "a derivative cannot follow a varying `{Self}` through a raw pointer or `transmute`",
    label = "its derivative would be lost",
    note = "use references, slices and conversions, or wrap the value in `without_derivative(..)`"
)]
pub trait Raw<Never = ()> {}

/// The shadow of an argument that is refused if it may vary.
pub enum Reinterpreted {}

impl<T: Raw> FromShadow<T> for Reinterpreted {
    fn from_shadow(_: &T, _: Shadow<T>) -> Self {
        unreachable!("nothing implements `Raw`")
    }
}

#[diagnostic::do_not_recommend]
impl Carries for Reinterpreted {}

#[rules]
impl<T> RawSliceRules<T> for [T] {
    fn as_ptr<Never>(_this: Dual<&Self>) -> Dual<*const T>
    where
        Self: Raw<Never>,
    {
        unreachable!("nothing implements `Raw`")
    }

    fn as_mut_ptr<Never>(_this: Dual<&mut Self>) -> Dual<*mut T>
    where
        Self: Raw<Never>,
    {
        unreachable!("nothing implements `Raw`")
    }
}

/// Free functions that are called only with a varying argument, which their form of shadow refuses.
macro_rules! refused_functions {
    ($([$($generics:tt)*] $name:ident($argument:ty, $form:ty) -> $result:ty;)*) => {$(
        impl<$($generics)*> Rule<Std, ($argument,), $result> for Function<{ key(stringify!($name)) }> {
            type Duals = (Dual<$argument, $form>,);
            type Output = $result;
            fn derivative(_: Option<Callee>, _: Self::Duals) -> Dual<$result> {
                unreachable!("the argument does not compile")
            }
        }
    )*};
}

refused_functions! {
    [F: FnOnce() -> T, T] spawn(F, Shared) -> JoinHandle<T>;
    ['env, F: for<'scope> FnOnce(&'scope std::thread::Scope<'scope, 'env>) -> T, T] scope(F, Shared) -> T;
    [A, B] transmute(A, Reinterpreted) -> B;
    ['a, T: ?Sized] from_ref(&'a T, Reinterpreted) -> *const T;
    ['a, T: ?Sized] from_mut(&'a mut T, Reinterpreted) -> *mut T;
}
