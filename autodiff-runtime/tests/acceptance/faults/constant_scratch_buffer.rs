//! A value that passes through a caller's scratch buffer, which is not a `wrt` parameter, keeps its derivative.
use autodiff_runtime::prelude::*;

#[differentiable(wrt(x))]
fn through_scratch(x: f64, scratch: &mut [f64]) -> f64 {
    scratch[0] = x * x;
    scratch[1] += x;
    scratch[0] * scratch[1]
}

#[test]
fn has_its_derivatives() {
    // x^2 (s + x) has slope 2xs + 3x^2, where s is what the second slot held.
    let mut scratch = vec![9.0, 1.0];
    assert_eq!(value_and_gradient!(through_scratch, 2.0, &mut scratch), (12.0, 16.0));
    assert_eq!(scratch, vec![4.0, 3.0]);
    // What the first run left behind is a plain constant now.
    assert_eq!(value_and_gradient!(through_scratch, 2.0, &mut scratch), (20.0, 24.0));
}
