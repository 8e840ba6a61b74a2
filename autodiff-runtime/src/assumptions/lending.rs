//! Whether a value can be written through, for code that is about to get it without its shadow.
//!
//! Two of std's traits tell. A type that is `Clone` cannot own an exclusive borrow, and `UnwindSafe` is derived by
//! the compiler for exactly the types with no `&mut` inside. `(&&&&&tag).lending()` takes the first answer that applies.

use crate::Differentiable;
use crate::differentiable::discrete::Discrete;
use crate::differentiable::traverse::Visitor;
use crate::shadow::tag::{Tag, is_float};
use crate::shadow::{Dual, Place};
use std::marker::PhantomData;
use std::panic::UnwindSafe;

/// It holds no mutable borrow.
pub struct Inert;

/// It is a `&mut`.
pub struct Borrow<T>(PhantomData<T>);

/// It leads into a cell or a lock.
pub struct Guarded<T>(PhantomData<T>);

/// It holds a `&mut`, or is a type parameter that may.
pub struct Unproved<T>(PhantomData<T>);

/// A guard of a cell or a lock. Some are `UnwindSafe`, as a lock is poisoned by a panic.
pub trait Guard {}

pub mod lendings {
    use super::*;

    macro_rules! tiers {
        ($($name:ident [$($generics:tt)*] $tag:ty => $answer:ty = $value:expr;)*) => {$(
            pub trait $name<Answer> {
                fn lending(self) -> Answer;
            }
            impl<$($generics)*> $name<$answer> for $tag {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn lending(self) -> $answer {
                    $value
                }
            }
        )*};
    }
    // A type that is still being inferred meets any bound, and so is taken for the first.
    tiers! {
        LendingOfClone [T: Clone] &&&&&Tag<T> => Inert = Inert;
        LendingOfBorrow ['a, T: ?Sized] &&&&Tag<&'a mut T> => Borrow<&'a mut T> = Borrow(PhantomData);
        LendingOfGuard [T: Guard] &&&Tag<T> => Guarded<T> = Guarded(PhantomData);
        LendingOfOwned [T: UnwindSafe] &&Tag<T> => Inert = Inert;
        LendingOfOther [T] &Tag<T> => Unproved<T> = Unproved(PhantomData);
    }

    /// What `Inert` and the others say.
    pub trait Lending<T>: Sized {
        fn is_none(&self) -> bool;

        /// Whether the value leads to memory that is not its own, and that has no shadow.
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn is_guard(&self) -> bool {
            false
        }

        /// Whether something that varies could be changed through the value.
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn reaches_varying(&self, dual: &Dual<T>) -> bool {
            !self.is_none() && !dual.shadow.is_zero()
        }

        #[cfg_attr(not(debug_assertions), inline(always))]
        #[track_caller]
        fn expect_none(self) {
            if !self.is_none() {
                may_write_unseen(std::any::type_name::<T>());
            }
        }
    }

    impl<T> Lending<T> for Unproved<T> {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn is_none(&self) -> bool {
            is_float::<T>()
        }
    }

    impl<T> Lending<T> for Guarded<T> {
        fn is_none(&self) -> bool {
            false
        }

        fn is_guard(&self) -> bool {
            true
        }
    }

    impl<'a, T: ?Sized> Lending<&'a mut T> for Borrow<&'a mut T> {
        fn is_none(&self) -> bool {
            false
        }

        fn is_guard(&self) -> bool {
            true
        }

        #[inline]
        fn reaches_varying(&self, loan: &Dual<&'a mut T>) -> bool {
            !loan.place().is_constant(loan.value)
        }
    }

    pub trait LendsNothing: Sized {
        fn lent(self) -> Tag<()> {
            Tag
        }
    }
    impl<T: ?Sized> LendsNothing for Tag<T> {}

    /// `(&&tag).holds_loan(value)` is whether a differentiable value has a `&mut` among its parts.
    pub trait HolderOfFloats<T: Differentiable>: Sized {
        fn holds_loan(self, value: &T) -> bool {
            struct Search(bool);
            impl Visitor for Search {
                fn visit_f64(&mut self, _: &[f64], _: Place<[f64]>) {}
                fn visit_f32(&mut self, _: &[f32], _: Place<[f32]>) {}
                fn may_miss_floats(&self) -> bool {
                    true
                }
                fn enter_loan(&mut self) {
                    self.0 = true;
                }
            }
            let mut search = Search(false);
            value.__visit(Place::null(), &mut search);
            search.0
        }
    }
    impl<T: Differentiable> HolderOfFloats<T> for &&Tag<T> {}

    pub trait OtherHolder<T>: Sized {
        fn holds_loan(self, _: &T) -> bool {
            false
        }
    }
    impl<T> OtherHolder<T> for &Tag<T> {}

    /// `(&&&tag).expect_no_floats()` is for a value that code is about to write without its shadow.
    pub trait WrittenDiscrete: Sized {
        fn expect_no_floats(self) {}
    }
    impl<T: ?Sized + Discrete> WrittenDiscrete for &&&Tag<T> {}

