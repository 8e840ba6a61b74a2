//! The C math library. Its functions are known by address, so a rule holds for every declaration.
//!
//! Taking an address makes the linker look for the symbol, so each is named only where it is known to exist.

use crate::shadow::tag::Callee;
use crate::witness::link::Entry;
use crate::witness::submit::{Parameter, Parameters, Reach, Spelling, witness};
use crate::witness::{Origin, Witness};
use std::any::TypeId;

/// Calls `$register!` with the functions of floats that C and the `libm` crate share, and their partials.
macro_rules! for_math_functions {
    ($register:ident) => {
        $register! {
            sin sinf (x) partials::sin,
            cos cosf (x) partials::cos,
            tan tanf (x) partials::tan,
            asin asinf (x) partials::asin,
            acos acosf (x) partials::acos,
            atan atanf (x) partials::atan,
            atan2 atan2f (y, x) partials::atan2,
            sinh sinhf (x) partials::sinh,
            cosh coshf (x) partials::cosh,
            tanh tanhf (x) partials::tanh,
            asinh asinhf (x) partials::asinh,
            acosh acoshf (x) partials::acosh,
            atanh atanhf (x) partials::atanh,
            exp expf (x) partials::exp,
            exp2 exp2f (x) partials::exp2,
            expm1 expm1f (x) partials::exp_m1,
            log logf (x) partials::ln,
            log2 log2f (x) partials::log2,
            log10 log10f (x) partials::log10,
            log1p log1pf (x) partials::ln_1p,
            pow powf (x, y) partials::powf,
            sqrt sqrtf (x) partials::sqrt,
            cbrt cbrtf (x) partials::cbrt,
            hypot hypotf (x, y) partials::hypot; not(target_env = "msvc"),
            fma fmaf (x, y, z) partials::mul_add,
            fabs fabsf (x) partials::abs; not(target_env = "msvc"),
            fmin fminf (x, y) partials::min,
            fmax fmaxf (x, y) partials::max,
            fdim fdimf (x, y) partials::abs_sub,
            fmod fmodf (x, y) partials::rem,
            remainder remainderf (x, y) partials::rem,
            copysign copysignf (x, y) partials::copysign,
            floor floorf (x) partials::floor,
            ceil ceilf (x) partials::ceil,
            round roundf (x) partials::round,
            trunc truncf (x) partials::trunc,
            rint rintf (x) partials::round_ties_even,
            erf erff (x) special::erf,
            erfc erfcf (x) special::erfc,
            lgamma lgammaf (x) special::lgamma,
            tgamma tgammaf (x) special::tgamma,
        }
    };
}

/// The witness of `$function`, which takes floats of type `$F`, perhaps with an integer before or after them.
macro_rules! built_in {
    (
        $callee:expr, $function:expr, $F:ty,
        ($([$before:ident])? $($x:ident),+ $([$after:ident])?), $partials:expr
    ) => {{
        use $crate::witness::submit::Parameter;
        const PARAMETERS: &[Parameter] = &[
            $(Parameter { name: stringify!($before), is_wrt: false, is_borrowed: false },)?
            $(Parameter { name: stringify!($x), is_wrt: true, is_borrowed: false },)+
            $(Parameter { name: stringify!($after), is_wrt: false, is_borrowed: false },)?
        ];
        $crate::rules::c_math::witness_of::<(
            $($crate::rules::c_math::typed!($before: i32),)?
            $($crate::rules::c_math::typed!($x: $F),)+
            $($crate::rules::c_math::typed!($after: i32),)?
        ), $F>($callee, PARAMETERS, |($($before,)? $($x,)+ $($after,)?)| {
            $(let $before = $before.value;)?
            $(let $after = $after.value;)?
            let value = $function($($before,)? $($x.value,)+ $($after)?);
            $crate::rules::float::primitive(value, [$($x),+], $partials)
        })
    }};
}

macro_rules! typed {
    ($name:ident: $ty:ty) => {
        $ty
    };
}

