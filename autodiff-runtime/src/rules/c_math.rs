//! The C math library. Its functions are known by address, so a rule holds for every declaration.
//!
//! Taking an address makes the linker look for the symbol, so each is named only where it is known to exist.

use crate::resolve::witness::link::Entry;
use crate::resolve::witness::submit::{Parameter, Parameters, Reach, Spelling, Submission, witness};
use crate::resolve::witness::{Origin, Witness};
use crate::shadow::tag::Callee;
use std::any::TypeId;

/// Calls `$register!` with the functions of floats that C and the `libm` crate share, and their derivatives.
macro_rules! for_math_functions {
    ($register:ident) => {
        $register! {
            sin sinf (x) partials::sin => &curvatures::sin,
            cos cosf (x) partials::cos => &curvatures::cos,
            tan tanf (x) partials::tan => &curvatures::tan,
            asin asinf (x) partials::asin => &curvatures::asin,
            acos acosf (x) partials::acos => &curvatures::acos,
            atan atanf (x) partials::atan => &curvatures::atan,
            atan2 atan2f (y, x) partials::atan2 => &curvatures::atan2,
            sinh sinhf (x) partials::sinh => &curvatures::sinh,
            cosh coshf (x) partials::cosh => &curvatures::cosh,
            tanh tanhf (x) partials::tanh => &curvatures::tanh,
            asinh asinhf (x) partials::asinh => &curvatures::asinh,
            acosh acoshf (x) partials::acosh => &curvatures::acosh,
            atanh atanhf (x) partials::atanh => &curvatures::atanh,
            exp expf (x) partials::exp => &curvatures::exp,
            exp2 exp2f (x) partials::exp2 => &curvatures::exp2,
            expm1 expm1f (x) partials::exp_m1 => &curvatures::exp_m1,
            log logf (x) partials::ln => &curvatures::ln,
            log2 log2f (x) partials::log2 => &curvatures::log2,
            log10 log10f (x) partials::log10 => &curvatures::log10,
            log1p log1pf (x) partials::ln_1p => &curvatures::ln_1p,
            pow powf (x, y) partials::powf => &curvatures::powf,
            sqrt sqrtf (x) partials::sqrt => &curvatures::sqrt,
            cbrt cbrtf (x) partials::cbrt => &curvatures::cbrt,
            hypot hypotf (x, y) partials::hypot => &curvatures::hypot; not(target_env = "msvc"),
            fma fmaf (x, y, z) partials::mul_add => &curvatures::mul_add,
            fabs fabsf (x) partials::abs => &curvatures::abs; not(target_env = "msvc"),
            fmin fminf (x, y) partials::min => &curvatures::min,
            fmax fmaxf (x, y) partials::max => &curvatures::max,
            fdim fdimf (x, y) partials::abs_sub => &curvatures::abs_sub,
            fmod fmodf (x, y) partials::rem => &curvatures::rem,
            remainder remainderf (x, y) partials::rem => &curvatures::rem,
            copysign copysignf (x, y) partials::copysign => &curvatures::copysign,
            floor floorf (x) partials::floor => &curvatures::floor,
            ceil ceilf (x) partials::ceil => &curvatures::ceil,
            round roundf (x) partials::round => &curvatures::round,
            trunc truncf (x) partials::trunc => &curvatures::trunc,
            rint rintf (x) partials::round_ties_even => &curvatures::round_ties_even,
            erf erff (x) special::erf => &curvatures::erf,
            erfc erfcf (x) special::erfc => &curvatures::erfc,
            lgamma lgammaf (x) special::lgamma => &curvatures::lgamma,
            tgamma tgammaf (x) special::tgamma => &curvatures::tgamma,
        }
    };
}

