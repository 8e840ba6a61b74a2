//! The special functions and the distributions of `statrs`.

use crate::harness::*;
use crate::math_libraries::{erf, ln_gamma};
use statrs::distribution::*;
use statrs::function::{beta, erf as error, gamma, logistic};

/// `1 + r(0) + r(0) r(1) + ..`. Its 320 bits are enough to subtract a probability from 1.
fn series(ratio: impl Fn(f64) -> Exact) -> Exact {
    let (mut sum, mut term, mut n) = (Exact::from(1.0), Exact::from(1.0), 0.0);
    while n < 3.0 || term > 1e-50 {
        term *= ratio(n);
        (sum, n) = (sum + term, n + 1.0);
    }
    sum
}

/// `P(a, x)`. Its norm is summed too, since Stirling's series is too short for the upper tail.
fn gamma_lr(a: Exact, x: Exact) -> Exact {
    let lower = |x: Exact| x.powf(a) * (-x).exp() * series(|n| x / (a + n + 1.0));
    lower(x) / if x > 20.0 { lower(150.0.into()) } else { ln_gamma(a + 1.0).exp() }
}

fn ln_beta(a: Exact, b: Exact) -> Exact {
    ln_gamma(a) + ln_gamma(b) - ln_gamma(a + b)
}

/// `Iₓ(a, b)`, by its hypergeometric series.
fn beta_reg(a: Exact, b: Exact, x: Exact) -> Exact {
    if x > 0.5 {
        return 1.0 - beta_reg(b, a, 1.0 - x);
    }
    x.powf(a) * (1.0 - x).powf(b) / a / ln_beta(a, b).exp() * series(|n| (a + b + n) / (a + n + 1.0) * x)
}

/// The inverse of a function whose slope is `sign * 2 exp(-z²) / √π`, at the `z` that was returned.
fn erf_inverse(x: Exact, z: f64, sign: f64) -> Exact {
    let z = Exact::from(z);
    let slope = sign * Exact::pi().sqrt() / 2.0 * (z * z).exp();
    x.closed(|_| [z, slope, 2.0 * z * slope * slope])
}

/// `ψ(x)`, as a central difference.
fn digamma(x: Exact) -> Exact {
    let step = x.constant() * 1e-20;
    (ln_gamma(x + step) - ln_gamma(x - step)) / (2.0 * step)
}

fn strict<P: AsRef<[f64]>>(points: impl IntoIterator<Item = P>) -> Inputs {
    at(points).entrywise().within(1e-9)
}

/// Whole shapes end a continued fraction early.
fn shapes_and_points() -> Inputs {
    strict([[0.5, 1e-100], [1e-3, 0.5], [1.0, 1.5], [1.0, 5.0], [3.0, 40.0], [2.5, 3.5], [30.0, 0.1]])
}

fn shapes_and_shares() -> Inputs {
    strict([[0.5, 0.7, 1e-100], [2.0, 1.0, 0.3], [1.0, 3.0, 0.9], [40.0, 60.0, 0.41], [0.01, 5.0, 0.1]])
}

