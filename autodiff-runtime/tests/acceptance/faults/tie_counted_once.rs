//! At a tie, `max`, `min` and `clamp` pass on exactly one share of the derivative, whichever side gets it.
use autodiff_runtime::prelude::*;

#[differentiable]
fn larger(a: f64, b: f64) -> f64 {
    a.max(b)
}

#[test]
fn has_its_derivatives() {
    let (da, db) = gradient!(larger, 2.0, 2.0);
    assert_eq!(da + db, 1.0);
    // Each of these is the identity, so no convention may change the answer.
    assert_eq!(gradient!(|x: f64| x.max(x), 2.0), 1.0);
    assert_eq!(gradient!(|x: f64| x.min(x), 2.0), 1.0);
    assert_eq!(gradient!(|x: f64| x.clamp(x, x), 2.0), 1.0);
}
