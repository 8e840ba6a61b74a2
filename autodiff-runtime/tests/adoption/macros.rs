//! The `macro_rules!` of a marked module: the items that they make, and their calls in a body.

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

#[autodiff_runtime::differentiable]
#[macro_use]
mod shorthand {
    macro_rules! horner {
        ($x:expr; $last:expr) => { $last };
        ($x:expr; $first:expr, $($rest:expr),+) => { $first + $x * horner!($x; $($rest),+) };
    }

    macro_rules! give_up_below {
        ($x:expr, $least:expr) => {
            if $x < $least {
                return $x;
            }
        };
    }

    macro_rules! times_two {
        ($x:expr) => {{
            let x = 2.0;
            x * $x
        }};
    }

    macro_rules! once {
        ($value:expr) => {{
            static VALUE: std::sync::OnceLock<f64> = std::sync::OnceLock::new();
            *VALUE.get_or_init(|| $value)
        }};
    }
}

#[autodiff_runtime::differentiable]
mod callers {
    pub fn macros_of_another_module(x: f64, y: f64) -> f64 {
        give_up_below!(y, 1.0);
        horner!(x; 1.0, y, 3.0) * times_two!(x)
    }

    pub fn one_that_cannot_be_expanded_is_given_constants(x: f64, y: f64) -> f64 {
        x * y * once!(2.0_f64.sqrt())
    }

    cases!(macros_of_another_module one_that_cannot_be_expanded_is_given_constants);

    #[test]
    fn an_expansion_keeps_its_own_variables() {
        let (x, y) = (0.5, 2.0);
        let value = autodiff_runtime::value_and_gradient!(macros_of_another_module, x, y).0;
        assert_eq!(value, (1.0 + x * (y + x * 3.0)) * 2.0 * x);
    }
}

#[autodiff_runtime::differentiable]
mod left_to_rustc {
    fn factor(unit: &str) -> f64 {
        if unit == "m/s" { 3.0 } else { 1.0 }
    }

    #[rustfmt::skip]
    macro_rules! unit {
        ($($symbol:tt)*) => { factor(stringify!($($symbol)*)) };
    }

    #[rustfmt::skip]
    pub fn text_keeps_its_spacing(x: f64, y: f64) -> f64 {
        horner!(x; 1.0, y) * unit!(m/s)
    }

    cases!(text_keeps_its_spacing);
}

#[autodiff_runtime::differentiable]
mod beyond_their_arguments {
    macro_rules! inlined {
        ($($item:item)*) => { $(#[inline] $item)* };
    }

    macro_rules! zeros {
        ($name:ident) => {
            let mut $name = vec![0.0; 2];
        };
    }

    macro_rules! twice_the_term {
        () => {
            2.0 * term!()
        };
    }

    macro_rules! cubed {
        ($x:expr) => {
            $x * $x * $x
        };
    }

    macro_rules! raw_sine {
        ($x:expr) => {
            $x.r#sin()
        };
    }

    struct View<'v> {
        cells: &'v mut [f64],
    }

    inlined! {
        pub fn an_item_that_is_passed_in(x: f64, y: f64) -> f64 {
            x * y.sin()
        }
    }

    pub fn one_declares_a_variable(x: f64, y: f64) -> f64 {
        zeros!(sums);
        let view = View { cells: &mut sums[..] };
        view.cells[1] += x * y;
        sums[1]
    }

    pub fn one_calls_a_macro_of_the_body(x: f64, y: f64) -> f64 {
        macro_rules! term {
            () => {
                x * y
            };
        }
        twice_the_term!()
    }

    pub fn a_name_like_an_import(x: f64, y: f64) -> f64 {
        let reuse = cubed!(x);
        reuse * y
    }

    pub fn r#raw_names(x: f64, y: f64) -> f64 {
        raw_sine!(x * y)
    }

    cases!(raw_names an_item_that_is_passed_in one_declares_a_variable one_calls_a_macro_of_the_body a_name_like_an_import);
}
