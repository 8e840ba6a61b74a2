//! Functions that share a name keep their own derivatives, through aliases and a module named like its function.

use autodiff_runtime::prelude::*;

mod loss {
    use autodiff_runtime::prelude::*;

    #[differentiable]
    pub fn loss(x: f64) -> f64 {
        x * x
    }
}

mod robust {
    use autodiff_runtime::prelude::*;

    #[differentiable]
    pub fn loss(x: f64) -> f64 {
        10.0 * x
    }
}

pub use loss::loss;
use robust::loss as linear;

#[differentiable]
fn total(x: f64) -> f64 {
    loss(x) + linear(x) + robust::loss(x) + loss::loss(x)
}

#[test]
fn has_its_derivatives() {
    assert_eq!(value_and_gradient!(total, 3.0), (78.0, 32.0));
}
