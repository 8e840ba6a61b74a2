//! A file whose items keep their paths.

autodiff_runtime::differentiable_items! {

const GAS_CONSTANT: f64 = 8.314;

fn pressure(moles: f64, volume: f64) -> f64 {
    moles * GAS_CONSTANT * kelvin(20.0) / volume
}

fn kelvin(celsius: f64) -> f64 {
    celsius + 273.15
}

cases!(pressure);

}
