//! std's operator traits, indexed by the types of [`op`], so that one impl can give a type all its operators.

use crate::real::{Curvature, curvatures, partials};
use crate::rules::operators::op;
use std::ops;

/// `A ∘ B`.
pub trait Perform<A, B> {
    type Output;
    #[track_caller]
    fn perform(a: A, b: B) -> Self::Output;
}

/// `A ∘= B`.
pub trait PerformOn<A: ?Sized, B> {
    #[track_caller]
    fn perform_on(a: &mut A, b: B);
}

/// An operator on two floats.
pub trait Arithmetic: 'static {
    const CURVATURE: &'static Curvature;
    /// Its partial derivatives, if they are the same everywhere.
    const CONSTANT_SLOPES: Option<[f64; 2]>;
    fn partials(operands: [f64; 2], result: f64) -> [f64; 2];
}

macro_rules! operators {
    ($($Op:ident $name:ident $Assign:ident $assign:ident $slopes:expr;)*) => {$(
        impl<A: ops::$Op<B>, B> Perform<A, B> for op::$Op {
            type Output = A::Output;
            #[inline]
            fn perform(a: A, b: B) -> A::Output {
                a.$name(b)
            }
        }

        impl<A: ?Sized + ops::$Assign<B>, B> PerformOn<A, B> for op::$Op {
            #[inline]
            fn perform_on(a: &mut A, b: B) {
                a.$assign(b);
            }
        }

        impl Arithmetic for op::$Op {
            const CONSTANT_SLOPES: Option<[f64; 2]> = $slopes;
            const CURVATURE: &'static Curvature = &curvatures::$name;
            #[inline]
            fn partials(operands: [f64; 2], result: f64) -> [f64; 2] {
                partials::$name(operands, result)
            }
        }
    )*};
}
operators! {
    Add add AddAssign add_assign Some([1.0, 1.0]);
    Sub sub SubAssign sub_assign Some([1.0, -1.0]);
    Mul mul MulAssign mul_assign None;
    Div div DivAssign div_assign None;
    Rem rem RemAssign rem_assign None;
}