table! { functions:
    |p| error::erf(p[0]) => erf(p[0], 1.0), reals(1);
    |p| error::erfc(p[0]) => erf(p[0], -1.0), reals(1);
    |p| error::erf_inv(p[0]) => erf_inverse(p[0], returned(0), 1.0), strict([[0.0], [1e-200], [-0.5], [1.0 - 1e-15]]);
    |p| error::erfc_inv(p[0]) => erf_inverse(p[0], returned(0), -1.0), strict([[1.0], [1e-100], [1.9]]);
    |p| gamma::gamma(p[0]) => ln_gamma(p[0]).exp(), strict([[1e-9], [3.0], [150.0]]);
    |p| gamma::ln_gamma(p[0]) => ln_gamma(p[0]), strict([[1e-150], [1.0], [1e150]]);
    |p| gamma::digamma(p[0]) => digamma(p[0]), strict([[1e-9], [1.0], [-2.3], [14.5], [1e100]]);
    |p| logistic::logistic(p[0]) => 1.0 / (1.0 + (-p[0]).exp()), strict([[1e-9], [40.0], [-700.0], [700.0]]);
    |p| logistic::logit(p[0]) => (p[0] / (1.0 - p[0])).ln(), strict([[1e-150], [0.3], [1.0 - 1e-15]]);
    |p| gamma::gamma_lr(p[0], p[1]) => gamma_lr(p[0], p[1]), shapes_and_points();
    |p| gamma::gamma_ur(p[0], p[1]) => 1.0 - gamma_lr(p[0], p[1]), strict([[2.0, 0.5], [3.0, 40.0]]);
    |p| gamma::gamma_li(p[0], p[1]) => gamma_lr(p[0], p[1]) * ln_gamma(p[0]).exp(), strict([[2.5, 0.5]]);
    |p| gamma::gamma_ui(p[0], p[1]) => (1.0 - gamma_lr(p[0], p[1])) * ln_gamma(p[0]).exp(), strict([[3.0, 40.0]]);
    |p| beta::beta(p[0], p[1]) => ln_beta(p[0], p[1]).exp(), strict([[1e-3, 2.0], [20.0, 30.0]]);
    |p| beta::ln_beta(p[0], p[1]) => ln_beta(p[0], p[1]), strict([[1e-100, 2.0], [1e4, 3e4]]);
    |p| beta::beta_reg(p[0], p[1], p[2]) => beta_reg(p[0], p[1], p[2]), shapes_and_shares();
    |p| beta::beta_reg(1.0, 3.0, p[0]) => 1.0 - (1.0 - p[0]).powi(3), strict([[0.0], [1.0]]);
    |p| beta::beta_inc(p[0], p[1], p[2]) => beta_reg(p[0], p[1], p[2]) * ln_beta(p[0], p[1]).exp(), strict([[2.0, 3.0, 0.8]]);
}

/// What a row returns, given the logarithm of the density.
fn all(ln_density: Exact, cdf: Exact) -> [Exact; 4] {
    [ln_density.exp(), ln_density, cdf, 1.0 - cdf]
}

/// The same for the `x` of `p = [location, scale, x]`, given that of `z`.
fn shifted(p: &[Exact], standard: impl Fn(Exact) -> [Exact; 2]) -> [Exact; 4] {
    let [ln_density, cdf] = standard((p[2] - p[0]) / p[1]);
    all(ln_density - p[1].ln(), cdf)
}

fn normal(z: Exact) -> [Exact; 2] {
    let ln_density = |z: Exact| -z * z / 2.0 - (2.0 * Exact::pi()).sqrt().ln();
    [ln_density(z), z.closed(|z| [returned(2).into(), ln_density(z).exp(), -z * ln_density(z).exp()])]
}

fn student(z: Exact, freedom: Exact) -> [Exact; 2] {
    let (half, base) = (freedom / 2.0, 1.0 + z * z / freedom);
    let ln_density = -ln_beta(half, 0.5.into()) - freedom.sqrt().ln() - (half + 0.5) * base.ln();
    let tail = || beta_reg(half, 0.5.into(), base.recip()) / 2.0;
    [ln_density, if z == 0.0 { 0.5 + z * ln_density.exp() } else { f64::from(z > 0.0) - z.signum() * tail() }]
}

fn of_gamma(shape: Exact, rate: Exact, x: Exact) -> [Exact; 4] {
    all(shape * (rate * x).ln() - x.ln() - rate * x - ln_gamma(shape), gamma_lr(shape, rate * x))
}

/// From the masses of 0 to `k`.
fn counted(k: i32, mass: impl Fn(i32) -> Exact) -> [Exact; 4] {
    all(mass(k).ln(), (0..=k).map(mass).sum())
}

/// `top (top - 1) .. (top - k + 1) / k!`.
fn choose(top: Exact, k: i32) -> Exact {
    (0..k).map(|i| (top - f64::from(i)) / f64::from(i + 1)).product()
}

