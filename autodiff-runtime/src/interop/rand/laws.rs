//! Making a law, and reading it.

use super::private::{Shown, stored};
use crate::differentiable::traverse::Visitor;
use crate::interop::probability::term::{Traced, formula};
use crate::interop::probability::{Parametric, inert, made, parametric};
use crate::resolve::call::no_derivative;
use crate::rules::by_type::as_float;
use crate::rules::iterator::{Variation, items};
use crate::shadow::parameter::Items;
use crate::shadow::project::assemble;
use crate::shadow::{Dual, Place, Shadow};
use crate::step::Invocation;
use crate::{Differentiable, NoTangent, Scalar};
use autodiff_macros::rules;
use rand::distr::uniform::{Error as UniformError, SampleBorrow, SampleUniform, UniformFloat};
use rand::distr::weighted::{Error as WeightError, Weight, WeightedIndex};
use rand_distr::num_traits::{self, FloatConst};
use rand_distr::*;
use std::any::type_name;

/// `f32` or `f64`.
pub trait Float:
    Scalar + num_traits::Float + FloatConst + SampleUniform<Sampler = UniformFloat<Self>>
{
}
impl Float for f32 {}
impl Float for f64 {}

/// Each law has the arguments of its `new`, the bounds of its type, and the way to read its parameters back.
macro_rules! laws {
    ($(
        mod $module:ident: $Law:ident($($name:ident),+) -> $Error:ty where [$($Noise:ident)*] = $how:ident $($read:expr)?;
    )*) => {
        pub mod methods {
            $(pub use super::$module::Rules as _;)*
            pub use super::{
                BernoulliRules as _, BinomialRules as _, GeometricRules as _, LogNormalRules as _, NormalRules as _,
                PoissonRules as _, SkewNormalRules as _, UniformRules as _, WeightedIndexRules as _, ZetaRules as _,
                ZipfRules as _,
            };
        }

        $(mod $module {
            use super::*;

            parametric!(
                [F: Float] $Law<F> where [$($Noise: Distribution<F>),*],
                |law| -> [F; [$(stringify!($name)),+].len()] { laws!(@$how law, ($($name),+) $($read)?) },
                |[$($name),+]| Self::new($($name),+)
            );

            #[rules(Sized)]
            impl<F: Float> Rules<F> for $Law<F> where $($Noise: Distribution<F>),* {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn new($($name: Dual<F>),+) -> Dual<Result<Self, $Error>> {
                    made(Self::new($($name.value),+), [$($name),+])
                }
            }
        })*
    };
    (@got $law:ident, ($($name:ident),+)) => { [$($law.$name()),+] };
    (@shown $law:ident, $names:tt $parse:expr) => { $parse(&Shown::of($law)).map(F::narrow) };
    (@stored $law:ident, ($($name:ident),+) $decode:expr) => {{
        let decode = $decode;
        // SAFETY: it holds a float for each parameter, which leaves no room for padding.
        unsafe { stored($law, |[$($name),+]| Self::new($($name),+), decode) }
    }};
}

laws! {
    mod normal: Normal(mean, std_dev) -> NormalError where [StandardNormal] = got;
    mod log_normal: LogNormal(mu, sigma) -> NormalError where [StandardNormal] = stored |same| same;
    mod exp: Exp(lambda) -> ExpError where [Exp1] = stored |[scale]: [F; 1]| [scale.recip()];
    mod cauchy: Cauchy(median, scale) -> CauchyError where [StandardUniform] = stored |same| same;
    mod gumbel: Gumbel(location, scale) -> GumbelError where [OpenClosed01] = stored |same| same;
    mod frechet: Frechet(location, scale, shape) -> FrechetError where [OpenClosed01] = stored |same| same;
    mod pareto: Pareto(scale, shape) -> ParetoError where [OpenClosed01] =
        stored |[scale, power]: [F; 2]| [scale, -power.recip()];
    mod weibull: Weibull(scale, shape) -> WeibullError where [OpenClosed01] =
        stored |[power, scale]: [F; 2]| [scale, power.recip()];
    mod triangular: Triangular(min, max, mode) -> TriangularError where [StandardUniform] = stored |same| same;

    mod gamma: Gamma(shape, scale) -> GammaError where [StandardNormal Exp1 Open01] = shown Shown::gamma;
    mod beta: Beta(alpha, beta) -> BetaError where [Open01] = shown Shown::beta;
    mod chi_squared: ChiSquared(k) -> ChiSquaredError where [StandardNormal Exp1 Open01] = shown Shown::chi_squared;
    mod student_t: StudentT(nu) -> ChiSquaredError where [StandardNormal Exp1 Open01] = shown Shown::student_t;
}

