//! A draw, as a formula in the parameters of its law.
//!
//! `sample` must serve every `Distribution`: the user's own, and those that generic code knows by that bound alone. So a
//! law is told by its type once the code is instantiated, and one that has no formula here must be constant.

use crate::interop::probability::incomplete::{self, Tail};
use crate::interop::probability::term::{Derivatives, Jet, Term, formula};
use crate::interop::probability::{Parametric, parameter};
use crate::real::Curvature;
use crate::rules::float::cast;
use crate::shadow::project::referent;
use crate::shadow::tag::{same_type, upcast};
use crate::shadow::{Dual, Place, Shadow};
use crate::step::complete;
use crate::step::linear::Linear;
use crate::{Differentiable, Scalar};
use rand::distr::uniform::{SampleRange, SampleUniform};
use rand::{Rng, RngExt, TryRng};
use rand_distr::*;
use std::any::type_name;
use std::convert::Infallible;
use std::ops::{Range, RangeInclusive};

/// Few laws have more than two parameters.
pub type Drawn<T, const FROM: u64> = Linear<T, 2, FROM>;

/// `law.sample(rng)`.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn draw<D: Distribution<T>, T: Differentiable, R: Rng + ?Sized, const FROM: u64>(
    law: &D,
    place: Place<D>,
    rng: &mut R,
) -> Drawn<T, FROM> {
    if const { size_of::<D>() == 0 || matches!(T::__LAYOUT.floats(), Some(0)) } {
        return Linear::constant(law.sample(rng));
    }
    macro_rules! laws {
        ($($Law:ident)*) => {$(
            laws!(@one $Law<f64>, f64);
            laws!(@one $Law<f32>, f32);
        )*};
        // The constant test spares the compiler most of the laws.
        (@one $Law:ty, $F:ty) => {
            if const { size_of::<T>() == size_of::<$F>() && (size_of::<D>() == size_of::<$Law>() || size_of::<D>() == size_of::<&()>()) }
                && let Some((law, place)) = recognise::<D, $Law>(law, place)
            {
                return retyped::<$F, _, _, _>(law.draw(place, rng));
            }
        };
    }
    laws!(Normal LogNormal SkewNormal Uniform Exp Cauchy Gumbel Frechet Pareto Weibull Triangular);
    if place.load().is_zero() {
        return Linear::constant(law.sample(rng));
    }
    // Their parameters are slow to read.
    laws!(Gamma Beta ChiSquared StudentT);
    macro_rules! is_borrowed {
        ($($Law:ident)*) => { $(same_type::<D, &$Law<f64>>() || same_type::<D, &$Law<f32>>())||* };
    }
    // These count in floats.
    assert!(
        is_borrowed!(Poisson Zeta Zipf),
        "a draw from a varying `{}` has no derivative. If the type is your own, draw by a `#[differentiable]` \
         method of an inherent impl; or wrap it in `without_derivative(..)`",
        type_name::<D>()
    );
    Linear::constant(law.sample(rng))
}

/// `rng.random_range(range)`.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn draw_within<T: SampleUniform, S: SampleRange<T>, R: Rng + ?Sized, const FROM: u64>(
    range: Dual<S>,
    rng: &mut R,
) -> Drawn<T, FROM> {
    let (slot, mut tap) = (range.slot(), Tap { rng, word: 0 });
    let value = tap.random_range(range.value);
    macro_rules! ranges {
        ($($F:ty),*) => {$(
            if same_type::<S, Range<$F>>() || same_type::<S, RangeInclusive<$F>>() {
                let Linear { operands, slopes, .. } = between::<$F, _>(0.0, slot.place(), Replay(tap.word).random_range(0.0..1.0));
                return Linear { value, operands, slopes };
            }
        )*};
    }
    ranges!(f64, f32);
    assert!(slot.get().is_zero(), "a draw from a varying `{}` has no derivative", type_name::<S>());
    Linear::constant(value)
}

/// The law, if it is an `L` or a reference to one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn recognise<D, L: 'static>(law: &D, place: Place<D>) -> Option<(&L, Place<L>)> {
    let law = std::ptr::from_ref(law);
    if same_type::<D, L>() {
        // SAFETY: `L` has no lifetimes, so equal ids mean that `D` is `L`.
        return Some((unsafe { &*law.cast() }, place.cast()));
    }
    // SAFETY: equal ids mean that `D` is a reference to an `L`, which is live while `law` is borrowed.
    same_type::<D, &L>().then(|| (unsafe { *law.cast::<&L>() }, referent(place.cast::<&L>())))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn retyped<F: Scalar, T, const N: usize, const FROM: u64>(drawn: Linear<F, N>) -> Drawn<T, FROM> {
    let value = upcast(drawn.value).expect("a law draws floats of its own type");
    let Linear { operands, slopes, .. } = drawn;
    match N {
        1 => Linear { value, operands: [operands[0], Shadow::zero()], slopes: [slopes[0], 0.0] },
        2 => Linear { value, operands: [operands[0], operands[N - 1]], slopes: [slopes[0], slopes[N - 1]] },
        _ => Linear::passing(value, cast(complete(drawn), F::widen).shadow),
    }
}

