//! `num-complex`.

use crate::harness::*;
use num_complex::Complex;
use std::ops::{Add, Div, Mul, Neg, Sub};

#[differentiable]
impl<F: Scalar + Flat> Flat for Complex<F> {
    fn flat(self) -> Vec<f64> {
        (self.re, self.im).flat()
    }
}

#[differentiable]
impl<F: Scalar + Operand> Operand for Complex<F> {
    fn read(p: &[f64], next: &mut usize) -> Self {
        Self { re: F::read(p, next), im: F::read(p, next) }
    }
}

/// The oracle's complex number.
#[derive(Clone, Copy)]
pub struct Pair {
    re: Exact,
    im: Exact,
}

impl Mirror for Pair {
    fn take(numbers: &mut dyn Iterator<Item = Exact>) -> Self {
        Self::new(Exact::take(numbers), Exact::take(numbers))
    }
}

impl Exacts for Pair {
    fn exacts(self) -> Vec<Exact> {
        vec![self.re, self.im]
    }
}

impl<T: Into<Exact>> From<T> for Pair {
    fn from(re: T) -> Self {
        Self::new(re, 0.0)
    }
}

macro_rules! operators {
    ($($Op:ident $name:ident |$a:ident, $b:ident| $formula:expr;)*) => {$(
        #[allow(clippy::suspicious_arithmetic_impl, reason = "a quotient is a product with the inverse")]
        impl<B: Into<Pair>> $Op<B> for Pair {
            type Output = Self;
            fn $name(self, rhs: B) -> Self {
                let ($a, $b): (Self, Self) = (self, rhs.into());
                $formula
            }
        }
    )*};
}
operators! {
    Add add |a, b| Self::new(a.re + b.re, a.im + b.im);
    Sub sub |a, b| a + -b;
    Mul mul |a, b| Self::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    Div div |a, b| a * b.inv();
}

impl Neg for Pair {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

impl Pair {
    fn new(re: impl Into<Exact>, im: impl Into<Exact>) -> Self {
        Self { re: re.into(), im: im.into() }
    }

    fn from_polar(radius: Exact, angle: Exact) -> Self {
        Self::new(radius * angle.cos(), radius * angle.sin())
    }

    fn map(self, function: impl Fn(Exact) -> Exact) -> Self {
        Self::new(function(self.re), function(self.im))
    }

    fn norm_sqr(self) -> Exact {
        self.re * self.re + self.im * self.im
    }

    fn inv(self) -> Self {
        Self::new(self.re, -self.im).map(|part| part / self.norm_sqr())
    }

    fn powi(self, n: i32) -> Self {
        let base = if n < 0 { self.inv() } else { self };
        (0..n.abs()).fold(1.0.into(), |power: Self, _| power * base)
    }

    fn exp(self) -> Self {
        Self::from_polar(self.re.exp(), self.im)
    }

    fn ln(self) -> Self {
        Self::new(self.norm_sqr().ln() / 2.0, self.im.atan2(self.re))
    }

    fn pow(self, exponent: impl Into<Self>) -> Self {
        (self.ln() * exponent).exp()
    }

    fn sin(self) -> Self {
        Self::new(self.re.sin() * self.im.cosh(), self.re.cos() * self.im.sinh())
    }

    fn cos(self) -> Self {
        Self::new(self.re.cos() * self.im.cosh(), -self.re.sin() * self.im.sinh())
    }

    fn sinh(self) -> Self {
        Self::new(self.re.sinh() * self.im.cos(), self.re.cosh() * self.im.sin())
    }

    fn cosh(self) -> Self {
        Self::new(self.re.cosh() * self.im.cos(), self.re.sinh() * self.im.sin())
    }