/// The parameter at `index`.
#[inline]
fn got<L: Parametric<N>, const N: usize>(law: Dual<&L>, index: usize) -> Dual<L::Float> {
    law.value.terms(law.place())[index].dual()
}

#[rules(Sized)]
impl<F: Float> NormalRules<F> for Normal<F>
where
    StandardNormal: Distribution<F>,
{
    fn from_mean_cv(mean: Dual<F>, cv: Dual<F>) -> Dual<Result<Self, NormalError>> {
        let (law, mean) = (Self::from_mean_cv(mean.value, cv.value), Traced::of(mean));
        made(law, [mean, mean * Traced::of(cv)].map(Traced::dual::<F>))
    }

    fn mean(this: Dual<&Self>) -> Dual<F> {
        got(this, 0)
    }

    fn std_dev(this: Dual<&Self>) -> Dual<F> {
        got(this, 1)
    }

    fn from_zscore(this: Dual<&Self>, z: Dual<F>) -> impl Invocation<Out = F> {
        let (value, [mean, std_dev], z) =
            (this.value.from_zscore(z.value), this.value.terms(this.place()), Traced::of(z));
        formula!(value, |mean, std_dev, z| mean + std_dev * z)
    }
}

#[rules(Sized)]
impl<F: Float> LogNormalRules<F> for LogNormal<F>
where
    StandardNormal: Distribution<F>,
{
    fn from_mean_cv(mean: Dual<F>, cv: Dual<F>) -> Dual<Result<Self, NormalError>> {
        let (law, mean, cv) = (Self::from_mean_cv(mean.value, cv.value), Traced::of(mean), Traced::of(cv));
        let variance = (cv * cv).ln_1p();
        // The root would lose its slope at zero.
        let sigma = if cv.value < 1e-6 { cv - 0.25 * cv * cv * cv } else { variance.sqrt() };
        made(law, [mean.ln() - 0.5 * variance, sigma].map(Traced::dual::<F>))
    }

    fn from_zscore(this: Dual<&Self>, z: Dual<F>) -> impl Invocation<Out = F> {
        let (value, [mu, sigma], z) =
            (this.value.from_zscore(z.value), this.value.terms(this.place()), Traced::of(z));
        formula!(value, |mu, sigma, z| (mu + sigma * z).exp())
    }
}

parametric!(
    [F: Float] SkewNormal<F> where [StandardNormal: Distribution<F>],
    |law| -> [F; 2] { [law.location(), law.scale()] },
    |[location, scale]| Self::new(location, scale, law.shape())
);

#[rules(Sized)]
impl<F: Float> SkewNormalRules<F> for SkewNormal<F>
where
    StandardNormal: Distribution<F>,
{
    fn new(location: Dual<F>, scale: Dual<F>, shape: Dual<F>) -> Dual<Result<Self, SkewNormalError>> {
        assert!(
            shape.shadow.is_zero(),
            "a `SkewNormal` has no derivative in its shape, which chooses how many numbers are drawn. Wrap the \
             shape in `without_derivative(..)`"
        );
        made(Self::new(location.value, scale.value, shape.value), [location, scale])
    }

    fn location(this: Dual<&Self>) -> Dual<F> {
        got(this, 0)
    }

    fn scale(this: Dual<&Self>) -> Dual<F> {
        got(this, 1)
    }

    fn shape(&self) -> F;
}

parametric!(
    [F: Float] Uniform<F> where [],
    |law| -> [F; 2] {
        // SAFETY: it holds two floats, which leaves no room for padding.
        unsafe { stored(law, |[low, high]: [F; 2]| Self::new(low, high), |[low, width]| [low, low + width]) }
    },
    |[low, high]| Self::new(low, high)
);

/// What `new` makes of two ends, which are `X`s or borrow them.
#[inline]
#[track_caller]
fn uniform<X: SampleUniform, A, B>(
    low: Dual<A>,
    high: Dual<B>,
    new: impl FnOnce(A, B) -> Result<Uniform<X>, UniformError>,
) -> Dual<Result<Uniform<X>, UniformError>> {
    if let (Some(start), Some(end)) = (as_float::<_, f64>(&low), as_float(&high)) {
        return made(new(low.value, high.value), [start, end]);
    }
    if let (Some(start), Some(end)) = (as_float::<_, f32>(&low), as_float(&high)) {
        return made(new(low.value, high.value), [start, end]);
    }
    if !(low.shadow.is_zero() && high.shadow.is_zero()) {
        no_derivative(type_name::<Uniform<X>>());
    }
    Dual::constant(new(low.value, high.value))
}