/// Calls `$register!` with each Bessel function, given the two families in double precision.
macro_rules! for_bessel_functions {
    ($register:ident, $first:expr, $second:expr) => {
        $register!(j0 j0f (x) |[x], _| [special::bessel($first, 0, x)]);
        $register!(j1 j1f (x) |[x], _| [special::bessel($first, 1, x)]);
        $register!(jn jnf ([n] x) |[x], _| [special::bessel($first, n, x)]);
        $register!(y0 y0f (x) |[x], _| [special::bessel($second, 0, x)]);
        $register!(y1 y1f (x) |[x], _| [special::bessel($second, 1, x)]);
        $register!(yn ynf ([n] x) |[x], _| [special::bessel($second, n, x)]);
    };
}

#[allow(unused_imports, reason = "which are used depends on the platform and the features")]
pub(crate) use {built_in, for_bessel_functions, for_math_functions, typed};

#[track_caller]
pub(crate) fn witness_of<A: Parameters, R: 'static>(
    callee: Callee,
    parameters: &'static [Parameter],
    entry: Entry<A, R>,
) -> Witness {
    let result = TypeId::of::<fn(&()) -> R>();
    let spelling = Spelling { module: module_path!(), parameters, result, reach: Reach::Anyone };
    witness::<A, R>(callee, Origin::BuiltIn, None, spelling, entry)
}

#[cfg(not(any(unix, windows, target_os = "wasi")))]
pub(crate) fn witnesses() -> Vec<Witness> {
    Vec::new()
}

#[cfg(any(unix, windows, target_os = "wasi"))]
pub(crate) fn witnesses() -> Vec<Witness> {
    use super::float::partials;
    use super::special;

    let mut witnesses = Vec::new();
    macro_rules! symbol {
        ($name:ident, $F:ty, ($([$before:ident])? $($x:ident),+ $([$after:ident])?), $partials:expr) => {{
            unsafe extern "C" {
                safe fn $name($($before: i32,)? $($x: $F,)+ $($after: i32)?) -> $F;
            }
            let callee = Callee { name: concat!("cmath::", stringify!($name)), ..Callee::of(&$name) };
            let callee = callee.at($name as *const ());
            witnesses.push(built_in!(callee, $name, $F, ($([$before])? $($x),+ $([$after])?), $partials));
        }};
    }
    macro_rules! both_precisions {
        ($($double:ident $single:ident $parameters:tt $partials:expr $(; $has_single:meta)?,)*) => {$(
            symbol!($double, f64, $parameters, $partials);
            // Microsoft's headers define these inline, most of them only on 32-bit x86.
            #[cfg(all(not(all(target_env = "msvc", target_arch = "x86")) $(, $has_single)?))]
            symbol!($single, f32, $parameters, $partials);
        )*};
    }
    for_math_functions!(both_precisions);
    both_precisions! {
        nearbyint nearbyintf (x) partials::round_ties_even,
        ldexp ldexpf (x [n]) |_, _| [f64::from(n).exp2()]; not(target_env = "msvc"),
        scalbn scalbnf (x [n]) |_, _| [f64::from(n).exp2()],
    }

    #[cfg(any(
        all(target_os = "linux", any(target_env = "gnu", target_env = "musl")),
        target_vendor = "apple",
        target_os = "android",
        target_os = "freebsd",
        target_os = "netbsd",
        target_os = "openbsd",
    ))]
    {
        mod family {
            unsafe extern "C" {
                pub safe fn jn(n: i32, x: f64) -> f64;
                pub safe fn yn(n: i32, x: f64) -> f64;
            }
        }
        macro_rules! bessel {
            ($double:ident $single:ident $parameters:tt $partials:expr) => {
                symbol!($double, f64, $parameters, $partials);
                #[cfg(not(target_vendor = "apple"))]
                symbol!($single, f32, $parameters, $partials);
            };
        }
        for_bessel_functions!(bessel, |n, x| family::jn(n, x), |n, x| family::yn(n, x));
    }
    witnesses
}
