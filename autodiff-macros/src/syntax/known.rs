//! What is certain about std's names, and the names that this compiler gives a meaning.
//!
//! A user's item may have one of these names. Each list says why that is harmless.

/// A float's own methods that take floats and return one. The runtime has `partials` under the same names.
///
/// They take `self`, so on a float no trait's method comes before them.
pub fn real_method_arity(name: &str) -> Option<usize> {
    const UNARY: &str = "abs acos acosh asin asinh atan atanh cbrt ceil cos cosh exp exp2 exp_m1 floor fract ln \
                         ln_1p log10 log2 recip round round_ties_even signum sin sinh sqrt tan tanh to_degrees \
                         to_radians trunc";
    const BINARY: &str = "atan2 copysign div_euclid hypot log max midpoint min powf rem_euclid";
    [UNARY, BINARY, "clamp mul_add"].iter().position(|names| lists(names, name)).map(|position| position + 1)
}

/// A float's own methods whose result is discrete.
pub fn is_float_query(name: &str) -> bool {
    lists(
        "is_nan is_finite is_infinite is_normal is_subnormal is_sign_positive is_sign_negative total_cmp",
        name,
    )
}

/// Any of a float's own methods that takes `self`.
pub fn is_method_of_floats(name: &str) -> bool {
    real_method_arity(name).is_some()
        || (is_float_query(name) && name != "total_cmp")
        || gives_bits(name)
        || lists("powi sin_cos", name)
}

/// std's ways to turn a float into bits, or to put it where it can be read again. A call by such a name needs its
/// derivative even if its result is discrete, and the runtime refuses std's.
pub fn may_smuggle(name: &str) -> bool {
    gives_bits(name)
        || lists(
            "set replace replace_with store send try_send get_or_init compare_exchange transmute transmute_copy as_ptr \
             as_mut_ptr",
            name,
        )
}

/// Those of them that are a number's own methods.
pub fn gives_bits(name: &str) -> bool {
    lists("to_bits to_be_bytes to_le_bytes to_ne_bytes", name)
}

/// std's ways to get mutable access through a shared reference. A call on what they lend needs its derivative.
pub fn unlocks(name: &str) -> bool {
    lists("borrow_mut try_borrow_mut lock try_lock write", name)
}

/// Whether a free function is the runtime's `with_derivative`, whose second argument runs as plain code. The
/// derivative checks that it is.
pub fn takes_hook(name: &str, arity: usize) -> bool {
    name == "with_derivative" && arity == 2
}

/// Names that are emitted as `Some { 0: x }`, which does not compile for a function.
pub fn is_constructor(name: &str) -> bool {
    name == "Self" || is_variant(name)
}

/// std's variants, whose field has a shadow. rustc checks that they are std's.
pub fn is_variant(name: &str) -> bool {
    lists("Some Ok Err", name)
}

/// Macros that only read their arguments, and give nothing that holds a float. rustc checks both.
pub fn is_format_macro(name: &str) -> bool {
    diverges(name)
        || lists(
            "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne eprint eprintln format \
             format_args print println write writeln",
            name,
        )
}

/// Those of them that never return.
pub fn diverges(name: &str) -> bool {
    lists("panic todo unimplemented unreachable", name)
}

/// How many arguments, from the first, one of those macros writes to.
pub fn written_arguments(name: &str) -> usize {
    lists("write writeln", name).into()
}

/// The macros of `log` and `tracing`, as statements.
pub fn is_log_macro(name: &str) -> bool {
    lists("trace debug info warn error", name)
}

/// The macros of ndarray and nalgebra that list an array's entries. The runtime checks the type and the entries.
pub fn is_listing_macro(name: &str) -> bool {
    lists("array matrix dmatrix vector dvector point", name)
}

/// Whether this is a call of ndarray's `s!`, which makes indices. The runtime checks the type.
pub fn is_slicing_macro(call: &proc_macro2::TokenStream) -> bool {
    let call = syn::parse2::<syn::Macro>(call.clone());
    call.is_ok_and(|call| call.path.segments.last().is_some_and(|name| name.ident == "s"))
}

/// The runtime's macros that take a derivative, the checker's among them.
pub fn is_operator(name: &str) -> bool {
    super::operator::Operator::named(name).is_some() || name == "derivatives"
}

/// Whether a free function may be the runtime's `at_root`. The derivative checks that it is.
pub fn takes_residual(name: &str, arity: usize) -> bool {
    name == "at_root" && arity == 2
}

/// A function with one of these names cannot have a companion macro: it would clash with a name in a prelude, or
/// with the macro that ndarray has beside its function.
pub fn is_reserved(name: &str) -> bool {
    is_format_macro(name)
        || lists(
            "differentiable derivative gradient value_and_gradient vjp jvp jacobian hessian hvp \
             checkpoint checkpoint_loop with_derivative \
             cfg cfg_select column compile_error concat dbg env file include include_bytes include_str line matches \
             module_path option_env stringify thread_local vec drop \
             allow bench cold deny deprecated derive doc expect feature forbid ignore inline link must_use optimize \
             path repr test used warn \
             concatenate stack",
            name,
        )
}

pub fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}