    pub trait WrittenFloats: Sized {
        #[track_caller]
        fn expect_no_floats(self) {
            panic!(
                "a varying value is lent mutably to `without_derivative` or to `write!`, and could then change unseen. \
                 Give that a copy, made with `without_derivative(..)`, and assign the result back"
            );
        }
    }
    impl<T: ?Sized + Differentiable> WrittenFloats for &&Tag<T> {}

    pub trait WrittenOther: Sized {
        fn expect_no_floats(self) {}
    }
    impl<T: ?Sized> WrittenOther for &Tag<T> {}

    /// `(&&tag).vouching()` finds out whether a type is `UnwindSafe`, which a hand-written impl may claim falsely.
    pub trait Vouching: Sized {
        fn vouching(self) -> Vouched {
            Vouched
        }
    }
    impl<T: ?Sized + UnwindSafe> Vouching for &&Tag<T> {}

    pub trait NotVouching: Sized {
        fn vouching(self) -> Unchecked {
            Unchecked
        }
    }
    impl<T: ?Sized> NotVouching for &Tag<T> {}

    /// `(&&tag).dropping()` finds out whether a type has a `Drop` of its own.
    pub trait WithDrop: Sized {
        fn dropping(self) -> Dropped {
            Dropped
        }
    }
    #[allow(drop_bounds, reason = "it is the impl that matters, and not the glue")]
    impl<T: ?Sized + Drop> WithDrop for &&Tag<T> {}

    pub trait WithoutDrop: Sized {
        fn dropping(self) -> Unchecked {
            Unchecked
        }
    }
    impl<T: ?Sized> WithoutDrop for &Tag<T> {}
}

impl<T: ?Sized> Tag<&mut T> {
    pub fn lent(self) -> Tag<T> {
        Tag
    }
}

impl Inert {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_none(&self) -> bool {
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_guard(&self) -> bool {
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reaches_varying<T>(&self, _: &Dual<T>) -> bool {
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect_none(self) {}
}

pub struct Dropped;
pub struct Unchecked;

#[diagnostic::on_unimplemented(
    message = "this field may hold a mutable borrow, and a derivative cannot follow what `Drop` writes through it",
    label = "`drop` is not differentiated",
    note = "do the work in a method that is called explicitly, or mark the field `#[no_derivative]`; for a type \
            parameter that never borrows, add the bound `Clone`"
)]
pub trait SafeToDrop {}

#[diagnostic::do_not_recommend]
impl SafeToDrop for Inert {}

impl Dropped {
    pub fn through(self, _: impl SafeToDrop) {}

    /// For a value that is built from a varying one, with no shadow.
    #[track_caller]
    pub fn expect_quiet(self) {
        crate::assumptions::checks::made_for_effect();
    }
}

pub struct Vouched;

#[diagnostic::on_unimplemented(
    message = "this field may hold a mutable borrow, but its type claims to be `UnwindSafe`",
    label = "a derivative would miss what is written through it",
    note = "remove the impl of `UnwindSafe` and use `AssertUnwindSafe` where it is needed, or mark the field \
            `#[no_derivative]`"
)]
pub trait SafeToVouchFor {}

#[diagnostic::do_not_recommend]
impl SafeToVouchFor for Inert {}

impl Vouched {
    pub fn through(self, _: impl SafeToVouchFor) {}
}

impl Unchecked {
    pub fn through<T>(self, _: T) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect_quiet(self) {}
}

#[cold]
#[track_caller]
fn may_write_unseen(holder: &str) -> ! {
    panic!(
        "a `{holder}` may hold a mutable borrow, and is used beside a varying value in code that is not \
         differentiated, which could write through it unseen. Make that a statement of its own which calls a \
         `#[differentiable]` function, pass a `&` instead, or wrap the varying value in `without_derivative(..)`"
    )
}

/// `without_derivative(&mut x)`: code that no shadow follows may only change what is constant.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn lend_constant<T>(reaches_varying: bool, loan: Dual<T>) -> T {
    assert!(
        !reaches_varying,
        "`without_derivative` was given a mutable borrow of a varying value, which could then change unseen. \
         Give it a copy, and assign the result back"
    );
    loan.value
}

/// The same, for a value that is about to be stored at a place which may be a `#[no_derivative]` field's.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_followed<T: ?Sized>(place: Place<T>, reaches_varying: bool) {
    assert!(
        !(reaches_varying && place.is_discarded()),
        "a `#[no_derivative]` field was given a mutable borrow of a varying value, which could then change unseen. \
         Take the attribute off the field, or lend it a copy made with `without_derivative(..)`"
    );
}

/// `dual`, once `look` has seen it. Unlike a `match`, this passes an expected type on.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn inspected<T>(dual: Dual<T>, look: impl FnOnce(&Dual<T>)) -> Dual<T> {
    look(&dual);
    dual
}
