//! Yield of a two-step batch reaction, with unit newtypes in their own module.

use autodiff_runtime::prelude::*;

mod units {
    use autodiff_runtime::prelude::*;

    #[derive(Clone, Copy, Differentiable)]
    pub struct Celsius(pub f64);

    #[derive(Clone, Copy, PartialEq, PartialOrd, Differentiable)]
    pub struct Kelvin(f64);

    #[differentiable]
    impl Kelvin {
        pub const MELTING_POINT: Kelvin = Kelvin(273.15);

        pub fn get(self) -> f64 {
            self.0
        }
    }

    #[differentiable]
    impl From<Celsius> for Kelvin {
        fn from(t: Celsius) -> Self {
            Kelvin(t.0 + Self::MELTING_POINT.0)
        }
    }
}

mod chemistry {
    pub use self::kinetics::arrhenius as rate_constant;

    mod kinetics {
        use crate::types::reactor_units::units::Kelvin;
        use autodiff_runtime::prelude::*;

        const GAS_CONSTANT: f64 = 8.314;

        #[differentiable]
        pub fn arrhenius(ln_prefactor: f64, activation: f64, t: Kelvin) -> f64 {
            assert!(t > Kelvin::MELTING_POINT, "the solvent is frozen");
            (ln_prefactor - activation / (GAS_CONSTANT * t.get())).exp()
        }
    }
}

use chemistry::rate_constant as rate;
use units::*;

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let t: Kelvin = Celsius(p[0]).into();
    let hours = p[1];
    let k1 = rate(17.0, 1e4 * p[2], t);
    let k2 = crate::types::reactor_units::chemistry::rate_constant(
        20.0,
        1e4 * p[3],
        Kelvin::from(Celsius(p[0] + 2.0)),
    );
    k1 / (k2 - k1) * ((-k1 * hours).exp() - (-k2 * hours).exp())
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[80.0, 1.5, 5.0, 6.2]);
}
