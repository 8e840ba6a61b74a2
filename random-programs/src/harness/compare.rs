//! Runs one program at many points, and compares its value and its first and second derivatives with the oracle's.

use super::Real;
use super::dual::{Derivative, Dual, LEFT_RANGE, constant};
use crate::harness::{Case, attempt};
use crate::random::Random;
use crate::verdict::Verdict;

/// The floats that a program is given: `[x, y]`, `a`, `b`, `w`, `out`, `c` and then the rows of `m`.
pub type Rows<T = Real> = Vec<Vec<T>>;

/// Of a Jacobian, whatever the float.
pub type Entry = f64;

type Output = Vec<Real>;
type Gradients = Vec<Rows>;

/// The ways to run a batch's programs.
pub trait Modes {
    fn oracle(&self, case: Case, point: &Rows<Dual>, fixed: &Rows<Dual>) -> Vec<Dual>;
    fn plain(&self, case: Case, point: &Rows) -> Output;
    fn forward(&self, case: Case, point: &Rows, direction: Rows) -> (Output, Output);
    /// Calls one pullback with each cotangent.
    fn reverse(&self, case: Case, point: &Rows, cotangents: &[Output]) -> (Output, Gradients);
    /// Row by row.
    fn jacobian(&self, case: Case, point: &Rows) -> Vec<Entry>;
    /// Of the sum of the outputs with these weights.
    fn hvp(&self, case: Case, point: &Rows, weights: &[Real], direction: Rows) -> Rows;
    /// The same product, as the JVP of a gradient or as the gradient of a JVP.
    fn nested(&self, case: Case, point: &Rows, weights: &[Real], direction: Rows, is_forward: bool) -> Rows;
}

/// A wrong number at any point outweighs a panic at another.
pub fn judge(modes: &dyn Modes, program: usize) -> Verdict {
    let (mut random, mut verdict) = (Random(1), Verdict::Inconclusive);
    for (round, n) in [3, 4, 1, 0, 6, 2, 3, 2, 4, 3, 2, 3].into_iter().enumerate() {
        let (constants, sharing) =
            if round < 5 { (0, 0) } else { (random.below(128) * (round % 3).min(1), round / 2 % 3) };
        let (k, has_extremes) = (random.below(n.max(1)), round >= 10);
        let case = Case { program, n, k, constants, sharing, has_extremes };
        match compare(modes, case, &mut random) {
            Ok(true) if verdict == Verdict::Inconclusive => verdict = Verdict::Agrees,
            Ok(_) => {}
            Err(Verdict::Wrong(why)) => return Verdict::Wrong(format!("{why}, at {case:?}")),
            Err(failure) => verdict = failure,
        }
    }
    verdict
}

