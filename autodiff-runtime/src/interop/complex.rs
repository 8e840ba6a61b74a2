//! `num-complex`. A complex number is a pair of floats, so the gradient of a real `f` is `∂f/∂re + i ∂f/∂im`.

use super::model::{
    Lift, Real, Reals, modelled, modelled_conversions, modelled_function, modelled_operators, reals, totals,
};
use super::record::{fields, own_tangent};
use crate::Scalar;
use crate::real::Curvature;
use crate::shadow::Place;
use crate::tape::trace::{expect_second_order, wants_curvatures};
use num_complex::{Complex, Complex64};
use num_traits::{Float, FloatConst, Signed};
use std::f64::consts::{LN_2, LN_10};
use std::ops::{Add, Div, Mul, Neg, Sub};

fields!([T] Complex<T> { re: T, im: T });
own_tangent!([F: Scalar] Complex<F>, |z| &z.re, &mut z.re; &z.im, &mut z.im);
modelled_operators!([F: Scalar] Complex<F>);

const I: Complex64 = Complex64::I;
const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;

/// A second derivative, as a product that may be out of range: see [`Curvature::Factors`].
type Factors = [Complex64; 2];

/// The second derivative of a power of `z`. It is `whole`, and also `slope * fall / z`.
fn in_range(whole: Complex64, z: Complex64, fall: Complex64, slope: Complex64) -> Factors {
    if whole.l1_norm().is_normal() || !slope.l1_norm().is_normal() || z == ZERO {
        [whole, ONE]
    } else {
        [fall * z.finv(), slope]
    }
}

/// `1 / √(a b)`, with the sign of the root that `num-complex` takes of `product`, which is `a b` as it rounds it. So
/// it keeps to the same side of a branch cut, and keeps its digits near the cut's ends.
fn inverse_root(a: Complex64, b: Complex64, product: Complex64) -> Complex64 {
    let inverse = (a.sqrt() * b.sqrt()).finv();
    if (inverse * product.sqrt()).re < 0.0 { -inverse } else { inverse }
}

/// The model of a complex number.
#[derive(Clone, Copy)]
pub struct Pair {
    pub re: Real,
    pub im: Real,
}

impl<F: Scalar> Lift for Complex<F> {
    type Model = Pair;
    #[inline]
    fn lift(&self, place: Place<Self>) -> Pair {
        let [re, im] = reals(self, place);
        Pair { re, im }
    }
}

impl Reals for Pair {
    const COUNT: usize = 2;
    #[inline]
    fn nth(&self, index: usize) -> Real {
        [self.re, self.im][index]
    }
}

impl From<Real> for Pair {
    fn from(re: Real) -> Self {
        Self { re, im: Real::zero() }
    }
}

impl Pair {
    fn value(self) -> Complex64 {
        Complex64::new(self.re.value, self.im.value)
    }

    /// A function whose complex derivative is `slope(z, f(z))`. The Cauchy–Riemann equations give the partials.
    ///
    /// `second` gets `z`, `f(z)` and that slope, and gives the second derivative as two factors.
    fn holomorphic(
        self,
        f: impl FnOnce(Complex64) -> Complex64,
        slope: impl FnOnce(Complex64, Complex64) -> Complex64,
        second: impl FnOnce(Complex64, Complex64, Complex64) -> Factors,
    ) -> Self {
        let (z, value) = (self.value(), f(self.value()));
        let slope = slope(z, value);
        let tangent = self.linear(value, slope);
        if wants_curvatures() { tangent + self.bend(self, second(z, value, slope), 0.5) } else { tangent }
    }

    /// A function of this and `other`, with these `slopes`. `seconds` are in the order of a [`Curvature`]'s.
    fn holomorphic_with(
        self,
        other: Self,
        value: Complex64,
        slopes: [Complex64; 2],
        seconds: impl FnOnce() -> [Factors; 3],
    ) -> Self {
        let tangent = self.linear(value, slopes[0]) + other.linear(ZERO, slopes[1]);
        if !wants_curvatures() {
            return tangent;
        }
        let [own, mixed, others] = seconds();
        tangent + self.bend(self, own, 0.5) + self.bend(other, mixed, 1.0) + other.bend(other, others, 0.5)
    }

    /// A second-order term of a Taylor series, which is zero, and so are its slopes.
    fn bend(self, other: Self, [first, second]: Factors, weight: f64) -> Self {
        expect_second_order(0, "a function of a complex number");
        self.linear(ZERO, first) * other.linear(ZERO, weight * second)
    }

    /// `value`, which changes by `slope` times as much as this does.
    fn linear(self, value: Complex64, slope: Complex64) -> Self {
        let part =
            |value, partials| Real::primitive(value, [self.re, self.im], |_, _| partials, &Curvature::Zero);
        Self { re: part(value.re, [slope.re, -slope.im]), im: part(value.im, [slope.im, slope.re]) }
    }

    fn exp(self) -> Self {
        self.holomorphic(Complex::exp, |_, w| w, |_, w, _| [w, ONE])
    }

