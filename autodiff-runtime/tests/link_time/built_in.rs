//! A user's rule wins over a built-in one.

use autodiff_runtime::prelude::*;

mod rules {
    use autodiff_runtime::prelude::*;

    unsafe extern "C" {
        safe fn round(x: f64) -> f64;
    }

    #[derivative(of = round)]
    fn straight_through(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (round(x), |v| v)
    }
}

unsafe extern "C" {
    #[link_name = "round"]
    safe fn nearest(x: f64) -> f64;
}

#[test]
fn for_a_c_function_in_both_modes() {
    assert_eq!(value_and_gradient!(|x: f64| nearest(x) * nearest(x), 2.75), (9.0, 6.0));
    assert_eq!(jvp!(nearest, 2.75 => 0.5), (3.0, 0.5));
    assert_eq!(gradient!(|x: f64| x.round(), 2.75), 0.0);
}

#[cfg(feature = "libm")]
#[test]
fn for_the_libm_crate() {
    #[derivative(of = libm::floor)]
    fn straight_through(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (libm::floor(x), |v| v)
    }

    assert_eq!(value_and_gradient!(|x: f64| libm::floor(x) + libm::ceil(x), 2.75), (5.0, 1.0));
}
