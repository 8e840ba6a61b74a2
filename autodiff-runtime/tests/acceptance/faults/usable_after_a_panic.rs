//! A panic in the middle of a gradient is the function's own, and leaves nothing behind for the next one.

use autodiff_runtime::prelude::*;

#[differentiable]
fn product(xs: &[f64], count: usize) -> f64 {
    let mut total = 1.0;
    for i in 0..count {
        total *= xs[i];
    }
    total
}

#[test]
fn has_its_derivatives() {
    let xs = vec![2.0, 3.0, 5.0];
    let (_, pullback) = vjp!(product, &xs, 2);
    let failure = std::panic::catch_unwind(|| gradient!(product, &xs, 4)).unwrap_err();
    assert!(failure.downcast_ref::<String>().unwrap().contains("the len is 3 but the index is 3"));
    assert_eq!(gradient!(product, &xs, 3), [15.0, 10.0, 6.0]);
    assert_eq!(pullback(1.0), [3.0, 2.0, 0.0]);
}
