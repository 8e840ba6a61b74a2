//! Fits a pair potential to the forces on atoms: `cargo run --release -p examples --bin force_field`.
//!
//! The forces are a `gradient!` of the energy in the positions, and the fit differentiates that in the parameters.

use autodiff_runtime::prelude::*;

/// Two atoms at the distance r have the energy depth (1 - exp(steepness (rest - r)))².
#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
#[tangent(Self)]
struct Morse {
    depth: f64,
    steepness: f64,
    rest: f64,
}

const TRUTH: Morse = Morse { depth: 1.0, steepness: 1.5, rest: 1.1 };
const GUESS: Morse = Morse { depth: 0.5, steepness: 1.0, rest: 1.0 };

type Vector = [f64; 3];

#[differentiable]
impl Morse {
    fn energy(&self, atoms: &[Vector]) -> f64 {
        let mut total = 0.0;
        for (i, a) in atoms.iter().enumerate() {
            for b in &atoms[..i] {
                let distance = ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)).sqrt();
                total += self.depth * (1.0 - (self.steepness * (self.rest - distance)).exp()).powi(2);
            }
        }
        total
    }

    fn forces(&self, atoms: &[Vector]) -> Vec<Vector> {
        gradient!(|atoms: &[Vector]| -self.energy(atoms), atoms)
    }

    #[differentiable(wrt(self))]
    fn loss(&self, atoms: &[Vector], measured: &[Vector]) -> f64 {
        let forces = self.forces(atoms);
        let pairs = forces.as_flattened().iter().zip(measured.as_flattened());
        pairs.map(|(force, measured)| (force - measured).powi(2)).sum()
    }
}

/// Gradient descent. The rate is Barzilai and Borwein's, the inverse of the curvature along the last step.
fn fit(atoms: &[Vector], measured: &[Vector]) -> Morse {
    let (mut model, mut rate) = (GUESS, 1e-3);
    let (first_loss, mut slope) = value_and_gradient!(Morse::loss, &model, atoms, measured);
    while rate * slope.inner_product(&slope).sqrt() > 1e-12 {
        let mut next = model;
        next.add_scaled(-rate, &slope);
        let (loss, next_slope) = value_and_gradient!(Morse::loss, &next, atoms, measured);
        // These rates are fast only if the loss may rise for a while.
        if loss < first_loss {
            let flattening = 1.0 - next_slope.inner_product(&slope) / slope.inner_product(&slope);
            rate /= if flattening > 0.0 { flattening } else { 0.5 };
            (model, slope) = (next, next_slope);
        } else {
            rate /= 2.0;
        }
    }
    model
}

/// A shaken cube of `side`³ atoms.
fn cluster(side: usize) -> Vec<Vector> {
    let mut random = fastrand::Rng::with_seed(1);
    let sites = (0..side.pow(3)).map(|i| [i % side, i / side % side, i / side / side]);
    sites.map(|site| site.map(|coordinate| coordinate as f64 + 0.5 * random.f64())).collect()
}

fn main() {
    let atoms = cluster(3);
    let measured = TRUTH.forces(&atoms);
    let fitted = fit(&atoms, &measured);
    for (name, model) in [("guess", GUESS), ("fit", fitted), ("truth", TRUTH)] {
        println!("{name:>5}: {model:.6?}, with a loss of {:.1e}", model.loss(&atoms, &measured));
    }
}

/// With e = exp(steepness (rest - r)), each of two atoms is pulled by f = 2 depth steepness e (1 - e).
/// Against forces of zero the loss is 2 f², and its slope in a parameter is 4 f f'.
#[test]
fn two_atoms_have_the_gradient_of_the_formula() {
    let (Morse { depth, steepness, rest }, r) = (TRUTH, 1.5);
    let e = (steepness * (rest - r)).exp();
    let (f, in_exponent) =
        (2.0 * depth * steepness * e * (1.0 - e), 2.0 * depth * steepness * e * (1.0 - 2.0 * e));
    let expected = [f / depth, f / steepness + in_exponent * (rest - r), in_exponent * steepness];
    let found = gradient!(Morse::loss, &TRUTH, &[[0.0; 3], [0.5, 1.0, 1.0]], &[[0.0; 3]; 2]);
    for (found, slope) in found.to_flat().into_iter().zip(expected) {
        assert!((found - 4.0 * f * slope).abs() < 1e-12, "{found} is not {}", 4.0 * f * slope);
    }
}

#[test]
fn the_fit_finds_the_potential_that_made_the_forces() {
    let atoms = &cluster(2)[..4];
    let mut error = fit(atoms, &TRUTH.forces(atoms));
    error.add_scaled(-1.0, &TRUTH);
    assert!(error.inner_product(&error).sqrt() < 1e-6, "{error:?}");
}
