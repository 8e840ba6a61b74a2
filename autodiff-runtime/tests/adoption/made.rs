//! Items that a `macro_rules!` of a marked module makes.

#[autodiff_runtime::differentiable]
mod units {
    use std::ops::{Add, Mul};

    macro_rules! quantities {
        ($($name:ident)*) => {$(
            #[derive(Clone, Copy)]
            pub struct $name(pub f64);

            impl Add<Self> for $name {
                type Output = Self;

                fn add(self, other: Self) -> Self {
                    $name(self.0 + other.0)
                }
            }

            impl Mul<f64> for $name {
                type Output = Self;

                fn mul(self, factor: f64) -> Self {
                    $name(self.0 * factor)
                }
            }
        )*};
    }
    quantities!(Kelvin Pascal);

    macro_rules! power {
        ($name:ident, $exponent:expr) => {
            fn $name(x: f64) -> f64 {
                x.powi($exponent)
            }
        };
    }
    power!(cube, 3);

    macro_rules! squared {
        ($x:expr) => {{
            let x = $x;
            x * x
        }};
    }

    pub fn made_types_and_functions(x: f64, y: f64) -> f64 {
        let (heat, pressure) = (Kelvin(x) + Kelvin(y) * x, Pascal(y) * y + Pascal(1.0));
        cube(heat.0) / pressure.0 * squared!(1.5)
    }

    cases!(made_types_and_functions);
}

#[autodiff_runtime::differentiable]
mod special {
    macro_rules! declare {
        ($($method:ident)*) => {
            pub trait Elementary: Copy {
                $(fn $method(self) -> Self;)*
            }

            impl Elementary for f64 {
                $(fn $method(self) -> Self {
                    2.0 * f64::$method(self)
                })*
            }
        };
    }
    declare!(exp ln);

    fn doubled<T: Elementary>(x: T) -> T {
        x.exp().ln()
    }

    pub fn a_made_trait_with_the_names_of_floats(x: f64, y: f64) -> f64 {
        let z = doubled(x);
        z.ln() * y.exp()
    }

    cases!(a_made_trait_with_the_names_of_floats);
}
