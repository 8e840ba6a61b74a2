//! The distributions of one variable. At the edge of a support, each formula takes the side that statrs does.

use super::formulas::*;
use crate::interop::probability::term::{Derivatives, Product, Term, Traced, formula};
use crate::interop::probability::{Parametric, incomplete, inert, made, parameter, parametric};
use crate::rules::float::cast;
use crate::shadow::Dual;
use crate::shadow::project::assemble;
use crate::step::Invocation;
use autodiff_macros::rules;
use statrs::distribution::*;
use statrs::statistics::Distribution as _;
use std::f64::consts::{LN_2, PI};

/// The original's value at a point, with the derivatives of a formula in that and the parameters.
macro_rules! at {
    ([$($name:ident),+ $(; $count:ident)?], $this:ident.$method:ident($point:ident), $formula:expr) => {{
        let (value, [$($name),+]) = ($this.value.$method($point.value), $this.value.terms($this.place()));
        let $point = Traced::of(cast($point, |point| point as f64));
        $(let $count = $this.value.$count() as f64;)?
        formula!(value, |$point, $($name),+| {
            $(let $count = Term::constant($count);)?
            $formula
        })
    }};
}

/// Each law has its parameters, with the types of their getters, and after a `;` any count that `new` takes too.
///
/// `density` is a [`Product`]. Where a law has a condition, its density is zero and its `cdf` flat unless that holds.
macro_rules! laws {
    ($(
        mod $module:ident: $Law:ident($($name:ident: $Got:ty),+ $(; $count:ident)?) -> $Error:ty {
            $density:ident $ln_density:ident($x:ident: $X:ty) $(if $is_supported:expr)? => $product:expr;
            cdf $(if $is_rising:expr)? => $cdf:expr;
            $(inverse_cdf($p:ident) => $quantile:expr;)?
        }
    )*) => {
        pub mod methods {
            $(pub use super::$module::Rules as _;)*
        }

        $(mod $module {
            use super::*;

            #[allow(non_camel_case_types, reason = "they are named as the getters are")]
            enum Position { $($name),+ }

            parametric!(
                [] $Law where [],
                |law| -> [f64; [$(Position::$name),+].len()] {
                    [$(Option::from(law.$name()).expect("a parameter is defined")),+]
                },
                |[$($name),+]| $Law::new($($name,)+ $(law.$count())?)
            );

            #[inline]
            #[allow(unused_variables, reason = "it may be flat")]
            fn density<D: Derivatives>($x: Term<D>, $($name: Term<D>,)+ $($count: Term<D>)?) -> Product<D> {
                if true $(&& $is_supported)? { $product } else { Product::zero() }
            }

            #[inline]
            fn cdf<D: Derivatives>($x: Term<D>, $($name: Term<D>,)+ $($count: Term<D>)?) -> Term<D> {
                if !$x.value.is_infinite() $(&& $is_rising)? { $cdf } else { Term::constant(0.0) }
            }

            laws!(
                @rules $Law($($name: $Got),+ $(; $count)?) [$($name),+ $(; $count)?] $Error,
                $density $ln_density $x $X, $($p $quantile)?
            );
        })*
    };
    (
        @rules $Law:ident($($name:ident: $Got:ty),+ $(; $count:ident)?) $names:tt $Error:ty,
        $density:ident $ln_density:ident $x:ident $X:ty, $($p:ident $quantile:expr)?
    ) => {
        #[rules(Sized)]
        impl Rules for $Law {
            fn new($($name: Dual<f64>,)+ $($count: Dual<u64>)?) -> Dual<Result<Self, $Error>> {
                made(Self::new($($name.value,)+ $($count.value)?), [$($name),+])
            }

            $(fn $name(this: Dual<&Self>) -> Dual<$Got> {
                let shadow = parameter::<_, f64>(this.place(), Position::$name as usize).load();
                assemble(this.value.$name(), |place| place.field(0).store(shadow))
            })+

            fn $density(this: Dual<&Self>, $x: Dual<$X>) -> impl Invocation<Out = f64> {
                at!($names, this.$density($x), match $x.value.is_infinite() {
                    true => Term::constant(0.0),
                    false => density($x, $($name,)+ $($count)?).whole(),
                })
            }

            fn $ln_density(this: Dual<&Self>, $x: Dual<$X>) -> impl Invocation<Out = f64> {
                at!($names, this.$ln_density($x), density($x, $($name,)+ $($count)?).ln())
            }

            fn cdf(this: Dual<&Self>, $x: Dual<$X>) -> impl Invocation<Out = f64> {
                at!($names, this.cdf($x), cdf($x, $($name,)+ $($count)?))
            }

            fn sf(this: Dual<&Self>, $x: Dual<$X>) -> impl Invocation<Out = f64> {
                at!($names, this.sf($x), -cdf($x, $($name,)+ $($count)?))
            }

            $(fn inverse_cdf(this: Dual<&Self>, $p: Dual<f64>) -> impl Invocation<Out = f64> {
                at!($names, this.inverse_cdf($p), $quantile)
            })?
        }
    };
}

