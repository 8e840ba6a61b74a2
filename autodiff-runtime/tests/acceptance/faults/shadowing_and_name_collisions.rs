//! Shadowed variables stay distinct, and names that generated code might want are safe to use.
use autodiff_runtime::prelude::*;

#[differentiable]
fn crowded(x: f64, dx: f64) -> f64 {
    let tape = x * dx;
    let x = x + 1.0;
    let pullback = {
        let x = x * x;
        let __t0 = x + tape;
        __t0
    };
    let d_x = x;
    let result = pullback * d_x;
    result + dx
}

#[test]
fn has_its_derivatives() {
    // With u = x + 1 and y = dx: u^3 + xyu + y. Slopes 3u^2 + y(u + x) and xu + 1.
    assert_eq!(value_and_gradient!(crowded, 2.0, 5.0), (62.0, (52.0, 7.0)));
}