    /// The `w` for which `function(w)` is this, by Newton's method from the plain call's, and so on its side of a cut.
    fn solving(self, function: fn(Self) -> Self, slope: fn(Self) -> Self) -> Self {
        (0..4).fold(Self::new(returned(0), returned(1)), |w, _| w - (function(w) - self) / slope(w))
    }
}

/// On the axes, so on both sides of every branch cut, and off them.
fn plane() -> Inputs {
    let signs = each_of(&[0.0, -0.0]);
    let axis = each_of(&[0.5, -0.5, 2.5, -2.5]);
    axis.clone().by(signs.clone()) + signs.by(axis) + scaled(2, &[1.0, -1.0, 3.0]) + ties(2)
}

fn everywhere() -> Inputs {
    plane() + lists(2) + scaled(2, &[1e200, 1e-200]) + at([[1e150, 1.0], [1e-150, -1.0]])
}

/// For formulas of the crate's that cancel far out. Near zero, second derivatives are what is left of terms near 1.
fn near() -> Inputs {
    plane() + scaled(2, &[0.0, 1e-150]).against(1.0) + at([[1.001, 0.001], [-0.001, -0.999], [NAN, 1.0]])
}

/// The oracle multiplies the zeros of a real operand by what is infinite, and the crate does not.
fn finite(inputs: Inputs) -> Inputs {
    inputs.only(|p| p.iter().all(|x| x.is_finite()))
}

fn is_off_zero(p: &[f64]) -> bool {
    p[0] != 0.0 || p[1] != 0.0
}

mod mirror {
    pub type F = crate::harness::Exact;
    pub type C = super::Pair;
}

macro_rules! tables {
    ($F:ty, $constructor:ident) => {
        use super::*;
        type F = $F;
        type C = Complex<F>;

        typed_table! { arithmetic:
            |x: F, y: F| [C::new(x, y), num_complex::$constructor(x, y), C::from(x), C::new(x, y).conj()]
                => [C::new(x, y), C::new(x, y), C::from(x), C::new(x, -y)], lists(2);
            |z: C, w: C| [z + w, z - w, -z, [z, w].iter().sum()] => [z + w, z - w, -z, z + w], operands(&[2, 2]);
            |z: C, w: C| [z * w, [z, w].into_iter().product()] => [z * w; 2], finite(operands(&[2, 2]));
            |z: C, w: C| z / w, operands(&[2, 2]) + parallel(2);
            |z: C, w: C| z.fdiv(w) => z / w, operands(&[2, 2]) + scaled(4, &[1e200, 1e-200]);
            |z: C, x: F| [z + x, x + z, z - x, x - z] => [z + x, z + x, z - x, -z + x], operands(&[2, 1]);
            |z: C, x: F| [z * x, x * z, z.scale(x)] => [z.map(|part| part * x); 3], operands(&[2, 1]);
            |z: C, x: F| [z / x, z.unscale(x)] => [z.map(|part| part / x); 2], operands(&[2, 1]);
            |z: C, x: F| x / z => z.inv() * x, operands(&[2, 1]);
            |z: C, w: C| { let mut u = z; u *= w; u += &z; u -= w.re; u } => z * w + z - w.re, operands(&[2, 2]);
            |z: C| [z.inv(), z.finv()] => [z.inv(); 2], everywhere();
            |z: C| if z.is_nan() || z.is_infinite() || !z.is_finite() { z.re } else { z.im }
                => if (z.re + z.im).to_f64().is_finite() { z.im } else { z.re }, lists(2);
        }

        typed_table! { polar_forms:
            |radius: F, angle: F| C::from_polar(radius, angle), reals(2);
            |angle: F| C::cis(angle) => (angle.cos(), angle.sin()), reals(1);
            |z: C| [z.norm(), z.to_polar().0] => [z.re.hypot(z.im); 2], everywhere();
            |z: C| [z.arg(), z.to_polar().1] => [z.im.atan2(z.re); 2], everywhere();
            |z: C| z.norm_sqr(), everywhere();
            |z: C| z.l1_norm() => z.re.abs() + z.im.abs(), everywhere();
            |z: C| z.norm().powi(2) => z.norm_sqr(), scaled(2, &[0.0, 1.0, 1e-150]);
        }
    };
}

/// Their slopes are computed in `f64` for both precisions, so one is tried.
macro_rules! functions {
    () => {
        typed_table! { powers:
            |z: C| z.exp(), everywhere();
            |z: C| z.exp2() => (z * Exact::from(2.0).ln()).exp(), plane() + scaled(2, &[0.0, 1e-150, 50.0]);
            |z: C| [z.ln(), z.log2(), z.log10()] => [1_f64.exp(), 2.0, 10.0].map(|base| z.ln().map(|part| part / base.ln())), everywhere();
            |z: C, base: F| z.log(base) => z.ln().map(|part| part / base.ln()), plane().by(each_of(&[2.0, 1e150, 1e-150]));
            |z: C| z.exp().ln() => z, at([[500.0, 1.0], [-500.0, 1.0]]).against(1.0);
            |z: C| z.sqrt() => z.pow(0.5), everywhere();
            |z: C| z.cbrt() => z.pow(Exact::from(3.0).recip()), everywhere();
            |z: C| [z.powi(0), z.powi(1), z.powu(2), z.powu(5)] => [0, 1, 2, 5].map(|n| z.powi(n)), finite(everywhere());
            |z: C| z.powi(-1), everywhere();
            |z: C| z.powi(-3), everywhere();
            |z: C| z.powu(u32::MAX) => { let (n, gap) = (f64::from(u32::MAX), z - 1.0); gap * n + gap * gap * (n * (n - 1.0) / 2.0) + 1.0 }, at([[1.0, 0.0]]);
            |z: C, x: F| z.powf(x) => z.pow(x), finite(everywhere()).only(is_off_zero).by(each_of(&[0.0, 1.5, -0.5]));
            |z: C, w: C| z.powc(w) => z.pow(w), finite(everywhere()).only(is_off_zero).by(at([[0.0, 0.0], [0.5, 0.25], [-1.0, 0.0]]));
            |z: C, base: F| z.expf(base) => C::from(base).pow(z), plane().by(each_of(&[0.5, 1.0, 1e50, 1e-50]));
            |z: C| [z.powc(C::new(1.0, 0.0)), z.powf(1.0)] => [z; 2], scaled(2, &[0.0, 1e-200, 1e-9, 1e150]);
            |z: C| [z.powc(C::new(2.0, 0.0)), z.powf(2.0)] => [z * z; 2], scaled(2, &[0.0, 1e-200, 1e-9, 1e150]);
            |z: C| [z.powc(C::new(0.0, 0.0)), z.powf(0.0)] => [C::from(1.0); 2], scaled(2, &[0.0, 1e-200]);
            |z: C, w: C| z.powc(w) => C::from(0.0), at([[0.0, 0.0, 2.5, 1.0], [0.0, 0.0, 3.0, 0.0]]);
            |z: C| [z.powc(C::new(0.5, 0.0)), z.powc(C::new(1.0, 1.0))] => [z.norm_sqr().singular(); 4], scaled(2, &[0.0]);
        }

        typed_table! { trigonometry:
            |z: C| [z.sin(), z.cos()], everywhere();
            |z: C| [z.sinh(), z.cosh()], everywhere();
            |z: C| z.tan() => z.sin() / z.cos(), near() + at([[1.0, 30.0], [1e150, 1.0], [1.57, 0.0]]);
            |z: C| z.tanh() => z.sinh() / z.cosh(), near() + at([[30.0, 1.0], [1.0, 1e150], [0.0, 1.57]]);
            |z: C| z.asin() => z.solving(C::sin, C::cos), near();
            |z: C| z.acos() => z.solving(C::cos, |w| -w.sin()), near();
            |z: C| z.asinh() => z.solving(C::sinh, C::cosh), near() + scaled(2, &[1e150]);
            |z: C| z.acosh() => z.solving(C::cosh, C::sinh), near() + scaled(2, &[1e150]);
            |z: C| z.atan() => z.solving(|w| w.sin() / w.cos(), |w| w.cos().powi(-2)), near();
            |z: C| z.atanh() => z.solving(|w| w.sinh() / w.cosh(), |w| w.cosh().powi(-2)), near();
            // The ends of the cuts.
            |z: C| [z.asin(), z.acos(), z.acosh(), (z * C::i()).asinh()] => [z.norm_sqr().singular(); 8], at([[1.0, 0.0], [-1.0, 0.0]]);
        }
    };
}

mod double {
    tables!(f64, c64);
    functions!();
}

mod single {
    tables!(f32, c32);
}

#[test]
fn every_rule_has_a_row() {
    expect_rows(&["interop/complex.rs"], &[include_str!("complex.rs")]);
}
