//! An iteration cut short by `continue` or a labelled `break` counts only the statements that ran.
use autodiff_runtime::prelude::*;

#[differentiable]
fn scan(x: f64) -> f64 {
    let mut sum = 0.0;
    'rows: for i in 1..5 {
        for j in 1..4 {
            sum += (i * j) as f64 * x;
            if j == 2 {
                continue 'rows;
            }
            if i == 2 {
                break 'rows;
            }
            sum *= x;
        }
    }
    sum
}

#[test]
fn has_its_derivatives() {
    // (1,1): x, then x^2. (1,2): + 2x. (2,1): + 2x, and out. In all x^2 + 4x.
    assert_eq!(value_and_gradient!(scan, 3.0), (21.0, 10.0));
}