/// `value`, which is a `share` of the way between the ends at this place. Their values do not matter.
#[cfg_attr(not(debug_assertions), inline(always))]
fn between<F: Scalar, Ends>(value: F, ends: Place<Ends>, share: F) -> Linear<F, 2> {
    let low = cast(Dual { value, shadow: parameter(ends, 0).read() }, F::widen);
    let high = cast(Dual { value, shadow: parameter(ends, 1).read() }, F::widen);
    Linear { value, operands: [low.shadow, high.shadow], slopes: [1.0 - share.widen(), share.widen()] }
}

trait Draw<F, const N: usize>: Sized {
    fn draw<R: Rng + ?Sized>(&self, place: Place<Self>, rng: &mut R) -> Linear<F, N>;
}

/// Each law has a pair of its draw and the noise that was in it, and then the draw as a formula.
macro_rules! draws {
    (|$law:ident, $rng:ident| $($Law:ident($($name:ident),+): $noise:pat_param = $pair:expr => $formula:expr;)*) => {$(
        draws!(@one f64, |$law, $rng| $Law($($name),+): $noise = $pair => $formula);
        draws!(@one f32, |$law, $rng| $Law($($name),+): $noise = $pair => $formula);
    )*};
    (@one $F:ty, |$law:ident, $rng:ident| $Law:ident($($name:ident),+): $noise:pat_param = $pair:expr => $formula:expr) => {
        impl Draw<$F, { [$(stringify!($name)),+].len() }> for $Law<$F> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn draw<R: Rng + ?Sized>(&self, place: Place<Self>, $rng: &mut R) -> Linear<$F, { [$(stringify!($name)),+].len() }> {
                type F = $F;
                #[allow(unused_variables, reason = "a draw may be made from its parts")]
                let ($law, [$($name),+]) = (self, self.terms(place));
                let (value, $noise): (F, _) = $pair;
                formula!(value, |$($name),+| $formula)
            }
        }
    };
}

const VALID: &str = "the parameters are those of a law";

draws! { |law, rng|
    Normal(mean, std_dev): z = scored(rng, StandardNormal, |z| law.from_zscore(z)) => mean + std_dev * z;
    LogNormal(mu, sigma): z = scored(rng, StandardNormal, |z| law.from_zscore(z)) => (mu + sigma * z).exp();
    SkewNormal(location, scale): z =
        scored(rng, SkewNormal::new(0.0, 1.0, law.shape()).expect(VALID), |z| z * law.scale() + law.location())
        => location + scale * z;
    Exp(lambda): unit = alone(rng, law, |x| x * lambda.value) => unit / lambda;

    Cauchy(median, scale): z = twice(rng, law, Cauchy::new(0.0, 1.0).expect(VALID)) => median + scale * z;
    Gumbel(location, scale): z = twice(rng, law, Gumbel::new(0.0, 1.0).expect(VALID)) => location + scale * z;
    Frechet(location, scale, shape): u = twice(rng, law, OpenClosed01)
        => location + scale * (-(-u.ln()).ln() / shape).exp();
    Pareto(scale, shape): u = twice(rng, law, OpenClosed01) => scale * (-u.ln() / shape).exp();
    Weibull(scale, shape): u = twice(rng, law, OpenClosed01) => scale * ((-u.ln()).ln() / shape).exp();
    Triangular(min, max, mode): u = twice(rng, law, StandardUniform) => match (max - min, (mode - min) / (max - min)) {
        (width, _) if width.value == 0.0 => (width + mode).singular(),
        (width, peak) if u < peak.value => min + width * (u * peak).sqrt(),
        (width, _) => max - width * ((1.0 - u) * (max - mode) / width).sqrt(),
    };

    Gamma(shape, scale): unit = alone(rng, law, |x| x / scale.value) => scale * gamma(shape, unit);
    Beta(a, b): x = alone(rng, law, |x| x) => beta(a, b, x);
    ChiSquared(k): x = alone(rng, law, |x| x) => 2.0 * gamma(0.5 * k, 0.5 * x);
    StudentT(nu): [z, square] = {
        let freedom = F::narrow(nu.value);
        let (z, square): (F, F) = (rng.sample(StandardNormal), rng.sample(ChiSquared::new(freedom).expect(VALID)));
        (z * (freedom / square).sqrt(), [z, square].map(F::widen))
    } => z * (0.5 * nu / gamma(0.5 * nu, 0.5 * square)).sqrt();
}

