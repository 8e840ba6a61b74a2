//! What `#[derive(Differentiable)]` would write, for the structs of other crates.
//!
//! Their layouts are not known, so the shadows of their parts are packed in order from offset 0. Generic
//! parameters go in square brackets.

/// Gives the named fields of a type their shadows.
macro_rules! fields {
    ([$($generics:tt)*] $Type:ty { $($fields:tt)* }) => {
        impl<$($generics)*> $crate::shadow::project::Structured for $Type {}
        $crate::interop::record::fields!(@from 0, [$($generics)*] $Type { $($fields)* });
    };
    (@from $offset:expr, $generics:tt $Type:ty {}) => {};
    (@from $offset:expr, [$($generics:tt)*] $Type:ty { $name:ident: $Field:ty $(, $($rest:tt)*)? }) => {
        #[diagnostic::do_not_recommend]
        impl<const VARIANT: u64, $($generics)*>
            $crate::shadow::project::Field<VARIANT, { $crate::shadow::project::key(stringify!($name)) }, $Field>
            for $Type
        {
            #[inline]
            fn field(place: $crate::shadow::Place<Self>) -> $crate::shadow::Place<$Field> {
                place.field($offset)
            }
        }
        $crate::interop::record::fields!(
            @from $offset + size_of::<$Field>(), [$($generics)*] $Type { $($($rest)*)? }
        );
    };
}

/// Makes a type differentiable, and its own tangent. Each part is given as a shared and an exclusive borrow.
macro_rules! own_tangent {
    ([$($generics:tt)*] $Type:ty $(as $layout:expr)?, |$this:ident| $($shared:expr, $exclusive:expr);+) => {
        #[diagnostic::do_not_recommend]
        #[allow(unused_assignments, reason = "the offset past the last part")]
        impl<$($generics)*> $crate::Differentiable for $Type {
            type Tangent = Self;
            $(const __LAYOUT: $crate::differentiable::layout::Layout = $layout;)?
            #[inline]
            fn zero_tangent(&self) -> Self {
                let mut zero = *self;
                let $this = &mut zero;
                $(let part = $exclusive; *part = $crate::Differentiable::zero_tangent(&*part);)+
                zero
            }
            #[inline]
            fn move_along(&mut self, step: &Self) {
                $crate::Tangent::__add_scaled(self, 1.0, step);
            }
            #[inline]
            fn __visit(
                &self,
                place: $crate::shadow::Place<Self>,
                visitor: &mut impl $crate::differentiable::traverse::Visitor,
            ) {
                let ($this, mut offset) = (self, 0);
                $($crate::Differentiable::__visit($shared, place.field(offset), visitor); offset += size_of_val($shared);)+
            }
            #[inline]
            fn __follow_clone(&self, from: $crate::shadow::Place<Self>, copy: &Self, to: $crate::shadow::Place<Self>) -> bool {
                let ($this, mut offset) = (self, 0);
                true $(&& {
                    let (from, to) = (from.field(offset), to.field(offset));
                    offset += size_of_val($shared);
                    $crate::Differentiable::__follow_clone($shared, from, { let $this = copy; $shared }, to)
                })+
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::Tangent for $Type {
            fn scale_by(&mut self, factor: f64) {
                let $this = self;
                $($crate::Tangent::scale_by($exclusive, factor);)+
            }
            #[inline]
            fn __compare(&self, _: &Self) -> $crate::tangent::shape::Comparison {
                Ok(())
            }
            fn __add_scaled(&mut self, factor: f64, other: &Self) {
                let $this = self;
                $($crate::Tangent::__add_scaled($exclusive, factor, { let $this = other; $shared });)+
            }
            fn __inner_product(&self, other: &Self) -> f64 {
                let $this = self;
                0.0 $(+ $crate::Tangent::__inner_product($shared, { let $this = other; $shared }))+
            }
            #[inline]
            fn __update<const K: usize>(&mut self, others: [&Self; K], f: &mut impl FnMut(f64, [f64; K]) -> f64) {
                let $this = self;
                $($crate::Tangent::__update($exclusive, others.map(|$this| $shared), f);)+
            }
            #[inline]
            fn __dimension(&self) -> usize {
                let $this = self;
                0 $(+ $crate::Tangent::__dimension($shared))+
            }
            #[inline]
            fn __write(&self, flat: &mut &mut [f64]) {
                let $this = self;
                $($crate::Tangent::__write($shared, flat);)+
            }
            #[inline]
            fn __read(&mut self, flat: &mut &[f64]) {
                let $this = self;
                $($crate::Tangent::__read($exclusive, flat);)+
            }
        }
    };
}

/// [`fields!`] and [`own_tangent!`], for a `Copy` type whose fields are its parts.
macro_rules! record {
    ($generics:tt $Type:ty { $($name:ident: $Field:ty),+ } $(, $layout:expr)?) => {
        $crate::interop::record::fields!($generics $Type { $($name: $Field),+ });
        $crate::interop::record::own_tangent!($generics $Type $(as $layout)?, |this| $(&this.$name, &mut this.$name);+);
    };
}

pub(super) use {fields, own_tangent, record};
