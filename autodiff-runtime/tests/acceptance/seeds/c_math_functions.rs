//! The C math library is differentiable as declared by its caller, and so is any wrapper around it.

use acceptance::close;
use autodiff_runtime::prelude::*;
use std::f64::consts::FRAC_2_SQRT_PI;

mod c {
    unsafe extern "C" {
        pub safe fn tan(x: f64) -> f64;
        pub safe fn tanf(x: f32) -> f32;
        pub safe fn pow(x: f64, y: f64) -> f64;
        pub fn erf(x: f64) -> f64;
        #[link_name = "lgamma"]
        pub safe fn log_gamma(x: f64) -> f64;
    }
}

#[differentiable]
fn erf(x: f64) -> f64 {
    unsafe { c::erf(x) }
}

#[test]
fn has_its_derivatives() {
    close(gradient!(c::tan, 0.5), 1.0 / 0.5f64.cos().powi(2));
    close(jvp!(|x: f64| c::tan(2.0 * x), 0.25 => 1.0).1, 2.0 / 0.5f64.cos().powi(2));
    assert_eq!(gradient!(c::tanf, 0.0), 1.0);
    let (dx, dy) = gradient!(c::pow, 2.0, 3.0);
    close(dx, 12.0);
    close(dy, 8.0 * 2f64.ln());
    close(gradient!(erf, 1.0), FRAC_2_SQRT_PI * (-1f64).exp());
    // The digamma function at one is minus the Euler-Mascheroni constant.
    close(gradient!(c::log_gamma, 1.0), -0.577_215_664_901_532_9);
    autodiff_runtime::verify().unwrap();
}
