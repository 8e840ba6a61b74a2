//! A rule for a C function holds for every declaration of that symbol, and wins over the built-in one.

use autodiff_runtime::prelude::*;

mod rules {
    use autodiff_runtime::prelude::*;

    unsafe extern "C" {
        safe fn round(x: f64) -> f64;
    }

    // A straight-through estimator: the built-in slope is zero.
    #[derivative(of = round)]
    fn round_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (round(x), |v| v)
    }
}

unsafe extern "C" {
    #[link_name = "round"]
    safe fn nearest(x: f64) -> f64;
}

#[differentiable]
fn quantised_square(x: f64) -> f64 {
    nearest(x) * nearest(x)
}

#[test]
fn has_its_derivatives() {
    assert_eq!(value_and_gradient!(quantised_square, 2.75), (9.0, 6.0));
    assert_eq!(jvp!(quantised_square, 2.75 => 0.5), (9.0, 3.0));
}
