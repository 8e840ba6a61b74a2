//! The regularised incomplete gamma and beta functions.
//!
//! Their derivatives in the shapes have no closed form, so they are those of a series or a continued fraction.

use super::term::{Derivatives, Product, Term};

/// It is well below rounding, since a term's derivatives may be some powers of ten larger than the term.
const TOLERANCE: f64 = 1e-20;
/// Where the terms are zero, the first few still have derivatives.
const LEAST_TERMS: u32 = 4;
/// The terms that are needed grow as the root of a shape.
const MOST_TERMS: u32 = 1_000_000;

/// The probability on one side of a point, as `weight * ratio`. It is the side that has no cancellation.
pub struct Tail<D> {
    pub weight: Product<D>,
    pub ratio: Term<D>,
    is_upper: bool,
}

impl<D: Derivatives> Tail<D> {
    pub fn lower(self) -> Term<D> {
        let mass = self.weight.whole() * self.ratio;
        if self.is_upper { 1.0 - mass } else { mass }
    }

    pub fn upper(self) -> Term<D> {
        Self { is_upper: !self.is_upper, ..self }.lower()
    }
}

/// Of the gamma distribution with shape `a` and scale 1 (DLMF 8.7.1, and the even part of 8.9.2).
pub fn gamma<D: Derivatives>(a: Term<D>, x: Term<D>) -> Tail<D> {
    let weight = Product::exp(-x - (a + 1.0).ln_gamma()).times_power(x, a);
    let is_upper = x.value > a.value + 1.0;
    let ratio = match is_upper {
        true => a * fraction(x - a + 1.0, |n| (a - n, Term::constant(n), x - a + (2.0 * n + 1.0))),
        false => series(|n| x / (a + n)),
    };
    Tail { weight, ratio, is_upper }
}

/// Of the beta distribution with shapes `a` and `b`.
pub fn beta<D: Derivatives>(a: Term<D>, b: Term<D>, x: Term<D>) -> Tail<D> {
    let is_upper = x.value > (a.value + 1.0) / (a.value + b.value + 2.0);
    let [a, b, x, y] = if is_upper { [b, a, 1.0 - x, x] } else { [a, b, x, 1.0 - x] };
    let norm = (a + b).ln_gamma() - (a + 1.0).ln_gamma() - b.ln_gamma();
    Tail {
        weight: Product::exp(norm).times_power(x, a).times_power(y, b),
        ratio: beta_ratio(a, b, x),
        is_upper,
    }
}

/// `Iₓ(a, b)` over `xᵃ (1 - x)ᵇ / a B(a, b)`, for `x` up to about `(a + 1) / (a + b + 2)` (DLMF 8.17.22).
pub fn beta_ratio<D: Derivatives>(a: Term<D>, b: Term<D>, x: Term<D>) -> Term<D> {
    let one = Term::constant(1.0);
    fraction(one, |n| match ((n / 2.0).floor(), n % 2.0 == 0.0) {
        (m, true) => (b - m, m * x / (a + (n - 1.0)) / (a + n), one),
        (0.0, false) => (one, -(a + b) * x / (a + 1.0), one),
        (m, false) => (one, -(a + m) / (a + (n - 1.0)) * (a + b + m) * x / (a + n), one),
    })
}

/// `1 + r₁ + r₁ r₂ + ..`, for positive `ratio`s that fall from below 1.
fn series<D: Derivatives>(ratio: impl Fn(f64) -> Term<D>) -> Term<D> {
    let (mut term, mut sum) = (Term::constant(1.0), Term::constant(1.0));
    for n in 1..MOST_TERMS {
        term = term * ratio(n.into());
        sum = sum + term;
        if has_converged(n, term.value, sum.value) {
            return sum;
        }
    }
    sum.singular()
}

/// `1 / (first + g₁ a₁ / (b₁ + g₂ a₂ / (b₂ + ..)))` by Steed's method, where `parts(n)` is `(gₙ, aₙ, bₙ)`.
///
/// At a whole shape some `gₙ` is zero. That ends the fraction but not its derivative, so the test takes it for 1.
fn fraction<D: Derivatives>(first: Term<D>, parts: impl Fn(f64) -> (Term<D>, Term<D>, Term<D>)) -> Term<D> {
    let mut ratio = first.recip();
    let (mut step, mut sum, mut bound) = (ratio, ratio, ratio.value);
    for n in 1..MOST_TERMS {
        let (gap, a, b) = parts(n.into());
        let carried = a * ratio;
        ratio = (b + gap * carried).recip();
        step = -step * gap * carried * ratio;
        sum = sum + step;
        bound *= gap.value.abs().max(1.0) * carried.value * ratio.value;
        if has_converged(n, bound, sum.value) {
            return sum;
        }
    }
    sum.singular()
}

fn has_converged(terms: u32, last: f64, sum: f64) -> bool {
    terms >= LEAST_TERMS && (last.abs() <= TOLERANCE * sum.abs() || sum.is_nan())
}
