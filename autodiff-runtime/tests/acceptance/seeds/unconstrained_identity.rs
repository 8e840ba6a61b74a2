//! A generic function with no bounds is differentiable, and still callable with types that are not.

use autodiff_runtime::prelude::*;

#[differentiable]
fn id<T>(x: T) -> T {
    x
}

#[differentiable]
fn pick<T>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

struct Opaque;

#[test]
fn has_its_derivatives() {
    assert_eq!(gradient!(|x: f64| id(x), 0.0), 1.0);
    assert_eq!(gradient!(id::<f32>, 0.0), 1.0);
    assert_eq!(gradient!(|x: f64| id((x, vec![x * x])).1[0], 3.0), 6.0);
    assert_eq!(jvp!(|x: f64| pick(false, x, x * x), 3.0 => 1.0), (9.0, 6.0));
    let Opaque = id(Opaque);
}
