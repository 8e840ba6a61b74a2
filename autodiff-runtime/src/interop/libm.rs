//! The `libm` crate. Its rules are in the table, like C's, so that a user's rule for one wins everywhere.

use crate::real::{Curvature, curvatures, partials, special};
use crate::resolve::call::{Function, InLibrary};
use crate::resolve::witness::Witness;
use crate::resolve::witness::submit::{Parameter, Submission};
use crate::rules::c_math::{built_in, for_bessel_functions, for_math_functions, witness_of};
use crate::rules::float::{primitive, sine_and_cosine};
use crate::rules::parts::join_pair;
use crate::shadow::Dual;
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use std::f64::consts::LN_10;

/// Tells calls of the function to use the table, and gives its identity there.
macro_rules! callee {
    ($name:ident, $Args:ty) => {{
        #[allow(non_local_definitions, reason = "one list makes both the impls and the witnesses")]
        impl InLibrary<$Args> for Function<{ key(stringify!($name)) }> {}
        Callee { name: concat!("libm::", stringify!($name)), ..Callee::of(&libm::$name) }
    }};
}

inventory::submit!(Submission::Library(witnesses));

fn witnesses() -> Vec<Witness> {
    use crate::rules::c_math::typed;

    let mut witnesses = Vec::new();
    macro_rules! function {
        ($name:ident, $F:ty, ($([$before:ident])? $($x:ident),+ $([$after:ident])?), $partials:expr => $curvature:expr) => {{
            let callee = callee!($name, ($(typed!($before: i32),)? $(typed!($x: $F),)+ $(typed!($after: i32),)?));
            witnesses.push(built_in!(callee, libm::$name, $F, ($([$before])? $($x),+ $([$after])?), $partials => $curvature));
        }};
    }
    macro_rules! both_precisions {
        ($($double:ident $single:ident $parameters:tt $partials:expr => $curvature:expr $(; $in_c:meta)?),* $(,)?) => {$(
            function!($double, f64, $parameters, $partials => $curvature);
            function!($single, f32, $parameters, $partials => $curvature);
        )*};
    }
    for_math_functions!(both_precisions);
    for_bessel_functions!(both_precisions, libm::jn, libm::yn);
    both_precisions! {
        exp10 exp10f (x) |_, z| [z * LN_10] => &curvatures::exp10,
        roundeven roundevenf (x) partials::round_ties_even => &curvatures::round_ties_even,
        ldexp ldexpf (x [n]) |_, _| [f64::from(n).exp2()] => &curvatures::ldexp,
        scalbn scalbnf (x [n]) |_, _| [f64::from(n).exp2()] => &curvatures::ldexp,
    }

    macro_rules! sine_and_cosine {
        ($($name:ident $F:ty),*) => {$(
            let parameters = &[Parameter { name: "x", is_wrt: true, is_borrowed: false }];
            witnesses.push(witness_of::<($F,), ($F, $F)>(callee!($name, ($F,)), parameters, |(x,)| {
                let pair = libm::$name(x.value);
                crate::step::complete(sine_and_cosine(x, pair))
            }));
        )*};
    }
    sine_and_cosine!(sincos f64, sincosf f32);

    // The second result of each of these is constant.
    macro_rules! first_of_two {
        ($($double:ident $single:ident $parameters:tt $partials:expr => $curvature:expr,)*) => {$(
            first_of_two!($double: f64, $parameters $partials => $curvature);
            first_of_two!($single: f32, $parameters $partials => $curvature);
        )*};
        ($name:ident: $F:ty, ($($x:ident),+) $partials:expr => $curvature:expr) => {
            let parameters = &[$(Parameter { name: stringify!($x), is_wrt: true, is_borrowed: false }),+];
            let callee = callee!($name, ($(typed!($x: $F),)+));
            witnesses.push(witness_of::<($(typed!($x: $F),)+), _>(callee, parameters, |($($x,)+)| {
                let (first, second) = libm::$name($($x.value),+);
                join_pair(primitive(first, [$($x),+], 0, $partials, $curvature), Dual::constant(second))
            }));
        };
    }
    first_of_two! {
        remquo remquof (x, y) partials::rem => &curvatures::rem,
        modf modff (x) partials::fract => &curvatures::fract,
        frexp frexpf (x) |[x], _| [libm::ldexp(1.0, -libm::frexp(x).1)] => &curvatures::ldexp,
        lgamma_r lgammaf_r (x) special::lgamma => &curvatures::lgamma,
    }
    witnesses
}
