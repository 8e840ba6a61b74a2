//! The oracle's number: a [`Big`] with its gradient and its Hessian, and the methods of a float.
//!
//! It shares nothing with the runtime. The chain rule is the textbook's, so a zero times an infinity is NaN, and the
//! only conventions are the documented ones at kinks.

use super::Big;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};
use std::rc::Rc;

/// The entries that are missing are those of inputs that it is not made from.
struct Jet {
    value: Big,
    slopes: BTreeMap<usize, Big>,
    /// One triangle: the keys are in order.
    curvatures: BTreeMap<[usize; 2], Big>,
}

thread_local!(static JETS: RefCell<Vec<Rc<Jet>>> = const { RefCell::new(Vec::new()) });

/// An index, so that it is `Copy` as a float is. It lasts until the next point's [`Exact::inputs`].
#[derive(Clone, Copy)]
pub struct Exact(usize);

impl From<Jet> for Exact {
    fn from(jet: Jet) -> Self {
        JETS.with_borrow_mut(|jets| {
            jets.push(Rc::new(jet));
            Self(jets.len() - 1)
        })
    }
}

impl From<Big> for Exact {
    fn from(value: Big) -> Self {
        Jet { value, slopes: BTreeMap::new(), curvatures: BTreeMap::new() }.into()
    }
}

impl From<f64> for Exact {
    fn from(float: f64) -> Self {
        Big::of(float).into()
    }
}

fn add_to<K: Ord>(entries: &mut BTreeMap<K, Big>, key: K, term: Big) {
    entries.entry(key).and_modify(|sum| *sum = &*sum + &term).or_insert(term);
}

impl Exact {
    pub(super) fn inputs(floats: &[f64]) -> Vec<Self> {
        JETS.take();
        let input = |(i, &float)| {
            Jet { value: Big::of(float), slopes: [(i, Big::of(1.0))].into(), curvatures: BTreeMap::new() }
                .into()
        };
        floats.iter().enumerate().map(input).collect()
    }

    fn jet(self) -> Rc<Jet> {
        JETS.with_borrow(|jets| jets[self.0].clone())
    }

    pub fn value(self) -> Big {
        self.jet().value.clone()
    }

    pub fn to_f64(self) -> f64 {
        self.jet().value.to_f64()
    }

    pub(super) fn slope(self, input: usize) -> Option<Big> {
        self.jet().slopes.get(&input).cloned()
    }

    pub(super) fn curvature(self, i: usize, j: usize) -> Option<Big> {
        self.jet().curvatures.get(&[i.min(j), i.max(j)]).cloned()
    }

    pub(super) fn slopes(self) -> Vec<Big> {
        self.jet().slopes.values().cloned().collect()
    }

    pub(super) fn curvatures(self) -> Vec<Big> {
        self.jet().curvatures.values().cloned().collect()
    }

    /// The same value, with no derivatives.
    pub fn constant(self) -> Self {
        self.value().into()
    }

    /// The chain rule. `bends` has a second partial for each pair of operands, in one order, where it is not zero.
    fn chain(value: Big, operands: &[(Self, Big)], bends: &[([usize; 2], Big)]) -> Self {
        let mut jet = Jet { value, slopes: BTreeMap::new(), curvatures: BTreeMap::new() };
        for (operand, partial) in operands {
            let operand = operand.jet();
            operand.slopes.iter().for_each(|(&i, slope)| add_to(&mut jet.slopes, i, slope * partial));
            operand
                .curvatures
                .iter()
                .for_each(|(&at, entry)| add_to(&mut jet.curvatures, at, entry * partial));
        }
        for ([a, b], bend) in bends {
            for (&i, first) in &operands[*a].0.jet().slopes {
                let first = first * bend;
                for (&j, second) in operands[*b].0.jet().slopes.iter().filter(|(j, _)| a != b || i <= **j) {
                    let term = &first * second;
                    let term = if a != b && i == j { &term + &term } else { term };
                    add_to(&mut jet.curvatures, [i.min(j), i.max(j)], term);
                }
            }
        }
        jet.into()
    }

    /// A function in closed form: `form` gives its value, slope and second derivative at a constant.
    pub fn closed(self, form: impl FnOnce(Self) -> [Self; 3]) -> Self {
        let [value, slope, bend] = form(self.constant()).map(Self::value);
        Self::chain(value, &[(self, slope)], &[([0, 0], bend)])
    }

