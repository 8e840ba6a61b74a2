//! Formulas that are written once, and cost a gradient one record however long they are.
//!
//! For a first derivative a formula runs on [`Jet`]s, which give all its slopes at once. In a trace it runs on shadows,
//! so that each of its operations reports its curvature.

use crate::Scalar;
use crate::real::{Curvature, curvatures, partials, scale, special};
use crate::rules::float::{cast, primitive};
use crate::shadow::{Dual, Shadow};
use crate::step::linear::Linear;
use crate::tape::run::is_tracing;
use std::f64::consts::TAU;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// `value`, with the derivatives of `formula` in these [`Traced`] operands. There they may be any [`Term`].
macro_rules! formula {
    ($value:expr, |$($operand:ident),+| $formula:expr) => {
        $crate::interop::probability::term::evaluate(
            $value,
            [$($operand),+],
            #[cfg_attr(not(debug_assertions), inline(always))] move |[$($operand),+]| $formula,
            move |[$($operand),+]| $formula,
        )
    };
}
pub(crate) use formula;

#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn evaluate<F: Scalar, const N: usize>(
    value: F,
    operands: [Traced; N],
    on_jets: impl FnOnce([Term<Jet<N>>; N]) -> Term<Jet<N>>,
    on_shadows: impl FnOnce([Traced; N]) -> Traced,
) -> Linear<F, N> {
    if is_tracing() {
        return Linear::passing(value, traced(on_shadows, operands));
    }
    // The methods of arrays are not always inlined, and would then leave the formula in memory.
    let (mut jets, mut shadows) = ([Term::constant(0.0); N], [Shadow::zero(); N]);
    for (i, operand) in operands.iter().enumerate() {
        (jets[i], shadows[i]) = (Term::input(operand.value, i, !operand.is_constant()), operand.derivatives);
    }
    Linear { value, operands: shadows, slopes: on_jets(jets).slopes() }
}

#[cold]
#[inline(never)]
fn traced<const N: usize>(formula: impl FnOnce([Traced; N]) -> Traced, terms: [Traced; N]) -> Shadow<f64> {
    formula(terms).derivatives
}

/// A number in a formula.
#[derive(Clone, Copy)]
pub struct Term<D> {
    pub value: f64,
    derivatives: D,
}

pub type Traced = Term<Shadow<f64>>;

pub trait Derivatives: Copy {
    fn none() -> Self;
    fn is_none(self) -> bool;

    /// Those of `value`, which is a function of `operands`.
    fn chain<const K: usize>(
        value: f64,
        operands: [Term<Self>; K],
        partials: impl FnOnce([f64; K], f64) -> [f64; K],
        curvature: &'static Curvature,
    ) -> Self;
}

impl Derivatives for Shadow<f64> {
    fn none() -> Self {
        Self::zero()
    }

    #[inline]
    fn is_none(self) -> bool {
        self.is_zero()
    }

    fn chain<const K: usize>(
        value: f64,
        operands: [Traced; K],
        partials: impl FnOnce([f64; K], f64) -> [f64; K],
        curvature: &'static Curvature,
    ) -> Self {
        primitive(value, operands.map(Traced::dual::<f64>), 0, partials, curvature).shadow
    }
}

/// The slopes in each operand of a formula. Those in a constant operand mean nothing.
#[derive(Clone, Copy)]
pub struct Jet<const N: usize> {
    slopes: [f64; N],
    varies: bool,
}

