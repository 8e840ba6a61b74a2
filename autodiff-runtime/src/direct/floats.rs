//! The operations on `f64`, and the few on integers and `bool`s that conditions and exponents need.

use super::{Bits, Linear, Member, Record};
use crate::real::partials;
use crate::real::scale;
use crate::shadow::project::key;

/// The operator whose method has the key `NAME`, on operands that are or are not references.
pub enum Operator<const NAME: u64, const LEFT_IS_REFERENCE: bool, const RIGHT_IS_REFERENCE: bool> {}

/// `as f64`.
pub enum Cast {}

#[cfg_attr(not(debug_assertions), inline(always))]
fn times(is_careful: bool, derivative: &Bits<f64>, slope: f64) -> f64 {
    if is_careful { scale(derivative.get(), slope) } else { derivative.get() * slope }
}

/// The partial derivatives of a real function.
pub(crate) struct Slopes<const N: usize>(pub(crate) [f64; N]);

impl<const N: usize> Record for Slopes<N> {
    const OPERATIONS: usize = 1;
}

macro_rules! slopes {
    ($($count:literal: $($position:tt $F:ty),*;)*) => {$(
        impl Linear<($(Bits<$F>,)*), f64> for Slopes<$count> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn pull(&self, is_careful: bool, adjoint: Bits<f64>) -> ($(Bits<$F>,)*) {
                ($(Bits::of(&times(is_careful, &adjoint, self.0[$position])),)*)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn push(&self, is_careful: bool, tangents: ($(Bits<$F>,)*)) -> Bits<f64> {
                Bits::of(&(-0.0 $(+ times(is_careful, &tangents.$position, self.0[$position]))*))
            }
        }
    )*};
}
slopes! { 1: 0 f64; 2: 0 f64, 1 f64; 3: 0 f64, 1 f64, 2 f64; }

/// `powi`, whose exponent is an integer.
impl Linear<(Bits<f64>, Bits<i32>), f64> for Slopes<1> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&self, is_careful: bool, adjoint: Bits<f64>) -> (Bits<f64>, Bits<i32>) {
        (Bits::of(&times(is_careful, &adjoint, self.0[0])), Bits::zero())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&self, is_careful: bool, (tangent, _): (Bits<f64>, Bits<i32>)) -> Bits<f64> {
        Bits::of(&times(is_careful, &tangent, self.0[0]))
    }
}

/// The slopes of `sin_cos`.
struct Pair(f64, f64);

impl Record for Pair {
    const OPERATIONS: usize = 2;
}

impl Linear<(Bits<f64>,), (f64, f64)> for Pair {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull(&self, is_careful: bool, adjoint: Bits<(f64, f64)>) -> (Bits<f64>,) {
        let (sin, cos) = adjoint.get();
        (Slopes([self.0, self.1]).push(is_careful, (Bits::of(&sin), Bits::of(&cos))),)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push(&self, is_careful: bool, (tangent,): (Bits<f64>,)) -> Bits<(f64, f64)> {
        Bits::of(&(times(is_careful, &tangent, self.0), times(is_careful, &tangent, self.1)))
    }
}

/// The record of an operation whose operands or result are discrete.
struct Flat;

impl Record for Flat {
    const OPERATIONS: usize = 0;
}

macro_rules! flat {
    ($(($($name:ident),*))*) => {$(
        impl<$($name,)* Out> Linear<($(Bits<$name>,)*), Out> for Flat {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn pull(&self, _: bool, _: Bits<Out>) -> ($(Bits<$name>,)*) {
                ($(Bits::<$name>::zero(),)*)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn push(&self, _: bool, _: ($(Bits<$name>,)*)) -> Bits<Out> {
                Bits::zero()
            }
        }
    )*};
}
flat!((A)(A, B));

/// Implements [`Direct`] by an expression that gives the value and the record.
macro_rules! operation {
    ([$($constant:ident)*] $key:ty, ($($operand:ident: $F:ty),*) -> $Out:ty = $forward:expr) => {
        impl<$(const $constant: bool),*> $crate::direct::Direct<(), ($($crate::direct::Bits<$F>,)*), $Out> for $key {
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(deprecated, reason = "`abs_sub` is still stable")]
            fn forward<D: $crate::direct::Depth>(
                ($($operand,)*): ($($crate::direct::Bits<$F>,)*),
            ) -> ($crate::direct::Bits<$Out>, impl $crate::direct::Linear<($($crate::direct::Bits<$F>,)*), $Out>) {
                $(let $operand = $operand.get();)*
                let (value, record) = $forward;
                ($crate::direct::Bits::of(&value), record)
            }
        }
    };
}
pub(crate) use operation;

/// The methods that take floats and return one.
macro_rules! real_methods {
    ($($name:ident($($operand:ident),*))*) => {$(
        $crate::direct::operation!(
            [BY_PATH] $crate::direct::Member<{ $crate::shadow::project::key(stringify!($name)) }, f64, BY_PATH>,
            (x: f64 $(, $operand: f64)*) -> f64 = {
                let value = x.$name($($operand),*);
                (value, $crate::direct::Slopes(partials::$name([x $(, $operand)*], value)))
            }
        );
    )*};
}
pub(crate) use real_methods;

macro_rules! arithmetic {
    ($($name:ident $assigning:ident $symbol:tt),*) => {$(
        arithmetic!(@each $name $name $symbol);
        arithmetic!(@each $assigning $name $symbol);
    )*};
    (@each $method:ident $name:ident $symbol:tt) => {
        operation!([L R] Operator<{ key(stringify!($method)) }, L, R>, (x: f64, y: f64) -> f64 = {
            (x $symbol y, Slopes(partials::$name([x, y], x $symbol y)))
        });
    };
}
arithmetic!(add add_assign +, sub sub_assign -, mul mul_assign *, div div_assign /, rem rem_assign %);

macro_rules! comparisons {
    ($($F:ty)*) => { $(comparisons!(@each $F: eq ==, ne !=, lt <, le <=, gt >, ge >=);)* };
    (@each $F:ty: $($name:ident $symbol:tt),*) => {$(
        operation!([L R] Operator<{ key(stringify!($name)) }, L, R>, (x: $F, y: $F) -> bool = (x $symbol y, Flat));
    )*};
}
comparisons!(f64 i32);

macro_rules! casts {
    ($($integer:ty)*) => { $(operation!([] Cast, (n: $integer) -> f64 = (n as f64, Flat));)* };
}
casts!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

operation!([L R] Operator<{ key("neg") }, L, R>, (x: f64) -> f64 = (-x, Slopes(partials::neg([x], -x))));
operation!([L R] Operator<{ key("not") }, L, R>, (x: bool) -> bool = (!x, Flat));
operation!([P] Member<{ key("powi") }, f64, P>, (x: f64, n: i32) -> f64 = {
    let value = x.powi(n);
    (value, Slopes([partials::powi(x, n, value)]))
});
operation!([P] Member<{ key("sin_cos") }, f64, P>, (x: f64) -> (f64, f64) = {
    let (sin, cos) = x.sin_cos();
    ((sin, cos), Pair(cos, -sin))
});
