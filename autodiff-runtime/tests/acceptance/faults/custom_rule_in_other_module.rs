//! A rule declared in a module that the caller never imports is used, whatever name the function is called by.
use autodiff_runtime::prelude::*;

mod grid {
    pub fn snap(x: f64) -> f64 {
        x.round()
    }
}

mod model {
    use crate::faults::custom_rule_in_other_module::grid::snap as quantize;
    use autodiff_runtime::prelude::*;

    #[differentiable(linked(quantize))]
    pub fn energy(x: f64) -> f64 {
        quantize(x) * x + crate::faults::custom_rule_in_other_module::grid::snap(2.0 * x)
    }
}

mod rules {
    use autodiff_runtime::prelude::*;

    // Deliberately not the true slope (zero), so that skipping the rule shows.
    #[derivative(of = crate::faults::custom_rule_in_other_module::grid::snap)]
    pub fn snap_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (crate::faults::custom_rule_in_other_module::grid::snap(x), |v| 0.5 * v)
    }
}

#[test]
fn has_its_derivatives() {
    // 0.5x + snap(x) + 0.5 * 2 at x = 2.125; without the rule it would be 2.
    assert_eq!(value_and_gradient!(model::energy, 2.125), (8.25, 4.0625));
}