impl<const N: usize> Derivatives for Jet<N> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn none() -> Self {
        Self { slopes: [0.0; N], varies: false }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_none(self) -> bool {
        !self.varies
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn chain<const K: usize>(
        value: f64,
        operands: [Term<Self>; K],
        partials: impl FnOnce([f64; K], f64) -> [f64; K],
        _: &'static Curvature,
    ) -> Self {
        let (mut sum, mut arguments) = (Self { slopes: [-0.0; N], varies: false }, [0.0; K]);
        for (k, operand) in operands.iter().enumerate() {
            arguments[k] = operand.value;
        }
        let partials = partials(arguments, value);
        for (k, operand) in operands.iter().enumerate() {
            sum.varies |= operand.derivatives.varies;
            for (i, &slope) in operand.derivatives.slopes.iter().enumerate() {
                // Most are zero whatever the values, and this lets the optimiser drop them.
                if slope != 0.0 {
                    sum.slopes[i] += scale(slope, partials[k]);
                }
            }
        }
        sum
    }
}

impl<const N: usize> Term<Jet<N>> {
    /// The operand at `index`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn input(value: f64, index: usize, varies: bool) -> Self {
        let mut slopes = [0.0; N];
        slopes[index] = 1.0;
        Self { value, derivatives: Jet { slopes, varies } }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slopes(self) -> [f64; N] {
        self.derivatives.slopes
    }
}

impl Traced {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<F: Scalar>(float: Dual<F>) -> Self {
        // A cast would ask the thread what is running.
        if const { size_of::<F>() == size_of::<f64>() } {
            let derivatives = Shadow::zero().with_word(0, float.shadow.word::<u64>(0));
            return Self { value: float.value.widen(), derivatives };
        }
        let Dual { value, shadow } = cast(float, F::widen);
        Self { value, derivatives: shadow }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn dual<F: Scalar>(self) -> Dual<F> {
        cast(Dual { value: self.value, shadow: self.derivatives }, F::narrow)
    }
}

impl<D: Derivatives> Term<D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn constant(value: f64) -> Self {
        Self { value, derivatives: D::none() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_constant(self) -> bool {
        self.derivatives.is_none()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn primitive<const K: usize>(
        value: f64,
        operands: [Self; K],
        partials: impl FnOnce([f64; K], f64) -> [f64; K],
        curvature: &'static Curvature,
    ) -> Self {
        Self { value, derivatives: D::chain(value, operands, partials, curvature) }
    }

    /// A function of this term that has no derivative here.
    pub fn singular(self) -> Self {
        (self * f64::NAN).exp()
    }

    /// `ln Γ`, of a positive term.
    #[inline]
    pub fn ln_gamma(self) -> Self {
        match self.is_constant() {
            true => Self::constant(ln_gamma(self.value)),
            false => Self::primitive(ln_gamma(self.value), [self], special::lgamma, &curvatures::lgamma),
        }
    }
}

/// Stirling's series, which is exact to rounding from 10 on.
#[inline]
fn ln_gamma(x: f64) -> f64 {
    /// `B₂ₖ / 2k (2k - 1)`, for the Bernoulli numbers `B`.
    const SERIES: [f64; 7] =
        [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0, -691.0 / 360360.0, 1.0 / 156.0];
    let (x, rising) =
        if x < 10.0 { (x + 10.0, (0..10).map(|k| x + f64::from(k)).product()) } else { (x, 1.0) };
    let tail = SERIES.iter().rev().fold(0.0, |sum, coefficient| sum / x / x + coefficient) / x;
    (x - 0.5) * x.ln() - x + 0.5 * TAU.ln() + tail - f64::ln(rising)
}

macro_rules! functions {
    ($($name:ident($($operand:ident)?))*) => {
        impl<D: Derivatives> Term<D> {$(
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn $name(self, $($operand: Self)?) -> Self {
                Self::primitive(self.value.$name($($operand.value)?), [self, $($operand)?], partials::$name, &curvatures::$name)
            }
        )*}
    };
}
functions!(abs() atan() exp() ln() ln_1p() powf(exponent) recip() sqrt());

macro_rules! operators {
    ($($Op:ident $name:ident)*) => {$(
        impl<D: Derivatives> $Op for Term<D> {
            type Output = Self;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $name(self, rhs: Self) -> Self {
                Self::primitive(self.value.$name(rhs.value), [self, rhs], partials::$name, &curvatures::$name)
            }
        }

        impl<D: Derivatives> $Op<f64> for Term<D> {
            type Output = Self;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $name(self, rhs: f64) -> Self {
                self.$name(Self::constant(rhs))
            }
        }

        impl<D: Derivatives> $Op<Term<D>> for f64 {
            type Output = Term<D>;
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $name(self, rhs: Term<D>) -> Term<D> {
                Term::constant(self).$name(rhs)
            }
        }
    )*};
}
operators!(Add add Sub sub Mul mul Div div);

impl<D: Derivatives> Neg for Term<D> {
    type Output = Self;
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        Self::primitive(-self.value, [self], partials::neg, &curvatures::neg)
    }
}

/// A product of powers, kept as its logarithm so that no factor overflows.
#[derive(Clone, Copy)]
pub struct Product<D> {
    log: Term<D>,
    /// A base at or near zero, and its exponent. Through the logarithm, that power would lose its slope or curvature.
    vanishing: Option<[Term<D>; 2]>,
}

impl<D: Derivatives> Product<D> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn exp(log: Term<D>) -> Self {
        Self { log, vanishing: None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn zero() -> Self {
        Self::exp(Term::constant(f64::NEG_INFINITY))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn one() -> Self {
        Self::exp(Term::constant(0.0))
    }

    /// Only one base may be near zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn times_power(self, base: Term<D>, exponent: Term<D>) -> Self {
        match base.value == 0.0 || base.value < 1e-3 && (0.5..1.5).contains(&exponent.value) {
            true => Self { vanishing: Some([base, exponent]), ..self },
            false => Self { log: self.log + exponent * base.ln(), ..self },
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn whole(self) -> Term<D> {
        let rest = self.log.exp();
        self.vanishing.map_or(rest, |[base, exponent]| rest * base.powf(exponent))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn ln(self) -> Term<D> {
        self.vanishing.map_or(self.log, |[base, exponent]| self.log + exponent * base.ln())
    }
}