    /// The same of two operands: the value, the two partials, and the second partials `xx`, `xy` and `yy`.
    pub fn closed_with(self, other: Self, form: impl FnOnce(Self, Self) -> [Self; 6]) -> Self {
        let [value, x, y, xx, xy, yy] = form(self.constant(), other.constant()).map(Self::value);
        Self::chain(value, &[(self, x), (other, y)], &[([0, 0], xx), ([0, 1], xy), ([1, 1], yy)])
    }

    /// The same value, whose derivatives in whatever it is made from are NaN.
    pub fn singular(self) -> Self {
        self.closed(|x| [x, f64::NAN.into(), f64::NAN.into()])
    }

    fn of_value(self, function: fn(&Big) -> Big) -> Self {
        function(&self.value()).into()
    }

    pub fn pi() -> Self {
        Big::pi().into()
    }

    pub fn total_cmp(&self, other: &Self) -> Ordering {
        self.to_f64().total_cmp(&other.to_f64())
    }

    pub fn is_nan(self) -> bool {
        self.jet().value.is_nan()
    }

    pub fn is_sign_negative(self) -> bool {
        self.jet().value.is_sign_negative()
    }
}

/// Piecewise linear functions.
impl Exact {
    pub fn signum(self) -> Self {
        self.to_f64().signum().into()
    }

    pub fn abs(self) -> Self {
        if self == 0.0 { 0.0.into() } else { self * self.signum() }
    }

    pub fn copysign(self, sign: Self) -> Self {
        if sign.is_sign_negative() { -self.abs() } else { self.abs() }
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        match self.partial_cmp(&other) {
            Some(Ordering::Equal) => (self + other) * 0.5,
            Some(Ordering::Less) => other,
            None if self.is_nan() => other,
            _ => self,
        }
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        -(-self).max(-other.into())
    }

    pub fn clamp(self, low: Self, high: Self) -> Self {
        let raised = if self < low { low } else { self };
        if raised > high { high } else { raised }
    }

    pub fn trunc(self) -> Self {
        self.of_value(Big::trunc)
    }

    pub fn floor(self) -> Self {
        self.trunc() - f64::from(self.trunc() > self)
    }

    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    pub fn round(self) -> Self {
        (self + self.signum() * 0.5).trunc()
    }

    pub fn round_ties_even(self) -> Self {
        if self.fract().abs() == 0.5 { (self * 0.5).round() * 2.0 } else { self.round() }
    }

    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    pub fn div_euclid(self, other: Self) -> Self {
        (self / other.abs()).floor() * other.signum()
    }

    pub fn rem_euclid(self, other: Self) -> Self {
        self - other * self.div_euclid(other)
    }

    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    pub fn midpoint(self, other: Self) -> Self {
        (self + other) * 0.5
    }

    pub fn to_degrees(self) -> Self {
        self * 180.0 / Self::pi()
    }

    pub fn to_radians(self) -> Self {
        self * Self::pi() / 180.0
    }
}

/// Each line is `name(x) = value, as z => slope, second derivative`.
macro_rules! closed_forms {
    ($($name:ident($x:ident) = $value:expr, as $z:tt => $slope:expr, $bend:expr;)*) => {
        impl Exact {$(
            pub fn $name(self) -> Self {
                self.closed(|$x| {
                    let value: Self = $value;
                    let $z = value;
                    [value, $slope, $bend]
                })
            }
        )*}
    };
}

/// A function that is `x` to first order, and whose `formula` would cancel there.
fn near_zero(x: Exact, formula: impl FnOnce() -> Exact) -> Exact {
    if x.abs() < 1e-30 { x } else { formula() }
}

