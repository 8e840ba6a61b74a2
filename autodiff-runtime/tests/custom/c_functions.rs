//! C functions, which are known by their symbol. Those with a user's rule here have no built-in one, or are
//! used by no other test.

#![cfg(unix)]

use autodiff_runtime::prelude::*;
use autodiff_runtime::witness::{self, Mode, Origin};
use std::f64::consts::FRAC_2_SQRT_PI;

mod c {
    unsafe extern "C" {
        pub safe fn tanf(x: f32) -> f32;
        pub fn erf(x: f64) -> f64;
        #[link_name = "pow"]
        pub safe fn power(x: f64, y: f64) -> f64;
        pub safe fn logb(x: f64) -> f64;
        #[link_name = "logb"]
        pub safe fn exponent(x: f64) -> f64;
        pub safe fn nextafter(x: f64, towards: f64) -> f64;
        pub safe fn ilogb(x: f64) -> i32;
    }
}

mod rules {
    use autodiff_runtime::prelude::*;

    unsafe extern "C" {
        safe fn logb(x: f64) -> f64;
    }

    #[derivative(of = logb)]
    fn logb_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (logb(x), |v| 3.0 * v)
    }

    #[derivative(of = super::c::exponent, jvp)]
    fn exponent_jvp(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (super::c::exponent(x), |dx| 5.0 * dx)
    }
}

#[differentiable]
fn wrapper(x: f64) -> f64 {
    // SAFETY: `erf` accepts any float.
    unsafe { c::erf(x) }
}

#[test]
fn any_declaration_has_the_built_in_rule() {
    assert_eq!(gradient!(c::tanf, 0.0), 1.0);
    assert_eq!(gradient!(wrapper, 0.0), FRAC_2_SQRT_PI);
    assert_eq!(jvp!(|x: f64| c::power(x, 3.0), 2.0 => 0.5), (8.0, 6.0));
}

#[test]
fn each_mode_has_its_rule_under_every_declaration() {
    assert_eq!(value_and_gradient!(|x: f64| c::logb(x) + c::exponent(x), 8.0), (6.0, 6.0));
    assert_eq!(jvp!(|x: f64| c::logb(x) + c::exponent(x), 8.0 => 1.0), (6.0, 10.0));
    let found = witness::at(c::logb as *const ()).unwrap();
    assert_eq!(found.witness(Mode::Forward).modes(), [Mode::Forward]);
    assert_eq!(found.witness(Mode::Reverse).origin(), Origin::Custom);
}

#[differentiable(wrt(x))]
fn needs_no_rule(x: f64, constant: f64) -> f64 {
    x * c::nextafter(constant, constant) + f64::from(c::ilogb(x))
}

#[test]
fn a_constant_argument_or_a_discrete_result_needs_no_rule() {
    assert_eq!(value_and_gradient!(needs_no_rule, 4.0, 3.0), (14.0, 3.0));
}

#[differentiable]
fn through<T: Copy>(x: f64, _: T) -> f64 {
    c::power(x, 2.0)
}

#[test]
fn threads_and_generic_callers_share_the_table() {
    std::thread::scope(|scope| {
        for k in 1..=4 {
            let x = f64::from(k);
            scope.spawn(move || {
                assert_eq!(gradient!(|x: f64| through(x, 1_u8) + through(x, true), x), 4.0 * x)
            });
        }
    });
}