    fn ln(self) -> Self {
        self.holomorphic(Complex::ln, |z, _| if z.is_infinite() { ZERO } else { z.finv() }, |_, _, s| [-s, s])
    }

    fn inv(self) -> Self {
        self.holomorphic(Complex::finv, |_, w| -w * w, |_, w, s| [-2.0 * w, s])
    }

    fn quotient(self, divisor: Self) -> Self {
        let inverse = divisor.value().finv();
        let value = self.value() * inverse;
        let slope = -value * inverse;
        self.holomorphic_with(divisor, value, [inverse, slope], || {
            [[ZERO; 2], [-inverse, inverse], [-2.0 * inverse, slope]]
        })
    }

    /// `n` is an `i32` or a `u32`.
    fn powi(self, n: i64) -> Self {
        let raised = |z: Complex64, n: i64| if n < 0 { z.finv() } else { z }.powu(n.unsigned_abs() as u32);
        let term = |factor: f64, z, fall| if factor == 0.0 { ZERO } else { factor * raised(z, n - fall) };
        let power = n as f64;
        let second =
            |z, _, slope| in_range(term(power * (power - 1.0), z, 2), z, (power - 1.0).into(), slope);
        self.holomorphic(|z| raised(z, n), |z, _| term(power, z, 1), second)
    }

    /// Each derivative is a power of its own: those of `exp(w ln z)` would be lost at zero, and cancel near it.
    fn powc(self, exponent: Self) -> Self {
        let (z, w) = (self.value(), exponent.value());
        let ln = z.ln();
        let raised = |w: Complex64| match () {
            _ if w == ZERO => ONE,
            _ if z == ZERO && w.re > 0.0 => ZERO,
            _ => (w * ln).exp(),
        };
        // A power of zero vanishes faster than its logarithm grows.
        let times = |a: Complex64, b: Complex64| if a == ZERO || b == ZERO { ZERO } else { a * b };
        let value = raised(w);
        let lower = if value.l1_norm().is_normal() && w != ONE { value * z.finv() } else { raised(w - 1.0) };
        let slopes = [times(w, lower), times(value, ln)];
        self.holomorphic_with(exponent, value, slopes, || {
            let own = in_range(times(w * (w - 1.0), raised(w - 2.0)), z, w - 1.0, slopes[0]);
            [own, [times(lower, 1.0 + times(w, ln)), ONE], [times(slopes[1], ln), ONE]]
        })
    }

    fn from_polar(radius: Real, angle: Real) -> Self {
        Self { re: radius * angle.cos(), im: radius * angle.sin() }
    }
}

/// Each line has an operator's formula for two pairs, and for a pair and a real.
macro_rules! pair_operators {
    ($($Op:ident $name:ident |$a:ident, $b:ident| $formula:expr, $with_real:expr;)*) => {$(
        impl $Op for Pair {
            type Output = Self;
            #[inline]
            fn $name(self, $b: Self) -> Self {
                let $a = self;
                $formula
            }
        }

        impl $Op<Real> for Pair {
            type Output = Self;
            #[inline]
            fn $name(self, $b: Real) -> Self {
                let $a = self;
                $with_real
            }
        }

        impl $Op<Pair> for Real {
            type Output = Pair;
            #[inline]
            fn $name(self, rhs: Pair) -> Pair {
                Pair::from(self).$name(rhs)
            }
        }
    )*};
}
pair_operators! {
    Add add |a, b| Pair { re: a.re + b.re, im: a.im + b.im }, Pair { re: a.re + b, ..a };
    Sub sub |a, b| Pair { re: a.re - b.re, im: a.im - b.im }, Pair { re: a.re - b, ..a };
    Mul mul |a, b| Pair { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re }, Pair { re: a.re * b, im: a.im * b };
    Div div |a, b| a.quotient(b), Pair { re: a.re / b, im: a.im / b };
}

impl Neg for Pair {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self { re: -self.re, im: -self.im }
    }
}

