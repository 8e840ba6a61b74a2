//! What generated code checks where the macro had to assume.

use crate::differentiable::discrete::Discrete;
use crate::resolve::call::{HasDerivative, no_derivative};
use crate::shadow::adjust::{Bind, Follow};
use crate::shadow::project::Structured;
use crate::shadow::tag::{Callee, Tag, is_float, same_type};
use crate::shadow::{Dual, Place, Shadow};
use crate::{Differentiable, Scalar};
use std::ops::AddAssign;
use std::panic::RefUnwindSafe;
use std::sync::LazyLock;

/// Refuses a varying value for a function that was marked along with others, and has this obstacle.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_constants(are_constant: bool, function: &str, obstacle: &str) {
    assert!(are_constant, "`{function}` was given a varying value, but {obstacle}");
}

/// Stands for the derivative of a method that none seemed to reach.
#[cold]
#[track_caller]
pub fn unreached<T>(method: &str) -> T {
    panic!(
        "`{method}` was given a varying value, but has no derivative, because no entry of its crate seemed to reach it. \
         Name it in that crate's `differentiable_entries!`"
    )
}

/// Refuses a varying receiver for a method that gives its bits.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_constant_bits<T: ?Sized>(is_discrete: bool, receiver: Dual<&T>) {
    assert!(
        is_discrete || receiver.place().is_constant(receiver.value),
        "a derivative cannot follow a varying float into its bits; use `abs`, `copysign` or arithmetic, or wrap it in \
         `without_derivative(..)`"
    );
}

/// Refuses a varying part of an item that the names of std's adaptors said was constant.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_constant_item<T>(shadow: &Shadow<T>, name: &str) {
    assert!(
        shadow.is_zero(),
        "`{name}` varies, but was taken to be constant because of how it was passed. If it comes from a method named like \
         one of std's iterator adaptors, rename that. If a method gives it to a closure that the receiver holds, call that by \
         path, as in `Type::method(&value, x)`"
    );
}

/// Refuses a varying value for a method of an impl that has no derivatives.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn expect_marked<Implementor: ?Sized>(has_no_need: bool, method: &str) {
    assert!(
        has_no_need,
        "`{method}` of `{}` was given a varying value, but its impl is not marked, or calls a macro for some of \
         its items. Put `#[differentiable]` on the impl and write those items out, or wrap the value in `without_derivative(..)`",
        std::any::type_name::<Implementor>()
    );
}

/// The result of a call that ran as written on a varying value. With none to give, it was made for its effect.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn answered<T>(_checked: (), result: T) -> T {
    if same_type::<T, ()>() {
        made_for_effect();
    }
    result
}

#[cold]
#[track_caller]
pub(crate) fn made_for_effect() -> ! {
    panic!(
        "a varying value was given to a function, an operator or a `Drop` that runs only for its effect, and may keep \
         it. Call a `#[differentiable]` function in a statement of its own, or wrap the value in `without_derivative(..)`"
    )
}

/// `value`, once the check after it has run.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn first<T>(value: T, (): ()) -> T {
    value
}

/// `value`, once what is before it has been evaluated. If that is a borrow, making `value` cannot write to it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn second<Before, T>(_: Before, value: T) -> T {
    value
}

/// A type, as the macro took it from its name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has the name of one of std's types, and a derivative would take it for that",
    label = "not std's",
    note = "rename the type, or import it under another name"
)]
pub trait AsNamed<Kind> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + Discrete> AsNamed<u8> for T {}
#[diagnostic::do_not_recommend]
impl<T: Scalar> AsNamed<f64> for T {}
#[diagnostic::do_not_recommend]
impl<T> AsNamed<Vec<()>> for Vec<T> {}
#[diagnostic::do_not_recommend]
impl<T: AsNamed<f64>> AsNamed<&f64> for &T {}

pub fn expect_named<T: ?Sized + AsNamed<Kind>, Kind>() {}

/// A type, as the macro took it from a declaration elsewhere in the crate.
#[diagnostic::on_unimplemented(
    message = "a derivative would take this `{Self}` for something else of the same name in this crate",
    note = "rename one of the two, or give this function a `#[differentiable]` of its own"
)]
pub trait AsDeclared<Kind> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + AsNamed<Kind>, Kind> AsDeclared<Kind> for T {}

pub fn expect_declared<T: ?Sized + AsDeclared<Kind>, Kind>(_: &T) {}

/// What `?` gives, for an `Option` or a `Result`.
pub fn output_of<T: IntoIterator>(_: T) -> T::Item {
    unreachable!("a specimen is never run")
}

#[diagnostic::on_unimplemented(
    message = "the derivative would get a second copy of this `static`, with a state of its own",
    label = "a `{Self}` may change",
    note = "declare it outside the function"
)]
pub trait Stateless<Kind> {}