#[rules(Sized)]
impl<X: SampleUniform> UniformRules<X> for Uniform<X> {
    fn new<A: SampleBorrow<X>, B: SampleBorrow<X>>(
        low: Dual<A>,
        high: Dual<B>,
    ) -> Dual<Result<Self, UniformError>> {
        uniform(low, high, Self::new)
    }

    fn new_inclusive<A, B>(low: Dual<A>, high: Dual<B>) -> Dual<Result<Self, UniformError>>
    where
        A: SampleBorrow<X>,
        B: SampleBorrow<X>,
    {
        uniform(low, high, Self::new_inclusive)
    }
}

// A discrete draw is constant. A law keeps its parameter's shadow only if it can give that parameter back.

parametric!([] Bernoulli where [], |law| -> [f64; 1] { [law.p()] }, |[p]| Self::new(p));

#[rules(Sized)]
impl BernoulliRules for Bernoulli {
    fn new(p: Dual<f64>) -> Dual<Result<Self, BernoulliError>> {
        made(Self::new(p.value), [p])
    }

    fn from_ratio(numerator: u32, denominator: u32) -> Result<Self, BernoulliError>;

    fn p(this: Dual<&Self>) -> Dual<f64> {
        got(this, 0)
    }
}

#[rules(Sized)]
impl BinomialRules for Binomial {
    fn new(n: u64, p: f64) -> Result<Self, BinomialError>;
}

#[rules(Sized)]
impl GeometricRules for Geometric {
    fn new(p: f64) -> Result<Self, GeoError>;
}

#[rules(Sized)]
impl<F: Float> PoissonRules<F> for Poisson<F>
where
    StandardUniform: Distribution<F>,
    StandardNormal: Distribution<F>,
    Exp1: Distribution<F>,
{
    fn new(lambda: F) -> Result<Self, PoissonError>;
}

#[rules(Sized)]
impl<F: Float> ZipfRules<F> for Zipf<F>
where
    StandardUniform: Distribution<F>,
{
    fn new(n: F, s: F) -> Result<Self, ZipfError>;
}

#[rules(Sized)]
impl<F: Float> ZetaRules<F> for Zeta<F>
where
    StandardUniform: Distribution<F>,
    OpenClosed01: Distribution<F>,
{
    fn new(s: F) -> Result<Self, ZetaError>;
}

/// Its weights can be read back, and have no shadows. So it is marked as varying, and whatever might read them refuses it.
#[rules(Sized)]
impl<X: SampleUniform + PartialOrd + Weight> WeightedIndexRules<X> for WeightedIndex<X> {
    fn new<I: IntoIterator<Item: SampleBorrow<X>>, V: Variation<I>>(
        weights: Dual<I, Items<I, V>>,
    ) -> Dual<Result<Self, WeightError>> {
        let mut varies = false;
        let weights = items(weights).inspect(|weight| varies |= !weight.shadow.is_zero());
        let law = Self::new(weights.map(Dual::into_value));
        let mark = Shadow::zero().with_word(0, u32::from(varies && law.is_ok()));
        assemble(law, |place| place.field::<Self>(0).store(mark))
    }
}

#[diagnostic::do_not_recommend]
impl<X: SampleUniform + PartialOrd> Differentiable for WeightedIndex<X> {
    type Tangent = NoTangent;

    fn zero_tangent(&self) -> NoTangent {
        NoTangent
    }

    fn __visit(&self, _: Place<Self>, _: &mut impl Visitor) {}

    fn __follow_clone(&self, from: Place<Self>, _: &Self, to: Place<Self>) -> bool {
        to.store(from.load());
        true
    }
}

inert! {
    [F: Float] Poisson<F> where [StandardUniform: Distribution<F>];
    [F: Float] Zipf<F> where [StandardUniform: Distribution<F>];
    [F: Float] Zeta<F> where [StandardUniform: Distribution<F>, OpenClosed01: Distribution<F>];
}
inert!(Binomial, Geometric, Exp1, Open01, OpenClosed01, StandardNormal, StandardUniform);
inert!(BernoulliError, BetaError, BinomialError, CauchyError, ChiSquaredError, ExpError, FrechetError);
inert!(GammaError, GeoError, GumbelError, NormalError, ParetoError, PoissonError, SkewNormalError);
inert!(TriangularError, UniformError, WeibullError, WeightError, ZetaError, ZipfError);
