//! What published numerical crates contain.

#![allow(non_snake_case, non_upper_case_globals, non_camel_case_types, clippy::too_many_arguments)]

use autodiff_runtime::prelude::*;
use std::ops::Range;

#[differentiable]
fn Gamma(x: f64) -> f64 {
    x * x + 1.0
}

#[differentiable]
fn capitalised_function(x: f64, y: f64) -> f64 {
    Gamma(x) * y
}

const weights: [f64; 2] = [0.25, 0.75];

#[differentiable]
fn blend(by: &[f64], x: f64, y: f64) -> f64 {
    by[0] * x + by[1] * y
}

#[differentiable]
fn lower_case_constant(x: f64, y: f64) -> f64 {
    blend(&weights, x * y, y) * weights[0]
}

#[derive(Clone, Copy, PartialEq)]
enum Given {
    pT,
    hs,
}

#[derive(Differentiable)]
struct Pair(f64, f64);
type pair = Pair;

#[differentiable]
impl Pair {
    fn new(first: f64, second: f64) -> Self {
        Self(first, second)
    }

    fn combined(&self, given: Given) -> f64 {
        if given == Given::hs { self.0 / self.1 } else { self.0 * self.1 }
    }
}

#[differentiable]
fn lower_case_alias_and_variant(x: f64, y: f64) -> f64 {
    pair::new(x, y).combined(Given::pT)
}

mod special {
    pub fn softplus(x: f64) -> f64 {
        x.exp().ln_1p()
    }

    #[autodiff_runtime::derivative(of = softplus)]
    fn softplus_vjp(x: f64) -> (f64, impl Fn(f64) -> f64) {
        (softplus(x), move |v| v / (1.0 + (-x).exp()))
    }
}
use special::softplus as smooth_ramp;

#[differentiable]
fn renamed_callee(x: f64, y: f64) -> f64 {
    smooth_ramp(x * y)
}

#[differentiable]
fn configured_blocks(x: f64, y: f64) -> f64 {
    #[cfg(false)]
    {
        missing(x, y)
    }
    #[cfg(true)]
    {
        x.powf(y)
    }
}

#[differentiable]
fn nested_functions(x: f64, y: f64) -> f64 {
    fn cube(x: f64) -> f64 {
        x * square(x)
    }
    fn square(x: f64) -> f64 {
        x * x
    }
    cube(x) / square(y)
}

type Field = fn(f64) -> f64;

#[differentiable]
fn growth(y: f64) -> f64 {
    y * (2.0 - y)
}

#[differentiable]
fn euler(field: Field, start: f64, step: f64) -> f64 {
    (0..4).fold(start, |y, _| y + step * field(y))
}

#[differentiable]
fn function_pointer(x: f64, y: f64) -> f64 {
    euler(growth, x, 0.01 * y)
}

#[differentiable]
fn fourteen(
    a: f64,
    b: f64,
    c: f64,
    d: f64,
    e: f64,
    f: f64,
    g: f64,
    h: f64,
    i: f64,
    j: f64,
    k: f64,
    l: f64,
    m: f64,
    n: f64,
) -> f64 {
    a * b + c * d + e * f + g * h + i * j + k * l + m / n
}

#[differentiable]
fn many_arguments(x: f64, y: f64) -> f64 {
    fourteen(x, y, x, x, y, y, 1.0, x, 2.0, y, x, y, x, y)
}

#[differentiable]
fn midpoint_rule(over: Range<f64>) -> f64 {
    (over.end - over.start) * (0.5 * (over.start + over.end)).sin()
}

#[differentiable]
fn range_of_floats(x: f64, y: f64) -> f64 {
    midpoint_rule(x..3.0 * y)
}

#[differentiable]
fn factorial(n: u32) -> u32 {
    (1..=n).product()
}

#[differentiable]
fn function_of_integers(x: f64, y: f64) -> f64 {
    x * y / f64::from(factorial(3))
}

#[differentiable]
trait Curve {
    type Slope;
    fn slope(&self) -> Self::Slope;
    fn height(&self, x: f64) -> f64;
}