#[diagnostic::do_not_recommend]
impl<T: Copy> Stateless<()> for T {}
#[diagnostic::do_not_recommend]
impl<T: Copy> Stateless<u8> for LazyLock<T> {}
#[diagnostic::do_not_recommend]
impl<T: Copy> Stateless<u16> for LazyLock<Vec<T>> {}

pub fn expect_stateless<T: Stateless<Kind>, Kind>(_: &T) {}

/// Takes the place of a varying variable in a trial of a macro's call. rustc's error shows its name.
pub struct VaryingValueNeedsWithoutDerivative;

/// The name in a pattern is a variable's.
pub enum Variable {}

/// Takes the place of a side of `+=` that is not a number, where a `u8` takes that of one which is.
pub struct Overloaded;

macro_rules! stand_ins {
    ($($left:ty, $right:ty;)*) => {$(
        impl AddAssign<$right> for $left {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn add_assign(&mut self, _: $right) {}
        }
    )*};
}
stand_ins! {
    Overloaded, Overloaded;
    Overloaded, u8;
    u8, Overloaded;
}

/// What rustc knows and the macro does not. `(&&tag).question()` takes the first impl that applies.
pub mod kinds {
    use super::*;

    /// A tag that nothing has given a type yet is taken for this one.
    pub trait NameOfVariable: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn bind_name<B, A: ?Sized + Bind<B, Via>, Via>(self, variable: &B, place: Place<A>) -> Shadow<B> {
            A::bind(place, variable)
        }
    }
    impl NameOfVariable for &&Tag<Variable> {}

    /// The bound only settles the parameters of a variant such as `Nil`.
    pub trait NameOfConstant<B>: Sized {
        fn bind_name<A: ?Sized + Follow<B, Via>, Via>(self, _: &B, _: Place<A>) -> Shadow<B> {
            Shadow::zero()
        }
    }
    impl<B> NameOfConstant<B> for &Tag<B> {}

    pub trait BuiltIn {}

    macro_rules! built_in {
        ($($number:ty)*) => { $(impl BuiltIn for $number {})* };
    }
    built_in!(f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize bool);

    pub trait SideOfNumber: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn stand_in(self) -> u8 {
            0
        }
    }
    impl<T: BuiltIn> SideOfNumber for &&Tag<T> {}

    pub trait SideOfOther: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn stand_in(self) -> Overloaded {
            Overloaded
        }
    }
    impl<T: ?Sized> SideOfOther for &Tag<T> {}

    /// The left side of an assigning operator that runs as written.
    pub trait LeftOfDiscrete: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn expect_numbers(self) {}
    }
    impl<T: ?Sized + Discrete> LeftOfDiscrete for &&Tag<T> {}

    pub trait LeftOfNumbers: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn expect_numbers(self) {}
    }
    impl<T: ?Sized + Differentiable + RefUnwindSafe> LeftOfNumbers for &&&Tag<T> {}

    pub trait LeftOfOther<T>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[track_caller]
        fn expect_numbers(self) {
            if !is_float::<T>() {
                made_for_effect();
            }
        }
    }
    impl<T> LeftOfOther<T> for &Tag<T> {}

    /// The result of a capitalised call that is about to get its arguments' shadows as its fields.
    pub trait ResultWithFields<T: Structured>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[track_caller]
        fn expect_constructor<F>(self, callee: &F) {
            if !T::is_constructor(Callee::of(callee)) {
                no_derivative(Callee::of(callee).name);
            }
        }
    }
    impl<T: Structured> ResultWithFields<T> for &&&Tag<T> {}

    pub trait ResultWithTangent: Sized {
        fn expect_constructor(self, _: &impl HasDerivative) {}
    }
    impl<T: Differentiable> ResultWithTangent for &&Tag<T> {}

    /// A varying value that is stored in it panics.
    pub trait ResultWithNeither: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn expect_constructor<F>(self, _: &F) {}
    }
    impl<T> ResultWithNeither for &Tag<T> {}

    /// No float is `Eq`.
    pub trait KeyWithoutFloats: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn key_must_not_borrow_a_float(self) {}
    }
    impl<T: Eq> KeyWithoutFloats for &&Tag<T> {}

    pub trait KeyWithFloats<T>: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn key_must_not_borrow_a_float(self)
        where
            T: 'static, // Pass the key by value, or wrap it in `without_derivative(..)`.
        {
        }
    }
    impl<T> KeyWithFloats<T> for &Tag<T> {}

    pub trait OfDiscrete: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn holds_no_float(self) -> bool {
            true
        }
    }
    impl<T: ?Sized + Discrete> OfDiscrete for &&Tag<T> {}

    pub trait OfOther: Sized {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn holds_no_float(self) -> bool {
            false
        }
    }
    impl<T: ?Sized> OfOther for &Tag<T> {}
}