/// The witness of `$function`, which takes floats of type `$F`, perhaps with an integer before or after them.
macro_rules! built_in {
    (
        $callee:expr, $function:expr, $F:ty,
        ($([$before:ident])? $($x:ident),+ $([$after:ident])?), $partials:expr => $curvature:expr
    ) => {{
        use $crate::resolve::witness::submit::Parameter;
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
            let order = 0 $(+ $before)? $(+ $after)?;
            $crate::rules::float::primitive(value, [$($x),+], order, $partials, $curvature)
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
        $register!(j0 j0f (x) |[x], _| [special::bessel($first, 0, x)] => &Curvature::Of(|at| special::bessel_curvature($first, 0, at.x)));
        $register!(j1 j1f (x) |[x], _| [special::bessel($first, 1, x)] => &Curvature::Of(|at| special::bessel_curvature($first, 1, at.x)));
        $register!(jn jnf ([n] x) |[x], _| [special::bessel($first, n, x)] => &Curvature::Of(|at| special::bessel_curvature($first, at.y as i32, at.x)));
        $register!(y0 y0f (x) |[x], _| [special::bessel($second, 0, x)] => &Curvature::Of(|at| special::bessel_curvature($second, 0, at.x)));
        $register!(y1 y1f (x) |[x], _| [special::bessel($second, 1, x)] => &Curvature::Of(|at| special::bessel_curvature($second, 1, at.x)));
        $register!(yn ynf ([n] x) |[x], _| [special::bessel($second, n, x)] => &Curvature::Of(|at| special::bessel_curvature($second, at.y as i32, at.x)));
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

inventory::submit!(Submission::Library(witnesses));

#[cfg(not(any(unix, windows, target_os = "wasi")))]
fn witnesses() -> Vec<Witness> {
    Vec::new()
}

#[cfg(any(unix, windows, target_os = "wasi"))]
fn witnesses() -> Vec<Witness> {
    use crate::real::{curvatures, partials, special};

    let mut witnesses = Vec::new();
    macro_rules! symbol {
        ($name:ident, $F:ty, ($([$before:ident])? $($x:ident),+ $([$after:ident])?), $partials:expr => $curvature:expr) => {{
            unsafe extern "C" {
                safe fn $name($($before: i32,)? $($x: $F,)+ $($after: i32)?) -> $F;
            }
            let callee = Callee { name: concat!("cmath::", stringify!($name)), ..Callee::of(&$name) };
            let callee = callee.at($name as *const ());
            witnesses.push(built_in!(callee, $name, $F, ($([$before])? $($x),+ $([$after])?), $partials => $curvature));
        }};
    }
    macro_rules! both_precisions {
        ($($double:ident $single:ident $parameters:tt $partials:expr => $curvature:expr $(; $has_single:meta)?,)*) => {$(
            symbol!($double, f64, $parameters, $partials => $curvature);
            // Microsoft's headers define these inline, most of them only on 32-bit x86.
            #[cfg(all(not(all(target_env = "msvc", target_arch = "x86")) $(, $has_single)?))]
            symbol!($single, f32, $parameters, $partials => $curvature);
        )*};
    }
    for_math_functions!(both_precisions);
    both_precisions! {
        nearbyint nearbyintf (x) partials::round_ties_even => &curvatures::round_ties_even,
        ldexp ldexpf (x [n]) |_, _| [f64::from(n).exp2()] => &curvatures::ldexp; not(target_env = "msvc"),
        scalbn scalbnf (x [n]) |_, _| [f64::from(n).exp2()] => &curvatures::ldexp,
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
        use crate::real::Curvature;
        mod family {
            unsafe extern "C" {
                pub safe fn jn(n: i32, x: f64) -> f64;
                pub safe fn yn(n: i32, x: f64) -> f64;
            }
        }
        macro_rules! bessel {
            ($double:ident $single:ident $parameters:tt $partials:expr => $curvature:expr) => {
                symbol!($double, f64, $parameters, $partials => $curvature);
                #[cfg(not(target_vendor = "apple"))]
                symbol!($single, f32, $parameters, $partials => $curvature);
            };
        }
        for_bessel_functions!(bessel, |n, x| family::jn(n, x), |n, x| family::yn(n, x));
    }
    witnesses
}