#[differentiable]
trait Steepness: Curve
where
    Self::Slope: Curve,
{
    fn steepness(&self, x: f64) -> f64 {
        self.slope().height(x)
    }
}

/// `a·xᵇ`.
#[differentiable]
impl Curve for Pair {
    type Slope = Pair;
    fn slope(&self) -> Pair {
        Pair(self.0 * self.1, self.1 - 1.0)
    }
    fn height(&self, x: f64) -> f64 {
        self.0 * x.powf(self.1)
    }
}

#[differentiable]
impl Steepness for Pair {}

#[differentiable]
fn trait_that_bounds_an_associated_type(x: f64, y: f64) -> f64 {
    Pair(x, y).steepness(2.0)
}

macro_rules! exceeds {
    ($value:expr => $limit:expr) => {
        $value > $limit
    };
}

#[differentiable]
fn predicate_macro(x: f64, y: f64) -> f64 {
    if exceeds!(x => y) { x * y } else { x / y }
}

#[differentiable]
fn exponent_steers(mut x: f64, y: f64) -> f64 {
    x *= 1.25;
    let exponent = ((x.to_bits() >> 52) & 0x7ff) as i32 - 1023;
    if exponent >= 0 { x * y } else { x + y * y }
}

cases! {
    capitalised_function lower_case_constant lower_case_alias_and_variant renamed_callee configured_blocks nested_functions
    function_pointer many_arguments range_of_floats function_of_integers predicate_macro exponent_steers
    trait_that_bounds_an_associated_type
}

mod generic {
    use autodiff_runtime::prelude::*;
    use num_traits::Float;

    #[differentiable]
    trait Density<T: Float> {
        fn at(&self, x: T) -> T;
        fn surprise(&self, x: T) -> T {
            -self.at(x).ln()
        }
    }

    #[derive(Differentiable)]
    struct Decay(f64);

    #[differentiable]
    impl Density<f64> for Decay {
        fn at(&self, x: f64) -> f64 {
            self.0 * (-self.0 * x).exp()
        }
    }

    #[differentiable]
    fn float_bound_on_a_trait(x: f64, y: f64) -> f64 {
        Decay(x).surprise(y)
    }

    #[differentiable]
    fn scaled<T: Float>(x: T, by: f64) -> T {
        x * T::from(by).unwrap()
    }

    #[differentiable]
    fn numeric_cast(x: f64, y: f64) -> f64 {
        scaled(x, y)
    }

    cases!(float_bound_on_a_trait numeric_cast);
}

#[cfg(feature = "libm")]
mod reductions {
    use autodiff_runtime::prelude::*;
    use libm::lgamma as ln_gamma;

    #[differentiable]
    fn of_the_libm_crate(x: f64, y: f64) -> f64 {
        let ((rest, _), (mantissa, _), (fraction, _)) =
            (libm::remquo(5.0 * x, y), libm::frexp(x), libm::modf(3.0 * y));
        rest * mantissa + fraction * ln_gamma(x) + libm::lgamma_r(y).0
    }

    cases!(of_the_libm_crate);
}

type Rates<'a> = std::collections::HashMap<&'a str, f64>;

#[differentiable]
fn rate_of(rates: &Rates, name: &str) -> f64 {
    rates[name]
}

#[test]
fn an_alias_may_hide_borrowed_keys() {
    let name = String::from("prime");
    assert_eq!(gradient!(|x: f64| rate_of(&Rates::from([(name.as_str(), x * x)]), "prime"), 3.0), 6.0);
}

#[autodiff_runtime::differentiable]
mod receivers {
    use std::rc::Rc;

    struct Node(f64);

    impl Node {
        fn squared(self: &Rc<Self>) -> f64 {
            self.0 * self.0
        }
    }

    pub fn a_borrowed_pointer(x: f64, y: f64) -> f64 {
        Rc::new(Node(x * y)).squared()
    }

    cases!(a_borrowed_pointer);
}