closed_forms! {
    sqrt(x) = x.of_value(Big::sqrt), as z => 0.5 / z.abs(), -0.25 / (z * z * z).abs();
    cbrt(x) = if x == 0.0 { x } else { (x.abs().ln() / 3.0).exp().copysign(x) },
        as z => 1.0 / (3.0 * z * z), -2.0 / (9.0 * z * z * x);
    exp(x) = x.of_value(Big::exp), as z => z, z;
    exp_m1(x) = near_zero(x, || x.exp() - 1.0), as _ => x.exp(), x.exp();
    ln(x) = x.of_value(Big::ln), as _ => 1.0 / x, -1.0 / (x * x);
    ln_1p(x) = near_zero(x, || (1.0 + x).ln()), as _ => 1.0 / (1.0 + x), -1.0 / (1.0 + x).powi(2);
    sin(x) = x.of_value(|x| x.sin_cos().0), as z => x.of_value(|x| x.sin_cos().1), -z;
    cos(x) = x.of_value(|x| x.sin_cos().1), as z => -x.of_value(|x| x.sin_cos().0), -z;
    atan(x) = x.of_value(Big::atan), as _ => 1.0 / (1.0 + x * x), -2.0 * x / (1.0 + x * x).powi(2);
    asin(x) = x.atan2((1.0 - x * x).sqrt()), as _ => 1.0 / (1.0 - x * x).sqrt(), x / (1.0 - x * x).sqrt().powi(3);
    acos(x) = (1.0 - x * x).sqrt().atan2(x), as _ => -1.0 / (1.0 - x * x).sqrt(), -x / (1.0 - x * x).sqrt().powi(3);
    sinh(x) = near_zero(x, || (x.exp() - (-x).exp()) / 2.0), as z => (1.0 + z * z).sqrt(), z;
    cosh(x) = (x.exp() + (-x).exp()) / 2.0, as z => x.sinh(), z;
    tanh(x) = x.sinh() / x.cosh(), as z => x.cosh().powi(-2), -2.0 * z * x.cosh().powi(-2);
    asinh(x) = near_zero(x, || (x.abs() + (1.0 + x * x).sqrt()).ln().copysign(x)),
        as _ => 1.0 / (1.0 + x * x).sqrt(), -x / (1.0 + x * x).sqrt().powi(3);
    acosh(x) = (x + (x * x - 1.0).sqrt()).ln(), as _ => 1.0 / (x * x - 1.0).sqrt(), -x / (x * x - 1.0).sqrt().powi(3);
    atanh(x) = (x.ln_1p() - (-x).ln_1p()) / 2.0, as _ => 1.0 / (1.0 - x * x), 2.0 * x / (1.0 - x * x).powi(2);
}

impl Exact {
    pub fn recip(self) -> Self {
        let z = self.value().recip();
        let slope = -&(&z * &z);
        let bend = &(&slope * &z) * &Big::of(-2.0);
        Self::chain(z, &[(self, slope)], &[([0, 0], bend)])
    }

    pub fn powi(self, n: i32) -> Self {
        fn raised(x: Exact, n: u32) -> Exact {
            match n {
                0 => 1.0.into(),
                1 => x,
                _ if n.is_multiple_of(2) => raised(x * x, n / 2),
                _ => raised(x, n - 1) * x,
            }
        }
        raised(if n < 0 { self.recip() } else { self }, n.unsigned_abs())
    }

    /// At zero, each derivative is its limit from above. A negative base has none in the exponent.
    pub fn powf(self, exponent: impl Into<Self>) -> Self {
        let power = |x: Self, y: Self| match () {
            _ if y == 0.0 || x == 1.0 => 1.0.into(),
            _ if x == 0.0 => Self::from(0.0).powi(y.signum().to_f64() as i32),
            _ if x < 0.0 && y == y.trunc() => (x.abs().ln() * y).exp() * (1.0 - 2.0 * (y % 2.0).abs()),
            _ => (x.ln() * y).exp(),
        };
        // A power of zero vanishes faster than its logarithm grows.
        let times = |a: Self, b: Self| if a == 0.0 { a } else { a * b };
        self.closed_with(exponent.into(), |x, y| {
            let (z, ln) = (power(x, y), x.ln());
            let [lower, lowest] = [1, 2].map(|fall| {
                if x < 0.0 && x.to_f64().is_finite() {
                    z / x.powi(fall)
                } else {
                    power(x, y - f64::from(fall))
                }
            });
            let [xx, xy] = [times(y * (y - 1.0), lowest), times(lower, 1.0 + y * ln)];
            [z, times(y, lower), times(z, ln), xx, xy, times(z, ln * ln)]
        })
    }

    pub fn exp2(self) -> Self {
        (self * Self::from(2.0).ln()).exp()
    }

    pub fn log(self, base: impl Into<Self>) -> Self {
        self.ln() / base.into().ln()
    }

