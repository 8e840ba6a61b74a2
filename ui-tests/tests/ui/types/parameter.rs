use autodiff_runtime::prelude::*;

struct Settings {
    gain: f64,
}

#[differentiable]
fn amplify(x: f64, settings: &Settings) -> f64 {
    x * settings.gain
}

fn main() {
    let _ = gradient!(amplify, 1.0, &Settings { gain: 2.0 });
}
