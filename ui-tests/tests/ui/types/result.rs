use autodiff_runtime::prelude::*;

struct Report {
    loss: f64,
}

#[differentiable]
fn report(x: f64) -> Report {
    Report { loss: x * x }
}

fn main() {}
