//! The macros that declare rules by their formulas.

/// Declares a trait of rules. Each has the signature of its original, and then its formula; one with no formula
/// has a result that does not vary. The receiver is called `this`.
macro_rules! modelled {
    (
        impl[$($generics:tt)*] $Rules:path, for $Type:ty {
            $(fn $name:ident($($argument:ident: $Argument:ty),*) -> $Result:ty $(= $formula:expr)?;)*
        }
    ) => {
        #[autodiff_macros::rules(Sized)]
        impl<$($generics)*> $Rules for $Type {$(
            fn $name($($argument: $crate::shadow::Dual<$Argument>),*) -> $crate::shadow::Dual<$Result> {
                $crate::interop::model::modelled!(@body $name($($argument),*) $($formula)?)
            }
        )*}
    };
    (@body $name:ident($($argument:ident),*)) => {
        $crate::shadow::Dual::constant(Self::$name($($argument.value),*))
    };
    (@body $name:ident($($argument:ident),*) $formula:expr) => {{
        let models = ($($crate::interop::model::lift(&$argument),)*);
        let value = Self::$name($($argument.value),*);
        let ($($argument,)*) = models;
        $crate::interop::model::attach(value, $formula)
    }};
}

/// The rule of a free function, with its formula.
macro_rules! modelled_function {
    ([$($generics:tt)*] $name:ident of $original:expr, |$($argument:ident: $Argument:ty),*| -> $Result:ty = $formula:expr) => {
        $crate::rules::functions::function_rules! {
            ['a, 'b, $($generics)*] $name = $original, |$($argument: $Argument),*| -> $Result {
                let value = $original($($argument.value),*);
                $(let $argument = $crate::interop::model::lift(&$argument);)*
                $crate::interop::model::attach(value, $formula)
            }
        }
    };
}

/// Conversions by `From`, each with its formula.
macro_rules! modelled_conversions {
    ($([$($generics:tt)*] |$source:ident: $From:ty| -> $To:ty = $formula:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::rules::convert::FromRule<$From> for $To {
            #[inline]
            fn from_dual(source: $crate::shadow::Dual<$From>) -> $crate::shadow::Dual<Self> {
                let $source = $crate::interop::model::lift(&source);
                $crate::interop::model::attach(Self::from(source.value), $formula)
            }
        }
    )*};
}

/// `sum` and `product` of an iterator of values or references. Like the originals, they fold from the identity.
macro_rules! totals {
    ($generics:tt $Type:ty: $($Op:ident $method:ident),*) => {$(
        $crate::interop::model::totals!(@one $generics $Type, $Type, $Op $method |item| item);
        $crate::interop::model::totals!(@one $generics $Type, &'item $Type, $Op $method |item| item.copied());
    )*};
    (@one [$($generics:tt)*] $Type:ty, $Item:ty, $Op:ident $method:ident |$item:ident| $owned:expr) => {
        #[diagnostic::do_not_recommend]
        impl<'item, $($generics)*> $crate::rules::iterator::Total<$crate::rules::operators::op::$Op, $Item> for $Type {
            #[inline]
            fn total(items: impl Iterator<Item = $crate::shadow::Dual<$Item>>) -> $crate::shadow::Dual<Self> {
                use $crate::rules::operators::{op, real};
                let identity = $crate::shadow::Dual::constant(std::iter::empty::<Self>().$method());
                items.map(|$item| $owned).fold(identity, real::<op::$Op, Self>)
            }
        }
    };
}

pub(crate) use {modelled, modelled_conversions, modelled_function, totals};