/// The middle, both tails, and extreme scales.
fn positions() -> Inputs {
    strict([[0.5, 2.0, 1.25], [0.0, 1.0, 30.0], [1.0, 0.5, -1.5], [0.0, 1e-50, 3e-50], [0.0, 1e50, -3e50]])
}

fn positives() -> Inputs {
    strict([[1.0, 2.0, 0.75], [2.5, 0.5, 3.0]]).against(1e-4) + strict([[0.3, 1.5, 1e-30]])
}

table! { densities:
    |p| { let it = Normal::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => shifted(p, normal), positions() + strict([[1.0, 2.0, 1.0]]);
    |p| { let it = Cauchy::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => shifted(p, |z| [-(Exact::pi() * (1.0 + z * z)).ln(), 0.5 + z.atan() / Exact::pi()]), positions();
    |p| { let it = Laplace::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => shifted(p, |z| [-z.abs() - 2_f64.ln(), 0.5 + z.signum() * (1.0 - (-z.abs()).exp()) / 2.0]), positions();
    |p| { let it = Gumbel::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => shifted(p, |z| [-z - (-z).exp(), (-(-z).exp()).exp()]), positions();
    |p| { let it = StudentsT::new(p[0], p[1], p[3]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => shifted(p, |z| student(z, p[3])),
        strict([[1.0, 2.0, 1.0, 4.0], [0.0, 1.0, 0.4, 1.0], [0.5, 1.0, -1e3, 2.0], [0.0, 2.0, 5.0, 30.0]])
            + strict([[0.0, 1.0, 2.5, 300.0]]).within(1e-7);
    |p| { let it = LogNormal::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => { let [ln_density, cdf] = normal((p[2].ln() - p[0]) / p[1]); all(ln_density - (p[1] * p[2]).ln(), cdf) },
        positives();
    |p| { let it = Uniform::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => all(-(p[1] - p[0]).ln(), (p[2] - p[0]) / (p[1] - p[0])), strict([[-1.0, 2.0, 0.75], [0.0, 1e-50, 3e-51]]);
    |p| { let it = Exp::new(p[0]).unwrap(); [it.pdf(p[1]), it.ln_pdf(p[1]), it.cdf(p[1]), it.sf(p[1])] }
        => all(p[0].ln() - p[0] * p[1], 1.0 - (-p[0] * p[1]).exp()), strict([[2.0, 0.0], [1e-50, 3e50], [3.0, 30.0]]);
    |p| { let it = Weibull::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => { let power = (p[2] / p[1]).powf(p[0]); all((p[0] * power / p[2]).ln() - power, 1.0 - (-power).exp()) },
        positives();
    |p| { let it = Pareto::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => { let tail = (p[0] / p[2]).powf(p[1]); all((p[1] * tail / p[2]).ln(), 1.0 - tail) },
        strict([[2.0, 3.0, 2.0]]).against(1e-4) + strict([[0.5, 1.5, 1e30]]).against(1e-100);
    |p| { let it = Gamma::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => of_gamma(p[0], p[1], p[2]), positives();
    |p| { let it = ChiSquared::new(p[0]).unwrap(); [it.pdf(p[1]), it.ln_pdf(p[1]), it.cdf(p[1]), it.sf(p[1])] }
        => of_gamma(p[0] / 2.0, 0.5.into(), p[1]), strict([[1.0, 0.3], [4.0, 15.0]]);
    |p| { let it = InverseGamma::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => { let [_, ln_density, _, sf] = of_gamma(p[0], p[1], p[2].recip()); all(ln_density - 2.0 * p[2].ln(), sf) },
        strict([[1.0, 2.0, 0.75], [2.5, 0.5, 1e30]]);
    |p| { let it = Beta::new(p[0], p[1]).unwrap(); [it.pdf(p[2]), it.ln_pdf(p[2]), it.cdf(p[2]), it.sf(p[2])] }
        => all((p[0] - 1.0) * p[2].ln() + (p[1] - 1.0) * (1.0 - p[2]).ln() - ln_beta(p[0], p[1]), beta_reg(p[0], p[1], p[2])),
        strict([[1.0, 1.0, 0.3], [2.5, 0.5, 0.9]]).against(1e-4);

    |p| { let it = Poisson::new(p[0]).unwrap(); [it.pmf(3), it.ln_pmf(3), it.cdf(3), it.sf(3)] }
        => counted(3, |k| p[0].powi(k) * (-p[0]).exp() / f64::from((1..=k).product::<i32>())), strict([[1e-10], [2.5], [300.0]]);
    |p| { let it = Bernoulli::new(p[0]).unwrap(); [it.pmf(0), it.ln_pmf(0), it.cdf(0), it.sf(0)] }
        => counted(0, |_| 1.0 - p[0]), strict([[0.0], [0.3]]).against(1e-6);
    |p| { let it = Binomial::new(p[0], 7).unwrap(); [it.pmf(2), it.ln_pmf(2), it.cdf(2), it.sf(2)] }
        => counted(2, |k| choose(7.0.into(), k) * p[0].powi(k) * (1.0 - p[0]).powi(7 - k)), strict([[1e-10], [0.3], [0.999]]);
    |p| { let it = NegativeBinomial::new(p[0], p[1]).unwrap(); [it.pmf(2), it.ln_pmf(2), it.cdf(2), it.sf(2)] }
        => counted(2, |k| choose(p[0] + f64::from(k - 1), k) * p[1].powf(p[0]) * (1.0 - p[1]).powi(k)),
        strict([[2.0, 0.3], [0.5, 0.9]]);
    |p| { let it = Geometric::new(p[0]).unwrap(); [it.pmf(3), it.ln_pmf(3), it.cdf(3), it.sf(3)] }
        => all((p[0] * (1.0 - p[0]).powi(2)).ln(), 1.0 - (1.0 - p[0]).powi(3)), strict([[1e-10], [0.3]]);
}

fn normal_quantile(p: Exact, z: f64) -> Exact {
    -2_f64.sqrt() * erf_inverse(2.0 * p, -z / 2_f64.sqrt(), -1.0)
}

// A density of zero can have a slope, and the limit at infinity has none.
table! { edges:
    |p| Binomial::new(p[0], 4).unwrap().pmf(1) => 4.0 * p[0] * (1.0 - p[0]).powi(3), strict([[0.0], [1.0]]);
    |p| Gamma::new(2.0, p[0]).unwrap().pdf(p[1]) => p[0] * p[0] * p[1] * (-p[0] * p[1]).exp(),
        strict([[3.0, 0.0], [3.0, 1e-30]]);
    |p| Beta::new(1.0, 2.0).unwrap().pdf(p[0]) => 2.0 * (1.0 - p[0]), strict([[0.0], [1.0]]).against(1e-3);
    |p| Exp::new(p[0]).unwrap().pdf(p[1]) => 0.0 * p[0], strict([[3.0, -1.0], [3.0, INFINITY]]);
    |p| Normal::new(p[0], p[1]).unwrap().cdf(INFINITY) => 1.0 + 0.0 * p[0], strict([[1.0, 2.0]]);
    |p| Normal::new(p[0], p[1]).unwrap().inverse_cdf(p[2]) => p[0] + p[1] * normal_quantile(p[2], returned(0) / 2.0),
        strict([[0.0, 2.0, 0.5], [0.0, 2.0, 1e-100], [0.0, 2.0, 0.99]]);
    |p| LogNormal::new(p[0], p[1]).unwrap().inverse_cdf(p[2])
        => (p[0] + p[1] * normal_quantile(p[2], returned(0).ln() / 2.0)).exp(), strict([[0.0, 2.0, 1e-20], [0.0, 2.0, 0.9]]);
}
