//! An iterator chain over overlapping windows gives the same derivative in forward and reverse mode.
use autodiff_runtime::prelude::*;

#[differentiable]
fn roughness(xs: &[f64]) -> f64 {
    xs.windows(3).map(|w| (w[0] - 2.0 * w[1] + w[2]).powi(2)).sum()
}

#[test]
fn has_its_derivatives() {
    // The second differences are 1 and 2: 2 * (1, -2, 1, 0) + 4 * (0, 1, -2, 1).
    let xs = vec![1.0, 2.0, 4.0, 8.0];
    assert_eq!(value_and_gradient!(roughness, &xs), (5.0, vec![2.0, 0.0, -6.0, 4.0]));
    assert_eq!(jvp!(roughness, &xs => vec![1.0, 5.0, 2.0, 1.0]), (5.0, -6.0));
}