impl<F: super::laws::Float> Draw<F, 2> for Uniform<F> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn draw<R: Rng + ?Sized>(&self, place: Place<Self>, rng: &mut R) -> Linear<F, 2> {
        let mut tap = Tap { rng, word: 0 };
        let value = self.sample(&mut tap);
        between(value, place, Replay(tap.word).random_range(F::zero()..F::one()))
    }
}

/// The draw that is made from one of a `standard` law.
#[cfg_attr(not(debug_assertions), inline(always))]
fn scored<F: Scalar>(
    rng: &mut (impl Rng + ?Sized),
    standard: impl Distribution<F>,
    draw: impl FnOnce(F) -> F,
) -> (F, f64) {
    let z = standard.sample(rng);
    (draw(z), z.widen())
}

/// A draw whose `noise` follows from it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn alone<F: Scalar>(
    rng: &mut (impl Rng + ?Sized),
    law: impl Distribution<F>,
    noise: impl FnOnce(f64) -> f64,
) -> (F, f64) {
    let x = law.sample(rng);
    (x, noise(x.widen()))
}

/// A draw that takes one word of the generator, and what the `standard` law makes of that word.
#[cfg_attr(not(debug_assertions), inline(always))]
fn twice<F: Scalar>(
    rng: &mut (impl Rng + ?Sized),
    law: impl Distribution<F>,
    standard: impl Distribution<F>,
) -> (F, f64) {
    let mut tap = Tap { rng, word: 0 };
    (law.sample(&mut tap), standard.sample(&mut Replay(tap.word)).widen())
}

/// A generator that remembers its last word.
struct Tap<'a, R: ?Sized> {
    rng: &'a mut R,
    word: u64,
}

impl<R: Rng + ?Sized> TryRng for Tap<'_, R> {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.rng.try_next_u32().inspect(|&word| self.word = word.into())
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.rng.try_next_u64().inspect(|&word| self.word = word)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.rng.try_fill_bytes(bytes)
    }
}

/// A generator of one word.
struct Replay(u64);

impl TryRng for Replay {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0 as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0)
    }

    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        unreachable!("a float is drawn from a word")
    }
}

// These are drawn by rejection, and the derivative of that loop would be biased. So a draw moves with its shape as the
// quantile that it is at does: `F(x; shape)` stays the same.

/// `x`, drawn from the gamma distribution with this shape and a scale of 1.
fn gamma<D: Derivatives>(shape: Term<D>, x: f64) -> Term<D> {
    if shape.is_constant() || x == 0.0 {
        return Term::constant(x);
    }
    let slopes = |[shape]: [f64; 1], x| {
        let [in_shape, in_x] = level([shape, x], |[shape, x]| incomplete::gamma(shape, x));
        [-in_shape / in_x]
    };
    Term::primitive(x, [shape], slopes, &IMPLICIT)
}

/// `x`, drawn from the beta distribution with these shapes.
fn beta<D: Derivatives>(a: Term<D>, b: Term<D>, x: f64) -> Term<D> {
    if x == 0.0 || x == 1.0 {
        return Term::constant(x);
    }
    let slopes = |[a, b]: [f64; 2], x| {
        let [in_a, in_b, in_x] = level([a, b, x], |[a, b, x]| incomplete::beta(a, b, x));
        [-in_a / in_x, -in_b / in_x]
    };
    Term::primitive(x, [a, b], slopes, &IMPLICIT)
}

/// The slopes of a tail, all divided by its weight, which may underflow.
fn level<const N: usize>(point: [f64; N], tail: impl Fn([Term<Jet<N>>; N]) -> Tail<Jet<N>>) -> [f64; N] {
    let Tail { weight, ratio, .. } = tail(std::array::from_fn(|i| Term::input(point[i], i, true)));
    let log = weight.ln();
    ((log - log.value).exp() * ratio).slopes()
}

static IMPLICIT: Curvature = Curvature::Of(|_| {
    panic!(
        "a draw from a `Gamma`, `Beta`, `ChiSquared` or `StudentT` has no second derivative in its shape. Wrap the \
         shape in `without_derivative(..)`"
    )
});