laws! {
    mod normal: Normal(mean: Option<f64>, std_dev: Option<f64>) -> NormalError {
        pdf ln_pdf(x: f64) => stretched(ln_normal((x - mean) / std_dev), std_dev);
        cdf => normal_cdf((x - mean) / std_dev);
        inverse_cdf(p) => mean + std_dev * normal_quantile(p);
    }
    mod log_normal: LogNormal(location: f64, scale: f64) -> LogNormalError {
        pdf ln_pdf(x: f64) if x.value > 0.0 => stretched(ln_normal((x.ln() - location) / scale) - x.ln(), scale);
        cdf if x.value > 0.0 => normal_cdf((x.ln() - location) / scale);
        inverse_cdf(p) => match p.value {
            // The slope in `p` is infinite, and no other is.
            0.0 => p.sqrt(),
            _ => (location + scale * normal_quantile(p)).exp(),
        };
    }
    mod students_t: StudentsT(location: f64, scale: f64, freedom: f64) -> StudentsTError {
        pdf ln_pdf(x: f64) => stretched(ln_student((x - location) / scale, freedom), scale);
        cdf => student_cdf((x - location) / scale, freedom);
    }
    mod cauchy: Cauchy(location: f64, scale: f64) -> CauchyError {
        pdf ln_pdf(x: f64) => stretched(-ln_1p_square((x - location) / scale) - PI.ln(), scale);
        cdf => 0.5 + ((x - location) / scale).atan() / PI;
    }
    mod laplace: Laplace(location: f64, scale: f64) -> LaplaceError {
        pdf ln_pdf(x: f64) => stretched(-(x - location).abs() / scale - LN_2, scale);
        cdf => match (x - location) / scale {
            z if z.value < 0.0 => 0.5 * z.exp(),
            z => 1.0 - 0.5 * (-z).exp(),
        };
    }
    mod gumbel: Gumbel(location: f64, scale: f64) -> GumbelError {
        pdf ln_pdf(x: f64) => stretched((location - x) / scale - ((location - x) / scale).exp(), scale);
        cdf => (-((location - x) / scale).exp()).exp();
    }
    mod uniform: Uniform(min: f64, max: f64) -> UniformError {
        pdf ln_pdf(x: f64) if (min.value..=max.value).contains(&x.value) => Product::exp(-(max - min).ln());
        cdf if min.value < x.value && x.value < max.value => (x - min) / (max - min);
    }
    mod exp: Exp(rate: f64) -> ExpError {
        pdf ln_pdf(x: f64) if x.value >= 0.0 => Product::exp(rate.ln() - rate * x);
        cdf if x.value >= 0.0 => 1.0 - (-rate * x).exp();
    }
    mod weibull: Weibull(shape: f64, scale: f64) -> WeibullError {
        pdf ln_pdf(x: f64) if x.value >= 0.0 =>
            stretched(shape.ln() - (x / scale).powf(shape), scale).times_power(x / scale, shape - 1.0);
        cdf if x.value >= 0.0 => 1.0 - (-(x / scale).powf(shape)).exp();
    }
    mod pareto: Pareto(scale: f64, shape: f64) -> ParetoError {
        pdf ln_pdf(x: f64) if x.value >= scale.value =>
            Product::exp(shape.ln() + shape * scale.ln() - (shape + 1.0) * x.ln());
        cdf if x.value >= scale.value => 1.0 - (scale / x).powf(shape);
    }
    mod gamma: Gamma(shape: f64, rate: f64) -> GammaError {
        pdf ln_pdf(x: f64) if x.value >= 0.0 => gamma_density(x, shape, rate);
        cdf if x.value > 0.0 => incomplete::gamma(shape, rate * x).lower();
    }
    mod chi_squared: ChiSquared(freedom: f64) -> GammaError {
        pdf ln_pdf(x: f64) if x.value >= 0.0 => gamma_density(x, 0.5 * freedom, Term::constant(0.5));
        cdf if x.value > 0.0 => incomplete::gamma(0.5 * freedom, 0.5 * x).lower();
    }
    mod inverse_gamma: InverseGamma(shape: f64, rate: f64) -> InverseGammaError {
        pdf ln_pdf(x: f64) if x.value > 0.0 =>
            Product::exp(shape * rate.ln() - (shape + 1.0) * x.ln() - rate / x - shape.ln_gamma());
        cdf if x.value > 0.0 => incomplete::gamma(shape, rate / x).upper();
    }
    mod beta: Beta(shape_a: f64, shape_b: f64) -> BetaError {
        pdf ln_pdf(x: f64) if (0.0..=1.0).contains(&x.value) =>
            Product::exp(-ln_beta(shape_a, shape_b)).times_power(x, shape_a - 1.0).times_power(1.0 - x, shape_b - 1.0);
        cdf if (0.0..1.0).contains(&x.value) => incomplete::beta(shape_a, shape_b, x).lower();
    }

    mod poisson: Poisson(lambda: f64) -> PoissonError {
        pmf ln_pmf(k: u64) => Product::exp(-lambda - (k + 1.0).ln_gamma()).times_power(lambda, k);
        cdf => incomplete::gamma(k + 1.0, lambda).upper();
    }
    mod bernoulli: Bernoulli(p: f64) -> BinomialError {
        pmf ln_pmf(k: u64) if k.value <= 1.0 => Product::one().times_power(p, k).times_power(1.0 - p, 1.0 - k);
        cdf if k.value == 0.0 => 1.0 - p;
    }
    mod binomial: Binomial(p: f64; n) -> BinomialError {
        pmf ln_pmf(k: u64) if k.value <= n.value =>
            Product::exp(-ln_beta(k + 1.0, n - k + 1.0) - (n + 1.0).ln()).times_power(p, k).times_power(1.0 - p, n - k);
        cdf if k.value < n.value => incomplete::beta(k + 1.0, n - k, p).upper();
    }
    mod negative_binomial: NegativeBinomial(r: f64, p: f64) -> NegativeBinomialError {
        pmf ln_pmf(k: u64) => Product::exp((r + k).ln_gamma() - r.ln_gamma() - (k + 1.0).ln_gamma())
            .times_power(p, r)
            .times_power(1.0 - p, k);
        cdf => incomplete::beta(r, k + 1.0, p).lower();
    }
    mod geometric: Geometric(p: f64) -> GeometricError {
        pmf ln_pmf(k: u64) if k.value > 0.0 =>
            Product::one().times_power(p, Term::constant(1.0)).times_power(1.0 - p, k - 1.0);
        cdf => 1.0 - (1.0 - p).powf(k);
    }
}

inert!(BetaError, BinomialError, CauchyError, ExpError, GammaError, GeometricError, GumbelError);
inert!(InverseGammaError, LaplaceError, LogNormalError, NegativeBinomialError, NormalError, ParetoError);
inert!(PoissonError, StudentsTError, UniformError, WeibullError);