/// Whether the point was of use: it is not if the program panics, or if its result has no derivative to compare.
fn compare(modes: &dyn Modes, case: Case, random: &mut Random) -> Result<bool, Verdict> {
    let n = case.n;
    let lengths = [2, n, n, 3 * n * n + 4, n, n].into_iter().chain(vec![n; n]);
    let mut draw =
        || -> Rows { lengths.clone().map(|len| (0..len).map(|_| random.real() as Real).collect()).collect() };
    let (mut point, direction, other_direction) = (draw(), draw(), draw());
    for float in point.iter_mut().flatten().filter(|_| case.has_extremes) {
        let extremes = [0.0, 0.0, Real::INFINITY, Real::NEG_INFINITY, Real::NAN];
        *float = *extremes.get(random.below(24)).unwrap_or(float);
    }
    let mut seeded = pair(&point, &direction, |value, tangent| Dual {
        tangent: Derivative::of(tangent),
        ..constant(value)
    });
    for (seed, &tangent) in seeded.iter_mut().flatten().zip(other_direction.iter().flatten()) {
        seed.other_tangent = Derivative::of(tangent);
    }
    let fixed = pair(&point, &point, |value, _| constant(value));
    let forward = || attempt(|| modes.forward(case, &point, direction.clone()));
    let reverse = |cotangents: &[Output]| attempt(|| modes.reverse(case, &point, cotangents));

    let Ok(value) = attempt(|| modes.plain(case, &point)) else {
        require(forward().is_err() && reverse(&[]).is_err(), || "only the plain call panics".into())?;
        return Ok(false);
    };
    LEFT_RANGE.set(case.has_extremes);
    let expected = attempt(|| modes.oracle(case, &seeded, &fixed)).unwrap_or_default();
    if !is_same(&value, &expected.iter().map(|it| it.value).collect::<Output>()) {
        return Err(Verdict::Invalid(format!("the oracle has another value, at {case:?}")));
    }
    let is_known = |output: &Dual| output.value.is_finite() && output.tangent.scale.is_finite();

    let (found, tangents) = forward()?;
    require(is_same(&found, &value) && tangents.len() == value.len(), || {
        format!("forward: the value is {found:?}, but expected {value:?}")
    })?;
    for (&found, expected) in tangents.iter().zip(&expected).filter(|it| is_known(it.1)) {
        require_close("forward", found, expected.tangent)?;
    }

    // Each output is weighted down by its scale, so that a large one cannot hide a small one's error.
    let weight =
        |it: &Dual| if is_known(it) { random.real() as Real / (1.0 + it.tangent.scale) } else { 0.0 };
    let dense: Output = expected.iter().map(weight).collect();
    let (mut sparse, hot) = (vec![0.0; dense.len()], random.below(dense.len()));
    sparse[hot] = Real::from(is_known(&expected[hot]));
    let cotangents = [dense.clone(), sparse, dense];
    let (found, gradients) = reverse(&cotangents)?;
    require(is_same(&found, &value), || format!("reverse: the value is {found:?}, but expected {value:?}"))?;
    require(is_same(&gradients[0].concat(), &gradients[2].concat()), || {
        "reverse: the pullback does not repeat itself".into()
    })?;
    for (cotangent, gradient) in cotangents.iter().zip(&gradients) {
        // ⟨Jᵀ c, d⟩ = ⟨c, J d⟩, and no entry of d is near zero.
        let along = expected.iter().map(|it| it.tangent);
        require_close("reverse", inner_product(gradient, &direction), weighted(along, cotangent))?;
    }

    // These two cost the most to run, so they are left to the small points.
    if n <= 2 {
        let (jacobian, flat) = (attempt(|| modes.jacobian(case, &point))?, direction.concat());
        require(jacobian.len() == value.len() * flat.len(), || "jacobian: another size".into())?;
        for (row, expected) in jacobian.chunks(flat.len()).zip(&expected).filter(|it| is_known(it.1)) {
            let found = row.iter().zip(&flat).map(|(&entry, along)| entry as Real * along).sum();
            require_close("jacobian", found, expected.tangent)?;
        }
    }
    if n <= 3 && !LEFT_RANGE.get() && expected.iter().all(|it| is_known(it) && it.second.scale < 1e15) {
        let weights: Output =
            expected.iter().map(|it| random.real() as Real / (1.0 + it.second.scale)).collect();
        let product = attempt(|| modes.hvp(case, &point, &weights, direction.clone()))?;
        let second = weighted(expected.iter().map(|it| it.second), &weights);
        require_close("hvp", inner_product(&product, &other_direction), second)?;
        match attempt(|| modes.nested(case, &point, &weights, direction.clone(), n.is_multiple_of(2))) {
            Err(Verdict::Crashed(why)) if why.contains("at exactly zero") => {}
            product => require_close("nested", inner_product(&product?, &other_direction), second)?,
        }
    }
    Ok(n > 1 && expected.last().is_some_and(is_known))
}

/// Bit for bit, but for the sign and payload of a NaN, which Rust leaves open.
fn is_same(left: &[Real], right: &[Real]) -> bool {
    let bits = |it: &Real| (!it.is_nan()).then(|| it.to_bits());
    left.iter().map(bits).eq(right.iter().map(bits))
}

fn inner_product(left: &Rows, right: &Rows) -> Real {
    pair(left, right, |a, b| a * b).iter().flatten().sum()
}

fn weighted(terms: impl Iterator<Item = Derivative>, weights: &[Real]) -> Derivative {
    let mut total = Derivative::default();
    terms.zip(weights).filter(|it| *it.1 != 0.0).for_each(|(term, &weight)| total.add_scaled(weight, term));
    total
}

fn require(holds: bool, why: impl FnOnce() -> String) -> Result<(), Verdict> {
    if holds { Ok(()) } else { Err(Verdict::Wrong(why())) }
}

fn require_close(mode: &str, found: Real, Derivative { sum, scale }: Derivative) -> Result<(), Verdict> {
    let is_close = (found - sum).abs() <= 1e3 * Real::EPSILON * scale + 1e-20;
    require(is_close, || format!("{mode}: {found}, but expected {sum}"))
}

fn pair<T>(left: &Rows, right: &Rows, join: impl Fn(Real, Real) -> T) -> Rows<T> {
    let row =
        |(left, right): (&Vec<Real>, &Vec<Real>)| left.iter().zip(right).map(|(&a, &b)| join(a, b)).collect();
    left.iter().zip(right).map(row).collect()
}
