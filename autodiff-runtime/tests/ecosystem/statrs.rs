//! Laws as values. The `awkward` tests take each function through its tails and edges.

use autodiff_runtime::prelude::*;
use statrs::distribution::*;
use statrs::function::{beta, erf, gamma};
use statrs::statistics::Distribution;

#[derive(Differentiable)]
struct Prior {
    effect: Normal,
    rate: Gamma,
}

#[differentiable]
fn ln_prior(prior: &Prior, effect: f64, rate: f64) -> f64 {
    prior.effect.ln_pdf(effect) + prior.rate.ln_pdf(rate)
}

#[differentiable]
fn ln_mass(p: f64) -> Result<f64, BinomialError> {
    Ok(Binomial::new(p, 5)?.ln_pmf(2))
}

cases! {
    functions(p) {
        [erf::erf_inv(p[0]), gamma::gamma_lr(p[2], p[0]), gamma::gamma_ui(p[0], p[2]), beta::beta_inc(p[2], p[5], p[0])]
    }
    laws(p) {
        let prior = Prior { effect: Normal::new(p[1], p[0]).unwrap(), rate: Gamma::new(p[2], p[5]).unwrap() };
        [
            ln_prior(&prior, p[4], p[3]),
            prior.effect.inverse_cdf(p[3]) * prior.effect.mean().unwrap() + prior.effect.std_dev().unwrap(),
            prior.rate.sf(p[6]) * prior.rate.shape() + prior.rate.rate(),
            StudentsT::new(p[1], p[0], p[2]).unwrap().cdf(p[4]),
            ln_mass(p[3]).unwrap(),
        ]
    }
}

#[test]
fn a_law_is_an_argument_whose_tangent_has_its_parameters() {
    let mut prior = Prior { effect: Normal::new(1.0, 2.0).unwrap(), rate: Gamma::new(3.0, 2.0).unwrap() };
    let (slopes, ..) = gradient!(ln_prior, &prior, 5.0, 1.0);
    // `z / σ` and `(z² - 1) / σ`, and `shape / rate - x`.
    assert_eq!((slopes.effect, slopes.rate[1]), ([1.0, 1.5], 0.5));
    prior.move_by(&slopes);
    assert_eq!(prior.effect, Normal::new(2.0, 3.5).unwrap());
}

#[test]
fn an_invalid_parameter_is_the_same_error() {
    assert_eq!(gradient!(ln_mass, 1.5), Err(BinomialError::ProbabilityInvalid));
}