    pub fn log2(self) -> Self {
        self.log(2.0)
    }

    pub fn log10(self) -> Self {
        self.log(10.0)
    }

    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    pub fn tan(self) -> Self {
        self.sin() / self.cos()
    }

    pub fn hypot(self, other: Self) -> Self {
        match self == 0.0 && other == 0.0 {
            true => 0.0.into(),
            false => self.closed_with(other, |x, y| {
                let z = (x * x + y * y).sqrt();
                [z, x / z, y / z, y * y / z.powi(3), -x * y / z.powi(3), x * x / z.powi(3)]
            }),
        }
    }

    pub fn atan2(self, other: Self) -> Self {
        self.closed_with(other, |y, x| {
            let acute =
                if x == 0.0 { Self::pi() * (0.5 * f64::from(y != 0.0)) } else { (y / x).abs().atan() };
            let z = if x < 0.0 { Self::pi() - acute } else { acute }.copysign(y);
            let r = 1.0 / (x * x + y * y);
            [z, x * r, -y * r, -2.0 * x * y * r * r, (y * y - x * x) * r * r, 2.0 * x * y * r * r]
        })
    }
}

impl Neg for Exact {
    type Output = Self;
    fn neg(self) -> Self {
        Self::chain(-&self.value(), &[(self, Big::of(-1.0))], &[])
    }
}

macro_rules! operators {
    ($($Op:ident $name:ident $Assign:ident $assign:ident |$a:ident, $b:ident| $formula:expr;)*) => {$(
        #[allow(clippy::suspicious_arithmetic_impl, reason = "each is stated by way of the others")]
        impl<B: Into<Exact>> $Op<B> for Exact {
            type Output = Self;
            fn $name(self, rhs: B) -> Self {
                let ($a, $b): (Self, Self) = (self, rhs.into());
                $formula
            }
        }

        impl $Op<Exact> for f64 {
            type Output = Exact;
            fn $name(self, rhs: Exact) -> Exact {
                Exact::from(self).$name(rhs)
            }
        }

        impl<B: Into<Exact>> $Op<B> for &Exact {
            type Output = Exact;
            fn $name(self, rhs: B) -> Exact {
                (*self).$name(rhs)
            }
        }

        impl<B: Into<Exact>> $Assign<B> for Exact {
            fn $assign(&mut self, rhs: B) {
                *self = (*self).$name(rhs);
            }
        }
    )*};
}
operators! {
    Add add AddAssign add_assign |a, b| Self::chain(&a.value() + &b.value(), &[(a, Big::of(1.0)), (b, Big::of(1.0))], &[]);
    Sub sub SubAssign sub_assign |a, b| Self::chain(&a.value() - &b.value(), &[(a, Big::of(1.0)), (b, Big::of(-1.0))], &[]);
    Mul mul MulAssign mul_assign |a, b| {
        Self::chain(&a.value() * &b.value(), &[(a, b.value()), (b, a.value())], &[([0, 1], Big::of(1.0))])
    };
    Div div DivAssign div_assign |a, b| {
        // The quotient is rounded once, so that a whole one is exact.
        let Jet { slopes, curvatures, .. } = &*(a * b.recip()).jet();
        Jet { value: &a.value() / &b.value(), slopes: slopes.clone(), curvatures: curvatures.clone() }.into()
    };
    Rem rem RemAssign rem_assign |a, b| a - b * (a / b).trunc();
}

impl Default for Exact {
    fn default() -> Self {
        0.0.into()
    }
}

impl From<&Exact> for Exact {
    fn from(exact: &Self) -> Self {
        *exact
    }
}

impl<T: Into<Exact>> Sum<T> for Exact {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.fold(0.0.into(), Self::add)
    }
}

impl<T: Into<Exact>> Product<T> for Exact {
    fn product<I: Iterator<Item = T>>(factors: I) -> Self {
        factors.fold(1.0.into(), Self::mul)
    }
}

impl<B: Into<Exact> + Copy> PartialEq<B> for Exact {
    fn eq(&self, other: &B) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl<B: Into<Exact> + Copy> PartialOrd<B> for Exact {
    fn partial_cmp(&self, other: &B) -> Option<Ordering> {
        self.jet().value.partial_cmp(&(*other).into().jet().value)
    }
}
