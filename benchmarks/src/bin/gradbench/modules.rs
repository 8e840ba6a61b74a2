//! The suite's modules: each reads its input, checks its shape and times one of its functions.

use self::Functions::{Nested, Pair};
use crate::Outcome;
use crate::timing::{Evaluation, Runs};
use autodiff_runtime::prelude::*;
use benchmarks::workloads::ba::{Camera, Scene, Sparse, Vector};
use benchmarks::workloads::descent::{MODES, Mode};
use benchmarks::workloads::{det, gmm, ht, kmeans, llsq, lse, lstm, ode, particle, saddle};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
enum Function {
    Primal,
    Derivative,
}

enum Functions {
    /// A primal and its derivative, with their names.
    Pair([&'static str; 2], fn(Function, &Value) -> Outcome<Evaluation>),
    /// One for each of the [`MODES`].
    Nested(fn([Mode; 2], &Value) -> Outcome<Evaluation>),
}

pub struct Module {
    name: &'static str,
    functions: Functions,
}

const MODULES: [Module; 12] = [
    Module { name: "hello", functions: Pair(["square", "double"], run_hello) },
    Module { name: "llsq", functions: Pair(["primal", "gradient"], run_llsq) },
    Module { name: "lse", functions: Pair(["primal", "gradient"], run_lse) },
    Module { name: "det", functions: Pair(["primal", "gradient"], run_det) },
    Module { name: "ode", functions: Pair(["primal", "gradient"], run_ode) },
    Module { name: "gmm", functions: Pair(["objective", "jacobian"], run_gmm) },
    Module { name: "ba", functions: Pair(["objective", "jacobian"], run_ba) },
    Module { name: "lstm", functions: Pair(["objective", "jacobian"], run_lstm) },
    Module { name: "kmeans", functions: Pair(["cost", "dir"], run_kmeans) },
    Module { name: "ht", functions: Pair(["objective", "jacobian"], run_ht) },
    Module { name: "particle", functions: Nested(run_particle) },
    Module { name: "saddle", functions: Nested(run_saddle) },
];

pub fn find(name: &str) -> Outcome<&'static Module> {
    MODULES.iter().find(|module| module.name == name).ok_or_else(|| {
        format!("no module `{name}`; there are {}", MODULES.map(|module| module.name).join(", ")).into()
    })
}

impl Module {
    pub fn evaluate(&self, function: &str, input: &Value) -> Outcome<Evaluation> {
        let names = match self.functions {
            Pair([primal, _], run) if function == primal => return run(Function::Primal, input),
            Pair([_, derivative], run) if function == derivative => return run(Function::Derivative, input),
            Pair(names, _) => names.join("` and `"),
            Nested(run) => match MODES.iter().find(|(name, _)| function == *name) {
                Some(&(_, modes)) => return run(modes, input),
                None => MODES.map(|(name, _)| name).join("`, `"),
            },
        };
        Err(format!("no function `{function}`; `{}` has `{names}`", self.name).into())
    }
}

fn field<'a, T: Deserialize<'a>>(input: &'a Value, name: &str) -> Outcome<T> {
    let value = input.get(name).ok_or_else(|| format!("the input has no `{name}`"))?;
    T::deserialize(value).map_err(|error| format!("`{name}`: {error}").into())
}

fn count(input: &Value, name: &str, least: usize) -> Outcome<usize> {
    let count = field(input, name)?;
    if count < least { Err(format!("`{name}` must be at least {least}").into()) } else { Ok(count) }
}

fn nonempty<'a, T: Deserialize<'a>>(input: &'a Value, name: &str) -> Outcome<Vec<T>> {
    let list: Vec<T> = field(input, name)?;
    if list.is_empty() { Err(format!("`{name}` must not be empty").into()) } else { Ok(list) }
}

fn vector(input: &Value, name: &str, length: usize) -> Outcome<Vec<f64>> {
    let vector: Vec<f64> = field(input, name)?;
    if vector.len() == length {
        Ok(vector)
    } else {
        Err(format!("`{name}` must have length {length}").into())
    }
}

/// A list of rows, flattened.
fn matrix(input: &Value, name: &str, rows: usize, columns: usize) -> Outcome<Vec<f64>> {
    let matrix: Vec<Vec<f64>> = field(input, name)?;
    if matrix.len() != rows || matrix.iter().any(|row| row.len() != columns) {
        return Err(format!("`{name}` must have {rows} rows of length {columns}").into());
    }
    Ok(matrix.concat())
}

#[differentiable]
fn square(x: f64) -> f64 {
    x * x
}

fn run_hello(function: Function, input: &Value) -> Outcome<Evaluation> {
    let x = f64::deserialize(input)?;
    Ok(match function {
        Function::Primal => Runs::ONCE.time(|| square(x)),
        Function::Derivative => Runs::ONCE.time(|| gradient!(square, x)),
    })
}

fn run_llsq(function: Function, input: &Value) -> Outcome<Evaluation> {
    let (x, n, runs) = (nonempty::<f64>(input, "x")?, count(input, "n", 2)?, Runs::deserialize(input)?);
    Ok(match function {
        Function::Primal => runs.time(|| llsq::llsq(&x, n)),
        Function::Derivative => runs.time(|| gradient!(llsq::llsq, &x, n)),
    })
}

fn run_lse(function: Function, input: &Value) -> Outcome<Evaluation> {
    let (x, runs) = (nonempty::<f64>(input, "x")?, Runs::deserialize(input)?);
    Ok(match function {
        Function::Primal => runs.time(|| lse::log_sum_exp(&x)),
        Function::Derivative => runs.time(|| gradient!(lse::log_sum_exp, &x)),
    })
}

fn run_det(function: Function, input: &Value) -> Outcome<Evaluation> {
    let ell = count(input, "ell", 1)?;
    let (a, runs) = (vector(input, "A", ell.saturating_mul(ell))?, Runs::deserialize(input)?);
    Ok(match function {
        Function::Primal => runs.time(|| det::determinant(&a, ell)),
        Function::Derivative => runs.time(|| gradient!(det::determinant, &a, ell)),
    })
}

fn run_ode(function: Function, input: &Value) -> Outcome<Evaluation> {
    let (x, s, runs) = (nonempty::<f64>(input, "x")?, count(input, "s", 1)?, Runs::deserialize(input)?);
    Ok(match function {
        Function::Primal => runs.time(|| ode::integrate(&x, s)),
        Function::Derivative => runs.time(|| gradient!(ode::last_component, &x, s)),
    })
}

fn run_gmm(function: Function, input: &Value) -> Outcome<Evaluation> {
    let (d, k, n) = (count(input, "d", 1)?, count(input, "k", 1)?, field(input, "n")?);
    let (m, gamma, x) = (field(input, "m")?, field(input, "gamma")?, matrix(input, "x", n, d)?);
    let (alpha, mu, q) = (vector(input, "alpha", k)?, matrix(input, "mu", k, d)?, matrix(input, "q", k, d)?);
    let (l, runs) = (matrix(input, "l", k, d * (d - 1) / 2)?, Runs::deserialize(input)?);
    let data = gmm::Gmm { d, k, n, m, gamma, x };
    let rows = |flat: Vec<f64>| -> Value {
        let width = flat.len() / k;
        (0..k).map(|c| &flat[c * width..(c + 1) * width]).collect()
    };
    Ok(match function {
        Function::Primal => runs.time(|| gmm::log_posterior(&alpha, &mu, &q, &l, &data)),
        Function::Derivative => runs.time_then(
            || gradient!(gmm::log_posterior, &alpha, &mu, &q, &l, &data),
            |(alpha, mu, q, l)| json!({ "alpha": alpha, "mu": rows(mu), "q": rows(q), "l": rows(l) }),
        ),
    })
}

fn run_ba(function: Function, input: &Value) -> Outcome<Evaluation> {
    let (n, m, p) = (count(input, "n", 1)?, count(input, "m", 1)?, count(input, "p", 1)?);
    let (camera, [x, y, z]) = (Camera::from_array(field(input, "cam")?), field(input, "x")?);
    let unknowns = (camera, Vector { x, y, z }, field(input, "w")?);
    let (scene, runs) =
        (Scene::of_copies([n, m, p], unknowns, field(input, "feat")?), Runs::deserialize(input)?);
    Ok(match function {
        Function::Primal => runs.time_then(
            || scene.errors(),
            |(residuals, weights)| {
                json!({
                    "reproj_error": { "elements": residuals[0], "repeated": p },
                    "w_err": { "element": weights[0], "repeated": p },
                })
            },
        ),
        Function::Derivative => runs.time_then(
            || scene.jacobian(),
            |Sparse { offsets, columns, values }| {
                json!({ "rows": abridged(&offsets), "cols": abridged(&columns), "vals": abridged(&values) })
            },
        ),
    })
}

/// The first thirty elements and the last, which is all that the suite compares.
fn abridged<T>(list: &[T]) -> Vec<&T> {
    list.iter().take(30).chain(list.last()).collect()
}

fn run_lstm(function: Function, input: &Value) -> Outcome<Evaluation> {
    let (state, sequence) = (nonempty::<Vec<f64>>(input, "state")?, nonempty::<Vec<f64>>(input, "sequence")?);
    let (rows, length, b) = (state.len(), sequence.len(), sequence[0].len());
    if rows % 2 != 0 || length < 2 || b == 0 {
        return Err(
            "`state` must have two rows for each layer, and `sequence` two or more, none empty".into()
        );
    }
    let (main, extra) = (matrix(input, "main_params", rows, 4 * b)?, matrix(input, "extra_params", 3, b)?);
    let (state, sequence) = (matrix(input, "state", rows, b)?, matrix(input, "sequence", length, b)?);
    let (data, runs) = (lstm::Lstm { b, state, sequence }, Runs::deserialize(input)?);
    Ok(match function {
        Function::Primal => runs.time(|| lstm::loss(&main, &extra, &data)),
        Function::Derivative => runs
            .time_then(|| gradient!(lstm::loss, &main, &extra, &data), |gradient| json!(gradient.to_flat())),
    })
}

fn run_kmeans(function: Function, input: &Value) -> Outcome<Evaluation> {
    let (points, centroids) =
        (nonempty::<Vec<f64>>(input, "points")?, nonempty::<Vec<f64>>(input, "centroids")?);
    let (n, k, d) = (points.len(), centroids.len(), points[0].len());
    if d == 0 {
        return Err("the rows of `points` must not be empty".into());
    }
    let (points, centroids) = (matrix(input, "points", n, d)?, matrix(input, "centroids", k, d)?);
    let runs = Runs::deserialize(input)?;
    Ok(match function {
        Function::Primal => runs.time(|| kmeans::cost(&centroids, &points, d)),
        Function::Derivative => {
            runs.time_then(|| kmeans::direction(&centroids, &points, d), |flat| flat.chunks(d).collect())
        }
    })
}

fn run_ht(function: Function, input: &Value) -> Outcome<Evaluation> {
    let (theta, us) = (vector(input, "theta", ht::PARAMETERS)?, field::<Vec<[f64; 2]>>(input, "us")?);
    let (data, runs) = (field::<ht::Data>(input, "data")?, Runs::deserialize(input)?);
    let (model, p) = (&data.model, data.points.len());
    let vertices = model.base_positions.len();
    let targets = if us.is_empty() { vertices } else { model.triangles.len() };
    let requirements = [
        (data.correspondences.len() == p, "`correspondences` must have an entry for each point"),
        (us.is_empty() || us.len() == p, "`us` must be empty, or have a row for each point"),
        (model.weights.len() == vertices, "`weights` must have a row for each vertex"),
        (
            model.parents.iter().zip(0..).all(|(&parent, bone)| parent < bone),
            "`parents` must be earlier bones",
        ),
        (model.triangles.as_flattened().iter().all(|&it| it < vertices), "`triangles` is out of range"),
        (data.correspondences.iter().all(|&it| it < targets), "`correspondences` is out of range"),
    ];
    if let Some((_, reason)) = requirements.into_iter().find(|(is_met, _)| !is_met) {
        return Err(reason.into());
    }
    Ok(match function {
        Function::Primal => runs.time(|| ht::residuals(&theta, &us, &data)),
        Function::Derivative => runs.time_then(
            || ht::jacobian(&theta, &us, &data),
            |matrix| (0..matrix.rows()).map(|row| matrix.row(row)).collect(),
        ),
    })
}

fn run_particle(modes: [Mode; 2], input: &Value) -> Outcome<Evaluation> {
    let (w, runs) = (field(input, "w")?, Runs::deserialize(input)?);
    Ok(runs.time(|| particle::steer(w, modes)))
}

fn run_saddle(modes: [Mode; 2], input: &Value) -> Outcome<Evaluation> {
    let (start, runs) = (field(input, "start")?, Runs::deserialize(input)?);
    Ok(runs.time(|| saddle::saddle_point(start, modes)))
}