modelled! {
    impl[F: Scalar + Float] ComplexRules<F>, for Complex<F> {
        fn new(re: F, im: F) -> Self = Pair { re, im };
        fn from_polar(radius: F, angle: F) -> Self = Pair::from_polar(radius, angle);
        fn cis(angle: F) -> Self = Pair::from_polar(Real::one(), angle);

        fn conj(this: &Self) -> Self = Pair { re: this.re, im: -this.im };
        fn scale(this: &Self, factor: F) -> Self = this * factor;
        fn unscale(this: &Self, divisor: F) -> Self = this / divisor;
        fn inv(this: &Self) -> Self = this.inv();
        fn finv(this: Self) -> Self = this.inv();
        fn fdiv(this: Self, divisor: Self) -> Self = this / divisor;

        fn norm(this: Self) -> F = this.re.hypot(this.im);
        fn norm_sqr(this: &Self) -> F = this.re * this.re + this.im * this.im;
        fn arg(this: Self) -> F = this.im.atan2(this.re);
        fn to_polar(this: Self) -> (F, F) = (this.re.hypot(this.im), this.im.atan2(this.re));

        fn exp(this: Self) -> Self = this.exp();
        fn expf(this: Self, base: F) -> Self = Pair::from(base).powc(this);
        fn ln(this: Self) -> Self = this.ln();
        fn log(this: Self, base: F) -> Self = this.ln() / base.ln();
        fn sqrt(this: Self) -> Self = this.holomorphic(Complex::sqrt, |_, w| 0.5 * w.finv(), |z, _, s| [-0.5 * z.finv(), s]);
        fn cbrt(this: Self) -> Self = this.holomorphic(Complex::cbrt, |_, w| (3.0 * w * w).finv(), |z, _, s| [-2.0 / 3.0 * z.finv(), s]);
        fn powi(this: &Self, exponent: i32) -> Self = this.powi(exponent.into());
        fn powu(this: &Self, exponent: u32) -> Self = this.powi(exponent.into());
        fn powf(this: Self, exponent: F) -> Self = this.powc(exponent.into());
        fn powc(this: Self, exponent: Self) -> Self = this.powc(exponent);

        fn sin(this: Self) -> Self = this.holomorphic(Complex::sin, |z, _| z.cos(), |_, w, _| [w, -ONE]);
        fn cos(this: Self) -> Self = this.holomorphic(Complex::cos, |z, _| -z.sin(), |_, w, _| [w, -ONE]);
        fn tan(this: Self) -> Self = this.holomorphic(Complex::tan, |z, _| z.cos().finv().powi(2), |z, _, s| [2.0 * z.sin().fdiv(z.cos()), s]);
        fn sinh(this: Self) -> Self = this.holomorphic(Complex::sinh, |z, _| z.cosh(), |_, w, _| [w, ONE]);
        fn cosh(this: Self) -> Self = this.holomorphic(Complex::cosh, |z, _| z.sinh(), |_, w, _| [w, ONE]);
        fn tanh(this: Self) -> Self = this.holomorphic(Complex::tanh, |z, _| z.cosh().finv().powi(2), |z, _, s| [-2.0 * z.sinh().fdiv(z.cosh()), s]);
        fn asin(this: Self) -> Self =
            this.holomorphic(Complex::asin, |z, _| inverse_root(1.0 - z, 1.0 + z, ONE - z * z), |z, _, s| [z * s * s, s]);
        fn acos(this: Self) -> Self =
            this.holomorphic(Complex::acos, |z, _| -inverse_root(1.0 - z, 1.0 + z, ONE - z * z), |z, _, s| [z * s * s, s]);
        fn asinh(this: Self) -> Self =
            this.holomorphic(Complex::asinh, |z, _| inverse_root(z + I, z - I, ONE + z * z), |z, _, s| [-z * s * s, s]);
        fn acosh(this: Self) -> Self = {
            // As `num-complex` spells them, since the signs of zeros choose the side of the cut.
            let roots = |z: Complex64| ((z + ONE) / (ONE + ONE)).sqrt() * ((z - ONE) / (ONE + ONE)).sqrt();
            this.holomorphic(Complex::acosh, |z, _| 0.5 * roots(z).finv(), |z, _, s| [-z * s * s, s])
        };
        fn atan(this: Self) -> Self = this.holomorphic(Complex::atan, |z, _| (z + I).finv() * (z - I).finv(), |z, _, s| [-2.0 * z * s, s]);
        fn atanh(this: Self) -> Self = this.holomorphic(Complex::atanh, |z, _| (1.0 - z).finv() * (1.0 + z).finv(), |z, _, s| [2.0 * z * s, s]);
    }
}

modelled! {
    impl[F: Scalar + Signed] SignedComplexRules<F>, for Complex<F> {
        fn l1_norm(this: &Self) -> F = this.re.abs() + this.im.abs();
    }
}

modelled! {
    impl[F: Scalar + Float + FloatConst] ComplexBaseRules<F>, for Complex<F> {
        fn exp2(this: Self) -> Self = (this * Real::constant(LN_2)).exp();
        fn log2(this: Self) -> Self = this.ln() / Real::constant(LN_2);
        fn log10(this: Self) -> Self = this.ln() / Real::constant(LN_10);
    }
}

modelled! {
    impl[F: num_traits::float::FloatCore] ComplexQueries, for Complex<F> {
        fn is_nan(this: Self) -> bool;
        fn is_finite(this: Self) -> bool;
        fn is_infinite(this: Self) -> bool;
    }
}

modelled_conversions!([F: Scalar + Float] |re: F| -> Complex<F> = Pair::from(re););
modelled_function!([] c64 of num_complex::c64::<f64>, |re: f64, im: f64| -> Complex64 = [re, im]);
modelled_function!([] c32 of num_complex::c32::<f32>, |re: f32, im: f32| -> Complex<f32> = [re, im]);
totals!([F: Scalar + Float] Complex<F>: Add sum, Mul product);

pub mod methods {
    pub use super::{ComplexBaseRules as _, ComplexQueries as _, ComplexRules as _, SignedComplexRules as _};
}
