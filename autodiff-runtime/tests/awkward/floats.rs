//! The methods and operators of `f64` and `f32`.

#![allow(deprecated, reason = "`abs_sub` is still stable")]

use crate::harness::*;

/// Rows whose text serves both precisions and the oracle.
macro_rules! in_both_precisions {
    ($double:ident, $single:ident: $(|$($x:ident),*| $function:expr $(=> $oracle:expr)?, $inputs:expr;)*) => {
        in_both_precisions!(@table $double, f64, same: $([$($x),*] $function, [$($oracle,)? $function], $inputs;)*);
        in_both_precisions!(@table $single, f32, Inputs::single: $([$($x),*] $function, [$($oracle,)? $function], $inputs;)*);
    };
    (@table $name:ident, $F:ty, $narrow:path: $([$($x:ident),*] $function:expr, [$oracle:expr $(, $rest:expr)?], $inputs:expr;)*) => {
        table! { $name: $(
            |p| { let &[$($x),*] = p else { unreachable!() }; $(let $x = $x as $F;)* $function }
                => { let &[$($x),*] = p else { unreachable!() }; $oracle }, $narrow($inputs);
        )* }
    };
}

fn same(inputs: Inputs) -> Inputs {
    inputs
}

in_both_precisions! { operators_in_f64, operators_in_f32:
    |x| -x, reals(1);
    |x, y| (x + y, x - y, x * y), reals(2);
    |x, y| x / y, reals(2);
    |x, y| x % y, reals(2);
}

in_both_precisions! { methods_in_f64, methods_in_f32:
    |x| [x.floor(), x.ceil(), x.round(), x.round_ties_even(), x.trunc(), x.signum(), x.fract()], reals(1);
    |x| (x.next_up(), x.next_down()) => (x, x), reals(1);
    |x| (x.abs(), x.to_degrees(), x.to_radians()), reals(1);
    |x, y| (x.max(y), x.min(y), x.midpoint(y)), reals(2);
    |x, y| x.copysign(y), reals(2);
    |x, y| x.abs_sub(y) => if x > y { x - y } else { 0.0.into() }, reals(2);
    |x, y| (x.div_euclid(y), x.rem_euclid(y)), reals(2);
    |x, low, high| x.clamp(low, high), reals(3);
    |x, y, z| x.mul_add(y, z), reals(3);

    |x, y| if x.total_cmp(&y).is_lt() { x } else { y } => if x.to_f64().total_cmp(&y.to_f64()).is_lt() { x } else { y }, reals(2);

    |x| (x.recip(), x.sqrt(), x.cbrt()), reals(1);
    |x| [x.powi(0), x.powi(1), x.powi(2), x.powi(3), x.powi(17), x.powi(-1), x.powi(-2)], reals(1);
    |x, y| x.powf(y), reals(2);
    |x, y| x.hypot(y), reals(2);
    |x| (x.exp(), x.exp2(), x.exp_m1()), reals(1);
    |x| [x.ln(), x.ln_1p(), x.log2(), x.log10()], reals(1);
    |x, y| x.log(y), reals(2);
    |x| ([x.sin(), x.cos(), x.tan()], x.sin_cos()), reals(1);
    |x| (x.asin(), x.acos(), x.atan()), reals(1);
    |y, x| y.atan2(x), reals(2);
    |x| (x.sinh(), x.cosh(), x.tanh()), reals(1);
    |x| (x.asinh(), x.acosh(), x.atanh()), reals(1);
}

#[test]
fn every_method_has_a_row() {
    expect_rows(&["rules/float/mod.rs"], &[include_str!("floats.rs")]);
}
